//! What `jsontally conform --json` prints.

use serde::{Deserialize, Serialize};

use crate::check::{Oracle, Skip, Status, Waiver};
use crate::fuzz::Fuzzing;

/// One run of `conform`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Conform {
    /// [`FORMAT`](crate::FORMAT).
    pub format: u64,
    /// The verdict.
    pub status: Status,
    /// The command line.
    pub command: String,
    /// jsontally's version.
    pub version: String,
    /// When the run started, in RFC 3339.
    pub date: String,
    /// How long the run took.
    pub seconds: f64,
    /// How many faults fail the run, counted for each oracle.
    pub faults: u64,
    /// How many of the user's files were tried after the sweeps.
    pub files: u64,
    /// The report whose faults are not new.
    pub baseline: Option<String>,
    /// The oracles that were examined.
    pub oracles: Vec<Examined>,
    /// The oracles that could not run.
    pub skipped: Vec<Skip>,
    /// What went untried, and why.
    pub errors: Vec<String>,
    /// The waivers of the configuration file.
    pub waivers: Vec<Waiver>,
    /// Set in a run of `fuzz`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fuzzing: Option<Fuzzing>,
}

/// How one oracle reads JSON.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Examined {
    /// The oracle.
    #[serde(flatten)]
    pub oracle: Oracle,
    /// How much of an input it reads, in words.
    pub reads: String,
    /// How many documents it was given.
    pub inputs: u64,
    /// For how many of them its value was judged.
    pub values: u64,
    /// Valid JSON that it misreads or rejects for no limit's sake, and its crashes and hangs.
    pub faults: Vec<Fault>,
    /// What section 9 of RFC 8259 allows it to reject.
    pub limits: Vec<Row>,
    /// What it makes of what the RFC leaves open.
    pub choices: Vec<Row>,
    /// What it accepts beyond JSON.
    pub extensions: Vec<Row>,
}

/// One thing that an oracle does, and an input that shows it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Row {
    /// Such as `misread/name` or `nested-arrays`. It is the same in every run.
    pub id: String,
    /// What it does, in words.
    pub detail: String,
    /// Of a limit on a size, the largest that it accepts, in decimal. It may not fit 64 bits.
    pub most: Option<String>,
    /// The input, escaped. Of a long one, a part.
    pub excerpt: String,
    /// The value that it read, in the same form.
    pub reading: Option<String>,
    /// The sweep that found it, or `files` or `fuzz`.
    pub from: String,
    /// The user's files that it explains.
    pub files: Vec<String>,
}

/// A row that is a finding.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Fault {
    /// What is wrong.
    #[serde(flatten)]
    pub row: Row,
    /// `misread`, `rounding`, `rejection` or `crash`.
    pub law: String,
    /// Whether the baseline lacks it. Without a baseline, all are new.
    pub new: bool,
    /// Whether a waiver excuses it.
    pub waived: bool,
    /// What the decoder has to read before it, escaped. Nearly always nothing.
    pub after: Vec<String>,
    /// Its finding's file.
    pub path: String,
    /// The command that replays it.
    pub command: String,
}

impl Fault {
    /// Whether it fails the run.
    #[must_use]
    pub const fn fails(&self) -> bool {
        self.new && !self.waived
    }
}
