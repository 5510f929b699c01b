//! The law `agree`: on a body that passes the rules, every decoder reads the reference's value.
//!
//! `plain` is the rules written a second time, against which `refusals` holds the fast ones.

mod exceptions;
mod plain;
mod refusals;

use jsontally_report::conform::Row as Reading;
use jsontally_rules::Rules;
use jsontally_scanner::Limits;

use crate::conform::{describe, deviations};
use crate::decoders::Reads;
use crate::laws::recognise_document;
use crate::text::excerpt;
use crate::{Answer, Case, Error, Guard, Law, OracleInfo, Panel, RustOracle, Violation};
pub use exceptions::{EXCEPTIONS, Exception};
pub use refusals::hold_rules;

/// The bodies that the law is about. Each decoder's depth ends somewhere past the default limit.
pub(crate) const GUARD: Guard = Guard {
    rules: Rules::AMBIGUOUS,
    limits: Limits::NONE.with_max_depth(Limits::DEFAULT.max_depth()),
};

/// A typed field rejects most documents, and some ways read only a part of one.
pub(crate) fn is_owed_by(oracle: &OracleInfo) -> bool {
    !oracle.reads.is_typed() && oracle.reads != Reads::Other
}

/// Holds an answer about an `input` that [`GUARD`] admits to the law. Returns the exceptions that it needs.
pub(crate) fn judge(
    oracle: &OracleInfo,
    input: &[u8],
    answer: &Answer,
) -> Result<Vec<&'static Exception>, Violation> {
    let broken = |what: &str| Violation::by(oracle, Law::Agree, what);
    if !is_owed_by(oracle) || !oracle.reads.covers(input) {
        return Ok(Vec::new());
    }
    let held = recognise_document(input);
    let held =
        held.ok_or_else(|| broken("was given a body that passes the rules and is not JSON"))?;
    let found = deviations(oracle, input, true, answer);
    let found = found.map_err(|_| broken("reports a value that is not JSON"))?;
    let excuse = |deviation| {
        let mut all = EXCEPTIONS.iter();
        all.find(|it| it.covers(oracle, input, held, deviation))
            .ok_or_else(|| broken(&describe(input, answer, deviation, None)))
    };
    found.iter().map(excuse).collect()
}

/// What the oracle of `panel` does now with the input of a finding, and whether that still breaks the law.
pub(crate) fn replay(mut panel: Panel, case: &Case) -> Result<Option<(Reading, bool)>, Error> {
    let (oracle, input) = (panel.oracles()[0].clone(), &case.input);
    let answer = panel.give(case, &[0])?.answers.remove(0);
    let (detail, is_broken) = match GUARD.admits(input).then(|| judge(&oracle, input, &answer)) {
        None => ("the rules refuse it".to_owned(), false),
        Some(Err(violation)) => (violation.detail, true),
        Some(Ok(needed)) => match (needed.first(), &answer.value) {
            (Some(known), _) => (format!("{} {}", oracle.name, known.what), false),
            (None, Some(_)) => (format!("{} reads it rightly", oracle.name), false),
            (None, None) => return Ok(None),
        },
    };
    let reading = Reading {
        detail,
        excerpt: excerpt(input),
        reading: answer.value.as_deref().map(excerpt),
        ..Reading::default()
    };
    Ok(Some((reading, is_broken)))
}

/// The body of the fuzz target `agree`: the rules against the plain ones, and then each Rust decoder.
pub fn hold_rust_agreement(input: &[u8]) -> Result<(), String> {
    hold_rules(input)?;
    if !GUARD.admits(input) {
        return Ok(());
    }
    let mut oracles = RustOracle::all().filter(|it| is_owed_by(&it.info));
    let verdict = oracles.try_for_each(|it| judge(&it.info, input, &it.read(input)).map(drop));
    verdict.map_err(|violation| violation.to_string())
}
