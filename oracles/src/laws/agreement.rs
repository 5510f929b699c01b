//! The judge of `check --refuse` and `fuzz --refuse`: holds the decoders to the law `agree`.

use std::collections::BTreeMap;

use jsontally_report::check::{Check, Waiver};
use jsontally_rules::Rule;

use super::judge::Laws;
use super::{Effort, Judgement, Law};
use crate::agree::{self, GUARD};
use crate::inputs::{Aim, Input};
use crate::run::{Judge, Run};
use crate::{Error, Outcome, Plan, Row, Settings};

/// The oracles have to be asked for values.
pub(super) fn check(settings: &Settings, plan: Plan) -> Result<Check, Error> {
    let guard = &settings.selection.guard;
    if !Rule::ALL.iter().all(|&it| guard.rules.has(it)) {
        return Err(Error("the law agree is about all the rules together: pass --refuse ambiguous, or try fewer with `diff --refuse`".into()));
    }
    if settings.selection.subject.is_some() {
        return Err(Error(
            "--subject is a counter, and has no part in the law agree".into(),
        ));
    }
    let mut run = Run::new(settings, &plan, None)?;
    run.panel.guard.limits =
        (guard.limits).with_max_depth(guard.limits.max_depth().min(GUARD.limits.max_depth()));
    let oracles = run.panel.oracles();
    let mut agreement = Agreement {
        laws: Laws::new(&oracles),
        values: oracles.iter().map(|it| (it.decoder.clone(), 0)).collect(),
        silent: BTreeMap::new(),
        excused: BTreeMap::new(),
    };
    run.all(plan, &mut agreement);
    let unjudged = agreement
        .values
        .iter()
        .filter(|it| *it.1 == 0 && !run.has_stopped);
    run.so_far.errors.extend(unjudged.map(|(decoder, _)| {
        format!("no value of {decoder} was judged: it has to accept an input that passes the rules, in a way that builds a tree")
    }));
    run.so_far
        .errors
        .extend(agreement.silent.iter().map(|(name, input)| {
            format!(
                "{name} accepted {input} and reported no value: its adapter has to reply `ok N HEX`"
            )
        }));
    let mut report = agreement.laws.report(run);
    // What the probes show of a decoder is about its count.
    report.decoders.clear();
    (report.oracles.iter_mut()).for_each(|it| it.finished_trees_only = false);
    let exceptions = agreement.excused.into_iter();
    report
        .waivers
        .extend(exceptions.map(|((oracle, what), matched)| Waiver {
            covers: format!("the law {} for {oracle}", Law::Agree),
            reason: format!("it {what}"),
            matched,
        }));
    Ok(report)
}

struct Agreement {
    laws: Laws,
    /// How many were judged of each decoder.
    values: BTreeMap<String, u64>,
    /// The added decoders that accepted an input and gave no value, each with the first.
    silent: BTreeMap<String, String>,
    /// How often each exception was needed.
    excused: BTreeMap<(&'static str, &'static str), u64>,
}

impl Judge for Agreement {
    const AIM: Aim = Aim::Values;
    const BATCH_BYTES: usize = 256 << 10;

    fn judge(&mut self, run: &mut Run, inputs: &[Input], rows: &[Row]) -> Result<(), Error> {
        let oracles = run.panel.oracles();
        let mut judgements = run.panel.map(inputs, |at, it| {
            Judgement::of(&oracles, &it.bytes, &rows[at], Effort::Agreement)
        });
        for (input, row) in inputs.iter().zip(rows) {
            let answers = oracles.iter().zip(&row.answers);
            let owed =
                answers.filter(|it| agree::is_owed_by(it.0) && it.0.reads.covers(&input.bytes));
            for (oracle, answer) in owed.filter(|it| matches!(it.1.outcome, Outcome::Accepted(_))) {
                if let (Some(_), Some(values)) =
                    (&answer.value, self.values.get_mut(&oracle.decoder))
                {
                    *values += 1;
                } else if oracle.is_added() {
                    self.silent
                        .entry(oracle.name.clone())
                        .or_insert_with(|| input.to_string());
                }
            }
        }
        for exception in judgements.iter().flat_map(|it| &it.exceptions) {
            *self
                .excused
                .entry((exception.oracle, exception.what))
                .or_default() += 1;
        }
        self.laws.take(run, inputs, rows, &mut judgements)
    }
}
