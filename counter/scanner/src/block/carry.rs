//! Operations that run along the input, across lanes and words. Each keeps what the next word needs.

use super::word::{LANE, Word};

/// The last 64 bits of one stream.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History(u64);

/// A word of a stream together with the bits before it.
#[derive(Clone, Copy)]
pub(super) struct Trail<W> {
    pub(super) word: W,
    earlier: W,
}

impl History {
    /// Appends `word` to the stream.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn push<W: Word>(&mut self, word: W) -> Trail<W> {
        let earlier = word.lanes_later(self.0);
        self.0 = word.lanes().as_ref()[W::LANES - 1];
        Trail { word, earlier }
    }

    /// Appends `word`, and marks the byte after each of its marks.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn after<W: Word>(&mut self, word: W) -> W {
        self.push(word).by(1)
    }

    /// Whether one of the last `bytes` bytes was marked.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn within(self, bytes: usize) -> bool {
        self.0 >> (LANE - bytes) != 0
    }
}

impl<W: Word> Trail<W> {
    /// Every mark moved `bytes` later.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn by(self, bytes: u32) -> W {
        self.word.lanes_shl(bytes) | self.earlier.lanes_shr(u64::BITS - bytes)
    }
}

/// The carry of one addition as long as the input. Adding a mark to a run of ones moves it to the
/// end of the run.
#[derive(Clone, Copy, Debug, Default)]
// Adjacent, the carries tempt the compiler to update several in one vector, which is slower.
#[repr(align(8))]
pub(super) struct Carry(u32);

impl Carry {
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn add<W: Word>(&mut self, a: W, b: W) -> W {
        let sum = a.lanes_add(b);
        // The lanes that overflow and those that pass a carry on form a smaller addition.
        let overflowing = (a & b | (a | b) & !sum).top_bits();
        let passing = sum.full_lanes();
        let carries = overflowing * 2 + self.0 + passing;
        self.0 = carries >> W::LANES;
        sum.lanes_sub(W::fill_lanes(carries ^ passing))
    }

    /// For each mark, the first byte at or after it that is not in `run`.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn skip<W: Word>(&mut self, marks: W, run: W) -> W {
        self.add(marks, run) & !run
    }

    /// For each mark, the first byte after it that is not in `run`. No mark may be in `run`.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn next<W: Word>(&mut self, marks: W, run: W) -> W {
        self.add(marks, marks | run) & !run
    }

    /// The bytes that [`Self::next`] passes over or lands on.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn through<W: Word>(&mut self, marks: W, run: W) -> W {
        self.add(marks, marks | run) ^ run
    }

    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn is_pending(self) -> bool {
        self.0 != 0
    }
}

/// Whether a stream has had an odd number of marks: all ones if so.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Parity(u32);

impl Parity {
    pub(super) fn is_odd(self) -> bool {
        self.0 != 0
    }

    /// Marks the bytes from each odd mark up to, but without, the next mark.
    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn between<W: Word>(&mut self, marks: W) -> W {
        let within_lanes = marks.lanes_parity();
        let mut odd = within_lanes.top_bits();
        for step in 0..W::LANES.ilog2() {
            odd ^= odd << (1 << step);
        }
        let odd_before = odd << 1 ^ self.0;
        self.0 = (odd_before >> W::LANES & 1).wrapping_neg();
        within_lanes ^ W::fill_lanes(odd_before)
    }
}
