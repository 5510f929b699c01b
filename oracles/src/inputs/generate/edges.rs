//! Inputs that put each kind of carried state across the edges of a vector back end's words.

use arbitrary::Unstructured;

use super::document::document;
use super::draw::Draw;
use super::placing::{gap_to_edge, run_length, spell};
use super::short::{FRAGMENTS, TOKENS};
use crate::laws::recogniser::RESERVED_NAME;

/// The bytes of the widest word that a back end works on.
const WIDEST: usize = 512;

/// Tokens, long runs, escaped reserved names and stray closers, each placed across an edge.
pub fn across_edges(source: &mut Unstructured<'_>) -> Vec<u8> {
    let mut bytes = source.pick(&[&b"["[..], b"", b"[[[[{\"a\":["]).to_vec();
    for _ in 0..=source.below(5) {
        let piece = piece(source);
        if !source.one_in(4) {
            let gap = gap_to_edge(source, bytes.len(), piece.len());
            fill(source, gap, &mut bytes);
        }
        bytes.extend(piece);
        bytes.extend(source.pick(&[&b","[..], b",", b""]));
    }
    if !source.one_in(4) {
        // Without this, the last piece would lie in a tail, and tails go to the narrowest word.
        let gap = bytes.len().next_multiple_of(WIDEST) - bytes.len();
        fill(source, gap, &mut bytes);
    }
    if source.one_in(2) {
        // Depth shows only through a limit, so make the deepest point depend on all before it.
        bytes.extend(b"[".repeat(run_length(source)));
    }
    bytes
}

fn piece(source: &mut Unstructured<'_>) -> Vec<u8> {
    let mut piece = Vec::new();
    // Each entry is one choice among its options; `*` marks a unit to repeat.
    let parts: &[&[&str]] = match source.below(12) {
        0 => return (0..4).flat_map(|_| source.pick(TOKENS)).copied().collect(),
        1 => return document(source).bytes,
        2 => return [source.pick(TOKENS), source.pick(FRAGMENTS)].concat(),
        3 => {
            piece.extend(source.pick(&[&b"{\""[..], b"{\"", b"\"", b":\"", b"{\"\\\""]));
            spell(source, RESERVED_NAME, &mut piece);
            &[&["\"", "\"", "\"", "s\""], SPACE, &[":", ":", ","], VALUE]
        }
        4 | 5 => &[NAME, SPACE, &[":", ":", "::", ":,"], SPACE, VALUE, &["}"]],
        6 => &[
            &["\"", "\"a"],
            &["*\\"],
            &["\"", "\"\"", "u0041\"", "u\"", "n\""],
        ],
        7 => &[
            &["\""],
            TEXT,
            &["", "\\u0041", "\\u004", "\\\\u", "\\\""],
            &["\""],
        ],
        8 | 9 => &[NUMBER_START, &["*0", "*0", "0", "00", "*1"], NUMBER_END],
        10 => &[&["*]", "*}", "]]", "*]["], &["", "[", "*["]],
        _ => &[&["*[", "*{\"\":", "*[]", "*[[]"], VALUE, &["", "*]", "*}"]],
    };
    for options in parts {
        let option = source.pick(options);
        match option.strip_prefix('*') {
            Some(unit) => piece.extend(unit.as_bytes().repeat(run_length(source) / unit.len())),
            None => piece.extend_from_slice(option.as_bytes()),
        }
    }
    piece
}

const NAME: &[&str] = &["{\"a\"", "{\"a\"", "{\"\"", ":\"a\"", "{", "{\"a\":\"b\""];
const SPACE: &[&str] = &["", " ", "* ", "*\n\t\r "];
const VALUE: &[&str] = &["0", "\"b\"", "true", "-1", "[]", "{}", "\"b\":0"];
const TEXT: &[&str] = &["", "*a", "*[0,", "*é", "*∀", "*😀", "*\\\"", "*\\u0041"];
const NUMBER_START: &[&str] = &[
    "", "", "-", "1", "0.", "1e", "1E-", "-0e+", "1-", "true", "e-",
];
const NUMBER_END: &[&str] = &["", "1", "10", ".5", "e5", "e-0", "-", "-0", ".", "null"];

/// Appends exactly `length` bytes that are valid between the elements of an array.
fn fill(source: &mut Unstructured<'_>, length: usize, bytes: &mut Vec<u8>) {
    let unit = source.pick(&[" ", "0,", "\"a\",", "[],", "{\"a\":-1.5},", "\n"]);
    let end = bytes.len() + length;
    bytes.extend(unit.as_bytes().repeat(length / unit.len()));
    bytes.resize(end, b' ');
}
