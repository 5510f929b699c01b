//! Holds each real decoder to its model. This is a test, not a proof.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jsontally_oracles::laws::Effort;
use jsontally_oracles::text::excerpt;
use jsontally_oracles::{Bytes, Law, OracleInfo, Panel, Violation};
use jsontally_theorems::Model;

use crate::assignment::{Assignment, model_of};
use crate::findings::Findings;
use crate::inputs::Inputs;
use crate::summary::Summary;

const BATCH: usize = 4096;

/// One oracle against its model.
struct Trial<'a> {
    oracle: OracleInfo,
    model: &'static Model,
    /// On how many inputs it built something.
    active: usize,
    /// The shortest input on which it built more, and how many values.
    excess: Option<(&'a [u8], u64)>,
}

pub fn check(
    mut panel: Panel,
    chosen: &[Assignment],
    inputs: &Inputs,
    findings: &Findings,
    summary: &mut Summary,
) -> Result<()> {
    let mut trials = match trials(&panel, chosen) {
        Ok(trials) => trials,
        Err(problem) => {
            summary.fail("decoders", problem);
            return Ok(());
        }
    };
    let mut broken_law: Option<(Violation, &Bytes)> = None;
    for batch in inputs.all.chunks(BATCH) {
        for (input, (row, judgement)) in
            batch.iter().zip(panel.judge(batch, Effort::OneExperiment)?)
        {
            let mut bounds = BTreeMap::new();
            for (trial, outcome) in trials.iter_mut().zip(row.outcomes()) {
                let (model, built) = (trial.model, outcome.built().unwrap_or(0));
                let bound = *bounds
                    .entry(model.name)
                    .or_insert_with(|| model.builds(input));
                trial.active += usize::from(built > 0);
                trial.excess = trial.excess.or((built > bound).then_some((input, built)));
            }
            let violation = judgement
                .violations
                .into_iter()
                .find(|it| it.law != Law::Crash);
            broken_law = broken_law.or(violation.map(|it| (it, input)));
        }
    }

    let mut failures = Vec::new();
    for trial in &trials {
        let (oracle, model) = (&trial.oracle, trial.model);
        let name = format!("decoders/{}", oracle.name);
        if let Some((input, built)) = trial.excess {
            let (bound, replay) = (
                model.builds(input),
                findings.weak_model(oracle, model, input)?,
            );
            let (model, input) = (model.name, excerpt(input));
            let detail = format!(
                "the model {model} is too weak: it builds {bound} and the decoder {built} from {input}; {replay}"
            );
            failures.push((name, detail));
        } else if trial.active == 0 {
            failures.push((name, "it built nothing, which any model allows".into()));
        }
        let row = [
            &oracle.name,
            &oracle.version,
            model.name,
            &trial.active.to_string(),
        ];
        summary.oracles.push(row.map(String::from));
    }
    if let Some((violation, input)) = broken_law {
        let replay = findings.save(&mut panel, &violation, input)?;
        failures.push(("laws".into(), format!("{violation}; {replay}")));
    }
    if failures.is_empty() {
        let (oracles, sources) = (trials.len(), &inputs.sources);
        let detail = format!("{oracles} oracles build no more than their models on {sources}");
        summary.pass("decoders", detail);
    }
    for (name, detail) in failures {
        summary.fail(&name, detail);
    }
    let skipped = panel.skipped().iter();
    let missing = BTreeSet::from_iter(skipped.filter_map(|it| it.oracle.name.split('/').next()));
    if !missing.is_empty() {
        let names = Vec::from_iter(missing).join(", ");
        let reason = format!("cannot run {names}; `jsontally check` says what each needs");
        summary.skip("decoders/missing", reason);
    }
    Ok(())
}

/// Every oracle needs a model that its dialect is proved to bound, even one that cannot run here.
fn trials<'a>(panel: &Panel, chosen: &[Assignment]) -> Result<Vec<Trial<'a>>, String> {
    let trial = |oracle: &OracleInfo| {
        let (name, dialect) = (&oracle.name, oracle.dialect);
        match model_of(oracle, chosen) {
            None => Err(format!(
                "{name} has no model; add it to proof/src/assignment.rs"
            )),
            Some(model) if !model.is_bounded_by(dialect) => Err(format!(
                "{name} is said to be bounded by the {dialect} dialect, and its model {} is not",
                model.name
            )),
            Some(model) => Ok(Trial {
                oracle: oracle.clone(),
                model,
                active: 0,
                excess: None,
            }),
        }
    };
    (panel.skipped().iter()).try_for_each(|it| trial(&it.oracle).map(drop))?;
    panel.oracles().iter().map(trial).collect()
}
