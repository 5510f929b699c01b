//! What `jsontally diff --json` prints.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::check::{Crash, Found, Oracle, Skip, Status, Waiver};
use crate::fuzz::Fuzzing;

/// One run of `diff` or `fuzz --diff`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Diff {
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
    /// Set if the inputs were generated.
    pub seed: Option<u64>,
    /// How long the run took.
    pub seconds: f64,
    /// The files or generated inputs, without the probes.
    pub inputs: u64,
    /// The probes that ran before the inputs.
    pub probes: u64,
    /// With `--refuse`, the further inputs and probes that were refused, and so not compared.
    #[serde(default)]
    pub refused: u64,
    /// The inputs and probes on which some two oracles' values were compared.
    #[serde(default)]
    pub compared: u64,
    /// The report whose differences are not new.
    pub baseline: Option<String>,
    /// The oracles that were compared.
    pub oracles: Vec<Compared>,
    /// The oracles that could not run.
    pub skipped: Vec<Skip>,
    /// The pairs that never both answered about an input that they both read.
    pub never_compared: Vec<[String; 2]>,
    /// The pairs of decoders of which no two oracles' values were compared.
    #[serde(default)]
    pub no_values: Vec<[String; 2]>,
    /// What went uncompared, and why.
    pub errors: Vec<String>,
    /// One for each cause, most harmful first.
    pub differences: Vec<Difference>,
    /// The smallest guard for all of them, with what the run was given.
    #[serde(default)]
    pub remedy: Option<Remedy>,
    /// The same for each two decoders that differ.
    #[serde(default)]
    pub pairs: Vec<Pair>,
    /// With `--fail-on-crash`, a shrunk input for each oracle that crashes or hangs.
    #[serde(default)]
    pub findings: Vec<Found>,
    /// The first inputs on which each oracle crashed or hung.
    #[serde(default)]
    pub crashes: Vec<Crash>,
    /// The waivers of the configuration file.
    #[serde(default)]
    pub waivers: Vec<Waiver>,
    /// Set in a run of `fuzz`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fuzzing: Option<Fuzzing>,
}

/// The fewest rules and limits that refuse the inputs on which decoders were seen to differ.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Remedy {
    /// As arguments of `count` and `diff`, such as `--refuse` and `not-json,odd-string`.
    pub flags: Vec<String>,
    /// Whether that is all of those inputs. Nothing refuses the others.
    pub closes: bool,
}

/// Two decoders that differ, or the ways of one.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Pair {
    /// In the order of the oracles.
    pub decoders: [String; 2],
    /// For all their differences.
    pub remedy: Remedy,
    /// By id.
    pub differences: BTreeMap<String, Share>,
}

/// A difference, as far as it concerns one [`Pair`].
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Share {
    /// What closes it.
    pub remedy: Remedy,
    /// The command that replays it.
    pub command: String,
}

/// An oracle that was compared.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Compared {
    /// The oracle.
    #[serde(flatten)]
    pub oracle: Oracle,
    /// How much of an input it reads, in words.
    pub reads: String,
    /// No value of it was compared with another oracle's.
    pub acceptance_only: bool,
    /// The inputs on which it crashed or hung, and so was not compared.
    pub failures: u64,
    /// What it did on the first of them, and that input.
    pub first_failure: Option<String>,
}

/// One cause of different readings.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Difference {
    /// The kind and the cause, such as `number/large-integer`. It is the same in every run.
    pub id: String,
    /// `repeated-name`, `number`, `string`, `structure` or `acceptance`.
    pub kind: String,
    /// What the inputs have, in words.
    pub cause: String,
    /// Whether the baseline lacks it for some pair. Without a baseline, all are new.
    pub new: bool,
    /// The start of its first example, escaped.
    pub excerpt: String,
    /// All of its first example.
    pub input_hex: String,
    /// Its finding's file.
    pub path: String,
    /// The command that replays it.
    pub command: String,
    /// What closes it, for all its pairs.
    #[serde(default)]
    pub remedy: Option<Remedy>,
    /// The paths in the samples, such as `.params.name`, at which a change showed it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<String>,
    /// As many as it takes to show each pair of oracles once.
    pub examples: Vec<Example>,
}

/// An input that shows a difference.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Example {
    /// Its start, escaped.
    pub excerpt: String,
    /// All of it.
    pub input_hex: String,
    /// What a decoder has to read before it, escaped. Nearly always nothing.
    #[serde(default)]
    pub after: Vec<String>,
    /// The name of the input before it was shrunk.
    pub shrunk_from: String,
    /// Whether it is still that input.
    #[serde(default)]
    pub is_unshrunk: bool,
    /// The oracles of its pairs, grouped by what they read.
    pub readings: Vec<Reading>,
    /// The pairs of oracles that it is the example for.
    pub pairs: Vec<[String; 2]>,
    /// Those that a baseline lacks; empty without one.
    pub new_pairs: Vec<[String; 2]>,
}

/// What some oracles made of an input.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Reading {
    /// The oracles.
    pub oracles: Vec<String>,
    /// Whether they accept it.
    pub accepted: bool,
    /// The value as JSON text, escaped, if they report one. Of a long one, the part where it differs.
    pub value: Option<String>,
    /// The same, of each oracle that spells it otherwise than the first.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub spellings: BTreeMap<String, String>,
}

impl Reading {
    /// The value, or `(accepted)` or `(rejected)`.
    #[must_use]
    pub fn text(&self) -> &str {
        match (&self.value, self.accepted) {
            (Some(value), _) => value,
            (None, true) => "(accepted)",
            (None, false) => "(rejected)",
        }
    }
}
