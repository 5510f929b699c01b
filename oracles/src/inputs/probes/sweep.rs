//! Each byte and each pair of bytes, in each role that an extension of JSON could give it.

use super::role::{Probe, Role, in_a_member};
use crate::inputs::generate;

type Template = fn(&[u8]) -> Probe;

const ROLES: &[Template] = &[
    Probe::value,
    |token| Probe::quote(token, token),
    |token| Probe::comment(token, &mirrored(token)),
    Probe::separator,
];

/// Where one byte could end a string, or hide the quote that does.
const IN_STRINGS: &[Template] = &[
    |byte| string(Role::Escape, byte, &[byte, b"\"\""]),
    |byte| string(Role::Escape, byte, &[byte, b"\"a\""]),
    |byte| string(Role::Escape, byte, &[byte, b"\\\""]),
    |byte| string(Role::Closer, byte, &[byte]),
    |byte| string(Role::None, byte, &[b"\\", byte, b"\"\""]),
    |byte| string(Role::None, byte, &[b"\\", byte, b"\"a\""]),
];

const FOR_ONE_BYTE: &[Template] = &[
    |byte| Probe::quote(byte, &mirrored(byte)),
    |byte| Probe::comment(byte, byte),
    |byte| {
        Probe::new(
            Role::Space,
            byte,
            in_a_member(&[b"[", byte, b"[],[]", byte, b"]"]),
            4,
        )
    },
    |byte| Probe::hiding(Role::None, byte, [byte, b"\"\n{\"v\":[0,0,0]}"].concat(), 0),
    |byte| {
        Probe::hiding(
            Role::None,
            byte,
            [b"{", byte, b"\"", byte, b":[0,0,0]}"].concat(),
            0,
        )
    },
];

/// The other ways in which two marks are closed: `<<` by `>>`, `%{` by `%}`, `@*` by `@*`, `%(` by `)`.
const FOR_PUNCTUATION: &[Template] = &[
    |pair| Probe::quote(pair, &mirrored(pair)),
    |pair| Probe::quote(pair, &mirrored(&pair[1..])),
    |pair| Probe::quote(pair, &pair[..1]),
    |pair| Probe::comment(pair, pair),
    |pair| Probe::comment(pair, &[&pair[..1], &mirrored(&pair[1..])].concat()),
    |pair| Probe::comment(&pair[..1], &pair[1..]),
];

pub(super) fn bytes() -> impl Iterator<Item = Probe> {
    let bytes = (0..=u8::MAX).map(|byte| [byte]).collect();
    in_each(bytes, [ROLES, IN_STRINGS, FOR_ONE_BYTE].concat())
}

/// Tokens with nothing between them, such as `00`, which a stream reads as two values; and a name
/// where a value belongs.
pub(super) fn run_together() -> impl Iterator<Item = Probe> {
    let names = [&br#""a":"#[..], br#"["a":"#].map(Vec::from);
    generate::short_strings(2).chain(names).map(Probe::plain)
}

pub(super) fn pairs() -> impl Iterator<Item = Probe> {
    let pairs: Vec<_> = (0..=u16::MAX).map(u16::to_be_bytes).collect();
    let marks = pairs
        .iter()
        .filter(|it| it.iter().all(u8::is_ascii_punctuation));
    let marks = in_each(marks.copied().collect(), FOR_PUNCTUATION.to_vec());
    let edits = generate::one_byte_edits().map(Probe::plain);
    marks.chain(in_each(pairs, ROLES.to_vec())).chain(edits)
}

fn in_each<const N: usize>(
    tokens: Vec<[u8; N]>,
    templates: Vec<Template>,
) -> impl Iterator<Item = Probe> {
    (0..tokens.len() * templates.len())
        .map(move |at| templates[at % templates.len()](&tokens[at / templates.len()]))
}

fn string(role: Role, byte: &[u8], content: &[&[u8]]) -> Probe {
    let input = in_a_member(&[b"[\"", &content.concat(), b",0,0,0]"]);
    Probe::hiding(role, byte, input, 6)
}

fn mirrored(token: &[u8]) -> Vec<u8> {
    let facing = |byte: &u8| match byte {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        b'<' => b'>',
        other => *other,
    };
    token.iter().rev().map(facing).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_byte_and_pair_is_tried_in_every_role() {
        let tried: HashSet<_> = bytes()
            .chain(pairs())
            .map(|it| (it.purpose.role, it.purpose.token))
            .collect();
        for role in [Role::Value, Role::Quote, Role::Comment, Role::Separator] {
            let tokens = tried.iter().filter(|it| it.0 == role).count();
            assert_eq!(tokens, 256 + 256 * 256, "{role:?}");
        }
    }
}
