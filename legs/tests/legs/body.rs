//! A failure before or after the body of a test is no catch.

use crate::project::edit;
use crate::tools::{self, PYTEST};

#[test]
fn pytest() {
    let tests = r#"import pytest, unittest, m
from unittest import mock
class TestFixture:
    @pytest.fixture(autouse=True)
    def started(self): m.start()
    def test(self): pass
class TestSetUp(unittest.TestCase):
    def setUp(self): m.start()
    def test(self): pass
class TestPatch:
    @mock.patch("m.start")
    def test(self, start): pass
"#;
    let Some(project) = tools::pytest(&[("m.py", "def start(): pass\n"), ("test_m.py", tests)])
    else {
        return;
    };
    let cases = [
        ("TestFixture", ["pass", "absent"]),
        ("TestSetUp", ["pass", "absent"]),
        ("TestPatch", ["start", "begin"]),
    ]
    .map(|(class, change)| {
        let name = format!("test_m.py::{class}::test");
        ("build-error", edit(class, "m.py", change, &name))
    });
    project.check(PYTEST, &cases, |it| it);
}

#[test]
fn go() {
    let tests = r#"package demo
import ("os"; "testing")
func TestMain(m *testing.M) { m.Run(); if leaks { os.Exit(1) } }
func TestParent(t *testing.T) {
	t.Run("paused", func(t *testing.T) { t.Parallel() })
	if panics { panic("early") }
}"#;
    let code = "package demo\nvar leaks = false\nvar panics = false\n";
    let Some(project) = tools::go(&[("demo.go", code), ("demo_test.go", tests)]) else {
        return;
    };
    let leg = |id, test| {
        let [find, replace] = [false, true].map(|it| format!("{id} = {it}"));
        edit(id, "demo.go", [&find, &replace], test)
    };
    let cases = [
        ("build-error", leg("panics", "TestParent/paused")),
        ("survived", leg("leaks", "TestParent/paused")),
    ];
    project
        .check("", &cases, |it| it)
        .explains("leaks", "the run failed");
}

#[test]
fn vitest() {
    let test = "import { beforeEach, test } from 'vitest'; import { start } from './start';
        beforeEach(start);
        test('waits', () => new Promise((done) => setTimeout(done, 10)));";
    let code = "export function start() { 42; }\n";
    let Some(project) = tools::vitest(&[("start.js", code), ("it.test.js", test)]) else {
        return;
    };
    let leg = |id, replace| edit(id, "start.js", ["42", replace], "it.test.js > waits");
    let cases = [
        ("build-error", leg("hook", "throw Error()")),
        ("survived", leg("unhandled", "Promise.reject(Error())")),
    ];
    project
        .check("runner = 'vitest'", &cases, |it| it)
        .explains("unhandled", "the run failed");
}
