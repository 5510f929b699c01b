//! The files that a run writes, and what becomes of them when writing fails.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Folder, Run, skip};

/// Fails on the file `[0]`, and dies on the file `7`.
const CHECK: [&str; 6] = [
    "check",
    "in",
    "--json",
    "--oracle=cmd",
    "--oracle-cmd",
    "echo '<v&1>'; while read l; do case $l in 37) exit 3;; 5b305d) echo ok 3;; *) echo rejected 0;; esac; done",
];

fn checked(more: &[&str]) -> (Folder, Value) {
    let folder = Folder::new();
    folder.write("in/a", "[0]").write("in/b", "7");
    let report = folder.run(&[&CHECK, more].concat()).exits(1).json();
    (folder, report)
}

#[test]
fn a_failed_write_leaves_findings_whole_and_no_old_report() {
    let (folder, report) = checked(&["--junit=report.xml"]);
    let read = || {
        let paths = [
            &report["findings"][0]["path"],
            &report["crashes"][0]["path"],
        ];
        paths.map(|it| fs::read(folder.path().join(it.as_str().unwrap())).unwrap())
    };
    let before = read();
    for again in [
        &CHECK[..],
        &["check", "in/a", "--oracle=jiter", "--junit=report.xml"],
    ] {
        let mut limited = Command::new("sh");
        limited.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#]);
        limited
            .arg(env!("CARGO_BIN_EXE_jsontally"))
            .args(again)
            .current_dir(folder.path());
        Run::from(limited.output().unwrap())
            .exits(2)
            .notes("cannot write");
        assert_eq!(read(), before);
    }
    assert!(!folder.path().join("report.xml").exists());
}

#[test]
fn a_finding_that_is_cut_anywhere_is_never_a_pass() {
    let (folder, report) = checked(&[]);
    let path = report["findings"][0]["path"].as_str().unwrap();
    let whole = fs::read(folder.path().join(path)).unwrap();
    for (name, length) in [
        (path, 0),
        (path, 1),
        ("copy", 0),
        ("copy", 12),
        ("copy", whole.len() - 3),
    ] {
        folder.write(name, &whole[..length]);
        folder
            .run(&["repro", name])
            .exits(2)
            .notes("not a whole finding");
    }
    folder
        .write(path, vec![0; whole.len()])
        .run(&["repro", path])
        .exits(2);
}

#[test]
fn a_finding_replays_although_its_file_is_twice_the_size_limit() {
    let (folder, report) = checked(&["--max-file-bytes=3"]);
    folder.paste(&report["findings"][0]["command"]).exits(1);

    let path = report["findings"][0]["path"].as_str().unwrap();
    let finding = fs::read_to_string(folder.path().join(path)).unwrap();
    let mut finding: Value = serde_json::from_str(&finding).unwrap();
    finding["oracle"] = json!({"name": "jiter/pull", "version": "", "features": []});
    finding["input_hex"] = json!("00".repeat(9 << 20));
    finding.as_object_mut().unwrap().remove("excerpt");
    folder.write("large", finding.to_string());
    let repro = ["repro", "large", "--oracle=jiter/pull"];
    folder
        .run(&[&repro[..], &["--max-file-bytes=9000000"]].concat())
        .exits(2)
        .notes("raise --max-file-bytes");
    folder.run(&repro).exits(0).prints("bytes    9437184");
}

#[test]
fn a_name_cannot_write_a_line_of_its_own() {
    let folder = Folder::new();
    folder.write("in/a", "0");
    std::os::unix::fs::symlink("nowhere", folder.path().join("in/b\nPASS")).unwrap();
    let run = folder.run(&["check", "in", "--oracle=jiter"]).exits(2);
    assert_eq!(
        run.notes(r"cannot read in/b\nPASS").stderr.lines().count(),
        1
    );
}

#[test]
fn junit_fails_the_run_the_oracle_and_the_finding() {
    let (folder, _) = checked(&["--junit=report.xml"]);
    let xml = fs::read_to_string(folder.path().join("report.xml")).unwrap();
    assert!(
        xml.contains(r#"tests="3" skipped="0" failures="3""#),
        "{xml}"
    );
    assert!(
        xml.contains("&lt;v&amp;1&gt;") && !xml.contains("<v&"),
        "{xml}"
    );
    folder
        .run(&["check", "in", "--oracle=jiter/pull", "--junit=report.xml"])
        .exits(0);
    let xml = fs::read_to_string(folder.path().join("report.xml")).unwrap();
    assert!(
        xml.contains(r#"tests="2" skipped="0" failures="0""#),
        "{xml}"
    );
}

#[test]
fn sarif_names_each_finding_and_keeps_to_its_schema() {
    let (folder, report) = checked(&["--sarif=report.sarif", "--findings=my findings", "missing"]);
    let sarif = fs::read(folder.path().join("report.sarif")).unwrap();
    let sarif: Value = serde_json::from_slice(&sarif).unwrap();
    let results = &sarif["runs"][0]["results"];
    assert_eq!(crate::added::each(results, "level"), ["error", "warning"]);
    let name = report["findings"][0]["name"].as_str().unwrap();
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        format!("my%20findings/{name}.json")
    );
    assert!(
        results[0]["message"]["text"]
            .as_str()
            .unwrap()
            .contains(r"Input: \[0\]")
    );
    assert_eq!(
        sarif["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );

    let Some(schema) = std::env::var_os("JSONTALLY_SARIF_SCHEMA") else {
        return skip(
            "name SARIF 2.1.0's schema in JSONTALLY_SARIF_SCHEMA, and install check-jsonschema",
        );
    };
    let is_valid = |name| {
        let mut validator = Command::new("check-jsonschema");
        validator
            .args(["--regex-variant=python", "--schemafile"])
            .arg(&schema)
            .arg(folder.path().join(name));
        validator.status().unwrap().success()
    };
    folder.write("wrong.sarif", sarif.to_string().replace("warning", "worry"));
    assert_eq!(["report.sarif", "wrong.sarif"].map(is_valid), [true, false]);
}
