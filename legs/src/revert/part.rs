//! One source file of a change, and what the working tree's becomes without some of its hunks.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::hunks::Hunks;
use super::lines::{self, Kind};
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
    pub without: Option<Entry>,
}

impl Part {
    /// The file without the whole change, and without each hunk. `None` if no source has changed in it.
    pub fn reverted(&self, each: bool) -> Option<(Option<Entry>, Vec<Piece>)> {
        let whole = |what: &str| {
            let (line, what, without) = (1, what.into(), self.old.clone());
            Some((
                self.old.clone(),
                vec![Piece {
                    line,
                    what,
                    without,
                }],
            ))
        };
        let is_source = |entry: &Entry| {
            let lines = entry.text().map(|it| lines::of(&self.path, it));
            // An empty `__init__.py` makes a package.
            lines.is_none_or(|it| {
                it.iter().all(|it| it.0 != Kind::Test) || it.iter().any(|it| it.0 == Kind::Code)
            })
        };
        let (old, new) = match (&self.old, &self.new) {
            (Some(old), Some(new)) => (old, new),
            (None, Some(new)) if self.is_forced || is_source(new) => return whole("the new file"),
            (Some(_), None) => return whole("the removal of the file"),
            _ => return None,
        };
        let texts = old.text().zip(new.text()).filter(|_| !self.is_forced);
        let Some((old_text, new_text)) = texts.filter(|it| it.0 != it.1) else {
            return whole("the change to the file");
        };
        let hunks = Hunks::new(&self.path, old_text, new_text);
        let piece = |hunk: &Vec<_>| Piece {
            line: hunks.place(&hunk[0]) + 1,
            what: format!(
                "the hunk at `{}`",
                String::from_iter(hunks.first_line(hunk).chars().take(60))
            ),
            without: each.then(|| new.with(hunks.revert(hunk))),
        };
        let without_all = old.with(hunks.revert(hunks.all.iter().flatten()));
        (!hunks.all.is_empty()).then(|| (Some(without_all), hunks.all.iter().map(piece).collect()))
    }

    /// `reverted` with all that has been done to the file since the change, or why that cannot be.
    pub fn in_working_tree(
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
