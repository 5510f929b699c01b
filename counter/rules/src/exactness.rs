//! The rule `inexact-number`.

use crate::runs::past_digits;

/// cJSON reads no more than 63, and hundreds of zeros mislead several others.
pub(crate) const MOST_BYTES: usize = 50;

/// No double needs more. Past them decoders take a slow path, where they have their faults.
const MOST_DIGITS: usize = 17;

/// RapidJSON rejects a larger one even after a zero.
const MOST_EXPONENT: i64 = f64::MAX_10_EXP as i64;

/// 2^53 − 1 has one more.
const SAFE_DIGITS: usize = 15;
const LARGEST_SAFE: u64 = (1 << 53) - 1;

/// A number just past the largest double rounds to it, but overflows in serde_json and RapidJSON.
const DIGITS_OF_THE_LARGEST: u64 = 17_976_931_348_623_157;

/// Why decoders may read `number` differently. If it is too long, its start is enough.
#[inline(always)]
pub(crate) fn flaw(number: &str, has_exponent: bool) -> Option<&'static str> {
    let unsigned = number.strip_prefix('-').unwrap_or(number);
    let has_an_early_point = || past_digits(unsigned.as_bytes(), 0) <= SAFE_DIGITS;
    match unsigned.len() {
        0..=SAFE_DIGITS if !has_exponent => None,
        length if !has_exponent && length <= MOST_DIGITS + 1 && has_an_early_point() => None,
        _ => flaw_of_any(number),
    }
}

fn flaw_of_any(number: &str) -> Option<&'static str> {
    if number.len() > MOST_BYTES {
        return Some("the number has more than 50 bytes");
    }
    let (mut digits, mut significand, mut scale) = (0, 0_u64, 0_i64);
    let (mut rest, mut is_integer) = (number.bytes(), true);
    while let Some(byte) = rest.next() {
        match byte {
            b'-' => {}
            b'.' => is_integer = false,
            b'e' | b'E' => {
                let text = &number[number.len() - rest.len()..];
                let endless = if text.starts_with('-') {
                    i32::MIN
                } else {
                    i32::MAX
                };
                let exponent = i64::from(text.parse().unwrap_or(endless));
                if exponent > MOST_EXPONENT {
                    return Some("the exponent is too large for a double");
                }
                scale += exponent;
                is_integer = false;
                break;
            }
            _ => {
                digits += usize::from(digits > 0 || byte != b'0');
                significand = (significand.saturating_mul(10)).saturating_add((byte - b'0').into());
                scale -= i64::from(!is_integer);
            }
        }
    }
    if is_integer {
        return (significand > LARGEST_SAFE).then_some("the integer is past 2^53 - 1");
    }
    if digits > MOST_DIGITS {
        return Some("the number has more than 17 significant digits");
    }
    // Only numbers with these counts of digits before the point need converting.
    if digits == 0 || matches!(digits as i64 + scale, -322..=15 | 21..=308) {
        return None;
    }
    let double = number.parse::<f64>().ok()?.abs();
    let is_past_largest = double == f64::MAX && significand > DIGITS_OF_THE_LARGEST;
    if double == 0.0 || double.is_infinite() || is_past_largest {
        return Some("the number is too small or too large for a double");
    }
    // In this range a 64-bit integer holds what a double does not.
    let is_past_safe = double > LARGEST_SAFE as f64 && double <= u64::MAX as f64;
    let scaled = |value: u128, power: i64| value * 10_u128.pow(power.max(0) as u32);
    (is_past_safe && scaled(significand.into(), scale) != scaled(double as u128, -scale))
        .then_some("the number is past 2^53 - 1, and no double holds it")
}
