//! A symbolic link of the project, and what it says in a copy.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    /// As it is written, unless that would lead elsewhere from the copy.
    target: PathBuf,
    /// Whether `target` is relative to the root, and not to the link.
    is_from_root: bool,
    /// What it leads to in the end, if that exists. Relative to the root if it lies inside it.
    pub end: Option<PathBuf>,
}

impl Link {
    pub fn read(root: &Path, link: &Path) -> io::Result<Self> {
        let (written, end) = (fs::read_link(link)?, link.canonicalize().ok());
        let from_root = |path: &Path| path.strip_prefix(root).ok().map(PathBuf::from);
        let depth = from_root(link).unwrap_or_default().components().count() - 1;
        let stays_inside = written
            .components()
            .try_fold(depth, |depth, part| match part {
                Component::Normal(_) => Some(depth + 1),
                Component::CurDir => Some(depth),
                Component::ParentDir => depth.checked_sub(1),
                _ => None,
            });
        let inside = (from_root(&written).filter(|it| !it.starts_with("..")))
            .or_else(|| from_root(end.as_ref()?));
        let (target, is_from_root) = match (stays_inside, inside, &end) {
            (None, Some(inside), _) => (inside, true),
            (None, None, Some(end)) if written.is_relative() => (end.clone(), false),
            _ => (written, false),
        };
        Ok(Self {
            target,
            is_from_root,
            end: end.map(|it| from_root(&it).unwrap_or(it)),
        })
    }

    /// What it says in the copy at `tree`.
    pub fn target_in(&self, tree: &Path) -> PathBuf {
        match self.is_from_root {
            true => tree.join(&self.target),
            false => self.target.clone(),
        }
    }
}
