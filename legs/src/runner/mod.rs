//! The tools that start tests. Each is one file behind [`Runner`], and none decides a verdict.
//!
//! A test that the project's command leaves out does not exist for a leg. To find that out, pytest
//! collects all tests once. vitest and jest run the test's file once, or all files if `command` may name
//! some. Go runs the test's package if `command` has `-run`.
//!
//! A hang counts only if the named test is the one that hangs. Cargo, Go and pytest show whether its
//! body began, doctests aside. With vitest, jest and `junit` it must be the only test in its run, and
//! the run must end if it is left out. A hang in one of its own hooks then counts as the test's.

pub mod bench;
mod cargo;
mod command;
mod go;
mod javascript;
mod junit;
mod plugin;
mod pytest;
pub mod python;
mod report;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

pub use self::bench::Bench;
pub use self::cargo::Launch;
pub use self::command::PLACEHOLDER;
pub use self::go::{Repeats, tags as go_tags};
#[cfg(test)]
pub use self::report::Event;
pub use self::report::Report;
pub use self::words::Words;
use crate::load::{Answer, Language};
use crate::plan::{Leg, RunnerKind};
use crate::scratch::Scratch;
use crate::source::Source;
use crate::support::process;
use crate::test::{Outcome, Test};

/// How a build ended.
pub enum Build {
    Done,
    /// With what that means for each test.
    Failed(Outcome),
    /// The package or target of the plan does not exist.
    Absent(String),
}

/// A project's own test tool, set up for the legs that share a package.
pub trait Runner: Send + Sync {
    /// Builds what `tests` need, or with `None` what any test needs. Runs no test.
    fn build(&self, _: &mut Bench, _tests: Option<&[Test]>) -> Result<Build> {
        Ok(Build::Done)
    }

    /// The smallest difference between two times of a file that the tool is sure to notice.
    fn clock_step(&self) -> Duration {
        Duration::ZERO
    }

    /// What to run to find the tests of a name in a plan. The reports tell which of them exist.
    fn locate(&self, _: &mut Bench, name: &str) -> Result<Vec<Test>> {
        Ok(vec![Test::named(name)])
    }

    /// Whether `test` is in the leg's `package`, or if it has none, in the package at the root.
    fn is_at_home(&self, _: &Test) -> bool {
        true
    }

    /// Whether the project surely has no test `name`, although the run that selected it failed.
    fn is_absent(&self, _: &mut Bench, _name: &str) -> Result<bool> {
        Ok(false)
    }

    /// Whether the plan's command, as it is written, would not run `test`, which runs if it is selected.
    fn leaves_out(&self, _: &mut Bench, _: &Test) -> Result<bool> {
        Ok(false)
    }

    /// As much of `test` as the tool is told. The tests for which that is equal share their runs.
    fn selection(&self, test: &Test) -> Test {
        Test::named(&test.name)
    }

    /// Whether a report shows that a test's body began, even if its run was killed.
    fn sees_bodies_begin(&self) -> bool {
        true
    }

    /// Whether `file` loads as `test` would load it, if the tool has a way of its own for `language`.
    fn load(&self, _: &mut Bench, _file: &Path, _: Language, _: &Test) -> Result<Option<Answer>> {
        Ok(None)
    }

    /// The tests that are known without running any.
    fn list(&self, _: &mut Bench) -> Result<Vec<Test>> {
        Ok(Vec::new())
    }

    /// The tests of `files` and perhaps others, on clean source. None if they do not build.
    fn tests_in(&self, bench: &mut Bench, _files: &BTreeSet<PathBuf>) -> Result<Vec<Test>> {
        match self.build(bench, None)? {
            Build::Done => self.list(bench),
            _ => Ok(Vec::new()),
        }
    }

    /// The file of `test`, if its name tells it.
    fn file_of<'a>(&self, _: &'a Test) -> Option<&'a Path> {
        None
    }

    /// For one of [`Self::tests_in`].
    fn is_surely_in(&self, test: &Test, files: &BTreeSet<PathBuf>) -> bool {
        self.file_of(test).is_some_and(|it| files.contains(it))
    }

    /// The `package` with which a plan names `test`.
    fn package_of(&self, test: &Test, _: &Source) -> Option<String> {
        Some(test.package.clone()).filter(|it| !it.is_empty())
    }

    /// The end of the message for a test that was not found: where else it might be.
    fn unsearched(&self) -> String {
        String::new()
    }

    /// Runs a [selection](Self::selection), at least once and at most `times` times.
    fn run(&self, bench: &mut Bench, test: &Test, times: usize) -> Result<Vec<Report>>;

    /// Runs all tests together, or at least those `among`. Gives the outcome of those that the tool reports on.
    fn run_all(&self, bench: &mut Bench, among: Option<&[Test]>)
    -> Result<BTreeMap<Test, Outcome>>;

    /// Whether the test `name` may differ because of the `changed` files. Builds nothing.
    ///
    /// By default any file may hold the test.
    fn is_changed(&self, _name: &str, _: &Source, changed: &BTreeSet<PathBuf>) -> bool {
        !changed.is_empty()
    }

    /// The commands with which a person runs these tests in the copy.
    fn by_hand(&self, scratch: &Scratch, names: &[String]) -> Vec<Vec<String>>;
}

/// The runner of `leg`. With `whole`, it ignores the leg's `target`. `names` are the plan's tests.
pub fn for_leg(leg: &Leg, whole: bool, names: Vec<String>) -> Box<dyn Runner> {
    let setup = leg.setup.clone();
    match setup.runner {
        RunnerKind::Cargo => Box::new(cargo::Cargo::new(leg, whole)),
        RunnerKind::Go => Box::new(go::Go::new(leg)),
        RunnerKind::Pytest => Box::new(pytest::Pytest::new(setup)),
        RunnerKind::Vitest | RunnerKind::Jest => Box::new(javascript::JavaScript::new(setup)),
        RunnerKind::Command => Box::new(command::OwnCommand { setup, names }),
        RunnerKind::Junit => Box::new(junit::Junit::new(leg)),
    }
}

/// The versions of the languages that `legs` use, as far as they can be found.
pub fn versions(legs: &[Leg], scratch: &Scratch) -> BTreeMap<String, String> {
    let asks = legs.iter().filter_map(|leg| match leg.setup.runner {
        RunnerKind::Cargo => Some(("rustc", "--version")),
        RunnerKind::Go => Some(("go", "version")),
        RunnerKind::Vitest | RunnerKind::Jest => Some(("node", "--version")),
        RunnerKind::Pytest | RunnerKind::Command | RunnerKind::Junit => None,
    });
    let ask = |(tool, flag): (&str, &str)| {
        let printed = process::read(scratch.command(tool).arg(flag)).ok()?;
        let version = &printed[printed.find(|it: char| it.is_ascii_digit())?..];
        Some((tool.into(), version.trim().into()))
    };
    BTreeSet::from_iter(asks)
        .into_iter()
        .filter_map(ask)
        .collect()
}

/// Runs all tests with `None`, or else once for each of the places of the tests `among`.
fn run_each<'a, P: Ord>(
    among: Option<&'a [Test]>,
    place: impl Fn(&'a Test) -> P,
    mut run: impl FnMut(Option<P>) -> Result<Report>,
) -> Result<BTreeMap<Test, Outcome>> {
    let places = among.map(|it| BTreeSet::from_iter(it.iter().map(|it| Some(place(it)))));
    let mut outcomes = BTreeMap::new();
    for place in places.unwrap_or([None].into()) {
        outcomes.extend(run(place)?.outcomes());
    }
    Ok(outcomes)
}

/// A pattern for exactly `text`, in the regular expressions of both Go and JavaScript.
fn literal(text: &str) -> String {
    let escape = |it: char| match it {
        it if r"\.+*?()|[]{}^$".contains(it) => format!("\\{it}"),
        it => it.into(),
    };
    text.chars().map(escape).collect()
}

/// The first lines of an error, as one short line.
pub fn gist(error: &str) -> String {
    let lines = error.lines().map(str::trim).filter(|it| !it.is_empty());
    let line = Vec::from_iter(lines.take(6)).join(" ");
    line.chars().take(600).collect()
}

/// Whether the test `file` changed, or a helper or data file in a folder of tests around it.
fn is_test_file_changed(
    file: &Path,
    changed: &BTreeSet<PathBuf>,
    is_test: fn(&str) -> bool,
) -> bool {
    let names = ["test", "tests", "__tests__", "spec"];
    let folder = file
        .ancestors()
        .filter(|it| names.iter().any(|name| it.ends_with(name)))
        .last();
    let is_helper = |path: &Path| {
        folder.is_some_and(|it| path.starts_with(it))
            && !is_test(&path.file_name().unwrap_or_default().to_string_lossy())
    };
    changed.iter().any(|path| path == file || is_helper(path))
}
