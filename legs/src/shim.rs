//! Small programs that cargo and Go start for us. Each is a link to this executable.
//!
//! A shell script would not do: some shells drop variables such as `CARGO_BIN_EXE_my-tool`.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use crate::runner::{Launch, Repeats};
use crate::support::exit::Exit;

/// A defect often leaves a variable unused. Unlike RUSTFLAGS, a wrapper adds to the project's flags.
const WITHOUT_LINTS: &str = "legs-rustc-without-lints";
/// Cargo's `runner`: see [`Launch`].
pub const RECORDER: &str = "legs-record";
/// Go's `-exec`: see [`Repeats`].
pub const REPEATER: &str = "legs-repeat";

static IS_SERVED: AtomicBool = AtomicBool::new(false);

/// Call this first in `main`, and exit with its status if it returns one.
///
/// Cargo and Go then start this executable to turn lints off in the copy and to repeat a test.
/// Without the call, lints stay on and each repeat starts the tool again.
pub fn serve_cargo() -> Option<ExitCode> {
    IS_SERVED.store(true, Ordering::Relaxed);
    let mut words = env::args_os();
    let link = PathBuf::from(words.next()?);
    let (slot, words) = (link.parent()?, Vec::from_iter(words));
    Some(Exit::status(match link.file_name()?.to_str()? {
        WITHOUT_LINTS => compile(slot, &words),
        RECORDER => Launch::record(words),
        REPEATER => Repeats::serve(slot, &words),
        _ => return None,
    }))
}

/// Where one of the programs is, if this executable serves them.
pub fn link(slot: &Path, name: &str) -> Option<PathBuf> {
    IS_SERVED.load(Ordering::Relaxed).then(|| slot.join(name))
}

pub fn install(slot: &Path) -> Result<()> {
    for link in [WITHOUT_LINTS, RECORDER, REPEATER].map(|it| slot.join(it)) {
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
    if let Some(wrapper) = link(slot, WITHOUT_LINTS) {
        cargo.env("RUSTC_WORKSPACE_WRAPPER", wrapper);
    }
}

fn compile(slot: &Path, words: &[OsString]) -> Result<Exit> {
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
