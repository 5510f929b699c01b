//! The stored form of a run, which `--json` prints and `--merge` reads.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::edit::Edit;
use super::plan::Leg;
use super::verdict::{self, Evidence, Verdict};
use crate::machine::Provenance;
use crate::shard::Shard;

pub const FORMAT: u32 = 1;

/// What one run, or several merged shards, found.
#[derive(Debug, Deserialize, Serialize)]
pub struct Results {
    pub format: u32,
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The fingerprint of the source.
    pub source: String,
    /// The hash of the definitions of the legs in `selected`.
    pub plan: String,
    /// The ids of the legs of all shards together.
    pub selected: Vec<String>,
    /// The ids that `--since` did not select.
    pub left_out: Vec<String>,
    pub shard: Shard,
    /// False until the named tests were green again after the last leg.
    pub complete: bool,
    pub legs: Vec<LegResult>,
}

impl Results {
    /// Keeps the order of the plan, whichever lane or shard came first.
    pub fn add(&mut self, legs: impl IntoIterator<Item = LegResult>) {
        self.legs.extend(legs);
        let place = |leg: &LegResult| self.selected.iter().position(|id| *id == leg.id);
        self.legs.sort_by_cached_key(place);
    }

    /// Whether the run passes. With no leg to run, nothing can fail.
    pub fn held(&self, allow_skips: bool) -> bool {
        let caught = self.count(Verdict::Caught);
        let excused = if allow_skips {
            self.count(Verdict::Skipped)
        } else {
            0
        };
        self.complete && caught + excused == self.legs.len() && (caught > 0 || self.legs.is_empty())
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.legs.iter().filter(|it| it.verdict == verdict).count()
    }

    /// Such as `3 legs: 2 caught, 1 survived`.
    pub fn summary(&self) -> String {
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
    pub id: String,
    pub verdict: Verdict,
    pub detail: String,
    pub suite: String,
    pub defect: String,
    pub file: String,
    pub line: Option<usize>,
    pub caught_by: Vec<String>,
    /// Under `--matrix`, every test of the package that the defect turned red.
    pub red: Option<Vec<String>>,
    pub seconds: f64,
    pub diff: String,
}

impl LegResult {
    pub fn new(
        leg: &Leg,
        edit: Option<&Edit>,
        evidence: &Evidence,
        red: Option<Vec<String>>,
        took: Duration,
    ) -> Self {
        let (verdict, detail) = verdict::judge(evidence);
        Self {
            id: leg.id.clone(),
            verdict,
            detail,
            suite: leg.suite(),
            defect: leg.defect.clone(),
            file: edit.map_or(&leg.file, |it| &it.file).display().to_string(),
            line: edit.map(|it| it.line),
            caught_by: leg.caught_by.clone(),
            red,
            seconds: took.as_millis() as f64 / 1000.0,
            diff: edit.map(|it| it.diff.clone()).unwrap_or_default(),
        }
    }

    /// Whether someone has to look at this leg.
    pub fn is_fault(&self) -> bool {
        !matches!(self.verdict, Verdict::Caught | Verdict::Skipped)
    }
}

/// Whether a file is the output of `--json`, or the empty file that a shell has opened for it.
pub fn is_output(path: &Path, bytes: &[u8]) -> bool {
    path.extension().is_some_and(|it| it == "json")
        && (bytes.is_empty() || serde_json::from_slice::<Results>(bytes).is_ok())
}
