use serde_json::{Value, json};

use crate::{Folder, Run};

fn names(list: &Value) -> Vec<&str> {
    let items = list.as_array().unwrap().iter();
    items.map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_seed_decides_the_run_and_a_pass_leaves_nothing_behind() {
    let folder = Folder::new();
    let oracles = |seed| {
        let run = folder.run(&[
            "check",
            "--oracle=serde_json",
            "--cases=200",
            "--json",
            "--seed",
            seed,
        ]);
        let report = run.exits(0).json();
        assert_eq!(
            (&report["status"], &report["inputs"]),
            (&json!("PASS"), &json!(200))
        );
        report["oracles"].clone()
    };
    assert_eq!(oracles("1"), oracles("1"));
    assert_ne!(oracles("1"), oracles("2"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn the_number_of_jobs_changes_nothing() {
    let report = |jobs| {
        let subject = "while read l; do echo 3; done";
        let check = [
            "check",
            "--oracle=jiter",
            "--cases=300",
            "--json",
            "--subject",
            subject,
        ];
        let mut report = Folder::new()
            .run(&[&check[..], &[jobs]].concat())
            .exits(1)
            .json();
        for field in ["command", "seconds", "date"] {
            report[field].take();
        }
        report
    };
    assert_eq!(report("--jobs=1"), report("--jobs=5"));
}

#[test]
fn only_laws_that_had_something_to_judge_are_listed() {
    let folder = Folder::new();
    folder.write("valid", "0").write("binary", [0xFF]);
    let laws = |file, oracle| {
        folder
            .run(&["check", file, oracle, "--json"])
            .exits(0)
            .json()["laws"]
            .take()
    };
    let all = ["sound", "exact", "rule", "stable", "limit", "memory"];
    assert_eq!(laws("valid", "--oracle=json5"), json!(all));
    assert_eq!(laws("binary", "--oracle=json5"), json!(all[2..5]));
}

#[test]
fn folders_are_walked_and_each_oracle_is_tallied() {
    let folder = Folder::new();
    folder
        .write("in/valid", "[1]")
        .write("in/deep/.cut", "[1,")
        .write("in/deep/word", "x");
    let report = folder
        .run(&["check", "in", "--oracle=serde_json/visitor", "--json"])
        .exits(0)
        .json();
    let tallies =
        ["accepted", "rejected", "built_before_error"].map(|key| report["oracles"][0][key].clone());
    assert_eq!(tallies, [1, 2, 1]);
    assert_eq!(
        (&report["inputs"], &report["valid"]),
        (&json!(3), &json!(1))
    );
}

#[test]
fn a_file_that_is_too_large_or_missing_is_never_a_pass() {
    let folder = Folder::new();
    folder.write("four", "[10]").write("five", "[100]");
    let check = ["check", "--oracle=jiter", "--max-file-bytes=4"];
    let run = |paths: &[&str]| folder.run(&[&check, paths].concat());
    run(&["four"]).exits(0);
    run(&["five", "missing", "four"])
        .exits(2)
        .notes("raise --max-file-bytes")
        .notes("cannot read missing")
        .prints("ERROR it did not pass; tried 1 input (");
    std::fs::create_dir(folder.path().join("empty")).unwrap();
    run(&["empty"]).exits(2).notes("there is no file in empty");
}

#[test]
fn a_dialect_narrows_the_oracles() {
    let folder = Folder::new();
    let check = ["check", "--cases=100", "--json"];
    let has_lenient = |more: &[&str]| {
        let mut command = folder.command(&[&check, more].concat());
        // Only the Rust decoders can run, which keeps this quick.
        command.env("PATH", "").env("XDG_CACHE_HOME", folder.path());
        let report = Run::from(command.output().unwrap()).exits(0).json();
        names(&report["oracles"]).contains(&"json5/value")
    };
    assert!(has_lenient(&[]) && has_lenient(&["--dialect=lenient"]));
    assert!(!has_lenient(&["--dialect=strict"]));
    folder
        .run(&["check", "--oracle=json5", "--dialect=strict"])
        .exits(2)
        .notes("only the lenient dialect bounds json5");
    folder
        .run(&["check", "--oracle=yaml"])
        .exits(2)
        .notes("there are serde_json/value");
}

#[test]
fn a_missing_runtime_is_a_skip_unless_it_was_asked_for() {
    let folder = Folder::new();
    folder.write("input", "[0]");
    let run = |arguments: &[&str]| {
        let mut command = folder.command(arguments);
        command.env("PATH", "").env("XDG_CACHE_HOME", folder.path());
        crate::Run::from(command.output().unwrap())
    };
    run(&["oracles"])
        .exits(0)
        .prints("SKIP: cannot run `go`")
        .prints("install Node.js")
        .prints("raw_value");
    let report = run(&["check", "input", "--json"]).exits(0).json();
    assert_eq!(names(&report["skipped"]).len(), 31);
    assert!(!names(&report["oracles"]).contains(&"node/parse"));
    run(&["check", "input"])
        .exits(0)
        .prints("SKIP gson/tree")
        .prints("oracles skipped: 31");
    run(&["check", "input", "--oracle=node"])
        .exits(2)
        .notes("install Node.js");
    run(&["check", "input", "--require-all"])
        .exits(2)
        .notes("install Go");
}

#[cfg(unix)]
#[test]
fn require_all_asks_for_every_decoder_under_either_name() {
    let folder = Folder::new();
    folder.write("input", "[0]");
    let flags = ["--require-all", "--require-every-decoder"];
    for flags in [&flags[..1], &flags[1..], &flags] {
        // Without the libraries' descriptions, no adapter in C++ can be built.
        let mut command = folder.command(&[&["check", "input"], flags].concat());
        let run = Run::from(command.env("PKG_CONFIG_LIBDIR", "none").output().unwrap());
        run.exits(2).notes("cannot run");
    }
}

#[test]
fn a_first_run_says_what_it_compiles() {
    if !crate::is_installed("pkg-config") {
        return;
    }
    let folder = Folder::new();
    folder.write("input", "[0]");
    let run = || {
        let mut command = folder.command(&["check", "input", "--oracle=jansson"]);
        crate::Run::from(
            command
                .env("XDG_CACHE_HOME", folder.path())
                .output()
                .unwrap(),
        )
    };
    let first = run();
    if first.stderr.contains("`pkg-config` failed") {
        return crate::skip(&first.stderr);
    }
    first.exits(0).notes("compiling: the adapter for jansson");
    assert_eq!(run().exits(0).stderr, "");
}
