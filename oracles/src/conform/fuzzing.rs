//! Holds a fuzzer's inputs to the exact reading, once each oracle's limits are known.

use jsontally_report::conform::Conform;

use super::exam::{Exam, TIME_TO_SHRINK};
use super::rows::Origin;
use crate::inputs::{Aim, Input};
use crate::laws::recognise_document;
use crate::run::{Judge, Run};
use crate::{Error, OracleInfo, Row};

/// The fuzzer has processes of its own. Those of the exams shrink and confirm what it finds.
pub(super) struct Conformance<'a, 'b> {
    pub(super) exams: &'b mut [Exam<'a>],
    pub(super) baseline: Option<&'b Conform>,
}

impl Judge for Conformance<'_, '_> {
    const AIM: Aim = Aim::Values;
    const BATCH_BYTES: usize = 256 << 10;

    fn judge(&mut self, run: &mut Run, inputs: &[Input], rows: &[Row]) -> Result<(), Error> {
        let are_valid = run
            .panel
            .map(inputs, |_, it| recognise_document(&it.bytes).is_some());
        for (place, exam) in self.exams.iter_mut().enumerate() {
            exam.time_to_shrink = TIME_TO_SHRINK;
            exam.step(|exam| {
                for ((input, row), &is_valid) in inputs.iter().zip(rows).zip(&are_valid) {
                    let answer = &row.answers[place];
                    let was_asked =
                        answer.outcome.built().is_some() || answer.outcome.failure().is_some();
                    if was_asked && exam.oracle.reads.covers(&input.bytes) {
                        let verdict = exam.verdict(&input.bytes, is_valid, answer.clone())?;
                        exam.take(&input.bytes, &verdict, &Origin::axis("fuzz"))?;
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn has_found(&mut self, _: &mut Run) -> Result<bool, Error> {
        let is_new = |exam: &Exam| {
            (exam.faults.iter()).any(|it| it.could_fail() && !it.is_in(self.baseline, &exam.oracle))
        };
        Ok(self.exams.iter().any(is_new))
    }

    fn wants_pairs(&self, _: usize, _: &OracleInfo, _: bool) -> bool {
        false
    }
}
