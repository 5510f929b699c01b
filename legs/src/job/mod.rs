//! What a command line does: run legs, check their anchors, plant one, or merge shards.

mod check;
mod revert;

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use crate::args::Args;
use crate::edit::Edit;
use crate::output::Output;
use crate::plan::Leg;
use crate::results::Results;
use crate::scratch::Scratch;
use crate::source::Source;
use crate::support::exit::Exit;
use crate::support::process::Interrupted;
use crate::support::{files, text};
use crate::sweep::Sweep;
use crate::{memory, merge, plan, render, runner, select};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// Does what `args` say, and prints the result.
pub fn run(args: &Args) -> Result<Exit> {
    if !args.merge.is_empty() {
        merge(args)
    } else if args.plant.is_some() {
        plant(args)
    } else if args.check {
        check::check(args)
    } else {
        report(args, &sweep(args)?)
    }
}

/// Runs the selected legs. After a signal it returns the verdicts so far, marked incomplete.
pub fn sweep(args: &Args) -> Result<Results> {
    if let Some(revision) = &args.revert {
        return revert::revert(args, revision);
    }
    let (source, legs) = load(args)?;
    let (legs, results) = select::select(args, &source, legs)?;
    let workers = usize::from(args.jobs.unwrap_or(1)).min(legs.len());
    let mut run = Run::open(args, &source, &legs, results, workers)?;
    let ended = run.sweep(&legs);
    run.close(ended)
}

/// The copies and the output folder of a run.
struct Run<'a> {
    args: &'a Args,
    source: &'a Source,
    /// They stay claimed to the end, because the first holds the default output.
    copies: Vec<Scratch<'a>>,
    output: Output,
}

impl<'a> Run<'a> {
    fn open(
        args: &'a Args,
        source: &'a Source,
        legs: &[Leg],
        mut results: Results,
        workers: usize,
    ) -> Result<Self> {
        let state = state_dir(args)?;
        let copies = (0..workers.max(1)).map(|_| Scratch::open(source, &state, "sweep"));
        let copies = copies.collect::<Result<Vec<_>>>()?;
        let default_folder = copies[0].slot.join("out");
        files::remove_dir(&default_folder)?;
        let versions = runner::versions(legs, &copies[0]);
        results.provenance.versions.extend(versions);
        let output = Output::create(args.out.as_ref().unwrap_or(&default_folder), results)?;
        output.record_plan(legs)?;
        Ok(Self {
            args,
            source,
            copies,
            output,
        })
    }

    fn sweep(&mut self, legs: &[Leg]) -> Result<()> {
        sweep_of(self.args, self.source, legs, self.copies.len())
            .run(&mut self.copies, &mut self.output)
    }

    fn close(mut self, ended: Result<()>) -> Result<Results> {
        match ended {
            Ok(()) => self.output.complete()?,
            Err(error) if error.is::<Interrupted>() => {
                eprintln!("{error}; the verdicts so far are kept")
            }
            Err(error) => return Err(error),
        }
        eprintln!("results, diffs and logs: {}", self.output.folder.display());
        Ok(self.output.results)
    }
}

fn sweep_of<'a>(args: &Args, source: &'a Source, legs: &'a [Leg], workers: usize) -> Sweep<'a> {
    Sweep {
        source,
        legs,
        timeout: args.timeout.unwrap_or(DEFAULT_TIMEOUT),
        memory: args
            .memory
            .unwrap_or_else(|| memory::default_limit(workers)),
        matrix: args.matrix,
    }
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

fn plant(args: &Args) -> Result<Exit> {
    let (source, legs) = load(args)?;
    let leg = select::named(args, legs)?.remove(0);
    let edit =
        Edit::new(&leg, &source).map_err(|why| anyhow!("bad anchor: {}", text::line(&why)))?;
    // A copy of its own, which no sweep restores while someone works in it.
    let purpose = format!("planted-{}", text::file_name(&leg.id));
    let mut scratch = Scratch::open(&source, &state_dir(args)?, &purpose)?;
    scratch.plant(&edit)?;

    let runner = runner::for_leg(&leg, false, Vec::new());
    let variables = leg
        .setup
        .env
        .iter()
        .map(|(name, it)| format!("{name}={it}"));
    let variables = Vec::from_iter(variables);
    let commands = runner.by_hand(&scratch, &leg.caught_by).into_iter();
    let commands = commands.map(|words| {
        let words = [&["env".into()], &variables[..], &words[..]].concat();
        text::shell_words(&words[usize::from(!words[1].contains('='))..])
    });
    eprintln!(
        "{}\nTo see the defect:\n  cd {} && {}",
        edit.diff,
        text::shell_words([&scratch.tree]),
        Vec::from_iter(commands).join("; ")
    );
    text::print(scratch.tree.display().to_string())?;
    Ok(Exit::Held)
}

/// The project, and every leg of the plans that `args` name.
fn load(args: &Args) -> Result<(Source, Vec<Leg>)> {
    let root = root(args)?;
    // First, so that a mistyped root is not read into memory.
    let legs = select::load(args, &root)?;
    let mut source = Source::read(&root)?;
    plan::check::builds(&legs, &source)?;
    leave_out(&legs, &mut source);
    Ok((source, legs))
}

fn root(args: &Args) -> Result<PathBuf> {
    Ok(args.root.clone().map_or_else(env::current_dir, Ok)?)
}

fn leave_out(legs: &[Leg], source: &mut Source) {
    let left_out = legs.iter().flat_map(|leg| &leg.setup.leave_out);
    for path in BTreeSet::from_iter(left_out) {
        source.leave_out(path);
    }
}

/// Outside the project, where no tool finds the original by looking in the parent folders.
fn state_dir(args: &Args) -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.filter(|it| it.is_absolute());
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = args.scratch.clone().or(cache.map(|it| it.join("legs")));
    folder.context("there is no home folder to keep the copies in; name one with --scratch")
}
