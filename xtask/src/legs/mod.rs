//! `cargo xtask legs`: plants named defects and confirms that the named tests catch each.

mod args;
mod doctest;
pub mod edit;
mod group;
mod harness;
mod merge;
pub mod needs;
mod output;
pub mod plan;
mod progress;
mod render;
pub mod results;
pub mod scratch;
mod select;
mod since;
pub mod source;
mod sweep;
mod test;
pub mod verdict;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::json;

pub use self::args::Args;
use self::edit::Edit;
use self::output::Output;
use self::progress::Progress;
use self::results::Results;
use self::scratch::Scratch;
use self::source::Source;
use self::sweep::Sweep;
use self::verdict::Verdict;
use crate::exit::Exit;
use crate::process::Interrupted;
use crate::{parallel, text, workspace};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

pub fn run(args: &Args) -> Result<Exit> {
    if !args.merge.is_empty() {
        merge(args)
    } else if args.plant.is_some() {
        plant(args)
    } else if args.check {
        check(args)
    } else {
        report(args, &sweep(args)?)
    }
}

/// Runs the selected legs. After a signal it returns the verdicts so far, marked incomplete.
pub fn sweep(args: &Args) -> Result<Results> {
    let source = read_source(args)?;
    let (legs, results) = select::select(args, &source)?;
    let lanes = sweep::lanes(&legs, args.jobs.map_or(1, usize::from), args.matrix);
    let progress = Progress::new(legs.len())?;
    let open = |legs| {
        Ok(Sweep {
            source: &source,
            scratch: Scratch::open(&source, &state_dir(args)?, "sweep")?,
            legs,
            timeout: args.timeout.unwrap_or(DEFAULT_TIMEOUT),
            matrix: args.matrix,
            progress: &progress,
        })
    };
    // They stay claimed to the end, because the first holds the default output.
    let mut sweeps = lanes.into_iter().map(open).collect::<Result<Vec<_>>>()?;
    let default_folder = sweeps[0].scratch.slot.join("out");
    workspace::remove_dir(&default_folder)?;
    let output = Output::create(args.out.as_ref().unwrap_or(&default_folder), results)?;
    output.record_plan(&legs)?;

    let output = Mutex::new(output);
    let ended = parallel::map(&mut sweeps, |sweep| sweep.run(&output));
    progress.finish();
    let mut output = output
        .into_inner()
        .map_err(|_| anyhow!("a lane panicked"))?;
    match ended {
        Ok(_) => output.complete()?,
        Err(error) if error.is::<Interrupted>() => {
            eprintln!("{error}; the verdicts so far are kept")
        }
        Err(error) => return Err(error),
    }
    eprintln!("results, diffs and logs: {}", output.folder.display());
    Ok(output.results)
}

fn report(args: &Args, results: &Results) -> Result<Exit> {
    if args.json {
        text::print(serde_json::to_string(results)?)?;
    } else {
        text::print(render::terminal(results))?;
    }
    if args.annotations {
        render::annotations(results).for_each(|line| eprintln!("{line}"));
    }
    if !results.complete {
        return Ok(Exit::CouldNotRun);
    }
    Ok(Exit::held_if(results.held(!args.no_skips)))
}

fn merge(args: &Args) -> Result<Exit> {
    let shards = args.merge.iter().map(|path| merge::load(path));
    let shards = shards.collect::<Result<Vec<_>>>()?;
    let source = args.root.as_deref().map(Source::read).transpose()?;
    let faults = merge::faults(&shards, source.map(|it| it.fingerprint()).as_deref());
    if !faults.is_empty() {
        eprintln!("the shards are not one whole run:");
        faults
            .iter()
            .for_each(|fault| eprintln!("  {}", text::line(fault)));
        return Ok(Exit::Broken);
    }
    let mut results = merge::join(shards)?;
    if let Some(folder) = &args.out {
        results = Output::create(folder, results)?.results;
    }
    report(args, &results)
}

fn check(args: &Args) -> Result<Exit> {
    let source = read_source(args)?;
    let (legs, _) = select::select(args, &source)?;
    let faults: Vec<_> = legs
        .iter()
        .map(|leg| Edit::new(leg, &source).err())
        .collect();
    let bad = faults.iter().flatten().count();
    let checked = legs.iter().zip(&faults);
    if args.json {
        // A good anchor earns no verdict: nothing ran.
        let legs = checked.map(|(leg, fault)| {
            let verdict = fault.as_ref().map(|_| Verdict::BadAnchor);
            json!({"id": leg.id, "verdict": verdict, "detail": fault})
        });
        text::print(json!({"format": results::FORMAT, "legs": Vec::from_iter(legs)}).to_string())?;
    } else {
        for (id, fault) in checked.filter_map(|(leg, fault)| Some((&leg.id, fault.as_ref()?))) {
            text::print(text::line(&format!("{} {id}: {fault}", Verdict::BadAnchor)))?;
        }
        text::print(format!(
            "{} of {} anchors hold",
            legs.len() - bad,
            legs.len()
        ))?;
    }
    Ok(Exit::held_if(bad == 0))
}

fn plant(args: &Args) -> Result<Exit> {
    let source = read_source(args)?;
    let leg = select::named(args, &source)?.remove(0);
    let edit = Edit::new(&leg, &source).map_err(|why| anyhow!("bad anchor: {why}"))?;
    // A copy of its own, which no sweep restores while someone works in it.
    let purpose = format!("planted-{}", text::file_name(&leg.id));
    let mut scratch = Scratch::open(&source, &state_dir(args)?, &purpose)?;
    scratch.plant(&edit)?;

    let mut test = vec!["cargo", "test", "--package", &leg.package];
    test.extend(leg.features.iter().flat_map(|it| ["--features", it]));
    test.extend(["--", "--exact"]);
    test.extend(leg.caught_by.iter().map(String::as_str));
    let (folder, test) = (text::shell_words([&scratch.tree]), text::shell_words(test));
    eprintln!(
        "{}\nTo see the defect:\n  cd {folder} && CARGO_TARGET_DIR=target {test}",
        edit.diff
    );
    text::print(scratch.tree.display().to_string())?;
    Ok(Exit::Held)
}

fn read_source(args: &Args) -> Result<Source> {
    let root = args.root.clone().unwrap_or_else(workspace::root);
    let manifest = root.join("Cargo.toml");
    // Checked first, so that a mistyped root is not read into memory.
    anyhow::ensure!(
        manifest.is_file(),
        "{} is not a cargo workspace: it has no Cargo.toml",
        root.display()
    );
    Source::read(&root)
}

fn state_dir(args: &Args) -> Result<PathBuf> {
    args.scratch
        .clone()
        .map_or_else(|| workspace::state_dir("legs"), Ok)
}
