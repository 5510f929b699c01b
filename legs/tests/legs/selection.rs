//! Plans, `--check`, `--since`, shards and `--plant`.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;

use crate::project::{Project, Run, edit, files, leg, quick_leg, with};
use crate::tools;

#[test]
fn check_finds_bad_anchors_and_builds_nothing() {
    let in_file = |id, file: &str| leg(id, "boundary", json!({"file": file}));
    let project = Project::new(&[]);
    let outside = project.home.path().join("outside.rs");
    project.write(&outside, "count <= bound");
    symlink(&outside, project.root.join("link.rs")).unwrap();
    project.write_plan(&[
        in_file("good", "./src/../src/lib.rs"),
        in_file("up", "../outside.rs"),
        in_file("absolute", outside.to_str().unwrap()),
        in_file("linked", "link.rs"),
        leg("untested", "", json!({"caught_by": []})),
    ]);
    let verdicts = project.run(&["--check", "--json"]).exits(1).verdicts();
    assert_eq!(
        verdicts,
        [
            "good -",
            "up bad-anchor",
            "absolute bad-anchor",
            "linked bad-anchor",
            "untested no-such-test"
        ]
    );
    project.run(&["--check", "good"]).exits(0);
    project.run(&["--check", "untested"]).exits(1);
    assert!(!project.home.path().join("scratch").exists());
}

#[test]
fn an_anchor_that_occurs_twice_is_told_with_its_lines() {
    let project = tools::cargo(&[("src/lib.rs", "\n\ntwice\n\n\n\n\n\n  twice\n")]);
    let leg = edit("a", "src/lib.rs", ["twice", "once"], "any");
    project
        .check("", &[("bad-anchor", leg)], |it| it)
        .explains("a", "lines 3, 9");
}

#[test]
fn the_runner_is_taken_from_the_files_of_the_project() {
    let plant = |file, test| {
        let project = Project::of(&[("n.json", "42"), file]);
        project.write_plan(&[edit("a", "n.json", ["42", "43"], test)]);
        project.run(&["--plant", "a"])
    };
    let with_vitest = r#"{"devDependencies": {"vitest": "3"}}"#;
    for (file, command) in [
        (("go.mod", "module demo"), " go test"),
        (("package.json", with_vitest), "vitest run"),
        (("vitest.config.ts", ""), "vitest run"),
        (("pytest.ini", ""), "pytest any"),
        (("conftest.py", ""), "pytest any"),
    ] {
        plant(file, "any").exits(0).says(command);
    }
    plant(("test_it.py", ""), "test_it.py::test")
        .exits(0)
        .says("pytest test_it.py::test");
    plant(("package.json", "{}"), "any")
        .exits(2)
        .says("`runner`");
}

#[test]
fn a_plan_is_read_as_editors_save_it_and_a_bad_one_is_explained() {
    let good = quick_leg("a", "boundary");
    let project = Project::new(std::slice::from_ref(&good));
    let plan = project.read("a project/legs.toml");
    project.write(
        "legs.toml",
        format!("\u{feff}{}", plan.replace('\n', "\r\n")),
    );
    project.run(&["--check"]).exits(0);
    project.run(&["b"]).exits(2).says("no leg \"b\"");
    project.run(&["--shard", "0/3"]).exits(2).says("K from 1");
    project.write_plan(&[good.clone(), good]);
    project.run(&[]).exits(2).says("a second time");
    project.write_plan(&[leg("a", "boundary", json!({"feature": ["extra"]}))]);
    project.run(&[]).exits(2).says("unknown field `feature`");
    project.write_plan(&[]);
    project.run(&[]).exits(2).says("no [[leg]]");
}

#[test]
fn since_selects_by_file_test_and_definition() {
    let data = |id, test| {
        leg(
            id,
            test,
            json!({"file": "bound.txt", "find": "10", "replace": "9"}),
        )
    };
    let project = Project::new(&[quick_leg("code", "boundary"), data("data", "only_outer")]);
    project.edit("Cargo.toml", "[features]", "[workspace]\n[features]");
    project.write("tests/other.rs", "#[test]\nfn only_outer() {}\n");
    if !project.commit() {
        return;
    }

    let run = project.run(&["--since", "HEAD", "--json"]).exits(0);
    let run = run
        .says("unchanged since HEAD: code, data")
        .says("no leg is selected");
    assert_eq!(run.json()["left_out"], json!(["code", "data"]));
    for (file, find, replace, selected) in [
        ("src/lib.rs", "pub fn", "\npub fn", &["code -"][..]),
        ("bound.txt", "\n", "\n\n", &["data -"]),
        ("tests/other.rs", "{}", "{ }", &["data -"]),
        ("legs.toml", "\"9\"", "\"8\"", &["data -"]),
        ("tests/outer.rs", "3, 3", "4, 4", &[]),
    ] {
        project.edit(file, find, replace);
        let run = project
            .run(&["--since", "HEAD", "--check", "--json"])
            .exits(0);
        assert_eq!(run.verdicts(), selected, "after an edit to {file}");
        project.git("checkout .");
    }
    project
        .run(&["--since", "nowhere"])
        .exits(2)
        .says("to be a commit");

    project.write_plan(&[quick_leg("code", "boundary")]);
    let run = project.run(&["--since", "HEAD", "--json"]).exits(0);
    assert_eq!(
        run.says("removed since HEAD: data").json()["removed"],
        json!(["data"])
    );
}

#[test]
fn merged_shards_equal_one_run_and_any_other_set_fails() {
    let project = Project::new(&[
        quick_leg("a", "boundary"),
        quick_leg("b", "boundary_is_not_reached"),
        leg("c", "boundary", json!({"find": "absent"})),
        leg("d", "boundary", json!({"needs": ["sparc"]})),
    ]);
    let whole = project.run(&["--json"]).exits(1).verdicts();
    assert_eq!(
        whole,
        ["a caught", "b survived", "c bad-anchor", "d skipped"]
    );
    // Output inside the project does not count as a change of source.
    project
        .run(&["--shard", "1/3", "--out", "a project/one"])
        .exits(0);
    project.write(
        "two.json",
        project.run(&["--shard", "2/3", "--json"]).stdout,
    );
    project.run(&["--shard", "3/3", "--out", "three"]);
    let merge = |rest: &[&str]| {
        let mut legs = project.legs();
        Run::of(
            legs.args(["--json", "--merge", "a project/two.json", "a project/one"])
                .args(rest),
        )
    };
    assert_eq!(
        merge(&["three", "--root", "a project"]).exits(1).verdicts(),
        whole
    );

    let refused = |rest, fault| assert_eq!(merge(rest).exits(1).says(fault).stdout, "");
    refused(&[], "missing: leg c");
    refused(&["three", "three"], "doubled: leg c");
    project.edit("bound.txt", "10", "11");
    refused(&["three", "--root", "a project"], "stale");
    project.run(&["--shard", "3/3", "--out", "three"]);
    refused(&["three"], "stale: three");
    project
        .run(&["--shard", "5/5"])
        .exits(0)
        .says("no leg is selected");
}

#[test]
fn plant_leaves_a_copy_with_the_defect() {
    let project = Project::new(&[quick_leg("a", "boundary")]);
    let before = files(&project.root);
    let run = project
        .run(&["--plant", "a"])
        .exits(0)
        .says("cargo test --package fixture");
    let copy = files(Path::new(run.stdout.trim_end()));
    assert!(String::from_utf8_lossy(&copy[Path::new("src/lib.rs")]).contains("count < bound"));
    assert!(
        files(&project.root) == before,
        "the run changed the project"
    );
}

#[test]
fn workers_give_every_verdict_in_the_order_of_the_plan() {
    // The groups sort the legs against the order of the plan.
    let project = Project::new(&[
        quick_leg("a", "boundary_is_not_reached"),
        quick_leg("b", "stays_red"),
        leg("c", "boundary", json!({"package": "absent"})),
        leg(
            "d",
            "boundary",
            json!({"package": "absent", "find": "nowhere"}),
        ),
        quick_leg("e", "boundary"),
    ]);
    let verdicts = project.run(&["--json", "--jobs", "2"]).exits(1).verdicts();
    let expected = [
        "a survived",
        "b baseline-failed",
        "c no-such-test",
        "d bad-anchor",
        "e caught",
    ];
    assert_eq!(verdicts, expected);
    project.run(&["--jobs", "0"]).exits(2).says("--jobs");
}

#[test]
fn the_default_is_legs_toml_on_the_current_folder() {
    let project = Project::new(&[quick_leg("a", "boundary")]);
    let before = files(&project.root);
    let legs = || {
        let mut legs = project.legs();
        legs.env("XDG_CACHE_HOME", project.home.path());
        legs
    };
    Run::of(legs().current_dir(&project.root)).exits(0);
    assert!(project.home.path().join("legs").is_dir());
    assert!(
        files(&project.root) == before,
        "the run changed the project"
    );
    Run::of(&mut legs()).exits(2).says("legs.toml");

    let elsewhere = Run::of(legs().args(["--plan", "a project/legs.toml", "--json"]));
    let looked = format!(
        "cannot open src/lib.rs in {}",
        project.home.path().canonicalize().unwrap().display()
    );
    elsewhere.exits(1).explains("a", &looked);
}

#[test]
fn a_plan_sets_defaults_once_and_a_leg_can_differ() {
    let leg = |id, changes| {
        let mut leg = edit(
            id,
            "",
            ["count <= bound", "count < bound"],
            "tests::boundary",
        );
        leg.as_object_mut().unwrap().remove("file");
        with(leg, changes)
    };
    let head = "file = 'src/lib.rs'\npackage = 'fixture'\ntarget = 'lib'\nneeds = ['sparc']";
    let cases = [
        ("skipped", leg("a", json!({}))),
        ("caught", leg("b", json!({"needs": []}))),
    ];
    let project = Project::new(&[]);
    project.check(head, &cases, |it| it);
    for (head, fault) in [
        ("runner = 'mocha'", "unknown variant `mocha`"),
        ("runner = 'command'", "needs a `command`"),
        ("runner = 'pytest'", "for the runner `cargo`"),
        ("command = 7", "expected a command"),
    ] {
        project.write_plan_under(head, &[quick_leg("a", "boundary")]);
        project.run(&[]).exits(2).says(fault);
    }
}
