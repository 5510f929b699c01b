//! What an attacker would make of an honest request: one name or one value changed at a time.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Bytes, Drawn, Input, Origin};
use crate::diff::Feature::{self, *};
use crate::laws::recognise_document;
use crate::text::excerpt;
use crate::tree::Tree;

/// Each change is also made in the whole of a sample up to this size, for a decoder that requires
/// its other members. That takes quadratic time.
pub(crate) const WHOLE_BYTES: usize = 16 << 10;

const MOST_DEPTH: u64 = 64;

/// A longer value says no more about its name.
const SHORT_VALUE_BYTES: usize = 256;

const NUMBERS: &[(Feature, &str)] = &[
    (LargeInteger, "9007199254740993"),
    (LargeInteger, "-9007199254740993"),
    (LargeInteger, "2147483649"),
    (LargeInteger, "4294967297"),
    (LargeInteger, "9223372036854775809"),
    (LargeInteger, "18446744073709551617"),
    (OutOfRange, "1e400"),
    (OutOfRange, "1e-400"),
    (LongFraction, "1.00000000000000000001"),
    (Fraction, "1.5"),
    (Fraction, "1.0"),
    (Fraction, "1e2"),
    (Negative, "-1"),
    (Negative, "-0"),
];

/// What a decoder may drop or cut at, at the end of a string or a name.
const ENDINGS: &[(Feature, &[u8])] = &[
    (Nul, br"\u0000x"),
    (LoneSurrogate, br"\ud800"),
    (InvalidUtf8, b"\xff"),
    (Astral, br"\ud83d\ude00"),
    (Special, br"\uffff"),
    (RawControl, b"\n"),
];

/// How an input was made of a sample.
pub(crate) struct Variation {
    /// Such as `.params.name`.
    pub(crate) path: Arc<str>,
    pub(crate) cause: Feature,
    /// The same input without the change.
    pub(crate) honest: Bytes,
}

/// A value of a sample.
struct Place {
    path: Arc<str>,
    name: Option<Range<usize>>,
    value: Range<usize>,
    /// What stands before and after it in a document that has nothing else.
    alone: [Vec<u8>; 2],
}

/// A sample without its byte-order mark, or why it cannot be varied.
pub(crate) fn sample(drawn: Drawn) -> Drawn {
    let input = drawn?;
    let bytes = input
        .bytes
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(&input.bytes);
    match recognise_document(bytes) {
        None => Err(format!(
            "{input} cannot be varied, since it is not one JSON document in UTF-8"
        )),
        Some(held) if held.depth > MOST_DEPTH => Err(format!(
            "{input} cannot be varied, since it has more than {MOST_DEPTH} levels"
        )),
        _ => Ok(Input::file(input.to_string(), bytes.into())),
    }
}

/// Each change at each path of a [`sample`].
pub(crate) fn all(sample: &Input) -> impl Iterator<Item = Drawn> + use<> {
    let (file, bytes) = (sample.to_string(), sample.bytes.clone());
    places(&bytes).into_iter().flat_map(move |place| {
        let (name, value) = (
            place.name.clone().map(|it| &bytes[it]),
            &bytes[place.value.clone()],
        );
        let short: &[u8] = match value {
            _ if value.len() <= SHORT_VALUE_BYTES => value,
            [b'{', ..] => b"{}",
            [b'[', ..] => b"[]",
            _ => value,
        };
        let alone = (short, [&*place.alone[0], &place.alone[1]]);
        let whole = (bytes.len() <= WHOLE_BYTES).then(|| (value, place.around(&bytes)));
        let mut inputs = Vec::new();
        for (value, [before, after]) in [alone].into_iter().chain(whole) {
            let honest = Bytes::from([before, &member(name, value), after].concat());
            for (cause, changed) in changes(name, value) {
                let (path, honest) = (place.path.clone(), honest.clone());
                let origin = Origin::Varied(
                    file.clone(),
                    Variation {
                        path,
                        cause,
                        honest,
                    },
                );
                inputs.push(Ok(Input::new(origin, [before, &changed, after].concat())));
            }
        }
        inputs
    })
}

/// One of those changes, in the whole of `input`.
pub(crate) fn any(input: &[u8], random: &mut fastrand::Rng) -> Option<Vec<u8>> {
    recognise_document(input).filter(|it| it.depth <= MOST_DEPTH)?;
    let place = random.choice(places(input))?;
    let name = place.name.clone().map(|it| &input[it]);
    let (_, changed) = random.choice(changes(name, &input[place.value.clone()]))?;
    Some(place.around(input).join(&*changed))
}

impl Place {
    fn around<'a>(&self, sample: &'a [u8]) -> [&'a [u8]; 2] {
        let start = self.name.as_ref().unwrap_or(&self.value).start;
        [&sample[..start], &sample[self.value.end..]]
    }
}

/// Of values that differ only in their indices, the first of each type.
fn places(sample: &[u8]) -> Vec<Place> {
    let (tree, mut found) = (Tree::of(sample), Vec::<Place>::new());
    let mut seen = HashSet::new();
    // A node, the node of its name, its path with and without indices, and its brackets.
    let mut pending = vec![(
        0,
        None,
        String::new(),
        String::new(),
        [Vec::new(), Vec::new()],
    )];
    while let Some((node, name, path, pattern, alone)) = pending.pop() {
        let (first, before) = (tree.text(node)[0], pending.len());
        let inside = |[opener, closer]: [&[u8]; 2]| {
            let own = member(name.map(|it| tree.text(it)), opener);
            [[&*alone[0], &own].concat(), [closer, &alone[1]].concat()]
        };
        if first == b'{' {
            pending.extend(tree.names(node).map(|name| {
                let step = step_to(tree.text(name));
                let [path, pattern] = [&path, &pattern].map(|it| format!("{it}{step}"));
                (name + 1, Some(name), path, pattern, inside([b"{", b"}"]))
            }));
        } else {
            pending.extend(tree.children(node).enumerate().map(|(at, it)| {
                (
                    it,
                    None,
                    format!("{path}[{at}]"),
                    format!("{pattern}[]"),
                    inside([b"[", b"]"]),
                )
            }));
        }
        pending[before..].reverse();
        if seen.insert((pattern, if first.is_ascii_digit() { b'-' } else { first })) {
            let dot = if path.starts_with('.') { "" } else { "." };
            found.push(Place {
                path: format!("{dot}{path}").into(),
                name: name.map(|it| tree.span(it)),
                value: tree.span(node),
                alone,
            });
        }
    }
    found
}

/// As jq writes it.
fn step_to(name: &[u8]) -> String {
    let is_plain = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_';
    match content(name) {
        word @ [first, ..] if !first.is_ascii_digit() && word.iter().all(is_plain) => {
            format!(".{}", excerpt(word))
        }
        _ => format!("[{}]", excerpt(name)),
    }
}

fn member(name: Option<&[u8]>, value: &[u8]) -> Vec<u8> {
    name.map_or_else(|| value.into(), |name| [name, b":", value].concat())
}

/// What can take the place of a member or an element.
fn changes(name: Option<&[u8]>, value: &[u8]) -> Vec<(Feature, Vec<u8>)> {
    let mut all = Vec::new();
    if let Some(name) = name {
        let (own, other) = (member(Some(name), value), other_than(value));
        for (cause, twin) in twins(name) {
            let twin = |value| member(Some(&twin), value);
            let both = [
                [&*own, &twin(other)].join(&b','),
                [&*twin(other), &own].join(&b','),
            ];
            all.extend(both.map(|it| (cause, it)));
            all.push(match cause {
                RepeatedName => (cause, [&*own, &twin(b"null")].join(&b',')),
                _ => (cause, twin(value)),
            });
        }
        all.extend(escaped(name).map(|it| (Escape, member(Some(&it), value))));
    }
    let values = match value[0] {
        b'"' => Vec::from_iter(
            (endings(value).chain(escaped(value).map(|it| (Escape, it))))
                .chain([(EmptyString, b"\"\"".into())]),
        ),
        b'-' | b'0'..=b'9' => NUMBERS
            .iter()
            .map(|&(cause, it)| (cause, it.into()))
            .collect(),
        _ => Vec::new(),
    };
    all.extend(
        values
            .into_iter()
            .map(|(cause, it)| (cause, member(name, &it))),
    );
    all
}

/// The names that a decoder may take for `name`.
fn twins(name: &[u8]) -> Vec<(Feature, Vec<u8>)> {
    let mut twins = vec![(RepeatedName, name.to_vec())];
    twins.extend(escaped(name).map(|it| (RepeatedName, it)));
    let text = String::from_utf8_lossy(&Tree::of(name).content(0)).into_owned();
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    let respelled = [
        (CaseVariant, first.to_uppercase() + rest),
        (CaseVariant, text.to_uppercase()),
        (CaseVariant, text.to_lowercase()),
        (FoldedName, text.replacen(['s', 'S'], "\u{17f}", 1)),
        (FoldedName, text.replacen(['k', 'K'], "\u{212a}", 1)),
    ];
    let others = respelled.into_iter().filter(|(_, it)| *it != text);
    twins.extend(others.map(|(cause, it)| (cause, serde_json::Value::from(it).to_string().into())));
    twins.extend(endings(name).take(3));
    twins
}

fn content(string: &[u8]) -> &[u8] {
    &string[1..string.len() - 1]
}

fn endings(string: &[u8]) -> impl Iterator<Item = (Feature, Vec<u8>)> {
    (ENDINGS.iter()).map(|&(cause, it)| (cause, [b"\"", content(string), it, b"\""].concat()))
}

/// With its first character as an escape.
fn escaped(string: &[u8]) -> Option<Vec<u8>> {
    let first = content(string)
        .first()
        .filter(|it| it.is_ascii() && **it != b'\\')?;
    Some([format!("\"\\u{first:04x}").as_bytes(), &string[2..]].concat())
}

/// Of the same type, so that a typed field takes it.
fn other_than(value: &[u8]) -> &'static [u8] {
    let is_empty = || content(value).trim_ascii().is_empty();
    match value[0] {
        b'"' if value == br#""other""# => br#""another""#,
        b'"' => br#""other""#,
        b'{' if is_empty() => br#"{"other":1}"#,
        b'{' => b"{}",
        b'[' if is_empty() => b"[1]",
        b'[' if content(value).trim_ascii_start().starts_with(b"{") => b"[{}]",
        b'[' => b"[]",
        b't' => b"false",
        b'f' => b"true",
        b'7' => b"8",
        _ => b"7",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_path_is_changed_alone_and_in_the_whole_sample() {
        let text = r#"{"ask":[{"id":1},{"id":2},{"id":"x"}], "a b":null}"#;
        let inputs = Vec::from_iter(all(&Input::file("f".into(), text.into())).map(Result::unwrap));
        let mut paths = Vec::from_iter(inputs.iter().map(|it| &*it.variation().unwrap().path));
        paths.dedup();
        assert_eq!(paths, [".ask", ".ask[0].id", ".ask[2].id", r#".["a b"]"#]);
        for expected in [
            r#"{"ask":[{"id":1,"Id":7}]}"#,
            r#"{"ask":[{"id":1e400},{"id":2},{"id":"x"}], "a b":null}"#,
            r#"{"ask":[{"id":"x\u0000x"}]}"#,
            "{\"a\u{17f}k\":[{}],\"ask\":[{\"id\":1},{\"id\":2},{\"id\":\"x\"}]}",
            "{\"as\u{212a}\":[{\"id\":1},{\"id\":2},{\"id\":\"x\"}]}",
            r#"{"\u0061 b":null}"#,
        ] {
            assert!(
                inputs.iter().any(|it| *it.bytes == *expected.as_bytes()),
                "{expected}"
            );
        }
        for input in &inputs {
            let Variation { cause, honest, .. } = input.variation().unwrap();
            assert!(recognise_document(honest).is_some());
            assert_eq!(
                recognise_document(&input.bytes).is_none(),
                cause.is_beyond_json()
            );
        }
    }
}
