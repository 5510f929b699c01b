//! Keeps a folder equal to the source, but for planted files and what its builds have made.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::source::{self, Entry, ExtraKind, Source};
use crate::support::files;

/// Each file that is to differ from the source, or with `None` to be absent.
pub(crate) type Planted = BTreeMap<PathBuf, Option<Entry>>;

/// Where a file of the copy came from.
#[derive(Deserialize, PartialEq, Serialize)]
enum Origin {
    /// Written from text with this hash. A later time of change shows that a test wrote to it.
    Source { digest: String, changed: (i64, i64) },
    /// Copied from an ignored file with this length and time. Builds and tests may write to it.
    Ignored(String),
    /// A build made it, and will not make it again.
    Build,
    /// A folder for a file that an edit adds.
    Edit,
}

pub struct Mirror<'a> {
    source: &'a Source,
    tree: PathBuf,
    /// Kept between runs, as the builds are.
    origins: HashMap<String, Origin>,
    origins_file: PathBuf,
    /// Exists while a build runs.
    building: PathBuf,
}

impl<'a> Mirror<'a> {
    /// Brings `tree` up to date, whatever a killed run left in it. Keeps its records in `slot`.
    pub fn open(source: &'a Source, tree: &Path, slot: &Path) -> Result<Self> {
        let origins_file = slot.join("origins.json");
        let stored = fs::read(&origins_file).unwrap_or_default();
        let mut mirror = Self {
            source,
            tree: tree.into(),
            origins: serde_json::from_slice(&stored).unwrap_or_default(),
            origins_file,
            building: slot.join("building"),
        };
        if mirror.building.exists() {
            mirror.adopt(Path::new(""), false)?;
            fs::remove_file(&mirror.building)?;
        }
        mirror.update(&Planted::new(), true)?;
        mirror.save()?;
        Ok(mirror)
    }

    /// Writes what differs and removes what tests left. Returns whether it wrote source.
    ///
    /// Installed packages are many and no edit is made in them, so only `thorough` looks there.
    pub fn update(&mut self, planted: &Planted, thorough: bool) -> Result<bool> {
        self.remove_strays(Path::new(""), planted, thorough)?;
        let (source, mut wrote) = (self.source, false);
        let context = |path: &Path| format!("cannot copy {} to the scratch folder", path.display());
        for (path, extra) in &source.extras {
            if thorough || !extra.installed {
                self.copy_extra(path, &extra.kind)
                    .with_context(|| context(path))?;
            }
        }
        let kept = source.entries.iter();
        let kept = kept.filter(|(path, _)| !planted.contains_key(*path));
        let own = planted.iter();
        for (path, entry) in kept.chain(own.filter_map(|(path, it)| Some((path, it.as_ref()?)))) {
            wrote |= self
                .copy_entry(path, entry)
                .with_context(|| context(path))?;
        }
        // After a killed build, a file of no known origin would pass for that build's.
        if wrote && planted.keys().any(|it| !source.entries.contains_key(it)) {
            self.save()?;
        }
        Ok(wrote)
    }

    /// Runs a build, and from then on leaves alone what it wrote into the tree.
    pub fn build<T>(&mut self, build: impl FnOnce() -> T) -> Result<T> {
        fs::write(&self.building, "")?;
        let built = build();
        if self.adopt(Path::new(""), true)? {
            self.save()?;
        }
        fs::remove_file(&self.building)?;
        Ok(built)
    }

    fn save(&self) -> Result<()> {
        files::write(&self.origins_file, serde_json::to_vec(&self.origins)?)
    }

    fn children(&self, folder: &Path) -> Result<Vec<(PathBuf, Metadata)>> {
        let child = |it: std::io::Result<fs::DirEntry>| {
            let it = it?;
            Ok((folder.join(it.file_name()), it.metadata()?))
        };
        fs::read_dir(self.tree.join(folder))?.map(child).collect()
    }

    /// Takes new files, and with `rewritten` changed ones, for a build's. Returns whether it took any.
    fn adopt(&mut self, folder: &Path, rewritten: bool) -> Result<bool> {
        let mut took = false;
        for (path, found) in self.children(folder)? {
            if source::is_bytecode(&path) {
                continue;
            }
            let is_ours =
                self.source.entries.contains_key(&path) || self.source.extras.contains_key(&path);
            match self.origins.get_mut(&key(&path)) {
                Some(Origin::Source { changed, .. }) if rewritten => {
                    took |= std::mem::replace(changed, time_of_change(&found)) != *changed;
                }
                None if !is_ours => {
                    self.origins.insert(key(&path), Origin::Build);
                    took = true;
                }
                _ => {}
            }
            if found.is_dir() && !source::is_installed(&self.tree.join(&path)) {
                took |= self.adopt(&path, rewritten)?;
            }
        }
        Ok(took)
    }

    fn remove_strays(&mut self, folder: &Path, planted: &Planted, thorough: bool) -> Result<()> {
        for (path, found) in self.children(folder)? {
            let copy = self.tree.join(&path);
            let extra = self.source.extras.get(&path).map(|it| &it.kind);
            let is_built = self.origins.get(&key(&path)) == Some(&Origin::Build);
            let own = planted.get(&path).map(Option::as_ref);
            let belongs = match (own.unwrap_or(self.source.entries.get(&path)), extra) {
                (Some(Entry::File { .. }), _) | (_, Some(ExtraKind::File { .. })) => {
                    found.is_file()
                }
                (Some(Entry::Link(to)), _) | (_, Some(ExtraKind::Link(to))) => {
                    fs::read_link(&copy).is_ok_and(|it| it == to.target_in(&self.tree))
                }
                (_, Some(ExtraKind::Folder)) => found.is_dir(),
                (None, None) if own.is_some() => false,
                (None, None) => is_built || planted.keys().any(|it| it.starts_with(&path)),
            };
            if !belongs {
                self.origins.remove(&key(&path));
                let remove = if found.is_dir() {
                    fs::remove_dir_all
                } else {
                    fs::remove_file
                };
                remove(&copy).with_context(|| format!("cannot remove {}", copy.display()))?;
            } else if found.is_dir() && ((thorough && !is_built) || !source::is_installed(&copy)) {
                self.remove_strays(&path, planted, thorough)?;
            }
        }
        Ok(())
    }

    fn copy_extra(&mut self, path: &Path, kind: &ExtraKind) -> Result<()> {
        let copy = self.tree.join(path);
        let exists = copy.symlink_metadata().is_ok();
        match kind {
            ExtraKind::Folder if !exists => fs::create_dir(copy)?,
            ExtraKind::Link(to) if !exists => symlink(to.target_in(&self.tree), copy)?,
            ExtraKind::File { length, modified } => {
                let origin = Origin::Ignored(format!("{length} {modified:?}"));
                if exists && self.origins.get(&key(path)) == Some(&origin) {
                    return Ok(());
                }
                if exists {
                    fs::remove_file(&copy)?;
                }
                // One that has gone or is unreadable is no use to the project's own tests either.
                let original = self.source.root.join(path);
                if File::open(&original).is_ok() {
                    fs::copy(original, &copy)?;
                    // With a new time, an old product of `make` would pass for a fresh one.
                    File::open(copy)?.set_modified(*modified)?;
                    self.origins.insert(key(path), origin);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn copy_entry(&mut self, path: &Path, entry: &Entry) -> Result<bool> {
        let copy = self.tree.join(path);
        let (bytes, digest, executable) = match entry {
            Entry::Link(_) if copy.is_symlink() => return Ok(false),
            Entry::Link(to) => return Ok(symlink(to.target_in(&self.tree), copy).map(|()| true)?),
            Entry::File {
                bytes,
                digest,
                executable,
            } => (&bytes[..], digest, executable),
        };
        let mode = if *executable { 0o755 } else { 0o644 };
        let origin = |found: &Metadata| Origin::Source {
            digest: digest.clone(),
            changed: time_of_change(found),
        };
        let is_current = |it: Metadata| {
            it.mode() & 0o777 == mode && self.origins.get(&key(path)) == Some(&origin(&it))
        };
        if copy.metadata().is_ok_and(is_current) {
            return Ok(false);
        }
        // A write gives a new time, which is what makes a build tool look at the file again.
        if !fs::read(&copy).is_ok_and(|found| found == bytes) {
            let is_missing = |it: &&Path| !self.tree.join(it).exists();
            for folder in path.ancestors().skip(1).take_while(is_missing) {
                self.origins.insert(key(folder), Origin::Edit);
            }
            fs::create_dir_all(copy.parent().unwrap_or(&self.tree))?;
            fs::write(&copy, bytes)?;
            ensure!(
                fs::read(&copy)? == bytes,
                "it does not hold what was written"
            );
        }
        fs::set_permissions(&copy, Permissions::from_mode(mode))?;
        self.origins.insert(key(path), origin(&copy.metadata()?));
        Ok(true)
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn time_of_change(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}
