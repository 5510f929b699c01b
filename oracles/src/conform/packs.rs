//! One list: tries its items in packs, and halves a pack that fails.

use std::ops::Range;

use super::exam::{Asking, Exam, Verdict};
use super::extent::Extent;
use super::rows::Origin;
use crate::inputs::sweeps::{Characters, Items, List, Packing};
use crate::{Bytes, Error, Law};

/// A pack of characters counts as rejected throughout if it has more than the first number, and so
/// many as the second are each rejected alone. Asking about a million would take minutes.
const SAMPLED: [usize; 2] = [128, 33];

struct Sweep<'a> {
    list: &'a List,
    packing: Packing,
    origin: Origin,
}

impl Exam<'_> {
    pub(super) fn go_through(&mut self, list: &List) -> Result<(), Error> {
        let mut packing = self.limits.packing();
        if self.hangs > 0 {
            // Its time may grow with the square of the length.
            packing.values = packing.values.min(8);
        }
        let sweep = Sweep {
            list,
            packing,
            origin: Origin::axis(list.name),
        };
        let packs = list
            .packs(packing)
            .map(|items| (items.clone(), list.document(items, packing).into()));
        self.ask_each(packs, Asking::Valid, |exam, items, input, verdict| {
            exam.halve(&sweep, items, input, &verdict)?;
            Ok(exam.can_go_on(list.name))
        })
    }

    /// Finds the items that a verdict is due to. A pack that fails while its halves do not is a
    /// fault of its own.
    fn halve(
        &mut self,
        sweep: &Sweep,
        items: Range<usize>,
        input: &Bytes,
        verdict: &Verdict,
    ) -> Result<(), Error> {
        if items.len() == 1 {
            return match &sweep.list.items {
                Items::Characters(characters) if verdict.breaks(Law::Rejection) => {
                    self.rejects_character(*characters, items.start, input, verdict, &sweep.origin)
                }
                _ => self.charge_all(input, verdict, &sweep.origin),
            };
        }
        // These hide the rest of their pack, so they are followed up even if they are known.
        let is_whole = verdict.breaks(Law::Rejection) || verdict.breaks(Law::Crash);
        let mut deviations = verdict.deviations.iter();
        if !is_whole && deviations.all(|it| self.explains(input, it, &sweep.origin, b""))
            || verdict.breaks(Law::Rejection) && self.rejects_throughout(sweep, &items)?
        {
            return Ok(());
        }
        let asking = if verdict.has_hung() {
            Asking::Hurried
        } else {
            Asking::Valid
        };
        let (middle, mut shown) = (items.start.midpoint(items.end), Vec::new());
        for half in [items.start..middle, middle..items.end] {
            if self.has_crashed_too_often() || verdict.has_hung() && shown.contains(&Law::Crash) {
                return Ok(());
            }
            let input = sweep.list.document(half.clone(), sweep.packing).into();
            let verdict = self.ask_as(&input, asking)?;
            self.crashes += usize::from(verdict.breaks(Law::Crash));
            shown.extend(verdict.deviations.iter().map(|it| it.law));
            self.halve(sweep, half, &input, &verdict)?;
        }
        let mut own = verdict
            .deviations
            .iter()
            .filter(|it| !shown.contains(&it.law));
        own.try_for_each(|it| self.charge_shrunk(input, verdict, it, &sweep.origin))
    }

    fn rejects_throughout(&mut self, sweep: &Sweep, items: &Range<usize>) -> Result<bool, Error> {
        let (&Items::Characters(characters), [least, samples]) = (&sweep.list.items, SAMPLED)
        else {
            return Ok(false);
        };
        if items.len() <= least {
            return Ok(false);
        }
        let spread = (0..samples).map(|it| items.start + it * (items.len() - 1) / (samples - 1));
        for at in spread {
            let input = sweep.list.document(at..at + 1, sweep.packing).into();
            let verdict = self.ask_as(&input, Asking::Valid)?;
            if !verdict.breaks(Law::Rejection) || self.is_too_large(&input) {
                return Ok(false);
            }
            self.rejects_character(characters, at, &input, &verdict, &sweep.origin)?;
        }
        let rejected = &mut self.limits.characters[characters.place as usize]
            [usize::from(characters.is_escaped)];
        // Otherwise the samples were faults.
        if rejected.contains(&Characters::at(items.start)) {
            rejected.extend(items.clone().map(Characters::at));
        }
        Ok(true)
    }

    /// Any character may be escaped, so to reject only the escape is no limit. Nor is it one to
    /// reject a character only where it is the whole string.
    fn rejects_character(
        &mut self,
        characters: Characters,
        at: usize,
        input: &Bytes,
        verdict: &Verdict,
        origin: &Origin,
    ) -> Result<(), Error> {
        if self.is_too_large(input) {
            return Ok(());
        }
        let (place, character) = (characters.place as usize, Characters::at(at));
        if characters.is_escaped
            || self.limits.characters[place][0].contains(&character)
            || (self.ask_one(&characters.in_company(at).into())?).breaks(Law::Rejection)
        {
            self.limits.characters[place][usize::from(characters.is_escaped)].insert(character);
        }
        match self.limits.characters[place][0].contains(&character) {
            true => Ok(()),
            false => self.charge_all(input, verdict, origin),
        }
    }

    fn is_too_large(&self, input: &[u8]) -> bool {
        let mut extent = Extent::of(input, self.oracle.reads);
        extent.characters = Default::default();
        self.limits.reached_by(&extent).next().is_some()
    }
}
