//! The rules of [jsontally](https://docs.rs/jsontally), which re-exports their API. Depend on that crate.
//!
//! They refuse the bodies that decoders read in different ways. They have to remember names, so they
//! stand apart from the scanner, which never allocates.
//!
//! | module | job |
//! | --- | --- |
//! | `checker` | takes chunks, validates their UTF-8, and judges what is not JSON |
//! | `reader` | follows the grammar, and asks each rule in its place |
//! | `runs`, `escape`, `number` | the tokens |
//! | `exactness` | the rule on numbers |
//! | `names`, `spelling` | the names of the open objects, and how two are compared |
//! | `path` | the place of a breach |
//!
//! # Invariants
//!
//! - The verdict does not depend on how the body is cut into chunks.
//! - Only the open arrays and objects are remembered, with their names.
//! - Nothing relies on a secret, since wasm has no source of one.

mod breach;
mod checker;
mod escape;
mod exactness;
mod names;
mod number;
mod path;
mod reader;
mod rule;
mod rules;
mod runs;
mod spelling;

pub use breach::Breach;
pub use checker::Checker;
pub use rule::Rule;
pub use rules::{Rules, UnknownRule};
