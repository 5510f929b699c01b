//! The count as it would be if the rule had no hazards.

/// Counts tokens and charges members at their names, and trusts that reading to the end. As in a
/// vector scanner, a backslash escapes a quote whether or not it stands in a string.
///
/// It is too low on some inputs, which is its use: it shows a reviewer what each hazard prevents.
#[must_use]
pub fn count_without_hazards(input: &[u8]) -> u64 {
    let mut values = 0;
    // Whitespace aside, what lies just behind.
    let (mut name, mut colon, mut member) = (false, false, false);
    let mut rest = input;
    while let [byte, after @ ..] = rest {
        let (starts_token, next) = match (byte, after) {
            (b' ' | b'\t' | b'\n' | b'\r', _) => {
                rest = after;
                continue;
            }
            (b'"', _) => (true, after_string(after)),
            (b'N', _) => (true, after_nan(after)),
            (b'I', _) => (true, after_infinity(after)),
            (b'-' | b'0'..=b'9', _) => {
                let next = after_number(rest);
                match rest[rest.len() - next.len() - 1..] {
                    [b'-', b'I', ..] => (true, after_infinity(&next[1..])),
                    _ => (true, next),
                }
            }
            (b'\\', [b'"' | b'\\', next @ ..]) => (false, next),
            _ => (b"[{tfn".contains(byte), after),
        };
        values += u64::from(starts_token && !member);
        (name, colon, member) = (
            *byte == b'"' && !colon,
            *byte == b':',
            *byte == b':' && name,
        );
        rest = next;
    }
    values
}

fn after_string(mut rest: &[u8]) -> &[u8] {
    loop {
        rest = match rest {
            [] => return rest,
            [b'"', after @ ..] => return after,
            [b'\\', _, after @ ..] | [_, after @ ..] => after,
        };
    }
}

fn after_nan(mut rest: &[u8]) -> &[u8] {
    while let [b'a', b'N', after @ ..] = rest {
        rest = after;
    }
    rest
}

fn after_infinity(rest: &[u8]) -> &[u8] {
    let letters = rest.iter().zip(b"nfinity");
    &rest[letters.take_while(|(byte, wanted)| byte == wanted).count()..]
}

fn after_number(number: &[u8]) -> &[u8] {
    let mut rest = match number.strip_prefix(b"-").unwrap_or(number) {
        [b'0', after @ ..] => after,
        integer @ [b'1'..=b'9', ..] => after_digits(integer),
        no_digit => return no_digit,
    };
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction);
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] => {
            after_digits(exponent)
        }
        _ => rest,
    }
}

fn after_digits(bytes: &[u8]) -> &[u8] {
    &bytes[bytes
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count()..]
}

#[cfg(test)]
mod tests {
    use jsontally_scanner::Dialect::Strict;

    use super::*;
    use crate::{generate, laws};

    #[test]
    fn it_keeps_the_rule_wherever_there_is_no_hazard() {
        let mut compared = 0;
        for input in generate::seeded(0)
            .take(3000)
            .chain(generate::short_strings(3))
        {
            let mut tally = laws::tally(&input, Strict);
            if tally.hazard.is_none() {
                tally.values = count_without_hazards(&input);
                assert_eq!(
                    laws::rule(&input, Strict, tally),
                    Ok(()),
                    "{}",
                    input.escape_ascii()
                );
                compared += 1;
            }
        }
        assert!(compared > 3000);
    }
}
