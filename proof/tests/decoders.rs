//! Real decoders against their models, through the program that `cargo xtask prove` runs.

use std::fs;
use std::path::Path;
use std::process::Command;

use jsontally_oracles::laws::Effort;
use jsontally_oracles::{Finding, Law, Panel, Selection};
use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_jsontally-proof");

/// The name and the detail of each part that failed.
fn failures(folder: &Path, arguments: &[&str]) -> Vec<(String, String)> {
    let output = Command::new(PROGRAM)
        .args(["prove", "--project-corpus=../corpus"])
        .arg("--findings")
        .arg(folder.join("findings"))
        .arg("--cover")
        .arg(folder.join("cover"))
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    let parts = summary["parts"].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let failed = parts.filter(|part| part["held"] == false);
    Vec::from_iter(failed.map(|part| (text(&part["name"]), text(&part["detail"]))))
}

#[test]
fn a_real_decoder_catches_each_model_that_is_too_weak_for_it() {
    let weak = [
        ("serde_json/value", "rfc8259"),
        ("sonic-rs/stream", "rfc8259"),
        ("sonic-rs/struct", "lax"),
        ("sonic-rs/get", "skipping"),
        ("jiter/inf-nan", "transcoding"),
    ];
    let assigned = weak.map(|(oracle, model)| format!("--assign={oracle}={model}"));
    let mut arguments = Vec::from_iter(assigned.iter().map(String::as_str));
    arguments.extend(["--oracle=serde_json", "--oracle=sonic-rs", "--oracle=jiter"]);
    let folder = tempfile::tempdir().unwrap();
    let failures = failures(folder.path(), &arguments);

    // The other ways of these decoders keep their own models, and pass.
    let names = Vec::from_iter(failures.iter().map(|(name, _)| name.clone()));
    assert_eq!(names, weak.map(|(oracle, _)| format!("decoders/{oracle}")));
    for ((oracle, model), (_, detail)) in weak.into_iter().zip(failures) {
        assert!(detail.contains("too weak"), "{detail}");
        let (_, replay) = detail.split_once("; jsontally repro ").unwrap();
        let [path, _flag, subject] = shlex::split(replay).unwrap().try_into().unwrap();
        assert!(subject.ends_with(model), "{subject}");

        let finding = Finding::read(Path::new(&path), &fs::read(&path).unwrap());
        let finding = finding.unwrap().unwrap();
        let selection = Selection {
            oracles: vec![oracle.into()],
            dialect: finding.violation().map(|it| it.dialect),
            subject: Some(subject),
            ..Selection::default()
        };
        let input = std::slice::from_ref(&finding.case().input);
        let judged = Panel::assemble(&selection)
            .unwrap()
            .judge(input, Effort::Full);
        assert_eq!(judged.unwrap()[0].1.violations[0].law, Law::Sound);
    }
}

#[test]
fn a_model_that_the_oracles_dialect_does_not_bound_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["--oracle=simd-json", "--assign=simd-json=forgiving"];
    let [(name, detail)] = failures(folder.path(), &arguments).try_into().unwrap();
    assert_eq!(name, "decoders");
    assert!(detail.contains("strict dialect"), "{detail}");
}
