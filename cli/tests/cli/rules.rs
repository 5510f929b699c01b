//! `--refuse` in `count`, `check` and `diff`, and the remedy.

use jsontally::Rule;
use jsontally_oracles::EXCEPTIONS;
use serde_json::{Value, json};

use crate::{Folder, is_installed};

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

#[test]
fn count_names_the_rule_the_offset_and_the_path() {
    let folder = Folder::new();
    folder.write("in", r#"{"a":[{"role":"user","role":"admin"}]}"#);
    folder.run(&words("count in")).exits(0);
    folder
        .run(&words("count in --refuse not-json,similar-name"))
        .exits(0);
    let run = folder.run(&words(
        "count in --json --refuse not-json --refuse repeated-name",
    ));
    let run = run
        .exits(1)
        .notes("breaks the rule repeated-name at offset 21 (path .a[0].role)");
    let refused = json!({"rule": "repeated-name", "offset": 21, "path": ".a[0].role"});
    assert_eq!(run.json()["refused"], refused);
    for (flags, note) in [
        (
            "--max-members 1",
            "limit of 1 member in one object at offset 21",
        ),
        (
            "--max-name-bytes 3",
            "limit of 3 bytes in one name at offset 7",
        ),
        ("--names a,Role", "similar-name at offset 7"),
        ("--refuse ambiguous --max-values 3", "limit of 3 values"),
    ] {
        folder
            .run(&words(&format!("count in {flags}")))
            .exits(1)
            .notes(note);
    }
    folder
        .run(&words("count in --refuse repeated"))
        .exits(2)
        .notes("is no rule");
}

#[test]
fn count_judges_the_end_of_a_file_and_each_record() {
    let folder = Folder::new();
    folder
        .write("empty", "")
        .write("lines", "{\"a\":1}\n\n{\"a\":2}\n1e999");
    folder.run(&words("count empty --refuse not-json")).exits(1);
    let run = folder
        .run(&words("count lines --refuse ambiguous"))
        .exits(1);
    run.notes("not-json at offset 9");
    let run = folder.run(&words("count lines --framing lines --refuse ambiguous"));
    run.exits(1)
        .notes("in record 4, the body breaks the rule inexact-number");
}

/// The report, and whether each of its remedy's flags is needed and all together are enough.
fn assert_the_remedy_is_right(folder: &Folder, diff: &str) -> Value {
    let report = folder
        .run(&words(&format!("{diff} --json")))
        .exits(1)
        .json();
    assert_eq!(report["remedy"]["closes"], true);
    let flags = report["remedy"]["flags"].as_array().unwrap();
    let flags = Vec::from_iter(flags.iter().map(|it| it.as_str().unwrap())).join(" ");
    let run = folder.run(&words(&format!("{diff} {flags}")));
    run.exits(0)
        .prints("PASS no difference")
        .prints("; refused ");
    let run = folder.run(&words(diff)).exits(1);
    run.prints(&format!("they differed:\n  {flags}\n\nFAIL"));
    report
}

#[test]
fn with_its_remedy_node_agrees_with_python_and_with_go() {
    let folder = Folder::new();
    if is_installed("node") && is_installed("python3") {
        let report = assert_the_remedy_is_right(&folder, "diff --oracle node --oracle python");
        assert_eq!(report["remedy"]["flags"][1], "not-json,inexact-number");
        assert_eq!(
            report["differences"][0]["remedy"]["flags"][1],
            "inexact-number"
        );
    }
    let go = folder.run(&words("diff --oracle node --oracle go --cases 0"));
    if go.status == 2 {
        return crate::skip(&go.stderr);
    }
    let report = assert_the_remedy_is_right(&folder, "diff --oracle node --oracle go");
    assert_eq!(
        report["remedy"]["flags"].as_array().unwrap()[2..],
        ["--names", "v"]
    );
}

#[test]
fn a_space_belongs_to_a_name_or_only_follows_the_comma() {
    let folder = Folder::new();
    folder.write("spaced", r#"{"name ":1}"#);
    folder.run(&["count", "spaced", "--names=Name "]).exits(1);
    folder.write("plain", r#"{"B":1}"#);
    folder.run(&["count", "plain", "--names=a, b"]).exits(1);
}

#[test]
fn without_any_one_rule_a_real_pair_differs() {
    let oracles = "--oracle serde_json/value --oracle simd-json/owned --oracle json5/value";
    for &left_out in Rule::ALL {
        let others = Rule::ALL.iter().filter(|&&it| it != left_out);
        let others = Vec::from_iter(others.map(|it| it.name())).join(",");
        let oracles = match left_out {
            Rule::SimilarName => "--oracle cjson",
            Rule::OddString => "--oracle reference --oracle serde_json/value",
            _ => oracles,
        };
        let run = Folder::new().run(&words(&format!(
            "diff --json --cases 0 --refuse {others} {oracles}"
        )));
        if run.status == 2 {
            crate::skip(&run.stdout);
            continue;
        }
        let report = run.exits(1).json();
        let mut differences = report["differences"].as_array().unwrap().iter();
        let needs_it = |it: &Value| it["remedy"]["flags"][1] == left_out.name();
        assert!(differences.any(needs_it), "{left_out}: {report}");
    }
}

const DECODERS: &str = r#"
import json

def cut(body):
    return json.loads(body, object_pairs_hook=lambda it: {name[:37]: value for name, value in it})

def blind(body):
    return json.loads(body.replace(b"true", b"false"))
"#;

#[test]
fn a_limit_is_measured_and_what_nothing_closes_is_said() {
    if !is_installed("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("mocks.py", DECODERS);
    let diff = "diff --cases 0 --python json:loads --oracle cmd --python";
    let report = assert_the_remedy_is_right(&folder, &format!("{diff} mocks:cut"));
    assert_eq!(report["remedy"]["flags"], json!(["--max-name-bytes", "37"]));
    let run = folder
        .run(&words(&format!("{diff} mocks:blind --refuse ambiguous")))
        .exits(1);
    run.prints("remedy: no rule or limit closes it")
        .prints("No rule or limit refuses some");
}

#[test]
fn a_run_that_refuses_every_input_is_no_pass() {
    let folder = Folder::new();
    folder.write("in", "[NaN]");
    for command in ["diff", "check"] {
        let line = format!("{command} in --refuse ambiguous --oracle jiter --oracle json5");
        folder.run(&words(&line)).exits(2);
    }
    let run = folder.run(&words("check --refuse not-json --oracle jiter"));
    run.exits(2).notes("pass --refuse ambiguous");
}

#[test]
fn the_law_agree_excuses_only_the_listed_faults_of_built_in_decoders() {
    let folder = Folder::new();
    let run = folder.run(&words(
        "check --refuse ambiguous --cases 500 --oracle serde_json",
    ));
    run.exits(0)
        .prints("the law agree for serde_json (it can miss")
        .prints("for agree;");
    if !is_installed("python3") {
        return;
    }
    folder.write("mocks.py", DECODERS);
    let check = "check --refuse ambiguous --cases 0 --oracle cmd --python mocks:cut";
    folder
        .run(&words(&format!("{check} --max-name-bytes 37")))
        .exits(0);
    let report = folder
        .run(&words(&format!("{check} --json")))
        .exits(1)
        .json();
    let found = &report["findings"][0];
    assert_eq!(found["law"], "agree");
    let replay = &words(found["command"].as_str().unwrap())[1..];
    folder.run(replay).exits(1).prints("loses the name");
    folder.write("mocks.py", "from json import loads as cut");
    folder.run(replay).exits(0);
    folder.write("mocks.py", "cut = lambda body: 1 / 0");
    assert_ne!(folder.run(replay).status, 0);
}

#[test]
fn simdjson_is_excused_for_a_scalar_that_whitespace_pushes_out_of_its_buffer() {
    let folder = Folder::new();
    for (scalar, room) in [("null", 4), ("true", 6), ("false", 6), ("-1.5", 1083)] {
        for width in [room, room + 1] {
            folder.write(format!("in/{scalar}{width}"), format!("{scalar:width$}"));
        }
    }
    if is_installed("pkg-config") {
        let check = "check in --refuse ambiguous --oracle simdjson/on-demand --json";
        let run = folder.run(&words(check));
        if run.stderr.contains("`pkg-config` failed") {
            return crate::skip(&run.stderr);
        }
        assert_eq!(run.exits(0).json()["waivers"][0]["matched"], 4);
    }
}

#[test]
fn the_threat_model_lists_the_exceptions() {
    let mut table =
        "| decoder | id in `conform` | it | what closes that |\n| --- | --- | --- | --- |\n"
            .to_owned();
    for it in EXCEPTIONS {
        let ids = it.ids.join("`, `");
        table += &format!(
            "| {} | `{ids}` | {} | {} |\n",
            it.oracle, it.what, it.remedy
        );
    }
    let page = expect_test::expect_file!["../../../docs/threat-model.md"];
    let text = page.data();
    let (before, rest) = text.split_once("cli exceptions -->\n").unwrap();
    let (_, after) = rest.split_once("<!-- End").unwrap();
    page.assert_eq(&format!(
        "{before}cli exceptions -->\n\n{table}\n<!-- End{after}"
    ));
}
