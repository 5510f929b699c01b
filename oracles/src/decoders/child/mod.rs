//! Oracles and counters that run as child processes.
//!
//! Each reads one input per line as hex. A counter answers with its count. An oracle opens with
//! its version, and its answers are `ok N`, `ok N HEX` and `rejected N`. Asked for coverage, it may
//! put lines of `cover` and `compare` before an answer.

mod cache;
mod oracle;
mod process;
mod runtimes;

pub(super) use oracle::Child;
pub(super) use runtimes::{all, start_built_in};
