//! What users have from a release: its stored files, and the examples in its manual.
//!
//! The files in `tests/released` are never edited. f95391c wrote the report of `check` and the
//! findings, and e7435f8 the folder of that name.

use std::fs;
use std::path::{Path, PathBuf};

use jsontally_oracles::Finding;
use serde_json::Value;

use crate::Folder;

pub const REPORT: &str = include_str!("../released/check.json");

/// About a decoder that was added with `--oracle-cmd`.
const ADDED: &str = "findings/sound-87e5677044b9.json";

/// A folder with the release's findings, and their paths in it.
fn with_findings() -> (Folder, Vec<PathBuf>) {
    let (folder, mut paths) = (Folder::new(), Vec::new());
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/corpus/findings");
    for entry in stored.read_dir().unwrap().map(Result::unwrap) {
        let path = Path::new("findings").join(entry.file_name());
        folder.write(&path, fs::read(entry.path()).unwrap());
        paths.push(path);
    }
    assert_eq!(paths.len(), 3);
    (folder, paths)
}

#[cfg(unix)]
#[test]
fn the_commands_in_its_report_replay_its_findings() {
    let (folder, _) = with_findings();
    let report: Value = serde_json::from_str(REPORT).unwrap();
    for found in [&report["findings"][0], &report["findings"][1]] {
        let detail = found["detail"].as_str().unwrap();
        folder.paste(&found["command"]).exits(1).prints(detail);
    }
}

#[cfg(unix)]
#[test]
fn its_finding_about_an_added_decoder_is_confirmed_and_cleared() {
    let (folder, _) = with_findings();
    let repro = |reply: &str| {
        let decoder = format!("echo mock 1; while read l; do echo {reply}; done");
        folder.run(&["repro", ADDED, "--oracle=cmd", "--oracle-cmd", &decoder])
    };
    repro("ok 9").exits(1).prints("cmd/1 built 9 values");
    // It has to read `[0,0]` still.
    repro("$([ $l = 5b302c305d ] && echo ok 3 || echo rejected 0)").exits(0);
    folder.run(&["repro", ADDED]).exits(2).notes("--oracle-cmd");
}

#[test]
fn none_of_its_findings_is_taken_for_an_edited_one() {
    let (folder, mut paths) = with_findings();
    // f95391c left the oracle out of the hash, whatever the law.
    let read = |path: &Path| fs::read_to_string(folder.path().join(path)).unwrap();
    paths.push("crash-73b20bbcba30.json".into());
    folder.write(&paths[3], read(ADDED.as_ref()).replace("sound", "crash"));
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    paths.push(tests.join("released/e7435f8/difference-c661da992957.json"));
    for path in paths {
        let file = read(&path).into_bytes();
        let finding = Finding::read(&path, &file).unwrap().unwrap();
        assert!(!finding.is_edited(&path, &file), "{path:?}");
    }
}

#[test]
fn each_finding_of_its_corpus_is_read_and_written_back_unchanged() {
    let (folder, paths) = with_findings();
    fs::create_dir(folder.path().join("corpus")).unwrap();
    let read = |path: &Path| fs::read_to_string(folder.path().join(path)).unwrap();
    for path in paths {
        folder.run(&["promote", path.to_str().unwrap()]).exits(0);
        assert_eq!(read(&Path::new("corpus").join(&path)), read(&path));
    }
}

#[cfg(unix)]
#[test]
fn its_difference_baseline_and_configuration_still_work() {
    let folder = Folder::new();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/e7435f8");
    for entry in stored.read_dir().unwrap().map(Result::unwrap) {
        folder.write(entry.file_name(), fs::read(entry.path()).unwrap());
    }
    let report: Value =
        serde_json::from_slice(&fs::read(stored.join("diff.json")).unwrap()).unwrap();
    folder
        .paste(&report["differences"][0]["command"])
        .exits(1)
        .prints("[1]  gateway");
    folder
        .run(&["report", "diff.json"])
        .exits(0)
        .prints("### number: plain JSON");
    let run = |more: &[&str]| {
        let flags = [
            "input",
            "--config=jsontally.toml",
            "--oracle=cmd",
            "--oracle=jiter/pull",
        ];
        folder.write("input", "[1,2]").run(&[more, &flags].concat())
    };
    run(&["diff"]).exits(1);
    run(&["diff", "--baseline=diff.json"]).exits(0);
    run(&["check"]).exits(0).prints("WAIVER used 1 time");
}

#[cfg(unix)]
#[test]
fn the_adapters_and_the_configuration_in_the_manual_work_as_it_says() {
    if !crate::is_installed("python3") {
        return;
    }
    let block = |page: &'static str, language: &str| {
        let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    let checking = include_str!("../../../docs/checking.md");
    let folder = Folder::new();
    folder
        .write("adapter.py", block(checking, "python"))
        .write("jsontally.toml", block(checking, "toml"));
    let (command, shown) = block(checking, "console").split_once('\n').unwrap();
    folder.paste(&command[2..].into()).exits(0).prints(shown);

    let differences = include_str!("../../../docs/differences.md");
    folder.write("adapter.py", block(differences, "python"));
    let diff = [
        "diff",
        "--config=jsontally.toml",
        "--oracle=cmd",
        "--oracle=serde_json/value",
    ];
    folder.run(&diff).exits(1).prints("number: a large integer");
}
