//! `--config`.
#![cfg(unix)]

use crate::Folder;
use crate::added::each;

const CONFIG: &str = r#"
[[decoder]]
name = "gateway"
command = "node ../decoder.mjs value=YES"
dialect = "lenient"

[[decoder]]
name = "service"
command = "node ../decoder.mjs value=YES comment=%23"

[[waiver]]
decoder = "service"
law = "sound"
contains = "YES"
reason = "the gateway refuses it"

[[waiver]]
decoder = "gateway"
law = "crash"
reason = "long since mended"
"#;

#[test]
fn decoders_have_their_names_and_dialects_and_a_waiver_hides_only_its_own_fault() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    let saved_on_windows = format!("\u{feff}{}", CONFIG.replace('\n', "\r\n"));
    folder.write("ci/jsontally.toml", saved_on_windows);
    folder
        .write("yes", "[YES,YES]")
        .write("comment", "[#\"\n0,0]");
    let check = |more: &[&str]| {
        folder.run(
            &[
                &["check", "--config=ci/jsontally.toml", "--oracle=cmd"],
                more,
            ]
            .concat(),
        )
    };
    check(&["yes"])
        .exits(0)
        .prints("WAIVER used 1 time: the law sound for service")
        .prints("WAIVER matches nothing: the law crash for gateway");

    let report = check(&["yes", "comment", "--json"]).exits(1).json();
    assert_eq!(each(&report["oracles"], "name"), ["gateway", "service"]);
    assert_eq!(each(&report["findings"], "oracle"), ["service"]);
    let found = &report["findings"][0];
    folder.paste(&found["command"]).exits(1);
    let without = ["repro", found["path"].as_str().unwrap(), "--oracle=jiter"];
    folder.run(&without).exits(2).notes("pass --config FILE");
}

#[test]
fn the_file_is_read_only_when_it_is_named() {
    let folder = Folder::new();
    folder.write(
        "jsontally.toml",
        "[[decoder]]\nname = 'a'\ncommand = 'touch ran'",
    );
    folder
        .run(&["check", "jsontally.toml", "--oracle=jiter"])
        .exits(0);
    assert!(!folder.path().join("ran").exists());
}

#[test]
fn a_mistake_is_named() {
    let decoder = |rest: &str| format!("[[decoder]]\ncommand = 'true'\n{rest}\n");
    let waiver = |rest: &str| format!("[[waiver]]\ndecoder = 'a'\n{rest}");
    for (config, message) in [
        (decoder(""), "missing field `name`"),
        (
            decoder("name = 'a'\ndialekt = 'strict'"),
            "unknown field `dialekt`",
        ),
        (
            decoder("name = 'a'\ndialect = 'loose'"),
            "there are strict and lenient",
        ),
        (decoder("name = 'a b'"), "has to start with a letter"),
        (decoder("name = 'node'"), "\"node\" is taken"),
        (decoder("name = 'a'").repeat(2), "\"a\" is taken"),
        (
            waiver("law = 'sound'\nreason = 'r'\ncontains = ''"),
            "an empty `contains`",
        ),
        (waiver("law = 'sound'"), "missing field `reason`"),
        (waiver("law = 'sound'\nreason = ' '"), "an empty reason"),
        (
            waiver("law = 'exact'\nreason = 'r'"),
            "it can be sound, memory",
        ),
    ] {
        let folder = Folder::new();
        folder
            .write("c.toml", config)
            .run(&["check", "--config=c.toml"])
            .exits(2)
            .notes(message);
    }
}
