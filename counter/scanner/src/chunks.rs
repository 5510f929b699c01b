//! Cuts input into whole words for a vector back end.

use crate::arch::InstructionSet;
use crate::block::Progress;
use crate::block::word::WIDEST;
use crate::{Backend, Limit, Limits, Position, Tally};

/// Counts a whole input into `tally`. With no chunk to come, it sets up less than a [`Scanner`].
#[inline]
pub(crate) fn scan_once(bytes: &[u8], limits: &Limits, tally: &mut Tally) -> Result<(), Limit> {
    let (set, mut progress) = (InstructionSet::best(), Progress::default());
    let (words, rest) = bytes.split_at(bytes.len() & !(set.word() - 1));
    let mut result = set.scan(&mut progress, words, set.word(), limits);
    if result.is_ok() && !rest.is_empty() {
        let mut word = [b' '; WIDEST];
        word[..rest.len()].copy_from_slice(rest);
        result = set.scan(&mut progress, &word[..set.word()], rest.len(), limits);
    }
    *tally = progress.tally();
    result
}

/// The bytes after a chunk's last whole word are counted on a copy of the progress, and again once
/// their word is whole. So the tally is right after every chunk, and no carry stops inside a word.
#[derive(Clone, Debug)]
pub(crate) struct Scanner {
    set: InstructionSet,
    progress: Progress,
    left_over: [u8; WIDEST],
    left_over_len: usize,
}

impl Scanner {
    #[inline]
    pub(crate) fn new(set: InstructionSet) -> Self {
        Self {
            set,
            progress: Progress::default(),
            left_over: [0; WIDEST],
            left_over_len: 0,
        }
    }

    pub(crate) fn backend(&self) -> Backend {
        self.set.backend()
    }

    pub(crate) fn position(&self) -> (Position, &[u8]) {
        let left_over = &self.left_over[..self.left_over_len];
        (self.progress.position(), left_over)
    }

    /// Counts `bytes` into `tally`, up to the first byte that is over a limit other than on bytes.
    #[inline]
    pub(crate) fn scan(
        &mut self,
        bytes: &[u8],
        limits: &Limits,
        tally: &mut Tally,
    ) -> Result<(), Limit> {
        let result = self.scan_whole_words(bytes, limits);
        if result.is_err() || self.left_over_len == 0 {
            *tally = self.progress.tally();
            return result;
        }
        let mut preview = self.progress.clone();
        let word = &mut self.left_over[..self.set.word()];
        word[self.left_over_len..].fill(b' ');
        let result = self
            .set
            .scan(&mut preview, word, self.left_over_len, limits);
        *tally = preview.tally();
        result
    }

    #[inline]
    fn scan_whole_words(&mut self, mut bytes: &[u8], limits: &Limits) -> Result<(), Limit> {
        let (set, word) = (self.set, self.set.word());
        if self.left_over_len > 0 {
            let (missing, rest) = bytes.split_at(bytes.len().min(word - self.left_over_len));
            self.keep(missing);
            if self.left_over_len < word {
                return Ok(());
            }
            set.scan(&mut self.progress, &self.left_over[..word], word, limits)?;
            (self.left_over_len, bytes) = (0, rest);
        }
        let (words, rest) = bytes.split_at(bytes.len() & !(word - 1));
        set.scan(&mut self.progress, words, word, limits)?;
        self.keep(rest);
        Ok(())
    }

    #[inline]
    fn keep(&mut self, bytes: &[u8]) {
        self.left_over[self.left_over_len..][..bytes.len()].copy_from_slice(bytes);
        self.left_over_len += bytes.len();
    }
}
