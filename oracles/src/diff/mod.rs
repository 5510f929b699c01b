//! Where two decoders read the same bytes differently.
//!
//! The cause of a difference is found by experiment. The search lists the features of the input,
//! such as a large integer or a trailing comma, and gives the decoders the input again: once with
//! every feature made plain, and once for each feature with only that one left. A feature is a
//! cause if they differ with it and agree without it.
//!
//! Each input on which two differ is also tried on the rules, from which `remedy` picks the fewest.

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
