//! The words that a decoder may know.

use fastrand::Rng;
use libafl::mutators::str_decode;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::Error;

/// How many texts are made of one regular expression, and how long they may get.
const MATCHES: usize = 8;
const LONGEST_MATCH: usize = 64;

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

/// A constant of a decoder's code and, in case it is a regular expression, some texts that match it.
pub(super) fn words_in(constant: &[u8]) -> Vec<Vec<u8>> {
    let mut parser = ParserBuilder::new().unicode(false).utf8(false).build();
    // The parser has no lookahead. What is looked for has to be there, and what is not need not be.
    let pattern = String::from_utf8_lossy(constant)
        .replace("(?=", "(?:")
        .replace("(?!", "(?:|");
    let (mut words, mut random) = (vec![constant.to_vec()], Rng::with_seed(0));
    if let Ok(pattern) = parser.parse(&pattern) {
        words.resize(1 + MATCHES, Vec::new());
        (words[1..].iter_mut()).for_each(|it| push_a_match(it, &pattern, &mut random));
    }
    words.retain(|it| it.len() > 1);
    words
}

fn push_a_match(text: &mut Vec<u8>, pattern: &Hir, random: &mut Rng) {
    let parts = match pattern.kind() {
        _ if text.len() > LONGEST_MATCH => return,
        HirKind::Literal(literal) => return text.extend(&literal.0),
        HirKind::Class(Class::Bytes(class)) => {
            let bytes = || class.iter().flat_map(|it| it.start()..=it.end());
            let plain = Vec::from_iter(bytes().filter(u8::is_ascii_alphanumeric));
            return text.extend(
                random
                    .choice(plain)
                    .or_else(|| random.choice(Vec::from_iter(bytes()))),
            );
        }
        HirKind::Alternation(all) => Vec::from_iter(random.choice(all)),
        HirKind::Repetition(it) => {
            let times =
                random.u32(it.min..=it.max.unwrap_or(u32::MAX).min(it.min.saturating_add(3)));
            vec![&*it.sub; times.min(8) as usize]
        }
        other => other.subs().iter().collect(),
    };
    parts
        .into_iter()
        .for_each(|it| push_a_match(text, it, random));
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
    fn a_regular_expression_gives_texts_that_match_it() {
        let words = words_in(br"^(?:nil|@load\([7]{2}\))(?=;)");
        let texts = std::collections::BTreeSet::from_iter(words[1..].iter().map(Vec::as_slice));
        assert_eq!(texts, [&b"nil;"[..], b"@load(77);"].into());
    }
}
