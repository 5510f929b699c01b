//! Inputs by oracles. It keeps a bounded number of rows, so a report of a million inputs stays small.

use std::collections::BTreeMap;

use jsontally_report::check::{Matrix, Row as Shown, RowKind};

use super::Judgement;
use crate::findings::{Kind, Store, kind_of};
use crate::inputs::Input;
use crate::text::excerpt;
use crate::{OracleInfo, Outcome, Row};

const ROWS_PER_KIND: u64 = 250;

#[derive(Default)]
pub(super) struct Rows {
    inputs_by_kind: BTreeMap<RowKind, u64>,
    /// Each with its faults, whose findings come later.
    kept: Vec<(Shown, Vec<Kind>)>,
}

impl Rows {
    /// Of the probes, only those that went wrong have a row.
    pub(super) fn add(
        &mut self,
        input: &Input,
        row: &Row,
        judgement: &Judgement,
        oracles: &[OracleInfo],
    ) {
        let kind = match () {
            () if !judgement.violations.is_empty() => RowKind::Broken,
            () if row.outcomes().any(|it| it.failure().is_some()) => RowKind::Crashed,
            () if input.purpose().is_some() => return,
            () if decoders_disagree(row, oracles) => RowKind::Disagree,
            () => RowKind::Agree,
        };
        let seen = self.inputs_by_kind.entry(kind).or_default();
        *seen += 1;
        if *seen <= ROWS_PER_KIND {
            let broken = judgement.violations.iter();
            let faults = broken.map(|it| kind_of(it, &input.bytes)).collect();
            self.kept.push((shown(kind, input, row, judgement), faults));
        }
    }

    pub(super) fn into_matrix(mut self, store: &Store) -> Matrix {
        self.kept.sort_by_key(|(row, _)| row.kind);
        let linked = |(mut row, faults): (Shown, Vec<Kind>)| {
            row.findings = (faults.iter().filter_map(|it| store.name_of(it)).cloned()).collect();
            row.findings.sort();
            row.findings.dedup();
            row
        };
        Matrix {
            inputs_by_kind: self.inputs_by_kind,
            rows: self.kept.into_iter().map(linked).collect(),
        }
    }
}

fn shown(kind: RowKind, input: &Input, row: &Row, judgement: &Judgement) -> Shown {
    let (tallies, violations) = (
        judgement.tallies.iter().flatten(),
        judgement.violations.iter(),
    );
    let mut laws: Vec<_> = violations.clone().map(|it| it.law.to_string()).collect();
    laws.dedup();
    let hazard = tallies.clone().find_map(|(_, tally)| tally.hazard);
    let undercounts = violations.filter(|it| it.law.is_about_the_count());
    Shown {
        kind,
        name: input.to_string(),
        excerpt: excerpt(&input.bytes),
        counts: match row.subject {
            Some((_, count)) => [("subject".into(), count)].into(),
            None => (tallies.map(|(dialect, tally)| (dialect.to_string(), tally.values))).collect(),
        },
        held: judgement.held.map(|held| held.values),
        hazard: hazard.map(|it| format!("{} at {}", it.kind, it.offset)),
        cells: row.outcomes().map(cell).collect(),
        undercounted: undercounts.filter_map(|it| it.oracle.clone()).collect(),
        laws,
        findings: Vec::new(),
    }
}

/// A struct rejects every array, so it is decoders that are compared and not their ways.
fn decoders_disagree(row: &Row, oracles: &[OracleInfo]) -> bool {
    let mut rest = &row.answers[..];
    let (mut one_accepts, mut one_rejects) = (false, false);
    for ways in oracles.chunk_by(|a, b| a.decoder == b.decoder) {
        let answers = rest.split_off(..ways.len()).unwrap_or_default();
        let accepts = answers
            .iter()
            .any(|it| matches!(it.outcome, Outcome::Accepted(_)));
        one_accepts |= accepts;
        one_rejects |= !accepts && answers.iter().any(|it| it.outcome.built().is_some());
    }
    one_accepts && one_rejects
}

fn cell(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Accepted(built) => format!("ok {built}"),
        Outcome::Rejected(built) => format!("rejected {built}"),
        Outcome::Crashed(_) => "crashed".to_owned(),
        Outcome::TimedOut => "timed-out".to_owned(),
        Outcome::Unsupported(_) => "unsupported".to_owned(),
    }
}
