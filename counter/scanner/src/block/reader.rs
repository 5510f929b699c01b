//! Applies all the rules to one word, hazards included.

use super::bytes::Bytes;
use super::lenient::{OuterLevels, Validator};
use super::marks::Marks;
use super::pace::Pace;
use super::reserved::{Matcher, ReservedCarries};
use super::strings::StringCarries;
use super::tokens::TokenCarries;
use super::word::{LANE, Word};
use crate::{Dialect, Hazard, HazardKind};

/// What one word leaves to the next. The quick loop reads on a copy, which it may throw away.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Carries {
    pub(super) strings: StringCarries,
    reserved: ReservedCarries,
    tokens: TokenCarries,
    validator: Validator,
}

/// The large part of that, which only rare steps change.
#[derive(Clone, Debug, Default)]
pub(super) struct RareCarries {
    /// Most inputs never need one, and a short input would notice setting it up.
    matcher: Option<Matcher>,
    levels: Option<OuterLevels>,
}

/// The word to read, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Input<W> {
    bytes: Bytes<W>,
    /// All but the padding of a short word.
    real: W,
    offset: u64,
}

impl<W: Word> Input<W> {
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn new(word: &[u8], len: usize, offset: u64) -> Self {
        let (bytes, real) = (Bytes::new(word), W::below(len));
        Self {
            bytes,
            real,
            offset,
        }
    }
}

impl Carries {
    /// The word's marks and its first hazard.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn read<W: Word>(
        &mut self,
        rare: &mut RareCarries,
        input: &Input<W>,
        dialect: Dialect,
        pace: &mut impl Pace<W>,
    ) -> (Marks<W>, Option<Hazard>) {
        let Input {
            bytes,
            real,
            offset,
        } = input;
        let strings = self.strings.find(bytes);
        let (tokens, not_json, too_deep) = match dialect {
            Dialect::Strict => (
                self.tokens.find(bytes, &strings, pace),
                W::zero(),
                W::zero(),
            ),
            Dialect::Lenient => {
                (self.validator).find(&mut rare.levels, bytes, &strings, *offset, pace)
            }
        };
        let after_reserved = self.reserved.find(&mut rare.matcher, bytes, &strings, pace);

        // Where two hazards fall on one byte, the more specific is named: the first of these.
        let hazards = [
            (strings.escapes.broken, HazardKind::BrokenEscape),
            (
                bytes.are(b'\\') & strings.outside,
                HazardKind::StrayBackslash,
            ),
            (
                after_reserved & tokens.name_colons,
                HazardKind::ReservedName,
            ),
            (bytes.are(0), HazardKind::NulByte),
            (not_json & *real, HazardKind::NotJson),
            (too_deep, HazardKind::TooDeep),
        ];
        let mut all = W::zero();
        for (marks, _) in hazards {
            all = all | marks;
        }

        let mut marks = Marks {
            values: tokens.counted,
            openers: bytes.openers() & strings.outside,
            closers: bytes.closers() & strings.outside,
            // The padding is spaces, which only a string takes in.
            strings: strings.content & *real,
            numbers: tokens.numbers,
        };
        let mut hazard = None;
        if pace.takes(all, false) {
            let (index, kind) = earliest(&hazards);
            let offset = offset + index as u64;
            hazard = Some(Hazard { kind, offset });
            marks = marks.until(index, Marks::past_hazard(bytes).within(*real));
        }
        if dialect == Dialect::Lenient {
            marks.values = self
                .validator
                .charge_mark(bytes, marks.values, *offset, pace);
        }
        (marks, hazard)
    }
}

/// The index and kind of the first mark.
#[cfg_attr(not(quick_build), inline(always))]
fn earliest<W: Word>(hazards: &[(W, HazardKind)]) -> (usize, HazardKind) {
    let mut first = (W::BYTES, HazardKind::NotJson);
    for &(marks, kind) in hazards {
        for (lane, marks) in marks.lanes().as_ref().iter().enumerate() {
            let index = lane * LANE + marks.trailing_zeros() as usize;
            if *marks != 0 && index < first.0 {
                first = (index, kind);
            }
        }
    }
    first
}
