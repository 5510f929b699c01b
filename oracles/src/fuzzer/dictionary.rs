//! The words that a decoder may know.

use libafl::mutators::str_decode;

use crate::Error;

/// The words of a dictionary in libFuzzer's format. LibAFL's own reader panics on a line that is not
/// UTF-8, and names no line in its errors.
pub fn dictionary(text: &str) -> Result<Vec<Vec<u8>>, Error> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let entries = lines.filter(|(_, it)| !it.is_empty() && !it.starts_with('#'));
    let word = |(number, line): (u64, &str)| {
        let quoted = line
            .split_once('"')
            .and_then(|(_, it)| it.strip_suffix('"'));
        let word = quoted
            .filter(|it| has_only_known_escapes(it))
            .and_then(|it| str_decode(it).ok());
        word.ok_or_else(|| {
            Error(format!(
                r#"line {number} is not a word in double quotes, with \\, \" and \xNN as its only escapes"#
            ))
        })
    };
    entries.map(word).collect()
}

/// LibAFL would read `\n` as `n`.
fn has_only_known_escapes(word: &str) -> bool {
    let is_known =
        |after: &str| after.starts_with('"') || after.starts_with('x') && after.len() >= 3;
    word.split(r"\\")
        .all(|it| it.split('\\').skip(1).all(is_known))
}

/// A constant of a decoder's code and, in case it is a regular expression, its runs of plain text.
pub(super) fn words_in(constant: &[u8]) -> Vec<Vec<u8>> {
    let (mut words, mut bytes) = (vec![constant.to_vec(), Vec::new()], constant.iter());
    while let Some(byte) = bytes.next() {
        let plain = match byte {
            b'\\' => bytes.next().filter(|it| it.is_ascii_punctuation()),
            _ => Some(byte).filter(|it| !b"^$.|?*+()[]{}".contains(it)),
        };
        let last = words.len() - 1;
        match plain {
            Some(b':') if words[last].is_empty() => {}
            Some(&byte) => words[last].push(byte),
            None => words.push(Vec::new()),
        }
    }
    words.retain(|it| it.len() > 1);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dictionary_is_read_as_libfuzzer_reads_it() {
        let words = dictionary("\u{feff}# c\r\n\r\nkw@1=\"a\\\"\\\\n\\xFF\"\r\n \"é\" ").unwrap();
        assert_eq!(words, [&b"a\"\\n\xFF"[..], "é".as_bytes()]);
        for line in [
            "word",
            "\"a",
            "\"",
            r#""\n""#,
            r#""\x4""#,
            r#""\xZZ""#,
            r#""a\""#,
        ] {
            let error = dictionary(&format!("\"a\"\n{line}")).unwrap_err();
            assert!(error.0.starts_with("line 2 "), "{line}");
        }
    }

    #[test]
    fn a_regular_expression_gives_its_plain_text() {
        let words = words_in(br"(?:nil|@load\(\w+)");
        assert_eq!(words[1..], [&b"nil"[..], b"@load("]);
    }
}
