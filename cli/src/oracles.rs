//! `jsontally oracles`: what the count can be checked against on this machine.

use std::io::Write;

use anyhow::Result;
use jsontally_oracles::Panel;
use jsontally_report::check::Oracle;
use serde::Serialize;

use crate::harness;
use crate::output::{self, Status, row};

pub const EXAMPLES: &str = "\
Examples:
  jsontally oracles
  JSONTALLY_CLASSPATH='lib/*' jsontally oracles --json";

#[derive(clap::Args)]
pub struct Args {
    /// Print a line of JSON for each oracle
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    oracle: Oracle,
    available: bool,
    reason: Option<&'a str>,
}

pub fn run(args: &Args) -> Result<Status> {
    let panel = Panel::assemble(&harness::everything())?;
    let oracles = panel.oracles();
    let ready = oracles.iter().map(|info| (info, None));
    let skipped = (panel.skipped().iter()).map(|it| (&it.oracle, Some(&*it.reason)));
    let mut out = output::stdout();
    let mut rows = vec![row!["oracle", "version", "dialect", "features", "here"]];
    for (info, reason) in ready.chain(skipped) {
        if args.json {
            let listed = Listed {
                oracle: info.described(),
                available: reason.is_none(),
                reason,
            };
            writeln!(out, "{}", serde_json::to_string(&listed)?)?;
        }
        let here = reason.map_or("ready".to_owned(), |reason| format!("SKIP: {reason}"));
        let features = info.features.join(",");
        rows.push(row![info.name, info.version, info.dialect, features, here]);
    }
    if !args.json {
        output::table(&mut out, rows[0].len(), &rows)?;
    }
    Ok(Status::Held)
}
