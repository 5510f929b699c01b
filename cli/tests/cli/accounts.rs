//! What each judge adds up, on a few files and with decoders that answer from a script.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::added::each;
use crate::{Folder, Run};

const CRASH: &str = "exit";
const HANG: &str = "exec sleep 60";

fn hex(text: &str) -> String {
    text.bytes().map(|it| format!("{it:02x}")).collect()
}

/// The flag for a decoder that runs a shell command for each of these inputs, and another for the rest.
fn scripted(script: &[(&str, &str)], otherwise: &str) -> String {
    let arm = |(input, action): &(&str, &str)| format!("{}) {action};;", hex(input));
    let arms = String::from_iter(script.iter().map(arm));
    format!("--oracle-cmd=echo 1; while read l; do case $l in {arms} *) {otherwise};; esac; done")
}

fn reading(value: &str) -> String {
    format!("echo ok 1 {}", hex(value))
}

/// Runs `jsontally` on a file for each of `inputs`.
fn run_on(folder: &Folder, inputs: &[&str], arguments: &[&str]) -> Run {
    let names = Vec::from_iter(inputs.iter().map(|it| format!("in{}", hex(it))));
    for (name, input) in names.iter().zip(inputs) {
        folder.write(name, input);
    }
    let names = Vec::from_iter(names.iter().map(String::as_str));
    folder.run(&[arguments, &["--json"], &names].concat())
}

fn check(script: &[(&str, &str)], otherwise: &str) -> Run {
    let inputs = Vec::from_iter(script.iter().map(|it| it.0));
    let decoder = scripted(script, otherwise);
    let arguments = ["check", "--oracle=cmd", "--timeout=1", &decoder];
    run_on(&Folder::new(), &inputs, &arguments)
}

fn fields<const N: usize>(object: &Value, names: [&str; N]) -> [Value; N] {
    names.map(|it| object[it].clone())
}

#[test]
fn of_check_have_each_outcome_once() {
    let script = [
        ("[1]", "echo ok 2"),
        ("6", "echo ok 1"),
        ("x", "echo ok 7"),
        ("y", "echo ok 5"),
        ("[2,", "echo rejected 2"),
        ("z", "echo rejected 0"),
        ("3", CRASH),
    ];
    let report = check(&script, "echo rejected 0").exits(1).json();
    let whole = fields(&report, ["inputs", "bytes", "valid", "broken"]);
    assert_eq!(whole, [7, 11, 3, 2]);
    assert_eq!(report["broken_by_law"], json!({"sound": 2}));
    let oracle = &report["oracles"][0];
    let outcomes = fields(oracle, ["accepted", "rejected", "crashed", "timed_out"]);
    assert_eq!(outcomes, [4, 2, 1, 0]);
    let built = fields(oracle, ["built_before_error", "values", "broken"]);
    assert_eq!(built, [1, 17, 2]);
    // A few files say nothing of the decoder as a whole.
    assert_eq!(report["decoders"], json!([]));
}

#[test]
fn of_check_blame_only_the_decoders_that_built_too_much() {
    let [first, second, third] = [1, 2, 3].map(|it| scripted(&[], &format!("echo ok {it}")));
    let arguments = ["check", "--oracle=cmd", &first, &second, &third];
    let report = run_on(&Folder::new(), &["0"], &arguments).exits(1).json();
    assert_eq!(each(&report["oracles"], "broken"), [0, 1, 1]);
    assert_eq!(each(&report["oracles"], "finished_trees_only"), [false; 3]);
    assert_eq!(report["broken_by_law"], json!({"sound": 1}));
    assert!(report["laws"].as_array().unwrap().contains(&json!("sound")));
}

#[test]
fn of_check_need_as_many_answers_as_failures() {
    let script = [
        ("0", "echo ok 1"),
        ("x", "echo rejected 0"),
        ("y", "echo rejected 0"),
        ("1", CRASH),
        ("2", CRASH),
        ("3", HANG),
    ];
    let errors = |script| check(script, "echo ok 2").json()["errors"].take();
    assert_eq!(errors(&script), json!([]));
    let most = "cmd/1 crashed or hung on 3 inputs, and answered only 2";
    assert_eq!(errors(&script[1..]), json!([most]));
    let all = "cmd/1 crashed or hung, and answered no input";
    assert_eq!(errors(&script[3..5]), json!([all]));
}

#[test]
fn of_check_need_a_decoder_that_builds_something() {
    let nothing = [("x", "echo rejected 0")];
    check(&nothing, "echo ok 3").exits(0);
    let idle = check(&nothing, "echo rejected 0").exits(1).json();
    assert_eq!(idle["idle"], json!(["cmd/1"]));
    let mute = check(&nothing, CRASH).exits(2);
    mute.notes("cmd/1 gives no answer about plain JSON");
}

#[test]
fn of_check_describe_each_decoder_after_the_probes() {
    let ways = ["--oracle=serde_json/value", "--oracle=serde_json/visitor"];
    let arguments = [&["check", "--cases=0", "--fail-on-crash"], &ways[..]].concat();
    let report = run_on(&Folder::new(), &[], &arguments).exits(0).json();
    assert_eq!(each(&report["decoders"], "decoder"), ["serde_json"]);
    assert_eq!(each(&report["decoders"], "bounded_by"), ["strict"]);
    let finished = each(&report["oracles"], "finished_trees_only");
    assert_eq!(finished, [true, false]);
    assert!(report["laws"].as_array().unwrap().contains(&json!("crash")));
    // The probes are not among the inputs.
    assert_eq!(fields(&report, ["inputs", "bytes", "valid"]), [0; 3]);
    assert_eq!(each(&report["oracles"], "accepted"), [0; 2]);
}

#[test]
fn of_check_behind_the_rules_need_a_value_of_each_decoder() {
    let behind_rules = |answer: &str, status| {
        let decoder = scripted(&[], answer);
        let arguments = ["check", "--refuse=ambiguous", "--oracle=cmd", &decoder];
        run_on(&Folder::new(), &["1"], &arguments).exits(status)
    };
    behind_rules(&reading("1"), 0);
    behind_rules(&reading("2"), 1);
    behind_rules("echo ok 1", 2)
        .notes("cmd/1 accepted in31 and reported no value")
        .notes("no value of cmd/1 was judged");
}

#[test]
fn of_diff_have_each_failure_and_each_comparison() {
    let one = reading("1");
    let steady = scripted(&[], &one);
    let failing = scripted(&[("2", CRASH), ("3", CRASH)], &one);
    let arguments = ["diff", "--oracle=cmd", &steady, &failing];
    let inputs = ["1", " 1", "1 ", "2", "3"];
    let report = run_on(&Folder::new(), &inputs, &arguments).exits(0).json();
    assert_eq!(fields(&report, ["inputs", "compared"]), [5, 3]);
    assert_eq!(each(&report["oracles"], "failures"), [0, 2]);
    let first = report["oracles"][1]["first_failure"].as_str().unwrap();
    assert!(first.ends_with(", on 2"), "{first}");
    assert_eq!(report["remedy"], Value::Null);
}

#[test]
fn of_diff_need_as_many_answers_as_failures() {
    let one = reading("1");
    let (steady, failing) = (scripted(&[], &one), scripted(&[("1", &one)], CRASH));
    let arguments = ["diff", "--oracle=cmd", &steady, &failing];
    run_on(&Folder::new(), &["1", "2", "3"], &arguments)
        .exits(2)
        .notes("cmd/2 crashed or hung on 2 inputs, and answered only 1");
}

#[test]
fn of_check_behind_the_rules_count_each_exception_and_no_typed_field() {
    let behind_rules = |inputs: &[&str], oracle| {
        let arguments = ["check", "--refuse=ambiguous", oracle];
        run_on(&Folder::new(), inputs, &arguments)
    };
    let missed = ["1.3436424411240123e-201", "[1.3436424411240123e-201]"];
    let report = behind_rules(&missed, "--oracle=serde_json/value")
        .exits(0)
        .json();
    assert_eq!(each(&report["waivers"], "matched"), [2]);
    behind_rules(&[r#"{"v":1}"#], "--oracle=serde_json/int")
        .exits(2)
        .notes("no value of serde_json was judged");
}

/// What `check` and `diff` both report: refusals, crashes, waivers and missing decoders.
fn assert_tells_of_the_run(command: &str) {
    let folder = Folder::new();
    let waiver = "[[waiver]]\ndecoder = 'jiter'\nlaw = 'crash'\nreason = 'known'";
    folder.write("config", waiver).write("input", "1");
    let failing = scripted(&[("2", CRASH)], &reading("1"));
    let mut arguments = vec![command, "--oracle=jiter/partial", "--oracle=cmd", &failing];
    let guarded = [&arguments[..], &["--refuse=ambiguous"]].concat();
    let report = run_on(&folder, &["1", "x", "y"], &guarded).exits(0).json();
    assert_eq!(fields(&report, ["inputs", "refused"]), [1, 2]);
    arguments.push("--config=config");
    let inputs = ["1", "2"];
    let report = run_on(&folder, &inputs, &arguments).exits(0).json();
    assert_eq!(each(&report["crashes"], "oracle"), ["cmd/1"]);
    assert_eq!(each(&report["waivers"], "reason"), ["known"]);
    arguments.push("--fail-on-crash");
    let report = run_on(&folder, &inputs, &arguments).exits(1).json();
    assert_eq!(each(&report["findings"], "law"), ["crash"]);
    assert_skips_node(&folder, &[command, "input"]);
}

fn assert_skips_node(folder: &Folder, arguments: &[&str]) {
    let mut alone = folder.command(&[arguments, &["--json"]].concat());
    alone.env("PATH", "").env("XDG_CACHE_HOME", folder.path());
    let report = Run::from(alone.output().unwrap()).json();
    assert!(each(&report["skipped"], "name").contains(&&json!("node/parse")));
}

/// The report of a second's fuzzing with seed 7.
fn fuzz(arguments: &[&str], status: i32) -> Value {
    let arguments = [&["fuzz", "--seed=7", "--seconds=1"], arguments].concat();
    run_on(&Folder::new(), &[], &arguments).exits(status).json()
}

#[test]
fn of_check_tell_of_the_run() {
    assert_tells_of_the_run("check");
    let subject = "while read l; do echo 1; done";
    let mut arguments = vec!["check", "--oracle=jiter/pull", "--dialect=strict"];
    arguments.extend(["--subject", subject]);
    let report = run_on(&Folder::new(), &["1"], &arguments).exits(0).json();
    assert_eq!(fields(&report, ["subject", "dialect"]), [subject, "strict"]);
    let backends = report["backends"].as_array().unwrap();
    assert_eq!(backends.last(), Some(&report["backend"]));
    assert_ne!(report["matrix"]["inputs_by_kind"], json!({}));
}

#[test]
fn of_check_when_fuzzing_spare_a_faulty_adapter_the_pairs() {
    let honest = fuzz(&["--oracle=jiter/pull"], 0);
    assert_eq!(honest["seed"], 7);
    assert!(honest["fuzzing"].is_object() && honest["probes"] != 0);
    let faulty = scripted(&[], "echo ok 0");
    let arguments = ["check", "--cases=0", "--oracle=cmd", &faulty];
    let report = run_on(&Folder::new(), &[], &arguments).exits(1).json();
    assert_eq!(report["probes"], honest["probes"]);
}

#[test]
fn of_diff_tell_of_the_run() {
    assert_tells_of_the_run("diff");
    let alone = ["diff", "--oracle=jiter/partial"];
    run_on(&Folder::new(), &["1"], &alone)
        .exits(2)
        .notes("it takes two oracles");
    let mute = scripted(&[], "echo ok 1");
    let report = run_on(
        &Folder::new(),
        &["1"],
        &[alone[0], alone[1], "--oracle=cmd", &mute],
    );
    let oracles = &report.exits(2).json()["oracles"];
    assert_eq!(each(oracles, "name"), ["jiter/partial", "cmd/1"]);
    assert_eq!(each(oracles, "acceptance_only"), [true; 2]);
    assert_ne!(oracles[0]["reads"], "");
}

#[test]
fn of_diff_call_new_only_the_pairs_that_the_baseline_lacks() {
    let folder = Folder::new();
    let diff = |values: &[&str], more: &[&str], status| {
        let decoders = Vec::from_iter(values.iter().map(|it| scripted(&[], &reading(it))));
        let decoders = Vec::from_iter(decoders.iter().map(String::as_str));
        let arguments = [&["diff", "--oracle=cmd"], more, &decoders].concat();
        run_on(&folder, &["1"], &arguments).exits(status).json()
    };
    let first = diff(&["1", "2"], &[], 1);
    let found = &first["differences"][0];
    let id = found["id"].as_str().unwrap();
    assert_eq!(id.split_once('/').unwrap().0, found["kind"]);
    assert_ne!(found["cause"], "");
    assert_eq!(found["examples"][0]["new_pairs"], json!([]));
    assert!(first["remedy"].is_object());

    folder.write("known", first.to_string());
    diff(&["1", "2"], &["--baseline=known"], 0);
    let wider = diff(&["1", "2", "1"], &["--baseline=known"], 1);
    let new = &wider["differences"][0]["examples"][0]["new_pairs"];
    assert_eq!(new, &json!([["cmd/2", "cmd/3"]]));
    // A file that was not read may hold any difference.
    diff(&["1", "2"], &["missing"], 2);
}

#[test]
fn of_diff_never_call_known_a_pair_that_comes_to_differ_on_plain_json() {
    let folder = Folder::new();
    let [one, two] = ["1", "2"].map(reading);
    let tiring = format!("if [ $tired ]; then {two}; else tired=1; {one}; fi");
    let decoders = [&one, &tiring].map(|it| scripted(&[], it));
    let diff = |more: &[&str]| {
        let arguments = [&["diff", "--oracle=cmd", &decoders[0], &decoders[1]], more].concat();
        run_on(&folder, &["1", "1"], &arguments).exits(1)
    };
    folder.write("known", diff(&[]).stdout);
    let again = diff(&["--baseline=known"]).json();
    assert_eq!(each(&again["differences"], "id"), ["number/earlier-input"]);
}

#[test]
fn of_diff_call_known_what_needs_an_earlier_input_and_hides_nothing() {
    let folder = Folder::new();
    let [seven, right, wrong] = ["7", "100.0", "2"].map(reading);
    let noting = format!("seen=1; {seven}");
    let swayed = format!("if [ $seen ]; then {wrong}; else {right}; fi");
    let decoders =
        [&right, &swayed].map(|it| scripted(&[("7", &noting), ("1e2", it)], "echo rejected 0"));
    let diff = |more: &[&str]| {
        let arguments = [&["diff", "--oracle=cmd", &decoders[0], &decoders[1]], more].concat();
        run_on(&folder, &["7", "1e2"], &arguments)
    };
    folder.write("known", diff(&[]).exits(1).stdout);
    let again = diff(&["--baseline=known"]).exits(0).json();
    assert_eq!(each(&again["differences"], "id"), ["number/earlier-input"]);
}

#[test]
fn of_diff_name_the_path_that_was_varied() {
    let oracles = ["--oracle=serde_json/value", "--oracle=jiter/partial"];
    let arguments = [&["diff", "--vary"], &oracles[..]].concat();
    let report = run_on(&Folder::new(), &[r#"{"a":1}"#], &arguments)
        .exits(1)
        .json();
    assert!(report["differences"][0]["at"][0].is_string());
}

#[test]
fn of_diff_end_fuzzing_early_only_for_a_difference_that_shows_again() {
    let with =
        |oracles: &[&str], status| fuzz(&[&["--diff", "--fail-fast"], oracles].concat(), status);
    let alike = with(
        &["--oracle=simd-json/owned", "--oracle=simd-json/borrowed"],
        0,
    );
    assert!(alike["fuzzing"].is_object() && alike["probes"] != 0);
    assert_eq!(alike["seed"], 7);

    let [one, two] = ["1", "2"].map(reading);
    let steady = scripted(&[], &one);
    let differing = with(&["--oracle=cmd", &steady, &scripted(&[], &two)], 1);
    assert_eq!(differing["inputs"], 0);
    let once = format!("if [ -e seen ]; then {one}; else : >seen; {two}; fi");
    let moody = with(
        &["--oracle=cmd", &steady, &steady, &scripted(&[], &once)],
        2,
    );
    assert_ne!(moody["inputs"], 0);
    assert_eq!(moody["errors"].as_array().unwrap().len(), 1);
}

#[test]
fn of_repro_clear_nothing_by_a_decoder_that_is_broken() {
    let folder = Folder::new();
    let decoder = scripted(&[], ". ./answer");
    let with = |answer: &str, arguments: &[&str]| {
        folder.write("answer", answer).write("input", "1");
        folder.run(&[arguments, &["--oracle=cmd", &decoder]].concat())
    };
    let found = with("echo ok 9", &["check", "input", "--json"]).json();
    let finding = found["findings"][0]["path"].as_str().unwrap();
    with("echo ok 9", &["repro", finding]).exits(1);
    let fixed = "case $l in 7b*) echo ok 3;; *) echo rejected 0;; esac";
    with(fixed, &["repro", finding]).exits(0);
    for file in [finding, "input"] {
        with("echo rejected 0", &["repro", file])
            .exits(2)
            .notes("cmd/1 builds nothing even from plain JSON");
    }
    with(
        &format!("[ $l = 31 ] && exit; {fixed}"),
        &["repro", "input"],
    )
    .exits(2)
    .notes("cmd/1 crashed or hung");
}

const TYPED: &str = "--oracle=serde_json/int";

#[test]
fn of_conform_pass_only_if_each_file_and_some_value_was_judged() {
    let conform = |inputs: &[&str], oracles: &[&str], status| {
        run_on(&Folder::new(), inputs, &[&["conform"], oracles].concat()).exits(status)
    };
    // Either way of the decoder will do.
    let both = [TYPED, "--oracle=serde_json/string"];
    let report = conform(&[r#"{"v":1}"#], &[TYPED], 0).json();
    assert_eq!(fields(&report, ["files", "faults"]), [1, 0]);
    assert_ne!(report["oracles"][0]["inputs"], 1);
    conform(&["[1]"], &both, 2).notes("reads a document like");
    let other = [TYPED, "--oracle=cmd", &scripted(&[], "echo what")];
    conform(&["[1]"], &other, 2).notes("no selected way of serde_json reads");
    conform(&[], &["--oracle=serde_json/stream"], 2).notes("no value of serde_json");
    conform(&[], &["--oracle=cmd", &scripted(&[], "echo what")], 2).notes("answered \"what\"");
}

#[test]
fn of_conform_have_each_fault_unless_it_is_known_or_did_not_show_again() {
    let folder = Folder::new();
    let conform = |answer: &str, more: &[&str]| {
        let decoder = scripted(&[], answer);
        run_on(
            &folder,
            &[],
            &[&["conform", "--oracle=cmd", &decoder], more].concat(),
        )
    };
    let first = conform("echo rejected 0", &[]).exits(1);
    assert_eq!(first.json()["faults"], 1);
    folder.write("known", first.stdout);
    let again = conform("echo rejected 0", &["--baseline=known"]).json();
    assert_eq!(each(&again["oracles"][0]["faults"], "new"), [false]);
    let once = "if [ -e seen ]; then echo ok 1; else : >seen; echo rejected 0; fi";
    conform(once, &[]).notes("but not again in a new process");
}

#[test]
fn of_conform_tell_of_the_run() {
    let report = fuzz(&["--conform", TYPED], 0);
    assert!(report["fuzzing"].is_object());

    let folder = Folder::new();
    folder.write(
        "config",
        "[[waiver]]\ndecoder = 'jiter'\nlaw = 'crash'\nreason = 'known'",
    );
    let report = run_on(&folder, &[], &["conform", TYPED, "--config=config"]).json();
    assert_eq!(each(&report["waivers"], "reason"), ["known"]);

    assert_skips_node(
        &folder,
        &["fuzz", "--conform", "--fail-fast", "--seconds=1"],
    );
}
