//! `cargo xtask legs`: the crate `jsontally-legs`, with this checkout's folders and suites.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jsontally_legs::results::Results;
pub use jsontally_legs::*;

use crate::{machine, workspace};

/// Each plan in this folder is a suite.
const SUITES: &str = "xtask/legs";
/// The suite that runs if none is named.
pub const FIRST_SUITE: &str = "bound";

pub const EXAMPLES: &str = "\
Examples:
  cargo xtask legs                          the suite `bound`
  cargo xtask legs no-latch --matrix        one leg, with every test that it turns red
  cargo xtask legs --since origin/main      what a branch touched, from all suites
  cargo xtask legs --suite all --shard 1/2 --out one
  cargo xtask legs --merge one two
  cargo xtask legs --root ../other --plan ../other/legs.toml";

#[derive(clap::Args)]
#[command(
    mut_arg("ids", |it| it.help("Run only these legs, from any suite")),
    mut_arg("plan", |it| it.help("Run the legs in this file [default: legs.toml in the root, or else the suite `bound`]")),
    mut_arg("jobs", |it| it.help("Try this many legs at once [default: for the suites, one on each core up to 4]")),
    mut_arg("check", |it| it.help("Check the anchors, by default of all suites, and build nothing")),
    mut_arg("scratch", |it| it.help("Keep the scratch copies and their builds here [default: target/xtask/legs]"))
)]
pub struct Options {
    /// Run the suite xtask/legs/NAME.toml, or `all`
    #[arg(long, value_name = "NAME", conflicts_with_all = ["plan", "merge"])]
    pub suite: Vec<String>,
    #[command(flatten)]
    pub args: Args,
}

pub fn run(options: Options) -> Result<Exit> {
    jsontally_legs::run(&with_defaults(options)?)
}

pub fn sweep(options: Options) -> Result<Results> {
    jsontally_legs::sweep(&with_defaults(options)?)
}

fn with_defaults(Options { suite, mut args }: Options) -> Result<Args> {
    if !args.merge.is_empty() {
        return Ok(args);
    }
    let checkout = workspace::root().canonicalize()?;
    if args.plan.is_empty() {
        let root = args.root.get_or_insert(checkout).clone();
        args.plan = chosen_suites(&root, &suite, &args)?;
        // The suites' tests can share a machine.
        args.jobs = args
            .jobs
            .or((!args.plan.is_empty() && args.revert.is_none()).then(jobs));
    } else if env::current_dir()?.starts_with(&checkout) {
        // Someone who names a plan while in another project means that project.
        args.root.get_or_insert(checkout);
    }
    args.plan_folder = Some(SUITES.into());
    if args.scratch.is_none() && !args.check {
        args.scratch = Some(workspace::state_dir("legs")?);
    }
    Ok(args)
}

/// Each further worker is one more build of the workspace.
pub fn jobs() -> u16 {
    machine::cores().min(4) as u16
}

/// The plans that a command line with no `--plan` means. With none, `legs` runs `legs.toml`.
fn chosen_suites(root: &Path, names: &[String], args: &Args) -> Result<Vec<PathBuf>> {
    let names_legs = !args.ids.is_empty() || args.plant.is_some();
    if !names.is_empty() {
        suites(root, names)
    } else if root.join("legs.toml").exists() || !root.join(SUITES).is_dir() {
        Ok(Vec::new())
    } else if args.check || args.since.is_some() || names_legs {
        suites(root, &["all".into()])
    } else {
        suites(root, &[FIRST_SUITE.into()])
    }
}

/// The plans of the named suites of the workspace at `root`; `all` stands for every one.
pub fn suites(root: &Path, names: &[String]) -> Result<Vec<PathBuf>> {
    const NONE: &str = "there are no suites; write legs.toml, or name a plan with --plan";
    let name_of = |plan: &PathBuf| plan.file_stem().unwrap_or_default().display().to_string();
    let mut plans = workspace::list(&root.join(SUITES)).context(NONE)?;
    plans.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    ensure!(!plans.is_empty(), NONE);
    let known: Vec<_> = plans.iter().map(name_of).collect();
    for name in names.iter().filter(|name| *name != "all") {
        let list = known.join(", ");
        ensure!(known.contains(name), "no suite {name:?}; there are: {list}");
    }
    plans.retain(|plan| names.iter().any(|it| it == "all" || *it == name_of(plan)));
    Ok(plans)
}
