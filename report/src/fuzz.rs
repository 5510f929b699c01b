//! What `jsontally fuzz` adds to the report of its judge.

use serde::{Deserialize, Serialize};

/// How the inputs of a run of `fuzz` were made.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Fuzzing {
    /// What decided them, together with the answers.
    pub seed: u64,
    /// How many it made.
    pub inputs: u64,
    /// For how long it made new inputs.
    pub seconds: f64,
    /// How many it added to the corpus.
    pub added: u64,
    /// One for each oracle.
    pub coverage: Vec<Coverage>,
}

/// What one oracle's code has reached.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Coverage {
    /// The oracle's name.
    pub oracle: String,
    /// From the probes and the corpus to the last new point. Empty if it reported no coverage.
    pub growth: Vec<Reached>,
}

/// Coverage at one moment.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Reached {
    /// How many new inputs had been made.
    pub inputs: u64,
    /// In how much time.
    pub seconds: f64,
    /// The distinct points that the adapter had reported, such as a branch with a number of passes.
    pub points: u64,
}
