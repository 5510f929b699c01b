//! Which legs a command line means.

use anyhow::{Result, ensure};

use super::args::Args;
use super::plan::{self, Leg};
use super::results::{FORMAT, Results};
use super::since::Changes;
use super::source::{self, Source};
use crate::machine::Provenance;
use crate::shard::Shard;
use crate::text;

/// The legs of this shard, and results that record the selection and hold no verdict yet.
pub fn select(args: &Args, source: &Source) -> Result<(Vec<Leg>, Results)> {
    let mut legs = named(args, source)?;
    let mut left_out = Vec::new();
    if let Some(revision) = &args.since {
        let changes = Changes::since(revision, source, &legs)?;
        left_out.extend(
            legs.extract_if(.., |leg| !changes.touch(leg))
                .map(|leg| leg.id),
        );
        if !left_out.is_empty() {
            let ids = left_out.join(", ");
            eprintln!(
                "{}",
                text::line(&format!("left out as unchanged since {revision}: {ids}"))
            );
        }
    }
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let results = Results {
        format: FORMAT,
        provenance: Provenance::of_this_run()?,
        source: source.fingerprint(),
        plan: source::digest(serde_json::to_vec(&legs)?),
        selected: legs.iter().map(|leg| leg.id.clone()).collect(),
        left_out,
        shard,
        complete: false,
        legs: Vec::new(),
    };
    let legs = legs
        .into_iter()
        .enumerate()
        .filter(|&(index, _)| shard.holds(index));
    let legs: Vec<_> = legs.map(|(_, leg)| leg).collect();
    if legs.is_empty() {
        eprintln!("no leg is selected, so there is nothing to run");
    }
    Ok((legs, results))
}

/// The legs that the plans, suites and ids name. There is at least one.
pub fn named(args: &Args, source: &Source) -> Result<Vec<Leg>> {
    let ids: Vec<_> = args.ids.iter().chain(&args.plant).cloned().collect();
    let plans = if !args.plan.is_empty() {
        args.plan.clone()
    } else if !args.suite.is_empty() {
        plan::suites(&source.root, &args.suite)?
    } else if args.check || args.since.is_some() || !ids.is_empty() {
        plan::suites(&source.root, &["all".into()])?
    } else {
        plan::suites(&source.root, &["bound".into()])?
    };
    let mut legs = plan::load(&plans)?;
    ensure!(!legs.is_empty(), "the plan holds no [[leg]]");
    if !ids.is_empty() {
        plan::keep(&mut legs, &ids)?;
    }
    Ok(legs)
}
