//! The features of what lies outside strings: blanks, numbers and other words.

use crate::diff::feature::Feature::{self, *};
use crate::number::{Decimal, SAFE_DIGITS};

/// Powers of ten up to this one are doubles, so a short number times one of them rounds only once.
const EXACT_POWERS: i128 = 22;

/// Within so many powers of ten, a number needs no converting to be known for a normal double.
const NORMAL_POWERS: i128 = 300;

/// Integers with more digits pass the limit of some integer type.
const PLAIN_DIGITS: usize = 2;

/// The length of the whitespace or comment at the start of `text`, and its feature.
pub(super) fn blank(text: &[u8]) -> Option<(usize, Option<Feature>)> {
    let through = |start: usize, end: &[u8]| {
        let found = text[start..].windows(end.len()).position(|it| it == end);
        found.map_or(text.len(), |at| start + at + end.len())
    };
    Some(match text {
        [b' ', ..] => (1, None),
        [b'\t' | b'\n' | b'\r', ..] => (1, Some(Whitespace)),
        [0x00..0x20, ..] => (1, Some(OddWhitespace)),
        [0xC2, 0x85 | 0xA0, ..] => (2, Some(OddWhitespace)),
        [0xE2, 0x80, 0x80..=0x8A | 0xA8 | 0xA9, ..]
        | [0xE3, 0x80, 0x80, ..]
        | [0xEF, 0xBB, 0xBF, ..] => (3, Some(OddWhitespace)),
        [b'/', b'*', ..] => (through(2, b"*/"), Some(Comment)),
        [b'/', b'/', ..] | [b'#', ..] => (through(1, b"\n"), Some(Comment)),
        _ => return None,
    })
}

pub(super) fn word_length(text: &[u8]) -> usize {
    let ends = |&at: &usize| {
        !text[at].is_ascii_alphanumeric()
            && (b"[]{},:;=\"'".contains(&text[at]) || blank(&text[at..]).is_some())
    };
    (0..text.len()).find(ends).unwrap_or(text.len())
}

/// `None` for a small integer. Of the features that a word has, the rarest stands for all.
pub(super) fn word_feature(word: &[u8]) -> Option<Feature> {
    let Ok(word) = str::from_utf8(word) else {
        return Some(BareWord);
    };
    if let Some(decimal) = Decimal::parse(word) {
        return number_feature(word, &decimal);
    }
    let lower = word.to_ascii_lowercase();
    let unsigned = lower.strip_prefix(['+', '-']).unwrap_or(&lower);
    let is_numeric = word.parse::<f64>().is_ok();
    Some(match (&*lower, unsigned.as_bytes()) {
        ("true" | "false" | "null", _) if word == lower => Literal,
        ("true" | "false" | "null", _) => LiteralCase,
        (_, b"nan" | b"inf" | b"infinity") => NonFinite,
        (_, [b'0', b'x', ..]) => Hexadecimal,
        (_, [b'0', b'0'..=b'9', ..]) if is_numeric => LeadingZero,
        _ if is_numeric && word.starts_with('+') => PlusSign,
        _ if is_numeric => BareDot,
        (_, [] | [b'0'..=b'9' | b'.' | b'+' | b'-', ..]) => MalformedNumber,
        _ => BareWord,
    })
}

fn number_feature(word: &str, decimal: &Decimal) -> Option<Feature> {
    let is_integer = !word.contains(['.', 'e', 'E']);
    let is_in_range = decimal.magnitude().abs() < NORMAL_POWERS || decimal.nearest().is_normal();
    let unsigned = word.trim_start_matches('-');
    match is_integer {
        _ if !is_in_range => Some(OutOfRange),
        true if unsigned.len() > PLAIN_DIGITS => Some(LargeInteger),
        true => (unsigned != word).then_some(Negative),
        false if decimal.digits.len() > SAFE_DIGITS || decimal.exponent.abs() > EXACT_POWERS => {
            Some(LongFraction)
        }
        // Some decoders have limits on the length of a number, or on the digits of its exponent.
        false if word.len() > SAFE_DIGITS + 6 || decimal.digits.is_empty() && word.len() > 4 => {
            Some(LongFraction)
        }
        false => Some(Fraction),
    }
}

/// The ASCII of `input`, if that looks like UTF-16 or UTF-32.
pub(super) fn narrowed(input: &[u8]) -> Option<Vec<u8>> {
    let is_wide = matches!(
        input,
        [0xFF, 0xFE, ..]
            | [0xFE, 0xFF, ..]
            | [0, 1..=0xFF, 0, 1..=0xFF, ..]
            | [1..=0xFF, 0, 1..=0xFF, 0, ..]
            | [0, 0, 0 | 0xFE, 1..=0xFF, ..]
            | [1..=0xFF, 0, 0, 0, ..]
    );
    is_wide.then(|| {
        input
            .iter()
            .copied()
            .filter(|byte| matches!(byte, 1..0x80))
            .collect()
    })
}
