//! `cargo xtask fuzz`: campaigns on a corpus that persists, outside the checkout's tracked files.

mod campaign;
mod corpus;
mod coverage;
pub mod discover;
pub mod engine;
mod libfuzzer;
pub mod summary;
pub mod targets;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use clap::value_parser;
use ignore::WalkBuilder;

use self::campaign::Campaign;
use self::corpus::Corpus;
use self::engine::{Engine, INSTALL_NIGHTLY, Profile};
use self::libfuzzer::{Budget, Fuzzer};
use self::summary::{Summary, TargetSummary};
use self::targets::{BARE, Target};
use crate::exit::Exit;
use crate::process::{self, Interrupted};
use crate::shard::Shard;
use crate::{parallel, text, workspace};

const EXAMPLES: &str = "\
Examples:
  cargo xtask fuzz decoders --seconds 300 --jobs 2
  cargo xtask fuzz --long --seconds 3600 --jobs 8
  cargo xtask fuzz --runs 100000 --seed 7
  cargo xtask fuzz --shard 1/2 --seed 7 --corpus target/one
  cargo xtask fuzz --merge target/one target/two
  cargo xtask fuzz --coverage";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Targets of fuzz/Cargo.toml [default: all]
    #[arg(value_name = "TARGET")]
    pub targets: Vec<String>,
    /// Fuzz each target for this long, once its corpus is loaded
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u32).range(1..1 << 31))]
    pub seconds: u32,
    /// Give each process this many executions, in place of a time; with one job, a seed then repeats a run
    #[arg(long, value_name = "N", conflicts_with = "seconds", value_parser = value_parser!(u32).range(1_000..1 << 30))]
    pub runs: Option<u32>,
    /// Fuzz in this many processes at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    pub jobs: u16,
    /// Derive the seed of every process from this number [default: the time]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Use the seeds of shard K of N, with K from 1
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Keep the corpus here, a folder per target [default: target/xtask/fuzz/corpus]
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<PathBuf>,
    /// Build on the default toolchain without AddressSanitizer, even if there is a nightly
    #[arg(long)]
    pub no_sanitizer: bool,
    /// Fuzz without the sanitizer, then replay the corpus and fuzz the unsafe back ends with it
    #[arg(long, conflicts_with_all = ["no_sanitizer", "instead"])]
    pub long: bool,

    /// Add these corpora, if any, to the corpus and minimise it, in place of fuzzing
    #[arg(long, value_name = "DIR", num_args = 0.., group = "instead")]
    pub merge: Option<Vec<PathBuf>>,
    /// Report the lines of the scanner that the corpus reaches, in place of fuzzing
    #[arg(long, group = "instead")]
    pub coverage: bool,
    /// Run every experiment on a file or a folder in the fuzzer's build of a target, in place of fuzzing
    #[arg(long, value_name = "PATH", group = "instead", requires = "targets")]
    pub replay: Option<PathBuf>,

    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Write the summary, logs and findings here [default: target/xtask/fuzz/out]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write the summary to reports/ as well
    #[arg(long)]
    pub update_reports: bool,

    #[arg(skip)]
    pub profile: Profile,
    /// Fuzz this many targets at once.
    #[arg(skip)]
    pub side_by_side: usize,
    /// The caller replays the corpora that `jsontally check` can read.
    #[arg(skip)]
    pub leaves_replay_to_check: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if let Some(input) = &args.replay {
        return replay(args, input);
    }
    if args.coverage {
        let (targets, out) = (Target::chosen(&args.targets)?, out_dir(args)?);
        let coverage = coverage::measure(&targets, &Corpus::open(args.corpus.as_deref())?, &out)?;
        let page = coverage.markdown();
        workspace::write_report(&out, "coverage", &coverage, &page, args.update_reports)?;
        text::print(if args.json {
            serde_json::to_string(&coverage)?
        } else {
            page
        })?;
        return Ok(Exit::Held);
    }
    let summary = match &args.merge {
        Some(shards) => merge(args, shards)?,
        None => fuzz(args)?,
    };
    text::print(if args.json {
        serde_json::to_string(&summary)?
    } else {
        summary.terminal()
    })?;
    Ok(match summary.findings().next() {
        Some(_) => Exit::Broken,
        None if summary.complete => Exit::Held,
        None => Exit::CouldNotRun,
    })
}

/// Fuzzes each target. After a signal it returns the targets so far, marked incomplete.
pub fn fuzz(args: &Args) -> Result<Summary> {
    let clock = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos() as u64;
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let campaign = Campaign {
        seeds: campaign::seeds(args.seed.unwrap_or(clock), shard, args.jobs),
        budget: (args.runs).map_or(Budget::Seconds(args.seconds), Budget::Executions),
        logs: out_dir(args)?.join("logs"),
    };
    let mut targets = Target::chosen(&args.targets)?;
    targets.retain(|it| it.name != BARE);
    targets.push(Target::bare());
    let corpus = Corpus::open(args.corpus.as_deref())?;
    let sanitized = args.long.then(|| sanitized_build(args)).transpose()?;
    let build = Build::new(args, Engine::announce(!args.no_sanitizer && !args.long)?)?;

    let mut summary = build.summarise(&targets, args.side_by_side, |fuzzer| {
        let target = &fuzzer.target;
        if target.name == BARE {
            return campaign.measure_bare(fuzzer);
        }
        let inputs = corpus.of(&target.name)?;
        let mut summary = campaign.fuzz(fuzzer, &inputs)?;
        if let Some(sanitized) = &sanitized {
            campaign.sanitize(&sanitized.fuzzer(target), &inputs, &mut summary)?;
        } else if !(args.leaves_replay_to_check && target.is_checked) {
            campaign.replay(fuzzer, &inputs, &mut summary)?;
        }
        Ok(summary)
    })?;
    let bare = summary.targets.pop_if(|it| it.target == BARE);
    summary.measure_against(bare);
    summary.long = args.long;
    corpus.record(&summary)?;
    write_report(args, summary)
}

fn sanitized_build(args: &Args) -> Result<Build> {
    let engine = Engine::find(true)?;
    ensure!(
        engine.asan,
        "--long needs AddressSanitizer: {INSTALL_NIGHTLY}"
    );
    Build::new(args, engine)
}

fn merge(args: &Args, folders: &[PathBuf]) -> Result<Summary> {
    let all = Target::chosen(&[])?;
    let shards = folders.iter().map(|it| corpus::Shard::load(it, &all));
    let shards = shards.collect::<Result<Vec<_>>>()?;
    for (index, shard) in shards.iter().enumerate() {
        let is_new = shards[..index].iter().all(|it| it.folder != shard.folder);
        ensure!(is_new, "{} is named twice", shard.folder.display());
    }
    let (corpus, targets) = (
        Corpus::open(args.corpus.as_deref())?,
        Target::chosen(&args.targets)?,
    );
    let build = Build::new(args, Engine::announce(!args.no_sanitizer)?)?;
    let mut summary = build.summarise(&targets, 1, |fuzzer| {
        eprintln!("minimising the corpus of {}", fuzzer.target.name);
        corpus.merge(fuzzer, &shards)
    })?;
    summary.take_over(&Vec::from_iter(
        shards.iter().filter_map(|it| it.campaign.as_ref()),
    ));
    write_report(args, summary)
}

fn replay(args: &Args, path: &Path) -> Result<Exit> {
    ensure!(path.exists(), "there is no {}", path.display());
    let entries = WalkBuilder::new(path).standard_filters(false).build();
    let has_input = entries.flatten().any(|it| it.path().is_file());
    ensure!(has_input, "{} holds no input", path.display());
    let targets = Target::chosen(&args.targets)?;
    let build = Build::new(args, Engine::announce(!args.no_sanitizer)?)?;
    let mut held = true;
    for target in &targets {
        held &= process::show(&mut build.fuzzer(target).replay(&path.canonicalize()?))?.success();
    }
    text::print(match (args.json, held) {
        (true, _) => serde_json::json!({ "held": held }).to_string(),
        (false, true) => "PASS: every check held".into(),
        (false, false) => "FAIL: the log above says which input".into(),
    })?;
    Ok(Exit::held_if(held))
}

/// The targets as one engine has built them.
struct Build {
    engine: Engine,
    binaries: PathBuf,
    findings: PathBuf,
    counts_loops: bool,
}

impl Build {
    fn new(args: &Args, engine: Engine) -> Result<Self> {
        Ok(Self {
            findings: workspace::create_dir(&out_dir(args)?.join("findings"))?,
            binaries: engine.build(args.profile)?,
            engine,
            counts_loops: args.long,
        })
    }

    fn fuzzer(&self, target: &Target) -> Fuzzer {
        Fuzzer {
            target: target.clone(),
            binaries: self.binaries.clone(),
            findings: self.findings.clone(),
            counts_loops: self.counts_loops,
        }
    }

    /// Does `work` with each target, in their order and with up to `side_by_side` at once.
    fn summarise(
        &self,
        targets: &[Target],
        side_by_side: usize,
        work: impl Fn(&Fuzzer) -> Result<TargetSummary> + Sync,
    ) -> Result<Summary> {
        let mut summary = Summary::new(self.engine.provenance()?, self.engine.sanitizer());
        let queue = Mutex::new(targets.iter().enumerate());
        let next = || queue.lock().ok()?.next();
        let finished = parallel::map(0..side_by_side.max(1), |_| {
            let mut finished = Vec::new();
            while let Some((place, target)) = next() {
                match work(&self.fuzzer(target)) {
                    Err(error) if error.is::<Interrupted>() => break,
                    result => finished.push((place, result?)),
                }
            }
            Ok(finished)
        })?;
        let mut finished = Vec::from_iter(finished.into_iter().flatten());
        finished.sort_by_key(|&(place, _)| place);
        summary
            .targets
            .extend(finished.into_iter().map(|(_, it)| it));
        summary.complete = summary.targets.len() == targets.len();
        if !summary.complete {
            eprintln!("{Interrupted}; the corpus so far is kept");
        }
        Ok(summary)
    }
}

fn write_report(args: &Args, summary: Summary) -> Result<Summary> {
    let publish = args.update_reports && summary.complete;
    workspace::write_report(
        &out_dir(args)?,
        "fuzz",
        &summary,
        &summary.markdown(),
        publish,
    )?;
    Ok(summary)
}

fn out_dir(args: &Args) -> Result<PathBuf> {
    match &args.out {
        Some(folder) => workspace::create_dir(folder),
        None => workspace::create_dir(&workspace::state_dir("fuzz")?.join("out")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_of_nothing_and_a_shard_named_twice_are_errors() {
        let folder = tempfile::tempdir().unwrap();
        let (shard, empty) = (folder.path(), folder.path().join("edges"));
        std::fs::create_dir(&empty).unwrap();
        // Without the checks, the next error is this target, before anything is built.
        let args = Args {
            targets: vec!["none".into()],
            corpus: Some(shard.join("merged")),
            ..Args::default()
        };
        for nothing in [&empty, shard] {
            let replayed = replay(&args, nothing).err().unwrap().to_string();
            assert!(replayed.ends_with("holds no input"), "{replayed}");
        }
        let merged = merge(&args, &[shard.into(), empty.join("..")]);
        let merged = merged.err().unwrap().to_string();
        assert!(merged.ends_with("is named twice"), "{merged}");
    }
}
