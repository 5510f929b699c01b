//! Holds a fuzzer's inputs to the exact reading.
//!
//! A fault that needs a certain word has a hash of that word in its `id`, so a baseline excuses only
//! words that hold it. That goes for the first 32 words with two letters or digits.

use jsontally_report::conform::Conform;

use super::exam::{Exam, TIME_TO_SHRINK};
use super::judge::sweep_all;
use super::rows::Origin;
use crate::inputs::{Aim, Input};
use crate::laws::recognise_document;
use crate::run::{Judge, Run};
use crate::{Answer, Bytes, Error, OracleInfo, Outcome, Row};

/// The fuzzer has processes of its own. Those of the exams shrink and confirm what it finds.
pub(super) struct Conformance<'a, 'b> {
    pub(super) exams: &'b mut [Exam<'a>],
    pub(super) baseline: Option<&'b Conform>,
    /// Until the sweeps have measured the limits, each rejection of valid JSON waits here.
    pub(super) waiting: Option<Vec<(usize, Bytes, Answer)>>,
}

fn take(exam: &mut Exam, input: &Bytes, is_valid: bool, answer: Answer) -> Result<(), Error> {
    exam.time_to_shrink = TIME_TO_SHRINK;
    exam.step(|exam| {
        let verdict = exam.verdict(input, is_valid, answer)?;
        exam.take(input, &verdict, &Origin::axis("fuzz"))
    })
}

impl Judge for Conformance<'_, '_> {
    const AIM: Aim = Aim::Values;
    const BATCH_BYTES: usize = 256 << 10;

    fn judge(&mut self, run: &mut Run, inputs: &[Input], rows: &[Row]) -> Result<(), Error> {
        let are_valid = run
            .panel
            .map(inputs, |_, it| recognise_document(&it.bytes).is_some());
        for (place, exam) in self.exams.iter_mut().enumerate() {
            let known = exam.faults.len();
            for ((input, row), &is_valid) in inputs.iter().zip(rows).zip(&are_valid) {
                let (input, answer) = (&input.bytes, row.answers[place].clone());
                match (&answer.outcome, &mut self.waiting) {
                    (Outcome::Unsupported(_), _) => {}
                    _ if !exam.oracle.reads.covers(input) => {}
                    (Outcome::Rejected(_), Some(waiting)) if is_valid => {
                        waiting.push((place, input.clone(), answer))
                    }
                    _ => take(exam, input, is_valid, answer)?,
                }
            }
            (exam.faults[known..].iter_mut())
                .try_for_each(|it| it.confirm_in(&mut run.panel, place))?;
        }
        Ok(())
    }

    fn catch_up(&mut self, run: &mut Run) -> Result<(), Error> {
        if !self.has_found(run)?
            && let Some(waiting) = self.waiting.take()
            && sweep_all(run, self.exams, &[])
        {
            for (place, input, answer) in waiting {
                take(&mut self.exams[place], &input, true, answer)?;
            }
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
