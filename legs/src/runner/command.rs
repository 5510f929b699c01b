//! The plan's own command, of which only the exit status is known.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::bench::{self, Bench};
use super::report::Event;
use super::{Build, Report, Runner, python};
use crate::plan::Setup;
use crate::scratch::Scratch;
use crate::test::{Outcome, Test};

pub const PLACEHOLDER: &str = "{test}";
/// Nothing is known of a tool's caches, and some compare the times of files in whole seconds.
pub const CLOCK_STEP: Duration = Duration::from_secs(1);

pub struct OwnCommand {
    pub setup: Setup,
    /// The tests that the plan names. There is no way to learn of others.
    pub names: Vec<String>,
}

impl OwnCommand {
    /// No shell reads the name, so it stays within one argument.
    fn words(&self, name: &str) -> Vec<String> {
        let own = &self.setup.command;
        let mut words = Vec::from_iter(own.iter().map(|it| it.replace(PLACEHOLDER, name)));
        if !own.iter().any(|it| it.contains(PLACEHOLDER)) {
            words.push(name.into());
        }
        words
    }
}

/// Runs the plan's `build`, if it has one.
pub fn build(bench: &mut Bench, setup: &Setup) -> Result<Build> {
    if setup.build.is_empty() {
        return Ok(Build::Done);
    }
    let mut command = bench.command(setup, &setup.build);
    let finished = bench.build(&mut command)?;
    bench.record(&command, &finished);
    if finished.succeeded() {
        return Ok(Build::Done);
    }
    Ok(Build::Failed(bench::unbuilt(&finished, None)))
}

/// The plan's `build`, and then each of `tests`.
pub fn by_hand(
    scratch: &Scratch,
    setup: &Setup,
    tests: impl Iterator<Item = Vec<String>>,
) -> Vec<Vec<String>> {
    let build = Some(setup.build.clone()).filter(|it| !it.is_empty());
    let tests = tests.map(|it| [python::by_hand(scratch), it].concat());
    let mut commands = Vec::from_iter(build.into_iter().chain(tests));
    commands.dedup();
    commands
}

impl Runner for OwnCommand {
    fn build(&self, bench: &mut Bench, _: Option<&[Test]>) -> Result<Build> {
        build(bench, &self.setup)
    }

    fn clock_step(&self) -> Duration {
        CLOCK_STEP
    }

    fn list(&self, _: &mut Bench) -> Result<Vec<Test>> {
        Ok(self.names.iter().map(Test::named).collect())
    }

    fn run(&self, bench: &mut Bench, test: &Test, _: usize) -> Result<Vec<Report>> {
        let mut command = bench.command(&self.setup, &self.words(&test.name));
        let finished = bench.run(&mut command, bench.timeout)?;
        let began = (!bench::never_began(&finished)).then(|| (test.clone(), Event::Began));
        Ok(vec![Report::new(&finished, began, None)])
    }

    fn run_all(&self, _: &mut Bench, _: Option<&[Test]>) -> Result<BTreeMap<Test, Outcome>> {
        Ok(BTreeMap::new())
    }

    fn by_hand(&self, scratch: &Scratch, names: &[String]) -> Vec<Vec<String>> {
        by_hand(scratch, &self.setup, names.iter().map(|it| self.words(it)))
    }
}
