//! The grammar of a header's value, from RFC 9110, section 5.6.
//!
//! The crates `mime` and `mediatype` each accept headers outside it, and refuse some inside it.

/// A parameter's name, and its value as written between the quotes, if it has any.
pub(super) type Parameter<'a> = (&'a [u8], &'a [u8]);

/// How a quoted string is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    /// A backslash escapes the next byte, and the only control byte is the tab.
    Http,
    /// Every byte up to the next quote stands for itself, as browsers write the names in a form.
    Html,
}

const TOKEN_BYTES: &[u8] =
    b"!#$%&'*+-.^_`|~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

const IS_TOKEN: [bool; 256] = {
    let (mut table, mut bytes) = ([false; 256], TOKEN_BYTES);
    while let [byte, rest @ ..] = bytes {
        table[*byte as usize] = true;
        bytes = rest;
    }
    table
};

pub(super) fn is_token(byte: u8) -> bool {
    IS_TOKEN[usize::from(byte)]
}

/// Whether `byte` may stand in a header's value.
pub(super) fn is_text(byte: u8) -> bool {
    byte == b'\t' || !byte.is_ascii_control()
}

pub(super) fn is(word: &[u8], name: &str) -> bool {
    word.eq_ignore_ascii_case(name.as_bytes())
}

/// `text` without the spaces and tabs around it.
pub(super) fn trim(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] | [rest @ .., b' ' | b'\t'] = text {
        text = rest;
    }
    text
}

/// The token at the start of `text`, and the rest.
pub(super) fn token(text: &[u8]) -> Option<(&[u8], &[u8])> {
    run(text, is_token)
}

fn run(text: &[u8], is_in_it: impl Fn(u8) -> bool) -> Option<(&[u8], &[u8])> {
    let length = text.iter().take_while(|&&byte| is_in_it(byte)).count();
    (length > 0).then(|| text.split_at(length))
}

/// The `type/subtype` at the start of `text`, and the rest.
pub(super) fn media_type(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (_, rest) = token(token(text)?.1.strip_prefix(b"/")?)?;
    Some(text.split_at(text.len() - rest.len()))
}

/// Hands `take` each parameter of `text`. It is `None` if `text` holds anything else.
pub(super) fn parameters<'a>(
    mut text: &'a [u8],
    quoting: Quoting,
    mut take: impl FnMut(Parameter<'a>),
) -> Option<()> {
    while !text.is_empty() {
        text = trim(trim(text).strip_prefix(b";")?);
        if let Some((name, rest)) = token(text) {
            let value;
            (value, text) = match rest.strip_prefix(b"=")? {
                [b'"', rest @ ..] => quoted(rest, quoting)?,
                // Browsers give a recording the type `video/webm;codecs=vp8,opus`.
                rest if is(name, "codecs") => run(rest, |byte| is_token(byte) || byte == b',')?,
                rest => token(rest)?,
            };
            take((name, value));
        }
    }
    Some(())
}

/// What stands before the closing quote, and what follows it.
fn quoted(text: &[u8], quoting: Quoting) -> Option<(&[u8], &[u8])> {
    let mut is_escaped = false;
    let length = text.iter().position(|&byte| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = quoting == Quoting::Http && byte == b'\\' && !is_escaped;
        ends
    })?;
    let content = &text[..length];
    let is_allowed = quoting == Quoting::Html || content.iter().all(|&byte| is_text(byte));
    is_allowed.then(|| (content, &text[length + 1..]))
}
