//! What can be told of a decoder's code from its answers alone.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use crate::inputs::generate::SIGNIFICANT;
use crate::{Outcome, Row, laws};

#[derive(Default)]
pub(super) struct Behaviours(HashSet<Behaviour>);

/// One oracle's answer, coarsely enough that there are only so many.
#[derive(PartialEq, Eq, Hash)]
struct Behaviour {
    oracle: usize,
    outcome: Discriminant<Outcome>,
    /// The number of bits in the values built.
    size: u32,
    /// The count less the values built, from -1 for any undercount up to 2 for any wide margin.
    margin: i8,
    /// The strict dialect's hazard, and the kind of byte at which the input stops being JSON.
    hazard: Option<&'static str>,
    fault: Option<u8>,
}

impl Behaviours {
    /// Whether some oracle answers in a new way, or comes newly close to the count.
    pub(super) fn are_new(&mut self, input: &[u8], row: &Row) -> bool {
        let Some([(_, strict), (_, lenient)]) = laws::tallies(&laws::Scanner, input) else {
            return false;
        };
        let count = row.subject.map_or(strict.values, |(_, count)| count);
        let fault = lenient.hazard.map(|it| match input[it.offset as usize] {
            byte if SIGNIFICANT.contains(&byte) => byte,
            byte => byte & 0xE0 | 1,
        });
        let before = self.0.len();
        for (oracle, outcome) in row.outcomes().enumerate() {
            let built = outcome.built().unwrap_or(0);
            self.0.insert(Behaviour {
                oracle,
                outcome: discriminant(outcome),
                size: (u64::BITS - built.leading_zeros()).min(5),
                margin: (i128::from(count) - i128::from(built)).clamp(-1, 2) as i8,
                hazard: strict.hazard.map(|it| it.kind.name()),
                fault,
            });
        }
        self.0.len() > before
    }
}
