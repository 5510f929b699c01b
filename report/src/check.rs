//! What `jsontally check --json` prints.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::fuzz::Fuzzing;

/// One run of `check` or `fuzz`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Check {
    /// [`FORMAT`](crate::FORMAT).
    pub format: u64,
    /// The verdict.
    pub status: Status,
    /// The command line.
    pub command: String,
    /// jsontally's version.
    pub version: String,
    /// When the run started, in RFC 3339. Empty in a report of an earlier release.
    #[serde(default)]
    pub date: String,
    /// The back end that was held to every law.
    pub backend: String,
    /// The back ends that were compared with it.
    pub backends: Vec<String>,
    /// The command of the counter under test, unless that is jsontally's.
    pub subject: Option<String>,
    /// The dialect that was asked for, or the subject's.
    pub dialect: Option<String>,
    /// The laws that were judged on at least one input.
    pub laws: Vec<String>,
    /// Set if the inputs were generated.
    pub seed: Option<u64>,
    /// How long the run took.
    pub seconds: f64,
    /// The files or generated inputs, without the probes.
    pub inputs: u64,
    /// Their size.
    pub bytes: u64,
    /// Those that are valid JSON.
    pub valid: u64,
    /// The inputs and probes that break a law, unless a waiver covers it.
    pub broken: u64,
    /// How many of them break each law.
    #[serde(default)]
    pub broken_by_law: BTreeMap<String, u64>,
    /// The probes that ran before the inputs.
    #[serde(default)]
    pub probes: u64,
    /// With `--refuse`, the further inputs and probes that were refused, and so not judged.
    #[serde(default)]
    pub refused: u64,
    /// The oracles that ran.
    pub oracles: Vec<OracleTotals>,
    /// What the probes showed of each decoder.
    #[serde(default)]
    pub decoders: Vec<Profile>,
    /// The oracles that could not run.
    pub skipped: Vec<Skip>,
    /// Oracles that build nothing, against which any count would pass.
    pub idle: Vec<String>,
    /// What went unchecked, and why.
    pub errors: Vec<String>,
    /// One shrunk input for each way in which a law is broken.
    pub findings: Vec<Found>,
    /// The first inputs on which each oracle crashed or hung.
    pub crashes: Vec<Crash>,
    /// The waivers of the configuration file, and the exceptions to the law `agree` that were needed.
    #[serde(default)]
    pub waivers: Vec<Waiver>,
    /// Set in a run of `fuzz`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fuzzing: Option<Fuzzing>,
    /// Inputs by oracles.
    pub matrix: Matrix,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    /// Every law held.
    Pass,
    /// A law is broken, or an oracle built nothing.
    Fail,
    /// Something went unchecked.
    #[default]
    Error,
}

impl Status {
    /// `PASS`, `FAIL` or `ERROR`.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::Error => "ERROR",
        }
    }
}

/// An oracle as every report names it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Oracle {
    /// Such as `serde_json/value`.
    pub name: String,
    /// Such as `serde_json`.
    pub decoder: String,
    /// The decoder's version.
    pub version: String,
    /// The decoder's features that were found on.
    pub features: Vec<String>,
    /// The dialect that it is held to.
    pub dialect: String,
}

/// What one oracle did with the inputs.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct OracleTotals {
    /// The oracle.
    #[serde(flatten)]
    pub oracle: Oracle,
    /// Inputs that it accepted.
    pub accepted: u64,
    /// Inputs that it rejected.
    pub rejected: u64,
    /// Rejected inputs on which it still built something.
    pub built_before_error: u64,
    /// Inputs that it was not given.
    pub unsupported: u64,
    /// Inputs on which it panicked or died.
    pub crashed: u64,
    /// Inputs on which it gave no answer in time.
    pub timed_out: u64,
    /// All the values that it built.
    pub values: u64,
    /// Inputs and probes that break a law in which it has a part.
    #[serde(default)]
    pub broken: u64,
    /// It reported nothing on any probe that it rejected, so what it builds before an error is unknown.
    #[serde(default)]
    pub finished_trees_only: bool,
}

/// What the probes showed of one decoder.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Profile {
    /// Such as `serde_json`.
    pub decoder: String,
    /// What it accepts beyond JSON, in words.
    pub accepts: Vec<String>,
    /// The weakest dialect whose count was never below what it built, if there is one.
    pub bounded_by: Option<String>,
}

/// An oracle that could not run.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Skip {
    /// The oracle.
    pub name: String,
    /// What is missing, and what to install.
    pub reason: String,
}

/// A saved finding.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Found {
    /// Its file's name, without `.json`.
    pub name: String,
    /// The law that is broken.
    pub law: String,
    /// The dialect that the input was counted in.
    pub dialect: String,
    /// The oracle, if the law has one.
    pub oracle: Option<String>,
    /// A sentence that says what went wrong.
    pub detail: String,
    /// The start of the input, escaped.
    pub excerpt: String,
    /// What a decoder has to read before it, escaped. Nearly always nothing.
    #[serde(default)]
    pub after: Vec<String>,
    /// The input's length.
    pub bytes: usize,
    /// The name of the input before it was shrunk.
    pub shrunk_from: String,
    /// Its file.
    pub path: String,
    /// The command that replays it.
    pub command: String,
}

/// An input on which an oracle crashed or hung.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Crash {
    /// The oracle.
    pub oracle: String,
    /// What it did.
    pub detail: String,
    /// The start of the input, escaped.
    pub excerpt: String,
    /// The file that holds the input.
    pub path: String,
    /// The command that replays it.
    pub command: String,
}

/// A broken law that the configuration file excuses.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Waiver {
    /// What it covers, in words.
    pub covers: String,
    /// Why.
    pub reason: String,
    /// How often it applied. A waiver that never did can be deleted.
    pub matched: u64,
}

/// Inputs by oracles. It keeps a bounded number of rows, so a report of a million inputs stays small.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Matrix {
    /// All inputs and the probes that break a law, whether or not their rows were kept.
    pub inputs_by_kind: BTreeMap<RowKind, u64>,
    /// The first rows of each kind, most notable first.
    pub rows: Vec<Row>,
}

/// What is notable about an input, most notable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowKind {
    /// It breaks a law.
    Broken,
    /// An oracle crashed or hung on it.
    Crashed,
    /// One decoder accepts it in some way, and another in none.
    Disagree,
    /// None of those.
    Agree,
}

/// One input, and what each oracle did with it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Row {
    /// What is notable about it.
    pub kind: RowKind,
    /// Its file, or its number among the generated ones.
    pub name: String,
    /// Its start, escaped.
    pub excerpt: String,
    /// By dialect, or under `subject` alone.
    pub counts: BTreeMap<String, u64>,
    /// The values that it holds, if it is valid JSON.
    #[serde(default)]
    pub held: Option<u64>,
    /// The first hazard and its offset.
    pub hazard: Option<String>,
    /// `ok N`, `rejected N`, `unsupported`, `crashed` or `timed-out`, in the order of the oracles.
    pub cells: Vec<String>,
    /// The oracles that a broken law names.
    pub undercounted: Vec<String>,
    /// The laws that it breaks.
    pub laws: Vec<String>,
    /// The names of the findings that show the same faults.
    #[serde(default)]
    pub findings: Vec<String>,
}
