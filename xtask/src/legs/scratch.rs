//! The copy in which defects are planted. Nothing here writes to the user's files.

use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;

use super::edit::Edit;
use super::source::{Entry, Source, digest};
use crate::workspace;

/// A defect often leaves a variable unused. Unlike RUSTFLAGS, a wrapper adds to the project's flags.
const RUSTC_WRAPPER: &str = "#!/bin/sh\nexec \"$@\" --cap-lints allow\n";

/// The same random cases before and after planting, and no failure carried to the next leg.
const TEST_DEFAULTS: [(&str, &str); 4] = [
    ("PROPTEST_RNG_SEED", "1"),
    ("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1"),
    ("PROPTEST_MAX_SHRINK_ITERS", "64"),
    ("INSTA_UPDATE", "no"),
];

/// A copy of the source with its own target folder, both kept between runs.
pub struct Scratch<'a> {
    source: &'a Source,
    /// Holds the copy, the target folder and the lock.
    pub slot: PathBuf,
    pub tree: PathBuf,
    /// Files known to equal the source, each with its time of change when that was so.
    clean: HashMap<PathBuf, (i64, i64)>,
    _lock: File,
}

impl<'a> Scratch<'a> {
    /// Claims a copy under `state` that no other run uses, and brings it up to date.
    ///
    /// Copies with different values of `purpose` share nothing.
    pub fn open(source: &'a Source, state: &Path, purpose: &str) -> Result<Self> {
        let state = workspace::create_dir(state)?;
        // Test binaries hold absolute paths, so a copy that was moved is not used again.
        let key = digest(format!("{:?}", [&source.root, &state]));
        let copies = workspace::create_dir(&state.join(format!("{purpose}-{}", &key[..8])))?;
        let tag = "Signature: 8a477f597d28d172789f06886806bc55\n";
        fs::write(copies.join("CACHEDIR.TAG"), tag)?;
        fs::write(copies.join(".gitignore"), "*\n")?;
        let (slot, lock) = workspace::claim_slot(&copies)?;

        let wrapper = slot.join("rustc-without-lints");
        if !fs::read(&wrapper).is_ok_and(|it| it == RUSTC_WRAPPER.as_bytes()) {
            fs::write(&wrapper, RUSTC_WRAPPER)?;
        }
        fs::set_permissions(&wrapper, Permissions::from_mode(0o755))?;
        let mut scratch = Self {
            source,
            // Cargo's search for an enclosing workspace stops at `target/package`.
            tree: workspace::create_dir(&slot.join("target/package/source"))?,
            slot,
            clean: HashMap::new(),
            _lock: lock,
        };
        scratch.restore()?;
        Ok(scratch)
    }

    pub fn target_dir(&self) -> PathBuf {
        self.slot.join("build")
    }

    /// A command that runs in the copy and builds into its target folder.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(&self.tree)
            .env("CARGO_TARGET_DIR", self.target_dir())
            .env("CARGO_BUILD_BUILD_DIR", self.target_dir())
            .env("CARGO_INCREMENTAL", "1")
            .env("CARGO_TERM_COLOR", "never")
            .env(
                "RUSTC_WORKSPACE_WRAPPER",
                self.slot.join("rustc-without-lints"),
            )
            .env("RUST_BACKTRACE", "0")
            .env("GIT_CEILING_DIRECTORIES", &self.slot);
        let unset = |(name, _): &(&str, &str)| std::env::var_os(name).is_none();
        command.envs(TEST_DEFAULTS.into_iter().filter(unset));
        command
    }

    /// Makes `edit` the only difference between the copy and the source.
    pub fn plant(&mut self, edit: &Edit) -> Result<()> {
        self.restore()?;
        for (path, text) in &edit.writes {
            self.clean.remove(path);
            write_proven(&self.tree.join(path), text.as_bytes())?;
        }
        Ok(())
    }

    /// Makes the copy equal to the source, writing only what differs.
    ///
    /// This undoes a defect, whatever a test wrote, and whatever a killed run left.
    pub fn restore(&mut self) -> Result<()> {
        self.remove_strays()?;
        self.await_new_mtime()?;
        for (path, entry) in &self.source.entries {
            let copy = self.tree.join(path);
            let changed = || fs::symlink_metadata(&copy).map(|it| (it.ctime(), it.ctime_nsec()));
            if changed().is_ok_and(|time| self.clean.get(path) == Some(&time)) {
                continue;
            }
            self.copy(entry, &copy)
                .with_context(|| format!("cannot copy {} to the scratch folder", path.display()))?;
            self.clean.insert(path.clone(), changed()?);
        }
        self.await_new_mtime()
    }

    fn copy(&self, entry: &Entry, copy: &Path) -> Result<()> {
        fs::create_dir_all(copy.parent().unwrap_or(&self.tree))?;
        match entry {
            Entry::File { bytes, executable } => {
                if !fs::read(copy).is_ok_and(|found| found == *bytes) {
                    write_proven(copy, bytes)?;
                }
                let mode = if *executable { 0o755 } else { 0o644 };
                fs::set_permissions(copy, Permissions::from_mode(mode))?;
            }
            Entry::Link(_) if copy.is_symlink() => {}
            Entry::Link(target) => symlink(self.tree.join(target), copy)?,
        }
        Ok(())
    }

    fn remove_strays(&self) -> Result<()> {
        let walk = WalkBuilder::new(&self.tree).standard_filters(false).build();
        let found: Vec<_> = walk.skip(1).collect::<Result<_, _>>()?;
        // In reverse, a folder comes after its content.
        for found in found.iter().rev() {
            let (copy, path) = (found.path(), found.path().strip_prefix(&self.tree)?);
            if found.file_type().is_some_and(|it| it.is_dir()) {
                if fs::read_dir(copy)?.next().is_none() {
                    fs::remove_dir(copy)?;
                }
                continue;
            }
            let belongs = match self.source.entries.get(path) {
                Some(Entry::File { .. }) => !found.path_is_symlink(),
                Some(Entry::Link(to)) => {
                    fs::read_link(copy).is_ok_and(|it| it == self.tree.join(to))
                }
                // Without it, the dependencies could change between two legs.
                None => path == "Cargo.lock",
            };
            if !belongs {
                fs::remove_file(copy)?;
            }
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

/// A plain write, which gives a new mtime, proven by the hash of what is read back.
fn write_proven(path: &Path, bytes: &[u8]) -> Result<()> {
    let name = path.display();
    fs::write(path, bytes).with_context(|| format!("cannot write {name}"))?;
    let proven = digest(fs::read(path)?) == digest(bytes);
    ensure!(proven, "{name} does not hold what was written to it");
    Ok(())
}
