//! One scale: tries each size, and searches between two wherever the answer changes.

use std::cell::Cell;

use super::exam::{Asking, Exam, Verdict};
use super::extent::Extent;
use super::rows::Origin;
use crate::inputs::sweeps::{Measure, Scale};
use crate::{Bytes, Error, Law};

/// A number this short is a matter of grammar, which no limit on its length excuses.
const SHORT_NUMBER: usize = r#"{"v":-1.25e+01}"#.len();

/// On a shorter input, a slow answer is put down to the machine.
const SLOW_BYTES: usize = 1 << 13;

/// A limit past this may be the end of a stack, which moves as a runtime compiles its code.
const STACK_LEVELS: u128 = 900;

/// So many are searched, if each is explained by an earlier row.
const MOST_GAPS: usize = 8;

/// A run of sizes that are rejected.
struct Gap {
    /// The size before it, and its first.
    after: Option<u128>,
    from: u128,
    /// A larger size is read rightly.
    is_closed: bool,
}

impl Exam<'_> {
    pub(super) fn climb(&mut self, scale: &Scale, sets_a_limit: bool) -> Result<(), Error> {
        let (mut gaps, mut before, mut was_rejected) = (Vec::<Gap>::new(), None, false);
        let (sizes, least) = (scale.sizes(), Cell::new(0));
        // A larger one has twice the time.
        let last = sizes.iter().copied().rfind(|it| *it < 1 << 20).unwrap_or(0);
        let mut has_tried_last = false;
        let sizes = sizes.into_iter().filter(|it| *it >= least.get());
        let documents = sizes.map(|size| (size, scale.document(size).into()));
        self.ask_each(documents, Asking::Valid, |exam, size, input, verdict| {
            let is_rejected = verdict.breaks(Law::Rejection);
            if is_rejected && !was_rejected {
                gaps.push(Gap {
                    after: before,
                    from: size,
                    is_closed: false,
                });
            } else if verdict.deviations.iter().all(|it| it.law == Law::Rounding) {
                gaps.iter_mut().for_each(|it| it.is_closed = true);
            }
            if verdict.breaks(Law::Crash) {
                // Each costs a process, so only some larger sizes are tried.
                least.set(size.saturating_mul(4));
            }
            if !is_rejected {
                exam.charge_size(scale, before, size, input, &verdict)?;
            }
            (before, was_rejected) = (Some(size), is_rejected);
            let is_slow = verdict.is_slow && input.len() > SLOW_BYTES && size < last / 2;
            if verdict.has_hung() || is_slow && exam.hangs > 0 {
                // One hang is enough to pay for.
                return Ok(false);
            }
            Ok(!(is_slow
                && !std::mem::replace(&mut has_tried_last, true)
                && exam.hangs_on(scale, last)?))
        })?;
        let rows = |exam: &Self| exam.faults.len() + exam.report.limits.len();
        let before = rows(self);
        for gap in gaps.iter().take(MOST_GAPS) {
            if rows(self) == before {
                self.judge_gap(scale, gap, sets_a_limit)?;
            }
        }
        Ok(())
    }

    /// Tries a large size out of turn, since the sizes before a hang would each take almost as long.
    fn hangs_on(&mut self, scale: &Scale, size: u128) -> Result<bool, Error> {
        // A hang of a new process needs no confirming.
        self.panel.restart(&[0]);
        let input = scale.document(size).into();
        let verdict = self.ask_as(&input, Asking::Valid)?;
        if verdict.has_hung() {
            self.hangs += 1;
            self.charge_on_scale(scale, size, &input, &verdict, Law::Crash)?;
        }
        Ok(verdict.has_hung())
    }

    fn charge_size(
        &mut self,
        scale: &Scale,
        before: Option<u128>,
        size: u128,
        input: &Bytes,
        verdict: &Verdict,
    ) -> Result<(), Error> {
        for law in [Law::Crash, Law::Misread, Law::Rounding] {
            let Some(deviation) = verdict.deviations.iter().find(|it| it.law == law) else {
                continue;
            };
            if self.explains(input, deviation, &Origin::axis(scale.name), input) {
                continue;
            }
            // Where a stack ends varies from run to run, so the very first size might not replay.
            let first = match law {
                Law::Crash => size,
                _ => self.first_size(scale, before, size, |it| it.breaks(law))?,
            };
            let smaller = scale.document(first).into();
            let again = if first < size {
                Some(self.ask_one(&smaller)?)
            } else {
                None
            };
            match again.filter(|it| it.breaks(law)) {
                Some(verdict) => self.charge_on_scale(scale, first, &smaller, &verdict, law)?,
                None => self.charge_on_scale(scale, size, input, verdict, law)?,
            }
        }
        Ok(())
    }

    /// Rejections are a limit if they go on from some size, and a fault if they end again.
    fn judge_gap(&mut self, scale: &Scale, gap: &Gap, sets_a_limit: bool) -> Result<(), Error> {
        let first = self.first_size(scale, gap.after, gap.from, |it| it.breaks(Law::Rejection))?;
        let (input, reads) = (Bytes::from(scale.document(first)), self.oracle.reads);
        let extent = Extent::of(&input, reads);
        let is_grammar = matches!(scale.measure, Measure::NumberBytes | Measure::Precision)
            && input.len() <= SHORT_NUMBER;
        let is_open = !extent.questions.is_empty();
        let is_of_the_stack = extent.get(Measure::Depth) > STACK_LEVELS;
        let is_lasting = is_open || is_of_the_stack || !gap.is_closed && !is_grammar;
        let origin = Origin::axis(scale.name);
        if sets_a_limit && is_lasting && gap.after.is_some() && first > 1 {
            self.add_limit(scale, first - 1, &extent);
        } else if !(is_open
            || self.is_past_a_limit(&extent, &origin)
            || !sets_a_limit && self.is_perhaps_past_a_limit(&input, &origin))
        {
            let verdict = self.ask_one(&input)?;
            self.charge_on_scale(scale, first, &input, &verdict, Law::Rejection)?;
        }
        Ok(())
    }

    /// The size after `good` and up to `bad` from which an answer `shows` something.
    fn first_size(
        &mut self,
        scale: &Scale,
        good: Option<u128>,
        mut bad: u128,
        shows: impl Fn(&Verdict) -> bool,
    ) -> Result<u128, Error> {
        let mut good = good.unwrap_or(bad);
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            let input = scale.document(middle).into();
            let verdict = self.ask_as(&input, Asking::Valid)?;
            if verdict.breaks(Law::Crash) {
                self.charge_size(scale, None, middle, &input, &verdict)?;
                break;
            }
            *(if shows(&verdict) { &mut bad } else { &mut good }) = middle;
        }
        Ok(bad)
    }
}
