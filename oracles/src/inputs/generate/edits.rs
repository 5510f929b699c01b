//! Small edits of small templates in front of a large array.
//!
//! Where a decoder and the counter disagree about one byte of the template, the array turns that
//! into a visible undercount. Coverage gives a fuzzer no hint of such a place.

use std::iter::once;

use arbitrary::Unstructured;

use super::bytes::{SIGNIFICANT, before_large_array};
use super::draw::Draw;

/// What stands before and after the array. Only the first part is edited.
const TEMPLATES: &[(&str, &str)] = &[
    (r#"{"v":"#, "}"),
    (r#"["a","#, "]"),
    (r#"[0,"#, "]"),
    (r#"{"x":0,"v":"#, "}"),
    (r#"{"x":"\uabc","v":"#, "}"),
    (r#"["\\","#, "]"),
    (r#"[{"":1},"#, "]"),
    (r#""" "#, ""),
];

/// Inputs on which a decoder is known to disagree with a plain token count. They join the random
/// edits, since the next disagreement is likely to lie near one.
const KNOWN: &[(&str, &str)] = &[
    (r#"{"$serde_json::private::RawValue":""#, r#""}"#),
    (r#"{"\u0024serde_json::private::RawValue":""#, r#""}"#),
    (r#"{"x":"\u"abc","v":"#, "}"),
    (r#"{\"v":"#, "}"),
    (r#"[/*"*/"#, "]"),
    (r#"['"',"#, "]"),
    (r#"[a","#, "]"),
];

/// Every insertion, replacement and deletion of one byte, with any of the 256 values.
pub fn one_byte_edits() -> impl Iterator<Item = Vec<u8>> {
    let every_byte: Vec<u8> = (0..=u8::MAX).collect();
    TEMPLATES.iter().flat_map(move |&(front, back)| {
        let edits = edited(front.as_bytes(), 0, &every_byte).into_iter();
        edits.map(move |(_, front)| assemble(&front, back))
    })
}

/// Every pair of insertions, replacements and deletions, with the bytes of `alphabet`.
pub fn two_byte_edits(alphabet: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    TEMPLATES.iter().flat_map(move |&(front, back)| {
        let once = edited(front.as_bytes(), 0, alphabet).into_iter();
        let twice = once.flat_map(move |(end, front)| edited(&front, end, alphabet));
        twice.map(move |(_, front)| assemble(&front, back))
    })
}

/// A template with up to two edits, most of them quotes and backslashes.
pub(super) fn random_edit(source: &mut Unstructured<'_>) -> Vec<u8> {
    let templates = source.pick(&[TEMPLATES, TEMPLATES, KNOWN]);
    let (front, back) = source.pick(templates);
    let mut front = front.as_bytes().to_vec();
    for _ in 0..source.pick(&[0, 1, 1, 2]) {
        let alphabet = source.pick(&[&b"\"\\"[..], SIGNIFICANT, b"'/*#\n\0\xFFN"]);
        let byte = [source.pick(alphabet)];
        let chosen = source.below(edits(&front, 0, &byte).count());
        let edit = edits(&front, 0, &byte).nth(chosen);
        front = edit.expect("it was counted").concat();
    }
    assemble(&front, back)
}

fn assemble(front: &[u8], back: &str) -> Vec<u8> {
    let mut input = before_large_array(front);
    input.extend(back.bytes());
    input
}

/// The result of each of the [`edits`], and the offset at which the edit ends.
fn edited(bytes: &[u8], from: usize, alphabet: &[u8]) -> Vec<(usize, Vec<u8>)> {
    let apply = |edit @ [before, put, _]: [&[u8]; 3]| (before.len() + put.len(), edit.concat());
    edits(bytes, from, alphabet).map(apply).collect()
}

/// Each edit of `bytes` at or after `from`: what stands before it, what it puts, and what follows.
fn edits<'a>(
    bytes: &'a [u8],
    from: usize,
    alphabet: &'a [u8],
) -> impl Iterator<Item = [&'a [u8]; 3]> {
    (from..=bytes.len()).flat_map(move |at| {
        let (before, after) = bytes.split_at(at);
        let insertions = alphabet.chunks(1).map(move |put| [before, put, after]);
        let others = after.split_at_checked(1).map(move |(old, rest)| {
            let replacements = alphabet.chunks(1).filter(move |&put| put[0] != old[0]);
            once(&[][..])
                .chain(replacements)
                .map(move |put| [before, put, rest])
        });
        insertions.chain(others.into_iter().flatten())
    })
}
