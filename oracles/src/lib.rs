//! The engine behind `jsontally check`, `fuzz`, `diff`, `conform` and `repro`.
//!
//! Only [`Meter`], [`CountingAllocator`] and [`shapes`] are an API. The rest serves this project's
//! own programs, and changes with them.
//!
//! | module | job |
//! | --- | --- |
//! | [`inputs`] | the sources: probes, sweeps, generators, varied samples, fuzz targets |
//! | `fuzzer` | the source that learns from coverage and answers, on LibAFL |
//! | `decoders`, `adapters/` | one trait for a decoder, in this process or another |
//! | `run` | the one loop, its panel of oracles, waivers and the verdict |
//! | [`laws`] | the judge of `check`: what a counter and an adapter owe |
//! | `diff` | the judge of `diff`: where two decoders differ, why, and what closes that |
//! | `conform` | the judge of `conform`: how one decoder differs from RFC 8259 |
//! | `agree` | the law of `check --refuse`, its exceptions, and the rules written a second time |
//! | `findings` | one type of finding, the shrinker, the store and the replay |
//!
//! # Invariants
//!
//! - Whatever one execution of a fuzz target finds on an input, the full law finds too.
//! - The recogniser and the reference share no code with the counter, and no decoder defines "valid".
//! - A finding is confirmed by a process that runs without coverage.
//! - An oracle that builds nothing, or less than it must have, fails the run.
//! - No decoder's own encoder writes the value that it read.
//! - `inputs/generate/recipes.rs` and the `id` of a difference or a fault never change, because stored corpora and
//!   baselines depend on them.

#![cfg_attr(not(feature = "fuzzer"), allow(dead_code, unused_imports))]

mod agree;
mod conform;
mod decoders;
mod diff;
mod error;
mod files;
mod findings;
#[cfg(feature = "fuzzer")]
mod fuzzer;
pub mod inputs;
pub mod laws;
mod number;
mod run;
pub mod text;
mod tree;

pub use agree::{EXCEPTIONS, Exception, hold_rules, hold_rust_agreement};
pub use conform::{conform, hold_rust_values};
pub use decoders::{
    Answer, CountingAllocator, Function, Meter, OracleInfo, Outcome, Runtime, RustOracle,
    Selection, Skipped,
};
pub use diff::diff;
pub use error::Error;
pub use files::{is_stream, write_whole};
pub use findings::{Case, Culprit, Fault, Finding, Judged, Replay, Seen, keep_input};
#[cfg(feature = "fuzzer")]
pub use fuzzer::{Campaign, dictionary};
pub use inputs::{Bytes, Target, shapes};
pub use laws::{Law, Violation, check};
pub use run::{Config, Guard, Panel, Plan, Progress, Replayed, Row, Settings};
