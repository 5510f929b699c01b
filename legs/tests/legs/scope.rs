//! A test catches nothing if the project's own command would not run it.

use crate::project::{Project, edit};
use crate::tools::{self, PYTEST};

/// Expects the test to be left out under each of `heads`. The defect turns it red if it runs.
#[track_caller]
fn check_left_out(project: Option<Project>, file: &str, test: &str, heads: &[&str]) {
    let Some(project) = project else { return };
    let cases = [("no-such-test", edit("a", file, ["42", "43"], test))];
    for head in heads {
        let run = project.check(head, &cases, |it| it);
        run.explains("a", "command");
    }
}

#[test]
fn pytest_goes_by_its_paths() {
    let project = tools::pytest(&[
        ("pytest.ini", "[pytest]\ntestpaths = tests"),
        ("tests/test_in.py", "def test(): pass"),
        ("other/test_out.py", "def test(): assert 42 == 6 * 7"),
    ]);
    let heads = [
        "",
        "command = 'pytest tests/'",
        "command = 'pytest . --ignore other'",
    ];
    let heads = heads.map(|it| format!("{PYTEST}\n{it}"));
    let (file, test) = ("other/test_out.py", "other/test_out.py::test");
    check_left_out(project, file, test, &heads.each_ref().map(String::as_str));
}

#[test]
fn go_goes_by_its_filter_and_packages() {
    let test =
        "package a\nimport `testing`\nfunc TestSlow(t *testing.T) { if 42 != 6*7 { t.Fail() } }";
    let project = tools::go(&[
        ("a/a_test.go", &test.replace('`', "\"")),
        ("b/b.go", "package b"),
    ]);
    let heads = [
        "command = 'go test -run TestUnit ./...'",
        "command = 'go test ./b/...'\npackage = './a'",
    ];
    check_left_out(project, "a/a_test.go", "TestSlow", &heads);
}

#[test]
fn vitest_goes_by_its_filters() {
    let test =
        "import { expect, test } from 'vitest';\ntest('slow', () => expect(42).toBe(6 * 7));";
    let project = tools::vitest(&[("a.test.js", test), ("b.test.js", test)]);
    let heads =
        ["b.test.js", "-t unit"].map(|it| format!("command = 'node_modules/.bin/vitest run {it}'"));
    let heads = heads.each_ref().map(String::as_str);
    check_left_out(project, "a.test.js", "a.test.js > slow", &heads);
}

#[test]
fn vitest_goes_by_the_pattern_in_its_configuration() {
    let test =
        "import { expect, test } from 'vitest';\ntest('slow', () => expect(42).toBe(6 * 7));";
    let config = "export default { test: { testNamePattern: 'unit' } };";
    let project = tools::vitest(&[("a.test.js", test), ("vitest.config.mjs", config)]);
    check_left_out(project, "a.test.js", "a.test.js > slow", &[""]);
}

#[test]
fn cargo_goes_by_its_packages_and_targets() {
    let test = "#[test] fn works() { assert_eq!(42, 6 * 7) }";
    let project = Project::of(&[
        (
            "Cargo.toml",
            "workspace = { members = ['a', 'b'], resolver = '3' }",
        ),
        ("a/Cargo.toml", "package = { name = 'a', edition = '2024' }"),
        ("a/src/lib.rs", ""),
        ("b/Cargo.toml", "package = { name = 'b', edition = '2024' }"),
        ("b/src/lib.rs", ""),
        ("b/tests/it.rs", test),
    ]);
    let heads = [
        "command = 'cargo test -p a'\npackage = 'b'",
        "command = 'cargo test --lib'\npackage = 'b'\ntarget = 'it'",
    ];
    check_left_out(Some(project), "b/tests/it.rs", "works", &heads);
}

#[test]
fn a_command_may_begin_with_variables() {
    let files = [
        ("src/m.py", "n = 42"),
        ("test_m.py", "import m\ndef test(): assert m.n == 6 * 7"),
    ];
    let Some(project) = tools::pytest(&files) else {
        return;
    };
    let leg = edit("a", "src/m.py", ["42", "42 + 0"], "test_m.py::test");
    for start in ["env ", ""] {
        let head = format!("{PYTEST}\ncommand = '{start}PYTHONPATH=src pytest'");
        project.check(&head, &[("survived", leg.clone())], |it| it);
    }
}

#[test]
fn nextest_is_not_taken_for_cargo_test() {
    let project = tools::cargo(&[("src/lib.rs", "42")]);
    let leg = edit("a", "src/lib.rs", ["42", "43"], "works");
    project.write_plan_under("command = 'cargo nextest run'", &[leg]);
    project.run(&[]).exits(2).says("needs a `report`");
}
