//! A run whose decoders crash, hang, dawdle or break the protocol.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::added::each;
use crate::{Folder, Run};

#[test]
fn a_decoder_that_fails_on_many_probes_gives_a_finding_and_the_run_goes_on() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    // A crash is cheap, so no input is left out for one.
    for (failure, errors) in [("crash", 0), ("hang", 1)] {
        let quirk = format!("{failure}=%5Cudc value=Zq");
        let check = [
            "check",
            "--json",
            "--cases=50",
            "--fail-on-crash",
            "--timeout=1",
        ];
        let report = folder.against(&[&quirk], &check).exits(1).json();
        assert_eq!(each(&report["findings"], "law")[..2], ["crash", "sound"]);
        assert_eq!(report["findings"][0]["excerpt"], r"\udc");
        assert_eq!(report["errors"].as_array().unwrap().len(), errors);
        folder.paste(&report["findings"][0]["command"]).exits(1);
    }
}

#[test]
fn a_run_that_leaves_inputs_out_does_not_pass_and_leaves_out_no_file() {
    let folder = Folder::new();
    let script =
        "--oracle-cmd=echo v1; while read l; do case $l in *22*) exit;; *) echo ok 1;; esac; done";
    let run = folder.run(&[
        "diff",
        "--oracle=cmd",
        script,
        script,
        "--allow-acceptance-only",
    ]);
    run.exits(2)
        .notes("cmd/1 kept crashing or hanging, so it was not given");

    for number in 10..50 {
        folder.write(format!("in/{number}"), format!("\"{number}\""));
    }
    folder.write("in/last", "0");
    let run = folder.run(&["check", "in", "--json", "--oracle=cmd", script]);
    let oracle = &run.exits(2).json()["oracles"][0];
    assert_eq!([&oracle["crashed"], &oracle["accepted"]], [40, 1]);
}

#[test]
fn a_decoder_that_fails_on_most_files_does_not_pass() {
    let folder = Folder::new();
    let script = "--oracle-cmd=echo v1; while read l; do [ $l = 37 ] && exit; echo ok 1; done";
    let check = ["check", "in", "--oracle=cmd", script];
    folder.write("in/a", "0").write("in/b", "7");
    folder.write("in/c", "7").write("in/d", "1");
    folder.run(&check).exits(0);
    (folder.write("in/d", "7").run(&check).exits(2))
        .notes("cmd/1 crashed or hung on 3 inputs, and answered only 1");
}

#[test]
fn one_file_that_hangs_a_decoder_leaves_the_others_compared() {
    let Some(folder) = Folder::with_decoder() else {
        return;
    };
    for (name, input) in [
        ("a", "1"),
        ("b", r#"[7,1.5,"A",null,-1,NaN,{}]"#),
        ("c", "2"),
        ("d", "[X]"),
        ("e", "3"),
    ] {
        folder.write(format!("in/{name}"), input);
    }
    let diff = [
        "diff",
        "in",
        "--json",
        "--timeout=1",
        "--html=page.html",
        "--oracle=jiter",
        "--allow-acceptance-only",
    ];
    let report = folder.against(&["hang=7 value=X"], &diff).exits(1).json();
    assert!(crate::diff::ids(&report).contains(&"acceptance/bare-word"));
    assert_eq!(each(&report["oracles"], "failures").last().unwrap(), &1);
    folder.paste(&report["crashes"][0]["command"]).exits(1);
    assert!(read(&folder, "page.html").contains("It gave no answer in time."));

    folder.write("in/b", "[1,7]").write("in/d", "4");
    folder.against(&["crash=7"], &diff).exits(0);
    let run = folder.against(&["crash=7"], &[&diff[..], &["--fail-on-crash"]].concat());
    assert_eq!(run.exits(1).json()["findings"][0]["excerpt"], "7");
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

const REPORTS: [&str; 3] = [
    "--html=page.html",
    "--junit=junit.xml",
    "--sarif=report.sarif",
];

/// A folder with the reports of a run that passed.
fn after_a_pass() -> Folder {
    let folder = Folder::new();
    let check = [&["check", "input", "--oracle=jiter"][..], &REPORTS].concat();
    folder.write("input", "[0]").run(&check).exits(0);
    let year = chrono::Utc::now().format("%Y-%m-").to_string();
    for (name, field) in [
        ("page.html", "<time>"),
        ("junit.xml", "timestamp=\""),
        ("report.sarif", "\"startTimeUtc\": \""),
    ] {
        assert!(
            read(&folder, name).contains(&format!("{field}{year}")),
            "{name}"
        );
    }
    folder
}

#[track_caller]
fn assert_reports_say_error(folder: &Folder, cause: &str) {
    let verdicts = [
        "<title>jsontally: ERROR",
        "<error ",
        r#""executionSuccessful": false"#,
    ];
    for (name, verdict) in ["page.html", "junit.xml", "report.sarif"]
        .into_iter()
        .zip(verdicts)
    {
        let report = read(folder, name);
        assert!(
            report.contains(verdict) && report.contains(cause),
            "{report}"
        );
    }
}

#[test]
fn no_report_is_left_from_an_earlier_run() {
    for (more, cause) in [
        (
            "--oracle-cmd=echo v1; while read l; do echo maybe; done",
            "answered",
        ),
        ("--oracle=yaml", "there is no oracle"),
        ("--config=absent", "cannot use absent"),
        ("--timeout=soon", "invalid value"),
    ] {
        let folder = after_a_pass();
        folder
            .run(&[&["check", "input", "--oracle=jiter", more][..], &REPORTS].concat())
            .exits(2);
        assert_reports_say_error(&folder, cause);
        for arguments in [
            &["diff", "input", "--oracle=jiter", more, REPORTS[0]][..],
            &["report", "input", REPORTS[0]],
        ] {
            folder
                .write("page.html", "<title>jsontally: PASS</title>")
                .run(arguments)
                .exits(2);
            assert!(read(&folder, "page.html").contains("<title>jsontally: ERROR"));
        }
    }
}

#[test]
fn a_report_replaces_no_input_and_no_log() {
    let folder = Folder::new();
    folder.write("input", "[0]").write("log", "before\n");
    for reports in [
        &["--html=./input"][..],
        &["--html=a", "--junit=a"],
        &["--html=input", "--jobs=0"],
    ] {
        folder
            .run(&[&["check", "input", "--oracle=jiter"], reports].concat())
            .exits(2);
        assert_eq!(read(&folder, "input"), "[0]");
    }
    folder
        .paste(&"jsontally check input --oracle=jiter --junit /dev/stdout >> log".into())
        .exits(0);
    let log = read(&folder, "log");
    assert!(
        log.starts_with("before\n") && log.contains("PASS") && log.matches("<?xml").count() == 1,
        "{log}"
    );
}

#[test]
fn a_slow_run_shows_progress_and_leaves_no_pass_when_it_is_killed() {
    let folder = after_a_pass();
    let slow = "--oracle-cmd=echo v1; while read l; do sleep 1; echo rejected 0; done";
    let mut check = folder.command(&[&["check", "--oracle=cmd", slow][..], &REPORTS].concat());
    let mut check = check.stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(check.stderr.take().unwrap()).lines().next();
    check.kill().unwrap();
    check.wait().unwrap();
    let line = line.unwrap().unwrap();
    assert!(
        line.starts_with("check: ") && !line.contains("processes: 0"),
        "{line}"
    );
    assert_reports_say_error(&folder, "this run has not ended");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_gets_a_message() {
    let folder = after_a_pass();
    folder.write("input", format!("[{}0]", r#"{"":0},"#.repeat(1_000_000)));
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        r#"ulimit -v 400000; exec "$0" "$@""#,
        env!("CARGO_BIN_EXE_jsontally"),
    ]);
    limited
        .args(["check", "input", "--oracle=serde_json/value", "--jobs=1"])
        .args(REPORTS);
    Run::from(limited.current_dir(folder.path()).output().unwrap())
        .exits(2)
        .notes("error: out of memory");
    assert_reports_say_error(&folder, "ran out of memory");
}

#[test]
fn sarif_gives_every_result_a_location_and_every_rule_its_help() {
    let folder = Folder::new();
    let idle = "--oracle-cmd=echo v1; while read l; do echo rejected 0; done";
    folder
        .write("input", "[0]")
        .run(&["check", "input", "--oracle=cmd", idle, REPORTS[2]])
        .exits(1);
    let run = &read(&folder, "report.sarif").parse::<Value>().unwrap()["runs"][0];
    let location = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "report.sarif");
    let rules = &run["tool"]["driver"]["rules"];
    assert!(each(rules, "id").contains(&&run["results"][0]["ruleId"]));
    for text in each(rules, "help")
        .into_iter()
        .chain(each(rules, "fullDescription"))
    {
        assert!(text["text"].as_str().unwrap().ends_with('.'), "{text}");
    }
}

#[test]
fn the_last_line_tells_what_broke_from_what_was_tried() {
    let folder = Folder::new();
    folder.write("in/a", "0").write("in/b", "[0,");
    let run = folder.run(&[
        "check",
        "in",
        "--oracle=jiter/pull",
        "--subject=while read l; do echo 1; done",
    ]);
    run.exits(1).prints(
        "FAIL a law is broken on 1 input, sound on 1; tried 2 inputs (1 valid) and 0 probes \
         against 1 oracle of 1 decoder; tested the subject for sound, exact;",
    );
}

#[test]
fn no_report_takes_the_place_of_a_file_that_the_command_reads() {
    let folder = Folder::new();
    let input = r#"["jsontally"]"#;
    folder.write("in/mine.json", input);
    let mine = folder.path().join("in/mine.json");
    for command in [
        "check in/mine.json --junit",
        "check in --html",
        "check --config in/mine.json --sarif",
        "diff in --html",
        "diff --baseline in/mine.json --html",
        "fuzz --seconds=1 --corpus in --html",
        "report in/mine.json --html",
        "report in/mine.json --markdown",
    ] {
        let arguments = Vec::from_iter(command.split(' ').chain(["./in/mine.json"]));
        folder.run(&arguments).exits(2).notes("is also an input");
        assert_eq!(fs::read_to_string(&mine).unwrap(), input, "{command}");
    }
    // A job that checks its own folder runs again over its earlier reports.
    let again = "check in --oracle=serde_json --html=in/a --junit=in/b --sarif=in/c";
    for _ in 0..2 {
        folder.run(&Vec::from_iter(again.split(' '))).exits(0);
    }
}

#[test]
fn a_crash_that_needs_values_replays_with_them() {
    let adapter = "--oracle-cmd=echo 1; while read l; do \
                   [ $l$JSONTALLY_VALUES = 321 ] && exit 3; echo ok 1 $l; done";
    let folder = Folder::new();
    folder.write("in/1", "1").write("in/2", "2");
    let diff = [
        "diff",
        "in",
        adapter,
        "--oracle=cmd",
        "--oracle=reference",
        "--json",
    ];
    let report = folder.run(&diff).json();
    let replay = folder.paste(&report["crashes"][0]["command"]);
    replay.exits(1).prints("exit status: 3");
}
