//! libFuzzer's command line and log.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::process::{self, Finished};
use crate::{text, workspace};

/// Several of the widest back end's words, and short enough to keep executions quick.
const MAX_INPUT_BYTES: u32 = 4096;
const HANG_SECONDS: u32 = 30;

/// A built fuzz target.
pub struct Fuzzer {
    pub target: String,
    pub binaries: PathBuf,
    /// Where it saves an input on which it fails.
    pub findings: PathBuf,
}

/// An input on which a target failed.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub artifact: PathBuf,
    /// The broken law, or the sanitizer's summary.
    pub cause: String,
    /// The command that reproduces it, from the root of the checkout.
    pub reproduce: String,
}

impl Fuzzer {
    /// The binary, ready for inputs to run or folders to merge.
    pub fn command(&self) -> Command {
        let prefix = flag(
            "-artifact_prefix=",
            &self.findings.join(format!("{}-", self.target)),
        );
        let mut command = Command::new(self.binaries.join(&self.target));
        command.arg(prefix).arg(format!("-timeout={HANG_SECONDS}"));
        // As `cargo fuzz run` sets it.
        let options = std::env::var("ASAN_OPTIONS").unwrap_or_default();
        command.env("ASAN_OPTIONS", format!("detect_odr_violation=0:{options}"));
        command.env("RUST_BACKTRACE", "0");
        command
    }

    /// Fuzzes from the dictionary and `corpus`, to which it adds, until it is stopped.
    pub fn fuzz(&self, corpus: &Path, seed: u32) -> Command {
        let dictionary = flag("-dict=", &workspace::root().join("fuzz/json.dict"));
        let mut command = self.command();
        command.arg(dictionary).args([
            format!("-seed={seed}"),
            format!("-max_len={MAX_INPUT_BYTES}"),
            "-print_final_stats=1".into(),
        ]);
        command.arg(corpus);
        command
    }

    /// Runs a [`Fuzzer::fuzz`] command until `time` after it has loaded its corpus.
    ///
    /// libFuzzer's own limit includes the loading, so a short run could pass without one mutation.
    pub fn run_for(mut command: Command, time: Duration) -> Result<Finished> {
        let folder = tempfile::tempdir()?;
        let stop_file = folder.path().join("stop");
        command.arg(flag("-stop_file=", &stop_file));
        let mut loaded_at = None;
        process::capture_until(&mut command, |age, log| {
            loaded_at = loaded_at.or_else(|| has_loaded(log).then_some(age));
            let due = loaded_at.is_some_and(|start| age > start + time);
            // A fuzzer that cannot be asked to stop is killed.
            due && !stop_file.exists() && fs::write(&stop_file, "stop").is_err()
        })
    }

    /// What a run found. A run that failed without an input to show for it is an error.
    pub fn findings(&self, run: &Finished) -> Result<Vec<Finding>> {
        let findings = findings(&self.target, &run.stderr);
        if findings.is_empty() && !run.succeeded() {
            let (target, end) = (&self.target, text::last_lines(&run.stderr, 20));
            bail!(
                "the fuzzer for {target} ended without a finding ({}):\n{end}",
                run.ending()
            );
        }
        Ok(findings)
    }
}

/// The number after the last `label` in a log.
pub fn figure(log: &str, label: &str) -> Option<u64> {
    let after = &log[log.rfind(label)? + label.len()..];
    after.split_whitespace().next()?.parse().ok()
}

/// The executions of a run that has ended.
pub fn executions(log: &str) -> Option<u64> {
    figure(log, "\nstat::number_of_executed_units:")
}

/// A figure of the last status line, such as `cov` or `ft`.
pub fn status(log: &str, name: &str) -> Option<u64> {
    let mut lines = log.lines().rev().filter(|line| line.starts_with('#'));
    lines.find_map(|line| figure(line, &format!(" {name}: ")))
}

fn flag(name: &str, path: &Path) -> OsString {
    OsString::from_iter([name.as_ref(), path.as_os_str()])
}

fn has_loaded(log: &File) -> bool {
    let mut start = vec![0; 1 << 16];
    let length = log.read_at(&mut start, 0).unwrap_or(0);
    // A log this long with no such line must not make a run endless.
    length == start.len() || String::from_utf8_lossy(&start[..length]).contains("\tINITED")
}

fn findings(target: &str, log: &str) -> Vec<Finding> {
    let (mut findings, mut panic, mut summary) = (Vec::new(), None, None);
    let mut lines = log.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("thread '") && line.contains(" panicked at ") {
            panic = lines.next();
        } else if let Some(rest) = line.strip_prefix("SUMMARY: ") {
            summary = Some(rest);
        } else if let Some((_, path)) = line.split_once("; Test unit written to ")
            && !path.contains(&format!("/{target}-slow-unit-"))
        {
            let artifact = workspace::relative(path.as_ref());
            // Only the fuzzer's own build shows what a sanitizer, a hang or a lack of memory did.
            let replay = if panic.is_some() {
                format!("cargo run -p jsontally-cli -- repro --target {target}")
            } else {
                format!("cargo xtask fuzz {target} --replay")
            };
            findings.push(Finding {
                cause: panic.take().or(summary.take()).unwrap_or("crash").into(),
                reproduce: format!("{replay} {}", text::shell_words([artifact])),
                artifact: artifact.into(),
            });
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_come_from_the_last_status_line() {
        let log = "#2\tINITED cov: 5 ft: 6 corp: 1/1b\n#90\tDONE   cov: 70 ft: 80 corp: 9/40b\n\
                   ###### Recommended dictionary. ######\n\" cov: 1\" # Uses: 3\n\
                   stat::number_of_executed_units: 90\n";
        let figures = [status(log, "cov"), status(log, "ft"), executions(log)];
        assert_eq!(figures, [70, 80, 90].map(Some));
        assert_eq!(findings("a", log), []);
    }

    #[test]
    fn each_kind_of_failure_gets_the_command_that_shows_it() {
        let log = "artifact_prefix='/f/a-'; Test unit written to /f/a-slow-unit-0\n\
                   thread '<unnamed>' (7) panicked at src/target.rs:1:1:\nsound: 1 < 2\n\
                   SUMMARY: libFuzzer: deadly signal\n\
                   artifact_prefix='/f/a-'; Test unit written to /f/a-crash-1\n\
                   SUMMARY: AddressSanitizer: heap-buffer-overflow\n\
                   artifact_prefix='/f g/a-'; Test unit written to /f g/a-crash-2\n";
        let found = findings("a", log)
            .into_iter()
            .map(|it| it.cause + "; " + &it.reproduce);
        assert_eq!(
            Vec::from_iter(found),
            [
                "sound: 1 < 2; cargo run -p jsontally-cli -- repro --target a /f/a-crash-1",
                "AddressSanitizer: heap-buffer-overflow; cargo xtask fuzz a --replay '/f g/a-crash-2'",
            ]
        );
    }
}
