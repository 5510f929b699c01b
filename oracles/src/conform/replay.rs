//! Whether the input of a finding is still read wrongly.
//!
//! If an input that was misread is now rejected, the sweeps run again, to tell a limit from a fault.

use jsontally_report::conform::Row;

use super::compare::deviations;
use super::exam::Exam;
use super::faults::describe;
use super::rows::{Origin, row};
use crate::laws::recognise_document;
use crate::{Case, Error, Law, Outcome, Panel, Selection};

/// What the oracle of `panel` does now with an input on which it broke `law`, and whether that is
/// still a fault. `None` if its answer shows nothing.
pub(crate) fn replay(
    mut panel: Panel,
    selection: &Selection,
    law: Law,
    case: &Case,
) -> Result<Option<(Row, bool)>, Error> {
    let (oracle, input) = (panel.oracles()[0].clone(), &case.input);
    let answer = panel.give(case, &[0])?.answers.remove(0);
    let found = deviations(&oracle, input, recognise_document(input).is_some(), &answer)?;
    let found = found.iter().find(|it| it.law == law).or(found.first());
    let origin = Origin::file(String::new());
    let (detail, is_fault) = match (found, &answer.outcome) {
        (None, Outcome::Unsupported(_)) => return Ok(None),
        (found, _) if law == Law::Crash && found.is_none_or(|it| it.law != law) => {
            ("answers in time".into(), false)
        }
        (None, _) if answer.value.is_none() && (law != Law::Rejection || oracle.is_added()) => {
            return Ok(None);
        }
        (None, _) => ("reads it rightly".into(), false),
        // The usual cure for silent cutting is a limit, and only the sweeps can tell one.
        (Some(found), _) if found.law == Law::Rejection && law != found.law => {
            let mut exam = Exam::new(panel, selection);
            exam.sweep()?;
            exam.step(|it| it.try_each("files", [(origin.clone(), input.clone())].into_iter()))?;
            let mut rows = exam.report.limits.iter().chain(&exam.report.choices);
            match rows.find(|it| !it.files.is_empty()) {
                Some(row) => (format!("rejects it, as it may: {}", row.detail), false),
                None => (describe(input, &answer, found, None), true),
            }
        }
        (Some(found), _) => (describe(input, &answer, found, None), true),
    };
    let detail = format!("{} {detail}", oracle.name);
    Ok(Some((
        row("", detail, input, Some(&answer), &origin),
        is_fault,
    )))
}
