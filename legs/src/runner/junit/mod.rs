//! Any tool that writes JUnit XML.
//!
//! To run all tests, `{test}` becomes an empty text and `{pattern}` becomes `.*`. As a test's name,
//! mocha and Node report its title alone, and jest-junit puts the suites before it.

mod xml;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::bench::{self, Bench};
use super::command::{self, PLACEHOLDER};
use super::report::Event;
use super::{Build, Report, Runner, literal};
use crate::plan::{Leg, Setup};
use crate::scratch::Scratch;
use crate::support::files;
use crate::test::{Outcome, Test};

/// Stands for the name as a regular expression.
const PATTERN: &str = "{pattern}";

pub struct Junit {
    setup: Setup,
    report: PathBuf,
    /// A suite, class or file.
    package: String,
}

impl Junit {
    pub fn new(leg: &Leg) -> Self {
        Self {
            setup: leg.setup.clone(),
            report: leg.setup.report.clone().unwrap_or_default(),
            package: leg.package.clone(),
        }
    }

    fn selects(&self) -> bool {
        let selects = |word: &String| word.contains(PLACEHOLDER) || word.contains(PATTERN);
        self.setup.command.iter().any(selects)
    }

    /// The command for the test `name`, or if that is empty, for all.
    fn words(&self, name: &str) -> Vec<String> {
        let pattern = if name.is_empty() {
            ".*".into()
        } else {
            literal(name)
        };
        let fill = |word: &String| {
            let pieces = word.split(PATTERN).map(|it| it.replace(PLACEHOLDER, name));
            Vec::from_iter(pieces).join(&pattern)
        };
        self.setup.command.iter().map(fill).collect()
    }

    fn report(&self, bench: &mut Bench, name: &str, limit: Duration) -> Result<Report> {
        let named = self.report.display();
        let path = bench.scratch.inside(&self.report);
        let path = path.with_context(|| format!("the `report` {named} is outside the root"))?;
        files::create_dir(path.parent().unwrap_or(&path))?;
        for stale in reports(&path)? {
            fs::remove_file(stale)?;
        }
        let finished = bench.run(&mut bench.command(&self.setup, &self.words(name)), limit)?;

        let tree = format!("{}/", bench.scratch.tree.display());
        let read = |file: &PathBuf| xml::events(&String::from_utf8_lossy(&fs::read(file)?), &tree);
        let read = reports(&path)?.iter().map(read).collect::<Result<Vec<_>>>();
        let (events, fault): (Vec<Vec<(Test, Event)>>, _) = match read {
            Ok(none) if none.is_empty() => {
                let said = bench::complaint(&finished);
                (
                    none,
                    Some(format!("the command did not write {named}: {said}")),
                )
            }
            Ok(events) => (events, None),
            Err(error) => (
                Vec::new(),
                Some(format!("{named} is not JUnit XML: {error}")),
            ),
        };
        let events = events.into_iter().flatten();
        Ok(Report::new(
            &finished,
            events,
            fault.map(Outcome::Unstarted),
        ))
    }
}

impl Runner for Junit {
    fn build(&self, bench: &mut Bench, _: Option<&[Test]>) -> Result<Build> {
        command::build(bench, &self.setup)
    }

    fn clock_step(&self) -> Duration {
        command::CLOCK_STEP
    }

    fn is_at_home(&self, test: &Test) -> bool {
        let [all, part] = [&test.package, &self.package].map(|it| format!("{0}{it}{0}", xml::JOIN));
        self.package.is_empty() || all.contains(&part)
    }

    fn selection(&self, test: &Test) -> Test {
        Test::named(if self.selects() { &test.name } else { "" })
    }

    fn sees_bodies_begin(&self) -> bool {
        false
    }

    /// Some tools fail if a filter matches nothing.
    fn is_absent(&self, bench: &mut Bench, name: &str) -> Result<bool> {
        let all = self.report(bench, "", bench.suite_limit())?;
        // No test is missing from a run that failed or wrote no report.
        let is_missing = all.of(&Test::named(name)).outcome == Outcome::Missing;
        Ok(is_missing && all.matches(name).next().is_none())
    }

    fn run(&self, bench: &mut Bench, test: &Test, _: usize) -> Result<Vec<Report>> {
        Ok(vec![self.report(bench, &test.name, bench.timeout)?])
    }

    fn tests_in(&self, bench: &mut Bench, _: &BTreeSet<PathBuf>) -> Result<Vec<Test>> {
        self.build(bench, None)?;
        Ok(self.run_all(bench, None)?.into_keys().collect())
    }

    fn run_all(&self, bench: &mut Bench, _: Option<&[Test]>) -> Result<BTreeMap<Test, Outcome>> {
        Ok(self.report(bench, "", bench.suite_limit())?.outcomes())
    }

    fn by_hand(&self, scratch: &Scratch, names: &[String]) -> Vec<Vec<String>> {
        command::by_hand(scratch, &self.setup, names.iter().map(|it| self.words(it)))
    }
}

/// The file `path`, or the XML files in that folder.
fn reports(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(Vec::from_iter(path.exists().then(|| path.into())));
    }
    let mut files = files::list(path)?;
    files.retain(|it| it.extension().is_some_and(|it| it == "xml"));
    Ok(files)
}
