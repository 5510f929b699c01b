//! Adds a word's marks to the totals, and finds the first byte over a limit.

use super::marks::Marks;
use super::word::{LANE, Word};
use super::{depth, lengths};
use crate::limits::Lengths;
use crate::{Limit, Limits, Tally};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub(super) tally: Tally,
    /// Followed only if there is a limit on it, as are the lengths.
    pub(super) depth: u64,
    lengths: Lengths,
}

impl Totals {
    /// Adds a word of `len` bytes, up to the first that is over a limit.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn add<W: Word>(
        &mut self,
        marks: &Marks<W>,
        len: usize,
        limits: &Limits,
    ) -> Result<(), Limit> {
        if self.add_if_it_fits(marks, len, limits, false) {
            return Ok(());
        }
        self.add_each_byte(&marks.lanes(), len, limits)
    }

    /// Adds a whole word at once, or nothing if it may pass a limit. In a word that `is_balanced`,
    /// no closer comes at depth zero.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn add_if_it_fits<W: Word>(
        &mut self,
        marks: &Marks<W>,
        len: usize,
        limits: &Limits,
        is_balanced: bool,
    ) -> bool {
        let values = self.tally.values + marks.values.count();
        let (openers, closers) = (marks.openers, marks.closers);
        let depth = match limits.max_depth() {
            Limits::UNLIMITED => Some(0),
            max if is_balanced => depth::after_balanced(self.depth, openers, closers, max),
            max => match depth::clear_of_bounds(self.depth, openers, closers, max) {
                Some(depth) => Some(depth),
                // No word follows a short one, so only the limit matters.
                None if len < W::BYTES && self.depth + openers.count() <= max => Some(0),
                None => depth::after(self.depth, openers, closers, max),
            },
        };
        let Some(depth) = depth else { return false };
        if values > limits.max_values() {
            return false;
        }
        let (max_string, max_number) = (limits.max_string_bytes(), limits.max_number_bytes());
        if max_string & max_number != Limits::UNLIMITED {
            let Lengths { string, number } = self.lengths;
            let Some(string) = lengths::after(string, marks.strings, max_string, false) else {
                return false;
            };
            let Some(number) = lengths::after(number, marks.numbers, max_number, true) else {
                return false;
            };
            self.lengths = Lengths { string, number };
        }
        (self.tally.values, self.depth) = (values, depth);
        self.tally.bytes += len as u64;
        true
    }

    #[cold]
    #[inline(never)]
    fn add_each_byte(
        &mut self,
        marks: &Marks<impl AsRef<[u64]>>,
        len: usize,
        limits: &Limits,
    ) -> Result<(), Limit> {
        let Self {
            tally,
            depth,
            lengths,
        } = self;
        for byte in 0..len {
            let bit = |lanes: &dyn AsRef<[u64]>| lanes.as_ref()[byte / LANE] >> (byte % LANE) & 1;
            tally.values += bit(&marks.values);
            tally.bytes += 1;
            *depth = (*depth + bit(&marks.openers)).saturating_sub(bit(&marks.closers));
            lengths.step(bit(&marks.strings) == 1, bit(&marks.numbers) == 1);
            if let Err(limit) = limits.admit(tally.values, *depth, *lengths) {
                // A hazard later in this word has not been reached.
                tally.hazard = tally.hazard.filter(|hazard| hazard.offset < tally.bytes);
                return Err(limit);
            }
        }
        Ok(())
    }
}
