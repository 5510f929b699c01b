//! Finds a test that catches a leg which names none. Runs of many tests only point to suspects,
//! and each suspect then has to pass the four phases alone.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::baseline::is_in_target;
use super::group::{Group, Job};
use super::phase::{CLEAN, DEFECT, Phase, UNDONE};
use super::planter::Planter;
use super::repeats::ROOM_TO_HANG;
use crate::edit::Control;
use crate::mirror::Planted;
use crate::runner::bench::BUILD_LIMIT;
use crate::runner::{Bench, Build, gist};
use crate::support::text;
use crate::test::{Outcome, Test};
use crate::verdict::{Evidence, Trial, Verdict, judge};

/// So many of the change's own tests are tried alone at once. More are first run together.
const FEW: usize = 4;
/// The suspects that share the builds of their four phases.
const AT_ONCE: usize = 2;
/// After so many tests in a row that cannot start, the others are taken not to either.
const MOST_UNSTARTED: usize = 8;

/// What is learnt on clean source, for all legs of a group.
#[derive(Default)]
pub struct Known {
    own: Option<Vec<Test>>,
    /// The tests that pass together and how long that takes, by whether they are all or the own ones.
    green: BTreeMap<bool, (Vec<Test>, Duration)>,
    flaky: BTreeSet<Test>,
}

pub struct Search<'a, 'copy, 'source> {
    pub bench: &'a mut Bench<'copy, 'source>,
    pub planter: &'a mut Planter,
    pub known: &'a mut Known,
    pub group: &'a Group<'a>,
    pub job: &'a Job<'a>,
    /// Whether to list every test that goes red.
    pub matrix: bool,
    pub seen: Seen,
}

#[derive(Default)]
pub struct Seen {
    tried: BTreeSet<Test>,
    caught: Option<Evidence>,
    /// The first test that was neither a catch nor plainly green.
    fault: Option<Evidence>,
    /// Why a test could not run with the defect.
    unbuilt: Option<Outcome>,
    /// Whether that holds for all.
    is_stuck: bool,
    only_among_others: Option<Test>,
    red: Option<Vec<String>>,
}

impl Search<'_, '_, '_> {
    /// What was seen, and under `matrix` the red tests.
    pub fn run(mut self) -> Result<(Evidence, Option<Vec<String>>)> {
        let own = self.own_tests()?;
        match own.len() {
            _ if self.matrix => {}
            0 => {}
            1..=FEW => self.confirm(&own)?,
            _ => self.search(Some(&own))?,
        }
        self.search(None)?;

        let Seen {
            caught,
            fault,
            unbuilt,
            only_among_others,
            red,
            ..
        } = self.seen;
        let evidence = caught.or(unbuilt.map(Evidence::Unbuilt)).or(fault);
        let evidence = evidence.unwrap_or_else(|| {
            let green = self.known.green.get(&true).map_or(&[][..], |it| &it.0);
            let has_tests = self
                .job
                .leg
                .reverted
                .iter()
                .any(|it| !it.touched.files.is_empty());
            Evidence::Unnoticed {
                tests: green.len(),
                lacks_its_own: has_tests && !own.iter().any(|it| green.contains(it)),
                only_among_others,
            }
        });
        Ok((evidence, red))
    }

    fn own_tests(&mut self) -> Result<Vec<Test>> {
        let touched = self.job.leg.reverted.as_ref().map(|it| &it.touched);
        if let (None, Some(touched)) = (&self.known.own, touched.filter(|it| !it.files.is_empty()))
        {
            self.bench.note("Which tests has the change touched?");
            self.bench.scratch.restore()?;
            let runner = &self.group.runner;
            let mut tests = runner.tests_in(self.bench, &touched.files)?;
            let named = touched.named(&tests);
            // A table of cases may stand outside any test.
            tests.retain(|it| runner.is_surely_in(it, &touched.files));
            self.known.own = Some(if named.is_empty() { tests } else { named });
        }
        Ok(self.known.own.clone().unwrap_or_default())
    }

    /// Tries the tests that run together with `among`, or all.
    fn search(&mut self, among: Option<&[Test]>) -> Result<()> {
        while self.seen.caught.is_none() && !self.seen.is_stuck {
            let mut suspects = self.sift(among)?;
            if suspects.is_empty() {
                break;
            }
            if self.matrix && self.seen.red.is_none() {
                self.list_the_red(&suspects)?;
            }
            suspects.truncate(AT_ONCE);
            self.confirm(&suspects)?;
        }
        Ok(())
    }

    /// The tests that pass together on clean source, and how long that takes.
    fn green(&mut self, among: Option<&[Test]>) -> Result<(Vec<Test>, Duration)> {
        if let Some(known) = self.known.green.get(&among.is_none()) {
            return Ok(known.clone());
        }
        let (runner, leg) = (&*self.group.runner, self.job.leg);
        let mut phase = Phase::begin(self.bench, runner, CLEAN, Planted::new(), among)?;
        let whole = |outcome: Outcome| {
            Evidence::of(vec![Trial::new(Test::named("the suite"), outcome.into())])
        };
        let failure = match &phase.build {
            Build::Absent(why) => Some(Evidence::NoSuchTest(why.clone())),
            _ => phase.failure().map(whole),
        };
        if failure.is_some() {
            self.seen.fault = self.seen.fault.take().or(failure);
            return Ok(Default::default());
        }
        let listed = match among {
            Some(tests) => tests.into(),
            None => runner.list(phase.bench)?,
        };
        let start = Instant::now();
        phase.bench.suite_time = Some(BUILD_LIMIT);
        let outcomes = phase.run_among(among, &listed);
        phase.bench.suite_time = None;
        let (outcomes, took) = (outcomes?.unwrap_or_default(), start.elapsed());

        let is_wanted =
            |it: &Test| is_in_target(it, leg) && (leg.package.is_empty() || runner.is_at_home(it));
        let green = outcomes
            .iter()
            .filter(|it| *it.1 == Outcome::Passed && is_wanted(it.0));
        let green = Vec::from_iter(green.map(|it| it.0.clone()));
        let is_broken = |it: &&Test| outcomes.get(it).is_some_and(|it| *it == Outcome::Failed);
        let fault = match self.known.own.iter().flatten().find(is_broken) {
            Some(test) => Some(Evidence::of(vec![Trial::new(
                test.clone(),
                Outcome::Failed.into(),
            )])),
            None if green.is_empty() && among.is_none() => {
                let said = gist(text::last_lines(&self.bench.log, 5));
                Some(whole(Outcome::Unstarted(format!("no test passed: {said}"))))
            }
            None => None,
        };
        if fault.is_none() {
            self.known
                .green
                .insert(among.is_none(), (green.clone(), took));
        }
        self.seen.fault = self.seen.fault.take().or(fault);
        Ok((green, took))
    }

    /// Untried tests that are green on clean source, and with the defect red when alone.
    fn sift(&mut self, among: Option<&[Test]>) -> Result<Vec<Test>> {
        let (green, took) = self.green(among)?;
        if green.is_empty() {
            return Ok(green);
        }
        let (runner, planted) = (&*self.group.runner, self.job.edit.planted.clone());
        let mut phase = Phase::begin(self.bench, runner, DEFECT, planted, Some(&green))?;
        if let Some(failure) = phase.failure() {
            (self.seen.unbuilt, self.seen.is_stuck) = (Some(failure), true);
            return Ok(Vec::new());
        }
        phase.bench.suite_time = Some(phase.bench.timeout + took * ROOM_TO_HANG);
        let outcomes = runner.run_all(phase.bench, among);
        phase.bench.suite_time = None;
        let outcomes = outcomes?;

        let is_new = |it: &Test| !self.seen.tried.contains(it) && !self.known.flaky.contains(it);
        let doubtful = green
            .iter()
            .filter(|it| is_new(it) && outcomes.get(it) != Some(&Outcome::Passed));
        let (mut doubtful, own) = (Vec::from_iter(doubtful), self.known.own.as_deref());
        doubtful.sort_by_key(|it| {
            (
                !outcomes.contains_key(it),
                own.is_none_or(|own| !own.contains(it)),
            )
        });
        self.seen.red = self
            .seen
            .red
            .take()
            .or((self.matrix && doubtful.is_empty()).then(Vec::new));

        let (mut suspects, mut broken_files, mut unstarted) = (Vec::new(), BTreeSet::new(), 0);
        for test in doubtful {
            let file = runner.file_of(test);
            if file.is_some_and(|it| broken_files.contains(it)) {
                continue;
            }
            match phase.run_once(test)? {
                Outcome::Failed => suspects.push(test.clone()),
                // Each costs the whole limit.
                Outcome::Stopped { .. } if !self.matrix => {
                    return Ok([suspects, vec![test.clone()]].concat());
                }
                Outcome::Stopped { .. } => suspects.push(test.clone()),
                failure @ (Outcome::Unbuilt(_) | Outcome::Unstarted(_)) => {
                    broken_files.extend(file.filter(|_| matches!(failure, Outcome::Unbuilt(_))));
                    self.seen.unbuilt.get_or_insert(failure);
                    unstarted += 1;
                }
                _ if outcomes.get(test) == Some(&Outcome::Failed) => {
                    self.seen.only_among_others.get_or_insert(test.clone());
                }
                _ => {}
            }
            if unstarted == MOST_UNSTARTED || (suspects.len() == AT_ONCE && !self.matrix) {
                break;
            }
        }
        Ok(suspects)
    }

    /// Those of `suspects` that a harmless edit leaves green.
    fn list_the_red(&mut self, suspects: &[Test]) -> Result<()> {
        let mut phase = control(self.bench, self.group, self.job, suspects)?;
        let red = self.seen.red.insert(Vec::new());
        for test in suspects {
            if phase.run_green(test, 1)?.is_green() {
                red.push(test.label(suspects));
            }
        }
        Ok(())
    }

    /// Takes `tests` through the four phases, up to the first that is red.
    fn confirm(&mut self, tests: &[Test]) -> Result<()> {
        let (runner, seen) = (&*self.group.runner, &mut self.seen);
        let mut phase = Phase::begin(self.bench, runner, CLEAN, Planted::new(), Some(tests))?;
        let (mut ready, mut trials) = (Vec::new(), Vec::new());
        for test in tests.iter().filter(|it| !self.known.flaky.contains(it)) {
            let habit = phase
                .failure()
                .is_none()
                .then(|| phase.habit(test))
                .transpose()?;
            let before = habit.as_ref().map(|it| it.tally.clone());
            let trial = Trial::new(
                test.clone(),
                before
                    .or(phase.failure().map(Into::into))
                    .unwrap_or_default(),
            );
            let is_idle = matches!(
                trial.before.stopped,
                Some(Outcome::Skipped | Outcome::Missing)
            );
            match habit.filter(|it| it.tally.is_green()) {
                _ if is_idle || runner.leaves_out(phase.bench, test)? => {
                    seen.tried.insert(test.clone());
                }
                Some(habit) => ready.push((trial, habit)),
                None => trials.push(trial),
            }
        }

        let mut noticed = Vec::new();
        if !ready.is_empty() {
            let tests = Vec::from_iter(ready.iter().map(|it| it.0.test.clone()));
            let (mut phase, _) = self
                .planter
                .plant(self.bench, self.group, self.job, &tests)?;
            seen.is_stuck = phase.failure().is_some();
            for (mut trial, habit) in ready {
                seen.tried.insert(trial.test.clone());
                if phase.failure().is_none() && phase.run_once(&trial.test)? == Outcome::Passed {
                    continue;
                }
                trial.defect = phase.run_red(&trial.test, &habit, self.job.leg.hangs)?;
                let is_red = trial.defect.is_red();
                match trial.defect.stopped.clone() {
                    Some(it @ (Outcome::Unbuilt(_) | Outcome::Unstarted(_))) => {
                        seen.unbuilt.get_or_insert(it);
                    }
                    Some(Outcome::Stopped { .. }) => noticed.push((trial, habit)),
                    _ if trial.defect.failed > 0 => noticed.push((trial, habit)),
                    _ => {}
                }
                if is_red {
                    break;
                }
            }
        }
        if !noticed.is_empty() {
            let tests = Vec::from_iter(noticed.iter().map(|it| it.0.test.clone()));
            let mut phase = control(self.bench, self.group, self.job, &tests)?;
            for (trial, _) in &mut noticed {
                trial.control = phase.run_green(&trial.test, 1)?;
            }
            let mut phase = Phase::begin(self.bench, runner, UNDONE, Planted::new(), Some(&tests))?;
            for (mut trial, habit) in noticed {
                trial.after = phase.run_green(&trial.test, habit.pace.green_again())?;
                trials.push(trial);
            }
        }
        trials.into_iter().for_each(|it| self.weigh(it));
        Ok(())
    }

    fn weigh(&mut self, trial: Trial) {
        self.seen.tried.insert(trial.test.clone());
        if trial.is_flaky() {
            self.known.flaky.insert(trial.test.clone());
        }
        let evidence = Evidence::of(vec![trial]);
        match judge(&evidence).0 {
            Verdict::Caught => self.seen.caught.get_or_insert(evidence),
            _ => self.seen.fault.get_or_insert(evidence),
        };
    }
}

fn control<'a, 'copy, 'source>(
    bench: &'a mut Bench<'copy, 'source>,
    group: &'a Group,
    job: &Job,
    tests: &[Test],
) -> Result<Phase<'a, 'copy, 'source>> {
    let planted = job.edit.control.planted.clone();
    Phase::begin(
        bench,
        &*group.runner,
        &Control::title(&planted),
        planted,
        Some(tests),
    )
}
