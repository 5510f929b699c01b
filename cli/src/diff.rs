//! `jsontally diff`: where two decoders read the same bytes differently.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use jsontally_oracles::{Plan, Settings};
use jsontally_report::diff::Diff;

use crate::check::Inputs;
use crate::output::{Status, shown};
use crate::publish::Outputs;
use crate::refuse::GuardArgs;
use crate::{harness, progress, report};

pub const EXAMPLES: &str = "\
Examples:
  jsontally diff --oracle node --oracle python
  jsontally diff requests/ --oracle go/struct --oracle jackson/tree --html diff.html
  jsontally diff --vary requests/ --oracle go/struct --oracle node
  jsontally diff --oracle node --oracle python --refuse ambiguous --max-depth 128
  jsontally diff --python ujson:loads@old/bin/python --python ujson:loads --oracle cmd
  jsontally diff --oracle serde_json/value --oracle-cmd 'ruby my_decoder.rb'
  jsontally diff --config jsontally.toml --oracle cmd --json > known.json
  jsontally diff --config jsontally.toml --oracle cmd --baseline known.json

Exit status:
  0  no difference, or none that the baseline lacks
  1  a difference
  2  it could not run, could not read a path, or compared no value for two decoders";

#[derive(clap::Args)]
#[command(
    mut_arg("cases", |it| it.default_value("2000")),
    mut_arg("subject", |it| it.hide(true)),
    mut_arg("junit", |it| it.hide(true)),
    mut_arg("sarif", |it| it.hide(true))
)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Take the files for honest requests, and also try what an attacker would make of each name and value
    #[arg(long, requires = "paths")]
    vary: bool,
    #[command(flatten)]
    harness: harness::Args,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    guard: GuardArgs,
}

/// What `diff` and `fuzz --diff` share.
#[derive(clap::Args)]
pub struct Comparing {
    /// Fail only on differences that this earlier `--json` report lacks
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Let two decoders pass although no value was compared, such as with an adapter that reports none
    #[arg(long)]
    allow_acceptance_only: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let (plan, count) = args.inputs.plan(&args.harness, None);
    let read = args.inputs.paths.iter().chain(&args.harness.config_file);
    args.outputs
        .publish(read.chain(&args.comparing.baseline), || {
            let settings = args.harness.settings_behind(args.guard.guard(), true)?;
            let (plan, count) = match plan {
                Plan::Files(files) if args.vary => (Plan::varying(files), None),
                plan => (plan, Some(count)),
            };
            progress::showing("diff", &settings, count, || {
                args.comparing.run(&settings, plan)
            })
        })
}

impl Comparing {
    pub fn run(&self, settings: &Settings, plan: Plan) -> Result<Diff> {
        ensure!(
            settings.selection.subject.is_none(),
            "--subject is a counter, and has no meaning when decoders are compared"
        );
        let baseline = report::baseline(self.baseline.as_deref(), "diff")?;
        Ok(Diff {
            baseline: self.baseline.as_deref().map(shown),
            ..jsontally_oracles::diff(
                settings,
                plan,
                baseline.as_ref(),
                self.allow_acceptance_only,
            )?
        })
    }
}
