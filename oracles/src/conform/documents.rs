//! Inputs that stand each for itself: the probes, generated ones and the user's files.

use std::sync::LazyLock;

use super::exam::{Asking, Exam, Verdict};
use super::rows::{Origin, row};
use crate::diff::{Feature, Features, keeping, survey};
use crate::inputs::generate;
use crate::inputs::probes::{self, YAML};
use crate::text::excerpt;
use crate::tree::Tree;
use crate::{Answer, Bytes, Error, Law, Outcome};

const GENERATED: usize = 2000;

/// Those with the fewest things beyond JSON come first, so that a row's input has only its own.
static PROBES: LazyLock<Vec<Bytes>> = LazyLock::new(|| {
    let generated = generate::of_values(0)
        .take(GENERATED)
        .chain(generate::short_strings(3));
    let mut inputs = Vec::from_iter(
        probes::small()
            .chain(insertions())
            .chain(generated)
            .map(Bytes::from),
    );
    inputs.sort_by_cached_key(|it| beyond_json(it).len());
    inputs
});

/// Each byte, each comment and each part of a byte-order mark, at each place in a few documents.
fn insertions() -> impl Iterator<Item = Vec<u8>> {
    const DOCUMENTS: [&[u8]; 3] = [b"1", br#"{"v":1}"#, br#"["\u0041"]"#];
    const LONGER: [&[u8]; 7] = [
        b"/**/",
        b"//\n",
        b"#\n",
        b"#{}",
        b"/*",
        b"\xEF\xBB",
        b"\xEF\xBB\xBF",
    ];
    let places = DOCUMENTS
        .into_iter()
        .flat_map(|it| (0..=it.len()).map(|at| it.split_at(at)));
    places.flat_map(|(before, after)| {
        let inserted = LONGER
            .map(Vec::from)
            .into_iter()
            .chain((0..=u8::MAX).map(|it| vec![it]));
        inserted.map(move |it| [before, &it, after].concat())
    })
}

impl Exam<'_> {
    pub(super) fn try_probes(&mut self) -> Result<(), Error> {
        let probes = PROBES.iter().map(|it| (Origin::axis("probes"), it.clone()));
        self.try_each("probes", probes)?;
        for (id, name, input, values) in YAML.iter() {
            let answer = self.ask_one(input)?.answer;
            if answer
                .value
                .as_ref()
                .is_some_and(|it| Tree::of(it).len() as u64 >= *values)
            {
                let detail = format!("{name}, which no count bounds");
                (self.report.extensions).push(row(
                    id,
                    detail,
                    input,
                    None,
                    &Origin::axis("probes"),
                ));
            }
        }
        Ok(())
    }

    pub(super) fn try_each(
        &mut self,
        axis: &str,
        inputs: impl Iterator<Item = (Origin, Bytes)>,
    ) -> Result<(), Error> {
        let reads = self.oracle.reads;
        self.ask_each(
            inputs.filter(|it| reads.covers(&it.1)),
            Asking::Any,
            |exam, origin, input, verdict| {
                exam.take(input, &verdict, &origin)?;
                Ok(exam.can_go_on(axis))
            },
        )
    }

    pub(super) fn take(
        &mut self,
        input: &Bytes,
        verdict: &Verdict,
        origin: &Origin,
    ) -> Result<(), Error> {
        for deviation in &verdict.deviations {
            self.charge_shrunk(input, verdict, deviation, origin)?;
        }
        if !verdict.is_valid && matches!(verdict.answer.outcome, Outcome::Accepted(_)) {
            self.accepts_beyond_json(input, &verdict.answer, origin)?;
        }
        Ok(())
    }

    /// Of several things in one input, it may never have looked at some. So each is tried alone.
    fn accepts_beyond_json(
        &mut self,
        input: &Bytes,
        answer: &Answer,
        origin: &Origin,
    ) -> Result<(), Error> {
        let (features, mut is_explained) = (beyond_json(input), false);
        for &feature in &features {
            if !self.has_extension(feature) {
                let alone = match features.len() {
                    1 => input.clone(),
                    _ => keeping(input, Features::only(feature)).into(),
                };
                let verdict = self.ask_one(&alone)?;
                if verdict.breaks(Law::Crash) {
                    self.charge_all(&alone, &verdict, origin)?;
                }
                if !verdict.is_valid
                    && self.oracle.reads.covers(&alone)
                    && matches!(verdict.answer.outcome, Outcome::Accepted(_))
                {
                    self.add_extension(feature, &alone, &verdict.answer, origin);
                }
            }
            is_explained |= self.has_extension(feature);
        }
        let features = if is_explained {
            features
        } else {
            vec![Feature::Combination]
        };
        if !is_explained && !self.has_extension(Feature::Combination) {
            self.add_extension(Feature::Combination, input, answer, origin);
        }
        let rows = self.report.extensions.iter_mut();
        origin.note_in(rows.filter(|row| features.iter().any(|it| it.name() == row.id)));
        Ok(())
    }

    fn has_extension(&self, feature: Feature) -> bool {
        self.report
            .extensions
            .iter()
            .any(|it| it.id == feature.name())
    }

    fn add_extension(&mut self, feature: Feature, input: &[u8], answer: &Answer, origin: &Origin) {
        let mut row = row(feature.name(), feature.title().into(), input, None, origin);
        row.reading = answer.value.as_deref().map(excerpt);
        self.report.extensions.push(row);
    }
}

/// What keeps an input from being JSON.
fn beyond_json(input: &[u8]) -> Vec<Feature> {
    Vec::from_iter(
        survey(input)
            .features
            .iter()
            .filter(|it| it.is_beyond_json()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::laws::recognise_document;

    #[test]
    fn whatever_is_not_json_has_a_feature_that_says_why() {
        let others = generate::seeded(0)
            .take(5000)
            .chain(generate::one_byte_edits());
        for input in PROBES.iter().cloned().chain(others.map(Bytes::from)) {
            let is_valid = recognise_document(&input).is_some();
            assert_eq!(
                beyond_json(&input).is_empty(),
                is_valid,
                "{}",
                input.escape_ascii()
            );
        }
    }
}
