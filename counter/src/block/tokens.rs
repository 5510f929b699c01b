//! The strict dialect on whole words: the same rules as `scalar::tokens`.

use super::bytes::Bytes;
use super::carry::{Carry, History};
use super::strings::Strings;
use super::word::Word;

#[derive(Clone, Debug, Default)]
pub(super) struct TokenCarries {
    digit: History,
    exponent: History,
    punctuation: History,
    minus: History,
    leading_zeros: Carry,
    past_colon: Carry,
    through_value: Carry,
    past_name: Carry,
    past_member: Carry,
}

#[derive(Clone, Copy)]
pub(super) struct Tokens<W> {
    /// The bytes that count one.
    pub(super) counted: W,
    /// The closing quote of each string that can be a name.
    pub(super) name_ends: W,
}

impl TokenCarries {
    #[inline(always)]
    pub(super) fn find<W: Word>(&mut self, bytes: &Bytes<W>, strings: &Strings<W>) -> Tokens<W> {
        let len = bytes.len;
        let literals = bytes.are(b't') | bytes.are(b'f') | bytes.are(b'n');
        let unquoted = bytes.openers() | literals | self.number_starts(bytes);
        let starts = unquoted & strings.outside | strings.opening;

        let space = bytes.whitespace();
        let colons = bytes.are(b':') & strings.outside;
        let values = self.past_colon.next(colons, space, len) & strings.opening;
        let value_ends = self.through_value.next(values, strings.content, len);
        let name_ends = strings.closing & !value_ends;
        let name_colons = self.past_name.next(name_ends, space, len) & colons;
        // A member was charged at its name.
        let free = self.past_member.next(name_colons, space, len);
        Tokens {
            counted: starts & !free,
            name_ends,
        }
    }

    #[inline(always)]
    fn number_starts<W: Word>(&mut self, bytes: &Bytes<W>) -> W {
        let len = bytes.len;
        let (digits, zeros, minus) = (bytes.digits(), bytes.are(b'0'), bytes.are(b'-'));
        let after_digit = self.digit.after(digits, len);
        let exponents = bytes.are_either_case(b'e') & after_digit;
        let after_exponent = self.exponent.after(exponents, len);
        let point = bytes.are(b'.') & after_digit;
        let sign = (bytes.are(b'+') | minus) & after_exponent;
        let after_punctuation = self.punctuation.after(point | sign, len);

        let integers = digits & !(after_digit | after_exponent | after_punctuation);
        // No digit may follow a leading zero, so it starts a number, and may be a leading zero too.
        let zeros_and_next = self.leading_zeros.add(integers & zeros, zeros, len) ^ zeros;
        let after_leading_zero = zeros_and_next & digits & !integers;

        minus & !after_exponent | integers & !self.minus.after(minus, len) | after_leading_zero
    }
}
