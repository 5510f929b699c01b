//! `diff --vary`, and the samples in the corpus of `fuzz --diff`.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::{Folder, skip};

const PING: &str = r#"{"method":"ping","params":{}}"#;
const CALL: &str = r#"{"id":1,"params":{"name":"a","list":[{"k":1},{"k":2}]}}"#;

fn difference<'a>(report: &'a Value, id: &str) -> &'a Value {
    let mut all = report["differences"].as_array().unwrap().iter();
    all.find(|it| it["id"] == id)
        .unwrap_or_else(|| panic!("no {id} in {report}"))
}

#[test]
fn a_go_struct_and_node_disagree_on_the_method_of_an_honest_request() {
    let folder = Folder::new();
    folder.write("requests/ping.json", PING);
    for command in [
        &["diff", "--vary", "requests"][..],
        &[
            "fuzz",
            "--diff",
            "--corpus=requests",
            "--seconds=0.01",
            "--seed=1",
        ],
    ] {
        let run =
            folder.run(&[command, &["--oracle=go/struct", "--oracle=node", "--json"]].concat());
        if run.stderr.contains("cannot run") {
            return skip("install Go and Node.js");
        }
        let report = run.exits(1).json();
        let cases = difference(&report, "repeated-name/case-of-names");
        assert_eq!(cases["at"], json!([".method", ".params"]));
        assert_eq!(
            difference(&report, "repeated-name/same-name")["at"],
            json!([".method"])
        );
        let folded = difference(&report, "repeated-name/folded-name");
        assert_eq!(folded["at"], json!([".params"]));
        // Only a struct with the sample's fields shows it again.
        folder
            .paste(&folded["command"])
            .exits(1)
            .prints("still differ");
    }
}

#[test]
fn a_struct_is_compared_on_the_fields_of_the_samples_at_every_depth() {
    let folder = Folder::new();
    folder.write("call.json", format!("\u{feff}{CALL}"));
    let vary = |oracle| {
        folder.run(&[
            "diff",
            "--vary",
            "call.json",
            "--json",
            "--oracle=serde_json/struct",
            oracle,
        ])
    };
    let report = vary("--oracle=reference").exits(1).json();
    let paths = [
        ".id",
        ".params",
        ".params.list",
        ".params.list[0].k",
        ".params.name",
    ];
    assert_eq!(
        difference(&report, "acceptance/same-name")["at"],
        json!(paths)
    );
    // Its integers are exact.
    assert!(!report.to_string().contains("number/"), "{report}");
    // A member that the struct skips is no difference.
    assert!(!report.to_string().contains("case-of-names"), "{report}");
}

#[test]
fn a_difference_in_the_sample_is_not_put_down_to_a_change_elsewhere() {
    let folder = Folder::new();
    folder.write("a.json", r#"{"a":18446744073709551617,"b":"c"}"#);
    let vary = [
        "diff",
        "--vary",
        "a.json",
        "--json",
        "--oracle=reference",
        "--oracle=serde_json/value",
    ];
    let report = folder.run(&vary).exits(1).json();
    assert_eq!(
        difference(&report, "repeated-name/same-name")["at"],
        json!([".b"])
    );
    difference(&report, "number/large-integer");
    assert!(!report.to_string().contains("string/escape"), "{report}");
}

#[test]
fn a_sample_that_cannot_be_varied_is_no_pass() {
    let folder = Folder::new();
    folder
        .write("a.json", "[true]")
        .write("b.json", "[true]\n[true]");
    let vary = [
        "diff",
        "--vary",
        "--oracle=reference",
        "--oracle=serde_json/value",
        "a.json",
    ];
    folder.run(&vary).exits(0);
    let run = folder.run(&[&vary[..], &["b.json"]].concat());
    run.exits(2)
        .notes("b.json cannot be varied, since it is not one JSON document");
}
