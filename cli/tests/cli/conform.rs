//! `jsontally conform`, on real decoders and on mocks with one flaw each.
#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};

use crate::added::each;
use crate::report::browser::Browser;
use crate::{Folder, Run, is_installed, skip};

fn with_mock() -> Option<Folder> {
    let folder = is_installed("python3").then(Folder::new)?;
    folder.write("flawed.py", include_str!("../flawed.py"));
    Some(folder)
}

/// Runs `jsontally` with the decoder `mock`, which has `flaw`. `waivers` end its configuration.
fn run_with(folder: &Folder, flaw: &str, waivers: &str, arguments: &[&str]) -> Run {
    let decoder = format!("[[decoder]]\nname = 'mock'\ncommand = 'python3 flawed.py {flaw}'\n");
    folder.write("mock.toml", decoder + waivers);
    folder.run(&[arguments, &["--config=mock.toml", "--oracle=mock"]].concat())
}

fn examined(folder: &Folder, flaw: &str, status: i32) -> Value {
    let run = run_with(folder, flaw, "", &["conform", "--json"]);
    run.exits(status).json()["oracles"][0].take()
}

#[track_caller]
fn row<'a>(rows: &'a Value, id: &str) -> &'a Value {
    let row = rows.as_array().unwrap().iter().find(|it| it["id"] == id);
    row.unwrap_or_else(|| panic!("no {id} in {:?}", each(rows, "id")))
}

/// Each flaw is these faults and no others, and the first replays.
fn assert_each_is_found(flaws: &[(&str, &[&str], &str)]) {
    let Some(folder) = with_mock() else { return };
    for &(flaw, ids, words) in flaws {
        let faults = &examined(&folder, flaw, 1)["faults"];
        assert_eq!(each(faults, "id"), ids, "{flaw}");
        assert!(
            faults[0]["detail"].as_str().unwrap().contains(words),
            "{flaw}: {faults}"
        );
        folder.paste(&faults[0]["command"]).exits(1);
    }
}

#[test]
fn a_fault_is_found_at_its_size() {
    assert_each_is_found(&[
        (
            "cuts-names 70000",
            &["misread/name"],
            "a name of 70001 bytes",
        ),
        ("cuts-nesting 77", &["misread/nested-arrays"], "78 levels"),
    ]);
}

#[test]
fn a_rejection_that_ends_again_is_no_limit() {
    assert_each_is_found(&[(
        "rejects-some-lengths 3000",
        &["rejection/string"],
        "a string of 3000 bytes",
    )]);
}

#[test]
fn a_fault_is_found_at_its_code_point() {
    assert_each_is_found(&[
        (
            "replaces-in-names 200000",
            &["misread/raw-names/astral"],
            r"\xf0\xb0\xb5\x80",
        ),
        (
            "rejects-escape 5000",
            &["rejection/escaped-strings/non-ascii"],
            r"\u1388",
        ),
        (
            "crashes-on 5000",
            &["crash/raw-strings/non-ascii"],
            "exit status: 70",
        ),
    ]);
}

#[test]
fn a_character_that_is_read_among_others_is_no_limit() {
    assert_each_is_found(&[(
        "rejects-alone 91",
        &["rejection/raw-strings/punctuation"],
        r#""[""#,
    )]);
}

#[test]
fn a_name_or_a_text_that_is_taken_for_something_else_is_found() {
    assert_each_is_found(&[
        (
            "rejects-a-name 0",
            &["rejection/special-names/plain-json"],
            "constructor",
        ),
        (
            "unquotes-digits 20",
            &["misread/lookalikes/plain-json"],
            "12345678901234567890",
        ),
    ]);
}

#[test]
fn a_fault_of_shape_does_not_pass_for_a_limit() {
    assert_each_is_found(&[
        (
            "one-set-of-names 0",
            &["rejection/mixed-elements"],
            "3 values",
        ),
        (
            "leaks-depth 600",
            &["rejection/mixed-elements"],
            "4202 values",
        ),
        (
            "joins-line-ends 0",
            &["misread/mixed-string", "misread/lookalikes/control-escape"],
            "4 characters",
        ),
    ]);
}

#[test]
fn limits_that_leave_no_room_for_the_sweeps_are_no_pass() {
    let Some(folder) = with_mock() else { return };
    run_with(&folder, "limits-depth 2", "", &["conform"])
        .exits(2)
        .notes("no room");
}

#[test]
fn a_baseline_does_not_excuse_another_file() {
    let Some(folder) = with_mock() else { return };
    folder
        .write("in/a", r#"["BASE"]"#)
        .write("in/b", r#"["WORD7"]"#);
    folder.write(
        "known.json",
        run_with(&folder, "nulls-a-word 1", "", &["conform", "in", "--json"])
            .exits(1)
            .stdout,
    );
    let again = ["conform", "in", "--baseline=known.json"];
    run_with(&folder, "nulls-a-word 7", "", &again)
        .exits(1)
        .prints("in in/a, in/b");
}

#[test]
fn a_limit_is_measured_exactly_and_is_no_fault() {
    let Some(folder) = with_mock() else { return };
    for (flaw, id, most) in [
        ("limits-size 7777", "size", json!("7777")),
        ("limits-precision 15", "fraction", json!("15")),
        ("limits-names 300", "name", json!("300")),
        ("limits-integers 1234567", "integer", json!("1234567")),
        (
            "limits-characters 70000",
            "characters-in-strings",
            Value::Null,
        ),
    ] {
        assert_eq!(row(&examined(&folder, flaw, 0)["limits"], id)["most"], most);
    }
}

#[test]
fn a_correct_decoder_passes_and_its_rows_explain_the_files() {
    let Some(folder) = with_mock() else { return };
    folder.write("in/deep", "[".repeat(21) + &"]".repeat(21));
    folder.write("in/plain", "[1]").write("in/broken", "[1,]");
    let report = run_with(&folder, "limits-depth 20", "", &["conform", "in", "--json"])
        .exits(0)
        .json();
    let mock = &report["oracles"][0];
    let depth = row(&mock["limits"], "nested-arrays");
    assert_eq!(
        (&depth["most"], &depth["files"]),
        (&json!("20"), &json!(["in/deep"]))
    );
    assert_eq!(
        row(&mock["choices"], "repeated-name")["detail"],
        "a repeated name: keeps the last"
    );
    assert_eq!(
        (&mock["extensions"], &report["files"]),
        (&json!([]), &json!(3))
    );
    folder
        .run(&["conform", "missing", "--oracle=reference"])
        .exits(2);
}

#[test]
fn a_file_can_show_what_no_sweep_has() {
    let Some(folder) = with_mock() else { return };
    folder.write(
        "request",
        r#"{"id":7,"tags":["x","WORD77"],"pad":"\ud800"}"#,
    );
    for (flaw, id) in [
        ("nulls-a-word 77", "misread/files/upper-case"),
        ("rejects-a-word 77", "rejection/files/upper-case"),
    ] {
        let report = run_with(&folder, flaw, "", &["conform", "request", "--json"])
            .exits(1)
            .json();
        let fault = row(&report["oracles"][0]["faults"], id);
        assert_eq!(
            (&fault["excerpt"], &fault["files"]),
            (&json!(r#""WORD77""#), &json!(["request"]))
        );
    }
}

#[test]
fn a_finding_is_cleared_by_a_fix_or_a_limit_and_by_no_other_rejection() {
    let Some(folder) = with_mock() else { return };
    let found = examined(&folder, "cuts-strings 3000", 1);
    let repro = ["repro", found["faults"][0]["path"].as_str().unwrap()];
    run_with(&folder, "none 0", "", &repro)
        .exits(0)
        .prints("reads it rightly");
    run_with(&folder, "limits-strings 3000", "", &repro)
        .exits(0)
        .prints("up to a string of 3000 bytes");
    run_with(&folder, "rejects-some-lengths 3000", "", &repro).exits(1);
    folder.run(&repro).exits(2).notes("pass --config");
}

#[test]
fn a_baseline_excuses_only_the_faults_that_it_has() {
    let Some(folder) = with_mock() else { return };
    folder.write(
        "known.json",
        run_with(&folder, "rounds 0", "", &["conform", "--json"])
            .exits(1)
            .stdout,
    );
    let again = [
        "conform",
        "--baseline=known.json",
        "--junit=report.xml",
        "--sarif=report.sarif",
    ];
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    run_with(&folder, "rounds 0", "", &again)
        .exits(0)
        .prints("known rounding");
    assert!(
        read("report.xml").contains(r#"failures="0""#)
            && !read("report.sarif").contains("rounding")
    );
    run_with(&folder, "cuts-names 9000", "", &again).exits(1);
    assert!(read("report.xml").contains(r#"failures="3""#));
    let sarif: Value = read("report.sarif").parse().unwrap();
    assert_eq!(each(&sarif["runs"][0]["results"], "ruleId"), ["misread"]);
    assert_eq!(
        each(&sarif["runs"][0]["tool"]["driver"]["rules"], "id"),
        ["misread"]
    );

    folder.write(
        "diff.json",
        folder
            .run(&["diff", "--oracle=jiter", "--cases=0", "--json"])
            .stdout,
    );
    folder
        .run(&["conform", "--baseline=diff.json"])
        .exits(2)
        .notes("jsontally conform --json");
}

#[test]
fn a_waiver_excuses_only_its_law_and_its_text() {
    let Some(folder) = with_mock() else { return };
    let waiver = |law, more| {
        format!("[[waiver]]\ndecoder = 'mock'\nlaw = '{law}'\nreason = 'known'\n{more}")
    };
    run_with(&folder, "rounds 0", &waiver("rounding", ""), &["conform"])
        .exits(0)
        .prints("waived rounding");
    run_with(
        &folder,
        "wraps-integers 4294967296",
        &waiver("rounding", ""),
        &["conform"],
    )
    .exits(1);
    // The same character is also misread where it is escaped.
    let raw_only = waiver("misread", "contains = '\u{1388}'");
    let run = run_with(&folder, "drops-in-strings 5000", &raw_only, &["conform"]).exits(1);
    run.prints("waived misread/raw-strings")
        .prints("fault misread/escaped-strings");
}

#[test]
fn a_decoder_whose_values_were_not_judged_cannot_pass() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    folder
        .against(&["value=NaN"], &["conform"])
        .exits(2)
        .notes("reported no value")
        .prints("NaN or Infinity");
    folder
        .run(&["conform", "--oracle=serde_json/stream"])
        .exits(2)
        .notes("no value of serde_json");
}

#[test]
fn a_file_is_judged_or_the_run_does_not_pass() {
    let folder = Folder::new();
    let piped = json!("echo '[0.1,' | jsontally conform /dev/stdin --oracle=jiter/partial");
    folder.paste(&piped).exits(0).prints("(in /dev/stdin)");
    let run = folder
        .write("array", "[1]")
        .run(&["conform", "array", "--oracle=serde_json/string"]);
    run.exits(2).notes("reads a document like array");
}

#[test]
fn a_slow_answer_spares_no_size() {
    assert_each_is_found(&[(
        "slow-and-cuts-one-length 262144",
        &["misread/string"],
        "262144 bytes",
    )]);
}

#[test]
fn a_rejection_that_was_not_shrunk_in_time_is_no_pass() {
    let Some(folder) = with_mock() else { return };
    folder.write(
        "request",
        format!(r#"["{}WORD7",9007199254740993]"#, "a".repeat(900)),
    );
    let run = run_with(
        &folder,
        "dawdles-over-a-word 7",
        "",
        &["conform", "request"],
    );
    run.exits(2).notes("no time to tell a limit from a fault");
}

#[test]
fn a_hang_is_a_fault() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    let run = folder
        .against(&["hang=constructor"], &["conform", "--timeout=2"])
        .exits(1);
    run.prints("crash/special-names")
        .prints("no answer in time")
        .notes("not given the rest");
}

#[test]
fn yaml_s_anchors_are_named_and_no_dialect_bounds_them() {
    let Some(folder) = with_mock() else { return };
    row(
        &examined(&folder, "anchors 0", 0)["extensions"],
        "yaml-anchors",
    );
    let check = ["check", "--cases=0", "--dialect=lenient"];
    run_with(&folder, "anchors 0", "", &check)
        .exits(1)
        .prints("no dialect is known to bound it")
        .prints("YAML's anchors");
}

#[test]
fn diff_has_the_reference_and_samples_the_sweeps() {
    let Some(folder) = with_mock() else { return };
    let diff = ["diff", "--cases=0", "--oracle=reference"];
    run_with(&folder, "cuts-names 255", "", &diff)
        .exits(1)
        .prints("string: plain JSON");
    folder
        .write("exact", r#"{"a":1,"a":0.1}"#)
        .write("marked", "\u{feff}1");
    let against = |file, oracle| folder.run(&["diff", file, "--oracle=reference", oracle]);
    against("exact", "--oracle=serde_json/visitor").exits(0);
    against("exact", "--oracle=serde_json/value").exits(1);
    against("marked", "--oracle=json5/visitor")
        .exits(1)
        .prints("byte-order mark");
}

#[test]
fn typed_fields_and_one_decode_read_as_services_do() {
    let folder = Folder::new();
    for (input, oracles, status, reading) in [
        (
            r#"{"v":1.9}"#,
            ["jackson/int", "gson/int"],
            1,
            "acceptance: a fraction",
        ),
        (
            r#"{"v":null}"#,
            ["go/int", "jackson/int"],
            0,
            "no difference",
        ),
        (
            r#"{"v":-2147483648}"#,
            ["gson/int", "serde_json/int"],
            0,
            "no difference",
        ),
        (
            r#"{"v":"é"}"#,
            ["go/string", "jackson/string"],
            0,
            "no difference",
        ),
        (
            r#"{"v":1}"#,
            ["gson/string", "serde_json/string"],
            1,
            r#"{"v":"1"}"#,
        ),
        (
            r#"{"v":1} garbage"#,
            ["go/decode-once", "go/unmarshal"],
            1,
            "bytes after",
        ),
    ] {
        let run = folder
            .write("in", input)
            .run(&["diff", "in", "--oracle", oracles[0], "--oracle", oracles[1]]);
        if run.stderr.contains("cannot run") {
            return skip(&run.stderr);
        }
        run.exits(status).prints(reading);
    }
}

#[test]
fn the_page_leads_to_each_decoder_and_input_stays_text() {
    const HOSTILE: &str = "<img src=x onerror=alert(1)>";
    let folder = Folder::new();
    folder.write(
        HOSTILE,
        r#"{"$serde_json::private::RawValue":"\"<img src=x>\""}"#,
    );
    let run = folder.run(&[
        "conform",
        HOSTILE,
        "--oracle=serde_json/value",
        "--oracle=json5/visitor",
        "--json",
    ]);
    folder.write("report.json", run.exits(1).stdout);
    let markdown = folder.run(&["report", "report.json"]).exits(0);
    markdown
        .prints("accepts up to 127 levels")
        .prints("had filled a stack of 8 MiB");
    folder
        .run(&["report", "report.json", "--html=page.html"])
        .exits(0);
    let Some(mut page) = Browser::open(&folder, "page.html") else {
        return;
    };
    assert_eq!(
        page.eval("all('#decoders a').map((it) => one(it.hash + ' h2').textContent.split(' ')[0])"),
        json!(["serde_json", "json5"])
    );
    assert_eq!(
        page.eval(&format!(
            "[all('img').length, all('details').some((it) => it.textContent.includes('{HOSTILE}'))]"
        )),
        json!([0, true])
    );
}
