//! A commit or a range of commits, as git tells it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::git::Git;
use crate::source::Entry;

pub struct Change {
    git: Git,
    /// The hashes of the commits before and after it.
    pub base: String,
    pub end: String,
    /// Short hashes: of its one commit, or else of both ends.
    pub name: String,
    /// The subject of its one commit, or else the range as it was given.
    pub title: String,
    pub files: Vec<Changed>,
}

/// A file that differs, with its mode at either end.
pub struct Changed {
    /// Relative to the root.
    pub path: PathBuf,
    modes: [u32; 2],
}

const ABSENT: u32 = 0;
const PLAIN: u32 = 0o100_644;
const EXECUTABLE: u32 = 0o100_755;

impl Changed {
    pub fn is_new(&self) -> bool {
        self.modes[0] == ABSENT
    }

    /// Not a link or a submodule.
    pub fn is_a_file(&self) -> bool {
        (self.modes.iter()).all(|it| [ABSENT, PLAIN, EXECUTABLE].contains(it))
    }
}

impl Change {
    /// A range begins where its two ends parted, with two dots as with three.
    pub fn of(revision: &str, root: &Path) -> Result<Self> {
        let git = Git::at(root);
        let commit = |name: &str| {
            git.commit(if name.is_empty() { "HEAD" } else { name })
                .with_context(|| {
                    format!(
                        "--revert needs {name:?} to be a commit of a git repository at the root"
                    )
                })
        };
        ensure!(!revision.is_empty(), "--revert needs a commit or a range");
        let (base, end) = match revision.split_once("...").or(revision.split_once("..")) {
            Some((from, to)) => {
                let (from, end) = (commit(from)?, commit(to)?);
                (git.line(&["merge-base", &from, &end]), end)
            }
            None => {
                let end = commit(revision)?;
                (git.commit(&format!("{end}^")), end)
            }
        };
        let base = base.ok().with_context(|| {
            format!(
                "{revision} has no commit before it; a shallow clone needs `git fetch --unshallow`"
            )
        })?;
        let subjects = git.line(&["rev-list", "--format=%s", &format!("{base}..{end}"), "--"])?;
        let title = match Vec::from_iter(subjects.lines())[..] {
            [] => {
                anyhow::bail!("{revision} holds no commit; the base comes first, as in main...HEAD")
            }
            [_, subject] => subject.into(),
            _ => revision.into(),
        };
        let name = match git.commit(&format!("{end}^")).is_ok_and(|it| it == base) {
            true => end[..7].into(),
            false => format!("{}-{}", &base[..7], &end[..7]),
        };
        let flags = ["-r", "-z", "--no-renames", "--relative"];
        let listed = git.run(&[&["diff-tree"], &flags[..], &[&base, &end]].concat())?;
        let fields = Vec::from_iter(listed.split(|it| *it == 0));
        let changed = |pair: &[&[u8]]| {
            let mut modes = str::from_utf8(pair[0]).ok()?.split([':', ' ']).skip(1);
            let mut mode = || u32::from_str_radix(modes.next()?, 8).ok();
            Some(Changed {
                modes: [mode()?, mode()?],
                path: OsStr::from_bytes(pair[1]).into(),
            })
        };
        let files = fields.chunks_exact(2).map(changed).collect::<Option<_>>();
        Ok(Self {
            files: files.context("git's list of changed files cannot be read")?,
            git,
            base,
            end,
            name,
            title,
        })
    }

    /// The file before and after the change, with the line ends that a checkout would give it.
    pub fn versions(&self, file: &Changed) -> Result<[Option<Entry>; 2]> {
        let version = |commit: &str, mode| {
            let mut object = OsStr::new(&format!("{commit}:./")).to_owned();
            object.push(&file.path);
            let read = || Git::read(self.git.command(&["cat-file", "--filters"]).arg(object));
            let bytes = (mode != ABSENT).then(read).transpose()?;
            anyhow::Ok(bytes.map(|it| Entry::file(it, mode == EXECUTABLE)))
        };
        let [old, new] = file.modes;
        Ok([version(&self.base, old)?, version(&self.end, new)?])
    }
}
