//! The steps that every phase takes: write the source, build, and run each test alone.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::repeats::{self, Pace};
use crate::mirror::Planted;
use crate::runner::{Bench, Build, Report, Runner};
use crate::support::process::Limit;
use crate::test::{Outcome, Run, Tally, Test};

/// What the phases are called in a log.
pub const CLEAN: &str = "Without a defect";
pub const DEFECT: &str = "With the defect";
pub const UNDONE: &str = "With the defect undone";

/// One state of the source, built.
pub struct Phase<'a, 'copy, 'source> {
    pub bench: &'a mut Bench<'copy, 'source>,
    runner: &'a dyn Runner,
    pub build: Build,
    /// Those of each selection that has run.
    reports: BTreeMap<Test, Vec<Report>>,
}

/// What a test is like on clean source.
pub struct Habit {
    pub tally: Tally,
    pub pace: Pace,
    wall: Duration,
    /// Whether a run of it runs no other test.
    is_alone: bool,
}

impl<'a, 'copy, 'source> Phase<'a, 'copy, 'source> {
    /// Plants `planted` alone, and builds what `tests` need, or with `None` what any test needs.
    pub fn begin(
        bench: &'a mut Bench<'copy, 'source>,
        runner: &'a dyn Runner,
        title: &str,
        planted: Planted,
        tests: Option<&[Test]>,
    ) -> Result<Self> {
        bench.note(title);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        std::thread::sleep(until_next(runner.clock_step(), now));
        bench.scratch.plant_all(planted)?;
        let build = runner.build(bench, tests)?;
        Ok(Self {
            bench,
            runner,
            build,
            reports: BTreeMap::new(),
        })
    }

    /// What the failure of the build means for each test.
    pub fn failure(&self) -> Option<Outcome> {
        match &self.build {
            Build::Done => None,
            Build::Failed(outcome) => Some(outcome.clone()),
            Build::Absent(why) => Some(Outcome::Unbuilt(why.clone())),
        }
    }

    /// The full identities that a run of `candidate` shows for its name, or else `candidate` itself.
    pub fn matches(&mut self, candidate: Test) -> Result<Vec<Test>> {
        let found = Vec::from_iter(
            self.report(&candidate, 0, 1)?
                .matches(&candidate.name)
                .cloned(),
        );
        Ok(if found.is_empty() {
            vec![candidate]
        } else {
            found
        })
    }

    /// Runs a test on clean source, where the build has succeeded.
    pub fn habit(&mut self, test: &Test) -> Result<Habit> {
        let tally = self.run_green(test, 1)?;
        let reports = &self.reports[&self.runner.selection(test)];
        let runs = || reports.iter().map(|it| it.of(test));
        Ok(Habit {
            tally,
            pace: runs().map(|it| Pace::of(&it)).min().unwrap_or(Pace::Slow),
            wall: runs().map(|it| it.wall).max().unwrap_or_default(),
            is_alone: reports.iter().all(|it| it.is_alone(test)),
        })
    }

    /// Runs a test that should pass. If it fails, more runs show whether it is flaky.
    pub fn run_green(&mut self, test: &Test, times: usize) -> Result<Tally> {
        self.tally(test, times, |run, is_first| {
            let is_due = is_first && run.outcome == Outcome::Failed && Pace::of(run) != Pace::Slow;
            is_due.then_some(repeats::TO_EXPLAIN)
        })
    }

    /// Runs a test that should fail. If the defect `hangs`, to be killed in its body is to fail.
    pub fn run_red(&mut self, test: &Test, habit: &Habit, hangs: bool) -> Result<Tally> {
        let must_be_it = hangs && habit.is_alone && self.hangs_only_if_selected(test)?;
        self.tally(test, habit.pace.red(), |run, _| {
            let (Outcome::Stopped { limit, in_body }, true) = (&run.outcome, hangs) else {
                return None;
            };
            let is_tight =
                matches!(limit, Limit::Time(it) if *it < habit.wall * repeats::ROOM_TO_HANG);
            if is_tight {
                run.remark = Some("too near its time without the defect; raise --timeout".into());
            } else if *in_body || must_be_it {
                run.remark = Some(format!("stopped at {limit}"));
                run.outcome = Outcome::Failed;
            } else {
                run.remark = Some("nothing shows that it was in its own body".into());
            }
            Some(repeats::TO_HANG)
        })
    }

    /// For a tool that does not show where it hangs: whether the same run ends if it leaves `test` out.
    fn hangs_only_if_selected(&mut self, test: &Test) -> Result<bool> {
        if self.runner.sees_bodies_begin() || self.failure().is_some() {
            return Ok(false);
        }
        let none = Test::named(format!("{} has no namesake like this", test.name));
        Ok(!matches!(self.run_once(&none)?, Outcome::Stopped { .. }))
    }

    /// Runs `test` `times` times, or until its runs disagree.
    ///
    /// `review` gets each run and whether it is the first. It may change the run, and `times`.
    fn tally(
        &mut self,
        test: &Test,
        mut times: usize,
        review: impl Fn(&mut Run, bool) -> Option<usize>,
    ) -> Result<Tally> {
        let mut tally = Tally {
            stopped: self.failure(),
            ..Tally::default()
        };
        while tally.runs() < times && !tally.is_flaky() && tally.stopped.is_none() {
            let mut run = self.report(test, tally.runs(), times)?.of(test);
            times = review(&mut run, tally.runs() == 0).unwrap_or(times);
            tally.remark = run.remark.or(tally.remark);
            tally.add(run.outcome);
        }
        let Tally { passed, failed, .. } = tally;
        self.bench
            .note(&format!("{test}: {passed} passed, {failed} failed"));
        Ok(tally)
    }

    /// The report of the run `number` of `test`, of `times` that may be needed.
    fn report(&mut self, test: &Test, number: usize, times: usize) -> Result<&Report> {
        let selection = self.runner.selection(test);
        let reports = self.reports.entry(selection.clone()).or_default();
        if reports.is_empty() {
            self.bench.scratch.tidy()?;
        }
        if reports.len() <= number {
            let logged = self.bench.log.len();
            reports.extend(self.runner.run(self.bench, &selection, times - number)?);
            let is_as_first = |it: &Report| it.of(test).outcome == reports[0].of(test).outcome;
            if number > 0 && reports[number..].iter().all(is_as_first) {
                self.bench.log.truncate(logged);
            }
        }
        Ok(&reports[number])
    }

    /// How `test` fares alone, in one run.
    pub fn run_once(&mut self, test: &Test) -> Result<Outcome> {
        Ok(self.report(test, 0, 1)?.of(test).outcome)
    }

    /// The outcome of every test, or `None` if they do not all build.
    ///
    /// Those of `known` on which a run of all does not report, as after an abort, run alone.
    pub fn run_all(&mut self, known: &[Test]) -> Result<Option<BTreeMap<Test, Outcome>>> {
        self.run_among(None, known)
    }

    /// [`Self::run_all`], or only as many tests as run together with those `among`.
    pub fn run_among(
        &mut self,
        among: Option<&[Test]>,
        known: &[Test],
    ) -> Result<Option<BTreeMap<Test, Outcome>>> {
        self.bench.scratch.tidy()?;
        if !matches!(self.runner.build(self.bench, among)?, Build::Done) {
            return Ok(None);
        }
        let mut outcomes = self.runner.run_all(self.bench, among)?;
        for test in known {
            if !outcomes.contains_key(test) {
                outcomes.insert(test.clone(), self.run_once(test)?);
            }
        }
        Ok(Some(outcomes))
    }
}

/// The time from `now` into the next `step` of the clock, and a little more, since a file's time can lag.
fn until_next(step: Duration, now: Duration) -> Duration {
    match now.as_nanos().checked_rem(step.as_nanos()) {
        Some(past) => step - Duration::from_nanos_u128(past) + Duration::from_millis(20),
        None => Duration::ZERO,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phase_begins_just_after_the_clock_steps() {
        let ms = Duration::from_millis;
        assert_eq!(until_next(ms(1000), ms(7300)), ms(720));
        assert_eq!(until_next(ms(0), ms(7300)), ms(0));
    }
}
