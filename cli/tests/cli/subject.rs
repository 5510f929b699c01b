//! Other people's counters.
#![cfg(unix)]

use std::io::Read;
use std::process::{Command, Stdio};

use crate::{Folder, Run, is_installed};

const RUST: [&str; 3] = [
    "--oracle=serde_json",
    "--oracle=sonic-rs",
    "--oracle=jiter/inf-nan",
];

fn check(fault: &str, cases: &str) -> Option<Run> {
    let folder = Folder::new();
    folder.write("subject.py", include_str!("../subject.py"));
    let subject = format!("python3 subject.py {fault}");
    let check = ["check", "--json", cases, "--subject", &subject];
    is_installed("python3").then(|| folder.run(&[&check[..], &RUST].concat()))
}

/// Each of `wanted` has to be in a finding, and each finding has to be short.
#[track_caller]
fn finds(fault: &str, wanted: &[&str], max_bytes: u64) {
    let Some(run) = check(fault, "--cases=3000") else {
        return;
    };
    let report = run.exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    for text in wanted {
        assert!(
            findings
                .iter()
                .any(|it| it["excerpt"].as_str().unwrap().contains(text)),
            "no {text} in {findings:#?}"
        );
    }
    assert!(
        findings
            .iter()
            .all(|it| it["bytes"].as_u64().unwrap() <= max_bytes),
        "{findings:#?}"
    );
}

#[test]
fn a_correct_counter_passes() {
    if let Some(run) = check("", "--cases=3000") {
        assert_eq!(run.exits(0).json()["inputs"], 3000);
    }
}

#[test]
fn the_probes_alone_find_each_fault() {
    let faults = [
        "gives-up",
        "looks-ahead",
        "joins-zeros",
        "ignores-escapes",
        "no-hazards",
    ];
    for run in faults.iter().filter_map(|it| check(it, "--cases=0")) {
        run.exits(1);
    }
}

#[test]
fn giving_up_on_malformed_input_is_found() {
    finds("gives-up", &["["], 40);
}

#[test]
fn deciding_names_by_looking_ahead_is_found() {
    finds("looks-ahead", &[r#""":"#], 4);
}

#[test]
fn reading_two_zeros_as_one_value_is_found() {
    finds("joins-zeros", &["00"], 2);
}

#[test]
fn ignoring_escaped_quotes_is_found() {
    finds("ignores-escapes", &[r#"\""#], 40);
}

#[test]
fn each_missing_hazard_is_found() {
    finds("no-hazards", &["RawValue", r"\u", r#"{\""#], 50);
}

#[test]
fn a_subject_is_held_to_the_oracles_of_its_dialect() {
    let folder = Folder::new();
    folder.write("quoted", "['a']").write("nan", "[NaN]");
    // With only a shell on PATH, only the Rust decoders can run.
    std::os::unix::fs::symlink("/bin/sh", folder.path().join("sh")).unwrap();
    let check = |more: &[&str]| {
        let check = ["check", "--subject", "while read l; do echo 1; done"];
        let mut command = folder.command(&[&check, more].concat());
        command.env("PATH", folder.path());
        command.env("XDG_CACHE_HOME", folder.path());
        Run::from(command.output().unwrap())
    };
    check(&["quoted"]).exits(0);
    check(&["quoted", "--dialect=lenient"])
        .exits(1)
        .prints("json5/value built 2");
    check(&["nan"]).exits(1).prints("jiter/inf-nan built 2");
}

#[test]
fn a_count_that_is_merely_high_breaks_the_law_exact() {
    let check = [
        "check",
        "--cases=100",
        "--oracle=jiter",
        "--subject",
        "while read l; do echo 999999; done",
    ];
    Folder::new()
        .run(&check)
        .exits(1)
        .prints("law exact is broken");
}

#[test]
fn a_subject_that_hangs_exits_or_prints_nonsense_gets_a_clear_error() {
    for (subject, timeout, message) in [
        (
            "sleep 600",
            "0.2",
            "gave no answer within 200ms; it has to flush",
        ),
        (
            "read l; echo broken >&2; exit 7",
            "60",
            r#"ended with exit status: 7, saying "broken""#,
        ),
        ("no-such-counter", "60", "not found"),
        (
            "while read l; do echo -1; done",
            "60",
            r#"answered "-1", which is not a count"#,
        ),
        (
            r"while :; do printf '\033[2J'; done",
            "60",
            r#"answered "\u{1b}[2J"#,
        ),
        ("yes 1", "60", "printed more lines than it was given inputs"),
    ] {
        let check = [
            "check",
            "--cases=100",
            "--oracle=jiter",
            "--timeout",
            timeout,
            "--subject",
            subject,
        ];
        Folder::new()
            .run(&check)
            .exits(2)
            .notes("error: the subject ")
            .notes(message);
    }
}

#[test]
fn what_a_subject_started_does_not_outlive_a_killed_check() {
    let folder = Folder::new();
    assert!(
        Command::new("mkfifo")
            .arg(folder.path().join("held"))
            .status()
            .unwrap()
            .success()
    );
    let subject = "(sleep 120; echo outlived) > held & wait";
    let mut check = folder.command(&[
        "check",
        "--oracle=jiter",
        "--timeout=600",
        "--subject",
        subject,
    ]);
    let mut check = check.stderr(Stdio::null()).spawn().unwrap();
    // Opening waits for the subject's child, and reading ends when that child does.
    let mut held = std::fs::File::open(folder.path().join("held")).unwrap();
    check.kill().unwrap();
    check.wait().unwrap();
    let mut said = String::new();
    held.read_to_string(&mut said).unwrap();
    assert_eq!(said, "");
}
