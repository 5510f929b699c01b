//! Finds the reserved member name, however it is escaped.
//!
//! All candidates in a word advance together, a character a step, so the work per word is bounded
//! however many near misses an input holds.

use super::bytes::Bytes;
use super::carry::{Carry, History};
use super::strings::Strings;
use super::word::Word;
use crate::hazard::RESERVED_NAME;

/// The length of `\u0024`.
const ESCAPE: u32 = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct ReservedCarries {
    opening: History,
    /// Present while a candidate is under way.
    matcher: Option<Matcher>,
}

#[derive(Clone, Debug, Default)]
struct Matcher {
    candidates: History,
    /// `matched[n]` marks the last byte of each spelling of the first `n + 1` characters.
    matched: [History; RESERVED_NAME.len()],
    /// No later entry of `matched` has a recent mark.
    steps_under_way: usize,
    past_name: Carry,
    zeros: History,
    high_digits: History,
    high_bits: [History; 3],
}

impl ReservedCarries {
    /// Marks the colon after each reserved name.
    #[inline(always)]
    pub(super) fn find<W: Word>(
        &mut self,
        bytes: &Bytes<W>,
        strings: &Strings<W>,
        name_ends: W,
    ) -> W {
        let first_bytes = self.opening.after(strings.opening, bytes.len);
        let candidates = first_bytes & (bytes.are(RESERVED_NAME[0]) | bytes.are(b'\\'));
        if !candidates.any() && self.matcher.is_none() {
            return W::zero();
        }
        let matcher = self.matcher.get_or_insert_default();
        let after_name = matcher.advance(bytes, strings.escapes.code_end, candidates);
        let past_name = &mut matcher.past_name;
        let next = past_name.next(after_name & name_ends, bytes.whitespace(), bytes.len);
        if matcher.is_idle() {
            self.matcher = None;
        }
        next & bytes.are(b':')
    }
}

impl Matcher {
    #[inline(always)]
    fn is_idle(&self) -> bool {
        self.steps_under_way == 0
            && !self.candidates.within(ESCAPE as usize - 1)
            && !self.past_name.is_pending()
    }

    /// Marks the byte after each complete spelling.
    #[inline(always)]
    fn advance<W: Word>(&mut self, bytes: &Bytes<W>, code_end: W, candidates: W) -> W {
        let len = bytes.len;
        let (escapes, text) = self.unescape(bytes, code_end);
        let (mut highs, mut lows) = ([W::zero(); 8], [W::zero(); 16]);
        macro_rules! tabulate {
            ($($nibble:literal)*) => {$(
                lows[$nibble] = text.low($nibble);
                lows[$nibble + 8] = text.low($nibble + 8);
                highs[$nibble] = text.high($nibble << 4);
            )*};
        }
        tabulate!(0 1 2 3 4 5 6 7);

        let mut after_plain = candidates;
        let mut after_escape = self.candidates.push(candidates, len).by(ESCAPE - 1);
        let carried = core::mem::take(&mut self.steps_under_way);
        for (step, (&character, history)) in RESERVED_NAME.iter().zip(&mut self.matched).enumerate()
        {
            let here = highs[usize::from(character >> 4 & 7)] & lows[usize::from(character & 15)];
            let matched = after_plain & here | after_escape & (escapes & here);
            if step >= carried && !matched.any() {
                return W::zero();
            }
            let trail = history.push(matched, len);
            (after_plain, after_escape) = (trail.by(1), trail.by(ESCAPE));
            if history.within(ESCAPE as usize) {
                self.steps_under_way = step + 1;
            }
        }
        after_plain
    }

    /// Marks the last byte of each escape from `\u0000` to `\u007f`, and puts its character there.
    #[inline(always)]
    fn unescape<W: Word>(&mut self, bytes: &Bytes<W>, code_end: W) -> (W, Bytes<W>) {
        let Bytes { planes, len } = *bytes;
        let [one, two, four, eight, ..] = planes;
        let zeros = self.zeros.push(bytes.are(b'0'), len);
        let after_high_digit = self.high_digits.after(bytes.high(b'0') & !eight, len);
        let letters = bytes.hex_letters();
        let prefixed = code_end & zeros.by(3) & zeros.by(2) & after_high_digit;
        let escapes = prefixed & (bytes.digits() | letters);

        // A letter's value is its low nibble plus nine.
        let character = [
            one ^ letters,
            two ^ letters & one,
            four ^ letters & one & two,
            eight | letters,
            self.high_bits[0].after(one, len),
            self.high_bits[1].after(two, len),
            self.high_bits[2].after(four, len),
            W::zero(),
        ];
        let mut text = *bytes;
        for (plane, unescaped) in text.planes.iter_mut().zip(character) {
            *plane = *plane & !escapes | unescaped & escapes;
        }
        (escapes, text)
    }
}
