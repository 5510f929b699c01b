//! The scanner of [jsontally](https://docs.rs/jsontally), which re-exports its API. Depend on that crate.
//!
//! It is a crate of its own so that it can be built and tested without the HTTP guards.
//!
//! | module | job |
//! | --- | --- |
//! | `scalar` | the counting rule, a byte at a time |
//! | `block` | the same rule on many bytes at once, generic over the trait in `block/word.rs` |
//! | `arch` | that trait's primitives for each instruction set, and the choice among them |
//! | `chunks` | cuts the input into whole words for it |
//! | `memory` | the heap bounds, and the limits that follow from them |
//!
//! # Invariants
//!
//! - The scanner never allocates, panics or looks ahead, and builds without `std`.
//! - `unsafe` occurs only in `arch`. A value of an x86 back end can be made only after the CPU's
//!   features were checked, and one list declares both the check and the code.
//! - What one word carries to the next does not depend on the word's width, and never stops inside
//!   a word.
//! - In the strict dialect the scanner has no stack, and does not know whether its input is valid.
#![no_std]

#[cfg(any(feature = "std", test))]
extern crate std;

mod arch;
mod backend;
mod block;
mod chunks;
mod counter;
mod hazard;
mod limits;
mod memory;
mod refusal;
mod scalar;

pub use backend::Backend;
#[doc(hidden)]
pub use counter::Position;
pub use counter::{Counter, Tally};
pub use hazard::{Hazard, HazardKind};
pub use limits::{Dialect, Limits};
pub use memory::{Decoder, HeapBound};
pub use refusal::{Limit, Refusal};
#[doc(hidden)]
pub use scalar::stepper::{Change, Step, Stepper};

/// Counts the values in `bytes`: strict dialect, no limits, best back end.
#[must_use]
pub fn count(bytes: &[u8]) -> u64 {
    match Limits::NONE.check(bytes) {
        Ok(tally) => tally.values,
        Err(refusal) => refusal.tally().values,
    }
}
