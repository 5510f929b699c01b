//! Numbers in every spelling, at each edge of the integer and float types, and between doubles.

const RANDOM: usize = 2000;

/// The shortest come first in each family, so that they are the ones to show a fault.
pub(super) fn all() -> Vec<String> {
    let unsigned = (spellings().chain(integers()).chain(decimals()))
        .chain(doubles().map(|it| format!("{it:e}")))
        .chain(halfway())
        .chain(random());
    // Each family has both signs, and the first two have them for every number.
    let signed = (spellings().chain(integers()))
        .chain(halfway().step_by(7))
        .chain(random().step_by(7));
    unsigned.chain(signed.map(|it| format!("-{it}"))).collect()
}

fn spellings() -> impl Iterator<Item = String> {
    const EXPONENTS: [&str; 11] = [
        "", "e0", "e1", "E1", "e+1", "E+2", "e-1", "E-2", "e01", "e+00", "e-01",
    ];
    ["0", "1", "20"].into_iter().flat_map(|whole| {
        let fractions = ["", ".0", ".5", ".25", ".01", ".50"].into_iter();
        fractions.flat_map(move |fraction| {
            EXPONENTS.map(|exponent| [whole, fraction, exponent].concat())
        })
    })
}

/// The scales have these as plain integers, one at a time.
fn integers() -> impl Iterator<Item = String> {
    let edges = [
        7, 8, 15, 16, 24, 31, 32, 52, 53, 54, 62, 63, 64, 65, 96, 127,
    ]
    .map(|bits| 1_u128 << bits);
    let near = edges
        .into_iter()
        .flat_map(|it| it - 3..=it + 3)
        .chain([u128::MAX]);
    near.flat_map(|it| ["", ".0", ".5", "e0", "0e-1"].map(|tail| format!("{it}{tail}")))
}

fn decimals() -> impl Iterator<Item = String> {
    let mut exponents = Vec::from_iter(-326..=307_i32);
    exponents.sort_by_key(|it| it.abs());
    (exponents.into_iter())
        .flat_map(|it| ["2.03", "5", "9.999999999999999"].map(|digits| format!("{digits}e{it}")))
}

/// Each power of two and its neighbours, which takes in the subnormals and both ends of `f32`.
fn doubles() -> impl Iterator<Item = f64> {
    let powers = std::iter::successors(Some(f64::from_bits(1)), |it| {
        Some(it * 2.0).filter(|it| it.is_finite())
    });
    let of_f32 = [f32::MAX, f32::MIN_POSITIVE, f32::EPSILON, 0.1].map(f64::from);
    (powers
        .chain(of_f32)
        .flat_map(|it| [it.next_down(), it, it.next_up()]))
    .chain([f64::MAX])
}

/// The exact middle between two doubles, which goes to the even one, and a hair to either side.
fn halfway() -> impl Iterator<Item = String> {
    const MANTISSA: u64 = 1 << 52;
    let exponents = (-12..=20).chain((-1074..=971).step_by(93));
    let normal = exponents
        .flat_map(|it| [MANTISSA, MANTISSA + 1, 2 * MANTISSA - 2].map(|mantissa| (mantissa, it)));
    let subnormal = [0, 1, 2, MANTISSA - 1].map(|it| (it, -1074));
    normal
        .chain(subnormal)
        .flat_map(|(mantissa, exponent): (u64, i32)| {
            // 2^-n is 5^n / 10^n.
            let (factor, power) = if exponent > 0 {
                (2, 0)
            } else {
                (5, exponent - 1)
            };
            let mut digits = Vec::from_iter(
                (2 * mantissa + 1)
                    .to_string()
                    .bytes()
                    .rev()
                    .map(|it| it - b'0'),
            );
            for _ in 0..(exponent - 1).abs() {
                let mut carry = 0;
                for digit in &mut digits {
                    carry += *digit * factor;
                    (*digit, carry) = (carry % 10, carry / 10);
                }
                digits.extend((carry > 0).then_some(carry));
            }
            let power = power + digits.len() as i32;
            let digits = String::from_iter(digits.iter().rev().map(|it| char::from(b'0' + it)));
            let digits = digits.trim_end_matches('0');
            let (head, last) = digits.split_at(digits.len() - 1);
            let below = format!("{head}{}9", char::from(last.as_bytes()[0] - 1));
            [digits.into(), format!("{digits}1"), below].map(|it| format!("0.{it}e{power}"))
        })
}

fn random() -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(0);
    (0..RANDOM).map(move |at| {
        let digits = String::from_iter((0..1 + at * 24 / RANDOM).map(|_| random.char('1'..='9')));
        let (whole, fraction) = digits.split_at(random.usize(1..=digits.len()));
        match at % 3 {
            0 => digits,
            1 => format!("{whole}.{fraction}1"),
            _ => format!("{whole}.{fraction}1e{}", random.i32(-300..280)),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_halfway_number_parts_two_doubles_that_are_neighbours() {
        for three in Vec::from_iter(halfway().map(|it| it.parse::<f64>().unwrap())).chunks(3) {
            let (middle, above, below) = (three[0], three[1], three[2]);
            // Where the middle has few digits, a hair is a long way.
            assert!(
                below < above && (below..=above).contains(&middle),
                "{three:?}"
            );
            assert_eq!(middle.to_bits() % 2, 0, "{three:?}");
        }
    }
}
