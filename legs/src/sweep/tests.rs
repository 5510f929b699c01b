//! What a sweep builds and runs, in which order and how often.

use super::scripted::{self, Swept};
use crate::verdict::Verdict::{
    self, BaselineFailed, BuildError, Caught, NoSuchTest, Survived, Timeout,
};

#[track_caller]
fn sweep(head: &str, legs: &[(&str, Verdict)]) -> Swept {
    let (legs, expected): (Vec<_>, Vec<_>) = legs.iter().copied().unzip();
    let swept = scripted::sweep(head, &legs, false).unwrap();
    let verdicts = Vec::from_iter(swept.legs.iter().map(|it| it.verdict));
    assert_eq!(verdicts, expected, "{}", swept.journal);
    swept
}

#[test]
fn a_catch_takes_four_phases_and_logs_few_of_its_repeats() {
    let swept = sweep("", &[("a.c wrong a a", Caught)]);
    assert_eq!(swept.journal, "[] a [a~] a [a!] a*7 [] a*6");
    assert_eq!(swept.legs[0].tests.len(), 1);
    assert_eq!(swept.legs[0].tests[0].runs, 15);
    let logged = ["<Failed>", "<Passed>"].map(|it| swept.log.matches(it).count());
    assert_eq!(logged, [3, 3]);
}

#[test]
fn a_defect_that_does_not_build_runs_no_test() {
    let swept = sweep("", &[("a.c typo a", BuildError)]);
    assert_eq!(swept.journal, "[] a [a~] a [a?]");
}

#[test]
fn a_red_test_is_repeated_until_it_is_flaky_unless_it_is_slow() {
    let swept = sweep("", &[("a.c wrong coin red slow_red", BaselineFailed)]);
    assert_eq!(swept.journal, "[] coin*6 red*10 slow_red");
    assert!(swept.log.contains("<Passed>"), "{}", swept.log);
}

#[test]
fn controls_share_a_build_and_one_that_fails_there_is_tried_alone() {
    let legs = [
        ("a.c wrong reads_a", BaselineFailed),
        ("b.c wrong reads_a", Survived),
        ("b.c wrong b", Caught),
        ("c.txt wrong c", Caught),
    ];
    let journal = sweep("", &legs).journal;
    let controls = "[a~b~] b reads_a*10 [a~] reads_a*10 [b~] reads_a [c~] c [b!]";
    assert!(journal.contains(controls), "{journal}");
}

#[test]
fn a_control_that_is_alone_is_tried_once() {
    let journal = sweep("", &[("a.c wrong reads_a", BaselineFailed)]).journal;
    assert_eq!(journal, "[] reads_a [a~] reads_a*10");
}

#[test]
fn a_name_that_runs_nothing_gets_no_control_and_no_defect() {
    let legs = [
        ("a.c wrong ignored", NoSuchTest),
        ("a.c wrong a reads_b", NoSuchTest),
    ];
    let swept = sweep("", &legs);
    assert_eq!(swept.journal, "[] ignored a reads_b");
    assert!(swept.legs[0].detail.contains("is ignored or skipped"));
    assert!(swept.legs[1].detail.contains("nearest: reads_a"));
}

#[test]
fn a_name_stands_for_its_test_in_each_target_that_the_leg_allows() {
    let swept = sweep("", &[("a.c wrong twin", Survived)]);
    let names = Vec::from_iter(swept.legs[0].tests.iter().map(|it| &it.name));
    assert_eq!(names, ["twin", "twin (in test)"]);
    sweep("target = 'lib'", &[("a.c wrong twin", Caught)]);
}

#[test]
fn a_batch_ends_before_a_red_test_speaks_for_another_leg() {
    let legs = ["a.c wrong a", "b.c wrong b", "a.c wrong a"].map(|it| (it, Caught));
    let journal = sweep("batch = true", &legs).journal;
    let defects = "[a!] a*7 [b!] b*7 [] b*6 a*6 [a!] a*7 [] a*6";
    assert!(journal.ends_with(defects), "{journal}");
}

#[test]
fn the_matrix_names_the_tests_that_only_the_defect_turned_red() {
    let legs = ["a.c wrong b", "a.c typo b", "a.c wrong unstartable"];
    let swept = scripted::sweep("", &legs, true).unwrap();
    let red = Vec::from_iter(swept.legs.into_iter().map(|it| it.red));
    assert_eq!(red, [Some(vec!["a".into()]), None, None]);
}

#[test]
fn a_legs_time_includes_its_runs_with_the_defect_and_after_it() {
    let seconds = sweep("", &[("a.c wrong sleeps", Caught)]).legs[0].seconds;
    assert!(seconds >= 0.13, "13 runs of 10 ms in {seconds} s");
}

#[test]
fn a_worker_that_panics_leaves_no_leg_for_others_to_wait_on() {
    let error = scripted::sweep("", &["a.c wrong panics"], false).err();
    assert_eq!(error.unwrap().to_string(), "a panic left None waiting");
}

#[test]
fn outside_a_batch_each_defect_is_undone_before_the_next() {
    let journal = sweep("", &[("a.c wrong a", Caught), ("b.c wrong b", Caught)]).journal;
    let defects = "[a!] a*7 [] a*6 [b!] b*7 [] b*6";
    assert!(journal.ends_with(defects), "{journal}");
}

#[test]
fn a_leg_means_its_package_or_the_one_at_the_root_or_else_any() {
    sweep(
        "",
        &[("a.c wrong pair", Caught), ("a.c wrong abroad", Caught)],
    );
    sweep("package = 'home'", &[("a.c wrong abroad", NoSuchTest)]);
}

#[test]
fn a_test_that_cannot_start_is_absent_only_if_the_tool_says_so() {
    let legs = [
        ("a.c wrong filtered", NoSuchTest),
        ("a.c wrong broken", BaselineFailed),
    ];
    sweep("", &legs);
}

#[test]
fn a_file_is_loaded_without_the_edit_once_and_only_if_a_check_fails() {
    let legs = [
        ("d.json 1 d", Survived),
        ("d.json wrong d", Caught),
        ("d.json [ d", BuildError),
    ];
    let journal = sweep("", &legs).journal;
    assert!(
        journal.ends_with("[d~] d*7 [d!] [] [d!] d*7 [] d*6 [d~]"),
        "{journal}"
    );
    let journal = sweep("", &[("d.json [ d", BuildError)]).journal;
    assert!(journal.ends_with("d [d~] []"), "{journal}");
}

#[test]
fn an_exit_status_catches_nothing_in_a_file_that_no_check_vouches_for() {
    let head = "runner = 'command'\ncommand = 'x'";
    let swept = sweep(head, &[("d.json wrong d", BuildError)]);
    assert!(swept.legs[0].detail.contains("needs a `build`"));
    sweep(
        &format!("{head}\nbuild = 'x'"),
        &[("d.json wrong d", Caught)],
    );
}

#[test]
fn a_limit_is_the_catch_of_a_hang_in_the_tests_body_that_had_room() {
    let legs = [
        ("a.c wrong hangs_begun_roomy", Caught),
        ("a.c wrong hangs_begun_unsaid", Timeout),
        ("a.c wrong hangs_begun_near", Timeout),
        ("a.c wrong hangs", Timeout),
    ];
    let swept = sweep("", &legs);
    assert_eq!(swept.legs[0].tests[0].defect.failed, 2);
    assert!(swept.legs[0].detail.contains("the time limit of 8 s"));
}

#[test]
fn a_tool_that_does_not_see_a_body_begin_must_hang_with_that_test_alone() {
    let legs = [
        ("a.c wrong hangs", Caught),
        ("a.c wrong hangs_crowded", Timeout),
        ("a.c wrong hangs_early", Timeout),
        ("a.c typo hangs", BuildError),
    ];
    let journal = sweep("runner = 'vitest'", &legs).journal;
    assert!(journal.ends_with("[a?]"), "{journal}");
}

#[test]
fn a_test_that_is_flaky_in_one_leg_catches_nothing_before_or_after_it() {
    let perfect = ("a.c wrong shaky", BaselineFailed);
    let legs = [
        perfect,
        ("b.c wrong shaky", Survived),
        perfect,
        ("a.c wrong a", Caught),
    ];
    let swept = sweep("", &legs);
    assert!(swept.legs[0].detail.ends_with("in the leg 1"));
    assert!(swept.log.contains("# 0: caught") && swept.log.contains("# 0: baseline-failed"));
}

#[test]
fn a_test_is_flaky_if_it_stays_red_or_fumbles_a_shared_control() {
    let legs = [
        ("a.c wrong fumbles", BaselineFailed),
        ("b.c wrong stays_red", BaselineFailed),
        ("b.c wrong red", BaselineFailed),
        ("b.c wrong slow", Caught),
    ];
    let legs = sweep("", &legs).legs;
    let flaky = Vec::from_iter(legs.iter().map(|it| it.tests[0].flaky));
    assert_eq!(flaky, [true, true, false, false]);
}

#[test]
fn a_test_that_the_command_leaves_out_catches_nothing() {
    let swept = sweep("", &[("a.c wrong unlisted", NoSuchTest)]);
    assert!(swept.legs[0].detail.contains("left out"));
}

#[test]
fn only_a_rust_file_under_cargo_is_said_not_to_be_compiled() {
    let legs = ["a.c wrong b", "e.rs wrong b"].map(|it| (it, Survived));
    for (head, expected) in [("", [false, true]), ("runner = 'vitest'", [false, false])] {
        let legs = sweep(head, &legs).legs;
        let says_so = Vec::from_iter(legs.iter().map(|it| it.detail.contains("not compiled")));
        assert_eq!(says_so, expected);
    }
}

#[test]
fn the_matrix_leaves_out_a_flaky_test_and_no_other() {
    let legs = scripted::sweep("", &["a.c wrong b", "b.c wrong shaky"], true)
        .unwrap()
        .legs;
    assert!(legs[1].tests[0].flaky);
    assert_eq!(legs[0].red, Some(vec!["a".into()]));
}
