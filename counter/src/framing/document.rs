//! A text that may or may not be JSON, counted as far as a decoder could read it.
//!
//! The scanner goes on through errors, so it would count the letters of a log and the bytes of a
//! picture. Here [`Syntax`] says where to stop. It reads a byte at a time, so once the text has begun
//! as JSON, the lenient scanner takes over for as long as that finds it valid.

use std::boxed::Box;

use super::find::find;
use super::nesting::Nesting;
use super::scan::{SHORT_BYTES, Scan};
use super::syntax::{Progress, Syntax, Tail};
use super::wide::Wide;
use crate::{Counter, Dialect, Limits, Refusal, Tally};

/// Text that is no JSON has mostly shown it by this length.
const FOLLOWED_BYTES: u64 = 32;
const _: () = assert!(FOLLOWED_BYTES + 1 < SHORT_BYTES as u64);

const VALIDATING: Limits = Limits::NONE.with_dialect(Dialect::Lenient);

/// How much of a text is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    End,
    /// Up to the byte at which every strict decoder has failed.
    Failure,
    /// The same, of the decoders that skip nothing unchecked.
    FirstError,
}

impl Reach {
    /// As far as the decoders of the dialect can read. A lenient one may accept anything.
    pub(super) fn of(limits: Limits) -> Self {
        match limits.dialect() {
            Dialect::Strict => Self::Failure,
            _ => Self::End,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Document {
    scan: Scan,
    pub(super) reach: Reach,
    stage: Stage,
    /// The bytes before the first that was counted.
    skipped: u64,
}

#[derive(Clone, Debug)]
enum Stage {
    /// As `Following`, before the first byte.
    Fresh,
    Following(Follower),
    Valid(Box<Counter>, Tail),
    Counting,
    Over,
}

#[derive(Clone, Copy, Debug, Default)]
struct Follower {
    narrow: Syntax,
    /// Unless the text has been valid JSON.
    wide: Option<Wide>,
    has_nul: bool,
    /// The scan has got a space in place of another byte, so it cannot show the text to be valid.
    is_altered: bool,
    counted: u64,
}

impl Follower {
    fn new() -> Self {
        Self {
            wide: Some(Wide::default()),
            ..Self::default()
        }
    }
}

impl Document {
    /// The caller limits the bytes.
    pub(super) fn new(limits: Limits, reach: Reach) -> Self {
        // The scanner follows the depth only if there is a limit on it.
        let depth = limits.max_depth().min(Limits::UNLIMITED - 1);
        let limits = limits.with_max_bytes(Limits::UNLIMITED);
        let mut document = Self {
            scan: Scan::new(limits.with_max_depth(depth)),
            reach,
            stage: Stage::Over,
            skipped: 0,
        };
        document.restart(reach);
        document
    }

    /// Starts on another text.
    pub(super) fn restart(&mut self, reach: Reach) {
        self.scan.restart();
        (self.reach, self.skipped) = (reach, 0);
        self.stage = match reach {
            Reach::End => Stage::Counting,
            Reach::Failure | Reach::FirstError => Stage::Fresh,
        };
    }

    /// Whether every decoder has failed, so that no further byte counts.
    pub(super) fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Over)
    }

    /// Whether a decoder may be past its first byte, and read on.
    pub(super) fn is_under_way(&self) -> bool {
        !self.is_over() && !self.scan.is_empty()
    }

    /// Counts the rest as the scanner does after a hazard, by giving it one.
    pub(super) fn count_every_byte(&mut self) {
        self.stage = Stage::Counting;
        self.scan.extend(&[0]);
    }

    #[inline]
    pub(super) fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            bytes = match self.stage {
                // Most text ends here.
                Stage::Fresh if Syntax::fails_at_once(bytes[0]) => return self.stage = Stage::Over,
                Stage::Fresh => self.follow(Follower::new(), bytes),
                Stage::Following(follower) => self.follow(follower, bytes),
                Stage::Valid(..) => self.validate(bytes),
                Stage::Counting => return self.scan.extend(bytes),
                Stage::Over => return,
            };
        }
    }

    /// As [`feed`](Self::feed), for the last bytes. If they are one whole document, one scan will do.
    pub(super) fn complete(&mut self, bytes: &[u8]) {
        match self.stage {
            Stage::Counting => return self.scan.complete(bytes),
            Stage::Fresh => {
                let validating = self.scan.limits.with_dialect(Dialect::Lenient);
                if let [b'[' | b'{', ..] = bytes
                    && let Ok(tally @ Tally { hazard: None, .. }) = validating.check(bytes)
                {
                    return self.scan.settle(Ok(tally));
                }
            }
            _ => {}
        }
        self.feed(bytes);
    }

    /// Returns the bytes that are left for the next stage.
    fn follow<'a>(&mut self, mut follower: Follower, mut bytes: &'a [u8]) -> &'a [u8] {
        while let Some(&byte) = bytes.split_off_first() {
            let is_passed_over = follower.narrow.passes_over(byte);
            follower.narrow.read(byte, self.reach == Reach::Failure);
            follower.wide.iter_mut().for_each(|wide| wide.read(byte));
            let (narrow, wide) = (&follower.narrow, &follower.wide);
            let is_wide = wide.is_some_and(|wide| wide.is_possible());
            match narrow.progress {
                Progress::Before => {
                    let is_settled = !wide.is_some_and(|wide| wide.is_following());
                    let trimmed = is_settled.then(|| find(bytes, |it| it.is_ascii_graphic()));
                    self.skipped += 1 + trimmed.unwrap_or(0) as u64;
                    bytes = &bytes[trimmed.unwrap_or(0)..];
                    continue;
                }
                Progress::Failed if !is_wide => {
                    self.stage = Stage::Over;
                    return &[];
                }
                _ => {}
            }
            // A NUL is a hazard only once the text has begun as JSON in a wide encoding.
            if !follower.has_nul && wide.is_some_and(|wide| wide.is_under_way()) {
                follower.has_nul = true;
                self.skipped = self.skipped.saturating_sub((byte != 0).into());
                self.scan.extend(&[0]);
            }
            let is_idle = byte == 0 || is_passed_over && !is_wide;
            self.scan.extend(&[if is_idle { b' ' } else { byte }]);
            follower.is_altered |= is_idle && !byte.is_ascii_whitespace();
            follower.counted += 1;
            if narrow.progress == Progress::Unsure {
                self.stage = Stage::Counting;
                return bytes;
            }
            let may_be_valid = !(is_wide || follower.is_altered);
            if follower.counted == FOLLOWED_BYTES && may_be_valid && self.begin_validating() {
                return bytes;
            }
        }
        self.stage = Stage::Following(follower);
        bytes
    }

    /// Returns whether the text so far is valid.
    fn begin_validating(&mut self) -> bool {
        let (text, mut validator) = (self.scan.short_text(), Counter::new(VALIDATING));
        let is_valid = validator.feed(text).is_ok() && validator.tally().hazard.is_none();
        if is_valid {
            self.stage = Stage::Valid(Box::new(validator), Tail::default().then(text));
        }
        is_valid
    }

    /// As [`follow`](Self::follow).
    fn validate<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let Stage::Valid(validator, tail) = &mut self.stage else {
            return bytes;
        };
        let start = validator.tally().bytes;
        // It has no limit to pass.
        let _ = validator.feed(bytes);
        let hazard = validator.tally().hazard;
        let (valid, rest) =
            bytes.split_at(hazard.map_or(bytes.len(), |it| (it.offset - start) as usize));
        *tail = tail.then(valid);
        if hazard.is_none() {
            self.scan.extend(valid);
            return rest;
        }
        let follower = Nesting::of(self.scan.feed(valid)).map(|nesting| Follower {
            narrow: Syntax::after_json(nesting, *tail),
            counted: FOLLOWED_BYTES,
            ..Follower::default()
        });
        self.stage = follower.map_or(Stage::Counting, Stage::Following);
        rest
    }

    #[inline]
    pub(super) fn verdict(&mut self) -> Result<(), Refusal> {
        self.scan.verdict()
    }

    /// As of the last verdict.
    #[inline]
    pub(super) fn tally(&self) -> Tally {
        let mut tally = self.scan.tally();
        if let Some(hazard) = &mut tally.hazard {
            hazard.offset += self.skipped;
        }
        tally
    }
}
