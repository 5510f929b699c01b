//! The counting rule on many bytes at once, written once for every instruction set.
//!
//! A back end transposes 64 to 512 bytes into eight bit planes. From there on each rule is a few
//! operations on streams with one bit per byte: a shift looks at the byte before, an addition
//! carries a mark across whitespace or a string, and a population count gives the values.

mod bytes;
mod carry;
mod depth;
mod lenient;
mod reserved;
mod strings;
mod tokens;
mod totals;
pub(crate) mod word;

use crate::{Dialect, HazardKind, Limit, Limits, Tally};
use bytes::Bytes;
use lenient::Validator;
use reserved::ReservedCarries;
use strings::StringCarries;
use tokens::TokenCarries;
use totals::{Marks, Totals};
use word::{LANE, Word};

/// All that one word leaves for the next.
#[derive(Clone, Debug)]
pub(crate) struct Scanner {
    strings: StringCarries,
    tokens: TokenCarries,
    reserved: ReservedCarries,
    validator: Option<Validator>,
    depth: u64,
}

impl Scanner {
    #[inline]
    pub(crate) fn new(dialect: Dialect) -> Self {
        Self {
            strings: StringCarries::default(),
            tokens: TokenCarries::default(),
            reserved: ReservedCarries::default(),
            validator: (dialect == Dialect::Lenient).then(Validator::default),
            depth: 0,
        }
    }

    /// Counts `bytes` into `tally`, up to the first byte that passes the value or depth limit.
    #[inline(always)]
    pub(crate) fn scan<W: Word>(
        &mut self,
        bytes: &[u8],
        limits: &Limits,
        tally: &mut Tally,
    ) -> Result<(), Limit> {
        let mut words = bytes.chunks_exact(W::BYTES);
        for word in &mut words {
            let (planes, len) = (W::planes(word), W::BYTES);
            self.scan_word(&Bytes { planes, len }, limits, tally)?;
        }
        for lane in words.remainder().chunks(LANE) {
            let mut padded = [0; LANE];
            let whole = match lane.first_chunk() {
                Some(whole) => whole,
                None => {
                    padded[..lane.len()].copy_from_slice(lane);
                    &padded
                }
            };
            let (planes, len) = (W::lane_planes(whole), lane.len());
            self.scan_word(&Bytes { planes, len }, limits, tally)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn scan_word<W: Word>(
        &mut self,
        bytes: &Bytes<W>,
        limits: &Limits,
        tally: &mut Tally,
    ) -> Result<(), Limit> {
        let marks = match tally.hazard {
            None => self.mark(bytes, tally),
            Some(_) => Marks::past_hazard(bytes),
        };
        let depth = &mut self.depth;
        Totals { tally, depth }.add(&marks, bytes.len, limits)
    }

    /// Marks what counts and nests, and records the first hazard.
    #[inline(always)]
    fn mark<W: Word>(&mut self, bytes: &Bytes<W>, tally: &mut Tally) -> Marks<W> {
        let strings = self.strings.find(bytes);
        let tokens = self.tokens.find(bytes, &strings);
        let marks = Marks {
            values: tokens.counted & W::below(bytes.len),
            openers: bytes.openers() & strings.outside,
            closers: bytes.closers() & strings.outside,
        };

        let backslashes = bytes.are(b'\\');
        let broken_escapes = strings.escapes.code & (bytes.are(b'"') | backslashes);
        let stray_backslashes = backslashes & strings.outside;
        let reserved_names = self.reserved.find(bytes, &strings, tokens.name_ends);
        let nul_bytes = bytes.are(0);
        let (not_json, too_deep) = match &mut self.validator {
            Some(validator) => validator.find(bytes, &strings, tally.bytes),
            None => (W::zero(), W::zero()),
        };
        let strict = broken_escapes | stray_backslashes | reserved_names | nul_bytes;
        if !((strict | not_json | too_deep) & W::below(bytes.len)).any() {
            return marks;
        }

        // Where two hazards fall on one byte, the more specific is named.
        let (offset, kind) = earliest::<W>(&[
            (broken_escapes.lanes(), HazardKind::BrokenEscape),
            (stray_backslashes.lanes(), HazardKind::StrayBackslash),
            (reserved_names.lanes(), HazardKind::ReservedName),
            (nul_bytes.lanes(), HazardKind::NulByte),
            (not_json.lanes(), HazardKind::NotJson),
            (too_deep.lanes(), HazardKind::TooDeep),
        ]);
        tally.hazard = Some(crate::Hazard {
            kind,
            offset: tally.bytes + offset as u64,
        });
        marks.until(offset, &Marks::past_hazard(bytes))
    }
}

/// The offset and kind of the first mark.
#[cold]
fn earliest<W: Word>(hazards: &[(W::Lanes, HazardKind); 6]) -> (usize, HazardKind) {
    let first_mark = |lanes: &[u64]| {
        let lane = lanes.iter().position(|&lane| lane != 0)?;
        Some(lane * LANE + lanes[lane].trailing_zeros() as usize)
    };
    let firsts =
        hazards.map(|(lanes, kind)| (first_mark(lanes.as_ref()).unwrap_or(W::BYTES), kind));
    let earlier = |a: (usize, _), b: (usize, _)| if b.0 < a.0 { b } else { a };
    firsts.into_iter().fold(firsts[0], earlier)
}
