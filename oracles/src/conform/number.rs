//! When a number is read rightly: if it is exact, or the nearest double.

use crate::Law;
use crate::number::{Decimal, Number};

/// A double that is further from the nearest than this many steps was not just rounded badly.
const ROUNDING_STEPS: u64 = 8;

/// No double needs more to be told from its neighbours.
const DOUBLE_DIGITS: usize = 17;

/// The largest integer that every double up to it is exact for.
pub(super) const SAFE_INTEGER: f64 = ((1_u64 << 53) - 1) as f64;

/// The law that is broken if the number `written` is read as the value `read`.
pub(super) fn fault(written: &[u8], read: &[u8]) -> Option<Law> {
    if read.strip_suffix(b".0") == Some(written) {
        return None;
    }
    let (written, read) = (
        String::from_utf8_lossy(written),
        String::from_utf8_lossy(read),
    );
    let exact = Decimal::parse(&written)?;
    let nearest = exact.nearest();
    let is_open = nearest.is_infinite() || is_integer(&written) && nearest.abs() > SAFE_INTEGER;
    // Some decoders hand over the digits of what no double holds.
    if is_open && read.strip_prefix('"').and_then(|it| it.strip_suffix('"')) == Some(&written) {
        return None;
    }
    let Some(decimal) = Decimal::parse(&read) else {
        let is_infinity = Number::parse(&read) == Some(Number::Double(nearest.to_bits()));
        return (!(is_infinity || nearest.is_infinite() && read == "null")).then_some(Law::Misread);
    };
    let double = decimal.nearest();
    let is_a_double = || match is_integer(&read) || decimal.digits.len() > DOUBLE_DIGITS {
        true => matches!(Number::parse(&read), Some(Number::Double(_))),
        false => true,
    };
    let is_clamped = nearest.is_infinite() && double == f64::MAX.copysign(nearest);
    if decimal == exact || is_clamped || double == nearest && double.is_finite() && is_a_double() {
        return None;
    }
    let steps = double.abs().to_bits().abs_diff(nearest.abs().to_bits());
    let is_near =
        steps <= ROUNDING_STEPS && double.signum() * nearest.signum() > 0.0 || double == nearest;
    let is_counted = is_integer(&written) && (!is_open || is_integer(&read) && !is_a_double());
    Some(if is_near && !is_counted {
        Law::Rounding
    } else {
        Law::Misread
    })
}

pub(super) fn is_integer(number: &str) -> bool {
    !number.contains(['.', 'e', 'E'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_right_if_it_is_exact_or_the_nearest_double() {
        let long = format!("1{}e-700000", "0".repeat(700_000));
        let (right, rounded, wrong) = (None, Some(Law::Rounding), Some(Law::Misread));
        for (written, read, law) in [
            ("100", "1e2", right),
            ("-0.0", "0", right),
            ("0.1", "0.10000000000000001", right),
            ("0.1", "0.1000000000000000055511151231257827", right),
            ("9007199254740993", "9007199254740992.0", right),
            ("9007199254740993", "\"9007199254740993\"", right),
            ("18446744073709551617", "18446744073709552000", right),
            ("1e-400", "0.0", right),
            ("1e400", "Infinity", right),
            ("1e400", "10e399", right),
            ("1e400", "null", right),
            ("-1e400", "-1.7976931348623157e308", right),
            (&long, "1.0", right),
            ("2.03e-21", "2.0300000000000002e-21", rounded),
            ("5e-324", "0.0", rounded),
            (
                "0.12345678901234567890123",
                "0.12345678901234567890",
                rounded,
            ),
            ("123456789012345678901234", "1.2345678901234566e23", rounded),
            (&long, "Infinity", wrong),
            ("0.1", "0.10000000149011612", wrong),
            ("1", "\"1\"", wrong),
            ("1", "-1", wrong),
            ("1.9", "1", wrong),
            ("1e400", "-Infinity", wrong),
            ("1e400", "0.0", wrong),
            ("1e300", "null", wrong),
            ("1", "NaN", wrong),
            ("9007199254740991", "9007199254740990", wrong),
            ("9007199254740992", "9007199254740993", wrong),
            ("18446744073709551617", "18446744073709551615", wrong),
            ("18446744073709551617", "1", wrong),
        ] {
            assert_eq!(
                fault(written.as_bytes(), read.as_bytes()),
                law,
                "{written:.40} as {read}"
            );
        }
    }
}
