//! A harness that cannot fail is worth nothing: these counters and oracles are wrong on purpose.

use jsontally_oracles::{
    Claim, Harness, Law, Oracle, OracleInfo, Outcome, generate, laws, recognise, rust_oracles,
};
use jsontally_scanner::Dialect::{self, Lenient, Strict};

fn claim(dialect: Dialect, count: u64) -> Claim {
    Claim::Subject { dialect, count }
}

/// Requires that under every seed, one of the first inputs shows that `subject` breaks `law`.
fn assert_exposed(law: Law, subject: fn(&[u8]) -> u64) {
    let mut harness = Harness::new(rust_oracles());
    for seed in 0..5 {
        let exposed = generate::seeded(seed).take(5_000).any(|input| {
            let verdict = harness.judge(&input, claim(Strict, subject(&input)));
            verdict.violations.iter().any(|broken| broken.law == law)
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
    let mut harness = Harness::new(rust_oracles());
    assert_eq!(harness.judge(b"[0,0,", claim(Strict, 3)).violations, []);
    let violations = harness.judge(b"[0,0,", claim(Strict, 2)).violations;
    let broken = violations.first().expect("a decoder builds 3");
    assert_eq!((broken.law, broken.count), (Law::Sound, 2));
    assert_eq!(broken.built, Some(3));

    assert!(harness.recheck(broken, b"[0", claim(Strict, 1)).is_some());
    assert_eq!(harness.recheck(broken, b"[0", claim(Strict, 2)), None);
    assert_eq!(harness.recheck(broken, b"[0", Claim::Ours), None);
}

#[test]
fn a_dialect_answers_for_its_own_oracles() {
    let mut harness = Harness::new(rust_oracles());
    assert_eq!(harness.judge(b"['a']", claim(Strict, 1)).violations, []);
    assert_ne!(harness.judge(b"['a']", claim(Lenient, 1)).violations, []);
    assert_ne!(harness.judge(b"00", claim(Lenient, 1)).violations, []);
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

struct Scripted(OracleInfo, std::vec::IntoIter<Outcome>);

impl Oracle for Scripted {
    fn info(&self) -> &OracleInfo {
        &self.0
    }

    fn decode(&mut self, _: &[u8]) -> Outcome {
        self.1.next().unwrap()
    }
}

fn after_outcomes(outcomes: Vec<Outcome>) -> Harness {
    let inputs = outcomes.len();
    let oracle = Scripted(rust_oracles()[0].info().clone(), outcomes.into_iter());
    let mut harness = Harness::new(vec![Box::new(oracle)]);
    for _ in 0..inputs {
        harness.judge(b"[0,0]", Claim::Ours);
    }
    harness
}

#[test]
fn an_oracle_that_builds_nothing_is_named() {
    use Outcome::{Accepted, Rejected, TimedOut};
    let idle = |outcomes| after_outcomes(outcomes).idle_oracles().count();
    assert_eq!(idle(vec![Accepted(0), Rejected(0), TimedOut]), 1);
    assert_eq!(idle(vec![Accepted(0), Rejected(1)]), 0);
}

#[test]
fn statistics_tell_outcomes_apart() {
    use Outcome::{Accepted, Crashed, Rejected};
    let harness = after_outcomes(vec![
        Accepted(3),
        Rejected(0),
        Rejected(2),
        Crashed("".into()),
    ]);
    let (_, seen) = harness.statistics().next().unwrap();
    let rejected = (seen.rejected, seen.built_before_error);
    assert_eq!((seen.accepted, rejected, seen.crashed), (1, (2, 1), 1));
    assert_eq!(seen.values, 5);
}
