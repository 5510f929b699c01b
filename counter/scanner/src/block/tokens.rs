//! The strict dialect on whole words: the same rules as `scalar::tokens`.

use super::bytes::Bytes;
use super::carry::{Carry, History};
use super::pace::Pace;
use super::strings::Strings;
use super::word::Word;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TokenCarries {
    digit: History,
    exponent: History,
    punctuation: History,
    minus: History,
    leading_zero: History,
    capital_n: History,
    na: History,
    past_infinity: Carry,
    past_colon: Carry,
    past_name: Carry,
    past_lone_colon: Carry,
}

#[derive(Clone, Copy)]
pub(super) struct Tokens<W> {
    /// The bytes that count one.
    pub(super) counted: W,
    /// The colons that follow a name.
    pub(super) name_colons: W,
    /// Every byte of a number.
    pub(super) numbers: W,
}

impl TokenCarries {
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn find<W: Word>(
        &mut self,
        bytes: &Bytes<W>,
        strings: &Strings<W>,
        pace: &mut impl Pace<W>,
    ) -> Tokens<W> {
        let space = bytes.whitespace();
        // This need not wait for the strings: what it marks inside one is never used.
        let after_colon = self.past_colon.next(bytes.are(b':'), space);

        let literals = self.literals(bytes, strings.outside, pace);
        let (number_starts, numbers) = self.numbers(bytes, strings.outside, pace);
        let unquoted = bytes.openers() | literals | number_starts;
        let starts = unquoted & strings.outside | strings.opening;

        let string_or_space = strings.content | strings.closing | space;
        let after_name = (self.past_name).next(strings.opening & !after_colon, string_or_space);
        let colons = bytes.are(b':') & strings.outside;

        // A member was charged at its name. In JSON every colon follows one.
        let mut free = after_colon;
        let lone_colons = colons & !after_name;
        if pace.takes(lone_colons, self.past_lone_colon.is_pending()) {
            free = free & !self.past_lone_colon.next(lone_colons, space);
        }
        Tokens {
            counted: starts & !free,
            name_colons: colons & after_name,
            numbers: numbers & strings.outside,
        }
    }

    /// The first byte of each `true`, `false`, `null`, `NaN` and `Infinity`, if it is `outside` strings.
    ///
    /// It has to run before [`Self::numbers`], which moves `minus` on to this word.
    #[cfg_attr(not(quick_build), inline(always))]
    fn literals<W: Word>(&mut self, bytes: &Bytes<W>, outside: W, pace: &mut impl Pace<W>) -> W {
        let letters = bytes.are(b't') | bytes.are(b'f') | bytes.are(b'n');
        let capitals = bytes.high(b'N') & (bytes.low(b'N') | bytes.low(b'I')) & outside;
        let in_nan = self.capital_n.within(1) | self.na.within(1);
        if !pace.takes(capitals, in_nan | self.past_infinity.is_pending()) {
            return letters;
        }
        let (n, i) = (capitals & bytes.low(b'N'), capitals & bytes.low(b'I'));
        let after_na = self.na.after(self.capital_n.after(n) & bytes.are(b'a'));
        let after_minus = { self.minus }.after(bytes.are(b'-'));
        let in_infinity = self.past_infinity.through(i, letters | bytes.are(b'i'));
        letters & !in_infinity | n & !after_na | i & !after_minus
    }

    /// The first byte of each number, and all its bytes. Both are right only `outside` strings.
    #[cfg_attr(not(quick_build), inline(always))]
    fn numbers<W: Word>(
        &mut self,
        bytes: &Bytes<W>,
        outside: W,
        pace: &mut impl Pace<W>,
    ) -> (W, W) {
        let (digits, zeros, minus) = (bytes.digits(), bytes.are(b'0'), bytes.are(b'-'));
        let after_digit = self.digit.after(digits);
        let mut punctuation = bytes.are(b'.') & after_digit;

        let exponents = bytes.are_either_case(b'e') & after_digit & outside;
        let (mut after_exponent, mut parts) = (W::zero(), digits | minus);
        if pace.expects_exponents() || pace.takes(exponents, self.exponent.within(1)) {
            after_exponent = self.exponent.after(exponents);
            punctuation = punctuation | (bytes.are(b'+') | minus) & after_exponent;
            parts = parts | exponents;
        }
        let integers =
            digits & !(after_digit | after_exponent | self.punctuation.after(punctuation));
        let mut starts = minus & !after_exponent | integers & !self.minus.after(minus);

        // No digit may follow a leading zero, so it starts a number, and may be a leading zero too.
        let before = self.leading_zero;
        let after_leading_zero = self.leading_zero.after(integers & zeros) & digits & outside;
        if pace.takes(after_leading_zero, false) {
            let firsts = (integers | W::first_if(before.within(1))) & zeros;
            self.leading_zero = before;
            let leading_zeros = zeros & !Carry::default().add(firsts, zeros);
            starts = starts | self.leading_zero.after(leading_zeros) & digits;
        }
        (starts, parts | punctuation)
    }
}
