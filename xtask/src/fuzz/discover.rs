//! `cargo xtask discover`: legs for the fuzzer. It gets the dictionary, no corpus and no hint.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::value_parser;
use serde::Serialize;

use super::engine::{self, Engine};
use super::libfuzzer::{self, Fuzzer};
use crate::exit::Exit;
use crate::legs::edit::Edit;
use crate::legs::plan::{self, Leg};
use crate::legs::scratch::Scratch;
use crate::legs::source::Source;
use crate::machine::Provenance;
use crate::{parallel, process, text, workspace};

const COUNTER_LEGS: [&str; 5] = [
    "stops-at-stray-byte",
    "literal-swallows",
    "number-swallows",
    "name-and-value-counted",
    "any-colon-frees",
];
const HAZARD_LEGS: &str = "no-hazard-";

#[derive(clap::Args)]
pub struct Args {
    /// Legs from any suite [default: the five counter legs, and those that remove a hazard]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Run only this fuzz target [default: all, side by side]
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

#[derive(Serialize)]
struct Report {
    format: u32,
    #[serde(flatten)]
    provenance: Provenance,
    sanitizer: &'static str,
    targets: Vec<String>,
    seed: u32,
    limit_seconds: u32,
    legs: Vec<Hunt>,
}

#[derive(Serialize)]
struct Hunt {
    id: String,
    defect: String,
    found: Option<Found>,
}

#[derive(Serialize)]
struct Found {
    target: String,
    seconds: f64,
    executions: Option<u64>,
    cause: String,
    artifact_bytes: u64,
}

pub fn run(args: &Args) -> Result<Exit> {
    let source = Source::read(&workspace::root())?;
    let legs = chosen_legs(&source, &args.ids)?;
    let targets = engine::targets(&args.target)?;
    let engine = Engine::find(!args.no_sanitizer)?;
    let out = workspace::state_dir("discover")?;
    let mut scratch = Scratch::open(&source, &out, "fuzz")?;
    let build = |scratch: &Scratch| {
        engine.build_with(scratch.command(&engine.cargo_fuzz.program), &scratch.slot)
    };

    let (built, clean) = (
        build(&scratch)?,
        workspace::create_dir(&scratch.slot.join("clean"))?,
    );
    for target in &targets {
        fs::copy(built.join(target), clean.join(target))?;
    }
    let mut report = Report {
        format: 1,
        provenance: engine.provenance()?,
        sanitizer: engine.sanitizer(),
        targets,
        seed: args.seed,
        limit_seconds: args.seconds,
        legs: Vec::new(),
    };
    for (leg, edit) in legs {
        scratch.plant(&edit)?;
        let findings = workspace::create_dir(&out.join("findings").join(text::file_name(&leg.id)))?;
        let found = hunt(args, &report.targets, &build(&scratch)?, &clean, findings)?;
        let hunt = Hunt {
            id: leg.id,
            defect: leg.defect,
            found,
        };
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
    Ok(Exit::held_if(
        report.legs.iter().all(|it| it.found.is_some()),
    ))
}

fn chosen_legs(source: &Source, ids: &[String]) -> Result<Vec<(Leg, Edit)>> {
    let mut legs = plan::load(&plan::suites(&source.root, &["all".into()])?)?;
    let mut ids = ids.to_vec();
    if ids.is_empty() {
        ids.extend(COUNTER_LEGS.map(String::from));
        ids.extend(
            legs.iter()
                .map(|leg| leg.id.clone())
                .filter(|id| id.starts_with(HAZARD_LEGS)),
        );
    }
    plan::keep(&mut legs, &ids)?;
    let with_edit = |leg: Leg| match Edit::new(&leg, source) {
        Ok(edit) => Ok((leg, edit)),
        Err(why) => Err(anyhow!("{} has a bad anchor: {why}", leg.id)),
    };
    legs.into_iter().map(with_edit).collect()
}

/// Races the targets built in `planted`. A find counts only if the build in `clean` passes on it.
fn hunt(
    args: &Args,
    targets: &[String],
    planted: &Path,
    clean: &Path,
    findings: PathBuf,
) -> Result<Option<Found>> {
    let fuzzer = |target: &String, binaries: &Path| Fuzzer {
        target: target.clone(),
        binaries: binaries.into(),
        findings: findings.clone(),
    };
    let limit = Duration::from_secs(args.seconds.into());
    let over = AtomicBool::new(false);
    let finds = parallel::map(targets, |target| {
        let (fuzzer, corpus) = (fuzzer(target, planted), tempfile::tempdir()?);
        let mut command = fuzzer.fuzz(corpus.path(), args.seed);
        let run = process::capture_until(&mut command, |age, _| {
            age > limit || over.load(Ordering::Relaxed)
        })?;
        if run.status.is_none() {
            return Ok(None);
        }
        over.fetch_or(!run.succeeded(), Ordering::Relaxed);
        Ok(fuzzer
            .findings(&run)?
            .pop()
            .map(|finding| (target.clone(), run, finding)))
    })?;
    let first = finds
        .into_iter()
        .flatten()
        .min_by_key(|(_, run, _)| run.elapsed);
    let Some((target, run, finding)) = first else {
        return Ok(None);
    };

    let artifact = workspace::root().join(&finding.artifact);
    let control = process::capture(fuzzer(&target, clean).command().arg(&artifact), None)?;
    let (cause, reproduce) = (text::line(&finding.cause), &finding.reproduce);
    ensure!(
        control.succeeded(),
        "{target} fails without the defect too: {cause}\nreproduce with: {reproduce}"
    );
    Ok(Some(Found {
        target,
        seconds: run.elapsed.as_millis() as f64 / 1000.0,
        executions: libfuzzer::executions(&run.stderr),
        cause: finding.cause,
        artifact_bytes: fs::metadata(artifact)?.len(),
    }))
}

impl Hunt {
    fn row(&self, limit: u32) -> [String; 5] {
        let (id, none) = (self.id.clone(), String::new);
        let Some(found) = &self.found else {
            return [
                id,
                format!("not found in {limit} s"),
                none(),
                none(),
                none(),
            ];
        };
        let executions = found.executions.map_or_else(none, |it| it.to_string());
        [
            id,
            format!("{:.1} s", found.seconds),
            executions,
            found.target.clone(),
            found.cause.clone(),
        ]
    }
}

impl Report {
    fn markdown(&self) -> String {
        let Self {
            sanitizer,
            seed,
            limit_seconds,
            ..
        } = self;
        let found = self.legs.iter().filter(|it| it.found.is_some()).count();
        let head = [
            "leg",
            "found after",
            "executions",
            "by target",
            "what failed",
        ];
        format!(
            "## Time for the fuzzer to find a planted defect\n\n{}- Sanitizer: {sanitizer}\n\n\
             Found: {found} of {}. For each defect the targets ({}) start side by side from the dictionary, \
             with seed {seed} and no corpus, and share the cores for at most {limit_seconds} s. The time is \
             that to the first failure, in one trial; the same input passes without the defect.\n\n{}",
            self.provenance.markdown(),
            self.legs.len(),
            self.targets.join(", "),
            text::markdown_table(head, self.legs.iter().map(|it| it.row(*limit_seconds))),
        )
    }
}
