//! Where two decoders read the same bytes differently.
//!
//! The cause of a difference is found by experiment. The search lists the features of the input,
//! such as a large integer or a trailing comma, and gives the decoders the input again: once with
//! every feature made plain, and once for each feature with only that one left. A feature is a
//! cause if they differ with it and agree without it.
//!
//! Each input on which two differ is also tried on the rules, from which `remedy` picks the fewest.
//!
//! | the two decoders differ | the cause is |
//! | --- | --- |
//! | with every feature made plain | "plain JSON". The kind comes from how the two values differ |
//! | with one feature, but not without it | that feature |
//! | only on the original input | "several things together" |
//! | in a new process only after other inputs | "an input that was read before" |
//!
//! The cause decides the kind: to cut strings at U+0000 is a `string` difference, although it can also
//! make two names collide. A narrow cause is left out for a pair that has a broader one.

mod causes;
mod confirm;
mod feature;
mod grounds;
mod judge;
mod readings;
mod remedy;
mod rewrite;
mod search;
mod sizes;
mod value;
mod varied;

pub(crate) use feature::{Feature, Features};
pub use judge::diff;
pub(crate) use readings::Readings;
pub(crate) use rewrite::{keeping, survey};
pub(crate) use value::{WANTED, are_alike, check_value, first_difference};
