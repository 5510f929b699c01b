//! The inputs that may give a comparison what it wanted.

use std::ops::Range;

use crate::decoders::{Comparison, Operand};
use crate::text::{push_code_point, tokens};

/// At how many places one operand is replaced.
const PLACES: usize = 6;

/// Guesses are made at every byte, so only in a short input.
const GUESSED_BYTES: usize = 96;

/// Where the input has what the code saw, puts what it wanted.
pub(super) fn direct(input: &[u8], Comparison { wanted, seen }: &Comparison) -> Vec<Vec<u8>> {
    let mut inputs = Vec::new();
    for (wanted, seen) in spellings(wanted).iter().zip(&spellings(seen)) {
        let (Some(wanted), Some(seen)) = (wanted, seen) else {
            continue;
        };
        let starts = (0..input.len()).filter(|&at| {
            (input[at..].get(..seen.len()))
                .is_some_and(|it| !it.is_empty() && it.eq_ignore_ascii_case(seen))
        });
        let starts = Vec::from_iter(starts);
        for &at in starts.iter().step_by(starts.len().div_ceil(PLACES).max(1)) {
            // The code may have looked past a shorter token, or the word may go on.
            let token = tokens(&input[at..]).next().map_or(0, |it| it.end);
            for length in [seen.len(), 0, token] {
                inputs.push(with(input, at..at + length, wanted));
            }
        }
        if seen.is_empty() {
            inputs.push([input, wanted].concat());
        } else if seen.len() > wanted.len() {
            // The code may have searched for it.
            for &at in starts.iter().take(1) {
                let ends = tokens(seen).map(|it| at + it.end).take(PLACES);
                inputs.extend(ends.map(|end| with(input, end..end, wanted)));
            }
        }
    }
    if let (&Operand::Number(wanted @ 1..=300), &Operand::Number(seen)) = (wanted, seen) {
        inputs.extend(resized(input, seen, wanted as usize).take(PLACES));
    }
    inputs
}

/// For code that compares not a byte of the input, but something that it computed from one.
pub(super) fn guessed(input: &[u8], comparison: &Comparison) -> Vec<Vec<u8>> {
    let Some([wanted, seen]) = as_bytes(comparison).filter(|_| input.len() <= GUESSED_BYTES) else {
        return Vec::new();
    };
    let mut inputs = Vec::new();
    for (at, &byte) in input.iter().enumerate() {
        let step = wanted.wrapping_sub(seen);
        let shifted = [byte.wrapping_add(step), byte.wrapping_sub(step)];
        for guess in shifted
            .into_iter()
            .filter(u8::is_ascii_graphic)
            .chain([byte ^ wanted ^ seen])
        {
            inputs.extend([0, 1].map(|length| with(input, at..at + length, &[guess])));
        }
    }
    inputs
}

/// Whatever the code computes, some byte at the end of a number, a word or a string satisfies it.
pub(super) fn swept(input: &[u8]) -> Vec<Vec<u8>> {
    let ends = tokens(input).filter_map(|it| match input[it.clone()] {
        [b'[' | b']' | b'{' | b'}' | b',' | b':'] | [b'"', b'v', b'"'] => None,
        [b'-' | b'0'..=b'9', ..] => Some((it.end, b'-'..=b'9')),
        [b'"', .., b'"'] => Some((it.end - 1, b' '..=b'~')),
        _ => Some((it.end, b' '..=b'~')),
    });
    let inputs = ends
        .take(3)
        // Code that reads past the end may fail before it compares anything.
        .chain(
            (!input.ends_with(b"]") && !input.ends_with(b"}"))
                .then_some((input.len(), b' '..=b'~')),
        )
        .flat_map(|(at, bytes)| bytes.map(move |it| with(input, at..at, &[it])));
    inputs.collect()
}

/// Whether the code saw a byte that the input does not have.
pub(super) fn is_computed(input: &[u8], comparison: &Comparison) -> bool {
    as_bytes(comparison).is_some_and(|[_, seen]| !input.contains(&seen))
}

fn as_bytes(Comparison { wanted, seen }: &Comparison) -> Option<[u8; 2]> {
    let byte = |operand: &Operand| match operand {
        Operand::Number(number) => u8::try_from(*number).ok(),
        Operand::Bytes(bytes) => match bytes[..] {
            [byte] => Some(byte),
            _ => str::from_utf8(bytes)
                .ok()?
                .parse::<char>()
                .ok()?
                .try_into()
                .ok(),
        },
    };
    Some([byte(wanted)?, byte(seen)?])
}

/// As bytes or a character, in decimal, and as the digits of an escape.
fn spellings(operand: &Operand) -> [Option<Vec<u8>>; 3] {
    match *operand {
        Operand::Bytes(ref bytes) => [Some(bytes.clone()), None, None],
        Operand::Number(number) => {
            let point = u32::try_from(number)
                .ok()
                .filter(|it| *it <= char::MAX.into());
            let character = point.map(|it| {
                let mut bytes = Vec::new();
                push_code_point(&mut bytes, it);
                bytes
            });
            let digits = u16::try_from(number)
                .ok()
                .map(|it| format!("{it:04x}").into());
            [character, Some(number.to_string().into()), digits]
        }
    }
}

/// The numbers may be lengths.
fn resized(input: &[u8], seen: i128, wanted: usize) -> impl Iterator<Item = Vec<u8>> {
    tokens(input).filter_map(move |token| {
        let text = match input[token.clone()] {
            [b'"', .., b'"'] => token.start + 1..token.end - 1,
            [b'[' | b']' | b'{' | b'}' | b',' | b':'] => return None,
            _ => token,
        };
        let mut resized = (text.len() as i128 == seen).then(|| input[text.clone()].to_vec())?;
        resized.resize(
            wanted,
            if resized.last().is_some_and(u8::is_ascii_digit) {
                b'1'
            } else {
                b'x'
            },
        );
        Some(with(input, text, &resized))
    })
}

pub(super) fn with(input: &[u8], old: Range<usize>, new: &[u8]) -> Vec<u8> {
    [&input[..old.start], new, &input[old.end..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_code_saw_becomes_what_it_wanted() {
        let text = |it: &str| Operand::Bytes(it.into());
        let number = Operand::Number;
        for (input, wanted, seen, expected) in [
            ("[x]", text("VOID"), text("x]"), "[VOID]"),
            ("[VO]", text("I"), text("]"), "[VOI]"),
            ("[AB]", text("nil"), text("ab"), "[nil]"),
            ("[VO", text("I"), text(""), "[VOI"),
            ("[x]", number(0xE9), number(0x78), "[é]"),
            ("[12]", number(31337), number(12), "[31337]"),
            (r#""\u00E9""#, number(0xD800), number(0xE9), r#""\ud800""#),
            (r#"{"ab":1}"#, number(4), number(2), r#"{"abxx":1}"#),
            ("[a]", number(0x51 ^ 0x1F), number(0x61 ^ 0x1F), "[Q]"),
            ("[a]", number(0x51 + 100), number(0x61 + 100), "[Qa]"),
        ] {
            let (bytes, comparison) = (input.as_bytes(), Comparison { wanted, seen });
            let inputs = [direct(bytes, &comparison), guessed(bytes, &comparison)].concat();
            assert!(inputs.contains(&expected.into()), "{input} to {expected}");
        }
    }
}
