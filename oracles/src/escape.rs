//! Any bytes as printable ASCII.

const EXCERPT_BYTES: usize = 80;

/// Writes each byte outside printable ASCII as `\xNN`. Quotes and backslashes, which most findings
/// are about, stay as they are; only a backslash in front of an `x` becomes `\x5c`.
#[must_use]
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
#[must_use]
pub fn excerpt(bytes: &[u8]) -> String {
    match bytes.len() {
        0 => "(no bytes)".to_owned(),
        1..=EXCERPT_BYTES => escape(bytes),
        length => format!("{}... ({length} bytes)", escape(&bytes[..EXCERPT_BYTES])),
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
