//! Adds a word's marks to the running totals, and finds the byte that passes a limit.

use super::bytes::Bytes;
use super::depth;
use super::word::{LANE, Word};
use crate::{Limit, Limits, Tally};

/// The bytes that count a value, add a level and take one away.
#[derive(Clone, Copy)]
pub(super) struct Marks<W> {
    pub(super) values: W,
    pub(super) openers: W,
    pub(super) closers: W,
}

impl<W: Word> Marks<W> {
    /// A backslash nests because it may begin the escape of a bracket.
    #[inline(always)]
    pub(super) fn past_hazard(bytes: &Bytes<W>) -> Self {
        Self {
            values: W::below(bytes.len),
            openers: bytes.openers() | bytes.are(b'\\'),
            closers: W::zero(),
        }
    }

    /// These marks for the first `len` bytes, and `rest` from there on.
    #[inline(always)]
    pub(super) fn until(&self, len: usize, rest: &Self) -> Self {
        let first = W::below(len);
        Self {
            values: self.values & first | rest.values & !first,
            openers: self.openers & first | rest.openers & !first,
            closers: self.closers & first | rest.closers & !first,
        }
    }
}

pub(super) struct Totals<'a> {
    pub(super) tally: &'a mut Tally,
    pub(super) depth: &'a mut u64,
}

impl Totals<'_> {
    #[inline(always)]
    pub(super) fn add<W: Word>(
        self,
        marks: &Marks<W>,
        len: usize,
        limits: &Limits,
    ) -> Result<(), Limit> {
        let values = self.tally.values + marks.values.count();
        let depth = match limits.max_depth() {
            Limits::UNLIMITED => Some(0),
            max => depth::after(*self.depth, marks.openers, marks.closers, max),
        };
        match depth {
            Some(depth) if values <= limits.max_values() => {
                self.tally.values = values;
                self.tally.bytes += len as u64;
                *self.depth = depth;
                Ok(())
            }
            _ => {
                let marks = Marks {
                    values: &marks.values.lanes(),
                    openers: &marks.openers.lanes(),
                    closers: &marks.closers.lanes(),
                };
                let lanes = [marks.values, marks.openers, marks.closers].map(AsRef::as_ref);
                self.add_each_byte(lanes, len, limits)
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn add_each_byte(self, marks: [&[u64]; 3], len: usize, limits: &Limits) -> Result<(), Limit> {
        let Self { tally, depth } = self;
        for byte in 0..len {
            let [values, up, down] = marks.map(|lanes| lanes[byte / LANE] >> (byte % LANE) & 1);
            tally.values += values;
            tally.bytes += 1;
            *depth = (*depth + up).saturating_sub(down);
            if let Err(limit) = limits.admit(tally.values, *depth) {
                // A hazard later in this word has not been reached.
                tally.hazard = tally.hazard.filter(|hazard| hazard.offset < tally.bytes);
                return Err(limit);
            }
        }
        Ok(())
    }
}
