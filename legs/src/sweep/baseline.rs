//! The two phases before any defect, which all legs of a group share: clean source, and the control.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::group::Group;
use super::phase::{self, Habit, Phase};
use crate::edit::Control;
use crate::mirror::Planted;
use crate::nearest;
use crate::plan::Leg;
use crate::runner::{Bench, Build};
use crate::test::{Outcome, Test};
use crate::verdict::{Evidence, Trial};

#[derive(Default)]
pub struct Baseline {
    /// What is known of each of the group's jobs.
    pub evidence: Vec<Evidence>,
    /// Each named test on clean source.
    clean: BTreeMap<Test, Habit>,
    /// For suggestions, and listed only if one is needed.
    all_tests: Option<Vec<Test>>,
    /// Under `--matrix`, every test that passes on clean source and under the controls.
    pub green: Vec<Test>,
    pub log: String,
}

impl Baseline {
    /// The first phase alone, which finds the tests.
    pub fn of_clean_source(bench: &mut Bench, group: &Group, matrix: bool) -> Result<Self> {
        let mut baseline = Self::default();
        let runner = &*group.runner;
        let mut phase = Phase::begin(bench, runner, phase::CLEAN, Planted::new(), None)?;
        for job in &group.jobs {
            let evidence = baseline.run_clean(&mut phase, group, job.leg)?;
            baseline.evidence.push(evidence);
        }
        if matrix && phase.failure().is_none() {
            let known = runner.list(phase.bench)?;
            baseline.green = passed(phase.run_all(&known)?);
        }
        Ok(baseline)
    }

    pub fn take(bench: &mut Bench, group: &Group, matrix: bool) -> Result<Self> {
        let mut baseline = Self::of_clean_source(bench, group, matrix)?;

        // One build serves the controls of many files. A leg that fails there gets its own control alone.
        let is_green = |index: &usize| {
            let trials = baseline.evidence[*index].trials();
            !trials.is_empty() && trials.iter().all(|it| it.before.is_green())
        };
        let control = |index: usize| &group.jobs[index].edit.control;
        let mut due = Vec::from_iter((0..group.jobs.len()).filter(is_green));
        let together = Vec::from_iter(due.iter().copied().filter(|&it| control(it).is_unique));
        if together
            .iter()
            .any(|&it| control(it) != control(together[0]))
        {
            baseline.run_control(bench, group, &together)?;
            due.retain(|&it| !baseline.is_ready(it));
        }
        let mut alone = BTreeMap::<&Control, Vec<_>>::new();
        for index in due {
            alone.entry(control(index)).or_default().push(index);
        }
        for jobs in alone.values() {
            baseline.run_control(bench, group, jobs)?;
        }
        baseline.log = std::mem::take(&mut bench.log);
        Ok(baseline)
    }

    /// Whether all tests of a job were green in both phases.
    pub fn is_ready(&self, job: usize) -> bool {
        let trials = self.evidence[job].trials();
        !trials.is_empty() && trials.iter().all(|it| it.control.is_green())
    }

    pub fn habit(&self, test: &Test) -> &Habit {
        &self.clean[test]
    }

    fn run_clean(&mut self, phase: &mut Phase, group: &Group, leg: &Leg) -> Result<Evidence> {
        if let Build::Absent(why) = &phase.build {
            return Ok(Evidence::NoSuchTest(why.clone()));
        }
        if let Some(failure) = phase.failure() {
            let trial = |name| Trial::new(Test::named(name), failure.clone().into());
            return Ok(Evidence::of(leg.caught_by.iter().map(trial).collect()));
        }
        let mut trials = Vec::<Trial>::new();
        for name in &leg.caught_by {
            // A name stands for all of its tests that run.
            let (mut runs, mut idle) = (false, None);
            for test in self.matches(phase, group, leg, name)? {
                let Habit { tally, .. } = &self.clean[&test];
                match tally.stopped {
                    Some(Outcome::Skipped) => idle = Some("is ignored or skipped"),
                    Some(Outcome::Missing) => {}
                    Some(Outcome::Unstarted(_)) if group.runner.is_absent(phase.bench, name)? => {}
                    _ if trials.iter().any(|it| it.test == test) => runs = true,
                    None if group.runner.leaves_out(phase.bench, &test)? => {
                        idle = Some("is left out by the test command");
                    }
                    _ => {
                        runs = true;
                        trials.push(Trial::new(test, tally.clone()));
                    }
                }
            }
            if !runs {
                let target = leg.target.as_ref().map(|it| format!("the target {it} of "));
                let place = target.unwrap_or_default() + group.name();
                return Ok(Evidence::NoSuchTest(if let Some(idle) = idle {
                    format!("{name} {idle} in {place}")
                } else {
                    let known = self.all_tests(phase, group)?.iter();
                    let known = known.filter(|it| is_in_target(it, leg));
                    let filtered = if leg.setup.command.is_empty() {
                        ""
                    } else {
                        ", or `command` leaves it out"
                    };
                    let hint = nearest::names(name, known.map(|it| it.name.as_str()));
                    format!(
                        "{name} is not a test in {place}{filtered}{hint}{}",
                        group.runner.unsearched()
                    )
                }));
            }
        }
        let tests = Vec::from_iter(trials.iter().map(|it| it.test.clone()));
        for trial in &mut trials {
            trial.label = trial.test.label(&tests);
        }
        Ok(Evidence::of(trials))
    }

    /// The tests that `name` stands for, each run on clean source.
    ///
    /// A leg with no `package` means the one at the root, or if that has no such test, any.
    fn matches(
        &mut self,
        phase: &mut Phase,
        group: &Group,
        leg: &Leg,
        name: &str,
    ) -> Result<Vec<Test>> {
        let narrow = |mut tests: Vec<Test>| {
            let is_at_home = |it: &Test| it.package.is_empty() || group.runner.is_at_home(it);
            tests.retain(|it| is_in_target(it, leg));
            if !leg.package.is_empty() || tests.iter().any(is_at_home) {
                tests.retain(is_at_home);
            }
            tests
        };
        let mut tests = Vec::new();
        for candidate in narrow(group.runner.locate(phase.bench, name)?) {
            for test in narrow(phase.matches(candidate)?) {
                if !self.clean.contains_key(&test) {
                    self.clean.insert(test.clone(), phase.habit(&test)?);
                }
                tests.push(test);
            }
        }
        Ok(tests)
    }

    fn all_tests(&mut self, phase: &mut Phase, group: &Group) -> Result<&[Test]> {
        if self.all_tests.is_none() {
            let mut tests = group.runner.list(phase.bench)?;
            if tests.is_empty() {
                tests.extend(phase.run_all(&[])?.unwrap_or_default().into_keys());
            }
            self.all_tests = Some(tests);
        }
        Ok(self.all_tests.as_deref().unwrap_or_default())
    }

    /// Runs the tests of `jobs` with all of their controls planted.
    fn run_control(&mut self, bench: &mut Bench, group: &Group, jobs: &[usize]) -> Result<()> {
        let controls = jobs.iter().map(|&it| &group.jobs[it].edit.control);
        let planted = Planted::from_iter(controls.flat_map(|it| it.planted.clone()));
        let title = Control::title(&planted);
        let trials = jobs.iter().flat_map(|&it| self.evidence[it].trials());
        let tests = Vec::from_iter(BTreeSet::from_iter(trials.map(|it| it.test.clone())));

        let mut phase = Phase::begin(bench, &*group.runner, &title, planted, Some(&tests))?;
        let mut tallies = BTreeMap::new();
        for test in &tests {
            tallies.insert(test, phase.run_green(test, 1)?);
        }
        if !self.green.is_empty()
            && let Some(outcomes) = phase.run_all(&self.green)?
        {
            self.green.retain(|it| outcomes[it] == Outcome::Passed);
        }
        for &job in jobs {
            if let Evidence::Ran { trials, .. } = &mut self.evidence[job] {
                // A second try must not hide that a test was flaky in the first.
                for trial in trials.iter_mut().filter(|it| !it.control.is_flaky()) {
                    trial.control = tallies[&trial.test].clone();
                }
            }
        }
        Ok(())
    }
}

pub fn is_in_target(test: &Test, leg: &Leg) -> bool {
    let both = test.target.as_ref().zip(leg.target.as_ref());
    both.is_none_or(|(target, name)| target.is_called(name))
}

fn passed(outcomes: Option<BTreeMap<Test, Outcome>>) -> Vec<Test> {
    let passed = outcomes
        .into_iter()
        .flatten()
        .filter(|(_, it)| *it == Outcome::Passed);
    passed.map(|(test, _)| test).collect()
}
