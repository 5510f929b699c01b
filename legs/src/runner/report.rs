//! What one start of a tool showed. Every runner's events are read here, by one set of rules.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use super::bench;
use crate::support::process::{Finished, Limit};
use crate::test::{Outcome, Run, Test};

/// What a tool says of a test.
pub enum Event {
    /// Its body began.
    Began,
    Ended {
        outcome: Outcome,
        seconds: Option<f64>,
    },
    /// This signal ended its process.
    Killed(String),
}

impl From<Outcome> for Event {
    fn from(outcome: Outcome) -> Self {
        Self::Ended {
            outcome,
            seconds: None,
        }
    }
}

/// The run of each test, by its full identity.
pub struct Report {
    tests: BTreeMap<Test, Run>,
    /// What holds for a test that the tool did not mention.
    others: Run,
    limit: Option<Limit>,
}

impl Report {
    /// `others` is the outcome of a test with no event. By default the exit status decides it.
    pub fn new(
        finished: &Finished,
        events: impl IntoIterator<Item = (Test, Event)>,
        others: Option<Outcome>,
    ) -> Self {
        let mut by_test = BTreeMap::<_, Vec<_>>::new();
        for (test, event) in events {
            by_test.entry(test).or_default().push(event);
        }
        let twins = by_test.into_iter().flat_map(|(test, events)| {
            let runs = runs(finished, &events).into_iter().enumerate();
            runs.map(move |(twin, run)| {
                (
                    Test {
                        twin,
                        ..test.clone()
                    },
                    run,
                )
            })
        });
        let others = others.unwrap_or_else(|| match finished.succeeded() {
            true => Outcome::Missing,
            false => Outcome::Unstarted(bench::complaint(finished)),
        });
        let mut tests = BTreeMap::from_iter(twins);
        // Then it is no news that the run failed.
        if tests.values().any(|it| it.outcome == Outcome::Failed) {
            let passed = tests
                .values_mut()
                .filter(|it| it.outcome == Outcome::Passed);
            passed.for_each(|it| it.remark = None);
        }
        Self {
            tests,
            others: run(finished, others, None, None),
            limit: finished.limit,
        }
    }

    /// How `test` fared. In a run that was killed, no test has passed or failed.
    pub fn of(&self, test: &Test) -> Run {
        let mut run = self.tests.get(test).unwrap_or(&self.others).clone();
        if let Some(limit) = self.limit {
            let in_body = matches!(run.outcome, Outcome::Stopped { in_body: true, .. });
            (run.outcome, run.remark) = (Outcome::Stopped { limit, in_body }, None);
        }
        run
    }

    /// The tests called `name`.
    pub fn matches(&self, name: &str) -> impl Iterator<Item = &Test> {
        self.tests.keys().filter(move |it| it.name == name)
    }

    /// Whether no test but `test` ran.
    pub fn is_alone(&self, test: &Test) -> bool {
        (self.tests.iter()).all(|(it, run)| it == test || run.outcome == Outcome::Skipped)
    }

    /// The outcome of each test that the tool mentioned.
    pub fn outcomes(self) -> BTreeMap<Test, Outcome> {
        let tests = self.tests.into_iter();
        tests.map(|(test, run)| (test, run.outcome)).collect()
    }
}

/// The runs of tests that cannot be told apart. Their order may vary, so the greenest is put first.
fn runs(finished: &Finished, events: &[Event]) -> Vec<Run> {
    let (mut runs, mut open, mut signal) = (Vec::new(), 0_usize, None);
    for event in events {
        match event {
            Event::Began => open += 1,
            Event::Killed(by) => signal = Some(by.clone()),
            Event::Ended { outcome, seconds } => {
                open = open.saturating_sub(1);
                runs.push(run(finished, outcome.clone(), *seconds, signal.take()));
            }
        }
    }
    // A test that takes its process with it, as by an abort, has the colour of the exit status.
    let outcome = match finished.limit {
        Some(limit) => Outcome::Stopped {
            limit,
            in_body: true,
        },
        None if finished.succeeded() => Outcome::Passed,
        None => Outcome::Failed,
    };
    runs.extend(vec![run(finished, outcome, None, signal); open]);
    runs.sort_by_key(|it| match it.outcome {
        Outcome::Passed => 0,
        Outcome::Skipped => 3,
        Outcome::Failed => 2,
        _ => 1,
    });
    runs
}

fn run(finished: &Finished, outcome: Outcome, seconds: Option<f64>, signal: Option<String>) -> Run {
    let signal = signal.or_else(|| signal_of(finished.status?));
    let signal = signal.map(|it| format!("ended by {it}"));
    Run {
        remark: match outcome {
            Outcome::Passed if finished.succeeded() => None,
            Outcome::Passed => signal.or_else(|| Some(bench::complaint(finished))),
            _ => signal,
        },
        outcome,
        wall: finished.elapsed,
        own: seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()),
    }
}

fn signal_of(status: ExitStatus) -> Option<String> {
    match status.code() {
        None => Some(status.to_string()),
        Some(code @ 129..=159) => Some(format!(
            "the exit status {code}, which is a shell's for {}",
            ExitStatus::from_raw(code - 128)
        )),
        Some(_) => None,
    }
}
