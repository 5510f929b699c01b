//! Two small programs that cargo starts for us. Each is a link to this executable.
//!
//! A shell script would not do: some shells drop variables such as `CARGO_BIN_EXE_my-tool`.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};

use crate::support::exit::Exit;
use crate::support::files;
use crate::support::process::{self, Finished};

/// A defect often leaves a variable unused. Unlike RUSTFLAGS, a wrapper adds to the project's flags.
const WITHOUT_LINTS: &str = "legs-rustc-without-lints";
/// Cargo's `runner`: starts a test several times for one start of cargo, which can cost far more.
const REPEATER: &str = "legs-repeat";

static IS_SERVED: AtomicBool = AtomicBool::new(false);

/// Call this first in `main`, and exit with its status if it returns one.
///
/// Cargo then starts this executable to turn lints off in the copy and to repeat a test. Without
/// the call, lints stay on and each repeat starts cargo again.
pub fn serve_cargo() -> Option<ExitCode> {
    IS_SERVED.store(true, Ordering::Relaxed);
    let mut words = env::args_os();
    let link = PathBuf::from(words.next()?);
    let serve = match link.file_name()?.to_str()? {
        WITHOUT_LINTS => compile,
        REPEATER => repeat,
        _ => return None,
    };
    Some(Exit::status(serve(link.parent()?, words.collect())))
}

pub fn install(slot: &Path) -> Result<()> {
    for link in [WITHOUT_LINTS, REPEATER].map(|it| slot.join(it)) {
        if link.is_symlink() {
            fs::remove_file(&link)?;
        }
        if IS_SERVED.load(Ordering::Relaxed) {
            symlink(env::current_exe()?, link)?;
        }
    }
    Ok(())
}

pub fn turn_lints_off(slot: &Path, cargo: &mut Command) {
    if IS_SERVED.load(Ordering::Relaxed) {
        cargo.env("RUSTC_WORKSPACE_WRAPPER", slot.join(WITHOUT_LINTS));
    }
}

fn compile(slot: &Path, words: Vec<OsString>) -> Result<Exit> {
    let (rustc, arguments) = words.split_first().context("no compiler is named")?;
    let mut rustc = Command::new(rustc);
    rustc.args(arguments);
    // A test may compile a project of its own, and expect the lints there.
    let is_the_copy = env::current_dir()?.starts_with(slot.join("target"));
    if is_the_copy
        && !arguments
            .iter()
            .any(|it| it.as_encoded_bytes().starts_with(b"--cap-lints"))
    {
        rustc.args(["--cap-lints", "allow"]);
    }
    Err(rustc.exec().into())
}

/// Runs a test up to a number of times, until one run ends otherwise than the first.
///
/// Cargo also offers the like-named targets of other packages, which are not run.
fn repeat(slot: &Path, words: Vec<OsString>) -> Result<Exit> {
    let [package, times, program, arguments @ ..] = &words[..] else {
        anyhow::bail!("no test is named");
    };
    let (repeats, mut first) = (Repeats::at(slot), None);
    files::create_dir(&repeats.0)?;
    if env::var_os("CARGO_PKG_NAME").as_ref() != Some(package) {
        return Ok(Exit::Held);
    }
    // With several `--target`s a test has several programs, and all their runs count.
    let unused = (0..).filter(|&run| !repeats.has_ended(run));
    for run in unused.take(times.to_string_lossy().parse()?) {
        let start = Instant::now();
        let status = Command::new(program)
            .args(arguments)
            .stdout(File::create(repeats.file(run, "out"))?)
            .stderr(File::create(repeats.file(run, "err"))?)
            .status()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let end = (status.into_raw(), start.elapsed());
        files::write_json(&repeats.file(run, "end"), &end)?;
        if *first.get_or_insert(status) != status {
            break;
        }
    }
    Ok(Exit::Held)
}

/// The folder in which the repeater leaves each run's output and status.
pub struct Repeats(PathBuf);

impl Repeats {
    fn at(slot: &Path) -> Self {
        Self(slot.join("repeats"))
    }

    /// Makes `cargo test` start the test of `package` `times` times, unless the project has a `runner`.
    ///
    /// Cargo prefers a runner for the target's name to this one, and refuses to choose between it
    /// and another for a `cfg`. Either way the repeater is not started.
    pub fn ask(slot: &Path, cargo: &mut Command, package: &str, times: usize) -> Result<Self> {
        let repeats = Self::at(slot);
        files::remove_dir(&repeats.0)?;
        if IS_SERVED.load(Ordering::Relaxed) {
            let runner = serde_json::to_string(&(slot.join(REPEATER), package, times.to_string()))?;
            cargo.arg(format!("--config=target.'cfg(not(legs))'.runner={runner}"));
        }
        Ok(repeats)
    }

    fn file(&self, run: usize, extension: &str) -> PathBuf {
        self.0.join(format!("{run}.{extension}"))
    }

    pub fn has_ended(&self, run: usize) -> bool {
        self.file(run, "end").exists()
    }

    pub fn was_started(&self) -> bool {
        self.0.exists()
    }

    /// The runs that have begun. One that has not ended shares the fate of `cargo`.
    pub fn read(&self, cargo: &Finished) -> Result<Vec<Finished>> {
        let read = |run| {
            let end = fs::read(self.file(run, "end")).unwrap_or_default();
            let (status, limit, elapsed) = match serde_json::from_slice(&end) {
                Ok((status, elapsed)) => (Some(ExitStatus::from_raw(status)), None, elapsed),
                Err(_) => (cargo.status, cargo.limit, cargo.elapsed),
            };
            Ok(Finished {
                status,
                limit,
                stdout: process::read_end(File::open(self.file(run, "out"))?)?,
                stderr: process::read_end(File::open(self.file(run, "err"))?)?,
                elapsed,
            })
        };
        let begun = (0..).take_while(|&run| self.file(run, "err").exists());
        begun.map(read).collect()
    }
}
