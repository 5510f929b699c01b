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
//!
//! # Bodies that are not JSON
//!
//! Past an error each decoder reads on in its own way: Python takes `[NaN,{"a":1,"a":2}]`. So without
//! `not-json`, a rule still refuses a body that stops being JSON, if the rest could break it.
//!
//! | rules | refuse it if |
//! | --- | --- |
//! | those on names, and the limits on members and names | an object is open there, or a `{` follows |
//! | `odd-string` | a backslash, a zero byte or the byte `ED` follows |
//! | `inexact-number` | a number came before, or a digit follows |
//!
//! In Python and JavaScript, a string with a raw lone surrogate counts as bytes that are not UTF-8.
//!
//! # The place of a breach
//!
//! The offset is where the name, number or escape begins, or where the body stops being JSON. The path
//! shows 16 steps and 60 bytes of each name. Inside a name, and for the two limits, it is the object's.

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
