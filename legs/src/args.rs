//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::value_parser;

use crate::support::shard::Shard;

/// What to run and where. The default runs `legs.toml` on the current folder.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Args {
    /// Run only these legs
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Run the legs in this file [default: legs.toml in the root]
    #[arg(long, value_name = "FILE")]
    pub plan: Vec<PathBuf>,
    /// The project to plant in [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Run only legs whose file, test or definition differs from this git revision
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    /// Run share K of N, with K from 1
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Try this many legs at once, each in a copy with a build of its own [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Bound each run of a test [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Bound the memory of each run of a test with its tool, such as 2GiB [default: half of the machine's, over --jobs]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<ByteSize>,
    /// Run the package's whole test suite per leg and list every test that goes red
    #[arg(long)]
    pub matrix: bool,
    /// Fail if a leg is skipped, or a reverted change has no source
    #[arg(long)]
    pub no_skips: bool,

    /// Take out the source of this commit or range, keep its tests, and find one that goes red
    #[arg(long, value_name = "REV", conflicts_with_all = ["ids", "since", "shard", "check", "plant", "merge"])]
    pub revert: Option<String>,
    /// With --revert, also take out each hunk alone, and fail if no test notices one
    #[arg(long, requires = "revert")]
    pub each_hunk: bool,
    /// With --revert, add what was caught to the plan
    #[arg(long, requires = "revert")]
    pub save: bool,
    /// With --revert, keep these files in, given as in .gitignore. May be repeated
    #[arg(long, value_name = "PATTERN", requires = "revert")]
    pub keep: Vec<String>,
    /// With --revert, take out the whole change to these files. May be repeated
    #[arg(long, value_name = "PATTERN", requires = "revert")]
    pub take_out: Vec<String>,
    /// With --revert, count a test that reaches --timeout or --memory as red
    #[arg(long, requires = "revert")]
    pub hangs: bool,
    /// How to run the tests without a plan.
    #[command(flatten)]
    pub given: Given,

    /// Check the anchors, and build nothing
    #[arg(long, conflicts_with_all = ["matrix", "out", "annotations"])]
    pub check: bool,
    /// With --check, also build the tests and run each named one without a defect
    #[arg(long, requires = "check")]
    pub names: bool,
    /// Leave a copy with this leg's defect to debug in, and print its path
    #[arg(long, value_name = "ID", conflicts_with_all = ["ids", "check", "since", "shard", "matrix", "json", "out"])]
    pub plant: Option<String>,
    /// Join the output folders or JSON files of all shards; with --root, they must fit its source
    #[arg(long, value_name = "PATH", num_args = 1..,
        conflicts_with_all = ["ids", "plan", "since", "shard", "jobs", "matrix", "check", "plant"])]
    pub merge: Vec<PathBuf>,

    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Write results.json, junit.xml, summary.md and each leg's diff and log here [default: by the scratch copy]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print a GitHub annotation on stderr for each leg that needs attention
    #[arg(long)]
    pub annotations: bool,
    /// Keep the scratch copies and their builds here [default: ~/.cache/legs]
    #[arg(long, value_name = "DIR")]
    pub scratch: Option<PathBuf>,

    /// A folder of plans, relative to the root. With `since`, the legs of a plan that was deleted
    /// from it are reported as removed.
    #[arg(skip)]
    pub plan_folder: Option<PathBuf>,
}

/// Settings that take the place of a plan's.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Given {
    /// With --revert, your test command [default: the plan's, or found from the project's files]
    #[arg(long, value_name = "WORDS", requires = "revert")]
    pub command: Option<String>,
    /// The JUnit XML that --command writes
    #[arg(long, value_name = "PATH", requires = "command")]
    pub report: Option<PathBuf>,
}

fn size(text: &str) -> Result<ByteSize, &'static str> {
    let size = text.parse().ok().filter(|&size| size >= ByteSize::mib(1));
    size.ok_or("expected a size of at least 1MiB, such as 512MiB or 2GiB")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds above 0")
}
