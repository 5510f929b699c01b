//! A fuzzer that needs no instrumented build, and so works on any decoder or counter behind a pipe.
//!
//! In the place of coverage it watches behaviour: it keeps an input on which some oracle answers in a
//! new way, or comes newly close to the count, and makes further inputs out of those that it keeps.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::generate::{SIGNIFICANT, before_large_array, spelled_out};
use super::{Aim, Bytes, Drawn, Files, Input, Origin, Source};
use crate::files::{short_hash, write_in};
use crate::{Error, Outcome, Row, laws};

/// Longer inputs are judged, but not kept or grown.
const MAX_BYTES: usize = 4096;

/// Behaviour says little of values, so this many inputs that aim at them are kept for their own sake.
const KEPT_FOR_VALUES: usize = 500;

/// The inputs of a corpus, and then new ones for a time.
pub(crate) struct Evolving<'a> {
    stored: Files<'a>,
    /// Where an input that shows something new is saved.
    corpus: Option<&'a Path>,
    duration: Duration,
    started: Option<Instant>,
    cases: u64,
    /// The generator that is aimed at, and the other.
    generators: [Box<dyn Iterator<Item = Vec<u8>>>; 2],
    random: Rng,
    kept: Vec<Bytes>,
    seen: HashSet<Behaviour>,
}

/// One oracle's answer, coarsely enough that there are only so many.
#[derive(PartialEq, Eq, Hash)]
struct Behaviour {
    oracle: usize,
    outcome: std::mem::Discriminant<Outcome>,
    /// The number of bits in the values built.
    size: u32,
    /// The count less the values built, from -1 for any undercount up to 2 for any wide margin.
    margin: i8,
    /// The strict dialect's hazard, and the kind of byte at which the input stops being JSON.
    hazard: Option<&'static str>,
    fault: Option<u8>,
}

impl Source for Evolving<'_> {
    /// Small, so that a slow decoder still meets the deadline and a signal is soon seen.
    const BATCH: usize = 256;

    fn draw(&mut self) -> Option<Drawn> {
        if let Some(stored) = self.stored.next() {
            let start = |it: &Input| it.bytes[..it.bytes.len().min(MAX_BYTES)].into();
            self.kept.extend(stored.iter().map(start));
            return Some(stored);
        }
        let is_over = self.started.get_or_insert_with(Instant::now).elapsed() >= self.duration;
        if is_over && self.cases >= Self::BATCH as u64 {
            return None;
        }
        self.cases += 1;
        Some(Ok(Input::new(Origin::Case(self.cases), self.breed()?)))
    }

    fn learn(&mut self, inputs: &[Input], rows: &[Row]) -> Result<(), Error> {
        for (Input { bytes, origin }, row) in inputs.iter().zip(rows) {
            if bytes.len() <= MAX_BYTES
                && self.is_new(bytes, row)
                && matches!(origin, Origin::Case(_))
            {
                self.kept.push(bytes.clone());
                if let Some(corpus) = self.corpus {
                    write_in(corpus, &short_hash(bytes), bytes)?;
                }
            }
        }
        Ok(())
    }
}

impl<'a> Evolving<'a> {
    pub(crate) fn new(
        aim: Aim,
        seed: u64,
        duration: Duration,
        stored: Files<'a>,
        corpus: &'a Path,
    ) -> Self {
        let mut generators = [Aim::Counts, Aim::Values].map(|it| it.stream(seed));
        let mut kept = Vec::new();
        if aim == Aim::Values {
            generators.reverse();
            kept.extend(
                generators[0]
                    .by_ref()
                    .take(KEPT_FOR_VALUES)
                    .map(Bytes::from),
            );
        }
        Self {
            stored,
            corpus: (aim == Aim::Counts).then_some(corpus),
            duration,
            started: None,
            cases: 0,
            generators,
            random: Rng::with_seed(seed),
            kept,
            seen: HashSet::new(),
        }
    }

    /// A generated input, or a kept one with a few changes.
    fn breed(&mut self) -> Option<Vec<u8>> {
        match self.random.u8(..if self.kept.is_empty() { 3 } else { 7 }) {
            0 | 1 => return self.generators[0].next(),
            2 => return self.generators[1].next(),
            _ => {}
        }
        let mut input = self.any_kept().to_vec();
        for _ in 0..self.random.u8(1..4) {
            self.change(&mut input);
        }
        input.truncate(MAX_BYTES);
        Some(input)
    }

    fn is_new(&mut self, input: &[u8], row: &Row) -> bool {
        let Some([(_, strict), (_, lenient)]) = laws::tallies(input) else {
            return false;
        };
        let count = row.subject.map_or(strict.values, |(_, count)| count);
        let fault = lenient.hazard.map(|it| match input[it.offset as usize] {
            byte if SIGNIFICANT.contains(&byte) => byte,
            byte => byte & 0xE0 | 1,
        });
        let before = self.seen.len();
        for (oracle, outcome) in row.outcomes().enumerate() {
            let built = outcome.built().unwrap_or(0);
            self.seen.insert(Behaviour {
                oracle,
                outcome: std::mem::discriminant(outcome),
                size: (u64::BITS - built.leading_zeros()).min(5),
                margin: (i128::from(count) - i128::from(built)).clamp(-1, 2) as i8,
                hazard: strict.hazard.map(|it| it.kind.name()),
                fault,
            });
        }
        self.seen.len() > before
    }

    fn any_kept(&mut self) -> Bytes {
        self.kept[self.random.usize(..self.kept.len())].clone()
    }

    fn change(&mut self, input: &mut Vec<u8>) {
        let other = self.any_kept();
        let random = &mut self.random;
        let at = random.usize(..=input.len());
        let removed = at..(at + [0, 0, 1, 1, 2, 8][random.usize(..6)]).min(input.len());
        let put = match random.u8(..7) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => vec![SIGNIFICANT[random.usize(..SIGNIFICANT.len())]],
            3 => spelled_out(&[random.u8(..)]),
            4 => {
                let piece = &other[random.usize(..=other.len())..];
                piece[..random.usize(..=piece.len().min(32))].to_vec()
            }
            // Twice what is miscounted once, or values behind a quote that is, outgrow the margin.
            5 => input[at..input.len().min(at + random.usize(1..8))].repeat(random.usize(2..6)),
            _ => [&before_large_array(b",")[..], b","].concat(),
        };
        input.splice(removed, put);
    }
}
