//! `jsontally oracles`: what the count can be checked against on this machine.

use std::io::Write;

use anyhow::Result;
use jsontally_oracles::{OracleInfo, Panel, Selection};
use serde::Serialize;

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

/// An oracle as every report names it.
#[derive(Serialize)]
pub struct Described {
    pub name: String,
    pub decoder: String,
    pub version: String,
    pub features: Vec<String>,
    pub dialect: &'static str,
}

impl From<&OracleInfo> for Described {
    fn from(info: &OracleInfo) -> Self {
        Self {
            name: info.name.clone(),
            decoder: info.decoder.clone(),
            version: info.version.clone(),
            features: info.features.clone(),
            dialect: info.dialect.name(),
        }
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    oracle: Described,
    available: bool,
    reason: Option<&'a str>,
}

pub fn run(args: &Args) -> Result<Status> {
    let panel = Panel::assemble(&Selection::default())?;
    let ready = panel.statistics().map(|(info, _)| (info, None));
    let skipped = panel
        .skipped()
        .iter()
        .map(|it| (&it.oracle, Some(&*it.reason)));
    let mut out = output::stdout();
    let mut rows = vec![row!["oracle", "version", "dialect", "features", "here"]];
    for (info, reason) in ready.chain(skipped) {
        if args.json {
            let listed = Listed {
                oracle: info.into(),
                available: reason.is_none(),
                reason,
            };
            writeln!(out, "{}", serde_json::to_string(&listed)?)?;
        }
        let here = reason.map_or("ready".to_owned(), |reason| format!("SKIP: {reason}"));
        rows.push(row![
            info.name,
            info.version,
            info.dialect,
            info.features.join(","),
            here
        ]);
    }
    if !args.json {
        output::table(&mut out, rows[0].len(), &rows)?;
    }
    Ok(Status::Held)
}
