//! The arguments of every command that runs decoders, and the settings that they make.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::num::NonZero;
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jsontally::Dialect;
use jsontally_oracles::inputs::{Files, Input};
use jsontally_oracles::{Config, Function, Guard, Replayed, Runtime, Selection, Settings, Target};

use crate::arguments::{byte_limit, dialect, files_at};
use crate::output::{self, shown};

const TIMEOUT: &str = "10";
const MAX_FILE_BYTES: &str = "16777216";

/// What a finding holds beside its input, at most: nearly all of that is earlier inputs.
const REST_OF_A_FINDING_BYTES: u64 = 128 << 20;

#[derive(clap::Args)]
#[group(id = "harness")]
pub struct Args {
    /// Use only this oracle, or this decoder's oracles; it is an error if it cannot run. `cmd` means the added decoders. May be repeated
    #[arg(long = "oracle", value_name = "NAME")]
    oracles: Vec<String>,
    /// Add a decoder: a shell command that prints a version line, then answers each line of hex with `ok N` or `rejected N`. May be repeated
    #[arg(long = "oracle-cmd", value_name = "CMD")]
    oracle_commands: Vec<String>,
    /// Add a decoder: a Python function that takes bytes, and returns the value or raises. `@PATH` after it names the interpreter. May be repeated
    #[arg(long, value_name = "MODULE:FUNCTION", value_parser = |it: &str| Function::parse(Runtime::Python, it))]
    python: Vec<Function>,
    /// The same for Node.js, with a function that takes a Buffer
    #[arg(long, value_name = "MODULE:EXPORT", value_parser = |it: &str| Function::parse(Runtime::Node, it))]
    node: Vec<Function>,
    /// Add the decoders and waivers of this TOML file. It holds commands, so it is read only when it is named
    #[arg(long = "config", value_name = "FILE")]
    pub config_file: Option<PathBuf>,
    /// Judge this counter in the place of ours: a shell command that answers each line of hex with a count
    #[arg(long, value_name = "CMD")]
    subject: Option<String>,
    /// Use only the oracles that this dialect bounds. A subject or an added oracle is held to it, and otherwise to strict
    #[arg(long, value_parser = dialect())]
    pub dialect: Option<Dialect>,
    /// Fail if any of the built-in decoders is missing
    #[arg(long, alias = "require-every-decoder", overrides_with = "require_all")]
    require_all: bool,
    /// Give every decoder each pair of bytes, as `check` always does with added ones, and the whole sweeps of `conform`
    #[arg(long)]
    sweep_all: bool,
    /// Make a finding of an input on which a decoder crashes or hangs
    #[arg(long)]
    fail_on_crash: bool,
    /// How long a child process has for one answer, and as long again for each MiB of the input
    #[arg(long, value_name = "SECONDS", default_value = TIMEOUT, value_parser = seconds)]
    timeout: Duration,
    /// Work on this many threads or child processes at once; the result is the same for any number [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Refuse a larger file, since every decoder builds all of it
    #[arg(long, value_name = "N", default_value = MAX_FILE_BYTES, value_parser = byte_limit, allow_negative_numbers = true)]
    max_file_bytes: u64,
    /// Save findings here; the folder is made only if there is one
    #[arg(long, value_name = "DIR", default_value = "jsontally-findings")]
    findings: PathBuf,
}

pub fn seconds(text: &str) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(!duration.is_zero(), "nothing can answer in no time");
    Ok(duration)
}

impl Args {
    /// With `values`, the oracles are asked for what they build.
    pub fn settings(&self, values: bool) -> Result<Settings<'_>> {
        self.settings_behind(Guard::NONE, values)
    }

    /// Behind a guard it is always the values that are judged.
    pub fn settings_behind(&self, guard: Guard, values: bool) -> Result<Settings<'_>> {
        let config = self.config_file.as_deref().map(|path| {
            let folder = path
                .parent()
                .filter(|it| path.is_file() && !it.as_os_str().is_empty());
            let read = || anyhow::Ok(Config::parse(&fs::read_to_string(path)?, folder)?);
            read().with_context(|| format!("cannot use {}", shown(path)))
        });
        let config = config.transpose()?.unwrap_or_default();
        Ok(Settings {
            selection: Selection {
                oracles: self.oracles.clone(),
                oracle_commands: self.oracle_commands.clone(),
                functions: self.python.iter().chain(&self.node).cloned().collect(),
                config: config.clone(),
                dialect: self.dialect,
                subject: self.subject.clone(),
                require_all: self.require_all,
                timeout: self.timeout,
                values: values || guard != Guard::NONE,
                guard,
                jobs: self.jobs,
                ..everything()
            },
            fail_on_crash: self.fail_on_crash,
            sweep_all: self.sweep_all,
            fail_fast: false,
            folder: self.findings.clone(),
            replay_command: Box::new(move |path, oracles, replayed| {
                self.repro_command(&config, path, oracles, replayed)
            }),
        })
    }

    /// The inputs of the files at `paths`, and how many they are. Each file is read when its turn comes.
    pub fn inputs_at(&self, paths: &[PathBuf], target: Option<Target>) -> (Files<'_>, u64) {
        let files = Vec::from_iter(paths.iter().flat_map(|path| files_at(path)));
        let read = move |file: PathBuf| {
            let bytes = read_up_to(&file, self.max_file_bytes)?;
            self.admit(&file, &bytes)?;
            let inputs = match target {
                Some(target) => target.inputs(&bytes),
                None => vec![bytes],
            };
            let named = |it| Ok(Input::file(shown(&file), it));
            Ok(Vec::from_iter(inputs.into_iter().map(named)))
        };
        let count = files.len() * target.map_or(1, |it| it.inputs(b"").len());
        let inputs = (files.into_iter()).flat_map(move |it| {
            it.and_then(read)
                .unwrap_or_else(|error| vec![Err(format!("{error:#}"))])
        });
        (Box::new(inputs), count as u64)
    }

    /// Reads a file that may hold an input in hex. What it holds has yet to pass [`Args::admit`].
    pub fn read_saved(&self, path: &Path) -> Result<Vec<u8>> {
        let max = (self.max_file_bytes.saturating_mul(2)).saturating_add(REST_OF_A_FINDING_BYTES);
        let bytes = read_up_to(path, max)?;
        if bytes.len() as u64 > max {
            self.admit(path, &bytes)?;
        }
        Ok(bytes)
    }

    pub fn admit(&self, path: &Path, input: &[u8]) -> Result<()> {
        let max = self.max_file_bytes;
        ensure!(
            input.len() as u64 <= max,
            "{} has more than {max} bytes; raise --max-file-bytes to let the decoders build it",
            shown(path)
        );
        Ok(())
    }

    /// The command that replays the file at `path` before `oracles`, with each flag of this run that
    /// bears on their answers.
    fn repro_command(
        &self,
        config: &Config,
        path: &Path,
        oracles: &[&str],
        replayed: Replayed,
    ) -> String {
        let path = match path.to_string_lossy() {
            path if path.starts_with('-') => format!("./{path}"),
            path => path.into(),
        };
        let mut words = vec!["jsontally".to_owned(), "repro".to_owned(), path];
        let mut add = |flag: &str, value: &str| match value.starts_with('-') {
            true => words.push(format!("{flag}={value}")),
            false => words.extend([flag.to_owned(), value.to_owned()]),
        };
        self.subject.iter().for_each(|it| add("--subject", it));
        if oracles.iter().any(|name| name.starts_with("cmd/")) {
            (self.oracle_commands.iter()).for_each(|it| add("--oracle-cmd", it));
            (self.python.iter().chain(&self.node)).for_each(|it| add(it.flag(), &it.to_string()));
        }
        if oracles.iter().any(|name| config.has(name)) {
            (self.config_file.iter()).for_each(|it| add("--config", &it.to_string_lossy()));
        }
        if !self.oracles.is_empty() || replayed == Replayed::Part {
            oracles.iter().for_each(|it| add("--oracle", it));
        }
        self.dialect
            .iter()
            .for_each(|it| add("--dialect", it.name()));
        let timeout = ("--timeout", self.timeout.as_secs_f64().to_string(), TIMEOUT);
        let most = self.max_file_bytes.to_string();
        for (flag, value, default) in [timeout, ("--max-file-bytes", most, MAX_FILE_BYTES)] {
            if value != default {
                add(flag, &value);
            }
        }
        words.extend((replayed == Replayed::Crash).then(|| "--fail-on-crash".into()));
        output::command_line(words.iter().map(String::as_str))
    }
}

/// Every oracle that can run here.
pub fn everything() -> Selection {
    report_each_panic_once();
    Selection {
        on_compile: |name| output::note("compiling", format!("the adapter for {name}")),
        ..Selection::default()
    }
}

/// Reads one byte more than `max` if there is one.
fn read_up_to(path: &Path, max: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max.saturating_add(1)).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", shown(path)))?;
    Ok(bytes)
}

/// A decoder that panics on one input panics on thousands, and the run goes on after each.
fn report_each_panic_once() {
    let places = Mutex::new(HashSet::new());
    panic::set_hook(Box::new(move |info| {
        let place = info.location().map(ToString::to_string);
        if places.lock().is_ok_and(|mut places| places.insert(place)) {
            output::note("panic", info);
        }
    }));
}
