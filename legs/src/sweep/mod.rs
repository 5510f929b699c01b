//! Takes legs through their four phases: clean, the control, the defect, and clean again.

mod baseline;
mod group;
mod phase;
mod planter;
mod queue;
mod recorder;
mod repeats;
#[cfg(test)]
mod scripted;
mod search;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;

use self::baseline::Baseline;
use self::group::{Group, Job};
use self::planter::Planter;
use self::queue::Queue;
use self::recorder::Recorder;
use self::worker::Worker;
use crate::edit::Edit;
use crate::needs;
use crate::output::Output;
use crate::plan::Leg;
use crate::progress::Progress;
use crate::results::LegResult;
use crate::runner::Bench;
use crate::scratch::Scratch;
use crate::source::Source;
use crate::support::parallel;
use crate::verdict::Evidence;

pub struct Sweep<'a> {
    pub source: &'a Source,
    pub legs: &'a [Leg],
    pub timeout: Duration,
    pub memory: ByteSize,
    pub matrix: bool,
}

impl<'a> Sweep<'a> {
    /// Runs the legs with a worker for each of `copies`.
    pub fn run(&self, copies: &mut [Scratch], output: &mut Output) -> Result<()> {
        let recorder = Recorder {
            progress: Progress::new(self.legs.len())?,
            output: Mutex::new(output),
        };
        let groups = Group::all(self.admit(&recorder)?, self.matrix);
        let queue = Queue::new(groups.iter().map(|it| it.jobs.len()));
        let groups = Vec::from_iter(groups.into_iter().map(|it| (it, OnceLock::new())));
        let ended = parallel::map(copies, |scratch| {
            let mut worker = Worker {
                bench: Bench::new(scratch, self.timeout, self.memory),
                groups: &groups,
                queue: &queue,
                recorder: &recorder,
                matrix: self.matrix,
                planter: Planter::default(),
            };
            worker.run().inspect_err(|_| queue.abandon())
        });
        recorder.progress.finish();
        ended.map(drop)
    }

    /// Runs each named test on clean source, and tells what is seen of each leg that gets so far.
    pub fn find_tests(&self, scratch: &mut Scratch) -> Result<Vec<(&'a Leg, Evidence)>> {
        let job = |leg: &'a Leg| {
            Some(Job {
                leg,
                edit: Edit::new(leg, self.source).ok()?,
            })
        };
        let legs = self
            .legs
            .iter()
            .filter(|it| !it.caught_by.is_empty() && needs::unmet(&it.needs).is_none());
        let (mut bench, mut found) = (Bench::new(scratch, self.timeout, self.memory), Vec::new());
        for group in Group::all(legs.filter_map(job).collect(), false) {
            let baseline = Baseline::of_clean_source(&mut bench, &group, false)?;
            found.extend(group.jobs.iter().map(|it| it.leg).zip(baseline.evidence));
        }
        Ok(found)
    }

    /// The legs that are worth a build. The others get their verdicts.
    fn admit(&self, recorder: &Recorder) -> Result<Vec<Job<'a>>> {
        let mut jobs = Vec::new();
        for leg in self.legs {
            let (edit, evidence) = match (Edit::new(leg, self.source), needs::unmet(&leg.needs)) {
                (Err(why), _) => (None, Evidence::BadAnchor(why)),
                (Ok(edit), Some(why)) => (Some(edit), Evidence::Lacks(why)),
                (Ok(edit), None)
                    if leg.caught_by.is_empty() && !self.matrix && leg.reverted.is_none() =>
                {
                    (Some(edit), Evidence::of(Vec::new()))
                }
                (Ok(edit), None) => {
                    jobs.push(Job { leg, edit });
                    continue;
                }
            };
            let result = LegResult::new(leg, edit.as_ref(), &evidence, None, Duration::ZERO);
            recorder.record(result, "")?;
        }
        Ok(jobs)
    }
}
