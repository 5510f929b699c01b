//! The parts of a change to one file, without its tests and comments.

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::lines::{self, Kind, Line};

/// After this a diff is still right, but has larger hunks.
const TO_DIFF: Duration = Duration::from_secs(5);

/// Neighbouring lines that differ. Both ranges count only the lines that are not of tests.
#[derive(Clone)]
pub struct Run {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// One run, or as many as it takes to close the brackets that it opens.
pub type Hunk = Vec<Run>;

pub struct Hunks<'a> {
    old: Vec<Line<'a>>,
    new: Vec<Line<'a>>,
    /// The whole new file, and where each line of `new` is in it.
    whole: Vec<Line<'a>>,
    places: Vec<usize>,
    path: &'a Path,
}

impl<'a> Hunks<'a> {
    pub fn new(path: &'a Path, old: &'a str, new: &'a str) -> Self {
        let (mut old, whole) = (lines::of(path, old), lines::of(path, new));
        old.retain(|it| it.0 != Kind::Test);
        let places = Vec::from_iter((0..whole.len()).filter(|&it| whole[it].0 != Kind::Test));
        Self {
            old,
            new: places.iter().map(|&it| whole[it]).collect(),
            whole,
            places,
            path,
        }
    }

    pub fn all(&self) -> Vec<Hunk> {
        let runs = differing(&self.old, &self.new);
        // A comment may hold a doctest, so it stays if it can.
        let of_code = Vec::from_iter(runs.iter().filter_map(|it| self.without_comments(it)));
        // A diff can match a line of a comment or string with one outside, and so put a test into it.
        let is_right = |runs: &Vec<Run>| {
            let reverted = self.revert(runs);
            let reverted = lines::of(self.path, &reverted);
            code(&reverted).eq(code(&self.old))
                && only(Kind::Test, &reverted).eq(only(Kind::Test, &self.whole))
        };
        let everything = Run {
            old: 0..self.old.len(),
            new: 0..self.new.len(),
        };
        let runs = [of_code, runs].into_iter().find(is_right);
        self.balanced(runs.unwrap_or(vec![everything]))
    }

    /// The new file, with the old lines in the place of those of `runs`.
    pub fn revert<'b>(&self, runs: impl IntoIterator<Item = &'b Run>) -> String {
        let mut lines = Vec::from_iter(self.whole.iter().map(|it| vec![it.1]));
        lines.push(Vec::new());
        for run in runs {
            self.places[run.new.clone()]
                .iter()
                .for_each(|&it| lines[it].clear());
            let old = self.old[run.old.clone()].iter().map(|it| it.1);
            lines[self.place(run)].splice(..0, old);
        }
        let mut text = String::new();
        for line in lines.into_iter().flatten() {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += line;
        }
        text
    }

    /// Where `run` begins in the whole new file, from 0.
    pub fn place(&self, run: &Run) -> usize {
        match run.new.start.checked_sub(1) {
            _ if !run.new.is_empty() => self.places[run.new.start],
            before => before.map_or(0, |it| self.places[it] + 1),
        }
    }

    /// The first line of code that `hunk` adds, or else that it removes.
    pub fn first_line(&self, hunk: &Hunk) -> &str {
        let added = hunk.iter().flat_map(|it| code(&self.new[it.new.clone()]));
        let removed = hunk.iter().flat_map(|it| code(&self.old[it.old.clone()]));
        added.chain(removed).next().unwrap_or_default().trim()
    }

    fn without_comments(&self, run: &Run) -> Option<Run> {
        let first = |lines: &[Line], range: &Range<usize>| {
            range.clone().find(|&it| lines[it].0 == Kind::Code)
        };
        let is_above_an_item = |it: &Line| it.1.trim_start().starts_with(['/', '*']);
        let (old, new) = match (first(&self.old, &run.old), first(&self.new, &run.new)) {
            (None, None) => return None,
            (Some(old), Some(new)) => (old, new),
            // Rust allows no doc comment without its item.
            (None, Some(new)) if !self.new[run.new.start..new].iter().any(is_above_an_item) => {
                (run.old.end, new)
            }
            _ => (run.old.start, run.new.start),
        };
        Some(Run {
            old: old..run.old.end,
            new: new..run.new.end,
        })
    }

    fn balanced(&self, runs: Vec<Run>) -> Vec<Hunk> {
        let opened = |lines: &[Line]| -> i64 {
            let step = |it| i64::from("([{".contains(it)) - i64::from(")]}".contains(it));
            code(lines).flat_map(str::chars).map(step).sum()
        };
        let gains = runs.iter();
        let gains =
            gains.map(|it| opened(&self.new[it.new.clone()]) - opened(&self.old[it.old.clone()]));
        let (gains, mut hunks, mut start) = (Vec::from_iter(gains), Vec::new(), 0);
        while start < runs.len() {
            let mut open = 0;
            let closes = |gain: &i64| {
                open += gain;
                open == 0
            };
            let end = start + gains[start..].iter().position(closes).unwrap_or(0) + 1;
            hunks.push(runs[start..end].into());
            start = end;
        }
        hunks
    }
}

fn code<'a>(lines: &[Line<'a>]) -> impl Iterator<Item = &'a str> {
    only(Kind::Code, lines)
}

fn only<'a>(kind: Kind, lines: &[Line<'a>]) -> impl Iterator<Item = &'a str> {
    let lines = lines.iter().filter(move |it| it.0 == kind);
    lines.map(|it| it.1.trim_end_matches('\n'))
}

pub fn differing(old: &[Line], new: &[Line]) -> Vec<Run> {
    let deadline = Some(Instant::now() + TO_DIFF);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, deadline);
    // The steps' own places can be out of order on the side that they leave alone.
    let (mut runs, mut old, mut new) = (Vec::<Run>::new(), 0, 0);
    for step in steps {
        let run = Run {
            old: old..old + step.old_range().len(),
            new: new..new + step.new_range().len(),
        };
        (old, new) = (run.old.end, run.new.end);
        match runs.last_mut() {
            _ if step.tag() == DiffTag::Equal => {}
            Some(last) if last.new.end == run.new.start => {
                (last.old.end, last.new.end) = (old, new)
            }
            _ => runs.push(run),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The file without each hunk. A `|` stands for a line end.
    fn each(name: &str, old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|it| it.replace('|', "\n"));
        let hunks = Hunks::new(Path::new(name), &old, &new);
        let without = |hunk| hunks.revert(hunk).replace('\n', "|");
        hunks.all().iter().map(without).collect()
    }

    #[test]
    fn tests_and_doctests_stay_in() {
        let tests = "|#[cfg(test)]|mod tests {|fn b() {|}|}|";
        assert_eq!(
            each(
                "a.rs",
                "fn a() {|1|}",
                &format!("/// a();|fn a() {{|2|}}|{tests}")
            ),
            [format!("/// a();|fn a() {{|1|}}{tests}")]
        );
        assert!(
            each(
                "a.rs",
                "fn a() {|}|",
                &format!("// A.|fn a() {{|}}|{tests}")
            )
            .is_empty()
        );
        assert_eq!(
            each(
                "a.py",
                "def a():| 'A.'| b|",
                "def a():| '''A.| >>> a()'''| c| b|"
            ),
            ["def a():| '''A.| >>> a()'''| 'A.'| b|"]
        );
        assert_eq!(
            each("a.rs", "impl A {|}|", "impl A {|/// B.|fn b() {}|}|"),
            ["impl A {|}|"]
        );
    }

    #[test]
    fn code_that_becomes_a_comment_has_changed() {
        assert_eq!(each("a.js", "a;|b;|", "/*|a;|*/|b;|"), ["a;|b;|"]);
    }

    #[test]
    fn a_hunk_closes_its_brackets() {
        assert_eq!(
            each("a.go", "a|b|c|", "if {|a|}|b|d|"),
            ["a|b|d|", "if {|a|}|b|c|"]
        );
    }

    #[test]
    fn without_all_hunks_the_code_is_the_old_one_and_the_tests_are_the_new_ones() {
        let pieces = [
            "a();\n",
            "b();\n",
            "\n",
            "// c\n",
            "/*\nd();\n*/\n",
            "{\na();\n}\n",
            "#[test]\nfn e() {\n}\n",
            "#[test]\nfn f() {\na();\n}\n",
            "\"\n// c\n\";\n",
            "/*\na();\n\n*/\n",
        ];
        let (mut random, path) = (fastrand::Rng::with_seed(1), Path::new("a.rs"));
        let only = |kind, text: &str| {
            String::from_iter(
                lines::of(path, text)
                    .iter()
                    .filter(|it| it.0 == kind)
                    .map(|it| it.1),
            )
        };
        for _ in 0..3000 {
            let mut file = || String::from_iter((0..6).map(|_| random.choice(pieces).unwrap()));
            let (old, new) = (file(), file());
            let hunks = Hunks::new(path, &old, &new);
            let reverted = hunks.revert(hunks.all().iter().flatten());
            assert_eq!(
                only(Kind::Code, &reverted),
                only(Kind::Code, &old),
                "{old}\n=\n{new}"
            );
            assert_eq!(
                only(Kind::Test, &reverted),
                only(Kind::Test, &new),
                "{old}\n=\n{new}"
            );
        }
    }
}
