//! Decoders that a user adds.
#![cfg(unix)]

use serde_json::json;

use crate::Folder;

/// Checks the files `0`, `1` and `2`, each holding its name, against a shell script.
fn check_with(folder: &Folder, on_one: &str) -> crate::Run {
    folder
        .write("in/0", "0")
        .write("in/1", "1")
        .write("in/2", "2");
    let script = format!(
        "echo v7; while read l; do case $l in '') echo rejected 0;; 31) {on_one};; *) echo ok 1;; esac; done"
    );
    folder.run(&[
        "check",
        "in",
        "--json",
        "--timeout=2",
        "--oracle=cmd",
        "--oracle-cmd",
        &script,
    ])
}

#[test]
fn a_child_that_dies_or_hangs_is_restarted_and_its_input_kept() {
    for (on_one, cell, detail) in [
        (
            "echo oops >&2; exit 3",
            "crashed",
            r#"ended with exit status: 3, saying "oops""#,
        ),
        ("sleep 600", "timed-out", "gave no answer in time"),
    ] {
        let folder = Folder::new();
        let report = check_with(&folder, on_one).exits(0).json();
        assert_eq!(
            (
                &report["oracles"][0]["version"],
                &report["oracles"][0]["accepted"]
            ),
            (&json!("v7"), &json!(2))
        );
        assert_eq!(report["matrix"]["rows"][0]["cells"], json!([cell]));
        assert_eq!(report["crashes"][0]["detail"], detail);
        let kept = folder
            .path()
            .join(report["crashes"][0]["path"].as_str().unwrap());
        assert_eq!(std::fs::read(kept).unwrap(), b"1");
    }
}

#[test]
fn what_an_added_oracle_builds_before_an_error_breaks_the_law() {
    let folder = Folder::new();
    let report = check_with(&folder, "echo rejected 2").exits(1).json();
    let found = &report["findings"][0];
    assert_eq!(
        (&found["oracle"], &found["bytes"]),
        (&json!("cmd/1"), &json!(1))
    );
    assert!(
        found["command"]
            .as_str()
            .unwrap()
            .contains("--oracle-cmd 'echo v7;")
    );
    let repro = ["repro", found["path"].as_str().unwrap(), "--oracle=jiter"];
    folder.run(&repro).exits(2).notes("pass --oracle-cmd");
}

#[test]
fn a_command_that_is_no_oracle_gets_a_clear_error() {
    for (script, message) in [
        ("no-such-decoder", "did not print its version line"),
        (
            "echo v1; while read l; do echo maybe; done",
            r#"answered "maybe", not `ok N`"#,
        ),
        ("echo v1", "cmd/1 kept crashing or hanging"),
    ] {
        Folder::new()
            .run(&["check", "--oracle=cmd", "--oracle-cmd", script])
            .exits(2)
            .notes(message);
    }
}

#[test]
fn an_oracle_that_never_builds_fails_the_run() {
    let folder = Folder::new();
    folder.write("input", "[0]");
    let idle = [
        "check",
        "--oracle=cmd",
        "--oracle-cmd",
        "echo v1; while read l; do echo rejected 0; done",
    ];
    for inputs in ["--cases=50", "input"] {
        folder
            .run(&[&idle[..], &[inputs]].concat())
            .exits(1)
            .prints("cmd/1 built nothing");
    }
    // This one only has nothing to find in that file.
    folder
        .run(&["check", "--oracle=sonic-rs/get", "input"])
        .exits(0);
}
