//! The two phases of each leg: with the defect, and once it is undone.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::baseline::Baseline;
use super::group::{Group, Job};
use super::phase::{Phase, UNDONE};
use super::planter::Planter;
use super::queue::Queue;
use super::recorder::Recorder;
use super::search::{Known, Search};
use crate::mirror::Planted;
use crate::results::LegResult;
use crate::runner::Bench;
use crate::support::files;
use crate::test::Outcome;
use crate::verdict::{Evidence, Trial};

/// The most legs of a plan with `batch` that wait for one build of the restored source.
const BATCH: usize = 16;

/// Takes legs from the queue, and tries them in a copy of its own.
pub struct Worker<'a, 'source, 'output> {
    pub bench: Bench<'a, 'source>,
    pub groups: &'a [(Group<'a>, OnceLock<Baseline>)],
    pub queue: &'a Queue,
    pub recorder: &'a Recorder<'output>,
    pub matrix: bool,
    pub planter: Planter,
}

/// A leg on its way to a verdict.
struct Attempt<'a> {
    job: &'a Job<'a>,
    trials: Vec<Trial>,
    unbuilt_edit: bool,
    red: Option<Vec<String>>,
    log: String,
    took: Duration,
}

impl<'a> Worker<'a, '_, '_> {
    pub fn run(&mut self) -> Result<()> {
        while let Some(index) = self.queue.next_group(|it| self.mark(it).exists()) {
            let (group, shared) = &self.groups[index];
            if group.is_a_search() {
                self.search(index, group)?;
                continue;
            }
            if shared.get().is_none() {
                let note = format!("building and testing {} without a defect", group.name());
                self.recorder.progress.note(&note);
                let baseline = Baseline::take(&mut self.bench, group, self.matrix)?;
                shared.get_or_init(|| baseline);
            }
            while self.try_batch(index, group, shared.wait())? {
                files::write(&self.mark(index), "")?;
            }
        }
        Ok(())
    }

    fn search(&mut self, index: usize, group: &'a Group<'a>) -> Result<()> {
        let mut known = Known::default();
        while let Some(number) = self.queue.take(index, |_| true) {
            let (job, start) = (&group.jobs[number], Instant::now());
            self.recorder.progress.begin(&job.leg.id);
            self.recorder.progress.note(&format!(
                "{}: looking for a test that catches it",
                job.leg.id
            ));
            let search = Search {
                bench: &mut self.bench,
                planter: &mut self.planter,
                known: &mut known,
                group,
                job,
                matrix: self.matrix,
                seen: Default::default(),
            };
            let (evidence, red) = search.run()?;
            let result = LegResult::new(job.leg, Some(&job.edit), &evidence, red, start.elapsed());
            self.recorder
                .record(result, &std::mem::take(&mut self.bench.log))?;
            files::write(&self.mark(index), "")?;
        }
        Ok(())
    }

    /// The file which says that this copy has built a group.
    fn mark(&self, group: usize) -> PathBuf {
        self.bench
            .scratch
            .slot
            .join("built")
            .join(&self.groups[group].0.key)
    }

    /// Tries legs until it is time to undo a defect. Returns whether there was any.
    fn try_batch(
        &mut self,
        index: usize,
        group: &'a Group<'a>,
        baseline: &Baseline,
    ) -> Result<bool> {
        let is_batch = group.jobs[0].leg.setup.batch;
        let size = if is_batch { BATCH } else { 1 };
        let (mut red, mut took_any) = (Vec::<Attempt>::new(), false);
        while red.len() < size {
            // A test that was red has to be seen green before it can speak for another leg.
            let is_red = |trial: &Trial| {
                red.iter()
                    .flat_map(|it| &it.trials)
                    .any(|it| it.test == trial.test)
            };
            let fits = |job: usize| !baseline.evidence[job].trials().iter().any(is_red);
            let Some(number) = self.queue.take(index, fits) else {
                break;
            };
            took_any = true;
            let (job, evidence) = (&group.jobs[number], &baseline.evidence[number]);
            self.recorder.progress.begin(&job.leg.id);
            if !baseline.is_ready(number) {
                let result =
                    LegResult::new(job.leg, Some(&job.edit), evidence, None, Duration::ZERO);
                self.recorder.record(result, &baseline.log)?;
                continue;
            }
            let attempt = self.try_defect(group, baseline, job, evidence.trials().into())?;
            if attempt.trials.iter().any(|it| it.defect.failed > 0) {
                if is_batch {
                    self.recorder
                        .progress
                        .note(&format!("{}: red with the defect", job.leg.id));
                }
                red.push(attempt);
            } else {
                self.finish(attempt)?;
            }
        }
        if !red.is_empty() {
            self.undo(group, baseline, red)?;
        }
        Ok(took_any)
    }

    fn try_defect(
        &mut self,
        group: &Group,
        baseline: &Baseline,
        job: &'a Job<'a>,
        mut trials: Vec<Trial>,
    ) -> Result<Attempt<'a>> {
        let start = Instant::now();
        let tests = Vec::from_iter(trials.iter().map(|it| it.test.clone()));
        let (mut phase, unbuilt_edit) = self.planter.plant(&mut self.bench, group, job, &tests)?;
        for trial in &mut trials {
            trial.defect =
                phase.run_red(&trial.test, baseline.habit(&trial.test), job.leg.hangs)?;
        }
        let mut red = None;
        let is_unbuilt = |it: &Trial| {
            matches!(
                it.defect.stopped,
                Some(Outcome::Unbuilt(_) | Outcome::Unstarted(_))
            )
        };
        if self.matrix && phase.failure().is_none() && !trials.iter().any(is_unbuilt) {
            red = phase.run_all(&baseline.green)?.map(|outcomes| {
                let is_red =
                    |it: &&_| matches!(outcomes[*it], Outcome::Failed | Outcome::Stopped { .. });
                baseline
                    .green
                    .iter()
                    .filter(is_red)
                    .map(|it| it.label(&baseline.green))
                    .collect()
            });
        }
        Ok(Attempt {
            job,
            trials,
            unbuilt_edit,
            red,
            log: std::mem::take(&mut self.bench.log),
            took: start.elapsed(),
        })
    }

    /// Runs the tests of `attempts` on the restored source, and gives each its verdict.
    fn undo(&mut self, group: &Group, baseline: &Baseline, attempts: Vec<Attempt>) -> Result<()> {
        let start = Instant::now();
        let tests = Vec::from_iter(
            attempts
                .iter()
                .flat_map(|it| &it.trials)
                .map(|it| it.test.clone()),
        );
        let (bench, runner) = (&mut self.bench, &*group.runner);
        let mut phase = Phase::begin(bench, runner, UNDONE, Planted::new(), Some(&tests))?;
        let build_log = std::mem::take(&mut phase.bench.log);
        let share = start.elapsed().div_f64(attempts.len() as f64);
        let mut done = Vec::new();
        // Last first: if one leg's test broke a later one, it must not mend that before it shows.
        for mut attempt in attempts.into_iter().rev() {
            let start = Instant::now();
            for trial in &mut attempt.trials {
                let times = baseline.habit(&trial.test).pace.green_again();
                trial.after = phase.run_green(&trial.test, times)?;
            }
            attempt.log += &build_log;
            attempt.log += &std::mem::take(&mut phase.bench.log);
            attempt.took += share + start.elapsed();
            done.push(attempt);
        }
        done.into_iter().rev().try_for_each(|it| self.finish(it))
    }

    fn finish(&self, attempt: Attempt) -> Result<()> {
        let Attempt {
            job,
            trials,
            unbuilt_edit,
            red,
            log,
            took,
        } = attempt;
        let evidence = Evidence::Ran {
            trials,
            unbuilt_edit,
        };
        self.recorder.record(
            LegResult::new(job.leg, Some(&job.edit), &evidence, red, took),
            &log,
        )
    }
}

impl Drop for Worker<'_, '_, '_> {
    /// Others may be waiting for this worker's baseline.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.queue.abandon();
        }
    }
}
