//! The loops over words: a quick one, a thorough one, and one for past a hazard.

use super::bytes::Bytes;
use super::marks::Marks;
use super::pace::{Quick, Thorough};
use super::reader::{Carries, Input, RareCarries};
use super::totals::Totals;
use super::word::Word;
use crate::{Dialect, Limit, Limits, Tally};

/// The quick loop saves its progress after this many words, and loses at most that much work.
const QUICK_WORDS: usize = 8;

/// The thorough loop goes on for this many, so that little is lost however often the quick one fails.
const THOROUGH_WORDS: usize = 16 * QUICK_WORDS;

/// How far a scan has come, at the end of a word.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    totals: Totals,
    carries: Carries,
    rare: RareCarries,
    /// The offset at which to try the quick loop again, or 0 if it has never failed.
    thorough_until: u64,
}

/// Each loop gets the registers to itself.
macro_rules! out_of_line {
    ($loop:expr) => {
        W::out_of_line(
            #[cfg_attr(not(quick_build), inline(always))]
            || $loop,
        )
    };
}

impl Progress {
    #[inline]
    pub(crate) fn tally(&self) -> Tally {
        self.totals.tally
    }

    /// Counts the first `len` bytes of each word. Only a scan's last word may be short of whole,
    /// and it is padded with spaces.
    #[inline]
    pub(crate) fn scan<W: Word>(
        &mut self,
        mut words: &[u8],
        len: usize,
        limits: &Limits,
    ) -> Result<(), Limit> {
        use Dialect::{Lenient, Strict};
        while !words.is_empty() {
            if self.totals.tally.hazard.is_some() {
                return out_of_line!(self.past_hazard::<W>(words, len, limits));
            }
            if len < W::BYTES || self.totals.tally.bytes < self.thorough_until {
                words = out_of_line!(self.thoroughly::<W>(words, len, limits))?;
                continue;
            }
            // Some documents are full of exponents, and most have none.
            words = match (limits.dialect(), self.thorough_until) {
                (Strict, 0) => out_of_line!(self.quickly::<W>(words, limits, Strict, false)),
                (Strict, _) => out_of_line!(self.quickly::<W>(words, limits, Strict, true)),
                (Lenient, _) => out_of_line!(self.quickly::<W>(words, limits, Lenient, false)),
            };
            if !words.is_empty() {
                self.thorough_until = self.totals.tally.bytes + (THOROUGH_WORDS * W::BYTES) as u64;
            }
        }
        Ok(())
    }

    /// Goes on until a word needs a rare step or passes a limit. Returns the words not counted.
    #[cfg_attr(not(quick_build), inline(always))]
    fn quickly<'a, W: Word>(
        &mut self,
        mut words: &'a [u8],
        limits: &Limits,
        dialect: Dialect,
        expects_exponents: bool,
    ) -> &'a [u8] {
        let (mut totals, mut carries) = (self.totals, self.carries);
        for batch in words.chunks(QUICK_WORDS * W::BYTES) {
            let mut pace = Quick::<W>::new(expects_exponents);
            for word in batch.chunks_exact(W::BYTES) {
                let input = Input::new(word, W::BYTES, totals.tally.bytes);
                let (marks, _) = carries.read(&mut self.rare, &input, dialect, &mut pace);
                if !totals.add_if_it_fits(&marks, W::BYTES, limits, dialect == Dialect::Lenient) {
                    return words;
                }
            }
            if pace.missed_a_step() {
                return words;
            }
            (self.totals, self.carries) = (totals, carries);
            words = &words[batch.len()..];
        }
        words
    }

    /// Counts some words, and none after a hazard. Returns the others.
    #[cfg_attr(not(quick_build), inline(always))]
    fn thoroughly<'a, W: Word>(
        &mut self,
        mut words: &'a [u8],
        len: usize,
        limits: &Limits,
    ) -> Result<&'a [u8], Limit> {
        for word in words.chunks_exact(W::BYTES).take(THOROUGH_WORDS) {
            let input = Input::<W>::new(word, len, self.totals.tally.bytes);
            let (marks, hazard) =
                (self.carries).read(&mut self.rare, &input, limits.dialect(), &mut Thorough);
            self.totals.tally.hazard = hazard;
            self.totals.add(&marks, len, limits)?;
            words = &words[W::BYTES..];
            if hazard.is_some() {
                break;
            }
        }
        Ok(words)
    }

    #[cfg_attr(not(quick_build), inline(always))]
    fn past_hazard<W: Word>(
        &mut self,
        words: &[u8],
        len: usize,
        limits: &Limits,
    ) -> Result<(), Limit> {
        for word in words.chunks_exact(W::BYTES) {
            let marks = Marks::past_hazard(&Bytes::<W>::new(word)).within(W::below(len));
            self.totals.add(&marks, len, limits)?;
        }
        Ok(())
    }
}

/// A slow step gives the right result too, so these count how often one is taken.
#[cfg(test)]
mod tests {
    use std::format;
    use std::string::String;

    use super::*;

    const LIMITS: Limits = Limits::DEFAULT
        .with_max_string_bytes(1000)
        .with_max_number_bytes(1000);

    fn whole_words(input: &str) -> String {
        String::from(input) + &" ".repeat(input.len().next_multiple_of(u64::BYTES) - input.len())
    }

    fn walked_words(input: &str, limits: Limits) -> usize {
        let mut progress = Progress::default();
        let Progress {
            totals,
            carries,
            rare,
            ..
        } = &mut progress;
        let mut walked = 0;
        for word in whole_words(input).as_bytes().chunks(u64::BYTES) {
            let input = Input::<u64>::new(word, word.len(), totals.tally.bytes);
            let (marks, _) = carries.read(rare, &input, Dialect::Strict, &mut Thorough);
            walked += usize::from(!{ *totals }.add_if_it_fits(&marks, word.len(), &limits, false));
            totals.add(&marks, word.len(), &limits).unwrap();
        }
        walked
    }

    /// The word at which the quick loop last failed.
    fn last_failure(input: &str, dialect: Dialect) -> Option<usize> {
        let (mut progress, limits) = (Progress::default(), LIMITS.with_dialect(dialect));
        let words = whole_words(input);
        progress
            .scan::<u64>(words.as_bytes(), u64::BYTES, &limits)
            .unwrap();
        (progress.thorough_until as usize / u64::BYTES).checked_sub(THOROUGH_WORDS)
    }

    #[test]
    fn no_word_that_fits_is_walked_byte_by_byte() {
        let at_the_depth = "[".repeat(127) + &"[],".repeat(200);
        for brackets in [at_the_depth, "]][[]".repeat(100), "[]]".repeat(100)] {
            assert_eq!(walked_words(&brackets, LIMITS), 0, "{brackets}");
        }
        assert_eq!(
            walked_words(&"0,".repeat(320), LIMITS.with_max_values(320)),
            0
        );
        for max in 1..200 {
            let tokens = format!(r#""{0}",{0},"#, "1".repeat(max as usize)).repeat(64);
            let limits = LIMITS.with_max_string_bytes(max).with_max_number_bytes(max);
            assert_eq!(walked_words(&tokens, limits), 0, "{max}");
        }
    }

    #[test]
    fn an_ordinary_document_stays_in_the_quick_loop() {
        let row = r#"{"a": [0, -1.50, true, null], "é\u00e9\"": "1e5 007 :$ NaN -Infinity"},"#;
        for &dialect in Dialect::ALL {
            assert_eq!(
                last_failure(&format!("[{}0]", row.repeat(300)), dialect),
                None
            );
        }
        let at_the_depth = format!("[[{}0]]", "[],".repeat(300));
        let mut progress = Progress::default();
        let limits = LIMITS.with_max_depth(3).with_dialect(Dialect::Lenient);
        let words = whole_words(&at_the_depth);
        assert_eq!(
            progress.quickly::<u64>(words.as_bytes(), &limits, Dialect::Lenient, false),
            []
        );
    }

    #[test]
    fn the_quick_loop_fails_seldom_and_loses_little() {
        assert_eq!(last_failure(&"1e5,".repeat(9000), Dialect::Strict), Some(0));
        let word = |text: &str| whole_words(text);
        let rare = word(r#""$""#).repeat(THOROUGH_WORDS * 3 / 2);
        assert_eq!(last_failure(&rare, Dialect::Strict), Some(128));
        let late = word("0").repeat(20) + &word(r#""$""#) + &word("0").repeat(400);
        assert_eq!(last_failure(&late, Dialect::Strict), Some(16));
    }
}
