//! The rules against the plain ones, and the Rust decoders behind them.

use jsontally_oracles::inputs::generate;
use jsontally_oracles::{hold_rules, hold_rust_agreement};

#[track_caller]
fn assert_same(input: impl AsRef<[u8]>) {
    let input = input.as_ref();
    assert_eq!(hold_rules(input), Ok(()), "{}", input.escape_ascii());
}

#[test]
fn generated_inputs_keep_the_law() {
    let inputs = generate::seeded(4).zip(generate::of_values(4));
    for input in inputs.take(4_000).flat_map(<[_; 2]>::from) {
        let verdict = hold_rust_agreement(&input);
        assert_eq!(verdict, Ok(()), "{}", input.escape_ascii());
    }
}

#[test]
fn any_byte_in_any_place_gets_the_verdict_of_the_plain_rules() {
    let body = r#" {"a\u00e9é":[-10.25e+3,true,"long enough\n\ud83d\ude00",{}],"A":null} "#;
    for at in 0..body.len() {
        let (before, after) = body.as_bytes().split_at(at);
        assert_same(before);
        (0..=u8::MAX).for_each(|byte| assert_same([before, &[byte], &after[1..]].concat()));
    }
}

#[test]
fn each_character_folds_as_in_the_plain_rules() {
    for character in char::MIN..=char::MAX {
        let cases = character.to_lowercase().chain(character.to_uppercase());
        for other in cases.filter(|&it| it != character) {
            assert_same(format!(r#"{{"{character}":0,"{other}":1}}"#));
        }
    }
}

#[test]
fn numbers_near_each_edge_get_the_verdict_of_the_plain_rules() {
    let edges = [
        "0",
        "1",
        "9007199254740991",
        "9007199254740993",
        "18446744073709552",
        "17976931348623159",
        "247",
    ];
    for (digits, zeros) in edges
        .into_iter()
        .flat_map(|it| [0, 1, 2, 32].map(|zeros| (it, zeros)))
    {
        let digits = digits.to_owned() + &"0".repeat(zeros);
        assert_same(&digits);
        for point in [1, digits.len() / 2, digits.len() - 1] {
            let number = format!("{}.{}", &digits[..point], &digits[point..]);
            assert_same(format!("-{number}"));
            let powers = (-345..-320).chain(-3..22).chain(290..312);
            powers.for_each(|power| assert_same(format!("{number}e{power}")));
        }
    }
}
