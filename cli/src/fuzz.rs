//! `jsontally fuzz`: `check` or `diff` for a time, on inputs that grow from earlier ones.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result};
use jsontally_oracles::{Plan, Settings, check};

use crate::diff::Comparing;
use crate::output::{self, Status, shown};
use crate::publish::Outputs;
use crate::{harness, progress};

pub const EXAMPLES: &str = "\
Examples:
  jsontally fuzz --seconds 60
  jsontally fuzz --seconds 300 --config jsontally.toml --oracle cmd --fail-on-crash --sarif fuzz.sarif
  jsontally fuzz --seconds 30 --subject 'python3 my_counter.py' --corpus .cache/jsontally
  jsontally fuzz --seconds 60 --diff --oracle node --oracle python --baseline known.json";

#[derive(clap::Args)]
#[command(
    mut_arg("baseline", |it| it.requires("diff")),
    mut_arg("allow_acceptance_only", |it| it.requires("diff"))
)]
pub struct Args {
    /// Fuzz for this long, after the probes and the corpus
    #[arg(long, value_name = "N", default_value = "60", value_parser = harness::seconds)]
    seconds: Duration,
    /// Start from the inputs in this folder, and add those that show new behaviour
    #[arg(long, value_name = "DIR", default_value = "jsontally-corpus")]
    corpus: PathBuf,
    /// Make the same choices as an earlier run on the same corpus [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Hunt for inputs that two decoders read differently, as `diff` does, and not for broken laws
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    harness: harness::Args,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: &Args) -> Result<Status> {
    let files = args
        .harness
        .config_file
        .iter()
        .chain(&args.comparing.baseline);
    let read = files.chain([&args.corpus]);
    match args.diff {
        true => args.outputs.publish(read, || {
            fuzz(args, |settings, plan| args.comparing.run(settings, plan))
        }),
        false => args.outputs.publish(read, || {
            fuzz(args, |settings, plan| Ok(check(settings, plan)?))
        }),
    }
}

fn fuzz<R>(args: &Args, judge: impl FnOnce(&Settings, Plan) -> Result<R>) -> Result<R> {
    let (corpus, duration) = (&*args.corpus, args.seconds);
    // The folder is made now, so that a bad path costs no fuzzing.
    let listed = fs::create_dir_all(corpus).and_then(|()| {
        let paths = corpus.read_dir()?.map(|entry| Ok(entry?.path()));
        paths.collect::<io::Result<Vec<_>>>()
    });
    let mut files = listed.with_context(|| format!("cannot keep a corpus in {}", shown(corpus)))?;
    files.retain(|path| path.is_file());
    files.sort();
    let (stored, _) = args.harness.inputs_at(&files, None);

    let settings = args.harness.settings(args.diff)?;
    let progress = settings.selection.progress.clone();
    let mut first_signal = None;
    ctrlc::set_handler(move || {
        progress.is_interrupted.store(true, Ordering::Relaxed);
        // A later one ends the run at once. timeout(1) sends two together.
        if first_signal.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(1) {
            std::process::exit(Status::CouldNotRun as i32);
        }
    })?;
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    output::note(
        "fuzz",
        format_args!(
            "seed {seed}; the probes, {} stored inputs, and then {duration:?}",
            files.len()
        ),
    );
    let plan = Plan::Fuzz {
        seed,
        duration,
        stored,
        corpus,
    };
    progress::showing("fuzz", &settings, None, || judge(&settings, plan))
}
