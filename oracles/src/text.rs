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
pub(crate) fn tokens(text: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let ends_a_word = |byte: &u8| b"[]{},:\" \t\r\n".contains(byte);
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].iter().position(|it| !b" \t\r\n".contains(it))?;
        end = start + 1;
        if text[start] == b'"' {
            while let Some(&byte) = text.get(end).filter(|&&it| it != b'"') {
                end += 1 + usize::from(byte == b'\\');
            }
            end = text.len().min(end + 1);
        } else if !ends_a_word(&text[start]) {
            end += text[end..].iter().take_while(|it| !ends_a_word(it)).count();
        }
        Some(start..end)
    })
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
