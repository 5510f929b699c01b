//! The rung `legs`.

use std::path::Path;
use std::thread;

use anyhow::{Result, ensure};

use crate::ladder::Rung;
use crate::legs::results::LegResult;
use crate::legs::verdict::Verdict;
use crate::legs::{self, FIRST_SUITE};
use crate::process::{self, Interrupted};
use crate::workspace;

/// Starts to build the legs' dependencies beside the earlier rungs, once for all the copies.
///
/// A copy waits for this build, makes what is missing and shows any error.
pub fn build_meanwhile() {
    let mut cargo = workspace::cargo();
    cargo.args(["build", "--workspace", "--test=mcp"]);
    thread::spawn(move || process::capture(&mut cargo, None));
}

/// Runs the first suite or `all` of them, and leaves each leg's result in `legs`.
pub fn rungs(all: bool, legs: &mut Vec<LegResult>, out: &Path) -> Result<Vec<Rung>> {
    let results = legs::sweep(legs::Options {
        suite: vec![if all { "all" } else { FIRST_SUITE }.into()],
        args: legs::Args {
            out: Some(out.join("sweep")),
            ..legs::Args::default()
        },
    })?;
    ensure!(results.complete, Interrupted);
    let mut rungs = vec![Rung::ran("legs", results.held(true), results.summary())];
    for leg in &results.legs {
        let (name, detail) = (format!("legs/{}", leg.id), &leg.detail);
        match leg.verdict {
            Verdict::Caught => {}
            Verdict::Skipped => rungs.push(Rung::skip(&name, detail)),
            verdict => rungs.push(Rung::ran(&name, false, format!("{verdict}: {detail}"))),
        }
    }
    if !all {
        let detail = format!("only the suite {FIRST_SUITE} ran; --all runs the others");
        rungs.push(Rung::skip("legs/other-suites", detail));
    }
    *legs = results.legs;
    Ok(rungs)
}
