//! From a deviation to a fault: whether it is one, whether it is new, and its finding.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::time::{Duration, Instant};

use jsontally_report::conform::{Conform, Fault, Row};

use super::compare::{Deviation, Part, deviations};
use super::exam::{Asking, Exam, Verdict};
use super::extent::Extent;
use super::rows::{Origin, row};
use super::signs::{Signs, in_the_part};
use crate::files::short_hash;
use crate::findings::shrink::{self, shrink};
use crate::inputs::sweeps::Scale;
use crate::laws::recognise_document;
use crate::text::{contains, excerpt};
use crate::tree::Tree;
use crate::{Answer, Bytes, Case, Error, Finding, Law, OracleInfo, Panel, Violation};

/// One fault can show on endless words, so after these its signs alone stand for it.
const MOST_WORDS: usize = 32;

/// A fault of one oracle.
pub(super) struct Charged {
    pub(super) row: Row,
    pub(super) violation: Violation,
    pub(super) input: Bytes,
    /// `None` if no new process showed it again.
    pub(super) finding: Option<Finding>,
    is_waived: bool,
    axis: &'static str,
    /// Another deviation with at least this is put down to the same fault.
    signs: Signs,
    /// Takes their place, where a fuzzer found a fault that needs a word.
    word: Option<Vec<u8>>,
}

impl Charged {
    /// Looks for the earlier inputs that it needs among those of another panel's oracle.
    pub(super) fn confirm_in(&mut self, panel: &mut Panel, place: usize) -> Result<(), Error> {
        if self.finding.is_none() {
            let (case, oracles) = (
                confirmed(panel, place, self.violation.law, &self.input)?,
                panel.oracles(),
            );
            self.finding =
                case.map(|it| Finding::of_reading(&oracles[place], self.violation.clone(), it));
        }
        Ok(())
    }

    pub(super) fn could_fail(&self) -> bool {
        self.finding.is_some() && !self.is_waived
    }

    pub(super) fn is_in(&self, baseline: Option<&Conform>, oracle: &OracleInfo) -> bool {
        // The id of a fault that only a file shows says too little to stand for another file's.
        let is_the_same = |it: &Fault| {
            let has_the_files = || (self.row.files.iter()).all(|file| it.row.files.contains(file));
            it.row.id == self.row.id && !it.waived && (it.row.from != "files" || has_the_files())
        };
        let mut before = baseline.iter().flat_map(|it| &it.oracles);
        before.any(|it| it.oracle.name == oracle.name && it.faults.iter().any(is_the_same))
    }
}

impl Exam<'_> {
    /// Whether a fault that was charged stands for this deviation too. One that a waiver excuses
    /// does so only if the waiver covers `waivable`.
    pub(super) fn explains(
        &mut self,
        input: &[u8],
        deviation: &Deviation,
        origin: &Origin,
        waivable: &[u8],
    ) -> bool {
        let first = LazyCell::new(|| Signs::of(input, deviation, false).features.first());
        // A baseline could not tell two with the same id apart.
        let has_the_id = |it: &Charged| {
            it.axis == origin.axis
                && (it.signs.least_bytes.is_some() || it.signs.features.first() == *first)
        };
        let is_alike = |it: &Charged| has_the_id(it) || it.signs.are_in(input, deviation);
        let config = &self.selection.config;
        let known = self.faults.iter_mut().find(|it| {
            it.violation.law == deviation.law
                && (!it.is_waived || config.waives(&it.violation, waivable))
                && match &it.word {
                    Some(word) => contains(&deviating(input, deviation), word),
                    None => deviation.law == Law::Rounding || is_alike(it),
                }
        });
        known.map(|it| origin.note_in([&mut it.row])).is_some()
    }

    /// For an input that is as small as it can be.
    pub(super) fn charge_all(
        &mut self,
        input: &Bytes,
        verdict: &Verdict,
        origin: &Origin,
    ) -> Result<(), Error> {
        for deviation in &verdict.deviations {
            let is_rejected = deviation.law == Law::Rejection;
            if !(is_rejected && self.may_reject(input, origin, true)
                || self.explains(input, deviation, origin, input))
            {
                self.charge(input, &verdict.answer, deviation, origin, None)?;
            }
        }
        Ok(())
    }

    pub(super) fn charge_on_scale(
        &mut self,
        scale: &Scale,
        size: u128,
        input: &Bytes,
        verdict: &Verdict,
        law: Law,
    ) -> Result<(), Error> {
        let origin = Origin::axis(scale.name);
        match verdict.deviations.iter().find(|it| it.law == law) {
            Some(it) if !self.explains(input, it, &origin, input) => {
                self.charge(input, &verdict.answer, it, &origin, Some(scale.what(size)))
            }
            _ => Ok(()),
        }
    }

    /// For any other input.
    pub(super) fn charge_shrunk(
        &mut self,
        input: &Bytes,
        verdict: &Verdict,
        deviation: &Deviation,
        origin: &Origin,
    ) -> Result<(), Error> {
        let is_rejected = deviation.law == Law::Rejection;
        if is_rejected && self.may_reject(input, origin, false)
            || self.explains(input, deviation, origin, input)
        {
            return Ok(());
        }
        let (time, began) = (self.time_to_shrink.min(shrink::TIME), Instant::now());
        let (small, answer, found) = self.shrunk(input, verdict, deviation, time);
        let took = began.elapsed();
        self.time_to_shrink = self.time_to_shrink.saturating_sub(took);
        let is_excused = is_rejected
            && (self.may_reject(&small, origin, true)
                || self.is_perhaps_past_a_limit(&small, origin));
        // These excuses hold only for an input that has nothing else left in it.
        if is_excused && took >= time {
            let what = origin.file.clone().unwrap_or_else(|| excerpt(input));
            let name = &self.oracle.name;
            (self.errors).push(format!(
                "{name} rejects {what}, and there was no time to tell a limit from a fault"
            ));
        }
        if is_excused || self.explains(&small, &found, origin, &small) {
            return Ok(());
        }
        self.charge(&small, &answer, &found, origin, None)
    }

    /// The smallest input that deviates in the same way, and for no other reason.
    fn shrunk(
        &mut self,
        input: &Bytes,
        verdict: &Verdict,
        deviation: &Deviation,
        time: Duration,
    ) -> (Bytes, Answer, Deviation) {
        let (law, reads) = (deviation.law, self.oracle.reads);
        let asking = if verdict.has_hung() {
            Asking::Hurried
        } else {
            Asking::Any
        };
        let (violation, config) = (Violation::by(&self.oracle, law, ""), &self.selection.config);
        let is_waived = |it: &[u8]| config.waives(&violation, it);
        let (questions, features) = (
            LazyCell::new(|| Extent::of(input, reads).questions),
            in_the_part(input, deviation),
        );
        let (was_waived, mut best) = (
            is_waived(input),
            (input.clone(), verdict.answer.clone(), deviation.clone()),
        );
        shrink(input, time, |cut| {
            let is_as_valid = law == Law::Crash || recognise_document(cut).is_some();
            let has_another_reason = || {
                let extent = Extent::of(cut, reads);
                !extent.questions.is_subset(&questions)
                    || self.limits.reached_by(&extent).next().is_some()
            };
            if !is_as_valid
                || !reads.covers(cut)
                || is_waived(cut) != was_waived
                || law == Law::Rejection && has_another_reason()
            {
                return Some(false);
            }
            let cut = Bytes::from(cut);
            let verdict = self.ask_as(&cut, asking).ok()?;
            let is_same = |it: &Deviation| {
                it.law == law
                    && it.part == deviation.part
                    && (it.part == Part::Document || features.includes(in_the_part(&cut, it)))
            };
            let found = verdict.deviations.into_iter().find(is_same);
            Some(found.map(|it| best = (cut, verdict.answer, it)).is_some())
        });
        best
    }

    /// Whether a limit or a choice explains that it rejects valid JSON. What is open in an input
    /// counts if the oracle is known to reject that, or if the input `is_small` and has little else.
    fn may_reject(&mut self, input: &[u8], origin: &Origin, is_small: bool) -> bool {
        let extent = Extent::of(input, self.oracle.reads);
        if self.is_past_a_limit(&extent, origin) {
            return true;
        }
        let known = extent
            .questions
            .iter()
            .find(|&&it| self.is_known_to_reject(it));
        let question = known.or(extent.questions.first().filter(|_| is_small));
        question
            .map(|&it| self.rejects_for(it, input, origin))
            .is_some()
    }

    /// Confirms a fault in a new process. `size` names the input if it is one of a scale.
    fn charge(
        &mut self,
        input: &Bytes,
        answer: &Answer,
        deviation: &Deviation,
        origin: &Origin,
        size: Option<String>,
    ) -> Result<(), Error> {
        let (law, signs) = (deviation.law, Signs::of(input, deviation, size.is_some()));
        let words = self.faults.iter().filter(|it| it.word.is_some()).count();
        let word = Some(deviating(input, deviation).into_owned())
            .filter(|it| origin.axis == "fuzz" && words < MOST_WORDS && is_a_word(it));
        let word = word.filter(|_| law != Law::Rounding);
        let id = match (law, &size, &word) {
            (Law::Rounding, ..) => law.to_string(),
            (_, Some(_), _) => format!("{law}/{}", origin.axis),
            (_, _, Some(word)) => format!("{law}/{}/{}", origin.axis, short_hash(word)),
            _ => format!("{law}/{}/{}", origin.axis, signs.features.first().name()),
        };
        let what = describe(input, answer, deviation, size);
        let violation = Violation::by(&self.oracle, law, &what);
        let oracle = &self.oracle;
        let confirmed = match law == Law::Crash && self.panel.has_just_failed_on_only(input) {
            true => Some(Case::alone(input.clone())),
            false => confirmed(&mut self.panel, 0, law, input)?,
        };
        let mut row = row(&id, what, input, Some(answer), origin);
        origin.note_in([&mut row]);
        self.faults.push(Charged {
            row,
            finding: confirmed.map(|case| Finding::of_reading(oracle, violation.clone(), case)),
            is_waived: self.selection.config.waives(&violation, input),
            violation,
            input: input.clone(),
            axis: origin.axis,
            signs,
            word,
        });
        Ok(())
    }
}

fn confirmed(
    panel: &mut Panel,
    place: usize,
    law: Law,
    input: &Bytes,
) -> Result<Option<Case>, Error> {
    let (oracles, is_valid) = (panel.oracles(), recognise_document(input).is_some());
    let shows = |row: &crate::Row| {
        deviations(&oracles[place], input, is_valid, &row.answers[place])
            .is_ok_and(|all| all.iter().any(|it| it.law == law))
    };
    Ok(panel.confirm(input, &[place], shows)?.map(|(case, _)| case))
}

/// The part that deviates; of a string or a name, what it holds.
fn deviating<'a>(input: &'a [u8], deviation: &Deviation) -> Cow<'a, [u8]> {
    let part = &input[deviation.written.clone()];
    match deviation.part {
        Part::String | Part::Name => Tree::of(part).content(0),
        _ => part.into(),
    }
}

/// Whether shrinking has left more than its filling and an odd character.
fn is_a_word(part: &[u8]) -> bool {
    part.iter()
        .filter(|it| it.is_ascii_alphanumeric() && !b"0av".contains(it))
        .count()
        >= 2
}

/// As the end of a sentence about the oracle.
pub(crate) fn describe(
    input: &[u8],
    answer: &Answer,
    deviation: &Deviation,
    size: Option<String>,
) -> String {
    let is_lost = deviation.part == Part::Name && size.is_none();
    let what = size.unwrap_or_else(|| excerpt(&input[deviation.written.clone()]));
    let read = excerpt(
        answer
            .value
            .as_ref()
            .map_or(&[][..], |it| &it[deviation.read.clone()]),
    );
    match (deviation.law, answer.outcome.failure()) {
        (_, Some(how)) => format!("fails on {what}: it {how}"),
        (Law::Rejection, _) => format!("rejects {what}"),
        (Law::Rounding, _) => format!("rounds {what} to {read}, which is not the nearest double"),
        _ if is_lost => format!("loses the name {what}, and reads {read}"),
        _ => format!("reads {what} as {read}"),
    }
}
