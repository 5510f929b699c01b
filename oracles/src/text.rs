//! Any bytes as printable ASCII, and other pieces of messages.

use std::fmt::Display;

const EXCERPT_BYTES: usize = 80;

/// Writes each byte outside printable ASCII as `\xNN`. Quotes and backslashes, which most findings
/// are about, stay as they are; only a backslash in front of an `x` becomes `\x5c`.
pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for (at, &byte) in bytes.iter().enumerate() {
        if matches!(byte, b' '..=b'~') && !bytes[at..].starts_with(b"\\x") {
            text.push(byte.into());
        } else {
            text.push_str(&format!("\\x{byte:02x}"));
        }
    }
    text
}

/// The start of an input, escaped, for one line of a message or a table.
pub fn excerpt(bytes: &[u8]) -> String {
    excerpt_around(bytes, 0)
}

/// Like [`excerpt`], from as far in as it takes to show the byte at `offset` and what follows.
pub(crate) fn excerpt_around(bytes: &[u8], offset: usize) -> String {
    let length = bytes.len();
    match length {
        0 => "(no bytes)".to_owned(),
        1..=EXCERPT_BYTES => escape(bytes),
        _ => {
            let start = offset
                .saturating_sub(EXCERPT_BYTES / 2)
                .min(length - EXCERPT_BYTES);
            let end = start + EXCERPT_BYTES;
            let [before, after] = [start > 0, end < length].map(|cut| if cut { "..." } else { "" });
            format!(
                "{before}{}{after} ({length} bytes)",
                escape(&bytes[start..end])
            )
        }
    }
}

/// Such as `1 value` and `2 values`, for a noun whose plural adds an `s`.
pub fn quantity(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

pub(crate) fn contains(bytes: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(bytes, part).is_some()
}

/// Where the strings, marks and words of JSON lie. On other bytes it is a guess.
pub fn tokens(text: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
    let ends_a_word = move |byte: &u8| {
        matches!(byte, b'[' | b']' | b'{' | b'}' | b',' | b':' | b'"') || is_blank(byte)
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].iter().position(|it| !is_blank(it))?;
        end = start + 1;
        if text[start] == b'"' {
            // Escapes come in runs, for which a search is too slow to start.
            while let Some(&byte) = text.get(end).filter(|&&it| it != b'"') {
                end += match byte {
                    b'\\' => 2,
                    _ if text.get(end + 4) == Some(&b'\\') => 1,
                    _ => memchr::memchr2(b'"', b'\\', &text[end..]).unwrap_or(text.len() - end),
                };
            }
            end = text.len().min(end + 1);
        } else if !ends_a_word(&text[start]) {
            end += text[end..].iter().take_while(|it| !ends_a_word(it)).count();
        }
        Some(start..end)
    })
}

/// Adds what the byte or the escape at the start of `text` stands for, and returns its length.
pub(crate) fn push_character(bytes: &mut Vec<u8>, text: &[u8]) -> Option<usize> {
    if *text.first()? != b'\\' {
        bytes.push(text[0]);
        return Some(1);
    }
    let (point, length) = unescape(text)?;
    push_code_point(bytes, point);
    Some(length)
}

/// The code point of the escape at the start of `text`, and its length. A surrogate pair is one escape.
pub(crate) fn unescape(text: &[u8]) -> Option<(u32, usize)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        (digits.iter()).try_fold(0, |unit, &digit| {
            Some(unit << 4 | char::from(digit).to_digit(16)?)
        })
    };
    let short = match *text.get(1)? {
        byte @ (b'"' | b'\\' | b'/') => byte,
        b'b' => 0x08,
        b'f' => 0x0C,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        _ => {
            return Some(match (unit(0)?, unit(6)) {
                (high @ 0xD800..0xDC00, Some(low @ 0xDC00..0xE000)) => {
                    (0x10000 + ((high & 0x3FF) << 10 | low & 0x3FF), 12)
                }
                (point, _) => (point, 6),
            });
        }
    };
    Some((short.into(), 2))
}

/// UTF-8, and the same three-byte form for a surrogate.
pub(crate) fn push_code_point(bytes: &mut Vec<u8>, point: u32) {
    match char::from_u32(point) {
        Some(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        None => bytes.extend([
            0xED,
            0x80 | (point >> 6 & 0x3F) as u8,
            0x80 | (point & 0x3F) as u8,
        ]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_and_the_text_of_its_escape_look_different() {
        assert_eq!(escape(b"\"\\u\"\x1b\n\xff"), r#""\u"\x1b\x0a\xff"#);
        assert_eq!(escape(br"\x1b"), r"\x5cx1b");
    }
}
