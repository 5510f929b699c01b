//! Each answer reaches the laws that it is held to.

use jsontally_scanner::Limits;

use super::*;
use crate::Law::{Adapter, Crash, Exact, Limit, Memory, Rule, Sound, Stable};
use crate::Outcome::{Accepted, Rejected, TimedOut};
use crate::decoders::Start;
use crate::laws::tests::WrongCheck;
use crate::{Answer, RustOracle};

fn judge(input: &str, outcomes: &[Outcome], subject: Option<u64>, effort: Effort) -> Judgement {
    judge_with(&Scanner, input, outcomes, subject, effort)
}

/// Of serde_json's tree, and of an adapter that has each of `outcomes`.
fn judge_with(
    counting: &dyn Counting,
    input: &str,
    outcomes: &[Outcome],
    subject: Option<u64>,
    effort: Effort,
) -> Judgement {
    let tree = RustOracle::named("serde_json/value").unwrap();
    let adapter = |it| OracleInfo {
        name: format!("cmd/{it}"),
        start: Start::Program,
        ..OracleInfo::default()
    };
    let oracles = [tree.info.clone()]
        .into_iter()
        .chain((1..=outcomes.len()).map(adapter));
    let answers = [tree.decode(input.as_bytes())]
        .into_iter()
        .chain(outcomes.iter().cloned().map(Answer::from));
    let row = Row {
        answers: answers.collect(),
        subject: subject.map(|it| (Dialect::Strict, it)),
    };
    let oracles = Vec::from_iter(oracles);
    Judgement::with(counting, &oracles, input.as_bytes(), &row, effort)
}

fn blamed(judgement: &Judgement) -> Vec<(Law, &str)> {
    let violations = judgement.violations.iter();
    Vec::from_iter(violations.map(|it| (it.law, it.oracle.as_deref().unwrap_or_default())))
}

#[test]
fn an_oracle_is_blamed_for_its_own_answer() {
    let outcomes = [Accepted(1), Accepted(2), Accepted(3), TimedOut];
    for effort in [Effort::Full, Effort::OneExperiment, Effort::OraclesOnly] {
        let expected = [(Sound, "cmd/3"), (Adapter, "cmd/1"), (Crash, "cmd/4")];
        assert_eq!(blamed(&judge("[0]", &outcomes, None, effort)), expected);
    }
    let rejects_plain_json = judge(r#"{"v":[0]}"#, &[Rejected(0)], None, Effort::Full);
    assert_eq!(blamed(&rejects_plain_json), [(Adapter, "cmd/1")]);
}

#[test]
fn behind_the_rules_an_oracle_is_held_to_its_reading_alone() {
    let outcomes = [Accepted(9), Rejected(0)];
    let judgement = judge("[0]", &outcomes, None, Effort::Agreement);
    assert_eq!(blamed(&judgement), [(Law::Agree, "cmd/2")]);
}

#[test]
fn the_count_on_trial_is_the_subjects_if_there_is_one() {
    let of = |count| judge("[0]", &[], Some(count), Effort::Full);
    assert_eq!(blamed(&of(1)), [(Sound, "serde_json/value"), (Exact, "")]);
    assert_eq!(blamed(&of(2)), []);
}

#[test]
fn a_law_counts_as_tested_only_if_it_had_something_to_judge() {
    let tested = |input, outcomes: &[_], subject, effort| {
        let tested = judge(input, outcomes, subject, effort).tested;
        Vec::from_iter(Law::ALL.iter().copied().filter(|&it| tested[it as usize]))
    };
    let all = [Sound, Exact, Rule, Stable, Limit, Memory, Adapter];
    assert_eq!(tested("[0]", &[Accepted(2)], None, Effort::Full), all);
    assert_eq!(
        tested("[0]", &[Rejected(0)], None, Effort::OraclesOnly),
        [Sound, Memory]
    );
    assert_eq!(tested("0", &[], None, Effort::OneExperiment), all[..6]);
    assert!(!tested("x", &[], None, Effort::Full).contains(&Exact));
    assert_eq!(tested("[0]", &[], Some(2), Effort::Full), [Sound, Exact]);
    assert_eq!(tested("x", &[], Some(2), Effort::Full), [Sound]);
}

#[test]
fn a_count_that_is_too_low_breaks_each_law_that_can_see_it() {
    let dense = format!("[{}0]", r#"{"":0},"#.repeat(200));
    let blind = |limits: Limits, input: &[u8]| match limits.dialect() {
        Dialect::Strict => limits.check(b"0"),
        _ => limits.check(input),
    };
    let laws = |effort| {
        let judgement = judge_with(&WrongCheck(blind), &dense, &[], None, effort);
        Vec::from_iter(judgement.violations.iter().map(|it| it.law))
    };
    assert_eq!(laws(Effort::Full), [Sound, Exact, Rule, Stable, Memory]);
    assert_eq!(laws(Effort::OneExperiment), [Sound, Exact, Memory]);
    assert_eq!(laws(Effort::OraclesOnly), [Sound, Memory]);
}

#[test]
fn a_counter_that_panics_breaks_the_rule() {
    let panics = |_, _: &[u8]| panic::resume_unwind(Box::new(()));
    for effort in [Effort::Full, Effort::OneExperiment, Effort::OraclesOnly] {
        let judgement = judge_with(&WrongCheck(panics), "[0]", &[], None, effort);
        assert_eq!(blamed(&judgement), [(Rule, "")]);
    }
}
