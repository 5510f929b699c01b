//! A module, with twins in several packages.

use super::generate::{Runner, Source};

const PRELUDE: &str = r#"package demo_test
import ("demo"; "os"; "os/exec"; "testing")
var _, _ = demo.F0, testing.Short // A file may hold no test.
func sh(line string) bool { return exec.Command("sh", "-c", line).Run() == nil }
func note(line string) bool { return os.Getenv("JOURNAL") == "" || sh("echo " + line + ` >>"$JOURNAL"`) }
func check(id string, holds func() bool) bool { return note("began " + id) && holds() && note("passed " + id) }
"#;

const LIBRARY: Source = Source {
    file: "demo.go",
    text: "package demo\n{functions}",
    function: "func F{n}(x int) int { return {body} }",
    holds: "demo.F{n}(3) == {want}",
    load: "go vet {file}",
    wrong: &["[]int{}[x]"],
    broken: &["x * y", "{body} )"],
};

const PROGRAM: Source = Source {
    file: "tool/main.go",
    text: "package main\nfunc main() { x := 3\n{functions}}",
    function: "println({body})",
    holds: "sh(`go run demo/tool 2>&1 | grep -x {want}`)",
    ..LIBRARY
};

#[test]
fn go() {
    super::compare(&Runner {
        tools: "go version",
        seeds: &[4],
        ways: &[
            [
                "command = 'go test ./...'",
                "go test -count=1 -run '^Test_{title}$' ./...",
            ],
            [
                "runner = 'go'",
                "go test -count=1 -run '^Test_{title}$' {package}",
            ],
        ],
        files: &[("go.mod", "module demo\ngo 1.19")],
        sources: &[LIBRARY, PROGRAM],
        root: ".",
        homes: &[
            ["demo_test.go", "."],
            ["one/it_test.go", "./one"],
            ["two/it_test.go", "./two"],
        ],
        prelude: PRELUDE,
        name: "Test_{title}/it",
        test: "func Test_{title}(t *testing.T) { t.Run(`it`, func(t *testing.T) {
if !check(`{id}`, func() bool { return {holds} }) { t.Fail() } }) }",
        skipped: "func Test_{title}(t *testing.T) { t.Run(`it`, func(t *testing.T) { t.Skip() }) }",
        set_up: Some(
            "func Test_{title}(t *testing.T) { t.Run(`it`, func(t *testing.T) {
t.Parallel(); check(`{id}`, func() bool { return true }) })
if !({holds}) { panic(`before the subtest goes on`) } }",
        ),
        unusual: &[
            "func Test_{title}(t *testing.T) { t.Run(`it`, func(t *testing.T) {
if !check(`{id}`, func() bool { return {holds} }) { os.Exit(1) } }) }",
        ],
        ..Runner::default()
    });
}
