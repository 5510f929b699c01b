//! Every law, on one input and the answers about it.

use std::panic::{self, AssertUnwindSafe};

use jsontally_scanner::{Dialect, Tally};

use super::adapter::Owed;
use super::{Counting, Law, Scanner, Valid, Violation, recognise};
use crate::{Exception, OracleInfo, Outcome, Row, agree};

/// How hard jsontally's counter is tried by the laws that need no decoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// On every back end, with several splits and limits.
    Full,
    /// On one back end, split and limit, which the input chooses.
    OneExperiment,
    /// Not at all.
    OraclesOnly,
    /// Not at all, and the oracles' values are held to [`Law::Agree`] in the place of their counts.
    Agreement,
}

/// What the laws make of one input.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// jsontally's result in each dialect, unless it panicked.
    pub tallies: Option<[(Dialect, Tally); 2]>,
    /// What the input holds, if it is valid JSON.
    pub held: Option<Valid>,
    /// The laws that the input breaks, `crash` among them.
    pub violations: Vec<Violation>,
    /// Those without which it would break [`Law::Agree`].
    pub(super) exceptions: Vec<&'static Exception>,
    /// Whether each law had something to judge.
    pub(super) tested: [bool; Law::ALL.len()],
}

impl Judgement {
    /// The count on trial is the subject's if `row` has one, and otherwise ours in both dialects.
    pub fn of(oracles: &[OracleInfo], input: &[u8], row: &Row, effort: Effort) -> Self {
        Self::with(&Scanner, oracles, input, row, effort)
    }

    fn with(
        counting: &dyn Counting,
        oracles: &[OracleInfo],
        input: &[u8],
        row: &Row,
        effort: Effort,
    ) -> Self {
        let mut judgement = Self {
            tallies: super::tallies(counting, input),
            held: recognise(input).ok(),
            violations: crashes(oracles, row),
            exceptions: Vec::new(),
            tested: Default::default(),
        };
        if effort == Effort::Agreement {
            judgement.hold_values(oracles, input, row);
        } else {
            judgement.hold_oracles(oracles, input, row);
            judgement.hold_counter(counting, input, row, effort);
        }
        judgement.violations.sort_by_key(|it| it.law);
        judgement
    }

    fn hold_values(&mut self, oracles: &[OracleInfo], input: &[u8], row: &Row) {
        let answers = oracles.iter().zip(&row.answers);
        for (oracle, answer) in
            answers.filter(|it| !matches!(it.1.outcome, Outcome::Unsupported(_)))
        {
            let verdict = agree::judge(oracle, input, answer).map(|it| self.exceptions.extend(it));
            self.note(Law::Agree, verdict);
        }
    }

    fn hold_oracles(&mut self, oracles: &[OracleInfo], input: &[u8], row: &Row) {
        let ours = self
            .tallies
            .map(|all| all.map(|(it, tally)| (it, tally.values)));
        let counts: &[_] = match (&row.subject, &ours) {
            (None, Some(ours)) => ours,
            (subject, _) => subject.as_slice(),
        };
        let owed = Owed::of(input, self.held);
        let answers = oracles.iter().zip(&row.answers);
        for (oracle, answer) in answers.filter(|(_, it)| it.outcome.built().is_some()) {
            self.note(Law::Sound, super::sound(counts, oracle, &answer.outcome));
            if let (Some(heap), Some(ours), None) = (answer.heap, &ours, row.subject) {
                self.note(Law::Memory, super::memory(ours, oracle, input, heap));
            }
            if Owed::is_owed_by(oracle) {
                let result = owed.judge(oracle, &answer.outcome);
                if result.is_err() || matches!(answer.outcome, Outcome::Accepted(_)) {
                    self.note(Law::Adapter, result);
                }
            }
        }
    }

    fn hold_counter(&mut self, counting: &dyn Counting, input: &[u8], row: &Row, effort: Effort) {
        let laws = match (row.subject, effort) {
            (Some((dialect, count)), _) => {
                if let Some(held) = self.held {
                    self.note(Law::Exact, super::counts_what_is_held(held, dialect, count));
                }
                return;
            }
            (None, Effort::OraclesOnly) if self.tallies.is_some() => return,
            (None, Effort::OneExperiment) => super::one_experiment_each,
            (None, _) => super::in_full,
        };
        let broken = panic::catch_unwind(AssertUnwindSafe(|| laws(counting, input)));
        for law in super::WITHOUT_ORACLES {
            self.tested[law as usize] = law != Law::Exact || self.held.is_some();
        }
        self.violations.extend(broken.unwrap_or_else(|_| {
            let detail = "the counter, or a law on its way, panicked".into();
            vec![Violation::new(Law::Rule, Dialect::Strict, 0, detail)]
        }));
    }

    fn note(&mut self, law: Law, result: Result<(), Violation>) {
        self.tested[law as usize] = true;
        self.violations.extend(result.err());
    }
}

/// The law `crash`, which any judge can hold its oracles to.
pub(crate) fn crashes(oracles: &[OracleInfo], row: &Row) -> Vec<Violation> {
    let answers = oracles.iter().zip(row.outcomes());
    Vec::from_iter(
        answers.filter_map(|(it, outcome)| Some(Violation::by(it, Law::Crash, outcome.failure()?))),
    )
}

#[cfg(test)]
mod tests;
