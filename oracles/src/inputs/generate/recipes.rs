//! The inputs that each fuzz target makes of an artifact.
//!
//! Saved artifacts and corpora depend on these, so they never change. New shapes get a new target.

use arbitrary::Unstructured;

use super::cut::{near_names, nest, pair};
use super::short::spelled_out;
use super::{Draw, across_edges, before_large_array, mixed};

/// Makes one input of an artifact.
pub(crate) type Recipe = fn(&[u8]) -> Vec<u8>;

pub(crate) const DECODERS: &[Recipe] = &[
    <[u8]>::to_vec,
    spelled_out,
    before_large_array,
    |artifact| before_large_array(&[b"{\"x\":", artifact, b",\"v\":"].concat()),
    |artifact| [b"{", artifact, b"\"", &before_large_array(b""), b"\"}"].concat(),
];

pub(crate) const DOCUMENTS: &[Recipe] = &[|artifact| mixed(&mut Unstructured::new(artifact))];

pub(crate) const BACKENDS: &[Recipe] = &[
    <[u8]>::to_vec,
    across_widest_edge,
    |artifact| across_widest_edge(&spelled_out(artifact)),
    |artifact| across_edges(&mut Unstructured::new(artifact)),
];

pub(crate) const LENIENT: &[Recipe] = &[
    <[u8]>::to_vec,
    spelled_out,
    |artifact| before_large_array(&[b"[", artifact, b","].concat()),
    across_widest_edge,
];

pub(crate) const MEMORY: &[Recipe] = &[<[u8]>::to_vec, repeated];

pub(crate) const EDGES: &[Recipe] = &[
    |artifact| pair(&mut Unstructured::new(artifact)),
    |artifact| near_names(&mut Unstructured::new(artifact)),
    |artifact| nest(&mut Unstructured::new(artifact)),
];

/// `artifact` in whitespace, across offset 512: an edge of every back end's word. Its last byte
/// says where, so that a fuzzer can move it.
fn across_widest_edge(artifact: &[u8]) -> Vec<u8> {
    let (bytes, place) = artifact.split_at(artifact.len().saturating_sub(1));
    let before_edge = Unstructured::new(place).below(bytes.len().min(255) + 1);
    let mut input = vec![b' '; 512 - before_edge];
    input.extend(bytes);
    input.resize(input.len().next_multiple_of(512), b' ');
    input
}

/// `artifact` many times over, so that its cost per value outgrows a line's fixed part. Its last two
/// bytes say how and how often.
fn repeated(artifact: &[u8]) -> Vec<u8> {
    const MOST_BYTES: usize = 8 << 10;
    let (unit, choices) = artifact.split_at(artifact.len().saturating_sub(2));
    let choices = &mut Unstructured::new(choices);
    let how = choices.below(8);
    let unit = match how {
        0..4 => unit.to_vec(),
        4 | 5 => [&b"[".repeat(60), unit, &b"]".repeat(60)].concat(),
        _ => [&b"{\"\":".repeat(60), unit, &b"}".repeat(60)].concat(),
    };
    // One past a size at which a vector or a hash table is full, or anywhere.
    let full = 1 << choices.below(16);
    let times = [full + 1, full / 8 * 7 + 1, full + unit.len()][artifact.len() % 3];
    let times = times.min(MOST_BYTES / (unit.len() + 1)).max(1);
    let member = |index| [format!("\"{index:x}\":").as_bytes(), &unit].concat();
    match how {
        1 => unit.repeat(times),
        2 => [b"\"", &*unit.repeat(times), b"\""].concat(),
        3 | 5 | 7 => [
            b"{",
            &*Vec::from_iter((0..times).map(member)).join(&b','),
            b"}",
        ]
        .concat(),
        _ => [b"[", &*vec![&*unit; times].join(&b','), b"]"].concat(),
    }
}
