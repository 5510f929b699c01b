//! The engine behind `jsontally check`, `fuzz`, `diff`, `conform` and `repro`.
//!
//! Only [`Meter`], [`CountingAllocator`] and [`shapes`] are an API. The rest serves this project's
//! own programs, and changes with them.
//!
//! | module | job |
//! | --- | --- |
//! | [`inputs`] | the sources: probes, sweeps, generators, mutation, fuzz targets |
//! | `decoders`, `adapters/` | one trait for a decoder, in this process or another |
//! | `run` | the one loop, its panel of oracles, waivers and the verdict |
//! | [`laws`] | the judge of `check`: what a counter and an adapter owe |
//! | `diff` | the judge of `diff`: where two decoders differ, and why |
//! | `conform` | the judge of `conform`: how one decoder differs from RFC 8259 |
//! | `findings` | one type of finding, the shrinker, the store and the replay |
//!
//! # Invariants
//!
//! - This crate knows no fuzzer. Whatever one fuzz execution finds on an input, the full law finds too.
//! - The recogniser and the reference share no code with the counter, and no decoder defines "valid".
//! - An oracle that builds nothing, or less than it must have, fails the run.
//! - No decoder's own encoder writes the value that it read.
//! - `inputs/generate/recipes.rs` and the `id` of a difference or a fault never change, because stored corpora and
//!   baselines depend on them.

mod conform;
mod decoders;
mod diff;
mod error;
mod files;
mod findings;
pub mod inputs;
pub mod laws;
mod number;
mod run;
pub mod text;

pub use conform::conform;
pub use decoders::{
    Answer, CountingAllocator, Meter, OracleInfo, Outcome, RustOracle, Selection, Skipped,
};
pub use diff::diff;
pub use error::Error;
pub use files::{is_stream, write_whole};
pub use findings::{Case, Culprit, Fault, Finding, Judged, Replay, Seen, keep_input};
pub use inputs::{Bytes, Target, shapes};
pub use laws::{Law, Violation, check};
pub use run::{Config, Panel, Plan, Progress, Row, Settings};
