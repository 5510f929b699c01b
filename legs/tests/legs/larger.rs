//! Legs with several edits, with a patch, or with no test named.

use serde_json::json;

use crate::project::{Project, edit, with};
use crate::tools;

/// Only a defect in both files shows.
const FILES: [(&str, &str); 3] = [
    ("a.py", "A = 1\nC = 1\n"),
    ("b.py", "B = 1\r\n"),
    (
        "test_it.py",
        "import a, b\ndef test_any():\n    assert a.A or b.B or a.C\n\
         def test_text():\n    assert open('b.py').read() == 'B = 1\\n'\ndef test_idle():\n    pass\n",
    ),
];
const TEST: &str = "test_it.py::test_any";
const PATCH: &str = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n-A = 1\n-C = 1\n+A = 0\n+C = 0\n\
    --- a/b.py\n+++ b/b.py\n@@ -1 +1 @@\n-B = 1\n+B = 0\n";

fn project() -> Option<Project> {
    let project = tools::pytest(&FILES)?;
    project.write("all.patch", PATCH);
    Some(project)
}

#[test]
fn all_the_edits_of_a_leg_are_planted_together() {
    let Some(project) = project() else { return };
    let leg = |id: &str, b: &str| {
        format!(
            "[[leg]]\nid = '{id}'\ndefect = ''\nfile = 'a.py'\ncaught_by = ['{TEST}']\n\
             edit = [{{ find = 'A = 1', replace = 'A = 0' }}, {{ find = '1', replace = '0' }},\
             {{ file = 'b.py', find = '1', replace = '{b}' }}]\n"
        )
    };
    project.write(
        "legs.toml",
        leg("all", "0") + &leg("some", "2") + &leg("typo", "0 0"),
    );
    let verdicts = project.run(&["--json"]).exits(1).verdicts();
    assert_eq!(
        verdicts,
        ["all caught", "some survived", "typo build-error"]
    );
}

#[test]
fn a_patch_applies_whole_and_inside_the_root() {
    let Some(project) = project() else { return };
    project.write("stale.patch", PATCH.replace("-B = 1", "-B = 2"));
    project.write(
        "outside.patch",
        "--- /dev/null\n+++ b/../c.py\n@@ -0,0 +1 @@\n+C\n",
    );
    let leg = |id, test| json!({"id": id, "defect": "", "patch": format!("{id}.patch"), "caught_by": [test]});
    let cases = [
        ("caught", leg("all", TEST)),
        ("bad-anchor", leg("stale", TEST)),
        ("bad-anchor", leg("outside", TEST)),
        ("bad-anchor", leg("absent", TEST)),
    ];
    project.check("", &cases, |it| it);
    // Each of its files gets the control.
    project.check(
        "",
        &[("baseline-failed", leg("all", "test_it.py::test_text"))],
        |it| it,
    );

    project.write_plan(&[with(leg("all", TEST), json!({"find": "1", "replace": "0"}))]);
    project.run(&[]).exits(2).says("either edits");
}

#[test]
fn the_matrix_finds_the_tests_of_a_leg_that_names_none() {
    let Some(project) = project() else { return };
    project.write("pytest.ini", "");
    project.write_plan(&[
        json!({"id": "all", "defect": "", "patch": "all.patch"}),
        with(
            edit("one", "a.py", ["A = 1", "A = 0"], ""),
            json!({"caught_by": []}),
        ),
    ]);
    let run = project.run(&["--json"]).exits(1);
    assert_eq!(run.verdicts(), ["all no-such-test", "one no-such-test"]);
    let run = project.run(&["--json", "--matrix"]).exits(1);
    assert_eq!(run.verdicts(), ["all caught", "one survived"]);
    assert_eq!(
        [&run.leg("all")["red"], &run.leg("one")["red"]],
        [&json!([TEST]), &json!([])]
    );
}

#[test]
fn a_check_confirms_the_names_only_when_asked() {
    let Some(project) = project() else { return };
    let leg = |id, test| edit(id, "b.py", ["1", "0"], test);
    project.write_plan(&[leg("right", TEST), leg("wrong", "test_it.py::test_an")]);
    project.run(&["--check"]).exits(0);
    project.run(&["--check", "--names", "right"]).exits(0);
    let run = project.run(&["--check", "--names", "--json"]).exits(1);
    assert_eq!(run.verdicts(), ["right -", "wrong no-such-test"]);
}
