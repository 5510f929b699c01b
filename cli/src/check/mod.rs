//! `jsontally check`: the laws over files or generated inputs.

mod inputs;
mod matrix;
mod run;
mod summary;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use jsontally_oracles::Target;

use crate::arguments::target;
use crate::output::{self, Status};
use crate::{harness, report};
use inputs::Input;
use run::Run;

/// A batch is what the children work ahead on, and all that is held in memory.
const BATCH_INPUTS: usize = 1024;
const BATCH_BYTES: usize = 1 << 20;

pub const EXAMPLES: &str = "\
Examples:
  jsontally check
  jsontally check answers/ --html report.html
  jsontally check --cases 1000000 --seed 7 --require-all
  jsontally check --subject 'python3 my_counter.py' --dialect lenient
  jsontally check --oracle-cmd 'ruby my_decoder.rb' --oracle cmd";

#[derive(clap::Args)]
pub struct Args {
    /// Files, and folders of files; with none, inputs are generated
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Generate inputs from this seed
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "paths")]
    seed: u64,
    /// Generate this many inputs
    #[arg(long, value_name = "N", default_value_t = 20_000, conflicts_with = "paths", value_parser = clap::value_parser!(u64).range(1..))]
    cases: u64,
    /// The files are this fuzz target's corpus: check the inputs that it makes of them
    #[arg(long, value_name = "NAME", value_parser = target(), requires = "paths")]
    target: Option<Target>,
    #[command(flatten)]
    harness: harness::Args,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Also write the report as a self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status> {
    let (steps, source) = inputs::of(args);
    let mut run = Run::new(args)?;
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}")?;
    let progress = ProgressBar::new(steps).with_style(style);
    let mut batch: Vec<Input> = Vec::new();
    let mut bytes = 0;
    for step in progress.wrap_iter(source) {
        match step {
            Ok(inputs) => {
                bytes += inputs.iter().map(|input| input.bytes.len()).sum::<usize>();
                batch.extend(inputs);
            }
            Err(error) => progress.suspend(|| run.could_not_read(&error)),
        }
        if batch.len() >= BATCH_INPUTS || bytes >= BATCH_BYTES {
            run.judge(&batch)?;
            batch.clear();
            bytes = 0;
        }
    }
    run.judge(&batch)?;
    progress.finish_and_clear();

    let summary = run.finish()?;
    let mut out = output::stdout();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&summary)?)?;
    } else {
        summary.print(&mut out)?;
    }
    if let Some(path) = &args.html {
        report::write_html(serde_json::to_value(&summary)?, path)?;
    }
    Ok(summary.exit_status())
}
