//! How often each oracle answered. A crash hides what was built, so a few answers among many are no
//! ground for a pass.

use crate::{OracleInfo, Outcome, Row};

/// The inputs that each oracle answered, and those that it failed on.
#[derive(Default)]
pub(super) struct Attendance(Vec<(u64, u64)>);

impl Attendance {
    pub(super) fn add(&mut self, row: &Row) {
        self.0.resize(row.answers.len(), (0, 0));
        for ((answered, failed), outcome) in self.0.iter_mut().zip(row.outcomes()) {
            *answered += u64::from(matches!(
                outcome,
                Outcome::Accepted(_) | Outcome::Rejected(_)
            ));
            *failed += u64::from(outcome.failure().is_some());
        }
    }

    /// A sentence for each oracle that failed more often than it answered.
    pub(super) fn complaints(self, oracles: &[OracleInfo]) -> impl Iterator<Item = String> {
        let absent = oracles
            .iter()
            .zip(self.0)
            .filter(|(_, (answered, failed))| failed > answered);
        absent.map(
            |(OracleInfo { name, .. }, (answered, failed))| match answered {
                0 => format!("{name} crashed or hung, and answered no input"),
                _ => format!(
                    "{name} crashed or hung on {failed} inputs, and answered only {answered}"
                ),
            },
        )
    }
}
