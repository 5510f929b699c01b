//! Starts a test several times for one start of `go test`, which links it anew each time.

use std::ffi::OsString;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Instant;

use anyhow::{Context, Result, bail};

use crate::shim;
use crate::support::exit::Exit;
use crate::support::files;
use crate::support::process::Finished;

/// Go has to read the output, so this line ends that of each run.
pub const END_OF_A_RUN: &str = "legs: a run has ended\n";

/// The folder in which the repeater leaves each run's status and time.
pub struct Repeats(PathBuf);

impl Repeats {
    fn at(slot: &Path) -> Self {
        Self(slot.join("repeats"))
    }

    /// The flag that makes `go test` start the test of one package `times` times, if that can be said.
    pub fn ask(slot: &Path, times: usize) -> Result<Option<(Self, String)>> {
        let repeats = Self::at(slot);
        files::remove_dir(&repeats.0)?;
        let program = shim::link(slot, shim::REPEATER);
        let program = program.as_deref().and_then(Path::to_str);
        let program = program.filter(|it| !it.contains('"'));
        Ok(program.map(|it| (repeats, format!("-exec=\"{it}\" {times}"))))
    }

    /// The repeater. It stops early if a run ends otherwise than the first.
    pub fn serve(slot: &Path, words: &[OsString]) -> Result<Exit> {
        let [times, program, arguments @ ..] = words else {
            bail!("no test is named");
        };
        let (repeats, mut first) = (Self::at(slot), None);
        for run in 0..times.to_string_lossy().parse()? {
            let began = Instant::now();
            let status = (Command::new(program).args(arguments).status())
                .with_context(|| format!("cannot start {}", program.display()))?;
            print!("\n{END_OF_A_RUN}");
            files::write_json(&repeats.file(run), &(status.into_raw(), began.elapsed()))?;
            if *first.get_or_insert(status) != status {
                break;
            }
        }
        Ok(Exit::Held)
    }

    fn file(&self, run: usize) -> PathBuf {
        self.0.join(format!("{run}.end"))
    }

    pub fn has_ended(&self, run: usize) -> bool {
        self.file(run).exists()
    }

    /// How a run ended. One that has not ended shares the fate of `go`.
    pub fn end(&self, run: usize, stdout: String, go: &Finished) -> Finished {
        let end = fs::read(self.file(run)).unwrap_or_default();
        let (status, limit, elapsed) = match serde_json::from_slice(&end) {
            Ok((status, elapsed)) => (Some(ExitStatus::from_raw(status)), None, elapsed),
            Err(_) => (go.status, go.limit, go.elapsed),
        };
        Finished {
            status,
            limit,
            stdout,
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
}
