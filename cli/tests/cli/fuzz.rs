//! `jsontally fuzz`.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::{Folder, Run};

#[test]
fn a_run_grows_a_corpus_that_the_next_one_replays() {
    let folder = Folder::new();
    let fuzz = ["fuzz", "--seconds=0.01", "--oracle=jiter/pull", "--json"];
    folder.run(&fuzz).exits(0).notes("fuzz: ");
    assert!(
        folder
            .path()
            .join("jsontally-corpus")
            .read_dir()
            .unwrap()
            .count()
            > 10
    );

    // Only an input in the corpus shows that this counter can be too low.
    folder.write("jsontally-corpus/planted", "17171717");
    let subject = "while read l; do [ $l = 3137313731373137 ] && echo 0 || echo 99999; done 2>&-";
    let run = folder.run(&[&fuzz[..], &["--subject", subject]].concat());
    let findings = run.exits(1).json()["findings"].to_string();
    assert!(findings.contains("jsontally-corpus/planted"), "{findings}");
}

#[test]
fn an_interrupted_run_reports_its_findings_and_never_passes() {
    let one = "while read l; do echo 1; done";
    for (more, status, verdict) in [(&["--subject", one][..], 1, "FAIL"), (&[], 2, "ERROR")] {
        let folder = Folder::new();
        let mut fuzz = folder.command(&["fuzz", "--seconds=600", "--oracle=jiter/pull", "--json"]);
        fuzz.args(more)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut fuzz = fuzz.spawn().unwrap();
        let mut progress = BufReader::new(fuzz.stderr.take().unwrap());
        progress.read_line(&mut String::new()).unwrap();
        // timeout(1) signals the process and then its group.
        let kill = format!(
            "kill -s TERM {0}; sleep 0.01; kill -s TERM {0}; true",
            fuzz.id()
        );
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        let report = Run::from(fuzz.wait_with_output().unwrap())
            .exits(status)
            .json();
        assert_eq!(report["status"], verdict);
        if status == 1 {
            folder.paste(&report["findings"][0]["command"]).exits(1);
        }
    }
}

#[test]
fn differences_are_hunted_and_replay() {
    let folder = Folder::new();
    let fuzz = [
        "fuzz",
        "--diff",
        "--seconds=0.01",
        "--json",
        "--oracle=serde_json/value",
    ];
    let run = folder.run(&[&fuzz[..], &["--oracle=json5/value"]].concat());
    let report = run.exits(1).json();
    assert!(report["inputs"].as_u64() >= Some(256));
    folder.paste(&report["differences"][0]["command"]).exits(1);
    let path = report["differences"][0]["path"].as_str().unwrap();
    folder
        .run(&["promote", path])
        .exits(2)
        .notes("no test of the count");
    folder.write(path, "{").run(&["repro", path]).exits(2);
}
