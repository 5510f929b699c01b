//! Inputs by oracles. It keeps a bounded number of rows, so a report of a million inputs stays small.

use std::collections::BTreeMap;

use jsontally_oracles::{Judgement, Outcome, excerpt};
use serde::Serialize;

use super::inputs::Input;
use crate::oracles::Described;

const ROWS_PER_KIND: u64 = 250;

/// What is notable about an input, most notable first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    /// It breaks a law.
    Broken,
    /// An oracle crashed or hung on it.
    Crashed,
    /// One decoder accepts it in some way, and another in none.
    Disagree,
    Agree,
}

#[derive(Serialize)]
struct Row {
    kind: Kind,
    name: String,
    excerpt: String,
    /// By dialect, or the subject's alone.
    counts: BTreeMap<&'static str, u64>,
    hazard: Option<String>,
    /// `ok N`, `rejected N`, `unsupported`, `crashed` or `timed-out`, in the order of the oracles.
    cells: Vec<String>,
    /// The oracles that built more than the count.
    undercounted: Vec<String>,
    laws: Vec<&'static str>,
}

#[derive(Default, Serialize)]
pub struct Matrix {
    /// All inputs, whether or not their rows were kept.
    inputs_by_kind: BTreeMap<Kind, u64>,
    rows: Vec<Row>,
}

impl Matrix {
    pub fn add(&mut self, input: &Input, judgement: &Judgement, oracles: &[Described]) {
        let kind = Kind::of(judgement, oracles);
        let seen = self.inputs_by_kind.entry(kind).or_default();
        *seen += 1;
        if *seen > ROWS_PER_KIND {
            return;
        }
        let tallies = judgement.tallies.iter();
        let violations = judgement.violations.iter();
        let mut laws: Vec<_> = violations.clone().map(|it| it.law.name()).collect();
        laws.dedup();
        let row = Row {
            kind,
            name: input.name.clone(),
            excerpt: excerpt(&input.bytes),
            counts: match judgement.subject {
                Some(count) => [("subject", count)].into(),
                None => tallies
                    .clone()
                    .map(|(dialect, tally)| (dialect.name(), tally.values))
                    .collect(),
            },
            hazard: tallies
                .filter_map(|(_, tally)| tally.hazard)
                .next()
                .map(|it| format!("{} at {}", it.kind, it.offset)),
            cells: judgement.outcomes.iter().map(cell).collect(),
            undercounted: violations.filter_map(|it| it.oracle.clone()).collect(),
            laws,
        };
        let place = self.rows.partition_point(|row| row.kind <= kind);
        self.rows.insert(place, row);
    }
}

impl Kind {
    fn of(judgement: &Judgement, oracles: &[Described]) -> Self {
        if !judgement.violations.is_empty() {
            return Self::Broken;
        }
        // A struct rejects every array, so it is decoders that are compared and not their ways.
        let mut accepts = BTreeMap::<&str, bool>::new();
        for (outcome, oracle) in judgement.outcomes.iter().zip(oracles) {
            match outcome {
                Outcome::Crashed(_) | Outcome::TimedOut => return Self::Crashed,
                Outcome::Unsupported(_) => {}
                _ => {
                    *accepts.entry(&oracle.decoder).or_default() |=
                        matches!(outcome, Outcome::Accepted(_))
                }
            }
        }
        match accepts.values().min() == accepts.values().max() {
            true => Self::Agree,
            false => Self::Disagree,
        }
    }
}

fn cell(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Accepted(built) => format!("ok {built}"),
        Outcome::Rejected(built) => format!("rejected {built}"),
        Outcome::Crashed(_) => "crashed".to_owned(),
        Outcome::TimedOut => "timed-out".to_owned(),
        _ => "unsupported".to_owned(),
    }
}
