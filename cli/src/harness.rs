//! The arguments that `check` and `repro` share, and what both do with them.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jsontally::Dialect;
use jsontally_oracles::{Finding, Panel, Selection};

use crate::arguments::{dialect, limit};
use crate::output::{self, shown};

#[derive(clap::Args)]
#[group(id = "harness")]
pub struct Args {
    /// Use only this oracle, or this decoder's oracles; it is an error if it cannot run. May be repeated
    #[arg(long = "oracle", value_name = "NAME")]
    oracles: Vec<String>,
    /// Add a decoder: a shell command that prints a version line, then answers each line of hex with `ok N` or `rejected N`. May be repeated
    #[arg(long = "oracle-cmd", value_name = "CMD")]
    pub oracle_commands: Vec<String>,
    /// Judge this counter in the place of ours: a shell command that answers each line of hex with a count
    #[arg(long, value_name = "CMD")]
    pub subject: Option<String>,
    /// Use only the oracles that this dialect bounds. A subject or an added oracle is held to it, and otherwise to strict
    #[arg(long, value_parser = dialect())]
    pub dialect: Option<Dialect>,
    /// Fail if an oracle's runtime is missing
    #[arg(long)]
    require_all: bool,
    /// How long a child process has for one answer, and as long again for each MiB of the input
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// Refuse a larger file, since every decoder builds all of it
    #[arg(long, value_name = "N", default_value = "16777216", value_parser = limit, allow_negative_numbers = true)]
    max_file_bytes: u64,
    /// Save findings here; the folder is made only if there is one
    #[arg(long, value_name = "DIR", default_value = "jsontally-findings")]
    pub findings: PathBuf,
}

fn seconds(text: &str) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(!duration.is_zero(), "nothing can answer in no time");
    Ok(duration)
}

impl Args {
    pub fn panel(&self, dialect: Option<Dialect>) -> Result<Panel> {
        report_each_panic_once();
        let mut selection = Selection::default();
        selection.oracles.clone_from(&self.oracles);
        selection.oracle_commands.clone_from(&self.oracle_commands);
        selection.subject.clone_from(&self.subject);
        selection.dialect = dialect;
        selection.require_all = self.require_all;
        selection.timeout = self.timeout;
        Ok(Panel::assemble(&selection)?)
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let max = self.max_file_bytes;
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(max.saturating_add(1)).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {}", shown(path)))?;
        ensure!(
            bytes.len() as u64 <= max,
            "{} has more than {max} bytes; raise --max-file-bytes to let the decoders build it",
            shown(path)
        );
        Ok(bytes)
    }

    /// The one command that replays `finding`, which was saved at `path`.
    pub fn repro_finding(&self, path: &Path, finding: &Finding) -> String {
        self.repro_command(path, finding.needs_oracle_command())
    }

    pub fn repro_command(&self, path: &Path, with_added_oracles: bool) -> String {
        let path = path.to_string_lossy();
        let mut words = vec!["jsontally", "repro", &path];
        words.extend(
            self.subject
                .iter()
                .flat_map(|command| ["--subject", command]),
        );
        let added = self.oracle_commands.iter().filter(|_| with_added_oracles);
        words.extend(added.flat_map(|command| ["--oracle-cmd", command]));
        output::command_line(words)
    }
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
