//! Operations that run along the input, across lanes, words and chunks.
//!
//! Each keeps what the next word needs in a form that does not depend on the word's width. `len` is
//! the number of bytes in the word; only a one-lane word, at the end of a chunk, can be short.

use super::word::{LANE, Word};

#[inline(always)]
fn is_short<W: Word>(len: usize) -> bool {
    W::LANES == 1 && len < LANE
}

/// The last 64 bits of one stream.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History(u64);

/// A word of a stream together with the bits before it.
#[derive(Clone, Copy)]
pub(super) struct Trail<W> {
    word: W,
    earlier: W,
}

impl History {
    /// Appends `word` to the stream.
    #[inline(always)]
    pub(super) fn push<W: Word>(&mut self, word: W, len: usize) -> Trail<W> {
        let earlier = word.lanes_later(self.0);
        let last = word.lanes().as_ref()[W::LANES - 1];
        self.0 = if is_short::<W>(len) {
            last << (LANE - len) | self.0 >> len
        } else {
            last
        };
        Trail { word, earlier }
    }

    /// Appends `word`, and marks the byte after each of its marks.
    #[inline(always)]
    pub(super) fn after<W: Word>(&mut self, word: W, len: usize) -> W {
        self.push(word, len).by(1)
    }

    /// Whether one of the last `bytes` bytes was marked.
    #[inline(always)]
    pub(super) fn within(self, bytes: usize) -> bool {
        self.0 >> (LANE - bytes) != 0
    }
}

impl<W: Word> Trail<W> {
    /// Every mark moved `bytes` later.
    #[inline(always)]
    pub(super) fn by(self, bytes: u32) -> W {
        self.word.lanes_shl(bytes) | self.earlier.lanes_shr(u64::BITS - bytes)
    }
}

/// The carry of one addition as long as the input. Adding a mark to a run of ones moves it to the
/// end of the run.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Carry(u32);

impl Carry {
    #[inline(always)]
    pub(super) fn add<W: Word>(&mut self, a: W, b: W, len: usize) -> W {
        let sum = a.lanes_add(b);
        if is_short::<W>(len) {
            let sum = sum.lanes_add(W::splat(self.0.into()));
            self.0 = (sum ^ a ^ b).lanes_shl((LANE - 1 - len) as u32).top_bits();
            return sum;
        }
        // The lanes that overflow and those that pass a carry on form a smaller addition.
        let overflowing = (a & b | (a | b) & !sum).top_bits();
        let passing = sum.full_lanes();
        let carries = overflowing * 2 + self.0 + passing;
        self.0 = carries >> W::LANES;
        sum.lanes_sub(W::fill_lanes(carries ^ passing))
    }

    /// For each mark, the first byte at or after it that is not in `run`.
    #[inline(always)]
    pub(super) fn skip<W: Word>(&mut self, marks: W, run: W, len: usize) -> W {
        self.add(marks, run, len) & !run
    }

    /// For each mark, the first byte after it that is not in `run`. No mark may be in `run`.
    #[inline(always)]
    pub(super) fn next<W: Word>(&mut self, marks: W, run: W, len: usize) -> W {
        self.add(marks, marks | run, len) & !run
    }

    #[inline(always)]
    pub(super) fn is_pending(self) -> bool {
        self.0 != 0
    }
}

/// Whether a stream has had an odd number of marks: all ones if so.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Parity(u32);

impl Parity {
    /// Marks the bytes from each odd mark up to, but without, the next mark.
    #[inline(always)]
    pub(super) fn between<W: Word>(&mut self, marks: W, len: usize) -> W {
        let within_lanes = if is_short::<W>(len) {
            (marks & W::below(len)).lanes_parity()
        } else {
            marks.lanes_parity()
        };
        let mut odd = within_lanes.top_bits();
        for step in 0..W::LANES.ilog2() {
            odd ^= odd << (1 << step);
        }
        let odd_before = odd << 1 ^ self.0;
        self.0 = (odd_before >> W::LANES & 1).wrapping_neg();
        within_lanes ^ W::fill_lanes(odd_before)
    }
}
