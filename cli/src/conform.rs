//! `jsontally conform`: each decoder against the exact reading of RFC 8259.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jsontally_oracles::{Plan, Settings, conform};
use jsontally_report::conform::Conform;

use crate::output::{Status, shown};
use crate::publish::Outputs;
use crate::{harness, progress, report};

pub const EXAMPLES: &str = "\
Examples:
  jsontally conform --oracle go
  jsontally conform --oracle-cmd 'ruby my_decoder.rb' --oracle cmd --html conform.html
  jsontally conform --config jsontally.toml --oracle cmd --json > known.json
  jsontally conform --config jsontally.toml --oracle cmd --baseline known.json --sarif conform.sarif

Exit status:
  0  no fault, or only those that the baseline has or a waiver excuses
  1  a fault
  2  it could not run, could not read a path, or left inputs untried";

#[derive(clap::Args)]
#[command(
    mut_arg("subject", |it| it.hide(true)),
    mut_arg("sweep_all", |it| it.hide(true)),
    mut_arg("fail_on_crash", |it| it.hide(true))
)]
pub struct Args {
    /// Files, and folders of files, to try after the sweeps
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    harness: harness::Args,
    /// Fail only on faults that this earlier `--json` report lacks
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: &Args) -> Result<Status> {
    let read = (args.paths.iter().chain(&args.harness.config_file)).chain(&args.baseline);
    args.outputs.publish(read, || {
        let settings = args.harness.settings(true)?;
        let (files, _) = args.harness.inputs_at(&args.paths, None);
        progress::showing("conform", &settings, None, || {
            judge(&settings, Plan::Files(files), args.baseline.as_deref())
        })
    })
}

/// What `conform` and `fuzz --conform` share.
pub fn judge(settings: &Settings, plan: Plan, baseline: Option<&Path>) -> Result<Conform> {
    ensure!(
        settings.selection.subject.is_none(),
        "--subject is a counter, and has no meaning when decoders are judged"
    );
    let known = report::baseline(baseline, "conform")?;
    Ok(Conform {
        baseline: baseline.map(shown),
        ..conform(settings, plan, known.as_ref())?
    })
}
