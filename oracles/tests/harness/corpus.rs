//! The project's own cases, whose expected counts come from the written rule.

use std::collections::BTreeMap;
use std::fs;

use jsontally_oracles::laws::{Effort, recognise};
use jsontally_scanner::{Backend, Counter, Dialect, HazardKind, Limits};
use serde_json::{Value, json};

use crate::assert_holds;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus");

pub fn cases() -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(format!("{CORPUS}/cases")).unwrap();
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap();
        (name, fs::read(entry.path()).unwrap())
    };
    entries.map(Result::unwrap).map(read).collect()
}

fn vectors() -> BTreeMap<String, Value> {
    let lines = fs::read_to_string(format!("{CORPUS}/vectors.jsonl")).unwrap();
    let vectors = lines.lines().map(|line| line.parse::<Value>().unwrap());
    let named = |vector: Value| (vector["name"].as_str().unwrap().into(), vector);
    vectors.map(named).collect()
}

#[test]
fn vectors_hold_the_bytes_of_the_cases() {
    let (cases, vectors) = (cases(), vectors());
    assert_eq!(Vec::from_iter(cases.keys()), Vec::from_iter(vectors.keys()));
    for (name, input) in cases {
        let hex: String = input.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(vectors[&name]["hex"], hex, "{name}");
        assert_eq!(vectors[&name]["valid"], recognise(&input).is_ok(), "{name}");
    }
}

#[test]
fn every_back_end_gives_the_expected_counts() {
    let (cases, vectors) = (cases(), vectors());
    for &backend in Backend::ALL {
        for &dialect in Dialect::ALL {
            let limits = Limits::NONE.with_dialect(dialect);
            let Some(fresh) = Counter::with_backend(limits, backend) else {
                eprintln!("SKIP {backend}: this machine cannot run it");
                break;
            };
            for (name, input) in &cases {
                let mut counter = fresh.clone();
                counter.feed(input).unwrap();
                let tally = counter.tally();
                let hazard = tally.hazard;
                let hazard = hazard.map(|it| json!({"kind": it.kind.name(), "offset": it.offset}));
                let counted = json!({"values": tally.values, "hazard": hazard});
                let expected = &vectors[name][dialect.name()];
                assert_eq!(&counted, expected, "{name}, {dialect}, on {backend}");
            }
        }
    }
}

#[test]
fn every_hazard_has_a_vector() {
    let vectors = vectors();
    for kind in HazardKind::ALL {
        let shows_it = |vector: &Value| vector["lenient"]["hazard"]["kind"] == kind.name();
        assert!(vectors.values().any(shows_it), "{kind}");
    }
}

#[test]
fn cases_keep_every_law() {
    assert_holds(Effort::Full, cases().into_values());
}
