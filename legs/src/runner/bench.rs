//! Where a runner works: one copy, with limits and a log.

use std::fmt::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;

use super::cargo::Binary;
use super::{Launch, gist, python};
use crate::memory::Family;
use crate::plan::Setup;
use crate::scratch::Scratch;
use crate::support::process::{self, Finished, Interrupted, Limit};
use crate::support::text;
use crate::test::Outcome;

/// A defect can make a constant or a macro loop for ever.
pub const BUILD_LIMIT: Duration = Duration::from_secs(30 * 60);
/// A short `--timeout` must not cut off listing the tests, or running all of them.
const SUITE_LIMIT: Duration = Duration::from_secs(120);
/// A test can take a few hundred megabytes in this time.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
const LOGGED_LINES: usize = 200;
/// What a shell exits with when it cannot find a program.
const NOT_FOUND: i32 = 127;

pub struct Bench<'a, 'source> {
    pub scratch: &'a mut Scratch<'source>,
    /// These bound each run of a test.
    pub timeout: Duration,
    pub memory: ByteSize,
    /// Bounds a run of many tests, if their time is known or is to be measured.
    pub suite_time: Option<Duration>,
    /// Each command with its output.
    pub log: String,
    /// How cargo starts the binaries of the last build, as far as it has been asked.
    pub launches: Vec<(Binary, Launch)>,
}

impl<'a, 'source> Bench<'a, 'source> {
    pub fn new(scratch: &'a mut Scratch<'source>, timeout: Duration, memory: ByteSize) -> Self {
        Self {
            scratch,
            timeout,
            memory,
            suite_time: None,
            log: String::new(),
            launches: Vec::new(),
        }
    }

    /// The command `words`, in the copy and with the plan's variables.
    pub fn command(&self, setup: &Setup, words: &[String]) -> Command {
        // Our own variables have to come after those that a command begins with.
        let sets = |word: &&String| {
            word.split_once('=')
                .is_some_and(|it| !it.0.contains(['/', '-']))
        };
        let start = usize::from(words[0] == "env" && words.get(1).is_some_and(|it| sets(&it)));
        let count = words[start..words.len() - 1]
            .iter()
            .take_while(sets)
            .count();
        let (variables, words) = words[start..].split_at(count);
        let mut command = if setup.keep_lints {
            self.scratch.command_with_lints(&words[0])
        } else {
            self.scratch.command(&words[0])
        };
        command.args(&words[1..]).envs(&setup.env);
        command.envs(variables.iter().filter_map(|it| it.split_once('=')));
        python::redirect(self.scratch, &mut command);
        command
    }

    /// The path at which a tool is to write its report. No earlier report is there.
    pub fn report_file(&self) -> Result<PathBuf> {
        let path = self.scratch.slot.join("report.json");
        if path.exists() {
            std::fs::remove_file(&path)?;
        }
        Ok(path)
    }

    pub fn suite_limit(&self) -> Duration {
        self.suite_time.unwrap_or(SUITE_LIMIT.max(self.timeout))
    }

    /// Runs a command that builds, and logs nothing. What it writes into the copy stays there.
    pub fn build(&mut self, command: &mut Command) -> Result<Finished> {
        self.launches.clear();
        let limit = BUILD_LIMIT.max(self.timeout);
        let reached = |age, _| (age > limit).then_some(Limit::Time(limit));
        (self.scratch.mirror).build(|| start(command, false, reached))?
    }

    pub fn run(&mut self, command: &mut Command, limit: Duration) -> Result<Finished> {
        let finished = self.watch(command, limit, false, || false)?;
        self.record(command, &finished);
        Ok(finished)
    }

    /// Runs `command` within the limits, and logs nothing. Its time starts anew when `repeats` says so.
    pub fn watch(
        &self,
        command: &mut Command,
        time: Duration,
        merged: bool,
        mut repeats: impl FnMut() -> bool,
    ) -> Result<Finished> {
        let (mut family, mut began, mut looked) = <(Family, Duration, Duration)>::default();
        start(command, merged, |age, child| {
            while repeats() {
                began = age;
            }
            let mut reached = (age - began > time).then_some(Limit::Time(time));
            if age - looked > BETWEEN_LOOKS {
                looked = age;
                if family.memory(child) > self.memory {
                    reached = Some(Limit::Memory(self.memory));
                }
            }
            reached.inspect(|_| family.kill(child))
        })
    }

    /// Adds a command and the end of its output to the log.
    pub fn record(&mut self, command: &Command, finished: &Finished) {
        let output = [&finished.stdout, &finished.stderr];
        let output = output
            .map(|it| text::last_lines(it, LOGGED_LINES))
            .join("\n");
        let (command, ending) = (process::display(command), finished.ending());
        let (output, seconds) = (output.trim(), finished.elapsed.as_secs_f64());
        let _ = writeln!(
            self.log,
            "$ {command}\n{output}\n[{ending}, {seconds:.2} s]\n"
        );
    }

    pub fn note(&mut self, note: &str) {
        let _ = writeln!(self.log, "# {note}\n");
    }
}

/// A missing tool fails its legs, and not the run.
fn start(
    command: &mut Command,
    merged: bool,
    mut reached: impl FnMut(Duration, u32) -> Option<Limit>,
) -> Result<Finished> {
    match process::watch(command, merged, |age, child, _| reached(age, child)) {
        Err(error) if !error.is::<Interrupted>() => Ok(Finished {
            status: Some(ExitStatus::from_raw(NOT_FOUND << 8)),
            limit: None,
            stdout: String::new(),
            stderr: format!(
                "cannot start {}: {}",
                command.get_program().display(),
                error.root_cause()
            ),
            elapsed: Duration::ZERO,
        }),
        finished => finished,
    }
}

/// Whether the program was not found or could not be executed.
pub fn never_began(finished: &Finished) -> bool {
    matches!(
        finished.status.and_then(|it| it.code()),
        Some(126 | NOT_FOUND)
    )
}

/// What a failed command says of its failure.
pub fn complaint(finished: &Finished) -> String {
    let streams = [&finished.stderr, &finished.stdout];
    let mut said = streams.into_iter().map(|it| gist(text::last_lines(it, 6)));
    said.find(|it| !it.is_empty())
        .unwrap_or_else(|| finished.ending())
}

/// What a command printed first, for a tool that begins with its error.
pub fn opening(finished: &Finished) -> String {
    gist(&format!("{}\n{}", finished.stderr, finished.stdout))
}

/// What a failed build means for its tests.
pub fn unbuilt(finished: &Finished, error: Option<String>) -> Outcome {
    match finished.limit {
        Some(limit) => Outcome::Stopped {
            limit,
            in_body: false,
        },
        None if never_began(finished) => Outcome::Unstarted(complaint(finished)),
        None => Outcome::Unbuilt(error.unwrap_or_else(|| complaint(finished))),
    }
}
