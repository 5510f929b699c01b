//! Which legs a command line means.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::args::Args;
use crate::plan::{self, Leg};
use crate::results::{FORMAT, Results};
use crate::since::Changes;
use crate::source::{self, Source};
use crate::support::machine::Provenance;
use crate::support::shard::Shard;
use crate::support::text;

/// Every leg of the plans that `args` name.
pub fn load(args: &Args, root: &Path) -> Result<Vec<Leg>> {
    plan::load(&plans(args, root), root)
}

pub fn plans(args: &Args, root: &Path) -> Vec<PathBuf> {
    if args.plan.is_empty() {
        vec![root.join("legs.toml")]
    } else {
        args.plan.clone()
    }
}

/// Those of `legs` that fall to this shard, and results that record the selection and no verdict yet.
pub fn select(args: &Args, source: &Source, legs: Vec<Leg>) -> Result<(Vec<Leg>, Results)> {
    let (mut left_out, mut removed) = (Vec::new(), Vec::new());
    let tell = |what: &str, ids: &[String]| {
        if let (Some(revision), false) = (&args.since, ids.is_empty()) {
            let note = format!("{what} since {revision}: {}", ids.join(", "));
            eprintln!("{}", text::line(&note));
        }
    };
    let mut changes = None;
    if let Some(revision) = &args.since {
        let since = changes.insert(Changes::since(
            revision,
            source,
            &plans(args, &source.root),
            args.plan_folder.as_deref(),
        )?);
        removed = since.removed(&legs);
        tell("removed", &removed);
    }
    let mut legs = named(args, legs)?;
    if let Some(changes) = changes {
        let unchanged = legs.extract_if(.., |leg| !changes.touch(leg));
        left_out.extend(unchanged.map(|leg| leg.id));
        tell("left out as unchanged", &left_out);
    }
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let results = Results {
        format: FORMAT,
        provenance: Provenance::without_tools(),
        source: source.fingerprint(),
        plan: source::digest(serde_json::to_vec(&legs)?),
        selected: legs.iter().map(|leg| leg.id.clone()).collect(),
        left_out,
        removed,
        change: None,
        shard,
        complete: false,
        legs: Vec::new(),
    };
    let legs = legs
        .into_iter()
        .enumerate()
        .filter(|&(index, _)| shard.holds(index));
    let legs: Vec<_> = legs.map(|(_, leg)| leg).collect();
    if legs.is_empty() && args.revert.is_none() {
        eprintln!("no leg is selected, so there is nothing to run");
        if args.since.is_some() {
            eprintln!("--revert tries a change that has no legs");
        }
    }
    Ok((legs, results))
}

/// Those of `legs` that the ids name, or all if there is no id. There is at least one.
pub fn named(args: &Args, mut legs: Vec<Leg>) -> Result<Vec<Leg>> {
    let ids: Vec<_> = args.ids.iter().chain(&args.plant).cloned().collect();
    ensure!(
        !legs.is_empty() || args.revert.is_some(),
        "the plan holds no [[leg]]"
    );
    if !ids.is_empty() {
        plan::keep(&mut legs, &ids)?;
    }
    Ok(legs)
}
