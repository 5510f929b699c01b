//! A stranger's decoder: the probes, the test of its adapter, and its findings.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::{Folder, Run, is_installed};

impl Folder {
    /// One with `decoder.mjs` in it, if that can run.
    pub fn with_decoder() -> Option<Self> {
        let folder = Self::new();
        folder.write("decoder.mjs", include_str!("../decoder.mjs"));
        is_installed("node").then_some(folder)
    }

    /// Runs `jsontally` against a mock decoder for each of `quirks`, and no other.
    pub fn against(&self, quirks: &[&str], arguments: &[&str]) -> Run {
        let mut command = self.command(arguments);
        command.arg("--oracle=cmd");
        for quirk in quirks {
            command.args(["--oracle-cmd", &format!("node decoder.mjs {quirk}")]);
        }
        command.output().unwrap().into()
    }

    /// Runs a command that a report printed, as a user's shell would.
    pub fn paste(&self, printed: &Value) -> Run {
        let line = format!(
            r#"jsontally() {{ "$0" "$@"; }}; {}"#,
            printed.as_str().unwrap()
        );
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_jsontally")]);
        shell.current_dir(self.path()).output().unwrap().into()
    }
}

pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| &it[field])
        .collect()
}

const PROBES_ALONE: [&str; 3] = ["check", "--cases=0", "--json"];

#[test]
fn each_leniency_is_found_and_named_by_the_probes_alone() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    let known = [
        ("quote=%22%22%22", "`\"\"\"` as a quote"),
        ("value=YES", "`YES` as a value"),
        ("value=True", "`True` as a value"),
        ("value=TRUE", "`TRUE` as a value"),
        ("comment=%23", "`#` as the start of a comment"),
    ];
    let on_no_list = [
        ("value=Z%FE", r"`Z\xfe` as a value"),
        ("quote=%60", "``` as a quote"),
        ("quote=%7Eq", "`~q` as a quote"),
        ("comment=@k", "`@k` as the start of a comment"),
        (
            "comment=%25%7B closer=%25%7D",
            "`%{` as the start of a comment",
        ),
        // It does not look at the backslash of a low surrogate.
        ("string=%22%5C%5Cud800.udc00%22", "a quote inside an escape"),
        ("separator=:", "`:` as a separator"),
    ];
    let (quirks, words): (Vec<_>, Vec<_>) = known.into_iter().chain(on_no_list).unzip();
    let report = folder.against(&quirks, &PROBES_ALONE).exits(1).json();
    let blamed = each(&report["findings"], "oracle");
    for (at, words) in words.iter().enumerate() {
        let decoder = &report["decoders"][at];
        assert_eq!(decoder["accepts"][0], *words, "{decoder}");
        // The lenient count was never too low on any probe.
        assert_eq!(decoder["bounded_by"], "lenient", "{decoder}");
        assert!(blamed.contains(&&decoder["decoder"]), "{decoder}");
    }
}

#[test]
fn a_decoder_that_its_dialect_bounds_passes_on_the_laws_that_were_judged() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    let report = folder
        .against(&["", "answers=trees"], &PROBES_ALONE)
        .exits(0)
        .json();
    assert_eq!(report["laws"], json!(["sound", "adapter"]));
    assert_eq!(
        each(&report["oracles"], "finished_trees_only"),
        [false, true]
    );
    assert_eq!(
        report["decoders"][0],
        json!({"decoder": "cmd/1", "accepts": [], "bounded_by": "strict"})
    );
    folder
        .against(
            &["value=TRUE answers=trees"],
            &["check", "--cases=50", "--dialect=lenient"],
        )
        .exits(0)
        .prints("cmd/1: the lenient dialect bounds it on these inputs\n  beyond JSON it accepts `TRUE` as a value")
        .prints("it reports only finished trees")
        .prints(" for sound, exact, rule, stable, limit, adapter;");
}

#[test]
fn an_adapter_that_reports_too_little_fails() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    let faults = ["answers=zero", "answers=rejections", "answers=capped"];
    let report = folder.against(&faults, &PROBES_ALONE).exits(1).json();
    let findings = &report["findings"];
    assert_eq!(each(findings, "law"), ["adapter"; 3]);
    assert_eq!(each(findings, "oracle"), ["cmd/1", "cmd/2", "cmd/3"]);
    folder
        .paste(&findings[0]["command"])
        .exits(1)
        .prints("must have built at least 1");
    folder.write("decoder.mjs", "console.log('mock 1'); process.stdin.on('data', (it) => it.at(-1) == 10 && console.log('rejected 1'))");
    folder
        .paste(&findings[2]["command"])
        .exits(2)
        .notes("now rejects the input");
    folder.write("decoder.mjs", include_str!("../decoder.mjs"));
    // It is tested on a user's own files too.
    folder.write("input", "[1,2]");
    folder
        .against(&["answers=zero"], &["check", "input"])
        .exits(1);
}

#[test]
fn two_added_decoders_can_disagree() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    folder.write("input", "[01]");
    let run = folder.against(&["", "value=01"], &["check", "input", "--json"]);
    assert_eq!(run.exits(0).json()["matrix"]["rows"][0]["kind"], "disagree");
}

#[test]
fn each_added_decoder_has_its_own_finding_which_no_other_can_clear() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    folder.write("input", "[X,X]");
    let alike = ["value=X", "value=X a=1", "value=X b=2"];
    let report = folder
        .against(&alike, &["check", "input", "--json"])
        .exits(1)
        .json();
    assert_eq!(
        each(&report["findings"], "oracle"),
        ["cmd/1", "cmd/2", "cmd/3"]
    );
    assert_eq!(
        folder
            .path()
            .join("jsontally-findings")
            .read_dir()
            .unwrap()
            .count(),
        3
    );
    assert_eq!(
        report["matrix"]["rows"][0]["findings"]
            .as_array()
            .unwrap()
            .len(),
        3
    );

    let second = &report["findings"][1];
    let repro = ["repro", second["path"].as_str().unwrap()];
    folder.paste(&second["command"]).exits(1);
    folder.against(&[alike[1]], &repro).exits(1);
    folder
        .against(&["", ""], &repro)
        .exits(2)
        .notes("it may be another decoder");
    let other = "echo other 2; while read l; do echo ok 9; done";
    let run = folder.run(&[&repro[..], &["--oracle=cmd", "--oracle-cmd", other]].concat());
    run.exits(2)
        .notes(r#"needs an answer from the oracle cmd/2, of version "mock 1""#);
    // The same command clears it, once the decoder is mended.
    folder.write(
        "decoder.mjs",
        include_str!("../decoder.mjs").replace("option.value", "undefined"),
    );
    folder.against(&[alike[1]], &repro).exits(0);
}

#[test]
fn a_crash_is_a_finding_on_request() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    folder.write("input/a", "[1,7,2]");
    (folder.against(&["crash=7"], &["check", "input"]).exits(2)).notes("answered no input");
    folder.write("input/b", "[1]");
    let check = ["check", "input", "--json", "--fail-on-crash"];
    let report = folder.against(&["crash=7"], &check[..3]).exits(0).json();
    assert_eq!(report["findings"], json!([]));
    let report = folder.against(&["crash=7"], &check).exits(1).json();
    let found = &report["findings"][0];
    assert_eq!(
        (&found["law"], &found["excerpt"]),
        (&json!("crash"), &json!("7"))
    );
    folder
        .against(&["crash=7"], &["repro", found["path"].as_str().unwrap()])
        .exits(1);
}

#[test]
fn the_command_for_a_time_out_reproduces_it() {
    let folder = Folder::new();
    folder.write("in/slow", "").write("in/quick", "0");
    let slow = "echo v1\nwhile read l; do [ -n \"$l\" ] || sleep 8; echo ok 1; done # 100%";
    let check = [
        "check",
        "in",
        "--json",
        "--timeout=2",
        "--oracle=cmd",
        "--oracle-cmd",
        slow,
    ];
    let report = folder.run(&check).exits(0).json();
    let command = &report["crashes"][0]["command"];
    assert!(!command.as_str().unwrap().contains('\n'));
    folder
        .paste(command)
        .exits(1)
        .prints("gave no answer in time");
}
