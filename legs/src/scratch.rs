//! The copy in which defects are planted. Nothing here writes to the user's files.
//!
//! Several things could make a test run against the wrong code, or seem to run when it did not:
//!
//! | the risk | what `legs` does |
//! | --- | --- |
//! | a file has an old timestamp, so the tool runs a stale build | it compares content, and writes with a new timestamp. For the runner `command`, that is in a new second |
//! | a cache holds an old result, bytecode or transform | it builds in a private target folder, gives Go `-count=1` and vitest `--no-cache`, and removes new bytecode |
//! | an editable Python install imports the original | it redirects those imports to the copy, also in a Python that a test starts |
//! | a link leads into the root | in the copy, it leads into the copy |
//! | `cargo run` passes on its own toolchain and library paths | it removes what cargo and rustup set |
//! | a filter that matches nothing exits 0, and a build error exits like a failed test | it reads the tool's report on the named test |
//! | a regression file from one leg fails the next | between phases, it removes what tests left and keeps what builds made |

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::edit::Edit;
use crate::environment::Environment;
use crate::mirror::{Mirror, Planted};
use crate::source::{Source, digest};
use crate::support::files;
use crate::{scripts, shim};

const SCRIPTS: &str = "scripts";

/// A copy of the source with its own target folder, both kept between runs.
pub struct Scratch<'a> {
    /// Holds the copy, the target folder and the lock.
    pub slot: PathBuf,
    /// The copy.
    pub(crate) tree: PathBuf,
    pub(crate) source: &'a Source,
    pub(crate) mirror: Mirror<'a>,
    planted: Planted,
    environment: Environment,
    _lock: File,
}

impl<'a> Scratch<'a> {
    /// Claims a copy under `state` that no other run uses, and brings it up to date.
    ///
    /// Copies with different values of `purpose` share nothing.
    pub fn open(source: &'a Source, state: &Path, purpose: &str) -> Result<Self> {
        let state = files::create_dir(state)?;
        // Test binaries hold absolute paths, so a copy that was moved is not used again.
        let key = digest(format!("{:?}", [&source.root, &state]));
        let copies = files::create_dir(&state.join(format!("{purpose}-{}", &key[..8])))?;
        let tag = "Signature: 8a477f597d28d172789f06886806bc55\n";
        fs::write(copies.join("CACHEDIR.TAG"), tag)?;
        fs::write(copies.join(".gitignore"), "*\n")?;
        let (slot, lock) = files::claim_slot(&copies)?;

        // Cargo's search for an enclosing workspace stops at `target/package`.
        let tree = files::create_dir(&slot.join("target/package/source"))?;
        shim::install(&slot)?;
        scripts::install(&slot.join(SCRIPTS), &source.root, &tree)?;
        link_packages_above(&source.root, &tree)?;
        let scratch = Self {
            mirror: Mirror::open(source, &tree, &slot)?,
            environment: Environment::new(&source.root, &tree),
            planted: Planted::new(),
            source,
            slot,
            tree,
            _lock: lock,
        };
        scratch.await_new_mtime()?;
        Ok(scratch)
    }

    /// Where cargo builds the copy.
    pub(crate) fn target_dir(&self) -> PathBuf {
        self.slot.join("build")
    }

    pub(crate) fn script(&self, name: &str) -> PathBuf {
        self.slot.join(SCRIPTS).join(name).components().collect()
    }

    /// Where `path` is in the copy, unless a link takes its folder out of there.
    pub(crate) fn inside(&self, path: &Path) -> Option<PathBuf> {
        let path = self.tree.join(path);
        let existing = path.ancestors().find_map(|it| it.canonicalize().ok())?;
        existing.starts_with(&self.tree).then_some(path)
    }

    /// A command that runs in the copy. Cargo builds into its target folder, with lints off.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.command_with_lints(program);
        shim::turn_lints_off(&self.slot, &mut command);
        command
    }

    pub(crate) fn command_with_lints(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        self.environment.apply(&mut command);
        command
            .current_dir(&self.tree)
            .env("PWD", &self.tree)
            .env("CARGO_TARGET_DIR", self.target_dir())
            .env("CARGO_BUILD_BUILD_DIR", self.target_dir())
            .env("GIT_CEILING_DIRECTORIES", &self.slot);
        command
    }

    /// Makes `edit` the only difference between the copy and the source.
    pub fn plant(&mut self, edit: &Edit) -> Result<()> {
        self.plant_all(edit.planted.clone())
    }

    /// Undoes a defect, and whatever a test wrote.
    pub(crate) fn restore(&mut self) -> Result<()> {
        self.plant_all(Planted::new())
    }

    pub(crate) fn plant_all(&mut self, planted: Planted) -> Result<()> {
        // The same edit again is written again, so that no trace of its last build speaks for this one.
        if !planted.is_empty() && planted == self.planted {
            self.restore()?;
        }
        self.planted = planted;
        self.tidy()
    }

    /// Undoes whatever a test wrote, and leaves what is planted.
    pub(crate) fn tidy(&mut self) -> Result<()> {
        self.await_new_mtime()?;
        if self.mirror.update(&self.planted, false)? {
            self.await_new_mtime()?;
        }
        Ok(())
    }

    /// Waits for the file system's clock to tick: cargo misses a write as old as its last build.
    fn await_new_mtime(&self) -> Result<()> {
        let clock = self.slot.join("clock");
        let now = || fs::write(&clock, "tick").and_then(|()| fs::metadata(&clock)?.modified());
        let start = now()?;
        while now()? == start {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

/// Node looks for packages in the parent folders too.
fn link_packages_above(root: &Path, tree: &Path) -> Result<()> {
    let link = tree.with_file_name("node_modules");
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    let mut above = root.ancestors().skip(1).map(|it| it.join("node_modules"));
    if let Some(packages) = above.find(|it| it.is_dir()) {
        symlink(packages, link)?;
    }
    Ok(())
}
