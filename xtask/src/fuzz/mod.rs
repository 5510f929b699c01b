//! `cargo xtask fuzz`: campaigns on a corpus that persists, outside the checkout's tracked files.

mod campaign;
pub mod corpus;
mod coverage;
pub mod discover;
pub mod engine;
mod libfuzzer;
pub mod summary;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use clap::value_parser;

use self::corpus::Corpus;
use self::engine::Engine;
use self::libfuzzer::Fuzzer;
use self::summary::{Summary, TargetSummary};
use crate::exit::Exit;
use crate::process::{self, Interrupted};
use crate::shard::Shard;
use crate::{text, workspace};

const EXAMPLES: &str = "\
Examples:
  cargo xtask fuzz decoders --seconds 300 --jobs 2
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

    /// Add these corpora, if any, to the corpus and minimise it, in place of fuzzing
    #[arg(long, value_name = "DIR", num_args = 0.., group = "instead")]
    pub merge: Option<Vec<PathBuf>>,
    /// Report the lines of the scanner that the corpus reaches, in place of fuzzing
    #[arg(long, group = "instead")]
    pub coverage: bool,
    /// Run one input through the fuzzer's build of a target, in place of fuzzing
    #[arg(long, value_name = "FILE", group = "instead", requires = "targets")]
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
}

pub fn run(args: &Args) -> Result<Exit> {
    if let Some(input) = &args.replay {
        return replay(args, input);
    }
    if args.coverage {
        let (targets, out) = (engine::targets(&args.targets)?, out_dir(args)?);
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

/// Fuzzes each target in turn. After a signal it returns the targets so far, marked incomplete.
pub fn fuzz(args: &Args) -> Result<Summary> {
    let clock = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos() as u64;
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let seeds = campaign::seeds(args.seed.unwrap_or(clock), shard, args.jobs);
    let (corpus, logs) = (
        Corpus::open(args.corpus.as_deref())?,
        out_dir(args)?.join("logs"),
    );
    let summary = summarise(args, |fuzzer| {
        eprintln!("fuzzing {} for {} s", fuzzer.target, args.seconds);
        campaign::fuzz(fuzzer, &corpus, &seeds, args.seconds, &logs)
    })?;
    corpus.record(&summary)?;
    Ok(summary)
}

fn merge(args: &Args, folders: &[PathBuf]) -> Result<Summary> {
    let targets = engine::targets(&[])?;
    let shards = folders
        .iter()
        .map(|folder| corpus::Shard::load(folder, &targets));
    let shards = shards.collect::<Result<Vec<_>>>()?;
    let corpus = Corpus::open(args.corpus.as_deref())?;
    summarise(args, |fuzzer| {
        eprintln!("minimising the corpus of {}", fuzzer.target);
        corpus.merge(fuzzer, &shards)
    })
}

fn replay(args: &Args, input: &Path) -> Result<Exit> {
    ensure!(input.is_file(), "{} is not a file", input.display());
    let mut held = true;
    for fuzzer in build(args)?.1 {
        held &= process::show(fuzzer.command().arg(input.canonicalize()?))?.success();
    }
    Ok(Exit::held_if(held))
}

/// Does `work` with each target, and writes the report.
fn summarise(args: &Args, work: impl Fn(&Fuzzer) -> Result<TargetSummary>) -> Result<Summary> {
    let (engine, fuzzers) = build(args)?;
    let mut summary = Summary {
        format: summary::FORMAT,
        provenance: engine.provenance()?,
        sanitizer: engine.sanitizer().into(),
        complete: true,
        targets: Vec::new(),
    };
    for fuzzer in &fuzzers {
        match work(fuzzer) {
            Ok(target) => summary.targets.push(target),
            Err(error) if error.is::<Interrupted>() => {
                eprintln!("{error}; the corpus so far is kept");
                summary.complete = false;
                break;
            }
            Err(error) => return Err(error),
        }
    }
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

fn build(args: &Args) -> Result<(Engine, Vec<Fuzzer>)> {
    let targets = engine::targets(&args.targets)?;
    let findings = workspace::create_dir(&out_dir(args)?.join("findings"))?;
    let engine = Engine::find(!args.no_sanitizer)?;
    let binaries = engine.build()?;
    let fuzzer = |target| Fuzzer {
        target,
        binaries: binaries.clone(),
        findings: findings.clone(),
    };
    Ok((engine, targets.into_iter().map(fuzzer).collect()))
}

fn out_dir(args: &Args) -> Result<PathBuf> {
    match &args.out {
        Some(folder) => workspace::create_dir(folder),
        None => workspace::create_dir(&workspace::state_dir("fuzz")?.join("out")),
    }
}
