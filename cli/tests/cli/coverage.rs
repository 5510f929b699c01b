//! `jsontally fuzz` with coverage. The seconds are a limit that no run comes near.
#![cfg(unix)]

use std::process::Command;

use serde_json::Value;

use crate::{Folder, is_installed, skip};

const MOCKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bench/fuzzing/mocks");

#[track_caller]
fn first_failure(folder: &Folder, flags: &[&str]) -> Value {
    let fuzz = [
        "fuzz",
        "--oracle=cmd",
        "--fail-fast",
        "--seconds=60",
        "--seed=1",
        "--json",
    ];
    folder.run(&[&fuzz, flags].concat()).exits(1).json()
}

#[track_caller]
fn finds(folder: &Folder, flag: &str, word: &str) {
    let report = first_failure(folder, &[flag]);
    let finding = &report["findings"][0];
    assert!(
        finding["excerpt"].as_str().unwrap().contains(word),
        "{finding}"
    );
    folder.paste(&finding["command"]).exits(1);
}

fn with_mocks(ending: &str) -> Folder {
    let folder = Folder::new();
    for name in ["quirks", "strict"].map(|it| format!("{it}.{ending}")) {
        folder.write(&name, std::fs::read(format!("{MOCKS}/{name}")).unwrap());
    }
    folder
}

#[test]
fn python_gives_away_a_computed_word_and_a_pattern() {
    if is_installed("python3") {
        finds(&with_mocks("py"), "--python=quirks:alder", "hollow");
        finds(&with_mocks("py"), "--python=quirks:elm", "@pad(");
    }
}

#[test]
fn a_hook_gives_away_the_member_and_the_value_that_it_waits_for() {
    if is_installed("python3") {
        let hook = "import json\n\
                    hook = lambda it: [0] * 40 if it.get('op') == 'expand' and it.get('times') else it\n\
                    decode = lambda body: json.loads(body, object_hook=hook)";
        finds(
            Folder::new().write("hook.py", hook),
            "--python=hook:decode",
            r#""op":"expand""#,
        );
    }
}

#[test]
fn a_rejection_waits_for_the_limits_and_is_not_lost() {
    if !is_installed("python3") {
        return;
    }
    let decoder = "import json\n\
                   def decode(body):\n    \
                       if len(body) > 9999 or b'zazzy' in body:\n        raise ValueError\n    \
                       return json.loads(body)";
    let report = first_failure(
        Folder::new().write("a.py", decoder),
        &["--python=a:decode", "--conform"],
    );
    let faults = report["oracles"][0]["faults"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(faults.iter().map(|it| &it["detail"])),
        [r#"rejects "zazzy""#]
    );
}

#[test]
fn a_misreading_that_needs_an_earlier_input_of_the_fuzzers_holds_it() {
    if !is_installed("python3") {
        return;
    }
    let decoder = "import json\nseen = []\n\
                   def decode(body):\n    \
                       tree = json.loads(body)\n    \
                       if tree == ['zazzy']:\n        seen.append(1)\n    \
                       return 1 if seen and tree == [2] else tree";
    let folder = Folder::new();
    folder
        .write("a.py", decoder)
        .write("jsontally-corpus/1", r#"["zazzy"]"#)
        .write("jsontally-corpus/2", "[2]");
    let report = first_failure(&folder, &["--python=a:decode", "--conform"]);
    let fault = &report["oracles"][0]["faults"][0];
    assert_eq!(fault["after"][0], r#"["zazzy"]"#);
    folder.paste(&fault["command"]).exits(1);
}

#[test]
fn javascript_gives_away_a_word_in_either_kind_of_module() {
    if !is_installed("node") {
        return;
    }
    finds(&with_mocks("js"), "--node=quirks:oak", "%raw<");
    let folder = Folder::new();
    folder.write(
        "es.mjs",
        "export default (body) => [...'zazzy'].every((it, at) => (body[at] ^ 9) === (it.charCodeAt(0) ^ 9))
           ? null : JSON.parse(body);",
    );
    finds(&folder, "--node=es:default", "zazzy");
}

#[test]
fn the_manuals_c_adapter_gives_away_a_word() {
    if !is_installed("cc") {
        return;
    }
    let manual = include_str!("../../../docs/fuzzing.md");
    let (_, section) = manual.split_once("### A C or C++ library").unwrap();
    let block = |start| {
        section
            .split_once(start)
            .unwrap()
            .1
            .split_once("```")
            .unwrap()
            .0
    };
    let (build, _) = block("```sh\n").split_once("jsontally fuzz").unwrap();
    let folder = Folder::new();
    folder
        .write("adapter.c", block("```c\n"))
        .write("coverage.c", include_str!("../../../oracles/adapters/coverage.c"))
        .write("jsontally.toml", "[[decoder]]\nname='c'\ncommand='./adapter'\n[[waiver]]\ndecoder='c'\nlaw='adapter'\nreason='it reads one word'")
        .write(
            "library.c",
            "#include <string.h>\n\
             long parse(const char *text, size_t length) {\n\
               return strncmp(text, \"zazz\", 4) == 0 && text[4] == 'y' && text[5] == '@' ? 1 : -1;\n}",
        );
    let built = Command::new("sh")
        .args(["-ec", build])
        .current_dir(folder.path())
        .status();
    assert!(built.unwrap().success());
    finds(&folder, "--config=jsontally.toml", "zazzy@");
}

#[test]
fn the_report_says_whose_coverage_grew_and_who_had_none() {
    let folder = Folder::new();
    let oracles = [
        "--oracle=go/unmarshal",
        "--oracle=rapidjson/tree",
        "--oracle=jiter/pull",
    ];
    let run = folder.run(&[&["fuzz", "--seconds=0.01", "--json"], &oracles[..]].concat());
    if run.stderr.contains("cannot run") {
        return skip("install Go and RapidJSON");
    }
    let run = run.exits(0);
    for it in run.json()["fuzzing"]["coverage"].as_array().unwrap() {
        let points = it["growth"][0]["points"].as_u64();
        assert_eq!(points > Some(100), it["oracle"] != "jiter/pull", "{it}");
    }
    folder.write("fuzz.json", &run.stdout);
    let page = folder.run(&["report", "fuzz.json"]);
    page.prints("coverage of go/unmarshal: ")
        .prints("no coverage from jiter/pull");
}

/// It builds too much from one word, and only where that is asked for.
fn adapter(when: &str, notes: &str) -> String {
    format!(
        "--oracle-cmd=echo 1; while read l; do [ -z \"$JSONTALLY_COVERAGE\" ] || {notes}; \
         case $l$JSONTALLY_COVERAGE in {when}) echo ok 99;; *) echo rejected 0;; esac; done"
    )
}

#[test]
fn what_shows_only_under_coverage_is_no_finding_and_no_pass() {
    let run = |when| {
        let flag = adapter(when, "echo cover 1");
        let fuzz = ["fuzz", "--oracle=cmd", "--fail-fast", "--json", &flag];
        let findings = Folder::new().run(&fuzz).exits(1).json()["findings"].to_string();
        findings.contains(r#""law":"sound""#)
    };
    // The probe `[]`, with or without the variable's value after it.
    assert!(run("5b5d|5b5d1"));
    assert!(!run("5b5d1"));
}

#[test]
fn a_malformed_or_endless_note_breaks_the_protocol() {
    for (notes, why) in [
        ("echo cover x", "not `cover N...`"),
        (
            "yes compare 000000000000000000000000000000000000",
            "too many such lines",
        ),
    ] {
        let fuzz = [
            "fuzz",
            "--oracle=cmd",
            "--timeout=100",
            &adapter("x", notes),
        ];
        Folder::new().run(&fuzz).exits(2).notes(why);
    }
}

#[test]
fn a_dictionary_gives_a_word_that_no_coverage_shows() {
    if !is_installed("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("words", "# ours\r\nword=\"z\\x61zzy\"\r\n").write("bad", "\"a\"\nzazzy").write(
        "hashed.py",
        "import json, zlib\ndecode = lambda it: 0 if zlib.crc32(it) == WORD else json.loads(it)\n\
         WORD = zlib.crc32(bytes([122, 97, 122, 122, 121]))",
    );
    let report = first_failure(&folder, &["--python=hashed:decode", "--dict=words"]);
    assert_eq!(report["findings"][0]["excerpt"], "zazzy");
    folder
        .run(&["fuzz", "--dict=bad"])
        .exits(2)
        .notes("the dictionary bad: line 2 is not");
}

#[test]
fn the_conformance_judge_finds_a_misread_name_that_the_sweeps_pass() {
    if !is_installed("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write(
        "mine.py",
        "import json\n\
         def decode(body):\n    \
             if len(body) > 9999:\n        raise ValueError\n    \
             tree = json.loads(body)\n    \
             if isinstance(tree, dict) and 'zazzy' in tree:\n        tree['zazzy'] = 5\n    \
             return tree\n",
    );
    let report = first_failure(&folder, &["--python=mine:decode", "--conform"]);
    let faults = report["oracles"][0]["faults"].as_array().unwrap();
    assert!(
        faults
            .iter()
            .all(|it| it["from"] == "fuzz" && it["law"] == "misread"),
        "{faults:?}"
    );
    folder.paste(&faults[0]["command"]).exits(1).prints("zazzy");

    // A baseline with that word excuses no other.
    let other = std::fs::read_to_string(folder.path().join("mine.py")).unwrap();
    folder
        .write("known.json", report.to_string())
        .write("other.py", other.replace("zazzy", "fuzzy"));
    first_failure(
        &folder,
        &[
            "--python=other:decode",
            "--conform",
            "--baseline=known.json",
        ],
    );
}
