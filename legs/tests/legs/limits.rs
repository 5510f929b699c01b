//! Tests that a signal, the time limit or the memory limit ends.

use serde_json::{Value, json};

use crate::project::{Project, edit, with};
use crate::tools::{self, PYTEST};

/// A crate whose test a leg can send into any of these functions.
fn steps() -> Project {
    // It stops at 1 GiB, so that a broken limit does the machine no harm.
    let code = r#"fn hang() { std::thread::sleep(std::time::Duration::from_secs(60)) }
        fn grow() { let all = vec![1_u8; 1 << 30]; hang(); std::hint::black_box(all); }
        fn kill() { std::process::Command::new("sh").args(["-c", "kill -9 $PPID"]).status().unwrap(); hang() }
        #[test] fn works() { 42; }"#;
    tools::cargo(&[("src/lib.rs", code)])
}

fn step(id: &str, call: &str) -> Value {
    edit(id, "src/lib.rs", ["42", call], "works")
}

fn hanging(leg: Value) -> Value {
    with(leg, json!({"hangs": true}))
}

#[test]
fn the_signal_that_ends_a_test_is_named() {
    let project = steps();
    let cases = [
        ("caught", step("killed", "kill()")),
        ("caught", step("aborted", "std::process::abort()")),
    ];
    project
        .check("", &cases, |it| it)
        .explains("killed", "SIGKILL")
        .explains("aborted", "SIGABRT");
    let shown = project.run(&["killed"]).exits(0).stdout;
    assert!(shown.contains("SIGKILL"), "{shown}");
}

#[test]
fn the_signal_of_a_go_test_is_named() {
    let test = r#"package demo
import ("os"; "syscall"; "testing")
func TestWorks(t *testing.T) { syscall.Kill(os.Getpid(), signal) }"#;
    let code = "package demo\nconst signal = 0\n";
    if let Some(project) = tools::go(&[("demo.go", code), ("demo_test.go", test)]) {
        let leg = edit("killed", "demo.go", ["0", "9"], "TestWorks");
        let cases = [("caught", leg)];
        (project.check("runner = 'go'", &cases, |it| it)).explains("killed", "SIGKILL");
        // Then only Go sees how the test ends.
        (project.check("command = 'go test -exec=env'", &cases, |it| it))
            .explains("killed", "signal: killed");
    }
}

#[test]
fn a_limit_is_named_and_is_a_catch_only_for_a_leg_that_hangs() {
    let cases = [
        ("timeout", step("grows", "grow()")),
        ("caught", hanging(step("meant-to-grow", "grow()"))),
        ("caught", hanging(step("meant-to-hang", "hang()"))),
        ("survived", hanging(step("returns", "43"))),
    ];
    let limits = ["--memory", "200MiB", "--timeout", "4"];
    let run = steps().check("", &cases, |it| it.args(limits));
    let counts = &run.leg("meant-to-hang")["tests"][0]["defect"];
    assert_eq!(*counts, json!({"passed": 0, "failed": 2}));
    run.explains("grows", "memory limit")
        .explains("meant-to-grow", "memory limit")
        .explains("meant-to-hang", "time limit");
}

#[test]
fn a_hang_is_no_catch_in_an_import_or_a_fixture() {
    let code = "from time import sleep\nsleep(0.000)\ndef start(): sleep(0.001)\ndef work(): sleep(0.002)\n";
    let test = "import m\ndef setup_function(): m.start()\ndef test(): m.work()";
    let Some(project) = tools::pytest(&[("m.py", code), ("test_m.py", test)]) else {
        return;
    };
    let leg = |id, find| hanging(edit(id, "m.py", [find, "60"], "test_m.py::test"));
    let cases = [
        ("build-error", leg("import", "0.000")),
        ("timeout", leg("fixture", "0.001")),
        ("caught", leg("body", "0.002")),
    ];
    project.check(PYTEST, &cases, |it| {
        it.args(["--timeout", "8", "--jobs", "3"])
    });
}

#[test]
fn a_hang_is_no_catch_in_an_import_under_junit() {
    let code = "exports.load = () => require('node:child_process').execSync('true');";
    let test = "require('./m').load();\nrequire('node:test').test('empty', () => {});";
    let Some(project) = tools::node(&[("m.js", code), ("it.test.js", test)]) else {
        return;
    };
    let leg = edit("import", "m.js", ["true", "sleep 60"], "empty");
    let cases = [("timeout", hanging(leg))];
    let head = tools::node_test("--test-name-pattern={pattern}");
    project.check(&head, &cases, |it| it.args(["--timeout", "4"]));
}

#[test]
fn a_hang_is_no_catch_in_a_build() {
    let project = steps();
    let script = "fn main() { std::thread::sleep(std::time::Duration::from_secs(0)) }";
    project.write("build.rs", script);
    let Some(head) = tools::nextest(&project) else {
        return;
    };
    // A build may outlast the time limit, and the test then passes.
    let leg = hanging(edit("a", "build.rs", ["(0)", "(10)"], "works"));
    project.write_plan_under(head, &[leg]);
    let verdicts = project
        .run(&["--json", "--timeout", "8"])
        .exits(1)
        .verdicts();
    assert!(
        verdicts == ["a timeout"] || verdicts == ["a survived"],
        "{verdicts:?}"
    );
}

#[test]
fn a_hang_is_no_catch_if_it_may_be_that_of_another_test() {
    let tests = "const { test } = require('node:test');
        test('idle', () => {});
        test('waits', () => new Promise((done) => setTimeout(done, require('./wait.json'))));";
    let Some(project) = tools::node(&[("wait.json", "1"), ("it.test.js", tests)]) else {
        return;
    };
    for (selection, verdict, test) in [
        ("", "timeout", "idle"),
        ("--test-name-pattern={pattern}", "caught", "waits"),
    ] {
        let leg = hanging(edit(test, "wait.json", ["1", "60000"], test));
        project.check(&tools::node_test(selection), &[(verdict, leg)], |it| {
            it.args(["--timeout", "4"])
        });
    }
}

#[test]
fn a_hang_is_no_catch_if_the_clean_run_is_near_the_limit() {
    let project = steps();
    let slow = "std::thread::sleep(std::time::Duration::from_secs(1)); 42";
    project.edit("src/lib.rs", "42", slow);
    let cases = [("timeout", hanging(step("a", "hang()")))];
    project.check("", &cases, |it| it.args(["--timeout", "3"]));
}
