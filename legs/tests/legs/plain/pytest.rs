//! Twins in one file, and namesakes in another that the name does not stand for.

use super::command::{JSON, SHELL};
use super::generate::{Runner, Source};

/// Only a collector can give two tests one id.
const CONFTEST: &str = r#"import pytest
def pytest_pycollect_makeitem(collector, name, obj):
    if name.startswith("test_"):
        return pytest.Function.from_parent(collector, name=name.rpartition("_")[0], callobj=obj)
"#;

const PRELUDE: &str = r#"import json, os, pytest, early
x = 3
def note(line):
    with open(os.environ.get("JOURNAL", os.devnull), "a") as journal: print(line, file=journal)
def check(id, holds):
    note(f"began {id}"); assert holds(); note(f"passed {id}")
"#;

pub const PYTHON: Source = Source {
    file: "late.py",
    text: "{functions}",
    function: "def f{n}(x): return {body}",
    holds: "__import__('late').f{n}(x) == {want}",
    load: "python3 {file}",
    wrong: &["x * y", "__import__('absent')", "eval(')')"],
    broken: &["{body} )", "{body}\nimport absent", "{body}\nassert False"],
};

#[test]
fn pytest() {
    super::compare(&Runner {
        tools: "pytest --version && python3 --version",
        seeds: &[1],
        free_legs: 1,
        ways: &[["", "pytest -k test_{title}"]],
        files: &[("pytest.ini", "[pytest]"), ("conftest.py", CONFTEST)],
        sources: &[
            Source {
                file: "early.py",
                holds: "early.f{n}(x) == {want}",
                ..PYTHON
            },
            PYTHON,
            Source {
                holds: "os.system('sh tool.sh | grep -x {want}') == 0",
                ..SHELL
            },
            Source {
                holds: "eval(json.load(open('data.json'))['f{n}']) == {want}",
                load: "python3 -m json.tool {file}",
                ..JSON
            },
        ],
        homes: &[["test_a.py", ""], ["test_a.py", ""], ["test_b.py", ""]],
        prelude: PRELUDE,
        name: "{file}::test_{title}",
        test: "def test_{title}_{id}(): check({id}, lambda: {holds})",
        skipped: "@pytest.mark.skip\ndef test_{title}_{id}(): check({id}, lambda: True)",
        set_up: Some(
            "@pytest.fixture\ndef setup_{id}(): assert {holds}
def test_{title}_{id}(setup_{id}): check({id}, lambda: True)",
        ),
        ..Runner::default()
    });
}
