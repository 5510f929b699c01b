//! Short inputs: every string of significant bytes, and fragments run together.

use arbitrary::Unstructured;

use super::bytes::{SIGNIFICANT, before_large_array};
use super::draw::Draw;

/// Tokens, and the start of a member.
#[rustfmt::skip]
pub(super) const TOKENS: &[&[u8]] = &[
    b"0", b"[", b"{", b"]", b"}", b",", b":", b" ", b"\"a\"", b"\"v\":", b"1", b"-1", b"true", b"false", b"null", b"1.5",
];

/// What breaks a document, and what lenient decoders accept.
#[rustfmt::skip]
pub(super) const FRAGMENTS: &[&[u8]] = &[
    b"\"", b"\\", b"\\\"", b"\\\\", b"\\u", b"\\u00", b"\\q", b"\"\\u\"abc\"", b"\"x\":", b"::", b",,", b"]]", b"}}",
    b"00", b"-", b"--", b"-0", b"+", b".", b"e", b"E", b"e-", b"1e5", b"1.", b"1.5.5", b"1e5e5", b"0x1F",
    b"t", b"f", b"n", b"tru", b"x", b"NaN", b"Infinity", b"-Infinity", b"'", b"'\"'", b"/*", b"*/", b"/*\"*/", b"//",
    b"#", b";", b"=", b"=>", b")]}'\n", b"<html>", b"\n", b"\r", b"\x0b", b"\x0c", b"\x1e", b"\x7f", b"\0",
    b"\xEF\xBB\xBF", b"\xEF\xBB", b"\xFF", b"\x80", b"\xC2", b"\xC2\xA0", b"\xC0\xA2", b"\xE0\x80\x80", b"\xE2\x80\xA8",
    b"\xED\xA0\x80", b"\xF0\x80\x80\x80", b"\xF4\x90\x80\x80", b"\"$serde_json::private::RawValue\"",
    b"{\"$serde_json::private::RawValue\":\"[0,0,0,0,0,0,0,0]\"}",
];

/// Every string of [`SIGNIFICANT`] bytes up to `max_length`, shortest first.
pub fn short_strings(max_length: u32) -> impl Iterator<Item = Vec<u8>> {
    let base = SIGNIFICANT.len();
    (0..=max_length).flat_map(move |length| {
        (0..base.pow(length)).map(move |index| {
            let digit = |place| SIGNIFICANT[index / base.pow(place) % base];
            (0..length).map(digit).collect()
        })
    })
}

/// A few tokens and fragments with nothing between them.
pub(super) fn run_together(source: &mut Unstructured<'_>) -> Vec<u8> {
    let mut bytes = source.pick(&[&b""[..], b"[", b"{"]).to_vec();
    let longest = source.pick(&[3, 3, 10]);
    for _ in 0..=source.below(longest) {
        let kind = source.pick(&[TOKENS, TOKENS, TOKENS, FRAGMENTS]);
        bytes.extend(source.pick(kind));
    }
    match source.one_in(4) {
        true => before_large_array(&bytes),
        false => bytes,
    }
}

/// A token or a fragment for each byte of `codes`. A fuzzer's first inputs are a few bytes long, too
/// short for the longer words of its dictionary.
pub(crate) fn spelled_out(codes: &[u8]) -> Vec<u8> {
    let word = |&code: &u8| {
        let kind = if code < 128 { TOKENS } else { FRAGMENTS };
        kind[usize::from(code) % kind.len()]
    };
    codes.iter().take(32).flat_map(word).copied().collect()
}
