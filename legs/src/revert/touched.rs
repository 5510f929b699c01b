//! The change's own tests. This only orders the search, so a wrong guess costs time and no verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::hunks::differing;
use super::lines::{self, Kind, Line, indentation};
use crate::test::Test;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Touched {
    /// The files in which a line of a test is new.
    pub files: BTreeSet<PathBuf>,
    /// Those lines, and the heads of the blocks around them.
    text: String,
    /// What those files held before.
    earlier: String,
}

impl Touched {
    /// Unless the file `is_a_test`, only its lines of tests count.
    pub fn add(&mut self, path: &Path, old: &str, new: &str, is_a_test: bool) {
        let (earlier, old, new) = (old, lines::of(path, old), lines::of(path, new));
        let mut taken = BTreeSet::new();
        for run in differing(&old, &new) {
            // Where lines were only removed, the next one stands for them.
            let lines = run.new.start..run.new.end.max(run.new.start + 1).min(new.len());
            for at in lines.filter(|&it| is_a_test || new[it].0 == Kind::Test) {
                take_with_its_heads(&new, at, &mut taken);
            }
        }
        if !taken.is_empty() {
            self.files.insert(path.into());
            self.earlier += earlier;
            self.text.extend(taken.into_iter().map(|it| new[it].1));
        }
    }

    /// Those of `tests` whose title is in the text, the new ones first. Of namesakes, those with most of their suites there.
    pub fn named(&self, tests: &[Test]) -> Vec<Test> {
        let parts = |test: &Test| {
            let plain = test
                .name
                .split_once(".py::")
                .map(|it| it.1.split('[').next());
            let parts = plain.flatten().unwrap_or(&test.name).split(" > ");
            Vec::from_iter(parts.flat_map(|it| it.split("::")).map(String::from))
        };
        let scored = tests.iter().filter_map(|test| {
            let mut parts = parts(test);
            let title = parts.pop().filter(|it| self.has(it))?;
            Some((title, parts.iter().filter(|it| self.has(it)).count(), test))
        });
        let mut scored = Vec::from_iter(scored);
        scored.sort_by_cached_key(|it| self.earlier.contains(&it.0));
        let is_best = |(title, score, _): &&(String, usize, _)| {
            scored.iter().all(|it| it.0 != *title || it.1 <= *score)
        };
        scored
            .iter()
            .filter(is_best)
            .map(|it| it.2.clone())
            .collect()
    }

    /// As the name of a function or class, or between quotes.
    fn has(&self, name: &str) -> bool {
        let is_named = |(at, _): (usize, &str)| {
            let (before, after) = (&self.text[..at], &self.text[at + name.len()..]);
            let is_defined = ["fn ", "def ", "func ", "class ", "mod "]
                .iter()
                .any(|it| before.ends_with(it));
            let quotes = ['"', '\'', '`'];
            (is_defined && after.starts_with(['(', ':', '<', ' ']))
                || (before.ends_with(quotes) && after.starts_with(quotes))
        };
        self.text.match_indices(name).any(is_named)
    }
}

fn take_with_its_heads(lines: &[Line], at: usize, taken: &mut BTreeSet<usize>) {
    let mut depth = usize::MAX;
    for at in (0..=at).rev() {
        let line = lines[at].1;
        if line.trim().is_empty() && depth == usize::MAX {
            return;
        }
        if line.trim().is_empty() || indentation(line) >= depth {
            continue;
        }
        depth = indentation(line);
        if line.trim_start().starts_with(['@', '#']) {
            let is_defined = |it: &usize| {
                ["def ", "fn "]
                    .iter()
                    .any(|word| lines[*it].1.contains(word))
            };
            taken.extend((at..lines.len()).find(is_defined));
        }
        if !taken.insert(at) || depth == 0 {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_touched_by_a_line_in_it_or_in_its_decorator() {
        let old = "class A:\n def test_a():\n  1\nclass B:\n def test_a():\n  1\n@p([\n 1,\n])\ndef test_b():\n 1\n";
        let new = old.replacen("  1", "  2", 1).replace(" 1,", " 1,\n 2,");
        let mut touched = Touched::default();
        touched.add(Path::new("t.py"), old, &new, true);
        let all = [
            "t.py::A::test_a",
            "t.py::test_b[a::b]",
            "t.py::B::test_a",
            "t.py::test",
        ]
        .map(Test::named);
        assert_eq!(touched.named(&all), all[..2]);
    }
}
