//! Every verdict, and every known way for a runner to give a false one.

use std::fs;

use serde_json::{Value, json};

use crate::project::{Project, Run, leg, quick_leg};

/// Runs the legs in one sweep and expects the verdict beside each.
fn check(cases: &[(&str, Value)], arguments: &[&str]) -> Project {
    let project = Project::new(&[]);
    project.check("", cases, |legs| {
        legs.args(arguments).env("RUSTFLAGS", "-D warnings");
        legs.env("CARGO_TARGET_DIR", project.root.join("target"))
    });
    project
}

#[test]
fn each_verdict_is_given_and_no_bad_leg_stops_the_others() {
    let with = |id, changes| leg(id, "boundary", changes);
    let both = ["tests::boundary", "tests::boundary_is_not_reached"];
    let project = check(
        &[
            (
                "bad-anchor",
                with("absent", json!({"find": "no such text"})),
            ),
            ("bad-anchor", with("ambiguous", json!({"find": "count"}))),
            (
                "bad-anchor",
                with("idle", json!({"replace": "count <= bound"})),
            ),
            (
                "bad-anchor",
                with("no-file", json!({"file": "src/gone.rs"})),
            ),
            ("no-such-test", leg("misspelt", "boundar", json!({}))),
            ("no-such-test", leg("ignored", "ignored", json!({}))),
            ("no-such-test", with("no-names", json!({"caught_by": []}))),
            (
                "no-such-test",
                with("no-package", json!({"package": "other"})),
            ),
            (
                "no-such-test",
                with("wrong-target", json!({"target": "outer"})),
            ),
            (
                "baseline-failed",
                leg("red-before", "always_fails", json!({})),
            ),
            (
                "baseline-failed",
                with("no-feature", json!({"features": ["absent"]})),
            ),
            ("skipped", with("elsewhere", json!({"needs": ["sparc"]}))),
            (
                "build-error",
                with("typo", json!({"replace": "count <= bond"})),
            ),
            ("survived", with("one-of-two", json!({"caught_by": both}))),
            (
                "caught",
                with("plain", json!({"needs": [std::env::consts::ARCH]})),
            ),
        ],
        &[],
    );
    assert!(
        project
            .read("out/legs/plain.diff")
            .contains("+    count < bound")
    );
    assert!(
        project
            .read("out/legs/plain.log")
            .contains("assertion failed: fits(10, 10)")
    );
    assert!(
        project
            .read("out/legs/typo.log")
            .contains("cannot find value `bond`")
    );
    for hint in [
        "nearest: tests::boundary,",
        "nearest is line",
        "nearest: fixture",
    ] {
        assert!(project.read("out/results.json").contains(hint), "{hint}");
    }
    let totals = r#"tests="15" skipped="1" failures="1" errors="12""#;
    assert!(
        project.read("out/junit.xml").contains(totals),
        "{}",
        project.read("out/junit.xml")
    );
    assert!(
        project
            .read("out/summary.md")
            .contains("| one-of-two | legs | survived |")
    );
}

#[test]
fn a_hung_test_is_no_catch() {
    let cases = [("timeout", quick_leg("hangs", "hangs"))];
    Project::new(&[])
        .check("", &cases, |it| it.args(["--timeout", "3"]))
        .explains("hangs", "time limit");
}

#[test]
fn a_failure_that_the_defect_did_not_cause_is_no_catch() {
    let harmless = json!({"replace": "bound >= count", "target": "lib"});
    check(
        &[
            ("survived", quick_leg("chance", "fails_by_chance")),
            ("caught", quick_leg("leaves-a-file", "remembers_a_failure")),
            (
                "survived",
                leg("finds-the-file", "remembers_a_failure", harmless),
            ),
            (
                "baseline-failed",
                quick_leg("never-green-again", "stays_red"),
            ),
        ],
        &[],
    );
}

#[test]
fn aborts_warnings_features_targets_and_data_are_judged_rightly() {
    let compiled_out = json!({"file": "src/compiled_out.rs", "find": "1", "replace": "2"});
    let featured =
        json!({"features": ["extra"], "caught_by": ["behind_a_feature"], "target": "lib"});
    let project = check(
        &[
            ("survived", leg("compiled-out", "boundary", compiled_out)),
            (
                "caught",
                leg(
                    "data",
                    "reads_data",
                    json!({"file": "bound.txt", "find": "10", "replace": "9"}),
                ),
            ),
            ("caught", quick_leg("aborts", "aborts")),
            (
                "caught",
                leg("warns", "boundary", json!({"replace": "count < 5"})),
            ),
            ("caught", leg("featured", "", featured)),
            (
                "caught",
                leg("one-twin", "twin", json!({"target": "outer"})),
            ),
            ("survived", leg("both-twins", "twin", json!({}))),
        ],
        &[],
    );
    assert!(
        project
            .read("out/summary.md")
            .contains("not compiled into the named tests")
    );
}

#[test]
fn a_doctest_can_be_named_and_must_compile_to_count() {
    let doctest = |id, find, replace| {
        let names = ["src/lib.rs - fits (line 6)"];
        leg(
            id,
            "",
            json!({"find": find, "replace": replace, "caught_by": names, "target": "lib"}),
        )
    };
    check(
        &[
            ("caught", doctest("wrong", "count <= bound", "true")),
            ("build-error", doctest("private", "pub fn fits", "fn fits")),
        ],
        &[],
    );
}

#[test]
fn a_kept_copy_follows_an_edit_that_has_an_old_mtime() {
    let project = Project::new(&[quick_leg("a", "boundary")]);
    project.run(&[]).exits(0);
    project.edit("src/lib.rs", "fn boundary() {", "fn boundary() { return;");
    let file = fs::File::open(project.root.join("src/lib.rs")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    let run = project.run(&["--json", "--annotations"]).exits(1);
    let run = run.says("::error file=src/lib.rs,line=10,title=leg a%3A survived::");
    assert_eq!(run.verdicts(), ["a survived"]);
}

#[test]
fn skips_pass_only_beside_a_catch() {
    let skipped = leg("b", "boundary", json!({"needs": ["sparc"]}));
    let project = Project::new(&[quick_leg("a", "boundary"), skipped]);
    project.run(&["b"]).exits(1);
    project.run(&["--out", "out"]).exits(0);
    Run::of(project.legs().args(["--merge", "out", "--no-skips"])).exits(1);
}

#[test]
fn the_matrix_shows_what_else_would_catch_a_survivor() {
    let project = Project::new(&[quick_leg("a", "boundary_is_not_reached")]);
    project.edit("src/lib.rs", "fn hangs() {", "fn hangs() { return;");
    let results = project.run(&["--matrix", "--json"]).exits(1).json();
    assert_eq!(results["legs"][0]["verdict"], "survived");
    let red = results["legs"][0]["red"].as_array().unwrap();
    for test in ["tests::boundary", "tests::aborts", "tests::twin (in outer)"] {
        assert!(red.contains(&test.into()), "{test} is not in {red:?}");
    }
    for test in ["tests::always_fails", "tests::twin", "tests::ignored"] {
        assert!(!red.contains(&test.into()), "{test} is in {red:?}");
    }
}

#[test]
fn a_batch_shares_its_last_build_and_lets_no_test_speak_while_it_is_red() {
    let harmless = json!({"replace": "bound >= count", "target": "lib"});
    let cases = [
        ("caught", quick_leg("a", "boundary")),
        ("caught", quick_leg("b", "aborts")),
        ("caught", quick_leg("c", "boundary")),
        ("baseline-failed", quick_leg("poisons", "stays_red")),
        ("baseline-failed", leg("poisoned", "stays_red", harmless)),
    ];
    let project = Project::new(&[]);
    let run = project.check("batch = true", &cases, |it| it);
    let place = |line| run.stderr.find(line).unwrap();
    assert!(place("b: red with") < place("a: caught") && place("a: caught") < place("c: red with"));
}

#[test]
fn a_denied_lint_stops_the_build_if_the_plan_says_so() {
    let warns = leg(
        "a",
        "boundary",
        json!({"replace": "count < 5", "target": "lib"}),
    );
    Project::new(&[]).check("keep_lints = true", &[("build-error", warns)], |it| it);
}
