//! The source of `fuzz`: new inputs out of those on which a decoder did something new.
//!
//! "New" is a point of coverage where an adapter reports that, and otherwise a kind of answer. Such
//! an input joins the corpus of the `engine`, which changes it at random. What the code compared it
//! with goes to the `agenda`, which makes the changes that those comparisons ask for.

mod agenda;
mod behaviour;
mod dictionary;
mod engine;
mod grammar;
mod substitution;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use jsontally_report::fuzz::{Coverage, Fuzzing, Reached};

use crate::decoders::{Fields, Operand, TRACED_BYTES, Trace};
use crate::files::{short_hash, write_in};
use crate::inputs::{Aim, Drawn, Files, Input, Source, probes, vary};
use crate::{Bytes, Error, OracleInfo, Panel, Row};
use agenda::Agenda;
use behaviour::Behaviours;
pub use dictionary::dictionary;
use engine::Engine;

/// Behaviour says little of values, so this many inputs that aim at them are kept for their own sake.
const KEPT_FOR_VALUES: usize = 500;

/// A change is likely to hit the byte that matters only in a short input. So a point is new once more
/// when the first such input reaches it, and the Python and Node adapters report it again.
const SHORT_BYTES: usize = 24;

/// The fuzzer starts from the probes up to this length.
pub(crate) const SHORT_PROBE_BYTES: usize = 128;

/// A run of `fuzz`.
pub struct Campaign<'a> {
    /// Decides the inputs, together with the answers.
    pub seed: u64,
    /// For how long new inputs are made.
    pub duration: Duration,
    /// The folder of the corpus.
    pub corpus: &'a Path,
    /// Its files.
    pub stored: Files<'a>,
    /// Those again that a person has put there.
    pub samples: Vec<Input>,
    /// The words of dictionaries.
    pub words: Vec<Vec<u8>>,
}

impl Campaign<'_> {
    /// Of the files at hand, those that can be varied.
    pub fn samples(files: Files) -> Vec<Input> {
        let samples = files.filter_map(|it| vary::sample(it).ok());
        samples
            .filter(|it| it.bytes.len() <= vary::WHOLE_BYTES)
            .collect()
    }

    /// Those of the samples, and the one that the probes use.
    pub(crate) fn fields(&self) -> Option<Fields> {
        let samples = || self.samples.iter().map(|it| &*it.bytes);
        Fields::of(samples()).and(Fields::of(samples().chain([&br#"{"v":[]}"#[..]])))
    }
}

pub(crate) struct Fuzzer<'a> {
    aim: Aim,
    corpus: &'a Path,
    /// The probes, and then the stored inputs.
    given: Files<'a>,
    variations: Files<'a>,
    engine: Engine,
    agenda: Agenda,
    behaviours: Behaviours,
    random: fastrand::Rng,
    /// Each oracle, and the points that it has reported, with whether that was for a short input.
    oracles: Vec<(Coverage, HashMap<u64, bool>)>,
    cases: u64,
    /// The time for new inputs that was used before this turn, and when that began.
    used: Duration,
    began: Option<Instant>,
    turn: Duration,
    report: Fuzzing,
}

impl Source for Fuzzer<'_> {
    /// Small, so that the next byte of a word is tried soon after the last, and a deadline is met.
    const BATCH: usize = 128;
    const IS_TRACED: bool = true;

    fn draw(&mut self) -> Option<Drawn> {
        if let Some(given) = self.given.next() {
            return Some(given);
        }
        let is_over = self.began.get_or_insert_with(Instant::now).elapsed() >= self.turn;
        if is_over && self.cases >= 2 * Self::BATCH as u64 {
            return None;
        }
        self.cases += 1;
        let variation = self.random.bool().then(|| self.variations.next());
        variation.flatten().or_else(|| {
            let planned = self.agenda.next(&mut self.random);
            let has_coverage = self.oracles.iter().any(|(_, it)| !it.is_empty());
            let mut bytes = planned.unwrap_or_else(|| self.engine.next(has_coverage));
            bytes.truncate(TRACED_BYTES);
            Some(Ok(Input::case(self.cases, bytes)))
        })
    }

    fn learn(&mut self, inputs: &[Input], rows: &[Row], panel: &mut Panel) -> Result<(), Error> {
        let mut with_new_points = HashSet::new();
        for (place, trace) in panel.take_traces() {
            if trace.input.len() <= TRACED_BYTES && self.has_new_points(place, &trace) {
                self.plan_from(&trace);
                if with_new_points.insert(trace.input.clone()) {
                    self.engine.keep(&trace.input);
                }
            }
        }
        for (input, row) in inputs.iter().zip(rows) {
            let bytes = &input.bytes;
            let is_short = bytes.len() <= TRACED_BYTES;
            let is_new =
                is_short && input.purpose().is_none() && self.behaviours.are_new(bytes, row);
            let has_new_points = with_new_points.contains(bytes);
            if (is_new || input.is_a_file()) && !has_new_points {
                self.engine.keep(&bytes[..bytes.len().min(TRACED_BYTES)]);
            }
            if !input.is_a_file() && (has_new_points || is_new && self.aim == Aim::Counts) {
                self.save(bytes)?;
            }
        }
        let made = inputs
            .iter()
            .filter(|it| it.purpose().is_none() && !it.is_a_file());
        self.report.inputs += made.count() as u64;
        self.note_growth();
        Ok(())
    }
}

impl<'a> Fuzzer<'a> {
    pub(crate) fn new(aim: Aim, campaign: Campaign<'a>, oracles: &[OracleInfo]) -> Self {
        let coverage = |it: &OracleInfo| Coverage {
            oracle: it.name.clone(),
            growth: Vec::new(),
        };
        let mut fuzzer = Self {
            aim,
            corpus: campaign.corpus,
            given: Box::new(probes::of_length(..=SHORT_PROBE_BYTES).chain(campaign.stored)),
            variations: Box::new(campaign.samples.into_iter().flat_map(|it| vary::all(&it))),
            engine: Engine::new(aim, campaign.seed),
            agenda: Agenda::default(),
            behaviours: Behaviours::default(),
            random: fastrand::Rng::with_seed(campaign.seed),
            oracles: oracles
                .iter()
                .map(|it| (coverage(it), HashMap::new()))
                .collect(),
            cases: 0,
            used: Duration::ZERO,
            began: None,
            turn: Duration::ZERO,
            report: Fuzzing {
                seed: campaign.seed,
                ..Fuzzing::default()
            },
        };
        campaign.words.iter().for_each(|it| fuzzer.add_word(it));
        if aim == Aim::Values {
            let inputs = aim.stream(campaign.seed).take(KEPT_FOR_VALUES);
            inputs.for_each(|it| fuzzer.engine.keep(&it));
        }
        fuzzer
    }

    /// Lets it go on until it has made new inputs for `total` in all.
    pub(crate) fn until(&mut self, total: Duration) -> &mut Self {
        self.turn = total.saturating_sub(self.used);
        self
    }

    /// Stops its clock.
    pub(crate) fn pause(&mut self) {
        self.used = self.time();
        self.began = None;
    }

    pub(crate) fn report(self) -> Fuzzing {
        Fuzzing {
            seconds: self.time().as_millis() as f64 / 1000.0,
            coverage: self.oracles.into_iter().map(|(it, _)| it).collect(),
            ..self.report
        }
    }

    fn time(&self) -> Duration {
        self.used + self.began.map_or(Duration::ZERO, |it| it.elapsed())
    }

    fn has_new_points(&mut self, place: usize, trace: &Trace) -> bool {
        let (points, is_short) = (&mut self.oracles[place].1, trace.input.len() <= SHORT_BYTES);
        let mut has_new = false;
        for &point in &trace.notes.points {
            if points.get(&point).copied() < Some(is_short) {
                points.insert(point, is_short);
                has_new = true;
            }
        }
        has_new
    }

    fn plan_from(&mut self, trace: &Trace) {
        for comparison in &trace.notes.comparisons {
            if let Operand::Bytes(constant) = &comparison.wanted {
                dictionary::words_in(constant)
                    .iter()
                    .for_each(|it| self.add_word(it));
            }
        }
        self.agenda.follow(trace);
    }

    fn add_word(&mut self, word: &Vec<u8>) {
        if self.engine.add_word(word) {
            self.agenda.try_word(word);
        }
    }

    fn save(&mut self, input: &Bytes) -> Result<(), Error> {
        let name = short_hash(input);
        if !self.corpus.join(&name).exists() {
            write_in(self.corpus, &name, input)?;
            self.report.added += 1;
        }
        Ok(())
    }

    /// Keeps the start, the end, and a step each time that the new inputs have doubled.
    fn note_growth(&mut self) {
        let (inputs, time) = (self.report.inputs, self.time());
        for (Coverage { growth, .. }, points) in &mut self.oracles {
            let points = points.len() as u64;
            if points > growth.last().map_or(0, |it| it.points) {
                growth.pop_if(|it| it.inputs.checked_ilog2() == inputs.checked_ilog2());
                let seconds = time.as_millis() as f64 / 1000.0;
                growth.push(Reached {
                    inputs,
                    seconds,
                    points,
                });
            }
        }
    }
}
