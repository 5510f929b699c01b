//! `cargo xtask verify`: every rung, then the reports.

mod checker;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use serde::Serialize;

use self::checker::{Check, Checker};
use crate::exit::Exit;
use crate::fuzz::engine::INSTALL_NIGHTLY;
use crate::fuzz::summary::Summary;
use crate::ladder::{self, Ladder, Rung};
use crate::legs::results::LegResult;
use crate::legs::verdict::Verdict;
use crate::machine::{self, Provenance};
use crate::process::Interrupted;
use crate::{cross, fuzz, legs, process, text, workspace};

const RUNGS: [&str; 10] = [
    "corpus",
    "generated",
    "paths",
    "fuzz",
    "asan",
    "replay",
    "backend",
    "oracles",
    "cross",
    "legs",
];
/// The rungs that skip for want of something that can be installed.
const NEED_TOOLS: [&str; 3] = ["asan", "oracles", "cross"];

const EXAMPLES: &str = "\
Examples:
  cargo xtask verify
  cargo xtask verify answers/ --require asan --require oracles
  cargo xtask verify --skip legs --seconds 60";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and folders to hold to the laws as well
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail if this rung, or a part of it, is skipped
    #[arg(long, value_name = "RUNG", value_parser = RUNGS, value_delimiter = ',')]
    require: Vec<String>,
    /// Do not run this rung
    #[arg(long, value_name = "RUNG", value_parser = RUNGS, value_delimiter = ',')]
    skip: Vec<String>,
    /// Fuzz each target for this long
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..1 << 31))]
    seconds: u32,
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
    /// Write the Markdown reports to reports/ as well
    #[arg(long)]
    update_reports: bool,
}

/// What `jsontally report` renders.
#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    #[serde(flatten)]
    provenance: Provenance,
    ladder: &'a [Rung],
    checks: &'a [Check],
    fuzz: Option<Summary>,
    legs: Vec<LegResult>,
}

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
        Ok(vec![fuzz_rung(
            campaign.insert(short_fuzz(args, &corpus, &out)?),
        )])
    })?;
    ladder.climb("asan", || Ok(vec![asan_rung(campaign.as_ref())]))?;
    ladder.climb("replay", || {
        replay(&mut checker, campaign.as_ref(), &corpus)
    })?;
    ladder.climb("backend", || Ok(vec![checker.backend()]))?;
    ladder.climb("oracles", || Ok(vec![checker.oracles()]))?;
    ladder.climb("cross", || cross::rungs(args.update_reports))?;
    ladder.climb("legs", || all_legs(&mut legs, &out))?;

    let mut provenance = Provenance::of_this_run()?;
    provenance.versions.extend(
        campaign
            .iter()
            .flat_map(|it| it.provenance.versions.clone()),
    );
    let report = Report {
        format: 1,
        provenance,
        ladder: &ladder.rungs,
        checks: &checker.checks,
        fuzz: campaign,
        legs,
    };
    let written = write_reports(&checker, &report, &out, args.update_reports);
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
    // Without the fuzzer there is no use for its sanitizer.
    let wanted = |rung: &String| {
        !args
            .skip
            .iter()
            .any(|it| it == rung || (it == "fuzz" && rung == "asan"))
    };
    tools.filter(wanted).chain(args.require.clone()).collect()
}

/// Each further lane of legs is one more build of the workspace.
fn jobs() -> u16 {
    machine::cores().min(4) as u16
}

fn short_fuzz(args: &Args, corpus: &Path, out: &Path) -> Result<Summary> {
    let campaign = fuzz::fuzz(&fuzz::Args {
        seconds: args.seconds,
        jobs: jobs(),
        seed: Some(args.seed),
        corpus: Some(corpus.into()),
        no_sanitizer: args.skip.iter().any(|it| it == "asan"),
        out: Some(out.into()),
        ..fuzz::Args::default()
    })?;
    ensure!(campaign.complete, Interrupted);
    eprintln!("{}", campaign.terminal());
    Ok(campaign)
}

fn fuzz_rung(campaign: &Summary) -> Rung {
    let executions: u64 = campaign.targets.iter().map(|it| it.executions).sum();
    let (targets, findings) = (campaign.targets.len(), campaign.findings().count());
    let mut detail = format!("{targets} targets, {executions} executions, {findings} findings");
    detail.extend(
        campaign
            .findings()
            .next()
            .map(|it| format!("; {}", it.reproduce)),
    );
    Rung::ran("fuzz", findings == 0, detail)
}

fn asan_rung(campaign: Option<&Summary>) -> Rung {
    match campaign {
        None => Rung::skip("asan", "the rung fuzz did not run"),
        Some(it) if it.sanitizer == "none" => {
            Rung::skip("asan", format!("no nightly toolchain; {INSTALL_NIGHTLY}"))
        }
        Some(it) => match it.findings().find(|it| it.cause.contains("Sanitizer")) {
            Some(finding) => Rung::ran("asan", false, &finding.cause),
            None => Rung::ran("asan", true, "the fuzz targets ran under AddressSanitizer"),
        },
    }
}

/// Puts what the fuzzer grew before all oracles, of which it can reach only those in Rust.
fn replay(checker: &mut Checker, campaign: Option<&Summary>, corpus: &Path) -> Result<Vec<Rung>> {
    let Some(campaign) = campaign else {
        return Ok(vec![Rung::skip("replay", "the rung fuzz did not run")]);
    };
    let mut parts = Vec::new();
    for summary in &campaign.targets {
        let (target, name) = (&summary.target, format!("replay/{}", summary.target));
        let folder = corpus.join(target);
        parts.push(match summary.corpus {
            0 => Rung::skip(&name, "the fuzzer added no input; raise --seconds"),
            _ => checker.check(
                &name,
                [
                    "--target".as_ref(),
                    target.as_ref(),
                    workspace::relative(&folder),
                ],
            )?,
        });
    }
    let files: usize = campaign.targets.iter().map(|it| it.corpus).sum();
    let held = parts.iter().all(|it| it.status != ladder::Status::Fail);
    parts.retain(|it| it.status != ladder::Status::Pass);
    if files > 0 {
        parts.insert(
            0,
            Rung::ran(
                "replay",
                held,
                format!("{files} inputs that the fuzzer grew, against the oracles"),
            ),
        );
    }
    Ok(parts)
}

fn all_legs(legs: &mut Vec<LegResult>, out: &Path) -> Result<Vec<Rung>> {
    let results = legs::sweep(&legs::Args {
        suite: vec!["all".into()],
        jobs: Some(jobs()),
        out: Some(out.join("sweep")),
        ..legs::Args::default()
    })?;
    ensure!(results.complete, Interrupted);
    let mut rungs = vec![Rung::ran("legs", results.held(true), results.summary())];
    for LegResult {
        id,
        verdict,
        detail,
        ..
    } in &results.legs
    {
        let name = format!("legs/{id}");
        match verdict {
            Verdict::Caught => {}
            Verdict::Skipped => rungs.push(Rung::skip(&name, detail)),
            _ => rungs.push(Rung::ran(&name, false, format!("{verdict}: {detail}"))),
        }
    }
    *legs = results.legs;
    Ok(rungs)
}

fn write_reports(checker: &Checker, report: &Report, out: &Path, publish: bool) -> Result<()> {
    let names = ["verify.json", "verify.md", "verify.html"];
    let [json, markdown, html] = names.map(|name| out.join(name));
    workspace::write_json(&json, report)?;
    let mut render = checker.command();
    render
        .arg("report")
        .arg(json)
        .arg("--markdown")
        .arg(&markdown);
    process::read(render.arg("--html").arg(html))?;
    // The other two hold every input, which is megabytes and may be someone else's data.
    if publish {
        let published = workspace::root().join("reports/verify.md");
        workspace::write(&published, fs::read(markdown)?)?;
    }
    let folder = workspace::relative(out).display();
    eprintln!("\nreports: {folder}/verify.{{md,html,json}}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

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
