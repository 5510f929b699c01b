//! The runners other than cargo. Each defect keeps the size of its file.

use serde_json::json;

use crate::project::{Project, edit};
use crate::tools::{self, PYTEST};

/// Expects `--since` to select no leg, and after a change to `file` the leg `id`.
fn check_since(project: &Project, file: &str, id: &str) {
    if !project.commit() {
        return;
    }
    let selected = || {
        project
            .run(&["--since", "HEAD", "--check", "--json", id])
            .verdicts()
    };
    assert_eq!(selected(), [""; 0]);
    project.write(file, "");
    assert_eq!(selected(), [format!("{id} -")]);
}

#[test]
fn go() {
    let tests = r#"package sum
import ("os"; "testing")
func TestAdd(t *testing.T) {
	t.Run("a+b (1)", func(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } })
	t.Run("zero", func(t *testing.T) { if Add(1, 0) != 1 { t.Fail() } })
}
func TestExits(t *testing.T) { if Add(1, 2) != 3 { os.Exit(1) } }
func TestSkipped(t *testing.T) { t.Skip() }
"#;
    let code = "package sum\nfunc Add(a, b int) int { return a + b }\nfunc init() {}\n";
    let Some(project) = tools::go(&[("sum/sum.go", code), ("sum/sum_test.go", tests)]) else {
        return;
    };
    let leg = |id, replace, test| edit(id, "sum/sum.go", ["a + b }\nfunc init() {", replace], test);
    let minus = "a - b }\nfunc init() {";
    let cases = [
        ("caught", leg("sub", minus, "TestAdd/a+b_(1)")),
        ("caught", leg("exits", minus, "TestExits")),
        ("survived", leg("zero", minus, "TestAdd/zero")),
        ("no-such-test", leg("prefix", minus, "TestAd")),
        ("no-such-test", leg("pattern", minus, "TestAdd/z.*")),
        ("no-such-test", leg("skipped", minus, "TestSkipped")),
        (
            "build-error",
            leg("typo", "a + c }\nfunc init() {", "TestAdd"),
        ),
        (
            "build-error",
            leg("init", "a + b }\nfunc init() { panic(`early`)", "TestAdd"),
        ),
    ];
    let head = "runner = 'go'\npackage = './sum'\nbatch = true";
    let run = project.check(head, &cases, |it| it.arg("--matrix"));
    assert_eq!(
        run.leg("zero")["red"],
        json!(["TestAdd", "TestAdd/a+b_(1)", "TestExits"])
    );
    run.explains("prefix", "nearest: TestAdd")
        .explains("init", "early")
        .explains("typo", "undefined: c");
    check_since(&project, "sum/sum_test.go", "sub");
}

#[test]
fn pytest() {
    let tests = r#"import pytest
@pytest.mark.parametrize("b", [0, 2], ids=["zero", "a::b [2]"])
def test_add(b):
    from calc import add
    assert add(1, b) == 1 + b
@pytest.mark.skip
def test_skipped(): pass
"#;
    let Some(project) = tools::pytest(&[
        ("calc.py", "def add(a, b):\n    return a + b\n"),
        ("test_calc.py", tests),
        ("test_top.py", "import calc\ndef test_it(): pass"),
    ]) else {
        return;
    };
    let leg = |id, replace, test| edit(id, "calc.py", ["a + b", replace], test);
    let two = "test_calc.py::test_add[a::b [2]]";
    let cases = [
        ("caught", leg("two", "a - b", two)),
        (
            "survived",
            leg("zero", "a - b", "test_calc.py::test_add[zero]"),
        ),
        (
            "no-such-test",
            leg("prefix", "a - b", "test_calc.py::test_add"),
        ),
        (
            "no-such-test",
            leg("skipped", "a - b", "test_calc.py::test_skipped"),
        ),
        ("build-error", leg("syntax", "a + )", two)),
        ("build-error", leg("late", "a + b\nraise OSError", two)),
        (
            "build-error",
            leg("collect", "a + b\nimport absent", "test_top.py::test_it"),
        ),
    ];
    let run = project.check(PYTEST, &cases, |it| it.arg("--matrix"));
    assert_eq!(run.leg("zero")["red"], json!([two]));
    run.explains("prefix", "nearest: test_calc.py::test_add[zero]")
        .explains("collect", "absent");
    check_since(&project, "conftest.py", "two");
}

#[test]
fn vitest() {
    let tests = r#"import { describe, expect, test } from "vitest";
import { add } from "./add";
describe("add", () => {
  test("1 + 2 (is > 0)", () => expect(add(1, 2)).toBe(3));
  test("zero", () => expect(add(1, 0)).toBe(1));
  test.skip("skipped", () => {});
});
"#;
    let late = "import { test } from 'vitest';\ntest('imports', () => import('./add'));";
    // An error that sounds like one of loading is as red as any other.
    let code = "export const add = (a: number, b: number) => a + b;
        const bad = () => { throw Error('Cannot find module') };\n";
    let Some(project) = tools::vitest(&[
        ("add.ts", code),
        ("add.test.ts", tests),
        ("late.test.ts", late),
    ]) else {
        return;
    };
    let leg = |id, replace, test| edit(id, "add.ts", ["a + b", replace], test);
    let two = "add.test.ts > add > 1 + 2 (is > 0)";
    let cases = [
        ("caught", leg("two", "bad()", two)),
        ("survived", leg("zero", "a - b", "add.test.ts > add > zero")),
        (
            "no-such-test",
            leg("prefix", "a - b", "add.test.ts > add > zer"),
        ),
        (
            "no-such-test",
            leg("skipped", "a - b", "add.test.ts > add > skipped"),
        ),
        ("build-error", leg("syntax", "a + )", two)),
        (
            "build-error",
            leg("late", "a + )", "late.test.ts > imports"),
        ),
    ];
    let run = project.check("runner = 'vitest'", &cases, |it| it.arg("--matrix"));
    assert_eq!(run.leg("zero")["red"], json!([two]));
    run.explains("prefix", "nearest: add.test.ts > add > zero");
    check_since(&project, "add.test.ts", "two");
}

#[test]
fn a_command_gets_the_name_as_one_argument() {
    let name = "two $(touch x); 'words'";
    let project = Project::of(&[("sum.sh", "add() { echo $(($1 + $2)); }\n"), ("name", name)]);
    let script =
        "#!/bin/sh\n. ./built.sh\n[ \"$1\" != \"--only=$(cat name)\" ] || [ $(add 1 2) = 3 ]\n";
    project.write_program("test", script);
    let leg = |id, replace, test| edit(id, "sum.sh", ["+ $2));", replace], test);
    let cases = [
        ("caught", leg("named", "- $2));", name)),
        ("survived", leg("other", "- $2));", "other")),
        ("build-error", leg("syntax", "+ $2)); )", name)),
    ];
    let head = "runner = 'command'\nbuild = ['sh', '-c', 'sh -n sum.sh && cp sum.sh built.sh']";
    let run = project.check(
        &format!("{head}\ncommand = './test --only={{test}}'"),
        &cases,
        |it| it.arg("--matrix"),
    );
    assert_eq!(run.leg("other")["red"], json!([name]));
    check_since(&project, "anything", "named");

    let unstarted = [("baseline-failed", cases[0].1.clone())];
    let run = project.check(
        "runner = 'command'\ncommand = './absent'",
        &unstarted,
        |it| it,
    );
    run.explains("named", "cannot start ./absent");
}
