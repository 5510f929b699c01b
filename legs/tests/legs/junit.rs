//! Tools that write JUnit XML.

use serde_json::{Value, json};

use crate::project::{Project, edit, with};
use crate::tools;

/// A name that is a pattern for something else, and the start of another name.
const ODD: &str = "1 + 1 (is > 0)";

const JAVASCRIPT: [(&str, &str); 2] = [
    (
        "two.js",
        "exports.two = () => 1 + 1;\nexports.load = () => {};\nexports.start = () => {};\n",
    ),
    (
        "two.test.js",
        "const { describe, it, beforeEach } = globalThis.it ? globalThis : require('node:test');
        const { two, load, start } = require('./two');
        const sees = () => require('assert').equal(two(), 2), idle = () => {};
        load();
        it('1 + 1 (is > 0)', sees);
        it('1 + 1 (is > 0) or not', idle);
        it.skip('skipped', sees);
        describe('idle', () => { it('twin', idle); it('red twin', idle) });
        describe('sees', () => { it('twin', sees); it('red twin', () => { throw Error() }) });
        describe('hooked', () => { beforeEach(() => start()); it('empty', idle) });",
    ),
];

fn in_javascript(id: &str, test: &str) -> Value {
    edit(id, "two.js", ["1 + 1", "1 + 2"], test)
}

/// Expects the same of each tool that runs [`JAVASCRIPT`].
fn check_javascript(project: Option<Project>, head: &str) {
    let Some(project) = project else {
        return;
    };
    let throws = |function, test| {
        let find = format!("{function} = () => {{");
        let replace = format!("{find} throw Error()");
        edit(function, "two.js", [&find, &replace], test)
    };
    let narrowed = with(
        in_javascript("narrowed", "red twin"),
        json!({"package": "idle"}),
    );
    let cases = [
        ("caught", in_javascript("exact", ODD)),
        ("no-such-test", in_javascript("prefix", "1 + 1")),
        ("no-such-test", in_javascript("skipped", "skipped")),
        ("survived", in_javascript("twins", "twin")),
        ("survived", narrowed),
        ("build-error", throws("start", "empty")),
        ("build-error", throws("load", ODD)),
    ];
    project.check(head, &cases, |it| it);

    let cases = [("survived", in_javascript("idle", &format!("{ODD} or not")))];
    let run = project.check(head, &cases, |it| it.arg("--matrix"));
    let red = run.leg("idle")["red"].to_string();
    assert!(
        red.contains(&format!("\"{ODD}\"")) && !red.contains("red twin"),
        "{red}"
    );
}

#[test]
fn jest() {
    let head = "command = 'node_modules/.bin/jest --reporters=jest-junit -t {pattern}'
        report = 'junit.xml'
        env.JEST_JUNIT_TITLE = '{title}'
        env.JEST_JUNIT_CLASSNAME = '{classname}'";
    check_javascript(tools::npm("jest-junit", &JAVASCRIPT), head);
}

#[test]
fn mocha() {
    let head =
        "command = 'node_modules/.bin/mocha *.test.js -R xunit -O output=junit.xml -g {pattern}'
        report = 'junit.xml'";
    check_javascript(tools::npm("mocha", &JAVASCRIPT), head);
}

#[test]
fn node() {
    let head = tools::node_test("--test-name-pattern={pattern}");
    check_javascript(tools::node(&JAVASCRIPT), &head);
}

#[test]
fn nextest() {
    let code = "pub fn two() -> u32 { 1 + 1 }
        #[test] fn works() { assert_eq!(two(), 2) }
        #[test] fn works_or_not() {}
        #[test] fn twin() { works() }
        #[test] #[ignore] fn ignored() { works() }";
    let project = tools::cargo(&[
        ("src/lib.rs", code),
        ("tests/it.rs", "#[test] fn twin() {}"),
    ]);
    let Some(head) = tools::nextest(&project) else {
        return;
    };
    let leg = |id, test| edit(id, "src/lib.rs", ["1 + 1", "1 + 2"], test);
    let mistyped = edit("type", "src/lib.rs", ["1 + 1", "true"], "works");
    let cases = [
        (
            "caught",
            with(leg("narrowed", "twin"), json!({"package": "demo"})),
        ),
        ("survived", leg("twins", "twin")),
        ("no-such-test", leg("prefix", "work")),
        ("no-such-test", leg("ignored", "ignored")),
        ("build-error", mistyped),
    ];
    let run = project.check(head, &cases, |it| it.arg("--matrix"));
    let red = run.leg("twins")["red"].to_string();
    assert!(red.contains("works") && !red.contains("or_not"), "{red}");
}

/// A tool that writes two reports, the second as `state.sh` says. It logs its arguments.
fn scripted() -> Project {
    let tool = r#"echo "[$1] [$2]" >> "$CALLS"
        report() { echo "<testsuite><testcase name=' $1 '>$2</testcase></testsuite>" > "reports/$3.xml"; }
        mkdir -p reports
        . ./state.sh
        report other '' one
        report a.b "$state" two
        [ -z "$state" ]"#;
    Project::of(&[("tool.sh", tool), ("state.sh", "state=''\n")])
}

#[test]
fn a_folder_of_reports_is_read_and_a_stale_one_never() {
    let project = scripted();
    let calls = project.home.path().join("calls");
    let stale =
        "<testsuite><testcase name='stale'/><testcase name='a.b'><failure/></testcase></testsuite>";
    project.write("reports/stale.xml", stale);
    let leg = |id, replace| edit(id, "state.sh", ["''", replace], "a.b");
    // Only its first run writes a report, and that one is red.
    let once = "'<failure/>'; mkdir \"$CALLS.once\" || exit 1";
    let cases = [
        ("caught", leg("failure", "'<failure/>'")),
        ("build-error", leg("error", "'<error/>'")),
        ("survived", leg("skipped", "'<skipped/>'")),
        (
            "build-error",
            leg("silent", "; [ $0 != tool.sh ] || exit 1"),
        ),
        ("build-error", leg("once", once)),
        (
            "no-such-test",
            with(leg("stale", "x"), json!({"caught_by": ["stale"]})),
        ),
    ];
    let head = "runner = 'junit'\ncommand = 'sh tool.sh'\nreport = 'reports'";
    project.check(head, &cases, |it| it.env("CALLS", &calls));
}

#[test]
fn placeholders_select_one_test_or_all() {
    let project = scripted();
    let calls = project.home.path().join("calls");
    let cases = [("survived", edit("a", "state.sh", ["''", ""], "a.b"))];
    let head = "command = 'sh tool.sh {test} {pattern}'\nreport = 'reports/two.xml'";
    project.check(head, &cases, |it| it.env("CALLS", &calls).arg("--matrix"));
    let calls = project.read("calls");
    assert!(
        calls.contains(r"[a.b] [a\.b]") && calls.contains("[] [.*]"),
        "{calls}"
    );
}
