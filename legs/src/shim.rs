//! Small programs that cargo and Go start for us. Each is a link to this executable.
//!
//! A shell script would not do: some shells drop variables such as `CARGO_BIN_EXE_my-tool`.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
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
/// The same for Go's `-exec`. Go has to read the output, so this line ends that of each run.
const GO_REPEATER: &str = "legs-repeat-for-go";
pub const END_OF_A_RUN: &str = "legs: a run has ended\n";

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
        REPEATER => repeat_for_cargo,
        GO_REPEATER => repeat_for_go,
        _ => return None,
    };
    Some(Exit::status(serve(link.parent()?, words.collect())))
}

pub fn install(slot: &Path) -> Result<()> {
    for link in [WITHOUT_LINTS, REPEATER, GO_REPEATER].map(|it| slot.join(it)) {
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

/// Cargo also offers the like-named targets of other packages, which are not run.
fn repeat_for_cargo(slot: &Path, words: Vec<OsString>) -> Result<Exit> {
    let (repeats, (package, words)) = (
        Repeats::at(slot),
        words.split_first().context("no test is named")?,
    );
    files::create_dir(&repeats.0)?;
    if env::var_os("CARGO_PKG_NAME").as_ref() != Some(package) {
        return Ok(Exit::Held);
    }
    repeats.run(words, |run, test| {
        test.stdout(File::create(repeats.file(run, "out"))?);
        test.stderr(File::create(repeats.file(run, "err"))?)
            .status()
    })
}

fn repeat_for_go(slot: &Path, words: Vec<OsString>) -> Result<Exit> {
    Repeats::at(slot).run(&words, |_, test| {
        test.status().inspect(|_| print!("\n{END_OF_A_RUN}"))
    })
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

    /// The flag that makes `go test` start the test of one package `times` times, if that can be said.
    pub fn ask_go(slot: &Path, times: usize) -> Result<Option<(Self, String)>> {
        let (repeats, program) = (Self::at(slot), slot.join(GO_REPEATER));
        files::remove_dir(&repeats.0)?;
        let program = program
            .to_str()
            .filter(|it| !it.contains('"') && IS_SERVED.load(Ordering::Relaxed));
        Ok(program.map(|it| (repeats, format!("-exec=\"{it}\" {times}"))))
    }

    /// Runs a test up to a number of times, until one run ends otherwise than the first.
    fn run(
        &self,
        words: &[OsString],
        start: impl Fn(usize, &mut Command) -> io::Result<ExitStatus>,
    ) -> Result<Exit> {
        let [times, program, arguments @ ..] = words else {
            anyhow::bail!("no test is named");
        };
        // With several `--target`s a test has several programs, and all their runs count.
        let (unused, mut first) = ((0..).filter(|&run| !self.has_ended(run)), None);
        for run in unused.take(times.to_string_lossy().parse()?) {
            let began = Instant::now();
            let status = start(run, Command::new(program).args(arguments))
                .with_context(|| format!("cannot start {}", program.display()))?;
            files::write_json(
                &self.file(run, "end"),
                &(status.into_raw(), began.elapsed()),
            )?;
            if *first.get_or_insert(status) != status {
                break;
            }
        }
        Ok(Exit::Held)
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

    /// How a run ended, with no output. One that has not ended shares the fate of `tool`.
    pub fn end(&self, run: usize, tool: &Finished) -> Finished {
        let end = fs::read(self.file(run, "end")).unwrap_or_default();
        let (status, limit, elapsed) = match serde_json::from_slice(&end) {
            Ok((status, elapsed)) => (Some(ExitStatus::from_raw(status)), None, elapsed),
            Err(_) => (tool.status, tool.limit, tool.elapsed),
        };
        Finished {
            status,
            limit,
            stdout: String::new(),
            stderr: String::new(),
            elapsed,
        }
    }

    /// For [`Bench::watch`](crate::runner::Bench::watch): tells of each run's end once.
    pub fn ends(repeats: Option<&Self>) -> impl FnMut() -> bool {
        let mut ended = 0;
        move || {
            let has_ended = repeats.is_some_and(|it| it.has_ended(ended));
            ended += usize::from(has_ended);
            has_ended
        }
    }

    /// The runs that `cargo` has begun.
    pub fn read(&self, cargo: &Finished) -> Result<Vec<Finished>> {
        let read = |run| {
            Ok(Finished {
                stdout: process::read_end(File::open(self.file(run, "out"))?)?,
                stderr: process::read_end(File::open(self.file(run, "err"))?)?,
                ..self.end(run, cargo)
            })
        };
        let begun = (0..).take_while(|&run| self.file(run, "err").exists());
        begun.map(read).collect()
    }
}
