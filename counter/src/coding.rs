//! Headers which say that a decoder will see other bytes than the counter does.

use std::vec::Vec;
use std::{error, fmt};

use http::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName, TRANSFER_ENCODING};

/// Charsets in which a byte below 0x80 is always that ASCII character and no other byte is one, in
/// lower case without `-` and `_`. The web reads the label Latin-1 as windows-1252.
const ASCII_SAFE: &[&str] = &[
    "utf8",
    "ascii",
    "usascii",
    "ansix3.41968",
    "latin1",
    "l1",
    "iso88591",
    "windows1252",
    "cp1252",
];

/// The peer chooses the name, so a message shows only this much of it.
const SHOWN_BYTES: usize = 40;

/// Why a count of a body's bytes would bound nothing.
#[derive(Debug)]
pub(crate) enum Uncountable {
    Encoding(Vec<u8>),
    Charset(Vec<u8>),
}

pub(crate) fn check(headers: &HeaderMap) -> Result<(), Uncountable> {
    // Decompression removes Content-Encoding. Of the transfer codings, hyper undoes only `chunked`.
    let transfer = items(headers, TRANSFER_ENCODING).filter(|name| !is(name, "chunked"));
    let mut encodings = items(headers, CONTENT_ENCODING).chain(transfer);
    if let Some(name) = encodings.find(|name| !is(name, "identity")) {
        return Err(Uncountable::Encoding(shown(name)));
    }
    let mut charsets = items(headers, CONTENT_TYPE).filter_map(charset);
    match charsets.find(|name| !is_ascii_safe(name)) {
        Some(name) => Err(Uncountable::Charset(shown(name))),
        None => Ok(()),
    }
}

/// Every list item and parameter of every `name` header. Parsers disagree on which of several wins
/// and on malformed quoting, so this ignores quotes and finds all that any of them could.
fn items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &[u8]> {
    let values = headers.get_all(name).into_iter();
    values
        .flat_map(|value| value.as_bytes().split(|byte| matches!(byte, b',' | b';')))
        .map(<[u8]>::trim_ascii)
        .filter(|item| !item.is_empty())
}

/// The value of a `charset` parameter, or of its extended forms such as `charset*`.
fn charset(parameter: &[u8]) -> Option<&[u8]> {
    let (name, rest) = parameter.split_at_checked("charset".len())?;
    let value = rest.splitn(2, |&byte| byte == b'=').nth(1)?.trim_ascii();
    let ([b'"', value @ .., b'"'] | value) = value;
    (is(name, "charset") && !value.is_empty()).then_some(value)
}

fn is_ascii_safe(charset: &[u8]) -> bool {
    let letters = charset.iter().filter(|byte| !matches!(byte, b'-' | b'_'));
    let letters = letters.map(u8::to_ascii_lowercase);
    let mut safe = ASCII_SAFE.iter();
    safe.any(|name| letters.clone().eq(name.bytes()))
}

fn is(item: &[u8], name: &str) -> bool {
    item.eq_ignore_ascii_case(name.as_bytes())
}

fn shown(name: &[u8]) -> Vec<u8> {
    name[..name.len().min(SHOWN_BYTES)].to_vec()
}

impl fmt::Display for Uncountable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Encoding(name) => write!(
                f,
                "the body is still in the encoding \"{}\", so its values cannot be counted",
                name.escape_ascii()
            ),
            Self::Charset(name) => write!(
                f,
                "the body is declared in the charset \"{}\", which could hide values; JSON is UTF-8",
                name.escape_ascii()
            ),
        }
    }
}

impl error::Error for Uncountable {}
