//! When two spellings are the same number.
//!
//! `100`, `100.0` and `1e2` have the same decimal value. An encoder may also print one double with
//! any number of digits, as `0.1` or as `0.10000000000000001`. So a spelling that is a double,
//! correctly rounded to as many digits as it has, stands for that double. Any other stands for its
//! decimal value, which only a decoder that keeps more than a double can have built:
//! `9007199254740993` is not the double 2^53, which has the 16 digits `9007199254740992`.

use std::fmt::{self, Write};

/// A decimal with this many digits survives the trip through a double.
pub(crate) const SAFE_DIGITS: usize = f64::DIGITS as usize;

/// No double has more digits.
const MAX_DIGITS: usize = 767;

/// Room for a sign, a point and an exponent.
const AROUND_DIGITS: usize = 16;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    Double(u64),
    Decimal(Decimal),
}

/// `digits` × 10^`exponent`, with no zero at either end of the digits.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Decimal {
    is_negative: bool,
    pub(crate) digits: String,
    pub(crate) exponent: i128,
}

impl Number {
    /// Reads a JSON number, `NaN`, `Infinity` or `-Infinity`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if matches!(text, "NaN" | "Infinity" | "-Infinity") {
            return Some(Self::Double(text.parse::<f64>().ok()?.to_bits()));
        }
        let decimal = Decimal::parse(text)?;
        let double = decimal.nearest();
        let spells = |spelling: fmt::Arguments| {
            let mut text = String::with_capacity(decimal.digits.len() + AROUND_DIGITS);
            text.write_fmt(spelling).is_ok() && Decimal::parse(&text).as_ref() == Some(&decimal)
        };
        let is_double = match decimal.digits.len() {
            0 => return Some(Self::Double(0)),
            ..=SAFE_DIGITS if double.is_normal() => true,
            // Next to a power of two, the shortest spelling is not always the closest.
            digits @ ..=MAX_DIGITS => {
                spells(format_args!("{double:e}"))
                    || spells(format_args!("{double:.0$e}", digits - 1))
            }
            _ => false,
        };
        Some(match is_double {
            true => Self::Double(double.to_bits()),
            false => Self::Decimal(decimal),
        })
    }
}

impl Decimal {
    /// How many digits stand before the point, or below 0 how many zeros after it.
    pub(crate) fn magnitude(&self) -> i128 {
        self.exponent + self.digits.len() as i128
    }

    /// Rust reads an exponent of over five digits wrongly, which matters only with as many zeros.
    pub(crate) fn nearest(&self) -> f64 {
        let mut text = String::with_capacity(self.digits.len() + AROUND_DIGITS);
        text += if self.is_negative { "-0." } else { "0." };
        text += &self.digits;
        text += if self.magnitude() < 0 { "0e-" } else { "0e" };
        // Any larger power is as far out of range.
        let power = self.magnitude().unsigned_abs().min(999) as u32;
        text.extend([100, 10, 1].map(|it| char::from(b'0' + (power / it % 10) as u8)));
        text.parse().expect("it is a number")
    }

    /// Reads a number in JSON's grammar.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, rest) = split_digits(unsigned)?;
        let (fraction, rest) = rest
            .strip_prefix('.')
            .map_or(Some(("", rest)), split_digits)?;
        let power = match rest.strip_prefix(['e', 'E']) {
            Some(power) => parse_power(power)?,
            None => rest.is_empty().then_some(0)?,
        };
        if whole.len() > 1 && whole.starts_with('0') {
            return None;
        }
        let mut digits = String::with_capacity(whole.len() + fraction.len());
        match whole {
            "0" => digits += fraction.trim_start_matches('0'),
            _ => digits.extend([whole, fraction]),
        }
        let zeros = digits.bytes().rev().take_while(|&it| it == b'0').count();
        digits.truncate(digits.len() - zeros);
        Some(match digits.is_empty() {
            true => Self::default(),
            false => Self {
                is_negative: unsigned.len() < text.len(),
                digits,
                exponent: power + zeros as i128 - fraction.len() as i128,
            },
        })
    }
}

/// The digits at the start of `text`, if there are any, and the rest.
fn split_digits(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| text.split_at(digits))
}

fn parse_power(text: &str) -> Option<i128> {
    let (digits, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text))?;
    let size = digits.parse().unwrap_or(i128::MAX).min(i128::MAX / 2);
    (rest.is_empty()).then_some(if text.starts_with('-') { -size } else { size })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_equal_within_a_row_and_not_across_rows() {
        let rows: &[&[&str]] = &[
            &["0", "-0", "0.0", "-0.0e7"],
            &["1", "1.0", "1e0", "10E-1", "0.1e+1"],
            &["-1"],
            &["1.0000000000000000001"],
            &["100", "1e2", "100.00"],
            &[
                "0.1",
                "0.10000000000000001",
                "0.1000000000000000055511151231257827",
            ],
            &["0.10000000149011612"],
            &[
                "9007199254740992",
                "9007199254740992.0",
                "9.007199254740992E15",
            ],
            &[
                "9007199254740993",
                "9007199254740993.0",
                "90071992547409930e-1",
            ],
            &[
                "18446744073709551616",
                "18446744073709552000",
                "1.8446744073709552e19",
            ],
            &["18446744073709551617"],
            &["1e23", "9.9999999999999992e22", "99999999999999991611392"],
            &["5.684341886080802e-14", "5.6843418860808015e-14"],
            &["5e-324", "4.9E-324", "4.9406564584124654e-324"],
            &["1e-400"],
            &["1e400", "10e399"],
            &["Infinity"],
            &["-Infinity"],
            &["NaN"],
        ];
        let all =
            || (rows.iter().enumerate()).flat_map(|(row, it)| it.iter().map(move |it| (row, it)));
        for (row, text) in all() {
            for (other_row, other) in all() {
                let equal = Number::parse(text).unwrap() == Number::parse(other).unwrap();
                assert_eq!(equal, row == other_row, "{text} and {other}");
            }
        }
    }

    #[test]
    fn a_decimal_has_its_significant_digits_and_the_nearest_double() {
        for (text, digits, exponent) in [
            ("-0.00120", "12", -4),
            ("1200", "12", 2),
            ("100.00e-3", "1", -1),
            ("10.010E+02", "1001", 0),
            ("0.000e9", "", 0),
            ("1.7976931348623159e308", "17976931348623159", 292),
            ("-2.5e-324", "25", -325),
            ("1e1001", "1", 1001),
            ("-1e-1001", "1", -1001),
        ] {
            let decimal = Decimal::parse(text).unwrap();
            assert_eq!((&*decimal.digits, decimal.exponent), (digits, exponent));
            let double = text.parse::<f64>().unwrap();
            assert_eq!(decimal.nearest().to_bits(), double.to_bits(), "{text}");
        }
    }

    #[test]
    fn other_spellings_are_no_numbers() {
        for text in [
            "", "-", "+1", "01", "1.", ".5", "1e", "1e+-2", "inf", "nan", "0x1", "1.2.3", "1e2e3",
            "1e2.0", "1.e2",
        ] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }
}
