//! What was observed about a leg, and the one function that judges it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::support::process::Limit;
use crate::test::{Outcome, Tally, Test};

/// The judgement on a leg. The names are a contract.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Each test was green before the edit, red with it, and green once it was undone.
    Caught,
    /// A test was not red with the edit.
    Survived,
    /// With the edit, the file does not load, or a test's body never started.
    BuildError,
    /// With the edit, a test or its build reached a limit on time or memory.
    Timeout,
    /// The edit cannot be made.
    BadAnchor,
    /// A name belongs to no test that runs.
    NoSuchTest,
    /// Without the defect, a test was not green.
    BaselineFailed,
    /// This machine lacks something that the leg needs.
    Skipped,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The runs of one named test in each phase. A phase that was not reached is empty.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub(crate) test: Test,
    /// Tells it from the leg's other tests.
    pub(crate) label: String,
    pub(crate) before: Tally,
    pub(crate) control: Tally,
    pub(crate) defect: Tally,
    pub(crate) after: Tally,
}

impl Trial {
    pub(crate) fn new(test: Test, before: Tally) -> Self {
        Self {
            label: test.to_string(),
            test,
            before,
            control: Tally::default(),
            defect: Tally::default(),
            after: Tally::default(),
        }
    }

    pub(crate) fn phases(&self) -> [&Tally; 4] {
        [&self.before, &self.control, &self.defect, &self.after]
    }

    /// Whether it both passed and failed on the same source. The last phase has that of the first.
    pub(crate) fn is_flaky(&self) -> bool {
        self.phases().iter().any(|it| it.is_flaky()) || self.after.failed > 0
    }
}

/// How far a leg got, and what was seen there.
#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    BadAnchor(String),
    Lacks(String),
    NoSuchTest(String),
    /// A search found no catch, and with the defect this kept a test from running.
    Unbuilt(Outcome),
    /// A search found no test that is red with the defect.
    Unnoticed {
        /// Those that pass without it.
        tests: usize,
        /// A reverted change has tests, and none of them is known to be among those.
        lacks_its_own: bool,
        only_among_others: Option<Test>,
    },
    Ran {
        trials: Vec<Trial>,
        /// The tool found nothing to compile again after the edit.
        unbuilt_edit: bool,
    },
}

impl Evidence {
    pub(crate) fn of(trials: Vec<Trial>) -> Self {
        Self::Ran {
            trials,
            unbuilt_edit: false,
        }
    }

    pub(crate) fn trials(&self) -> &[Trial] {
        match self {
            Self::Ran { trials, .. } => trials,
            _ => &[],
        }
    }
}

/// The verdict, and the reason for it in one line.
pub(crate) fn judge(evidence: &Evidence) -> (Verdict, String) {
    let (trials, unbuilt_edit) = match evidence {
        Evidence::BadAnchor(why) => return (Verdict::BadAnchor, why.clone()),
        Evidence::Lacks(why) => return (Verdict::Skipped, why.clone()),
        Evidence::NoSuchTest(why) => return (Verdict::NoSuchTest, why.clone()),
        Evidence::Unbuilt(outcome) => {
            return match outcome {
                Outcome::Unbuilt(error) => (
                    Verdict::BuildError,
                    format!("the tests do not build with the defect: {error}"),
                ),
                Outcome::Unstarted(error) => (
                    Verdict::BuildError,
                    format!("a test could not start with the defect: {error}"),
                ),
                _ => (
                    Verdict::Timeout,
                    "the build with the defect reached a limit".into(),
                ),
            };
        }
        Evidence::Unnoticed {
            tests,
            lacks_its_own,
            only_among_others,
        } => {
            let mut why =
                format!("no test goes red with the defect, of {tests} that pass without it");
            if *lacks_its_own {
                why += "; if the change's own tests need features or flags, give --command";
            }
            why.extend(
                only_among_others
                    .iter()
                    .map(|it| format!("; {it} failed among the others, but not alone")),
            );
            return (Verdict::Survived, why);
        }
        Evidence::Ran { trials, .. } if trials.is_empty() => {
            return (
                Verdict::NoSuchTest,
                "`caught_by` names no test; --matrix looks for one".into(),
            );
        }
        Evidence::Ran {
            trials,
            unbuilt_edit,
        } => (trials, *unbuilt_edit),
    };
    let not_green = |phase: fn(&Trial) -> &Tally, when: &str| {
        let trial = trials.iter().find(|it| !phase(it).is_green())?;
        Some((Verdict::BaselineFailed, tell(trial, phase(trial), when)))
    };
    let with_defect = |verdict, is: fn(&Tally) -> bool| {
        let told = trials.iter().filter(|it| is(&it.defect));
        let told = Vec::from_iter(told.map(|it| tell(it, &it.defect, "with the defect")));
        (!told.is_empty()).then(|| (verdict, told.join("; ")))
    };
    let not_green_again = || not_green(|it| &it.after, "once the defect was undone");
    let was_undone = trials.iter().any(|it| it.after.runs() > 0);

    let fault = not_green(|it| &it.before, "without the defect")
        .or_else(|| not_green(|it| &it.control, CONTROL))
        .or_else(|| was_undone.then(not_green_again).flatten())
        .or_else(|| with_defect(Verdict::Survived, lets_it_through))
        .or_else(|| {
            with_defect(Verdict::Timeout, |it| {
                matches!(it.stopped, Some(Outcome::Stopped { .. }))
            })
        })
        .or_else(|| with_defect(Verdict::BuildError, |it| !it.is_red()))
        .or_else(not_green_again);
    match fault {
        Some((Verdict::Survived, why)) if unbuilt_edit => (
            Verdict::Survived,
            why + "; the file is not compiled into the named tests; see `features` and `needs`",
        ),
        Some(fault) => fault,
        None => {
            let told = trials.iter().map(|it| {
                let (red, green) = (it.defect.failed, it.before.passed + it.after.passed);
                let (test, how) = (&it.label, aside(&it.defect));
                format!(
                    "{test} failed {red} times with the defect{how}, and passed {green} without"
                )
            });
            (Verdict::Caught, Vec::from_iter(told).join("; "))
        }
    }
}

const CONTROL: &str = "under the control, a harmless edit to the same file";

fn lets_it_through(tally: &Tally) -> bool {
    tally.passed > 0 || matches!(tally.stopped, Some(Outcome::Skipped | Outcome::Missing))
}

/// What a test did in the phase `when`.
fn tell(trial: &Trial, tally: &Tally, when: &str) -> String {
    let (test, failed, runs) = (&trial.label, tally.failed, tally.runs());
    let told = match &tally.stopped {
        _ if tally.is_flaky() => {
            return format!("{test} is flaky: it failed {failed} of {runs} runs {when}");
        }
        Some(Outcome::Unbuilt(error)) => format!("{test} does not build {when}: {error}"),
        Some(Outcome::Unstarted(error)) => format!("{test} could not start {when}: {error}"),
        Some(Outcome::Stopped { limit, .. }) => match limit {
            Limit::Time(_) => format!("{test} hung {when}, and was stopped at {limit}"),
            Limit::Memory(_) => format!("{test} was stopped at {limit} {when}"),
        },
        Some(Outcome::Skipped) => format!("{test} was skipped {when}"),
        // A threshold on coverage, for one, fails every run of a single test.
        _ if tally.is_green() => {
            return match (&tally.remark, &trial.before.remark) {
                (Some(why), None) => format!("{test} passed, but the run failed {when}: {why}"),
                _ => format!("{test} passed {when}"),
            };
        }
        _ if tally.is_red() => format!("{test} failed {when}"),
        _ => format!("{test} did not run {when}"),
    };
    told + &aside(tally)
}

fn aside(tally: &Tally) -> String {
    tally.remark.iter().map(|it| format!(" ({it})")).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const HUNG: Outcome = Outcome::Stopped {
        limit: Limit::Time(Duration::ZERO),
        in_body: true,
    };

    #[test]
    fn only_green_green_red_green_is_a_catch() {
        let mut flaky = Tally::from(Outcome::Passed);
        flaky.add(Outcome::Failed);
        let outcomes = [
            Outcome::Passed,
            Outcome::Failed,
            HUNG,
            Outcome::Skipped,
            Outcome::Missing,
            Outcome::Unbuilt(String::new()),
            Outcome::Unstarted(String::new()),
        ];
        let tallies = [&outcomes.map(Tally::from)[..], &[flaky, Tally::default()]].concat();
        for number in 0..9_usize.pow(4) {
            let picks = [1, 9, 81, 729].map(|it| number / it % 9);
            let [before, control, defect, after] = picks.map(|it| tallies[it].clone());
            let trial = Trial {
                control,
                defect,
                after,
                ..Trial::new(Test::named("a"), before)
            };
            let (verdict, _) = judge(&Evidence::of(vec![trial]));
            assert_eq!(
                verdict == Verdict::Caught,
                picks == [0, 0, 1, 0],
                "{picks:?}"
            );
        }
    }

    /// The judgement on a test whose runs in each phase are spelt with `+`, `-` and an initial.
    fn told(phases: [&str; 4], unbuilt_edit: bool) -> String {
        let [before, control, defect, after] = phases.map(|runs| {
            let mut tally = Tally::default();
            for run in runs.chars() {
                tally.add(match run {
                    '+' => Outcome::Passed,
                    '-' => Outcome::Failed,
                    'h' => HUNG,
                    's' => Outcome::Skipped,
                    'm' => Outcome::Missing,
                    'b' => Outcome::Unbuilt("typo".into()),
                    _ => Outcome::Unstarted("no tool".into()),
                });
            }
            tally
        });
        let trials = vec![Trial {
            control,
            defect,
            after,
            ..Trial::new(Test::named("a"), before)
        }];
        let (verdict, why) = judge(&Evidence::Ran {
            trials,
            unbuilt_edit,
        });
        format!("{verdict}: {why}")
    }

    #[test]
    fn the_reason_says_what_the_test_did() {
        for (defect, after, start) in [
            (
                "--",
                "++",
                "caught: a failed 2 times with the defect, and passed 3",
            ),
            ("+", "", "survived: a passed with the defect"),
            ("--+", "+", "survived: a is flaky: it failed 2 of 3 runs"),
            ("s", "", "survived: a was skipped"),
            ("m", "", "survived: a did not run"),
            ("-h", "+", "timeout: a hung"),
            (
                "b",
                "",
                "build-error: a does not build with the defect: typo",
            ),
            (
                "u",
                "",
                "build-error: a could not start with the defect: no",
            ),
            (
                "-+",
                "-",
                "baseline-failed: a failed once the defect was undone",
            ),
        ] {
            let told = told(["+", "+", defect, after], false);
            assert!(told.starts_with(start), "{told}");
        }
    }

    #[test]
    fn a_survivor_says_so_if_nothing_was_compiled() {
        for is_unbuilt in [false, true] {
            let told = told(["+", "+", "+", ""], is_unbuilt);
            assert_eq!(told.contains("not compiled"), is_unbuilt);
        }
    }

    #[test]
    fn a_failed_run_is_blamed_on_the_defect_only_if_it_succeeded_without() {
        let passed = |remark: Option<&str>| Tally {
            remark: remark.map(String::from),
            ..Outcome::Passed.into()
        };
        for (before, told) in [
            (None, "a passed, but the run failed with the defect: a leak"),
            (Some("coverage"), "a passed with the defect"),
        ] {
            let trial = Trial {
                control: passed(None),
                defect: passed(Some("a leak")),
                ..Trial::new(Test::named("a"), passed(before))
            };
            assert_eq!(judge(&Evidence::of(vec![trial])).1, told);
        }
    }

    #[test]
    fn no_test_catches_nothing() {
        assert_eq!(judge(&Evidence::of(Vec::new())).0, Verdict::NoSuchTest);
    }
}
