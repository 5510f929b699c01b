//! The place of a breach, as jq spells it and in printable ASCII.

use std::fmt::Write;

/// The sender chooses the names and the depth, so a path shows only this much of each.
pub(crate) const SHOWN_BYTES: usize = 60;
const SHOWN_STEPS: usize = 16;

pub(crate) enum Step<'a> {
    Element(u64),
    Member(&'a str),
}

pub(crate) fn spell<'a>(mut steps: impl Iterator<Item = Step<'a>>) -> String {
    let mut path = String::new();
    for step in steps.by_ref().take(SHOWN_STEPS) {
        // A `String` takes any text.
        let _ = match step {
            Step::Element(index) => write!(path, "[{index}]"),
            Step::Member(name) if is_a_word(name) => write!(path, ".{name}"),
            Step::Member(name) => write!(path, "[\"{}\"]", escaped(name)),
        };
    }
    let before = if path.starts_with('.') { "" } else { "." };
    let after = if steps.next().is_some() { "..." } else { "" };
    format!("{before}{path}{after}")
}

fn is_a_word(name: &str) -> bool {
    name.len() <= SHOWN_BYTES
        && name.starts_with(|it: char| !it.is_ascii_digit())
        && (name.bytes()).all(|it| it.is_ascii_alphanumeric() || it == b'_')
}

fn escaped(name: &str) -> String {
    let shown = &name[..name.floor_char_boundary(SHOWN_BYTES)];
    let units = shown.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    });
    String::from_iter(units) + if shown == name { "" } else { "..." }
}
