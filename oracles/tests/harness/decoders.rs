//! An oracle that reports too little lets any count pass, so the oracles are tested too.

use jsontally_oracles::Outcome::{Accepted, Rejected};
use jsontally_oracles::laws::Effort;
use jsontally_oracles::{Outcome, RustOracle};

use crate::{assert_holds, decode};

#[test]
fn every_oracle_counts_all_that_it_builds() {
    let object = br#"{"x":0,"v":[1,-1.5,"a",true,null,{"b":{},"c":[]}]}"#;
    for oracle in RustOracle::counting() {
        let name = oracle.info.name.clone();
        let (input, built): (&[u8], _) = match name.split_once('/').unwrap().1 {
            "struct" => (object, 10),
            "get" => (object, 9),
            "get-index" => (b"[0,[1,2],3]", 3),
            _ => (object, 11),
        };
        assert_eq!(oracle.decode(input).outcome, Accepted(built), "{name}");
    }
}

#[test]
fn values_before_an_error_and_repeated_members_count() {
    let cases: &[(&str, &[u8], Outcome)] = &[
        ("serde_json/visitor", br#"[1,["a","#, Rejected(4)),
        ("serde_json/visitor", br#"{"a":1,"a":2}"#, Accepted(3)),
        ("serde_json/struct", br#"{"x":[1],"v":[1,"#, Rejected(3)),
        ("serde_json/stream", b"[1] [2] [", Rejected(5)),
        ("serde_json/loop", b"truefalse", Accepted(2)),
        ("serde_json/mistyped", br#"[1,"a","bc",2]"#, Rejected(3)),
        ("simd-json/tape", b"[1,[nx", Rejected(4)),
        ("sonic-rs/visitor", br#"["a":"#, Rejected(2)),
        ("sonic-rs/stream", b"00", Accepted(2)),
        ("sonic-rs/stream", b"[1] x", Rejected(2)),
        ("jiter/pull", br#"[{"a":1},[x"#, Rejected(4)),
        ("jiter/pull", b"[NaN,NaN,NaN]", Rejected(1)),
        ("jiter/inf-nan", b"[NaN,NaN,NaN]", Accepted(4)),
        ("jiter/partial", br#"[1,["te"#, Accepted(4)),
        ("json5/visitor", br#"[/*"*/0,0,x"#, Rejected(3)),
        ("json5/value", br#"['"',0,0]"#, Accepted(4)),
    ];
    for (name, input, expected) in cases {
        let shown = input.escape_ascii();
        assert_eq!(&decode(name, input), expected, "{name} on {shown}");
    }
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let deep = |front: &str, unit: &str| (front.to_owned() + &unit.repeat(100_000)).into_bytes();
    let fronts = ["", "[", r#"{"x":"#, r#"{"v":"#, "0 "];
    let inputs = fronts.map(|front| [deep(front, "["), deep(front, r#"{"a":"#)]);
    let shallow = [br#"{"v":0}"#.to_vec(), b"[0,0]".to_vec()];
    let inputs = inputs.into_iter().flatten().chain(shallow);
    assert_holds(Effort::OraclesOnly, inputs);
}

#[test]
fn versions_are_those_of_the_lock_file() {
    let lock = concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.lock");
    let lock = std::fs::read_to_string(lock).unwrap().replace('\r', "");
    for oracle in RustOracle::counting() {
        let (name, version) = (&oracle.info.decoder, &oracle.info.version);
        let entry = format!("name = \"{name}\"\nversion = \"{version}\"");
        assert!(lock.contains(&entry), "{entry}");
    }
}

#[test]
fn the_probe_finds_raw_value() {
    let serde_json = &RustOracle::named("serde_json/value").unwrap().info;
    assert!(serde_json.features.contains(&"raw_value".into()));
}

/// What the oracle `name` reads: its value, or how it ended without one.
fn read(name: &str, input: &str) -> String {
    let reading = RustOracle::named(name).unwrap().read(input.as_bytes());
    (reading.value).map_or(format!("{:?}", reading.outcome), |it| {
        String::from_utf8(it.into()).unwrap()
    })
}

#[test]
fn every_way_that_reports_values_writes_all_that_it_built() {
    let json = r#"{"v":[1,-1.5,1e300,"\"\\\u0001é[",true,false,null,{"a:":{},"b":[]},[[]]]}"#;
    let mut silent = Vec::new();
    for oracle in RustOracle::counting() {
        let name = oracle.info.name.clone();
        let reading = oracle.read(json.as_bytes());
        match reading.value {
            Some(value) => {
                assert_eq!(String::from_utf8(value.into()).unwrap(), json, "{name}");
                assert_eq!(reading.outcome, Accepted(14), "{name}");
            }
            None => silent.push(name.split_once('/').unwrap().1.to_owned()),
        }
    }
    silent.sort();
    silent.dedup();
    assert_eq!(silent, ["get-index", "loop", "mistyped", "stream"]);
}

#[test]
fn each_way_reads_as_its_decoder_does() {
    let repeated = r#"{"v":1,"x":2,"v":3}"#;
    for (name, input, expected) in [
        ("serde_json/value", repeated, r#"{"v":3,"x":2}"#),
        ("serde_json/visitor", repeated, repeated),
        ("serde_json/struct", repeated, "Rejected(0)"),
        ("serde_json/struct", r#"{"x":1e999}"#, "{}"),
        ("serde_json/struct", r#"{"v":null}"#, r#"{"v":null}"#),
        ("sonic-rs/value", repeated, repeated),
        ("sonic-rs/get", repeated, r#"{"v":1}"#),
        ("sonic-rs/get", r#"{"x":1}"#, "{}"),
        ("simd-json/tape", repeated, repeated),
        ("jiter/pull", "18446744073709551617", "18446744073709551617"),
        ("jiter/inf-nan", "[NaN,-Infinity]", "[NaN,-Infinity]"),
        ("jiter/partial", r#"[1,"a"#, r#"[1,"a"]"#),
        ("json5/visitor", "{a:0x10,}", r#"{"a":16}"#),
    ] {
        assert_eq!(read(name, input), expected, "{name} on {input}");
    }
}

#[test]
fn reading_deep_nesting_overflows_no_stack() {
    let deep = format!("{{\"v\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    for oracle in RustOracle::counting() {
        let is_accepted = matches!(oracle.read(deep.as_bytes()).outcome, Accepted(_));
        let name = &*oracle.info.name;
        assert_eq!(
            is_accepted,
            ["jiter/pull", "jiter/inf-nan"].contains(&name),
            "{name}"
        );
    }
}
