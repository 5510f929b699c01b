//! Tests that pass or fail by chance.

use serde_json::json;

use crate::project::{Project, Run, edit};
use crate::tools;

const TOSSES: &str = r#"
fn toss() -> bool {
    let path = std::env::var("TOSSES").unwrap();
    let tosses = std::fs::read_to_string(&path).unwrap();
    std::fs::write(path, &tosses[1..]).unwrap();
    tosses.starts_with('+')
}
#[test]
fn coin() { assert!(toss()) } // a note
"#;

/// Only one sequence of tosses can pass for a catch, and a change to any toss of it shows.
#[test]
fn every_toss_of_a_coin_has_to_fall_right() {
    let project = tools::cargo(&[("src/lib.rs", TOSSES)]);
    let leg = edit("a", "src/lib.rs", ["a note", "another note"], "coin");
    let tosses = project.home.path().join("tosses");
    let play = |sequence: &str, verdict| {
        std::fs::write(&tosses, sequence.to_owned() + &"+".repeat(30)).unwrap();
        project.check("", &[(verdict, leg.clone())], |it| {
            it.env("TOSSES", &tosses)
        })
    };

    // On a slow machine the test earns fewer repeats, but never fewer than five of each colour.
    let flaky = [
        ("-+", "baseline-failed"),
        ("+---+", "baseline-failed"),
        ("++----+", "survived"),
        ("+++-", "survived"),
        ("++-+++-", "baseline-failed"),
    ];
    for (sequence, verdict) in flaky {
        let run = play(sequence, verdict).explains("a", "coin is flaky");
        assert_eq!(run.leg("a")["tests"][0]["flaky"], true);
    }
    play(&format!("++{}", "-".repeat(20)), "baseline-failed")
        .explains("a", "once the defect was undone");
}

#[test]
fn a_test_that_any_leg_saw_flaky_catches_nothing() {
    let project = tools::cargo(&[("src/lib.rs", TOSSES)]);
    // It tosses only under the defect of `shaky`, so the other legs see nothing amiss.
    let tests = "assert!(works()) }
        fn works() -> bool { 1 < 2 }
        #[test] fn steady() { assert!(works())";
    project.edit("src/lib.rs", "assert!(toss())", tests);
    let leg = |id, replace, test| edit(id, "src/lib.rs", ["1 < 2", replace], test);
    let mut cases = [
        ("baseline-failed", leg("sure", "false", "coin")),
        ("survived", leg("shaky", "toss()", "coin")),
        ("caught", leg("other", "false", "steady")),
    ];
    let tosses = project.home.path().join("tosses");
    let refill = || std::fs::write(&tosses, "-+".repeat(30)).unwrap();
    for _ in 0..2 {
        cases.reverse();
        refill();
        let run = project.check("", &cases, |it| it.env("TOSSES", &tosses));
        run.explains("sure", "is flaky");
    }

    refill();
    for (shard, out, code) in [("1/2", "one", 0), ("2/2", "two", 1)] {
        let mut legs = project.command(&["--shard", shard, "--out", out]);
        Run::of(legs.env("TOSSES", &tosses)).exits(code);
    }
    let merged = Run::of(project.legs().args(["--json", "--merge", "one", "two"]));
    assert_eq!(
        merged.exits(1).explains("sure", "is flaky").verdicts(),
        ["sure baseline-failed", "shaky survived", "other caught"]
    );
}

#[test]
fn the_result_says_how_often_a_test_ran() {
    let project = Project::of(&[
        ("bound.txt", "10"),
        ("test.sh", "echo >> \"$RUNS\"; [ $(cat bound.txt) = 10 ]"),
    ]);
    let leg = edit("a", "bound.txt", ["10", "9"], "any");
    let runs = project.home.path().join("runs");
    let head = "runner = 'command'\ncommand = 'sh test.sh'\nbuild = 'true'";
    let run = project.check(head, &[("caught", leg)], |it| it.env("RUNS", &runs));
    let test = &run.leg("a")["tests"][0];
    assert_eq!(test["runs"], project.read("runs").lines().count());
    assert_eq!(test["control"], json!({"passed": 1, "failed": 0}));
    let count = |phase: &str, end: &str| test[phase][end].as_u64().unwrap();
    assert!(
        count("defect", "failed") >= 5 && count("before", "passed") + count("after", "passed") >= 5
    );
}
