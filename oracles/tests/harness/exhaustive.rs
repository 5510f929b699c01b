//! Every input of a kind, where chance and coverage would miss the one that matters.

use std::collections::HashSet;

use jsontally_oracles::inputs::generate::{
    SIGNIFICANT, one_byte_edits, short_strings, two_byte_edits,
};
use jsontally_oracles::laws::{self, Effort};
use jsontally_scanner::Dialect;

use crate::assert_holds;

#[test]
fn short_strings_are_all_there() {
    let distinct: HashSet<_> = short_strings(2).collect();
    assert_eq!(distinct.len(), 1 + 16 + 16 * 16);
}

#[test]
fn short_strings_are_sound_and_follow_the_rule() {
    // The shortest inputs on which the two `get` oracles build something.
    let reachable = [br#"{"v":0}"#.to_vec(), b"[0,0]".to_vec()];
    assert_holds(Effort::OraclesOnly, short_strings(4).chain(reachable));
    for input in short_strings(4) {
        for &dialect in Dialect::ALL {
            let tally = laws::tally(&input, dialect);
            let result = laws::exact(&input, dialect, tally.values)
                .and_then(|()| laws::rule(&input, dialect, tally));
            assert_eq!(result, Ok(()), "on {}", input.escape_ascii());
        }
    }
}

#[test]
fn one_byte_edits_are_sound() {
    assert_holds(Effort::OraclesOnly, one_byte_edits());
}

#[test]
fn two_byte_edits_are_sound() {
    assert_holds(Effort::OraclesOnly, two_byte_edits(SIGNIFICANT));
}

#[test]
fn pieces_of_nan_and_infinity_follow_the_rule() {
    #[rustfmt::skip]
    const PIECES: [&str; 14] = [
        "N", "a", "NaN", "I", "Inf", "ini", "Infinity", "n", "f", "t", "-", "1e", " ", "\"a\":",
    ];
    let base = PIECES.len();
    for index in 0..base.pow(4) {
        let input = String::from_iter((0..4).map(|place| PIECES[index / base.pow(place) % base]));
        let tally = laws::tally(input.as_bytes(), Dialect::Strict);
        let result = laws::rule(input.as_bytes(), Dialect::Strict, tally);
        assert_eq!(result, Ok(()), "on {input}");
    }
}
