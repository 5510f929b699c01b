//! `jsontally promote`: makes a finding a regression test.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jsontally_oracles::{Fault, Finding};

use crate::output::{self, Status, shown};

pub const EXAMPLES: &str = "\
Examples:
  jsontally promote jsontally-findings/sound-3fa1c07be2d4.json";

#[derive(clap::Args)]
pub struct Args {
    /// A finding that `check` or `repro` saved
    finding: PathBuf,
    /// The corpus; the finding goes into its folder `findings`
    #[arg(long, value_name = "DIR", default_value = "corpus")]
    corpus: PathBuf,
}

pub fn run(args: &Args) -> Result<Status> {
    let name = shown(&args.finding);
    let file = std::fs::read(&args.finding).with_context(|| format!("cannot read {name}"))?;
    let finding = Finding::read(&args.finding, &file).context(name.clone())?;
    let finding = finding.with_context(|| {
        format!(
            "{name} is not a finding; `jsontally repro` makes one of raw bytes that break a law"
        )
    })?;
    ensure!(
        matches!(finding.fault, Fault::Law(..)),
        "{name} is a difference between decoders or a fault of one, which is no test of the count"
    );
    ensure!(
        args.corpus.is_dir(),
        "there is no folder {}; run this at the root of a checkout, or pass --corpus",
        shown(&args.corpus)
    );
    let path = finding.save(&args.corpus.join("findings"))?;
    writeln!(output::stdout(), "{}", shown(&path))?;
    Ok(Status::Held)
}
