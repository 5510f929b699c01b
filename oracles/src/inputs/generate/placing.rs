//! Gaps, lengths and spellings that bring a token to the edge of a word.

use arbitrary::Unstructured;

use super::draw::Draw;

/// The widths in bytes of the words that back ends work on.
pub(super) const WORDS: &[usize] = &[64, 128, 256, 512];

/// The gap after `offset` that makes an edge fall within the next `span` bytes, or at either end.
pub(super) fn gap_to_edge(source: &mut Unstructured<'_>, offset: usize, span: usize) -> usize {
    let near_an_end = source.below(span.min(8) + 1);
    let anywhere = source.below(span + 1);
    let before_edge = source.pick(&[anywhere, near_an_end, span - near_an_end]);
    let edge = offset + before_edge;
    edge.next_multiple_of(source.pick(WORDS)) - edge
}

/// Short, or about one or two words long, so that a run can cover a whole word.
pub(super) fn run_length(source: &mut Unstructured<'_>) -> usize {
    match source.below(4) {
        0 => source.below(8),
        1 => source.below(80),
        words => source.pick(WORDS) * (words - 1) - 3 + source.below(7),
    }
}

/// Appends ASCII `text` with none, some or all of its characters as `\u` escapes.
pub(super) fn spell(source: &mut Unstructured<'_>, text: &str, bytes: &mut Vec<u8>) {
    let one = 1 << source.below(32);
    let some = source.below(1 << 31);
    let escaped = source.pick(&[0, one, some, usize::MAX]);
    let digits = source.pick(&[b"0123456789abcdef", b"0123456789ABCDEF"]);
    let digit = |value: u8| digits[usize::from(value)];
    for (index, byte) in text.bytes().enumerate() {
        match escaped >> index & 1 {
            0 => bytes.push(byte),
            _ => bytes.extend([b'\\', b'u', b'0', b'0', digit(byte >> 4), digit(byte & 15)]),
        }
    }
}
