//! What a counter and an adapter owe. Tests, fuzz targets and the command line all call these.
//!
//! Every law is a function of an input and the answers about it, so a broken one can be tried again
//! on a smaller input.

mod adapter;
mod agreement;
mod counters;
mod extent;
mod judge;
mod judgement;
mod limit;
mod matrix;
mod memory;
mod profile;
pub(crate) mod recogniser;
pub(crate) mod reference;
mod stable;
#[cfg(test)]
mod tests;
mod violation;

use std::panic::{self, AssertUnwindSafe};

use jsontally_scanner::{Dialect, Limit, Limits, Tally};

use crate::text::quantity;
use crate::{OracleInfo, Outcome};
pub(crate) use counters::{Counting, Scanner};
pub(crate) use extent::Extent;
pub use judge::check;
pub(crate) use judgement::crashes;
pub use judgement::{Effort, Judgement};
pub(crate) use memory::memory;
pub(crate) use recogniser::recognise_document;
pub use recogniser::{Invalid, Valid, recognise};
pub use reference::count_without_hazards;
use reference::{LENIENT_LEVELS, Reading};
pub use violation::{Law, Violation};

/// The laws that need no decoder.
pub(crate) const WITHOUT_ORACLES: [Law; 4] = [Law::Exact, Law::Rule, Law::Stable, Law::Limit];

/// What jsontally counts, on the best back end and with no limit.
pub fn tally(input: &[u8], dialect: Dialect) -> Tally {
    tally_by(&Scanner, input, dialect)
}

pub(crate) fn tally_by(counting: &dyn Counting, input: &[u8], dialect: Dialect) -> Tally {
    let result = counting.check(Limits::NONE.with_dialect(dialect), input);
    result.unwrap_or_else(|refusal| refusal.tally())
}

/// [`tally`] in each dialect, or `None` if the counter panics.
pub(crate) fn tallies(counting: &dyn Counting, input: &[u8]) -> Option<[(Dialect, Tally); 2]> {
    let both = || [Dialect::Strict, Dialect::Lenient].map(|it| (it, tally_by(counting, input, it)));
    panic::catch_unwind(AssertUnwindSafe(both)).ok()
}

/// Holds each of anyone's `counts` whose dialect promises to bound `oracle` to [`Law::Sound`].
pub(crate) fn sound(
    counts: &[(Dialect, u64)],
    oracle: &OracleInfo,
    outcome: &Outcome,
) -> Result<(), Violation> {
    let built = outcome.built().unwrap_or(0);
    let is_too_low = |&&(dialect, count): &&_| built > count && oracle.is_bounded_by(dialect);
    let Some(&(dialect, count)) = counts.iter().find(is_too_low) else {
        return Ok(());
    };
    let values = quantity(built, "value");
    let detail = format!("{} built {values}, the count is {count}", oracle.name);
    Err(Violation {
        oracle: Some(oracle.name.clone()),
        built: Some(built),
        ..Violation::new(Law::Sound, dialect, count, detail)
    })
}

/// Holds anyone's `count` of `input` to [`Law::Exact`]. Where valid JSON has a hazard, the count
/// only has to reach what it holds.
pub fn exact(input: &[u8], dialect: Dialect, count: u64) -> Result<(), Violation> {
    recognise(input).map_or(Ok(()), |held| counts_what_is_held(held, dialect, count))
}

fn has_hazard(held: Valid, dialect: Dialect) -> bool {
    held.has_reserved_name || dialect == Dialect::Lenient && held.depth > LENIENT_LEVELS as u64
}

fn counts_what_is_held(held: Valid, dialect: Dialect, count: u64) -> Result<(), Violation> {
    let may_be_higher = has_hazard(held, dialect);
    if count == held.values || (may_be_higher && count > held.values) {
        return Ok(());
    }
    let detail = format!(
        "valid JSON holds {}, the count is {count}",
        quantity(held.values, "value")
    );
    Err(Violation {
        built: Some(held.values),
        ..Violation::new(Law::Exact, dialect, count, detail)
    })
}

/// The part of [`Law::Exact`] on depth: valid JSON has no hazard, passes a depth limit of its nesting
/// and is refused at one less.
fn nests_as_held(
    counting: &dyn Counting,
    input: &[u8],
    held: Valid,
    dialect: Dialect,
) -> Result<(), Violation> {
    if has_hazard(held, dialect) {
        return Ok(());
    }
    let depth = held.depth;
    let at_most = |depth| Limits::NONE.with_dialect(dialect).with_max_depth(depth);
    let detail = match counting
        .check(at_most(depth), input)
        .map(|tally| tally.hazard)
    {
        Err(_) => format!("valid JSON of depth {depth} is refused at that depth"),
        Ok(Some(hazard)) => format!("valid JSON has the hazard {hazard}"),
        Ok(None) if depth > 0 && counting.check(at_most(depth - 1), input).is_ok() => {
            format!("valid JSON of depth {depth} passes a limit of one less")
        }
        Ok(None) => return Ok(()),
    };
    let count = tally_by(counting, input, dialect).values;
    Err(Violation::new(Law::Exact, dialect, count, detail))
}

/// The part of [`Law::Exact`] on lengths: valid JSON passes a limit of its longest string or number,
/// unless it has a hazard, and is refused at one less in any case.
fn measures_as_held(
    counting: &dyn Counting,
    input: &[u8],
    held: Valid,
    dialect: Dialect,
    extent: &mut Extent,
) -> Result<(), Violation> {
    type Setter = fn(Limits, u64) -> Limits;
    let tokens: [(Limit, u64, Setter); 2] = [
        (
            Limit::String,
            held.longest_string,
            Limits::with_max_string_bytes,
        ),
        (
            Limit::Number,
            held.longest_number,
            Limits::with_max_number_bytes,
        ),
    ];
    for &(token, longest, with_max) in extent.of(&tokens) {
        let refused_at = |max| {
            let limits = with_max(Limits::NONE.with_dialect(dialect), max);
            counting
                .check(limits, input)
                .err()
                .map(|refusal| refusal.limit())
        };
        let what = if !has_hazard(held, dialect) && refused_at(longest).is_some() {
            "is refused at that length"
        } else if longest > 0 && refused_at(longest - 1) != Some(token) {
            "is not refused for it at one less"
        } else {
            continue;
        };
        let bytes = quantity(longest, "byte");
        let detail = format!("valid JSON whose longest {token} has {bytes} {what}");
        let count = tally_by(counting, input, dialect).values;
        return Err(Violation::new(Law::Exact, dialect, count, detail));
    }
    Ok(())
}

/// Holds `tally`, jsontally's result for `input`, to [`Law::Rule`].
pub fn rule(input: &[u8], dialect: Dialect, tally: Tally) -> Result<(), Violation> {
    agrees_with(&Reading::of(input, dialect), dialect, tally)
}

fn agrees_with(reading: &Reading, dialect: Dialect, tally: Tally) -> Result<(), Violation> {
    let most = reading.values.len() as u64;
    let least = most - reading.optional.len() as u64;
    let hazard = tally.hazard.map(|it| (it.kind, it.offset as usize));
    let count = tally.values;
    let detail = if hazard != reading.hazard {
        let expected = reading.hazard;
        format!("the rule gives the hazard {expected:?}, the counter {hazard:?}")
    } else if !(least..=most).contains(&count) {
        let expected = quantity(count.clamp(least, most), "value");
        format!("the rule gives {expected}, the count is {count}")
    } else {
        return Ok(());
    };
    Err(Violation::new(Law::Rule, dialect, count, detail))
}

/// Holds jsontally to `law` on every back end, if that needs no decoder.
pub fn hold_to(law: Law, input: &[u8], dialect: Dialect) -> Result<(), Violation> {
    judge(&Scanner, law, input, dialect, &mut Extent::Every)
}

/// Holds `counting` to every law that needs no decoder, in both dialects.
fn in_full(counting: &dyn Counting, input: &[u8]) -> Vec<Violation> {
    let in_dialect =
        |&it| WITHOUT_ORACLES.map(|law| judge(counting, law, input, it, &mut Extent::Every).err());
    Dialect::ALL.iter().flat_map(in_dialect).flatten().collect()
}

/// A quick [`in_full`], with the first law that is broken in each dialect.
///
/// The law rule is judged in full, and so is exact but for its lengths. Those, stable and limit get
/// one experiment each, whose dialect, back end, split and limits the input chooses. Whatever this
/// finds, the full law finds too.
fn one_experiment_each(counting: &dyn Counting, input: &[u8]) -> Vec<Violation> {
    let extent = &mut Extent::one_for(input);
    let chosen = extent.of(Dialect::ALL);
    let recognised = recognise(input);
    let mut reading = Reading::strict(input);
    let mut violations = Vec::new();
    for dialect in [Dialect::Strict, Dialect::Lenient] {
        if dialect == Dialect::Lenient {
            reading = reading.into_lenient(input, recognised);
        }
        let mut judge = || {
            let tally = tally_by(counting, input, dialect);
            if let Ok(held) = recognised {
                counts_what_is_held(held, dialect, tally.values)?;
                nests_as_held(counting, input, held, dialect)?;
            }
            agrees_with(&reading, dialect, tally)?;
            if chosen.contains(&dialect) {
                if let Ok(held) = recognised {
                    measures_as_held(counting, input, held, dialect, extent)?;
                }
                stable::judge(counting, input, dialect, extent)?;
                limit::judge(counting, input, dialect, &reading, extent)?;
            }
            Ok(())
        };
        violations.extend(judge().err());
    }
    violations
}

/// Holds `counting` to `law`, if that needs no decoder.
pub(crate) fn judge(
    counting: &dyn Counting,
    law: Law,
    input: &[u8],
    dialect: Dialect,
    extent: &mut Extent,
) -> Result<(), Violation> {
    match law {
        Law::Exact => recognise(input).map_or(Ok(()), |held| {
            counts_what_is_held(held, dialect, tally_by(counting, input, dialect).values)?;
            nests_as_held(counting, input, held, dialect)?;
            measures_as_held(counting, input, held, dialect, extent)
        }),
        Law::Rule => rule(input, dialect, tally_by(counting, input, dialect)),
        Law::Stable => stable::judge(counting, input, dialect, extent),
        Law::Limit => limit::judge(
            counting,
            input,
            dialect,
            &Reading::of(input, dialect),
            extent,
        ),
        Law::Sound
        | Law::Memory
        | Law::Adapter
        | Law::Crash
        | Law::Misread
        | Law::Rounding
        | Law::Rejection
        | Law::Agree => Ok(()),
    }
}
