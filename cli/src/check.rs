//! `jsontally check`: the laws over files, or over probes and generated inputs.

use std::path::PathBuf;

use anyhow::Result;
use jsontally_oracles::{Plan, Target, check};

use crate::arguments::target;
use crate::output::Status;
use crate::publish::Outputs;
use crate::refuse::GuardArgs;
use crate::{harness, progress};

pub const EXAMPLES: &str = "\
Examples:
  jsontally check
  jsontally check answers/ --html report.html
  jsontally check --cases 1000000 --seed 7 --require-all
  jsontally check --refuse ambiguous
  jsontally check --subject 'python3 my_counter.py' --dialect lenient
  jsontally check --python json5:loads --oracle cmd
  jsontally check --oracle-cmd 'ruby my_decoder.rb' --oracle cmd
  jsontally check --config jsontally.toml --oracle cmd --junit check.xml";

/// What `check` and `diff` run on.
#[derive(clap::Args)]
pub struct Inputs {
    /// Files, and folders of files; with none, the probes run and then inputs are generated
    #[arg(value_name = "PATH", conflicts_with = "sweep_all")]
    pub paths: Vec<PathBuf>,
    /// Generate inputs from this seed
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "paths")]
    seed: u64,
    /// Generate this many inputs; 0 runs the probes alone
    #[arg(
        long,
        value_name = "N",
        default_value = "20000",
        conflicts_with = "paths"
    )]
    cases: u64,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The files are this fuzz target's corpus: check the inputs that it makes of them
    #[arg(long, value_name = "NAME", value_parser = target(), requires = "paths")]
    target: Option<Target>,
    #[command(flatten)]
    harness: harness::Args,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    guard: GuardArgs,
}

impl Inputs {
    /// With how many inputs it has, beside the probes.
    pub fn plan<'a>(&self, harness: &'a harness::Args, target: Option<Target>) -> (Plan<'a>, u64) {
        let Self { seed, cases, .. } = *self;
        let (files, count) = harness.inputs_at(&self.paths, target);
        match self.paths.is_empty() {
            true => (Plan::Seeded { seed, cases }, cases),
            false => (Plan::Files(files), count),
        }
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let (plan, count) = args.inputs.plan(&args.harness, args.target);
    let read = args.inputs.paths.iter().chain(&args.harness.config_file);
    args.outputs.publish(read, || {
        let settings = args.harness.settings_behind(args.guard.guard(), false)?;
        progress::showing("check", &settings, Some(count), || {
            Ok(check(&settings, plan)?)
        })
    })
}
