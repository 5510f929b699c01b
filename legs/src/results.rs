//! The stored form of a run, which `--json` prints and `--merge` reads.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::edit::Edit;
use crate::flaky;
use crate::plan::Leg;
use crate::support::machine::Provenance;
use crate::support::shard::Shard;
use crate::test::Test;
use crate::verdict::{self, Evidence, Trial, Verdict};

/// The version of the stored form. A new field leaves it as it is.
pub(crate) const FORMAT: u32 = 1;

/// What one run, or several merged shards, found.
#[derive(Debug, Deserialize, Serialize)]
pub struct Results {
    /// See [`FORMAT`].
    pub(crate) format: u32,
    /// The command, hardware and versions.
    #[serde(flatten)]
    pub(crate) provenance: Provenance,
    /// The fingerprint of the source.
    pub(crate) source: String,
    /// The hash of the definitions of the legs in `selected`.
    pub(crate) plan: String,
    /// The ids of the legs of all shards together.
    pub(crate) selected: Vec<String>,
    /// The ids that `--since` did not select.
    pub(crate) left_out: Vec<String>,
    /// The ids that the plans held at the revision of `--since`, and hold no longer.
    #[serde(default)]
    pub(crate) removed: Vec<String>,
    /// Under `--revert`, the change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) change: Option<Change>,
    /// The share of `selected` that this run took.
    pub(crate) shard: Shard,
    /// False until the last leg has its verdict.
    pub complete: bool,
    /// In the order of the plan.
    pub legs: Vec<LegResult>,
}

/// A change that was reverted.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Change {
    /// The commits before and after it.
    pub(crate) base: String,
    pub(crate) end: String,
    /// The files whose source was taken out. With none, there is no leg.
    pub(crate) taken_out: Vec<String>,
    /// Its other files.
    pub(crate) kept: Vec<String>,
    /// Whether every hunk has to be noticed.
    pub(crate) each_hunk: bool,
    /// The leg that has to be caught: the whole change, or as much of it as the tests can build without.
    pub(crate) decided_by: Option<String>,
}

impl Results {
    /// Keeps the order of the plan, whichever worker or shard came first.
    ///
    /// Returns the ids of the legs that are caught no longer, since a test of theirs was seen flaky.
    pub(crate) fn add(&mut self, legs: impl IntoIterator<Item = LegResult>) -> Vec<String> {
        self.legs.extend(legs);
        let place = |leg: &LegResult| self.selected.iter().position(|id| *id == leg.id);
        self.legs.sort_by_cached_key(place);
        flaky::distrust(&mut self.legs)
    }

    /// Whether the run passes. With no leg to run, nothing can fail.
    pub fn held(&self, allow_skips: bool) -> bool {
        let caught = self.count(Verdict::Caught);
        if let Some(change) = &self.change {
            // A hunk that cannot build alone shows nothing, either way.
            let rest = self.legs.len() - caught - self.count(Verdict::BuildError);
            let decides = |it: &&LegResult| change.decided_by.as_ref() == Some(&it.id);
            let verdict = self.legs.iter().find(decides).map(|it| it.verdict);
            let is_noticed = verdict == Some(Verdict::Caught) && (rest == 0 || !change.each_hunk);
            return self.complete && (is_noticed || (allow_skips && change.taken_out.is_empty()));
        }
        let excused = if allow_skips {
            self.count(Verdict::Skipped)
        } else {
            0
        };
        self.complete && caught + excused == self.legs.len() && (caught > 0 || self.legs.is_empty())
    }

    /// How many legs have this verdict.
    pub(crate) fn count(&self, verdict: Verdict) -> usize {
        self.legs.iter().filter(|it| it.verdict == verdict).count()
    }

    /// Such as `3 legs: 2 caught, 1 survived`.
    pub fn summary(&self) -> String {
        if self
            .change
            .as_ref()
            .is_some_and(|it| it.taken_out.is_empty())
        {
            return "the change has no source to take out, so no test ran".into();
        }
        let mut counts = BTreeMap::from([(Verdict::Caught, 0)]);
        for leg in &self.legs {
            *counts.entry(leg.verdict).or_default() += 1;
        }
        let counts: Vec<_> = counts
            .iter()
            .map(|(it, count)| format!("{count} {it}"))
            .collect();
        let legs = if self.legs.len() == 1 { "leg" } else { "legs" };
        let unfinished = if self.complete {
            ""
        } else {
            "; the run did not finish"
        };
        format!(
            "{} {legs}: {}{unfinished}",
            self.legs.len(),
            counts.join(", ")
        )
    }
}

/// The verdict on one leg, with what a reader needs to act on it.
#[derive(Debug, Deserialize, Serialize)]
pub struct LegResult {
    /// As in the plan.
    pub id: String,
    /// What the runs showed.
    pub verdict: Verdict,
    /// The reason for the verdict, in one line.
    pub detail: String,
    /// The name of the plan's file, without its extension.
    pub(crate) suite: String,
    /// As in the plan.
    pub(crate) defect: String,
    /// The edited file, relative to the root.
    pub(crate) file: String,
    /// The line of the anchor, if it holds.
    pub(crate) line: Option<usize>,
    /// As in the plan, or if that names none, the test that was found to catch it.
    pub(crate) caught_by: Vec<String>,
    /// Whether it was found so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) found: bool,
    #[serde(skip)]
    pub(crate) catcher: Option<Test>,
    /// How often each named test ran, and how it ended.
    #[serde(default)]
    pub(crate) tests: Vec<TestResult>,
    /// Under `--matrix`, every test of the package that the defect turned red.
    pub(crate) red: Option<Vec<String>>,
    /// The time from planting the defect to the verdict, without that of other legs.
    pub(crate) seconds: f64,
    /// The edit as a unified diff.
    pub(crate) diff: String,
}

/// The runs of one named test in each phase.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct TestResult {
    /// With as much of its place as tells it from the leg's other tests.
    pub(crate) name: String,
    /// Its package, target and name, which are the same in every leg.
    pub(crate) id: Option<String>,
    /// The signal or limit that ended it with the defect, or why a run failed in which it passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) remark: Option<String>,
    /// All runs together.
    pub(crate) runs: usize,
    /// Whether it both passed and failed on the same source.
    pub(crate) flaky: bool,
    /// On clean source.
    pub(crate) before: Runs,
    /// With a harmless edit.
    pub(crate) control: Runs,
    /// With the defect.
    pub(crate) defect: Runs,
    /// Once the defect was undone.
    pub(crate) after: Runs,
}

/// How often a test passed and failed in one phase.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Runs {
    /// Green runs.
    pub(crate) passed: usize,
    /// Red runs.
    pub(crate) failed: usize,
}

impl From<&Trial> for TestResult {
    fn from(trial: &Trial) -> Self {
        let phases = trial.phases();
        let [before, control, defect, after] = phases.map(|it| Runs {
            passed: it.passed,
            failed: it.failed,
        });
        Self {
            name: trial.label.clone(),
            id: Some(trial.test.id()),
            remark: trial.defect.remark.clone(),
            runs: phases.iter().map(|it| it.runs()).sum(),
            flaky: trial.is_flaky(),
            before,
            control,
            defect,
            after,
        }
    }
}

impl LegResult {
    pub(crate) fn new(
        leg: &Leg,
        edit: Option<&Edit>,
        evidence: &Evidence,
        red: Option<Vec<String>>,
        took: Duration,
    ) -> Self {
        let (verdict, detail) = verdict::judge(evidence);
        let found = leg.caught_by.is_empty() && verdict == Verdict::Caught;
        let catcher = evidence
            .trials()
            .first()
            .filter(|_| found)
            .map(|it| it.test.clone());
        Self {
            id: leg.id.clone(),
            verdict,
            detail,
            suite: leg.suite(),
            defect: leg.defect.clone(),
            file: edit.map_or(&leg.file, |it| &it.file).display().to_string(),
            line: edit.map(|it| it.line),
            caught_by: catcher
                .as_ref()
                .map_or(leg.caught_by.clone(), |it| vec![it.name.clone()]),
            found,
            catcher,
            tests: evidence.trials().iter().map(TestResult::from).collect(),
            red,
            seconds: took.as_millis() as f64 / 1000.0,
            diff: edit.map(|it| it.diff.clone()).unwrap_or_default(),
        }
    }

    /// Whether someone has to look at this leg.
    pub(crate) fn is_fault(&self) -> bool {
        !matches!(self.verdict, Verdict::Caught | Verdict::Skipped)
    }
}

#[cfg(test)]
impl Results {
    /// An unfinished run of the legs `selected`.
    pub(crate) fn of(selected: Vec<String>) -> Self {
        Self {
            format: FORMAT,
            provenance: Provenance::default(),
            source: String::new(),
            plan: String::new(),
            selected,
            left_out: Vec::new(),
            removed: Vec::new(),
            change: None,
            shard: Shard::WHOLE,
            complete: false,
            legs: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn run_with(verdicts: &str) -> Results {
        let mut results = Results::of(Vec::new());
        results.add(verdicts.split_whitespace().map(|verdict| {
            let leg = json!({
                "id": "", "verdict": verdict, "detail": "", "suite": "", "defect": "", "file": "",
                "caught_by": [], "seconds": 0, "diff": "",
            });
            serde_json::from_value(leg).unwrap()
        }));
        results
    }

    #[test]
    fn a_run_holds_if_it_finished_and_caught_every_leg_that_it_had_to() {
        for (verdicts, without_and_with_skips) in [
            ("", [true, true]),
            ("caught caught", [true, true]),
            ("caught skipped", [false, true]),
            ("skipped", [false, false]),
            ("caught survived", [false, false]),
        ] {
            let mut results = run_with(verdicts);
            assert!(!results.held(true));
            results.complete = true;
            let held = [false, true].map(|it| results.held(it));
            assert_eq!(held, without_and_with_skips, "{verdicts}");
        }
    }

    #[test]
    fn each_verdict_is_counted_and_all_but_two_are_faults() {
        let results = run_with("skipped caught timeout caught");
        let summary = "4 legs: 2 caught, 1 timeout, 1 skipped; the run did not finish";
        assert_eq!(results.summary(), summary);
        let faults = Vec::from_iter(results.legs.iter().map(LegResult::is_fault));
        assert_eq!(faults, [false, false, true, false]);
    }
}
