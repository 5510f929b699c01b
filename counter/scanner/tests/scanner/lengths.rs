//! The limits on the length of a string and of a number.

use fastrand::Rng;
use jsontally_scanner::{Backend, Dialect, Limit, Limits};

use crate::{backends, scan, seen};

/// Around every size that a back end treats in its own way.
const LENGTHS: [usize; 17] = [
    1, 2, 3, 31, 32, 61, 62, 63, 64, 65, 127, 128, 255, 256, 257, 513, 1100,
];

/// The limit that was exceeded, and the offset of the first byte over it.
fn refusal(limits: Limits, input: impl AsRef<[u8]>) -> Option<(Limit, u64)> {
    let seen = seen(limits, input);
    seen.refused.map(|(limit, _)| (limit, seen.bytes - 1))
}

fn strings(max: usize) -> Limits {
    Limits::NONE.with_max_string_bytes(max as u64)
}

fn numbers(max: usize) -> Limits {
    Limits::NONE.with_max_number_bytes(max as u64)
}

#[test]
fn a_string_passes_at_the_limit_and_not_above() {
    for len in LENGTHS {
        for indent in [0, 1, 30, 62, 63, 250, 511] {
            let input = format!(r#"{:indent$}"{}" "{1}""#, "", "7".repeat(len));
            assert_eq!(refusal(strings(len).with_max_number_bytes(0), &input), None);
            let expected = Some((Limit::String, (indent + len) as u64));
            assert_eq!(refusal(strings(len - 1), &input), expected);
        }
    }
}

#[test]
fn a_number_passes_at_the_limit_and_not_above() {
    for len in LENGTHS {
        for indent in [0, 1, 30, 62, 63, 250, 511] {
            let input = format!("{:indent$}{} {1}", "", "7".repeat(len));
            assert_eq!(refusal(numbers(len).with_max_string_bytes(0), &input), None);
            let expected = Some((Limit::Number, (indent + len - 1) as u64));
            assert_eq!(refusal(numbers(len - 1), &input), expected);
        }
    }
}

#[test]
fn a_token_that_fills_whole_words_is_refused_where_it_passes_the_limit() {
    for max in [0].into_iter().chain(LENGTHS) {
        let expected = Some((Limit::Number, max as u64));
        assert_eq!(refusal(numbers(max), "7".repeat(2048)), expected);
    }
}

#[test]
fn an_empty_word_ends_a_token() {
    for len in LENGTHS {
        let input = format!("{0:>1536}{1:512}{0:1536}", "7".repeat(len), "");
        assert_eq!(refusal(numbers(len), input), None);
    }
}

#[test]
fn a_string_is_measured_as_written_and_a_name_is_a_string() {
    for (input, len) in [(r#"["\u00e9\"\\"]"#, 10), (r#"{"é€":0}"#, 5)] {
        for &dialect in Dialect::ALL {
            assert_eq!(refusal(strings(len).with_dialect(dialect), input), None);
            let expected = Some((Limit::String, len as u64 + 1));
            assert_eq!(
                refusal(strings(len - 1).with_dialect(dialect), input),
                expected
            );
        }
    }
    assert_eq!(refusal(strings(0), r#"{"":""}"#), None);
}

#[test]
fn a_number_is_measured_with_all_its_parts() {
    for number in [
        "-0",
        "0.5",
        "-12.50e+10",
        "1E-2",
        "1e5",
        "1-2",
        "00",
        "1.5.5",
    ] {
        let (input, len) = (format!("[{number}]"), number.len());
        assert_eq!(refusal(numbers(len), &input), None);
        let expected = Some((Limit::Number, len as u64));
        assert_eq!(refusal(numbers(len - 1), &input), expected);
    }
    assert_eq!(refusal(numbers(0), "[true,false] +.e"), None);
}

#[test]
fn an_input_may_end_inside_a_token_at_the_limit() {
    assert_eq!(refusal(strings(3), "\"abc"), None);
    assert_eq!(refusal(numbers(3), "123"), None);
}

#[test]
fn past_a_hazard_every_byte_lengthens_both() {
    let input = format!("[\"abc\0\",{}]", "0,".repeat(600));
    for max in [3, 4, 70, 1000] {
        let (string, number) = (2 + max as u64, 5 + max as u64);
        assert_eq!(refusal(strings(max), &input), Some((Limit::String, string)));
        assert_eq!(refusal(numbers(max), &input), Some((Limit::Number, number)));
    }
    let lenient = numbers(4).with_dialect(Dialect::Lenient);
    assert_eq!(refusal(lenient, "[123x,0]"), Some((Limit::Number, 5)));
}

#[test]
fn a_length_is_named_after_values_and_depth_and_before_bytes() {
    let none = strings(0).with_max_number_bytes(0).with_max_bytes(0);
    let named = |limits, input| refusal(limits, input).map(|(limit, _)| limit);
    assert_eq!(named(none.with_max_values(0), "\\"), Some(Limit::Values));
    assert_eq!(named(none.with_max_depth(0), "\\"), Some(Limit::Depth));
    assert_eq!(named(none, "\\"), Some(Limit::String));
    assert_eq!(named(none, "0"), Some(Limit::Number));
}

#[test]
fn a_refusal_says_which_token_is_too_long() {
    let message = |limits: Limits| limits.check(br#"["ab",12]"#).unwrap_err().to_string();
    assert!(message(strings(1)).ends_with("limit of 1 byte in one string"));
    assert!(message(numbers(1)).ends_with("limit of 1 byte in one number"));
    assert_eq!(
        numbers(2).check(b"\\[]").unwrap_err().to_string(),
        "the input is not JSON (stray-backslash at offset 0: a backslash stands outside any \
         string), so from there every byte counts toward a number, and it passes the limit of 2 \
         bytes in one number"
    );
    assert_eq!(
        [Limit::String.name(), Limit::Number.name()],
        ["string", "number"]
    );
}

#[test]
fn one_long_token_is_found_among_others_at_the_limit() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let max = if rng.bool() {
            rng.usize(1..70)
        } else {
            rng.usize(1..700)
        };
        let (quote, limits) = rng
            .choice([("\"", strings(max)), ("", numbers(max))])
            .unwrap();
        let token = |len| format!("{quote}{}{quote},", "1".repeat(len));
        let (mut input, start) = (String::new(), rng.usize(..2000));
        while input.len() < start {
            input += &token(if rng.bool() { max } else { rng.usize(..=max) });
        }
        let over = (input.len() + quote.len() + max + 1) as u64;
        input += &(token(max + 1) + &" ".repeat(rng.usize(..600)));
        for backend in backends().filter(|&it| it != Backend::Scalar) {
            let seen = scan(backend, limits, input.as_bytes().chunks(rng.usize(1..3000)));
            assert_eq!(
                (seen.bytes, seen.refused.is_some()),
                (over, true),
                "{backend} {seed}"
            );
        }
    }
}
