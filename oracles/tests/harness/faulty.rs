//! A harness that cannot fail is worth nothing: these counters and oracles are wrong on purpose.

use jsontally_oracles::inputs::generate;
use jsontally_oracles::laws::{self, Effort, recognise};
use jsontally_oracles::{Law, Violation};
use jsontally_scanner::Dialect::{self, Lenient, Strict};

fn broken(input: &[u8], dialect: Dialect, count: u64) -> Vec<Violation> {
    crate::judge(input, Some((dialect, count)), Effort::Full)
        .1
        .violations
}

/// Requires that under every seed, one of the first inputs shows that `subject` breaks `law`.
fn assert_exposed(law: Law, subject: fn(&[u8]) -> u64) {
    for seed in 0..5 {
        let mut inputs = generate::seeded(seed).take(5_000);
        let exposed = inputs.any(|it| {
            broken(&it, Strict, subject(&it))
                .iter()
                .any(|it| it.law == law)
        });
        assert!(exposed, "seed {seed}");
    }
}

fn count_after_replacing(input: &[u8], from: &str, to: &str) -> u64 {
    jsontally_scanner::count(String::from_utf8_lossy(input).replace(from, to).as_bytes())
}

#[test]
fn giving_up_on_malformed_input_is_exposed() {
    assert_exposed(Law::Sound, |input| {
        let end = recognise(input).map_or_else(|invalid| invalid.offset, |_| input.len());
        jsontally_scanner::count(&input[..end])
    });
}

#[test]
fn looking_ahead_for_a_colon_is_exposed() {
    // It differs from the rule where a name has no value.
    assert_exposed(Law::Sound, |input| {
        jsontally_scanner::count(input).saturating_sub(input.ends_with(b"\":").into())
    });
}

#[test]
fn reading_two_zeros_as_one_value_is_exposed() {
    assert_exposed(Law::Sound, |input| count_after_replacing(input, "00", "10"));
}

#[test]
fn ignoring_escaped_quotes_is_exposed() {
    assert_exposed(Law::Exact, |input| {
        count_after_replacing(input, "\\\"", "_\"")
    });
}

#[test]
fn each_missing_hazard_is_exposed() {
    assert_exposed(Law::Sound, |input| {
        count_after_replacing(input, "\\u", "\\n")
    });
    assert_exposed(Law::Sound, |input| count_after_replacing(input, "$", "_"));
    assert_exposed(Law::Sound, |input| match input.strip_prefix(b"{\\\"") {
        Some(rest) => 1 + jsontally_scanner::count(rest),
        None => jsontally_scanner::count(input),
    });
}

#[test]
fn one_value_too_few_breaks_sound() {
    assert_eq!(broken(b"[0,0,", Strict, 3), []);
    let violations = broken(b"[0,0,", Strict, 2);
    let first = violations.first().expect("a decoder builds 3");
    assert_eq!(
        (first.law, first.count, first.built),
        (Law::Sound, 2, Some(3))
    );
}

#[test]
fn a_dialect_answers_for_its_own_oracles() {
    assert_eq!(broken(b"['a']", Strict, 1), []);
    assert_ne!(broken(b"['a']", Lenient, 1), []);
    assert_ne!(broken(b"00", Lenient, 1), []);
}

#[test]
fn one_value_more_or_less_breaks_exact() {
    let holds = |input: &[u8], count| laws::exact(input, Strict, count).is_ok();
    assert_eq!([1, 2, 3].map(|it| holds(b"[0]", it)), [false, true, false]);
    let reserved = br#"{"$serde_json::private::RawValue":0}"#;
    assert_eq!([1, 2, 3].map(|it| holds(reserved, it)), [false, true, true]);
}

#[test]
fn another_count_or_hazard_breaks_the_rule() {
    let holds = |input, counted| laws::rule(input, Strict, laws::tally(counted, Strict)).is_ok();
    assert!(!holds(b":0:0", b"0"));
    assert!(!holds(b":0:0", b"0 0 0"));
    assert!(!holds(b"\0", b"0"));
    assert!(holds(b"1.5.5", b"0") && holds(b"1.5.5", b"0 0") && !holds(b"1.5.5", b"0 0 0"));
}

/// Checks one input for each of `answers` against an adapter that gives those, and then the last.
#[cfg(unix)]
fn after_answers(answers: &str) -> jsontally_report::check::Check {
    use jsontally_oracles::inputs::Input;
    use jsontally_oracles::{Plan, Selection, Settings, check};
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "echo 1; for it in {answers}; do read l; echo $it; done; while read l; do echo $it; done"
    );
    let settings = Settings {
        fail_fast: false,
        selection: Selection {
            oracles: vec!["cmd".into()],
            oracle_commands: vec![script],
            ..Selection::default()
        },
        fail_on_crash: false,
        sweep_all: false,
        folder: folder.path().into(),
        replay_command: Box::new(|_, _, _| String::new()),
    };
    let inputs = answers
        .split("' '")
        .map(|_| Ok(Input::file("a".into(), "x 0 0 0".into())));
    check(&settings, Plan::Files(Box::new(inputs))).unwrap()
}

#[cfg(unix)]
#[test]
fn an_oracle_that_builds_nothing_is_named() {
    assert_eq!(after_answers("'ok 0' 'rejected 0'").idle, ["cmd/1"]);
    assert_eq!(after_answers("'rejected 1' 'ok 0'").idle, [""; 0]);
}

#[cfg(unix)]
#[test]
fn totals_tell_outcomes_apart() {
    let seen = &after_answers("'ok 3' 'rejected 0' 'rejected 2'").oracles[0];
    let totals = [
        seen.accepted,
        seen.rejected,
        seen.built_before_error,
        seen.values,
    ];
    assert_eq!(totals, [1, 2, 1, 5]);
}
