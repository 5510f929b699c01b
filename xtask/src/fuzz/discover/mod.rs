//! `cargo xtask discover`: legs for the fuzzer. It gets the dictionary, no corpus and no hint.

mod report;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::value_parser;

use self::report::{Found, Hunt, Report, Skipped};
use super::engine::{Engine, Profile};
use super::libfuzzer::{self, Fuzzer};
use super::targets::Target;
use crate::exit::Exit;
use crate::legs::edit::Edit;
use crate::legs::plan::{self, Leg};
use crate::legs::scratch::Scratch;
use crate::legs::source::Source;
use crate::legs::{needs, suites};
use crate::{parallel, process, text, workspace};

/// The laws compare the scanner with the recogniser, so a defect in either breaks one.
const HELD_TO_THE_LAWS: [&str; 2] = ["counter/scanner/src", "oracles/src/laws/recogniser.rs"];
/// A bound that is too high is useless, but it holds.
const BREAK_NO_LAW: [&str; 1] = ["heap-line-useless"];

/// A leg rebuilds the scanner and all that uses it. These make that quick, and the targets slower.
const QUICK_REBUILD: [&str; 4] = [
    "jsontally-scanner.opt-level=1",
    "jsontally-scanner.debug=false",
    "jsontally-oracles.opt-level=1",
    "jsontally-oracles.codegen-units=256",
];
/// No forced inlining, and no warnings about what a defect leaves unused.
const FLAGS: &str = "--cfg=quick_build --cap-lints=allow";

#[derive(clap::Args)]
pub struct Args {
    /// Legs from any suite [default: all that break a law]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Run only this fuzz target [default: all that judge the laws, side by side]
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// Give up on a defect after this long
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = value_parser!(u32).range(1..1 << 31))]
    seconds: u32,
    /// libFuzzer's seed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    seed: u32,
    /// Build on the default toolchain without AddressSanitizer, even if there is a nightly
    #[arg(long)]
    no_sanitizer: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the report to reports/ as well
    #[arg(long)]
    update_reports: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let source = Source::read(&workspace::root())?;
    let legs = chosen_legs(&source, &args.ids)?;
    let mut targets = Target::chosen(&args.target)?;
    targets.retain(|it| it.is_checked || !args.target.is_empty());
    let engine = Engine::announce(!args.no_sanitizer)?;
    let out = workspace::state_dir("discover")?;
    let mut scratch = Scratch::open(&source, &out, "fuzz")?;

    let built = build(&engine, &scratch, &targets)?;
    let clean = workspace::create_dir(&scratch.slot.join("clean"))?;
    for Target { name, .. } in &targets {
        fs::copy(built.join(name), clean.join(name))?;
    }
    let mut report = Report {
        format: 1,
        provenance: engine.provenance()?,
        sanitizer: engine.sanitizer(),
        targets: targets.iter().map(|it| it.name.clone()).collect(),
        seed: args.seed,
        limit_seconds: args.seconds,
        legs: Vec::new(),
        skipped: Vec::new(),
    };
    // Some legs plant the same defect for different tests.
    let mut by_diff = HashMap::new();
    for (
        Leg {
            id, defect, needs, ..
        },
        edit,
    ) in legs
    {
        if let Some(reason) = needs::unmet(&needs) {
            report.skipped.push(Skipped { id, reason });
            continue;
        }
        if !by_diff.contains_key(&edit.diff) {
            scratch.plant(&edit)?;
            let planted = build(&engine, &scratch, &targets)?;
            let findings = workspace::create_dir(&out.join("findings").join(text::file_name(&id)))?;
            by_diff.insert(
                edit.diff.clone(),
                hunt(args, &targets, &planted, &clean, findings)?,
            );
        }
        let found = by_diff[&edit.diff].clone();
        let hunt = Hunt { id, defect, found };
        eprintln!("{}", text::line(&hunt.row(args.seconds).join("; ")));
        report.legs.push(hunt);
    }
    let page = report.markdown();
    workspace::write_report(&out, "discovery", &report, &page, args.update_reports)?;
    text::print(if args.json {
        serde_json::to_string(&report)?
    } else {
        page
    })?;
    ensure!(
        !report.legs.is_empty(),
        "this machine can run none of these legs"
    );
    Ok(Exit::held_if(
        report.legs.iter().all(|it| it.found.is_some()),
    ))
}

fn chosen_legs(source: &Source, ids: &[String]) -> Result<Vec<(Leg, Edit)>> {
    let mut legs = plan::load(&suites(&source.root, &["all".into()])?, &source.root)?;
    if ids.is_empty() {
        legs.retain(|leg| HELD_TO_THE_LAWS.iter().any(|it| leg.file.starts_with(it)));
        legs.retain(|leg| !BREAK_NO_LAW.contains(&leg.id.as_str()));
    } else {
        plan::keep(&mut legs, ids)?;
    }
    let with_edit = |leg: Leg| match Edit::new(&leg, source) {
        Ok(edit) => Ok((leg, edit)),
        Err(why) => Err(anyhow!("{} has a bad anchor: {why}", leg.id)),
    };
    legs.into_iter().map(with_edit).collect()
}

/// Builds `targets` in the copy, and returns the folder of their binaries.
fn build(engine: &Engine, scratch: &Scratch, targets: &[Target]) -> Result<PathBuf> {
    let mut cargo = scratch.command("cargo");
    let binaries = engine.prepare(&mut cargo, &scratch.slot, Profile::Release, FLAGS);
    cargo.args(targets.iter().map(|it| format!("--bin={}", it.name)));
    cargo.args(QUICK_REBUILD.map(|it| format!("--config=profile.release.package.{it}")));
    process::run(cargo.env("CARGO_INCREMENTAL", "1")).map(|()| binaries)
}

/// Races the targets built in `planted`. A find counts only if the build in `clean` passes on it.
fn hunt(
    args: &Args,
    targets: &[Target],
    planted: &Path,
    clean: &Path,
    findings: PathBuf,
) -> Result<Option<Found>> {
    let fuzzer = |target: &Target, binaries: &Path| Fuzzer {
        target: target.clone(),
        binaries: binaries.into(),
        findings: findings.clone(),
        counts_loops: false,
    };
    let limit = Duration::from_secs(args.seconds.into());
    let folder = tempfile::tempdir()?;
    let stop_file = folder.path().join("stop");
    let runs = parallel::map(targets, |target| {
        let corpus = workspace::create_dir(&folder.path().join(&target.name))?;
        let mut command = fuzzer(target, planted).fuzz(&corpus, args.seed, Some(&stop_file));
        let run = process::capture_until(&mut command, |age, _| age > limit)?;
        fs::write(&stop_file, "stop")?;
        Ok((target, run))
    })?;
    let cpu_seconds = runs
        .iter()
        .map(|(_, run)| libfuzzer::cpu_seconds(&run.stdout));
    let cpu_seconds = cpu_seconds.sum();
    let failed = runs
        .iter()
        .filter(|(_, run)| run.status.is_some() && !run.succeeded());
    let Some((target, run)) = failed.min_by_key(|(_, run)| run.elapsed) else {
        return Ok(None);
    };
    let Some(finding) = fuzzer(target, planted).findings(run)?.pop() else {
        return Ok(None);
    };

    let artifact = workspace::root().join(&finding.artifact);
    let fails_in = |binaries| {
        let replay = process::capture(&mut fuzzer(target, binaries).replay(&artifact), None);
        replay.map(|it| !it.succeeded())
    };
    let (name, cause, reproduce) = (&target.name, text::line(&finding.cause), &finding.reproduce);
    ensure!(
        !fails_in(clean)?,
        "{name} fails without the defect too: {cause}\nreproduce with: {reproduce}"
    );
    ensure!(
        fails_in(planted)?,
        "{name} found what a replay of {} does not: {cause}",
        artifact.display()
    );
    Ok(Some(Found {
        target: name.clone(),
        seconds: run.elapsed.as_millis() as f64 / 1000.0,
        cpu_seconds,
        executions: libfuzzer::executions(&run.stderr),
        cause: finding.cause,
        artifact_bytes: fs::metadata(artifact)?.len(),
    }))
}
