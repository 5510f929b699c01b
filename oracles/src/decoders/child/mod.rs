//! Oracles and counters that run as child processes.
//!
//! Each reads one input per line as hex. A counter answers with its count. An oracle opens with
//! its version, and its answers are `ok N`, `ok N HEX` and `rejected N`. Asked for coverage, it may
//! put lines of `cover` and `compare` before an answer.
//!
//! With `JSONTALLY_VALUES=1`, a built-in adapter writes the value itself, and not with its library's
//! encoder:
//!
//! - Members are in the order of iteration, with repeats. Go's maps have no order, and are sorted.
//! - Integers and exact decimals are their digits. A float has the fewest digits that give the same
//!   number, with a `.` or an `e`, or is `NaN`, `Infinity` or `-Infinity`.
//! - In a string, quotes, backslashes, control bytes and lone surrogates are escaped. Bytes that are not
//!   UTF-8 stay as they are.
//! - A `lookup` way asks the library for each distinct name. In C and C++ it reports no value if an
//!   object has over 4,096 names, or if loosely matched names make the value 16 times as long as the
//!   input.

mod cache;
mod oracle;
mod process;
mod runtimes;

pub(super) use oracle::Child;
pub(super) use runtimes::{all, start_built_in};
