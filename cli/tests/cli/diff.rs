//! `jsontally diff`, on real decoders and on mocks with one quirk each.
#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};

use crate::{Folder, Run, is_installed};

/// A folder with the mock, or none if that cannot run.
pub fn with_mock() -> Option<Folder> {
    let folder = is_installed("python3").then(Folder::new)?;
    folder.write("quirky.py", include_str!("../quirky.py"));
    Some(folder)
}

pub fn run_mocks(folder: &Folder, arguments: &[&str], quirks: &[&str]) -> Run {
    let commands: Vec<_> = quirks
        .iter()
        .map(|it| format!("--oracle-cmd=python3 quirky.py {it}"))
        .collect();
    let commands = commands.iter().map(String::as_str);
    folder.run(&Vec::from_iter(
        arguments
            .iter()
            .copied()
            .chain(["--oracle=cmd"])
            .chain(commands),
    ))
}

pub fn ids(report: &Value) -> Vec<&str> {
    let differences = report["differences"].as_array().unwrap().iter();
    differences.map(|it| it["id"].as_str().unwrap()).collect()
}

fn difference<'a>(report: &'a Value, id: &str) -> &'a Value {
    let mut differences = report["differences"].as_array().unwrap().iter();
    differences
        .find(|it| it["id"] == id)
        .unwrap_or_else(|| panic!("no {id} in {:?}", ids(report)))
}

fn assert_each_has_its_cause_alone(quirks: &[(&str, &str)]) {
    let Some(folder) = with_mock() else { return };
    let found = quirks.iter().map(|&(quirk, _)| {
        let report = run_mocks(
            &folder,
            &["diff", "--json", "--cases=300"],
            &["none", quirk],
        )
        .exits(1)
        .json();
        let kind = report["differences"][0]["kind"].as_str().unwrap();
        assert!(ids(&report)[0].starts_with(&format!("{kind}/")));
        (quirk, ids(&report).join(" "))
    });
    let expected = quirks.iter().map(|&(quirk, id)| (quirk, id.to_owned()));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
}

#[test]
fn a_quirk_of_names_or_numbers_is_one_difference_of_its_kind() {
    assert_each_has_its_cause_alone(&[
        ("first-wins", "repeated-name/same-name"),
        ("merges-cases", "repeated-name/case-of-names"),
        ("merges-normal-forms", "repeated-name/combination"),
        ("doubles", "number/large-integer"),
        ("wraps-32-bits", "number/large-integer"),
        ("single-floats", "number/fraction"),
        ("drops-fractions", "number/fraction"),
        ("adds-one", "number/plain-json"),
    ]);
}

#[test]
fn a_quirk_of_strings_or_structure_is_one_difference_of_its_kind() {
    assert_each_has_its_cause_alone(&[
        ("cuts-at-nul", "string/nul"),
        ("replaces-surrogates", "string/lone-surrogate"),
        ("trims", "string/punctuation"),
        ("lower-case", "string/upper-case"),
        ("upper-case", "string/plain-json"),
        ("short-strings", "string/plain-json"),
        ("ascii-only", "string/non-ascii"),
        ("drops-nulls", "structure/literal"),
        ("empty-is-array", "structure/empty-container"),
        ("reverses", "structure/plain-json"),
        ("sorts", "structure/plain-json"),
        ("truth-is-one", "structure/literal"),
    ]);
}

#[test]
fn a_quirk_of_acceptance_is_one_difference_of_its_kind() {
    assert_each_has_its_cause_alone(&[
        ("nan", "acceptance/nan"),
        ("raw-controls", "acceptance/raw-control"),
        ("comments", "acceptance/comment"),
        ("trailing-commas", "acceptance/trailing-comma"),
        ("semicolons", "acceptance/separator"),
        ("trailing-bytes", "acceptance/trailing-data"),
        ("refuses-repeats", "acceptance/same-name"),
        ("refuses-scalars", "acceptance/top-level-scalar"),
        ("shallow", "acceptance/depth"),
    ]);
}

#[test]
fn copies_of_one_decoder_show_nothing_however_they_print() {
    let Some(folder) = with_mock() else { return };
    let copies = ["none", "none", "respells"];
    run_mocks(&folder, &["diff", "--cases=500"], &copies)
        .exits(0)
        .prints("PASS no difference")
        .prints("; compared values on ");
    assert!(!folder.path().join("jsontally-findings").exists());
}

#[test]
fn a_decoder_without_values_is_compared_on_acceptance() {
    let Some(folder) = with_mock() else { return };
    let quirks = ["silent", "nan", "doubles"];
    let report = run_mocks(&folder, &["diff", "--json", "--cases=0"], &quirks)
        .exits(1)
        .json();
    assert_eq!(ids(&report), ["number/large-integer", "acceptance/nan"]);
    let pairs = |place: usize| &report["differences"][place]["examples"][0]["pairs"];
    assert_eq!(pairs(0), &json!([["cmd/2", "cmd/3"]]));
    assert_eq!(pairs(1), &json!([["cmd/1", "cmd/2"], ["cmd/2", "cmd/3"]]));
    assert_eq!(report["oracles"][0]["acceptance_only"], true);
}

#[test]
fn two_decoders_whose_values_were_not_compared_do_not_pass() {
    let Some(folder) = with_mock() else { return };
    let mocks = ["none", "none", "silent"];
    run_mocks(&folder, &["diff", "--cases=0", "--html=page.html"], &mocks)
        .exits(2)
        .notes("no value was compared for cmd/1 and cmd/3, nor for 1 more");
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert_eq!(
        page.matches(r#"aria-label="no value was compared""#)
            .count(),
        4
    );
    run_mocks(
        &folder,
        &["diff", "--cases=0", "--allow-acceptance-only"],
        &mocks,
    )
    .exits(0)
    .prints("NOTE no value was compared for cmd/3\n");

    // A struct reads only `v`, and rejections have no value.
    folder
        .write("other", r#"{"method":"ping","Method":"admin"}"#)
        .write("empty", "{}")
        .write("bad", "{]")
        .write("v", r#"{"v":1}"#);
    let diff = |way, file| folder.run(&["diff", file, "--oracle=jiter/pull", "--oracle", way]);
    for file in ["other", "empty", "bad"] {
        diff("serde_json/struct", file)
            .exits(2)
            .prints("compared values on 0 of them");
    }
    diff("serde_json/struct", "v")
        .exits(0)
        .prints("compared values on 1 of them");
    diff("serde_json", "other")
        .exits(0)
        .prints("serde_json/struct");
    diff("serde_json", "bad").exits(2);
}

#[test]
fn long_readings_are_shown_where_they_differ() {
    let Some(folder) = with_mock() else { return };
    folder.write("input", format!(r#"["{}"]"#, "é".repeat(300)));
    let report = run_mocks(
        &folder,
        &["diff", "input", "--json"],
        &["respells", "cuts-at-200"],
    )
    .exits(1)
    .json();
    let values = crate::added::each(
        &report["differences"][0]["examples"][0]["readings"],
        "value",
    );
    for value in values.iter().map(|it| it.as_str().unwrap()) {
        assert!(
            value.starts_with("...") && value.contains("\" ]") != value.contains("\"]"),
            "{value}"
        );
    }
}

#[test]
fn a_probe_of_values_also_tries_the_laws() {
    let folder = Folder::new();
    // Only such a probe has this number.
    let input = br#"{"v":340282366920938463463374607431768211457}"#;
    let hex = String::from_iter(input.map(|it| format!("{it:02x}")));
    let subject = format!("while read l; do [ $l = {hex} ] && echo 1 || echo 99999999; done 2>&-");
    let run = folder.run(&[
        "check",
        "--cases=0",
        "--oracle=jiter/pull",
        "--subject",
        &subject,
    ]);
    run.exits(1)
        .prints("jiter/pull built 2 values, the count is 1");
}

#[test]
fn each_cause_in_a_large_file_is_found_and_shrunk() {
    let Some(folder) = with_mock() else { return };
    let rows = r#"{"id":17,"Tags":["x y",null,1.5]},"#.repeat(300);
    let body =
        format!(r#"{{"rows":[{rows}{{"a\u0000b":1,"a":2}},{rows}9007199254740993,{rows}0]}}"#);
    folder
        .write("in/body.json", body)
        .write("in/agreed.json", "[1]");
    let report = run_mocks(
        &folder,
        &["diff", "--json", "in"],
        &["doubles", "cuts-at-nul"],
    )
    .exits(1)
    .json();
    assert_eq!(ids(&report), ["number/large-integer", "string/nul"]);
    assert_eq!(report["differences"][0]["excerpt"], "[9007199254740993]");
    assert_eq!(report["differences"][1]["excerpt"], r#"["\u0000"]"#);
    assert_eq!(
        report["differences"][1]["examples"][0]["shrunk_from"],
        "in/body.json"
    );
    run_mocks(
        &folder,
        &["diff", "in/agreed.json"],
        &["doubles", "cuts-at-nul"],
    )
    .exits(0);
}

#[test]
fn a_difference_replays_until_it_is_mended() {
    let Some(folder) = with_mock() else { return };
    let quirks = ["none", "first-wins"];
    let report = run_mocks(&folder, &["diff", "--json", "--cases=0"], &quirks)
        .exits(1)
        .json();
    let found = &report["differences"][0];
    let path = found["path"].as_str().unwrap();
    let file = fs::read_to_string(folder.path().join(path)).unwrap();
    assert!(!file.contains("quirky.py"), "{file}");
    let printed = shlex::split(found["command"].as_str().unwrap()).unwrap();
    let printed = Vec::from_iter(printed[1..].iter().map(String::as_str));

    folder
        .run(&printed)
        .exits(1)
        .prints(r#"{"v":1,"v":2}"#)
        .prints(r#"{"v": 1}  cmd/2"#);
    run_mocks(&folder, &["repro", path], &["first-wins", "none"]).exits(1);
    run_mocks(&folder, &["repro", path], &["none"])
        .exits(2)
        .notes("needs an answer from the oracle cmd/2");
    run_mocks(&folder, &["repro", path, "--max-file-bytes=4"], &quirks)
        .exits(2)
        .notes("more than 4 bytes; raise --max-file-bytes");
    let strangers = [
        "repro",
        path,
        "--oracle-cmd=echo v1; while read l; do echo ok 1; done",
    ];
    folder
        .run(&[&strangers[..], &strangers[2..]].concat())
        .exits(2)
        .notes("the oracle cmd/1")
        .notes("the oracle cmd/2");
    for length in [8, file.len() / 2, file.len() - 3] {
        folder.write("cut.json", &file[..length]);
        run_mocks(&folder, &["repro", "cut.json"], &quirks)
            .exits(2)
            .notes("not a whole finding");
    }
    // An adapter that stops giving values has mended nothing.
    let mute = include_str!("../quirky.py").replace(r#"== "silent""#, r#"!= "none""#);
    folder
        .write("quirky.py", mute)
        .run(&printed)
        .exits(2)
        .notes("cmd/2 gave no answer to compare");
    folder.write(
        "quirky.py",
        include_str!("../quirky.py").replace("reversed(members)", "members"),
    );
    folder.run(&printed).exits(0).prints("no longer differ");
}

#[test]
fn a_baseline_excuses_only_its_own_causes_and_pairs() {
    let Some(folder) = with_mock() else { return };
    let known = run_mocks(
        &folder,
        &["diff", "--json", "--cases=0"],
        &["none", "doubles"],
    )
    .exits(1);
    folder.write("known.json", format!("\u{feff}{}\r\n", known.stdout));
    let again = ["diff", "--baseline=known.json", "--cases=100", "--seed=9"];
    run_mocks(&folder, &again, &["none", "wraps-32-bits"])
        .exits(0)
        .prints("new since known.json: 0");
    let run = run_mocks(&folder, &again, &["nan", "doubles"])
        .exits(1)
        .prints("acceptance: NaN");
    assert!(!run.stdout.contains("large integer"), "{}", run.stdout);
    run_mocks(&folder, &again, &["none", "doubles", "none"])
        .exits(1)
        .prints("new:    cmd/2 against cmd/3");
    folder.write("known.json", "{}");
    run_mocks(&folder, &again, &["none", "none"])
        .exits(2)
        .notes("cannot read the baseline known.json");
}

#[test]
fn ways_that_read_a_part_are_compared_on_that_part() {
    let ways =
        ["serde_json/value", "sonic-rs/get", "sonic-rs/lookup"].map(|it| format!("--oracle={it}"));
    let folder = Folder::new();
    let diff = |path| folder.run(&["diff", "--json", path, &ways[0], &ways[1], &ways[2]]);
    folder
        .write("agreed/a", r#"{"x":[1],"v":{"x":2}}"#)
        .write("agreed/b", r#"{"v":1,"x":]"#)
        .write("agreed/c", "[1]");
    diff("agreed").exits(0);
    folder.write("repeated", r#"{"x":0,"v":1,"v":2}"#);
    let report = diff("repeated").exits(1).json();
    assert_eq!(ids(&report), ["repeated-name/same-name"]);
    let readings = &report["differences"][0]["examples"][0]["readings"];
    assert_eq!(readings[0]["oracles"], json!(["serde_json/value"]));
    assert_eq!(
        readings[1]["oracles"],
        json!(["sonic-rs/get", "sonic-rs/lookup"])
    );
}

#[test]
fn it_finds_what_real_decoders_are_known_for() {
    if !["node", "python3"].into_iter().all(is_installed) {
        return;
    }
    let diff = |first: &str, second: &str| {
        let arguments = [
            "diff",
            "--json",
            "--cases=0",
            "--oracle",
            first,
            "--oracle",
            second,
        ];
        Folder::new().run(&arguments).exits(1).json()
    };
    let values = |report: &Value, id| {
        let example = &difference(report, id)["examples"][0];
        json!([
            example["excerpt"],
            example["readings"][0]["value"],
            example["readings"][1]["value"]
        ])
    };
    assert_eq!(
        values(&diff("node", "python"), "number/large-integer"),
        json!([
            r#"{"v":9007199254740993}"#,
            r#"{"v":9007199254740992.0}"#,
            r#"{"v":9007199254740993}"#
        ])
    );
    assert_eq!(
        values(&diff("sonic-rs/lookup", "node"), "repeated-name/same-name"),
        json!([r#"{"v":1,"v":2}"#, r#"{"v":1}"#, r#"{"v":2.0}"#])
    );
    if std::process::Command::new("go")
        .arg("version")
        .output()
        .is_err()
    {
        return crate::skip("install go");
    }
    assert_eq!(
        values(
            &diff("serde_json/struct", "go/struct"),
            "repeated-name/case-of-names"
        ),
        json!([r#"{"v":1,"V":2}"#, r#"{"v":1}"#, r#"{"v":2.0}"#])
    );
}

#[test]
fn what_was_not_compared_is_no_pass() {
    let folder = Folder::new();
    folder.write("array", "[1]");
    let garbled = "--oracle-cmd=echo v1; while read l; do echo ok 1 5b312c; done";
    for (arguments, message) in [
        (&["--oracle=jiter/pull"][..], "it takes two oracles"),
        (&["--oracle=jiter", "missing"], "cannot read missing"),
        (
            &["--oracle=jiter/pull", "--oracle=sonic-rs/get", "array"],
            "no value was compared for sonic-rs and jiter",
        ),
        (
            &["--oracle=jiter", garbled, "array"],
            "cmd/1 gave a value that stops being JSON at offset 3",
        ),
        (&["--oracle=jiter", "--subject=cat"], "has no meaning"),
    ] {
        folder
            .run(&[&["diff"], arguments].concat())
            .exits(2)
            .notes(message);
    }
}
