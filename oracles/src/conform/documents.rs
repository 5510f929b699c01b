//! Inputs that stand each for itself: the probes, generated ones and the user's files.

use std::sync::LazyLock;

use super::exam::{Asking, Exam, Verdict};
use super::rows::{Origin, row};
use super::tree::Tree;
use crate::diff::{Feature, survey};
use crate::inputs::generate;
use crate::inputs::probes::{self, YAML};
use crate::{Bytes, Error, Law, Outcome};

const GENERATED: usize = 2000;

/// Those with the fewest things beyond JSON come first, so that a row's input has only its own.
static PROBES: LazyLock<Vec<Bytes>> = LazyLock::new(|| {
    let generated = generate::of_values(0)
        .take(GENERATED)
        .chain(generate::short_strings(3));
    let mut inputs = Vec::from_iter(probes::small().chain(generated).map(Bytes::from));
    inputs.sort_by_cached_key(|it| beyond_json(it).len());
    inputs
});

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
        let (reads, hangs, mut crashes) = (self.oracle.reads, self.hangs, 0);
        self.ask_each(
            inputs.filter(|it| reads.covers(&it.1)),
            Asking::Any,
            |exam, origin, input, verdict| {
                for deviation in &verdict.deviations {
                    exam.charge_shrunk(input, &verdict, deviation, &origin)?;
                }
                if !verdict.is_valid && matches!(verdict.answer.outcome, Outcome::Accepted(_)) {
                    exam.accepts_beyond_json(input, &verdict, &origin);
                }
                crashes += usize::from(verdict.breaks(Law::Crash));
                exam.hangs += usize::from(verdict.has_hung());
                Ok(exam.can_go_on(axis, crashes, hangs))
            },
        )
    }

    fn accepts_beyond_json(&mut self, input: &[u8], verdict: &Verdict, origin: &Origin) {
        let rows = &mut self.report.extensions;
        for feature in beyond_json(input) {
            if !rows.iter().any(|it| it.id == feature.name()) {
                let mut row = row(feature.name(), feature.title().into(), input, None, origin);
                row.reading = verdict.answer.value.as_deref().map(crate::text::excerpt);
                rows.push(row);
            }
            origin.note_in(rows.iter_mut().filter(|it| it.id == feature.name()));
        }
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
