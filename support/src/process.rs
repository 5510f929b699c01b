//! Runs child processes so that none outlives the job.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;

use crate::Group;

/// How much of the end of each stream is kept: a hung test can print without end.
const KEPT_BYTES: u64 = 64 << 20;

static SIGNALLED: AtomicBool = AtomicBool::new(false);

/// The error of every call here after SIGINT, SIGTERM or SIGHUP.
#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted by a signal")
    }
}

impl std::error::Error for Interrupted {}

/// Turns termination signals into [`Interrupted`], so that a job can save what it has.
pub fn watch_signals() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        SIGNALLED.store(true, Ordering::Relaxed);
    })?)
}

/// A reason to kill a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Since its start.
    Time(Duration),
    /// Resident, with all that it started.
    Memory(ByteSize),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => write!(f, "the time limit of {} s", time.as_secs_f64()),
            Self::Memory(size) => write!(f, "the memory limit of {size}"),
        }
    }
}

/// A child that has ended.
pub struct Finished {
    /// `None` if it was killed.
    pub status: Option<ExitStatus>,
    /// What it was killed at.
    pub limit: Option<Limit>,
    /// The end of its standard output.
    pub stdout: String,
    /// The end of its standard error.
    pub stderr: String,
    /// By the clock.
    pub elapsed: Duration,
}

impl Finished {
    /// Whether it exited with 0.
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// How it ended, in words.
    pub fn ending(&self) -> String {
        match (self.status, self.limit) {
            (Some(status), _) => status.to_string(),
            (None, Some(limit)) => format!("killed at {limit}"),
            (None, None) => "killed".into(),
        }
    }
}

/// Runs `command` to its end or to `limit`, and collects its output.
pub fn capture(command: &mut Command, limit: Option<Duration>) -> Result<Finished> {
    capture_until(command, |elapsed, _| limit.is_some_and(|it| elapsed > it))
}

/// Like [`capture`], but kills the command once `stop` says so, given its age and its stderr.
pub fn capture_until(
    command: &mut Command,
    mut stop: impl FnMut(Duration, &File) -> bool,
) -> Result<Finished> {
    watch(command, false, |age, _, stderr| {
        stop(age, stderr).then_some(Limit::Time(age))
    })
}

/// Like [`capture_until`], but `reached` also gets the child's id, and names the limit.
///
/// If `merged`, both streams go to `stdout`, in the order in which they were written.
pub fn watch(
    command: &mut Command,
    merged: bool,
    mut reached: impl FnMut(Duration, u32, &File) -> Option<Limit>,
) -> Result<Finished> {
    // Files, not pipes: a descendant that keeps one open cannot stall the job.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .stdout(stdout.try_clone()?)
        .stderr(if merged { &stdout } else { &stderr }.try_clone()?);
    let start = Instant::now();
    let end = supervise(command, |age, id| reached(age, id, &stderr))?;
    Ok(Finished {
        status: end.ok(),
        limit: end.err(),
        elapsed: start.elapsed(),
        stdout: read_end(stdout)?,
        stderr: read_end(stderr)?,
    })
}

/// The standard output of a command that must succeed.
pub fn read(command: &mut Command) -> Result<String> {
    let finished = capture(command, None)?;
    if !finished.succeeded() {
        let (ending, stderr) = (finished.ending(), finished.stderr.trim_end());
        bail!("`{}` failed ({ending})\n{stderr}", display(command));
    }
    Ok(finished.stdout)
}

/// Runs `command` with its output on stderr, as progress. After a signal it has time to tidy up.
pub fn show(command: &mut Command) -> Result<ExitStatus> {
    command.stdout(io::stderr());
    let status = supervise(command, |_, _| None)?.ok();
    status.context("a command without a limit was stopped")
}

/// [`show`] for a command that must succeed.
pub fn run(command: &mut Command) -> Result<()> {
    let status = show(command)?;
    ensure!(status.success(), "`{}` failed ({status})", display(command));
    Ok(())
}

fn supervise(
    command: &mut Command,
    mut reached: impl FnMut(Duration, u32) -> Option<Limit>,
) -> Result<Result<ExitStatus, Limit>> {
    let (mut child, mut group) = Group::spawn(command.stdin(Stdio::null()))
        .with_context(|| format!("cannot start `{}`", display(command)))?;
    let start = Instant::now();
    let end = loop {
        if SIGNALLED.load(Ordering::Relaxed) {
            break None;
        }
        let status = child.try_wait()?.map(Ok);
        if let Some(end) = status.or_else(|| reached(start.elapsed(), child.id()).map(Err)) {
            group.kill();
            break Some(end);
        }
        thread::sleep((start.elapsed() / 16).min(Duration::from_millis(10)));
    };
    drop(group);
    child.kill()?;
    child.wait()?;
    match end {
        Some(end) if !SIGNALLED.load(Ordering::Relaxed) => Ok(end),
        _ => bail!(Interrupted),
    }
}

/// A command as it would be typed into a shell.
pub fn display(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    crate::text::shell_words(words)
}

/// The end of what a child wrote to `file`.
fn read_end(mut file: File) -> io::Result<String> {
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(KEPT_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
