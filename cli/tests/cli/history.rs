//! Decoders that carry something over from one input to the next.
#![cfg(unix)]

use serde_json::json;

use crate::Folder;
use crate::diff::{ids, run_mocks, with_mock};

#[test]
fn a_difference_holds_the_earlier_input_that_it_needs() {
    let Some(folder) = with_mock() else { return };
    for number in 0..40 {
        folder.write(format!("in/{number:02}"), format!(r#"{{"a{number}":1}}"#));
    }
    folder
        .write("in/17", r#"{"Role":1}"#)
        .write("in/33", r#"[{"role":2}]"#);
    let mocks = ["none", "caches-names", "none"];
    let report = run_mocks(&folder, &["diff", "in", "--json"], &mocks)
        .exits(1)
        .json();
    assert_eq!(ids(&report), ["string/earlier-input"]);
    let found = &report["differences"][0];
    assert_eq!(found["examples"][0]["after"], json!([r#"{"Role":1}"#]));
    assert_eq!(found["examples"][0]["pairs"].as_array().unwrap().len(), 2);
    folder
        .paste(&found["command"])
        .exits(1)
        .prints(r#"after:  {"Role":1}"#);

    // Other differences can hide behind it.
    folder.write("known.json", report.to_string());
    run_mocks(&folder, &["diff", "in", "--baseline=known.json"], &mocks).exits(1);
}

#[test]
fn every_difference_of_such_a_decoder_replays() {
    let Some(folder) = with_mock() else { return };
    let run = run_mocks(
        &folder,
        &["diff", "--json", "--cases=200"],
        &["none", "caches-names"],
    );
    let report = run.exits(1).json();
    assert!(ids(&report).iter().any(|it| it.ends_with("/earlier-input")));
    for found in report["differences"].as_array().unwrap() {
        folder.paste(&found["command"]).exits(1);
    }
}

#[test]
fn a_broken_law_holds_the_earlier_input_that_it_needs() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    for (name, input) in [
        ("a", "1"),
        ("b", "[5,5]"),
        ("c", "2"),
        ("d", "[X,X,7]"),
        ("e", "3"),
    ] {
        folder.write(format!("in/{name}"), input);
    }
    for quirk in ["value=X after=5", "crash=7 after=5"] {
        let run = folder.against(&[quirk], &["check", "in", "--json", "--fail-on-crash"]);
        let found = &run.exits(1).json()["findings"][0];
        assert_eq!(found["after"], json!(["[5,5]"]), "{quirk}");
        folder
            .paste(&found["command"])
            .exits(1)
            .prints("after    [5,5]");
    }
}

#[test]
fn the_command_for_a_crash_replays_the_earlier_input_that_it_needs() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    for (at, input) in ["1", "[5]", "2", "[7]", "5", "[7,7]"].iter().enumerate() {
        folder.write(format!("in/{at}"), input);
    }
    let diff = ["diff", "--oracle=jiter/pull", "--allow-acceptance-only"];
    for command in [&["check"][..], &diff] {
        let arguments = [command, &["in", "--json"]].concat();
        let report = folder.against(&["crash=7 after=5"], &arguments).json();
        let crashes = report["crashes"].as_array().unwrap();
        assert!(!crashes.is_empty());
        for crash in crashes {
            folder.paste(&crash["command"]).exits(1);
        }
    }
}

#[test]
fn an_added_decoder_keeps_its_process_past_a_large_file_and_past_what_is_remembered() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    folder.write("in/a", "5").write("in/z", "[X,X,7]");
    for name in ["b", "c", "d", "e", "f"] {
        folder.write(format!("in/{name}"), " ".repeat(14 << 20));
    }
    let run = folder.against(&["crash=7 after=5"], &["check", "in", "--fail-on-crash"]);
    run.exits(1).prints("but not on this input alone");
}

#[test]
fn what_no_new_process_shows_is_no_finding_and_no_pass() {
    let Some(folder) = with_mock() else { return };
    folder.write("input", "[1]");
    let report = run_mocks(&folder, &["diff", "input", "--json"], &["none", "moody"])
        .exits(2)
        .notes("but not again in a new process")
        .json();
    assert_eq!(report["differences"], json!([]));

    let once = "echo v1; while read l; do mkdir seen 2>&- && echo ok 9 || echo rejected 0; done";
    let run = folder.run(&[
        "check",
        "input",
        "--json",
        "--oracle=cmd",
        "--oracle-cmd",
        once,
    ]);
    let report = run.exits(1).notes("but not again in a new process").json();
    assert_eq!(report["findings"], json!([]));
}
