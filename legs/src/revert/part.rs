//! One source file of a change, and what the working tree's becomes without some of its hunks.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::hunks::{Hunk, Hunks};
use super::lines::{self, Kind};
use super::version::Bumps;
use crate::git::Git;
use crate::source::{Entry, Source};

pub struct Part {
    pub path: PathBuf,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    /// Whether its tests and comments go too.
    pub is_forced: bool,
}

/// A hunk that is taken out alone.
pub struct Piece {
    /// From 1, in the file as the change left it.
    pub line: usize,
    pub what: String,
    /// Empty if it is the whole file.
    runs: Hunk,
}

impl Part {
    /// Makes the new version no part of the change.
    pub fn keep(&mut self, bumps: &Bumps) {
        let texts = [&self.old, &self.new].map(|it| it.as_ref().and_then(Entry::text));
        if let ([Some(old), Some(new)], false) = (texts, self.is_forced) {
            self.old = self.old.as_ref().map(|it| it.with(bumps.apply(old, new)));
        }
    }

    /// None if no source has changed in the file.
    pub fn pieces(&self) -> Vec<Piece> {
        let whole = |what: &str| {
            let (line, what, runs) = (1, what.into(), Hunk::new());
            vec![Piece { line, what, runs }]
        };
        let is_source = |entry: &Entry| {
            let lines = entry.text().map(|it| lines::of(&self.path, it));
            // An empty `__init__.py` makes a package.
            lines.is_none_or(|it| {
                it.iter().all(|it| it.0 != Kind::Test) || it.iter().any(|it| it.0 == Kind::Code)
            })
        };
        let hunks = match (&self.old, &self.new, self.hunks()) {
            (_, _, Some(hunks)) => hunks,
            (Some(old), Some(new), _) if old == new => return Vec::new(),
            (Some(_), Some(_), _) => return whole("the change to the file"),
            (None, Some(new), _) if self.is_forced || is_source(new) => {
                return whole("the new file");
            }
            (Some(_), None, _) => return whole("the removal of the file"),
            _ => return Vec::new(),
        };
        let piece = |hunk: &Hunk| Piece {
            line: hunks.place(&hunk[0]) + 1,
            what: format!(
                "the hunk at `{}`",
                String::from_iter(hunks.first_line(hunk).chars().take(60))
            ),
            runs: hunk.clone(),
        };
        hunks.all().iter().map(piece).collect()
    }

    /// The working tree's file without `pieces`, or why that cannot be.
    pub fn without(&self, pieces: &[&Piece], source: &Source) -> Result<Option<Entry>, String> {
        let runs = pieces.iter().flat_map(|it| &it.runs);
        let reverted = match self.old.as_ref().zip(self.hunks()) {
            Some((old, hunks)) => Some(old.with(hunks.revert(runs))),
            None => self.old.clone(),
        };
        self.in_working_tree(reverted, source)
    }

    fn hunks(&self) -> Option<Hunks<'_>> {
        let (old, new) = (self.old.as_ref()?.text()?, self.new.as_ref()?.text()?);
        (old != new && !self.is_forced).then(|| Hunks::new(&self.path, old, new))
    }

    /// `reverted` with all that has been done to the file since the change.
    fn in_working_tree(
        &self,
        reverted: Option<Entry>,
        source: &Source,
    ) -> Result<Option<Entry>, String> {
        let current = source.entries.get(&self.path);
        let [now, then] = [current, self.new.as_ref()].map(|it| it.map(Entry::bytes));
        if now == then {
            return Ok(reverted);
        }
        let merged = current.zip(self.new.as_ref()).zip(reverted.as_ref());
        let merged = merged
            .and_then(|((now, then), without)| Some(now.with(merge([now, then, without]).ok()?)));
        merged.map(Some).ok_or_else(|| {
            let file = self.path.display();
            format!("the working tree lacks the change to {file}, or a later one is in its way; check out the change's last commit")
        })
    }
}

fn merge(versions: [&Entry; 3]) -> Result<Vec<u8>> {
    let (folder, names) = (tempfile::tempdir()?, ["now", "then", "without"]);
    for (name, entry) in names.iter().zip(versions) {
        fs::write(folder.path().join(name), entry.bytes().unwrap_or_default())?;
    }
    Git::apart(folder.path()).run(&[&["merge-file", "--stdout"], &names[..]].concat())
}
