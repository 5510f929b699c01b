//! Inputs that meet the edge of a word, or of the lenient dialect's stack, where it matters most.

use arbitrary::Unstructured;

use super::draw::Draw;
use super::placing::{WORDS, spell};
use super::short::{FRAGMENTS, TOKENS};
use crate::laws::recogniser::RESERVED_NAME;
use crate::laws::reference::LENIENT_LEVELS;

/// What may stand between the two parts of a name. An unfinished escape takes its last digits from the name.
const JOINTS: &[&str] = &[
    r"\u00", r"\u0", r"\u", r"\", r"\\", r"\n", "x", "é", "\":0,\"",
];

/// Two tokens or fragments after a valid start, with an edge between them or within one.
pub(super) fn pair(source: &mut Unstructured<'_>) -> Vec<u8> {
    let (front, back, kinds) = source.pick(&[
        ("[", "]", [TOKENS, TOKENS, FRAGMENTS]),
        ("[\"", "\"]", [FRAGMENTS, FRAGMENTS, TOKENS]),
        ("{\"a\":", "}", [TOKENS, TOKENS, FRAGMENTS]),
    ]);
    let [first, second] = [(); 2].map(|()| {
        let kind = source.pick(&kinds);
        source.pick(kind)
    });
    let anywhere = source.below(first.len() + second.len() + 1);
    let before_edge = front.len() + source.pick(&[first.len(), anywhere]);
    let spaces = b" ".repeat(before_edge.next_multiple_of(source.pick(WORDS)) - before_edge);
    [&spaces, front.as_bytes(), first, second, back.as_bytes()].concat()
}

/// Arrays and one object, nested about as deep as a part of the stack or all of it holds.
pub(super) fn nest(source: &mut Unstructured<'_>) -> Vec<u8> {
    let about = match source.one_in(16) {
        true => LENIENT_LEVELS,
        false => source.pick(&[32, 64, 96]),
    };
    let arrays = about - 3 + source.below(6);
    let outside = source.below(arrays + 1);
    let [outer, inner] = [outside, arrays - outside].map(|it| [b"[".repeat(it), b"]".repeat(it)]);
    [
        &outer[0],
        &b"{\"\":"[..],
        &inner[0],
        b"0",
        &inner[1],
        b",\"\":0}",
        &outer[1],
    ]
    .concat()
}

/// An object with a name that is spliced from a start and an end of the reserved name, so that a part
/// is left out, repeated or interrupted, or none is.
pub(super) fn near_names(source: &mut Unstructured<'_>) -> Vec<u8> {
    let anywhere = RESERVED_NAME.len() + 1;
    // The first few characters decide whether the rest is looked at.
    let ends = source.pick(&[anywhere, 5]);
    let (end, elsewhere) = (source.below(ends), source.below(anywhere));
    // A matcher is likeliest to lose its place at a character that the name holds more than once.
    let name = RESERVED_NAME.as_bytes();
    let alike = (elsewhere..anywhere)
        .chain(0..elsewhere)
        .find(|&at| name.get(at) == name.get(end));
    let start = source.pick(&[alike.unwrap_or(end), elsewhere, end]);
    let has_decoy = !source.one_in(3);
    let joint = if source.one_in(2) {
        source.pick(JOINTS)
    } else {
        ""
    };
    let has_escapes = source.one_in(4);
    let word = source.pick(WORDS);
    let slip = if source.one_in(4) {
        source.below(word)
    } else {
        0
    };

    let mut bytes = b"{".to_vec();
    if has_decoy {
        // It ends a word as the second part wants to be preceded, so stale state would join the two.
        let mut decoy = name[..start].to_vec();
        if let Some(spoilt) = decoy.iter_mut().nth_back(1 + source.below(start + 1)) {
            *spoilt = b'x';
        }
        open_name(&decoy, word, &mut bytes);
        bytes.extend(b"\":0,");
    }
    let mut part = |text: &str| {
        let mut spelled = Vec::new();
        match has_escapes {
            true => spell(source, text, &mut spelled),
            false => spelled.extend_from_slice(text.as_bytes()),
        }
        spelled
    };
    open_name(&part(&RESERVED_NAME[..end]), word, &mut bytes);
    bytes.extend_from_slice(joint.as_bytes());
    bytes.extend(part(&RESERVED_NAME[start..]));
    bytes.extend(br#"":"[0,0,0,0]"}"#);
    [b" ".repeat(slip), bytes].concat()
}

/// Appends whitespace, a quote and `text`, so that the last byte ends a word.
fn open_name(text: &[u8], word: usize, bytes: &mut Vec<u8>) {
    let edge = (bytes.len() + 1 + text.len()).next_multiple_of(word);
    bytes.resize(edge - text.len() - 1, b' ');
    bytes.push(b'"');
    bytes.extend_from_slice(text);
}
