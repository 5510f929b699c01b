//! The grammar of a number, which a chunk may cut anywhere.

use crate::runs::past_digits;

/// What the next byte of a number may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    FirstDigit,
    Integer,
    Point,
    FirstOfFraction,
    Fraction,
    E,
    ExponentSign,
    FirstOfExponent,
    Exponent,
}

pub(crate) enum End {
    Whole { has_exponent: bool },
    Cut(Part),
    Invalid,
}

/// Reads on from `at`, and leaves that at the first byte that is no part of the number.
#[inline(always)]
pub(crate) fn read(text: &[u8], at: &mut usize, mut part: Part, is_last: bool) -> End {
    use Part::*;
    // The end of the body ends a number as any other byte does.
    macro_rules! next {
        () => {
            match text.get(*at) {
                Some(&byte) => byte,
                None if is_last => b' ',
                None => return End::Cut(part),
            }
        };
    }
    macro_rules! digit {
        ($then:expr) => {{
            if !next!().is_ascii_digit() {
                return End::Invalid;
            }
            (part, *at) = ($then, *at + 1);
        }};
    }
    if part == FirstDigit {
        digit!(if text[*at] == b'0' { Point } else { Integer });
    }
    if part == Integer {
        *at = past_digits(text, *at);
        next!();
        part = Point;
    }
    if part == Point {
        (part, *at) = match next!() {
            b'.' => (FirstOfFraction, *at + 1),
            _ => (E, *at),
        };
    }
    if part == FirstOfFraction {
        digit!(Fraction);
    }
    if part == Fraction {
        *at = past_digits(text, *at);
        next!();
        part = E;
    }
    if part == E {
        if !matches!(next!(), b'e' | b'E') {
            return End::Whole {
                has_exponent: false,
            };
        }
        (part, *at) = (ExponentSign, *at + 1);
    }
    if part == ExponentSign {
        *at += usize::from(matches!(next!(), b'+' | b'-'));
        part = FirstOfExponent;
    }
    if part == FirstOfExponent {
        digit!(Exponent);
    }
    *at = past_digits(text, *at);
    next!();
    End::Whole { has_exponent: true }
}
