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

/// Each step waits for the one before, so the name is matched as two halves side by side. They
/// share its only `p`: a tail that ends before the next `p` began at this one.
const SPLIT: usize = 13;

#[derive(Clone, Debug, Default)]
pub(super) struct ReservedCarries {
    opening: History,
    is_under_way: bool,
    /// Most inputs never need one, and a short input would notice setting it up.
    matcher: Option<Matcher>,
}

#[derive(Clone, Debug, Default)]
struct Matcher {
    /// `head[n]` marks the last byte of each spelling of the first `n + 1` characters.
    head: [History; SPLIT + 1],
    /// The same from the `p` on, for every `p` in the input.
    tail: [History; RESERVED_NAME.len() - SPLIT],
    /// The union of `head`, and of all but its first three.
    any_step: History,
    later_step: History,
    head_to_tail: Carry,
    past_name: Carry,
    high_digits: History,
    high_bits: [History; 3],
}

impl ReservedCarries {
    /// Marks the last byte of each `$` that begins a string.
    #[inline(always)]
    pub(super) fn dollars<W: Word>(&mut self, bytes: &Bytes<W>, strings: &Strings<W>) -> W {
        let opening = self.opening.push(strings.opening);
        opening.by(1) & bytes.are(b'$') | opening.by(ESCAPE) & strings.escapes.dollar
    }

    /// Whether a candidate of an earlier word reaches into the next.
    #[inline(always)]
    pub(super) fn is_under_way(&self) -> bool {
        self.is_under_way
    }

    /// Marks what follows each string that spells the reserved name, whitespace aside.
    #[inline(always)]
    pub(super) fn find<W: Word>(&mut self, bytes: &Bytes<W>, short_code_end: W, dollars: W) -> W {
        if !(dollars.any() | self.is_under_way) {
            return W::zero();
        }
        let matcher = self.matcher.get_or_insert_default();
        let closing = matcher.advance(bytes, short_code_end, dollars);
        let mut next = W::zero();
        if closing.any() | matcher.past_name.is_pending() {
            next = matcher.past_name.next(closing, bytes.whitespace());
        }
        self.is_under_way = matcher.any_step.within(ESCAPE as usize)
            | matcher.head_to_tail.is_pending()
            | matcher.past_name.is_pending();
        next
    }
}

impl Matcher {
    /// Marks the quote after each complete spelling.
    #[inline(always)]
    fn advance<W: Word>(&mut self, bytes: &Bytes<W>, short_code_end: W, dollars: W) -> W {
        let (escapes, text) = self.unescape(bytes, short_code_end);
        macro_rules! step {
            ($trail:ident, $history:expr, $index:expr) => {{
                let here = text.are(RESERVED_NAME[$index]);
                let matched = ($trail.by(1) | $trail.by(ESCAPE) & escapes) & here;
                $trail = $history.push(matched);
                matched
            }};
        }
        let mut head = self.head[0].push(dollars);
        let early_steps = dollars | step!(head, self.head[1], 1) | step!(head, self.head[2], 2);
        let is_carried = self.later_step.within(ESCAPE as usize) | self.head_to_tail.is_pending();
        if !((head.by(1) | head.by(ESCAPE)).any() | is_carried) {
            // `$ref`, `$id` and `$schema` end here.
            self.any_step.push(early_steps);
            return W::zero();
        }

        let splits = text.are(RESERVED_NAME[SPLIT]);
        let mut tail = self.tail[0].push(splits);
        let mut later_steps = W::zero();
        macro_rules! steps {
            ($($head:literal $tail:literal,)* then $($rest:literal)*) => {
                $(later_steps = later_steps | step!(head, self.head[$head], $head);
                step!(tail, self.tail[$tail], SPLIT + $tail);)*
                $(step!(tail, self.tail[$rest], SPLIT + $rest);)*
            };
        }
        steps!(3 1, 4 2, 5 3, 6 4, 7 5, 8 6, 9 7, 10 8, 11 9, 12 10, 13 11, then 12 13 14 15 16);
        self.later_step.push(later_steps);
        self.any_step.push(early_steps | later_steps);

        let quotes = bytes.are(b'"');
        let stops = self
            .head_to_tail
            .next(head.word, !(splits | quotes | tail.by(1)));
        stops & quotes & tail.by(1)
    }

    /// Marks the last byte of each escape from `\u0000` to `\u007f`, and puts its character there.
    #[inline(always)]
    fn unescape<W: Word>(&mut self, bytes: &Bytes<W>, short_code_end: W) -> (W, Bytes<W>) {
        let [one, two, four, eight, ..] = bytes.planes;
        let after_high_digit = self.high_digits.after(bytes.high(b'0') & !eight);
        let letters = bytes.hex_letters();
        let escapes = short_code_end & after_high_digit & (bytes.digits() | letters);

        // A letter's value is its low nibble plus nine.
        let character = [
            one ^ letters,
            two ^ letters & one,
            four ^ letters & one & two,
            eight | letters,
            self.high_bits[0].after(one),
            self.high_bits[1].after(two),
            self.high_bits[2].after(four),
            W::zero(),
        ];
        let mut text = *bytes;
        for (plane, unescaped) in text.planes.iter_mut().zip(character) {
            *plane = *plane & !escapes | unescaped & escapes;
        }
        (escapes, text)
    }
}
