//! `jsontally explain`.

use std::collections::BTreeMap;
use std::process::Command;

use jsontally_oracles::inputs::generate;
use jsontally_oracles::laws::recognise;
use serde_json::{Value, json};

use crate::{Folder, Run, is_installed};

const ROWS: &str =
    r#"{"page":1,"rows":[{"id":1,"tags":["a","b"]},{"id":2,"tags":[],"\u0074ags":[null]}]}"#;

fn explain(input: impl AsRef<[u8]>, options: &[&str]) -> Run {
    let folder = Folder::new();
    folder.write("in", input);
    folder.run(&[&["explain", "in"], options].concat())
}

fn report(input: impl AsRef<[u8]>) -> Value {
    explain(input, &["--json", "--top=none"]).exits(0).json()
}

fn values_by_path(report: &Value) -> BTreeMap<&str, u64> {
    let paths = report["paths"].as_array().unwrap().iter();
    paths
        .map(|it| (it["path"].as_str().unwrap(), it["values"].as_u64().unwrap()))
        .collect()
}

#[test]
fn the_heaviest_paths_come_first_with_indices_folded() {
    let run = explain(ROWS, &["--top=5"]).exits(0);
    let expected = expect_test::expect![[r"
        values   share  path
            13  100.0%  .
            11   84.6%  .rows
            10   76.9%  .rows[]
             6   46.2%  .rows[].tags
             3   23.1%  .rows[].tags[]
    "]];
    expected.assert_eq(&run.stdout);
    assert_eq!(run.stderr, "");
    let shallow = explain(ROWS, &["--depth=1", "--json"]).json();
    let expected = [(".", 13), (".page", 1), (".rows", 11)];
    assert_eq!(values_by_path(&shallow), expected.into());
}

#[test]
fn jq_finds_as_many_values_at_each_path() {
    let input =
        r#"[{"a b":[1,{"":2}],"9":{"end":[[],[0]]},"\"\\(x)":[3],"\u001b[2J\u202e\n":{"é😀":4}}]"#;
    let folder = Folder::new();
    folder.write("in", input);
    let report = report(input);
    let paths = values_by_path(&report);
    assert_eq!(paths.len(), 13);
    assert_eq!(paths[r#".[]["\u001b[2J\u202e\u000a"]["é😀"]"#], 1);
    if !is_installed("jq") {
        return;
    }
    for (path, values) in paths {
        // A step that meets a value of another type yields nothing.
        let filter = format!("[{} | ..] | length", path.replace(']', "]?"));
        let mut jq = Command::new("jq");
        let jq = jq.args([&filter, "in"]).current_dir(folder.path());
        let found = Run::from(jq.output().unwrap()).exits(0).json();
        assert_eq!(found, values, "{path}");
    }
}

#[test]
fn the_root_holds_what_the_recogniser_finds_at_any_depth() {
    let mut documents = Vec::new();
    let valid = generate::seeded(3).filter(|it| recognise(it).is_ok() && !it.starts_with(b"\xEF"));
    for document in valid.take(1_000) {
        documents.extend(document);
        documents.push(b'\n');
    }
    let held = recognise(&documents).unwrap().values;
    for depth in ["--depth=0", "--depth=1", "--depth=256"] {
        let report = explain(&documents, &["--json", depth]).exits(0).json();
        assert_eq!(report["paths"][0]["values"], held, "{depth}");
        assert_eq!(report["cut_short"], false);
    }
}

#[test]
fn a_cut_file_is_explained_as_far_as_it_goes() {
    for length in 1..ROWS.len() {
        let depth = ["--depth=1", "--depth=64"][length % 2];
        let run = explain(&ROWS[..length], &["--json", depth]).exits(0);
        let report = run.notes("cut short").json();
        assert_eq!(report["values"], report["count"], "{}", &ROWS[..length]);
    }
    let report = report(r#"{"a":[1,2],"b":[[3,"x"#);
    assert_eq!(values_by_path(&report)[".b[][]"], 2);
}

#[test]
fn a_heavy_path_is_found_among_more_names_than_are_kept() {
    let names =
        |from: u32| String::from_iter((from..from + 50_000).map(|it| format!(r#""n{it}":0,"#)));
    let heavy = format!(r#""late":[{}0],"#, "0,".repeat(998));
    let input = format!(r#"{{"late":0,{}{heavy}{}"z":0}}"#, names(0), names(50_000));
    let report = explain(&input, &["--json", "--top=none"])
        .notes("left out")
        .json();
    assert!(report["paths"].as_array().unwrap().len() <= 32_768);
    assert_eq!(report["paths"][0]["at_most"], 101_003);
    let late = &report["paths"][1];
    assert_eq!(
        (&late["path"], &late["values"]),
        (&json!(".late"), &json!(1_000))
    );
    assert!((1_001..1_010).contains(&late["at_most"].as_u64().unwrap()));
}

#[test]
fn long_names_and_deep_levels_count_for_the_paths_above() {
    let long = format!(r#"{{"a":{{"{}":[{{"b":1}}],"c":2}}}}"#, "x".repeat(200_000));
    let long = explain(long, &["--json"]).notes("has no path").json();
    assert_eq!(
        values_by_path(&long),
        [(".", 6), (".a", 5), (".a.c", 1)].into()
    );

    let deep = report(format!(
        "{}0{}",
        r#"{"a":["#.repeat(50_000),
        "]}".repeat(50_000)
    ));
    assert_eq!(deep["paths"].as_array().unwrap().len(), 65);
    assert_eq!(deep["paths"][64]["values"], 100_001 - 64);
    assert_eq!(deep["not_json_at"], Value::Null);
}

#[test]
fn what_makes_the_count_higher_or_the_paths_doubtful_is_named() {
    explain(r#"{"$serde_json::private::RawValue":"[0,0]"}"#, &[])
        .exits(0)
        .notes("every byte counts as a value after");
    explain(b"{\"caf\xe9\":[1,2]}", &[])
        .exits(0)
        .prints("3   75.0%  .[\"caf\u{fffd}\"]")
        .notes("not JSON in UTF-8 at offset 6");
    assert_eq!(
        report(format!("\u{feff}{ROWS}\r\n"))["paths"],
        report(ROWS)["paths"]
    );
    for (input, cause) in [
        (&b""[..], "is empty"),
        (b"<html>", "not JSON"),
        (b"\xff\xfe[\0]\0", "UTF-16"),
        (b"\x1f\x8b\x08\0", "gzip"),
    ] {
        explain(input, &[]).exits(2).notes(cause);
    }
    Folder::new()
        .run(&["explain", "."])
        .exits(2)
        .notes("cannot explain .");
}

#[test]
fn documents_that_run_together_are_json_and_an_error_among_them_keeps_its_offset() {
    let together = r#"{"a":1}{"a":"}{"}[0]"b""c"1[]null"#;
    let run = explain(together, &["--json"]).exits(0);
    assert_eq!((&*run.stderr, &run.json()["values"]), ("", &json!(11)));
    for (input, offset) in [
        ("{}{}[0,]{}", 7),
        ("{}tru[]", 5),
        ("[][],[]", 4),
        ("[[][]]", 3),
    ] {
        assert_eq!(report(input)["not_json_at"], offset, "{input}");
    }
}

#[test]
fn the_longest_string_and_number_are_found_as_the_limits_measure_them() {
    let longest = |input: &[u8]| {
        let report = report(input);
        ["longest_string", "longest_number"].map(|name| report[name].clone())
    };
    let at = |offset: u64, bytes: u64| json!({"offset": offset, "bytes": bytes});
    assert_eq!(longest(b"[true]"), [Value::Null, Value::Null]);
    assert_eq!(longest(br#"["",1,false]"#), [at(1, 0), at(4, 1)]);
    assert_eq!(
        longest(br#"{"a":12,"\"\n":[-1e5,1234,"abcd"]}"#),
        [at(8, 4), at(16, 4)]
    );
    let valid = generate::seeded(5).filter_map(|it| Some((recognise(&it).ok()?, it)));
    for (held, document) in valid.filter(|(held, _)| held.values > 0).take(50) {
        let bytes = longest(&document).map(|it| it["bytes"].as_u64().unwrap_or(0));
        assert_eq!(bytes, [held.longest_string, held.longest_number]);
    }
}
