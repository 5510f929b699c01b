//! The judge of `conform`: holds each oracle to the exact reading of RFC 8259.
//!
//! `compare` says where one answer deviates. Whether a rejection is a fault depends on the oracle's
//! limits, so each oracle has an `exam` of its own, which measures those first.

mod choices;
mod climb;
mod compare;
mod documents;
mod exam;
mod extent;
mod faults;
mod fuzzing;
mod judge;
mod limits;
mod number;
mod packs;
mod replay;
mod rows;
mod signs;
mod target;

pub(crate) use compare::{Deviation, deviations};
pub(crate) use extent::Extent;
pub(crate) use faults::describe;
pub use judge::conform;
pub(crate) use replay::replay;
pub use target::hold_rust_values;
