//! A test, and how a run of it can end.

use std::fmt;
use std::time::Duration;

use crate::support::process::Limit;

/// The full identity of a test. What a tool does not have, or has not yet told, is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    /// A cargo package, a Go import path, or the suites and class in a JUnit report.
    pub package: String,
    pub target: Option<Target>,
    pub name: String,
    /// Counts the tests that are alike in all else.
    pub twin: usize,
}

impl Test {
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// The same in every leg that names it.
    pub fn id(&self) -> String {
        let target = self.target.iter().flat_map(|it| [it.kind, &it.name]);
        let parts = [&*self.package].into_iter().chain(target);
        Vec::from_iter(parts.chain([&*self.name]).filter(|it| !it.is_empty())).join(" ")
    }

    /// Its name, with what it takes to tell it from `others`.
    pub fn label<'a>(&self, others: impl IntoIterator<Item = &'a Test>) -> String {
        let mut others = others.into_iter();
        let is_ambiguous = others.any(|it| it.name == self.name && it.package != self.package);
        let package = Some(&self.package).filter(|it| is_ambiguous && !it.is_empty());
        let target = self.target.as_ref().filter(|it| !it.is_library());
        let places = package.into_iter().chain(target.map(|it| &it.name));
        let places = places.map(|it| format!("in {it}"));
        let twin = (self.twin > 0).then(|| format!("number {} of that name", self.twin + 1));
        match &Vec::from_iter(places.chain(twin))[..] {
            [] => self.name.clone(),
            notes => format!("{} ({})", self.name, notes.join(", ")),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label([]))
    }
}

/// A cargo target or a vitest project.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// `project`, or as in cargo's flags: `lib`, `doc`, `bin`, `test`, `example` or `bench`.
    pub kind: &'static str,
    pub name: String,
}

impl Target {
    /// Whether a leg's `target` means this one.
    pub fn is_called(&self, name: &str) -> bool {
        self.name.replace('-', "_") == name.replace('-', "_")
            || (name == "lib" && self.is_library())
    }

    pub fn is_library(&self) -> bool {
        matches!(self.kind, "lib" | "doc")
    }
}

/// How one run of one test ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    /// Its run was killed. With `in_body`, the test is known to have begun and not to have ended.
    Stopped {
        limit: Limit,
        in_body: bool,
    },
    /// The tool knows it, and did not run it.
    Skipped,
    /// The tool ran, and has no such test.
    Missing,
    /// An error of compiling, importing or collecting.
    Unbuilt(String),
    /// The tool, the test's program or its set-up failed before its body began.
    Unstarted(String),
}

/// One run of one test.
#[derive(Clone)]
pub struct Run {
    pub outcome: Outcome,
    /// The signal that ended it, or for a test that passed, why its run failed all the same.
    pub remark: Option<String>,
    /// What the run cost, with the start of the tool.
    pub wall: Duration,
    /// The test's own time, if the tool tells it.
    pub own: Option<Duration>,
}

/// All runs of one test on one state of the source.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    /// The outcome, neither a pass nor a failure, that ended the runs.
    pub stopped: Option<Outcome>,
    /// That of the last run that had one.
    pub remark: Option<String>,
}

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Passed => self.passed += 1,
            Outcome::Failed => self.failed += 1,
            other => self.stopped = Some(other),
        }
    }

    pub fn runs(&self) -> usize {
        self.passed + self.failed
    }

    pub fn is_green(&self) -> bool {
        self.passed > 0 && self.failed == 0 && self.stopped.is_none()
    }

    pub fn is_red(&self) -> bool {
        self.failed > 0 && self.passed == 0 && self.stopped.is_none()
    }

    pub fn is_flaky(&self) -> bool {
        self.passed > 0 && self.failed > 0
    }
}

impl From<Outcome> for Tally {
    fn from(outcome: Outcome) -> Self {
        let mut tally = Self::default();
        tally.add(outcome);
        tally
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tally_has_a_colour_only_if_all_its_runs_ended_alike() {
        use Outcome::{Failed, Passed, Skipped};
        for (outcomes, runs, colour) in [
            (vec![], 0, ""),
            (vec![Passed, Passed], 2, "green"),
            (vec![Failed, Failed], 2, "red"),
            (vec![Passed, Failed, Failed], 3, "flaky"),
            (vec![Passed, Skipped], 1, ""),
            (vec![Failed, Skipped], 1, ""),
        ] {
            let mut it = Tally::default();
            outcomes.into_iter().for_each(|outcome| it.add(outcome));
            assert_eq!(it.runs(), runs);
            assert_eq!(
                [it.is_green(), it.is_red(), it.is_flaky()],
                ["green", "red", "flaky"].map(|it| it == colour),
                "{it:?}"
            );
        }
    }

    #[test]
    fn a_label_has_the_package_only_beside_a_namesake_in_another() {
        let test = |package: &str, name: &str, twin| Test {
            package: package.into(),
            twin,
            ..Test::named(name)
        };
        let it = test("a", "works", 0);
        assert_eq!(it.label([&it, &test("b", "other", 0)]), "works");
        assert_eq!(it.label([&test("b", "works", 0)]), "works (in a)");
        assert_eq!(
            test("", "works", 1).label([&it]),
            "works (number 2 of that name)"
        );
        assert_eq!(it.id(), "a works");
    }

    #[test]
    fn a_target_answers_to_its_name_and_a_library_also_to_lib() {
        let answers = |kind| {
            let name = "my-crate".into();
            let target = Target { kind, name };
            ["my_crate", "lib", "other"].map(|it| target.is_called(it))
        };
        assert_eq!(answers("lib"), [true, true, false]);
        assert_eq!(answers("test"), [true, false, false]);
    }
}
