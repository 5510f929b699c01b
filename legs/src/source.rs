//! The working tree as it was when the run began, uncommitted edits included.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use sha2::{Digest, Sha256};

use crate::link::Link;
use crate::support::process;

/// A file or link of the tree.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Entry {
    File {
        bytes: Vec<u8>,
        digest: String,
        executable: bool,
    },
    Link(Link),
}

impl Entry {
    pub(crate) fn file(bytes: impl Into<Vec<u8>>, executable: bool) -> Self {
        let bytes = bytes.into();
        Self::File {
            digest: digest(&bytes),
            bytes,
            executable,
        }
    }

    /// This file with other content.
    pub(crate) fn with(&self, bytes: impl Into<Vec<u8>>) -> Self {
        Self::file(bytes, self.is_executable())
    }

    pub(crate) fn is_executable(&self) -> bool {
        matches!(self, Self::File { executable, .. } if *executable)
    }

    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::File { bytes, .. } => Some(bytes),
            Self::Link(_) => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes()?).ok()
    }
}

/// What the tests may need beside the source: a folder, or something that git ignores.
pub(crate) struct Extra {
    pub(crate) kind: ExtraKind,
    /// Whether it lies inside a folder that [`is_installed`].
    pub(crate) installed: bool,
}

pub(crate) enum ExtraKind {
    Folder,
    /// Too many and too large to hold in memory.
    File {
        length: u64,
        modified: SystemTime,
    },
    Link(Link),
}

/// A project's files, held in memory, so that edits during a run cannot reach some legs and not others.
pub struct Source {
    /// The project's folder, as a canonical path.
    pub root: PathBuf,
    pub(crate) entries: BTreeMap<PathBuf, Entry>,
    pub(crate) extras: BTreeMap<PathBuf, Extra>,
}

impl Source {
    /// Reads all under `root` but version control and caches. What git ignores is only listed.
    pub fn read(root: &Path) -> Result<Self> {
        let root = root
            .canonicalize()
            .with_context(|| format!("cannot open the folder {}", root.display()))?;
        let top = root.clone();
        let walk = WalkBuilder::new(&root)
            .standard_filters(false)
            .git_ignore(true)
            .git_exclude(true)
            .require_git(false)
            .filter_entry(move |entry| {
                let path = entry.path();
                !is_left_behind(&top, path) && !is_installed(path) && !is_bytecode(path)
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
        let mut source = Self {
            root,
            entries,
            extras: BTreeMap::new(),
        };
        source.list_extras(Path::new(""), false);
        Ok(source)
    }

    /// What cannot be read here, the project's tests cannot read either.
    fn list_extras(&mut self, folder: &Path, installed: bool) {
        for found in fs::read_dir(self.root.join(folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let (full, path) = (found.path(), folder.join(found.file_name()));
            let is_cache = !installed && (is_left_behind(&self.root, &full) || is_bytecode(&full));
            if is_cache || self.entries.contains_key(&path) {
                continue;
            }
            let kind = match found.metadata() {
                Ok(it) if it.is_dir() => {
                    self.list_extras(&path, installed || is_installed(&full));
                    Some(ExtraKind::Folder)
                }
                Ok(it) if it.is_file() => it.modified().ok().map(|modified| ExtraKind::File {
                    length: it.len(),
                    modified,
                }),
                Ok(it) if it.is_symlink() => {
                    Link::read(&self.root, &full).ok().map(ExtraKind::Link)
                }
                _ => None,
            };
            self.extras
                .extend(kind.map(|kind| (path, Extra { kind, installed })));
        }
    }

    /// Keeps the ignored files under `path` out of the copies.
    pub(crate) fn leave_out(&mut self, path: &Path) {
        let path = path.strip_prefix(".").unwrap_or(path);
        let holds_source = |folder: &Path| self.entries.keys().any(|it| it.starts_with(folder));
        self.extras.retain(|extra, Extra { kind, .. }| {
            !extra.starts_with(path) || (matches!(kind, ExtraKind::Folder) && holds_source(extra))
        });
    }

    /// The content of a file, if it is UTF-8 text.
    pub fn text(&self, path: &Path) -> Option<&str> {
        self.entries.get(path)?.text()
    }

    /// Every text file with this extension, and its text.
    pub(crate) fn texts(&self, extension: &str) -> impl Iterator<Item = (&Path, &str)> {
        let paths = self.entries.keys();
        let paths = paths.filter(move |path| path.extension().is_some_and(|it| it == extension));
        paths.filter_map(|path| Some((path.as_path(), self.text(path)?)))
    }

    /// A hash that is equal on two machines when they test the same source.
    pub(crate) fn fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        for (path, entry) in &self.entries {
            let content = match entry {
                // `--json > shard.json` in the checkout must not make the next shard stale.
                Entry::File { bytes, .. } if is_results(path, bytes) => continue,
                Entry::File { bytes, .. } => bytes.as_slice(),
                Entry::Link(link) => match &link.end {
                    Some(end) => end.as_os_str().as_encoded_bytes(),
                    None => continue,
                },
            };
            hash.update(Sha256::digest(path.as_os_str().as_encoded_bytes()));
            hash.update(Sha256::digest(content));
        }
        format!("{:x}", hash.finalize())
    }
}

/// Whether `path` is a folder of installed packages.
pub(crate) fn is_installed(path: &Path) -> bool {
    path.ends_with("node_modules") || path.join("pyvenv.cfg").exists()
}

/// Python trusts it while the source keeps its size and the second of its last change.
pub(crate) fn is_bytecode(path: &Path) -> bool {
    path.ends_with("__pycache__")
}

/// Version control and build output. Some tools mark a virtual environment as a cache, too.
fn is_left_behind(root: &Path, path: &Path) -> bool {
    path.ends_with(".git")
        || (path == root.join("target") && root.join("Cargo.toml").exists())
        || (path.join("CACHEDIR.TAG").exists() && !is_installed(path))
}

/// Whether a file is the output of `--json`, or the empty file that a shell has opened for it.
fn is_results(path: &Path, bytes: &[u8]) -> bool {
    let has_its_keys = |json: serde_json::Value| {
        let keys = ["format", "source", "selected", "shard", "legs"];
        keys.iter().all(|key| json.get(key).is_some())
    };
    path.extension().is_some_and(|it| it == "json")
        && (bytes.is_empty() || serde_json::from_slice(bytes).is_ok_and(has_its_keys))
}

/// The SHA-256 of `bytes` in hex.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The lock file, and files that git tracks in spite of an ignore rule.
fn kept_though_ignored(root: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = vec![root.join("Cargo.lock")];
    // Without git they still reach the copies, as all ignored files do.
    if root.join(".git").exists() && which::which("git").is_ok() {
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

pub(crate) fn read_entry(root: &Path, path: &Path) -> Result<Option<Entry>> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_symlink() {
        return Ok(Some(Entry::Link(Link::read(root, path)?)));
    }
    if !metadata.is_file() {
        return Ok(None);
    }
    let executable = metadata.permissions().mode() & 0o100 != 0;
    Ok(Some(Entry::file(fs::read(path)?, executable)))
}
