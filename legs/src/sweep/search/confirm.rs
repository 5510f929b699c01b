//! Takes suspects through the four phases, each alone.

use anyhow::Result;

use super::{Search, unless_gone};
use crate::edit::Control;
use crate::mirror::Planted;
use crate::runner::Bench;
use crate::sweep::group::{Group, Job};
use crate::sweep::phase::{CLEAN, Phase, UNDONE};
use crate::test::{Outcome, Test};
use crate::verdict::{Evidence, Trial, Verdict, judge};

impl Search<'_, '_, '_> {
    /// Those of `suspects` that a harmless edit leaves green.
    pub(super) fn list_the_red(&mut self, suspects: &[Test]) -> Result<()> {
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
    pub(super) fn confirm(&mut self, tests: &[Test]) -> Result<()> {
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
                match (trial.defect.stopped.clone())
                    .map(|it| unless_gone(it, &trial.test, self.job))
                {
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
