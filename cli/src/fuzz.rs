//! `jsontally fuzz`: `check`, `diff` or `conform` for a time, on inputs that grow from earlier ones.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result};
use jsontally_oracles::{Campaign, Plan, Settings, check, dictionary};

use crate::diff::Comparing;
use crate::output::{self, Status, shown};
use crate::publish::Outputs;
use crate::refuse::GuardArgs;
use crate::{conform, harness, progress};

pub const EXAMPLES: &str = "\
Examples:
  jsontally fuzz --python app.body:decode --oracle cmd --fail-fast
  jsontally fuzz --conform --node json5:parse --oracle cmd --dict words.dict
  jsontally fuzz --seconds 300 --config jsontally.toml --oracle cmd --fail-on-crash --sarif fuzz.sarif
  jsontally fuzz --seconds 30 --subject 'python3 my_counter.py' --corpus .cache/jsontally
  jsontally fuzz --seconds 60 --diff --oracle node --oracle python --baseline known.json";

#[derive(clap::Args)]
#[command(
    mut_arg("baseline", |it| it.requires("judge").help("Fail only on differences or faults that this earlier `--json` report lacks")),
    mut_arg("allow_acceptance_only", |it| it.requires("diff"))
)]
pub struct Args {
    /// Fuzz for this long, after the probes and the corpus
    #[arg(long, value_name = "N", default_value = "60", value_parser = harness::seconds)]
    seconds: Duration,
    /// Start from the inputs in this folder, and add those on which a decoder does something new
    #[arg(long, value_name = "DIR", default_value = "jsontally-corpus")]
    corpus: PathBuf,
    /// Make the same choices as an earlier run on the same corpus [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Hunt for inputs that two decoders read differently, as `diff` does, and not for broken laws
    #[arg(long, group = "judge")]
    diff: bool,
    /// Hunt for valid JSON that is misread or rejected, after the sweeps of `conform`
    #[arg(long, group = "judge", conflicts_with_all = ["sweep_all", "rules", "max_depth", "max_values", "max_string_bytes"])]
    conform: bool,
    /// Put the words of this dictionary, in libFuzzer's format, into the inputs. May be repeated
    #[arg(long = "dict", value_name = "FILE")]
    dictionaries: Vec<PathBuf>,
    /// End the run as soon as it has failed
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    harness: harness::Args,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    guard: GuardArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let files = args
        .harness
        .config_file
        .iter()
        .chain(&args.comparing.baseline);
    let read = files.chain(&args.dictionaries).chain([&args.corpus]);
    let baseline = args.comparing.baseline.as_deref();
    match args.diff {
        true => args.outputs.publish(read, || {
            fuzz(args, |settings, plan| args.comparing.run(settings, plan))
        }),
        false if args.conform => args.outputs.publish(read, || {
            fuzz(args, |settings, plan| {
                conform::judge(settings, plan, baseline)
            })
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
    let by_hand = Vec::from_iter(files.iter().filter(|it| !is_a_fuzzers(it)).cloned());
    let samples = Campaign::samples(args.harness.inputs_at(&by_hand, None).0);
    let mut words = Vec::new();
    for path in &args.dictionaries {
        let read = || anyhow::Ok(dictionary(&fs::read_to_string(path)?)?);
        words.extend(read().with_context(|| format!("cannot use the dictionary {}", shown(path)))?);
    }

    let settings = Settings {
        fail_fast: args.fail_fast,
        ..args
            .harness
            .settings_behind(args.guard.guard(), args.diff || args.conform)?
    };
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
    let plan = Plan::Fuzz(Campaign {
        seed,
        duration,
        corpus,
        stored,
        samples,
        words,
    });
    progress::showing("fuzz", &settings, None, || judge(&settings, plan))
}

/// We and libFuzzer name a file by a hash, and AFL++ by a number.
fn is_a_fuzzers(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("id:") || name.len() >= 12 && name.bytes().all(|it| it.is_ascii_hexdigit())
}
