//! Decides every claim, and shows that every hazard is needed.

use anyhow::Result;
use jsontally_oracles::text::escape;
use jsontally_scanner::HazardKind;
use jsontally_theorems::{Claim, Failure, Model, need_for};

use crate::findings::Findings;
use crate::summary::Summary;

/// Whether every claim holds. Of several counterexamples, the shortest is reported.
pub fn decide(findings: &Findings, summary: &mut Summary) -> Result<bool> {
    let models = Model::ALL.iter();
    summary.models = Vec::from_iter(models.map(|it| [it.name, it.reads].map(String::from)));
    let (mut failures, mut states) = (Vec::new(), 0);
    for claim in Claim::all() {
        match claim.prove() {
            Err(failure) => failures.push((claim, failure)),
            Ok(proof) => {
                states += proof.states;
                let theorems = Vec::from_iter(claim.theorems.iter().map(ToString::to_string));
                summary.claims.push([
                    claim.dialect.to_string(),
                    claim.model.name.into(),
                    claim.nesting.to_string(),
                    theorems.join(", "),
                    proof.states.to_string(),
                    proof.transitions.to_string(),
                ]);
            }
        }
    }
    let shortest = failures
        .into_iter()
        .min_by_key(|(_, failure)| match failure {
            Failure::Counterexample(_, input) => input.len(),
            Failure::Undecided => usize::MAX,
        });
    if let Some((claim, failure)) = shortest {
        let against = format!("{}, against the model {}", claim.dialect, claim.model.name);
        let detail = match failure {
            Failure::Undecided => format!("neither a proof nor a counterexample ({against})"),
            Failure::Counterexample(theorem, input) => format!(
                "the theorem {theorem} ({against}) is false on {}, where {}; {}",
                shown(&input),
                claim.figures(theorem, &input),
                findings.counterexample(&claim, &input)?
            ),
        };
        summary.fail("theorems", detail);
        return Ok(false);
    }
    let claims = summary.claims.len();
    let detail = format!(
        "{claims} claims hold for any length (if lenient, for some depths), on {states} states"
    );
    summary.pass("theorems", detail);
    show_needs(summary);
    Ok(true)
}

fn show_needs(summary: &mut Summary) {
    for &hazard in HazardKind::ALL {
        let Some((model, input)) = need_for(hazard) else {
            return summary.fail("hazards", format!("no model needs the hazard {hazard}"));
        };
        let row = [hazard.to_string(), model.name.into(), shown(&input)];
        summary.hazards.push(row);
    }
    let hazards = HazardKind::ALL.len();
    let detail = format!("without any one of the {hazards}, a model builds more than the count");
    summary.pass("hazards", detail);
}

/// The end of an input, where a counterexample goes wrong.
fn shown(input: &[u8]) -> String {
    const SHOWN_BYTES: usize = 48;
    match input.len().saturating_sub(SHOWN_BYTES) {
        0 => escape(input),
        cut => format!("({cut} bytes, then) {}", escape(&input[cut..])),
    }
}
