//! When two spellings are the same number.
//!
//! `100`, `100.0` and `1e2` have the same decimal value. An encoder may also print one double with
//! any number of digits, as `0.1` or as `0.10000000000000001`. So a spelling that is a double,
//! correctly rounded to as many digits as it has, stands for that double. Any other stands for its
//! decimal value, which only a decoder that keeps more than a double can have built:
//! `9007199254740993` is not the double 2^53, which has the 16 digits `9007199254740992`.

/// A decimal with this many digits survives the trip through a double.
pub(crate) const SAFE_DIGITS: usize = f64::DIGITS as usize;

/// No double has more digits.
const MAX_DIGITS: usize = 767;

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
        let spells = |text: String| Decimal::parse(&text).as_ref() == Some(&decimal);
        let is_double = match decimal.digits.len() {
            0 => return Some(Self::Double(0)),
            ..=SAFE_DIGITS if double.is_normal() => true,
            // Next to a power of two, the shortest spelling is not always the closest.
            digits @ ..=MAX_DIGITS => {
                spells(format!("{double:e}")) || spells(format!("{double:.0$e}", digits - 1))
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
    /// Rust reads an exponent of over five digits wrongly, which matters only with as many zeros.
    pub(crate) fn nearest(&self) -> f64 {
        let sign = if self.is_negative { "-" } else { "" };
        let text = format!(
            "{sign}0.{}0e{}",
            self.digits,
            self.exponent + self.digits.len() as i128
        );
        text.parse().expect("it is a number")
    }

    /// Reads a number in JSON's grammar.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let are_digits = |it: &str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit());
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let magnitude = power.strip_prefix(['+', '-']).unwrap_or(power);
        let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
        if has_leading_zero || ![whole, fraction, magnitude].into_iter().all(are_digits) {
            return None;
        }
        let magnitude = magnitude.parse().unwrap_or(i128::MAX).min(i128::MAX / 2);
        let power = if power.starts_with('-') {
            -magnitude
        } else {
            magnitude
        };
        let all = [whole, fraction].concat();
        let significant = all.trim_end_matches('0');
        Some(match significant.trim_start_matches('0') {
            "" => Self::default(),
            digits => Self {
                is_negative: unsigned.len() < text.len(),
                digits: digits.to_owned(),
                exponent: power + whole.len() as i128 - significant.len() as i128,
            },
        })
    }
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
    fn other_spellings_are_no_numbers() {
        for text in [
            "", "-", "+1", "01", "1.", ".5", "1e", "1e+-2", "inf", "nan", "0x1",
        ] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }
}
