//! Inputs that test a counter: valid, damaged, placed across block edges, and exhaustive.
//!
//! The random ones draw from an [`Unstructured`], so a seed, proptest and a fuzzer all drive the same code.

mod bytes;
mod cut;
mod damage;
mod document;
mod draw;
mod edges;
mod edits;
mod placing;
pub(crate) mod recipes;
mod short;
mod values;

use arbitrary::Unstructured;

pub use bytes::SIGNIFICANT;
pub(crate) use bytes::before_large_array;
use damage::damaged;
pub use document::{Document, document};
use draw::Draw;
pub use edges::across_edges;
pub use edits::{one_byte_edits, two_byte_edits};
pub use short::short_strings;
pub(crate) use short::spelled_out;
pub(crate) use values::any_value;
pub use values::of_values;

/// The endless stream of mixed inputs for `seed`. Its first thousands already hold every kind.
pub fn seeded(seed: u64) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut entropy = vec![0; 2048];
    std::iter::repeat_with(move || {
        random.fill(&mut entropy);
        mixed(&mut Unstructured::new(&entropy))
    })
}

/// One input of any kind.
fn mixed(source: &mut Unstructured<'_>) -> Vec<u8> {
    match source.below(10) {
        0..2 => document(source).bytes,
        2..5 => damaged(source),
        5..7 => edits::random_edit(source),
        7..9 => short::run_together(source),
        _ => across_edges(source),
    }
}
