//! Runs many tests together, to find the suspects.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{AT_ONCE, Search, unless_gone};
use crate::mirror::Planted;
use crate::runner::bench::BUILD_LIMIT;
use crate::runner::{Build, gist};
use crate::sweep::baseline::is_in_target;
use crate::sweep::phase::{CLEAN, DEFECT, Phase};
use crate::sweep::repeats::ROOM_TO_HANG;
use crate::test::{Outcome, Test};
use crate::verdict::{Evidence, Trial};

/// After so many tests in a row that cannot start, the others are taken not to either.
const MOST_UNSTARTED: usize = 8;

impl Search<'_, '_, '_> {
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
                let said = self.bench.log.lines().rev();
                let said = said.filter(|it| !it.is_empty() && !it.starts_with(['$', '[', '#']));
                let said = said.map(gist).next().unwrap_or_default();
                let why = format!(
                    "no test passed; if they need features or flags, give --command. {said}"
                );
                Some(whole(Outcome::Unstarted(why.trim_end().into())))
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
    pub(super) fn sift(&mut self, among: Option<&[Test]>) -> Result<Vec<Test>> {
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
            match unless_gone(phase.run_once(test)?, test, self.job) {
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
}
