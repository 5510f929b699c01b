//! The working tree as it was when the run began, uncommitted edits included.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use sha2::{Digest, Sha256};

use super::results;
use crate::process;

/// A file or link of the tree.
#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    File {
        bytes: Vec<u8>,
        executable: bool,
    },
    /// Leads to this path, which is relative to the root if it lies inside it.
    Link(PathBuf),
}

/// Held in memory, so that edits during a run cannot reach some legs and not others.
pub struct Source {
    pub root: PathBuf,
    pub entries: BTreeMap<PathBuf, Entry>,
}

impl Source {
    /// Reads all under `root` but version control, build output and what `.gitignore` names.
    pub fn read(root: &Path) -> Result<Self> {
        let root = root
            .canonicalize()
            .with_context(|| format!("cannot open the folder {}", root.display()))?;
        let target = root.join("target");
        let walk = WalkBuilder::new(&root)
            .standard_filters(false)
            .git_ignore(true)
            .git_exclude(true)
            .require_git(false)
            .filter_entry(move |entry| {
                let path = entry.path();
                path != target && !path.ends_with(".git") && !path.join("CACHEDIR.TAG").exists()
            })
            .build();
        let mut paths = kept_though_ignored(&root)?;
        for entry in walk {
            paths.push(entry?.into_path());
        }
        let mut entries = BTreeMap::new();
        for path in paths {
            let entry = read_entry(&root, &path);
            if let Some(entry) = entry.with_context(|| format!("cannot read {}", path.display()))? {
                entries.insert(path.strip_prefix(&root)?.into(), entry);
            }
        }
        Ok(Self { root, entries })
    }

    /// The content of a file, if it is UTF-8 text.
    pub fn text(&self, path: &Path) -> Option<&str> {
        match self.entries.get(path)? {
            Entry::File { bytes, .. } => str::from_utf8(bytes).ok(),
            Entry::Link(_) => None,
        }
    }

    /// Every Rust file with its text.
    pub fn rust_files(&self) -> impl Iterator<Item = (&Path, &str)> {
        let paths = self.entries.keys().filter(|path| is_rust(path));
        paths.filter_map(|path| Some((path.as_path(), self.text(path)?)))
    }

    /// A hash that is equal on two machines when they test the same source.
    pub fn fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        for (path, entry) in &self.entries {
            let content = match entry {
                // `--json > shard.json` in the checkout must not make the next shard stale.
                Entry::File { bytes, .. } if results::is_output(path, bytes) => continue,
                Entry::File { bytes, .. } => bytes.as_slice(),
                Entry::Link(target) => target.as_os_str().as_encoded_bytes(),
            };
            hash.update(Sha256::digest(path.as_os_str().as_encoded_bytes()));
            hash.update(Sha256::digest(content));
        }
        format!("{:x}", hash.finalize())
    }
}

pub fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "rs")
}

/// The SHA-256 of `bytes` in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The lock file, and files that git tracks in spite of an ignore rule.
fn kept_though_ignored(root: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = vec![root.join("Cargo.lock")];
    if root.join(".git").exists() {
        let mut git = Command::new("git");
        git.args([
            "ls-files",
            "-z",
            "--cached",
            "--ignored",
            "--exclude-standard",
        ]);
        let listed = process::read(git.current_dir(root))?;
        paths.extend(listed.split_terminator('\0').map(|path| root.join(path)));
    }
    paths.retain(|path| path.exists());
    Ok(paths)
}

fn read_entry(root: &Path, path: &Path) -> Result<Option<Entry>> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_symlink() {
        // A link that leads nowhere gives a build nothing to read.
        let target = path.canonicalize().ok();
        return Ok(target.map(|it| Entry::Link(it.strip_prefix(root).unwrap_or(&it).into())));
    }
    if !metadata.is_file() {
        return Ok(None);
    }
    Ok(Some(Entry::File {
        bytes: fs::read(path)?,
        executable: metadata.permissions().mode() & 0o100 != 0,
    }))
}
