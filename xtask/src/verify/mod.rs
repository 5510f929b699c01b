//! `cargo xtask verify`: every rung, then the reports.

mod checker;
mod fuzzing;
mod planted;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use jsontally_report::verify::Verify;

use self::checker::Checker;
use crate::exit::Exit;
use crate::fuzz::engine::Profile;
use crate::fuzz::summary::Summary;
use crate::ladder::{self, Ladder, Rung};
use crate::legs::results::LegResult;
use crate::machine::{self, Provenance};
use crate::process::Interrupted;
use crate::{cross, fuzz, legs, process, prove, text, workspace};

const RUNGS: [&str; 11] = [
    "corpus",
    "generated",
    "paths",
    "fuzz",
    "asan",
    "replay",
    "prove",
    "backend",
    "oracles",
    "cross",
    "legs",
];
/// The rungs that skip for want of something that can be installed.
const NEED_TOOLS: [&str; 4] = ["asan", "prove", "oracles", "cross"];

const RUNS: u32 = 50_000;

const EXAMPLES: &str = "\
Examples:
  cargo xtask verify
  cargo xtask verify --all
  cargo xtask verify answers/ --require asan --require oracles
  cargo xtask verify --skip legs --seconds 60";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and folders to hold to the laws as well
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run every suite of legs, and not only `bound`
    #[arg(long)]
    all: bool,
    /// Fail if this rung, or a part of it, is skipped
    #[arg(long, value_name = "RUNG", value_parser = rung(), value_delimiter = ',')]
    require: Vec<String>,
    /// Do not run this rung
    #[arg(long, value_name = "RUNG", value_parser = rung(), value_delimiter = ',')]
    skip: Vec<String>,
    /// Give each fuzz target this many executions
    #[arg(long, value_name = "N", default_value_t = RUNS, value_parser = value_parser!(u32).range(1_000..1 << 30))]
    runs: u32,
    /// Fuzz each target for this long instead, so that the run does not repeat
    #[arg(long, value_name = "N", conflicts_with = "runs", value_parser = value_parser!(u32).range(1..1 << 31))]
    seconds: Option<u32>,
    /// Generate this many inputs
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = value_parser!(u64).range(1..))]
    cases: u64,
    /// The seed of the generated inputs and of the fuzzer
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Fuzz from this corpus and replay all of it [default: a new one]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the reports, logs and findings here [default: under target/xtask/verify]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the figures to reports/ as well
    #[arg(long)]
    update_reports: bool,
}

impl Args {
    fn skips(&self, rung: &str) -> bool {
        self.skip.iter().any(|it| it == rung)
    }
}

/// Reads the name of a rung. `more-oracles` is another name for `oracles`, which the help leaves out.
fn rung() -> impl TypedValueParser<Value = String> {
    const ALIAS: &str = "more-oracles";
    let names = RUNGS.map(PossibleValue::new).into_iter();
    PossibleValuesParser::new(names.chain([PossibleValue::new(ALIAS).hide(true)])).map(|name| {
        if name == ALIAS {
            "oracles".into()
        } else {
            name
        }
    })
}

type Report = Verify<Summary, LegResult>;

pub fn run(args: &Args) -> Result<Exit> {
    let paths = args
        .paths
        .iter()
        .map(|path| from_root(path))
        .collect::<Result<Vec<_>>>()?;
    let (slot, _lock) = workspace::claim_slot(&workspace::state_dir("verify")?)?;
    clear_earlier_run(&slot)?;
    let out = workspace::create_dir(&args.out.clone().unwrap_or(slot.join("out")))?;
    let corpus = workspace::create_dir(&args.corpus.clone().unwrap_or(slot.join("corpus")))?;
    let mut checker = Checker::build(&out.join("findings"))?;
    if !args.skips("fuzz") {
        fuzzing::build_meanwhile(!args.skips("asan"), profile(args));
    }
    if !args.skips("legs") {
        planted::build_meanwhile();
    }
    let mut ladder = Ladder::new(required(args), args.skip.clone());
    let (mut campaign, mut legs) = (None, Vec::new());

    ladder.climb("corpus", || {
        Ok(vec![checker.check("corpus", ["corpus/cases"])?])
    })?;
    ladder.climb("generated", || {
        let arguments = [
            format!("--seed={}", args.seed),
            format!("--cases={}", args.cases),
        ];
        Ok(vec![checker.check("generated", arguments)?])
    })?;
    ladder.climb("paths", || {
        Ok(vec![match paths.as_slice() {
            [] => Rung::skip("paths", "none given; name files or folders after `verify`"),
            paths => checker.check("paths", [&["--".into()], paths].concat())?,
        }])
    })?;
    ladder.climb("fuzz", || {
        let campaign = campaign.insert(short_fuzz(args, &corpus, &out)?);
        Ok(vec![fuzzing::fuzz_rung(campaign)])
    })?;
    ladder.climb("asan", || Ok(vec![fuzzing::asan_rung(campaign.as_ref())]))?;
    ladder.climb("replay", || {
        fuzzing::replay(&mut checker, campaign.as_ref(), &corpus)
    })?;
    ladder.climb("prove", || prove::rungs(&corpus, &out, args.update_reports))?;
    ladder.climb("backend", || Ok(vec![checker.backend()]))?;
    ladder.climb("oracles", || Ok(checker.oracles()))?;
    ladder.climb("cross", || cross::rungs(args.update_reports))?;
    let all = args.all || args.require.iter().any(|it| it == "legs");
    ladder.climb("legs", || planted::rungs(all, &mut legs, &out))?;

    let provenance = Provenance::of_this_run()?;
    if args.update_reports {
        let page = format!(
            "# Verify\n\n{}\n{}",
            provenance.markdown(),
            ladder.markdown()
        );
        workspace::write(&workspace::root().join("reports/verify.md"), page)?;
    }
    let Provenance {
        command,
        hardware,
        mut versions,
    } = provenance;
    versions.extend(
        campaign
            .iter()
            .flat_map(|it| it.provenance.versions.clone()),
    );
    let report = Report {
        format: jsontally_report::FORMAT,
        command,
        hardware,
        versions,
        ladder: ladder.rungs.clone(),
        checks: std::mem::take(&mut checker.checks),
        fuzz: campaign,
        legs,
    };
    let written = write_reports(&checker, &report, &out);
    if args.json {
        eprintln!("{}", ladder.terminal());
        text::print(serde_json::to_string(&report)?)?;
    } else {
        text::print(ladder.terminal())?;
    }
    written.map(|()| ladder.exit())
}

/// A new corpus keeps the duration of a run from growing. Findings stay: the fuzzer may not repeat one.
fn clear_earlier_run(slot: &Path) -> Result<()> {
    workspace::remove_dir(&slot.join("corpus"))?;
    for path in workspace::list(&workspace::create_dir(&slot.join("out"))?)? {
        if !path.is_dir() {
            fs::remove_file(path)?;
        } else if !path.ends_with("findings") {
            workspace::remove_dir(&path)?;
        }
    }
    Ok(())
}

/// A user's path in a form that is right at the root of the checkout.
fn from_root(path: &Path) -> Result<PathBuf> {
    let whole = path
        .canonicalize()
        .with_context(|| format!("cannot open {}", path.display()))?;
    Ok(if env::current_dir()? == workspace::root() {
        path.into()
    } else {
        whole
    })
}

fn required(args: &Args) -> Vec<String> {
    let tools = NEED_TOOLS
        .map(String::from)
        .into_iter()
        .filter(|_| ladder::tools_are_required());
    // Whoever skips the fuzzer has no use for its sanitizer.
    let wanted = |rung: &String| !(args.skips(rung) || rung == "asan" && args.skips("fuzz"));
    tools.filter(wanted).chain(args.require.clone()).collect()
}

/// The usual run is far shorter than the build of its targets.
fn profile(args: &Args) -> Profile {
    match args.seconds {
        None if args.runs <= RUNS => Profile::Quick,
        _ => Profile::Release,
    }
}

fn short_fuzz(args: &Args, corpus: &Path, out: &Path) -> Result<Summary> {
    // Processes that share a corpus do not repeat, so a counted run gives each target just one.
    let (jobs, side_by_side) = match args.seconds {
        Some(_) => (legs::jobs(), 1),
        None => (1, machine::cores()),
    };
    let campaign = fuzz::fuzz(&fuzz::Args {
        seconds: args.seconds.unwrap_or_default(),
        runs: args.seconds.is_none().then_some(args.runs),
        jobs,
        side_by_side,
        leaves_replay_to_check: true,
        profile: profile(args),
        seed: Some(args.seed),
        corpus: Some(corpus.into()),
        no_sanitizer: args.skips("asan"),
        out: Some(out.into()),
        ..fuzz::Args::default()
    })?;
    ensure!(campaign.complete, Interrupted);
    eprintln!("{}", campaign.terminal());
    Ok(campaign)
}

fn write_reports(checker: &Checker, report: &Report, out: &Path) -> Result<()> {
    let names = ["verify.json", "verify.md", "verify.html"];
    let [json, markdown, html] = names.map(|name| out.join(name));
    workspace::write_json(&json, report)?;
    let mut render = checker.command();
    render
        .arg("report")
        .arg(json)
        .arg("--markdown")
        .arg(markdown);
    process::read(render.arg("--html").arg(html))?;
    let folder = workspace::relative(out).display();
    eprintln!("\nreports: {folder}/verify.{{md,html,json}}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::Job;

    #[test]
    fn more_oracles_is_another_name_for_oracles() {
        let line = "xtask verify --require more-oracles,asan --skip more-oracles";
        let Job::Verify(args) = Job::parse_from(line.split(' ')) else {
            unreachable!()
        };
        assert_eq!(args.require, ["oracles", "asan"]);
        assert_eq!(args.skip, ["oracles"]);
        assert!(Job::try_parse_from(["xtask", "verify", "--skip", "oracle"]).is_err());
    }

    #[test]
    fn a_new_run_keeps_only_the_findings_of_the_last() {
        let slot = tempfile::tempdir().unwrap();
        let files = ["corpus/a", "out/verify.md", "out/logs/a", "out/findings/a"];
        let files = files.map(|name| slot.path().join(name));
        for file in &files {
            workspace::write(file, "").unwrap();
        }
        clear_earlier_run(slot.path()).unwrap();
        assert_eq!(files.map(|it| it.exists()), [false, false, false, true]);
    }
}
