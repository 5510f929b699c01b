//! The built-in decoders in other languages, and the manual's table of all decoders.
#![cfg(unix)]

use jsontally_oracles::Outcome::{self, Accepted, Rejected};
use jsontally_oracles::inputs::generate;
use jsontally_oracles::laws::{Effort, recognise};
use jsontally_oracles::{Panel, RustOracle, Selection};
use serde_json::Value;

use crate::{Folder, Run, skip};

/// What these adapters have to see, which a walk over the finished tree would not.
const SEEN: &[(&str, &str, Outcome)] = &[
    ("go/unmarshal", "[1e999,0,0]", Rejected(4)),
    ("go/struct", r#"{"x":[0],"V":[1e999,0]}"#, Rejected(4)),
    ("go/decoder", "00[1,", Rejected(2)),
    ("go/token", UNFINISHED, Rejected(5)),
    ("node/parse", "\u{feff}[{},\"\"]", Accepted(3)),
    ("python/loads", r#"[1,{"a":[null],"a":NaN},x"#, Rejected(5)),
    ("python/loads", r#"["a",[]] x"#, Rejected(3)),
    ("jackson/tree", UNFINISHED, Rejected(5)),
    ("jackson/tokens", r#"1 {"a":[true,x"#, Rejected(4)),
    ("gson/tree", r#"{"a":1,"a":[,b"#, Rejected(5)),
    // From version 2.8 on, it does not show the containers that are still open.
    ("ruby/parse", r#"{"a":"b","a":[{"c":null}]} x"#, Rejected(5)),
    ("oj/stream", UNFINISHED, Rejected(5)),
    ("json-c/tree", UNFINISHED, Rejected(5)),
    ("yajl/events", UNFINISHED, Rejected(5)),
    ("rapidjson/tree", UNFINISHED, Rejected(5)),
    ("nlohmann/tree", UNFINISHED, Rejected(5)),
    ("simdjson/on-demand", r#"[1,{"a":null},x]"#, Rejected(4)),
];
const UNFINISHED: &str = r#"{"a":"b","a":[{"c":null},"#;

/// Why a way needs the lenient dialect: it builds more from this input than strict counts.
const BEYOND_STRICT: &[(&str, &str)] = &[
    ("gson/tree ruby/parse json-c/tree", COMMENTED),
    ("oj/load oj/stream yajl/tree yajl/lookup", COMMENTED),
];
const COMMENTED: &str = r#"[/*"*/0,0,0]"#;

/// These walk a map, which keeps one of each name.
const LOSE_REPEATED_MEMBERS: &str = "go/unmarshal go/decoder go/decode-once node/parse orjson/loads ujson/loads \
    msgspec/decode pydantic-core/from-json oj/load php/decode jansson/tree json-c/tree";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

#[test]
fn the_adapters_count_what_their_decoders_build() {
    let mut panel = Panel::assemble(&Selection::default()).unwrap();
    for skipped in panel.skipped() {
        skip(&format!("{}: {}", skipped.oracle.name, skipped.reason));
    }
    let infos = panel.oracles();
    let mut outcomes = |input: &[u8]| {
        let (row, judgement) = panel
            .judge(&[input.into()], Effort::Full)
            .unwrap()
            .remove(0);
        assert_eq!(judgement.violations, [], "{}", input.escape_ascii());
        let outcomes = infos
            .iter()
            .map(|it| &*it.name)
            .zip(row.outcomes().cloned());
        Vec::from_iter(outcomes.filter(|(name, _)| RustOracle::named(name).is_none()))
    };

    for (oracle, input, expected) in SEEN {
        let outcomes = outcomes(input.as_bytes());
        for (_, outcome) in outcomes.iter().filter(|it| it.0 == *oracle) {
            assert_eq!(outcome, expected, "{oracle} on {input}");
        }
    }
    let is_lenient = |info: &&jsontally_oracles::OracleInfo| info.dialect.name() == "lenient";
    for info in infos.iter().filter(is_lenient) {
        let proof = BEYOND_STRICT.iter().find(|it| is_among(it.0, &info.name));
        let input = proof.map_or("", |it| it.1).as_bytes();
        for (name, outcome) in outcomes(input).iter().filter(|it| it.0 == info.name) {
            assert!(outcome.built() > Some(jsontally::count(input)), "{name}");
        }
    }
    // An adapter that counts too little would let any counter pass.
    let every_kind =
        br#"{"v":[1,-2.5e3,12345678901,1234567890123456789,"s",true,false,null,{},[]]}"#;
    for (name, outcome) in outcomes(every_kind) {
        assert_eq!(outcome, Accepted(12), "{name}");
    }
    for (name, outcome) in outcomes(br#"{"v":123456789012345678901}"#) {
        assert!(matches!(outcome, Accepted(2) | Rejected(_)), "{name}");
    }
    for input in generate::seeded(1).take(600) {
        let held = recognise(&input).ok().filter(|held| held.documents == 1);
        for (name, outcome) in outcomes(&input) {
            assert!(outcome.built().is_some(), "{name}: {outcome:?}");
            if let (Some(held), Accepted(built)) = (held, outcome) {
                let may_be_less = name == "go/struct" || is_among(LOSE_REPEATED_MEMBERS, name);
                assert!(
                    built == held.values || may_be_less,
                    "{name} on {}",
                    input.escape_ascii()
                );
            }
        }
    }
    for (name, outcome) in outcomes(&[b'['; 100_000]) {
        assert!(matches!(outcome, Rejected(_)), "{name}: {outcome:?}");
    }
}

/// Every oracle, as listed on a machine where no other language is installed.
fn listed_with_nothing_installed() -> Vec<Value> {
    let folder = Folder::new();
    let mut command = folder.command(&["oracles", "--json"]);
    command.env("PATH", folder.path());
    command.env("XDG_CACHE_HOME", folder.path());
    let listed = Run::from(command.output().unwrap()).exits(0).stdout;
    listed.lines().map(|line| line.parse().unwrap()).collect()
}

fn decoders_in(oracles: &[Value]) -> Vec<&str> {
    let mut decoders = Vec::new();
    for decoder in oracles.iter().map(|it| it["decoder"].as_str().unwrap()) {
        if !decoders.contains(&decoder) {
            decoders.push(decoder);
        }
    }
    decoders
}

#[test]
fn a_missing_decoder_is_skipped_and_the_manual_says_how_to_install_it() {
    let mut oracles = listed_with_nothing_installed();
    assert_eq!(decoders_in(&oracles).len(), 24);
    oracles.retain(|it| it["available"] == false);
    assert_eq!(decoders_in(&oracles).len(), 19);
    let manual = include_str!("../../../docs/decoders.md");
    for oracle in oracles {
        let text = |field: &str| oracle[field].as_str().unwrap();
        assert!(text("reason").contains("; install "), "{oracle}");
        assert!(manual.contains(&format!("`{}`", text("name"))), "{oracle}");
    }
}

const BEYOND_ANY_COUNT: &[(&str, &str)] = &[
    (
        "sonic-rs",
        "a stream with `utf8_lossy()`, which reads bytes again",
    ),
    ("jackson", "a huge exponent read into a `BigInteger`"),
    (
        "oj",
        r#"object mode, the default of `Oj.load`: `{"^u":["Process::Tms"]}` holds 3 values and builds 5"#,
    ),
];

#[test]
fn the_threat_model_lists_every_oracle_under_its_dialect() {
    let oracles = listed_with_nothing_installed();
    let mut table =
        "| decoder | ways that strict bounds | ways that need lenient | what no count bounds |\n\
        | --- | --- | --- | --- |\n"
            .to_owned();
    for decoder in decoders_in(&oracles) {
        let ways = |dialect: &str| {
            let ways = (oracles.iter())
                .filter(|it| it["decoder"] == decoder && it["dialect"] == dialect)
                .map(|it| it["name"].as_str().unwrap().split_once('/').unwrap().1);
            Vec::from_iter(ways.map(|way| format!("`{way}`"))).join(", ")
        };
        let beyond = BEYOND_ANY_COUNT.iter().find(|it| it.0 == decoder);
        let beyond = beyond.map_or("", |it| it.1);
        let cells = [decoder, &ways("strict"), &ways("lenient"), beyond];
        table.extend(["| ", &cells.join(" | "), " |\n"]);
    }
    let page = expect_test::expect_file!["../../../docs/threat-model.md"];
    let text = page.data();
    let (before, rest) = text.split_once("decoders -->\n").unwrap();
    let (_, after) = rest.split_once("<!-- End").unwrap();
    page.assert_eq(&format!("{before}decoders -->\n\n{table}\n<!-- End{after}"));
}
