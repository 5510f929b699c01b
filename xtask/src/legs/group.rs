//! The legs that share a package, features and target, and so share one baseline.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::doctest::is_doctest;
use super::edit::Edit;
use super::harness::{Build, Harness};
use super::plan::Leg;
use super::scratch::Scratch;
use super::source;
use super::test::{Target, Test};
use super::verdict::{Evidence, Outcome};

/// A harness with what is known about its tests on clean source.
pub struct Group {
    harness: Harness,
    /// Every test that was built, or why none could be.
    tests: Result<Vec<Test>, String>,
    /// The outcome of each test that was run without a defect.
    clean: BTreeMap<Test, Outcome>,
    /// The commands behind the two fields above.
    pub clean_log: String,
}

impl Group {
    /// Builds and lists the tests on clean source, and runs those that `legs` name.
    pub fn baseline(
        harness: Harness,
        scratch: &Scratch,
        target: Option<&str>,
        legs: &[&Leg],
        matrix: bool,
    ) -> Result<Self> {
        let mut group = Self {
            harness,
            tests: Ok(Vec::new()),
            clean: BTreeMap::new(),
            clean_log: String::new(),
        };
        // Without a `target`, any binary of the package may hold the name.
        let targets = target.map(|name| group.harness.targets_called(name));
        if targets.as_ref().is_some_and(BTreeSet::is_empty) {
            return Ok(group);
        }
        group.tests = match group
            .harness
            .build(scratch, targets.as_ref(), &mut group.clean_log)?
        {
            Build::Done { binaries, .. } => {
                let lists = binaries.iter().map(|it| group.harness.list(scratch, it));
                let mut tests = lists.collect::<Result<Vec<_>>>()?.concat();
                if matrix
                    || legs
                        .iter()
                        .flat_map(|leg| &leg.caught_by)
                        .any(|it| is_doctest(it))
                {
                    tests.extend(group.harness.list_doctests(scratch)?);
                }
                Ok(tests)
            }
            Build::Failed(error) => Err(error),
            Build::Hung => Err("the build hung".into()),
        };
        for test in group.named_by_any(legs) {
            let outcome = group.harness.run(scratch, &test, 1, &mut group.clean_log)?;
            group.clean.insert(test, outcome);
        }
        if matrix {
            for (test, outcome) in group.red_tests(scratch, |_| true, &mut String::new())? {
                group.clean.entry(test).or_insert(outcome);
            }
        }
        Ok(group)
    }

    /// Runs the tests of `legs` once more on the restored source.
    pub fn confirm(&mut self, scratch: &Scratch, legs: &[&Leg]) -> Result<()> {
        let tests = self.named_by_any(legs);
        if tests.is_empty() {
            return Ok(());
        }
        self.clean_log += "# After the restore\n\n";
        match self
            .harness
            .build(scratch, Some(&targets_of(&tests)), &mut self.clean_log)?
        {
            Build::Done { .. } => {
                for test in tests {
                    let outcome = self.harness.run(scratch, &test, 1, &mut self.clean_log)?;
                    self.clean.insert(test, outcome);
                }
            }
            Build::Failed(error) => self.tests = Err(error),
            Build::Hung => self.tests = Err("the build hung".into()),
        }
        Ok(())
    }

    /// The tests that `leg` names, if all of them exist and pass on clean source.
    pub fn green_tests(&self, leg: &Leg) -> Result<Vec<Test>, Evidence> {
        let tests = self.named_by(leg)?;
        match tests
            .iter()
            .find(|test| self.clean[*test] != Outcome::Passed)
        {
            Some(test) => Err(Evidence::NotGreen(test.to_string(), self.clean[test])),
            None => Ok(tests),
        }
    }

    /// Plants `edit` and runs `tests`. With `also_red`, collects every test that goes red.
    pub fn try_defect(
        &mut self,
        scratch: &mut Scratch,
        edit: &Edit,
        tests: &[Test],
        also_red: Option<&mut Option<Vec<String>>>,
        log: &mut String,
    ) -> Result<Evidence> {
        scratch.plant(edit)?;
        let fresh = match self.harness.build(scratch, Some(&targets_of(tests)), log)? {
            Build::Done { fresh, .. } => fresh,
            Build::Failed(error) => return Ok(Evidence::BuildFailed(error)),
            Build::Hung => return Ok(Evidence::BuildHung),
        };
        let whole_suite_built = also_red.is_some()
            && matches!(self.harness.build(scratch, None, log)?, Build::Done { .. });
        let compiled = source::is_rust(&edit.file);
        let (mut outcomes, mut red) = (Vec::new(), Vec::new());
        for doctests in [true, false] {
            if compiled && !doctests {
                // The binaries hold the defect now. A test that reads the source must not see it.
                scratch.restore()?;
            }
            let in_turn = |test: &Test| test.is_doctest() == doctests;
            for test in tests.iter().filter(|test| in_turn(test)) {
                outcomes.push((test.to_string(), self.harness.run(scratch, test, 2, log)?));
            }
            if whole_suite_built {
                red.extend(self.red_tests(scratch, in_turn, log)?);
            }
        }
        if let Some(also_red) = also_red.filter(|_| whole_suite_built) {
            *also_red = Some(red.iter().map(|(test, _)| test.to_string()).collect());
        }
        Ok(if compiled && fresh {
            Evidence::NotCompiledIn
        } else {
            Evidence::Ran(outcomes)
        })
    }

    /// Every test that does not pass now, but for those known not to pass on clean source.
    fn red_tests(
        &self,
        scratch: &Scratch,
        among: impl Fn(&Test) -> bool,
        log: &mut String,
    ) -> Result<Vec<(Test, Outcome)>> {
        let mut red = Vec::new();
        let tests = self.tests.as_deref().unwrap_or_default();
        for together in tests.chunk_by(|a, b| a.binary == b.binary) {
            if !among(&together[0]) || self.harness.all_pass(scratch, &together[0].binary)? {
                continue;
            }
            for test in together {
                if test.ignored
                    || self
                        .clean
                        .get(test)
                        .is_some_and(|it| *it != Outcome::Passed)
                {
                    continue;
                }
                let mut output = String::new();
                let outcome = self.harness.run_once(scratch, test, &mut output)?;
                if outcome != Outcome::Passed {
                    *log += &output;
                    red.push((test.clone(), outcome));
                }
            }
        }
        Ok(red)
    }

    fn named_by_any(&self, legs: &[&Leg]) -> Vec<Test> {
        let tests = legs.iter().filter_map(|leg| self.named_by(leg).ok());
        tests
            .flatten()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// A name that is in several targets stands for all of those tests.
    fn named_by(&self, leg: &Leg) -> Result<Vec<Test>, Evidence> {
        let tests = self.tests.as_ref();
        let tests = tests.map_err(|error| Evidence::CleanBuildFailed(error.clone()))?;
        let mut named = Vec::new();
        for name in &leg.caught_by {
            let in_target = |test: &Test| {
                leg.target
                    .as_ref()
                    .is_none_or(|it| test.binary.target.is_called(it))
            };
            let matching = tests
                .iter()
                .filter(|test| test.name == *name && in_target(test));
            let (ignored, active): (Vec<_>, Vec<_>) = matching.cloned().partition(|it| it.ignored);
            if active.is_empty() {
                let target = leg.target.as_ref().map(|it| format!("the target {it} of "));
                let place = target.unwrap_or_default() + &leg.package;
                let is = if ignored.is_empty() {
                    "is not a test"
                } else {
                    "is ignored"
                };
                return Err(Evidence::NoSuchTest(format!("{name} {is} in {place}")));
            }
            named.extend(active);
        }
        Ok(named)
    }
}

fn targets_of(tests: &[Test]) -> BTreeSet<Target> {
    tests
        .iter()
        .map(|test| test.binary.target.clone())
        .collect()
}
