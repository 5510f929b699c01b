//! The oracles of a run, side by side, and the subject if there is one.

use std::cmp::Reverse;
use std::iter::once;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Instant;

use jsontally_scanner::Dialect;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::seat::Seat;
use crate::decoders::{Needs, Trace, USUAL_STACK_BYTES};
use crate::findings::shrink;
use crate::laws::{Effort, Judgement};
use crate::{Answer, Bytes, Case, Error, Guard, OracleInfo, Outcome, Selection, Skipped};

/// An input of this size goes to at most two oracles at a time, and no other built-in one runs meanwhile.
const LARGE_BYTES: usize = 2 << 20;

/// A finding may need all that a process has read, so this much of it is remembered.
const HISTORY_BYTES: usize = 64 << 20;

/// What a panel says about one input.
#[derive(Clone, Debug)]
pub struct Row {
    /// One for each oracle. One that was not asked shows as unsupported.
    pub answers: Vec<Answer>,
    /// The subject's dialect and its count.
    pub subject: Option<(Dialect, u64)>,
}

impl Row {
    /// Those of the answers.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.answers.iter().map(|it| &it.outcome)
    }
}

/// Oracles in any language. Each is known by its place among them.
pub struct Panel {
    oracles: Arc<[OracleInfo]>,
    /// One for each oracle, and then one for the subject.
    seats: Vec<Seat>,
    subject: Option<Dialect>,
    skipped: Vec<Skipped>,
    threads: Arc<ThreadPool>,
    history_bytes: usize,
    /// What it refuses gets no answer, so that no shrinking leads outside it.
    pub(crate) guard: Guard,
    /// Whether the oracles are asked for their values.
    pub(crate) has_values: bool,
}

impl Panel {
    /// Starts the selected oracles.
    pub fn assemble(selection: &Selection) -> Result<Self, Error> {
        Self::for_needs(selection, &Needs::default())
    }

    pub(crate) fn for_needs(selection: &Selection, needs: &Needs) -> Result<Self, Error> {
        let threads = ThreadPoolBuilder::new().num_threads(selection.jobs.map_or(0, NonZero::get));
        let threads = (threads.stack_size(USUAL_STACK_BYTES).build())
            .map_err(|error| Error(format!("cannot start a thread: {error}")))?;
        let (running, skipped) = threads.install(|| selection.start(needs))?;
        let subject = selection.subject.as_ref().and(selection.only_dialect());
        let oracles = &running[..running.len() - usize::from(subject.is_some())];
        Ok(Self {
            oracles: oracles.iter().map(|it| it.info().clone()).collect(),
            seats: running
                .into_iter()
                .map(|it| Seat::new(it, selection))
                .collect(),
            subject,
            skipped,
            threads: threads.into(),
            history_bytes: 0,
            guard: selection.guard.clone(),
            has_values: selection.values,
        })
    }

    /// The oracles that run.
    pub fn oracles(&self) -> Arc<[OracleInfo]> {
        self.oracles.clone()
    }

    /// The selected oracles that cannot run here.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// Gives `inputs` to every oracle, and holds each to the laws.
    pub fn judge(
        &mut self,
        inputs: &[Bytes],
        effort: Effort,
    ) -> Result<Vec<(Row, Judgement)>, Error> {
        let (rows, oracles) = (self.ask(inputs, &self.everyone())?, &*self.oracles);
        let judgements = self.map(inputs, |at, it| {
            Judgement::of(oracles, it, &rows[at], effort)
        });
        Ok(rows.into_iter().zip(judgements).collect())
    }

    pub(crate) fn everyone(&self) -> Vec<usize> {
        (0..self.oracles.len()).collect()
    }

    /// Does `work` with each item and its index, on the panel's threads.
    pub(crate) fn map<'a, I: Sync, T: Send>(
        &self,
        items: &'a [I],
        work: impl Fn(usize, &'a I) -> T + Sync,
    ) -> Vec<T> {
        let results = items.par_iter().enumerate().map(|(at, it)| work(at, it));
        self.threads.install(|| results.collect())
    }

    /// Asks the oracles at `places` about a batch.
    pub(crate) fn ask(&mut self, inputs: &[Bytes], places: &[usize]) -> Result<Vec<Row>, Error> {
        self.gather(inputs, places, usize::MAX, |seat| {
            seat.ask_sparingly(inputs)
        })
    }

    /// [`Panel::ask`], while this thread does something else.
    pub(super) fn ask_while<T>(
        &mut self,
        inputs: &[Bytes],
        places: &[usize],
        meanwhile: impl FnOnce() -> T,
    ) -> Result<(Vec<Row>, T), Error> {
        if has_large(inputs) {
            return Ok((self.ask(inputs, places)?, meanwhile()));
        }
        let mut rows = Ok(Vec::new());
        let own = self.threads.clone().in_place_scope(|scope| {
            scope.spawn(|_| rows = self.ask(inputs, places));
            meanwhile()
        });
        Ok((rows?, own))
    }

    /// Asks them about one input, as a shrinker does.
    pub(crate) fn ask_one(
        &mut self,
        input: &[u8],
        places: &[usize],
        is_hurried: bool,
    ) -> Result<Row, Error> {
        let inputs = [input.into()];
        let mut rows = self.gather(&inputs, places, 1, |seat| seat.ask(&inputs, is_hurried))?;
        Ok(rows.remove(0))
    }

    /// The most that an oracle builds from two plain documents, if it answers. A working one builds something.
    pub(crate) fn built_from_plain_json(&mut self, place: usize) -> Result<Option<u64>, Error> {
        let plain: [&[u8]; 2] = [br#"{"v":[0]}"#, b"[0,0]"];
        let rows = self.ask(&plain.map(Bytes::from), &[place])?;
        let built = rows.iter().map(|it| it.answers[place].outcome.built());
        Ok(built.max().flatten())
    }

    /// Takes the oracles away, each to a panel of its own.
    pub(crate) fn take_all(&mut self) -> Vec<Self> {
        let seats = std::mem::take(&mut self.seats);
        seats.into_iter().map(|it| self.of_one(it)).collect()
    }

    /// Does `work` with each item, on the panel's threads. It starts them in order.
    pub(crate) fn side_by_side<I: Send>(&self, items: Vec<I>, work: impl Fn(I) + Sync + Send) {
        self.threads
            .install(|| items.into_iter().par_bridge().for_each(work));
    }

    /// Takes one oracle away, to a panel of its own.
    pub(crate) fn take(&mut self, place: usize) -> Self {
        let seat = self.seats.remove(place);
        self.of_one(seat)
    }

    fn of_one(&self, seat: Seat) -> Self {
        Self {
            oracles: [seat.oracle.info().clone()].into(),
            seats: vec![seat],
            subject: None,
            skipped: Vec::new(),
            threads: self.threads.clone(),
            guard: self.guard.clone(),
            ..*self
        }
    }

    /// The first oracle's answers, up to one that costs its process.
    pub(crate) fn ask_until_it_fails(
        &mut self,
        inputs: &[Bytes],
        is_hurried: bool,
    ) -> Result<Vec<Answer>, Error> {
        let (seat, mut answers) = (&mut self.seats[0], Vec::new());
        seat.ask_until_it_fails(inputs, seat.timeout(is_hurried), &mut answers)?;
        self.history_bytes += inputs[..answers.len()]
            .iter()
            .map(|it| it.len())
            .sum::<usize>();
        Ok(answers)
    }

    /// Whether the last process of the first oracle read `input` and nothing else. After a failure
    /// with all its time, that is as good as a confirmation.
    pub(crate) fn has_just_failed_on_only(&self, input: &Bytes) -> bool {
        self.seats[0].has_just_failed_on_only(input)
    }

    /// Gives them the earlier inputs of `case`, and then asks about its own.
    pub(crate) fn give(&mut self, case: &Case, places: &[usize]) -> Result<Row, Error> {
        let inputs = Vec::from_iter(case.earlier.iter().chain([&case.input]).cloned());
        let last = |seat: &mut Seat| Ok(seat.ask(&inputs, false)?.split_off(inputs.len() - 1));
        Ok(self.gather(&inputs, places, usize::MAX, last)?.remove(0))
    }

    /// [`Panel::give`], to new processes. It is what `repro` does.
    pub(crate) fn replay(&mut self, case: &Case, places: &[usize]) -> Result<Row, Error> {
        self.restart(places);
        self.give(case, places)
    }

    /// Finds the fewest earlier inputs after which new processes answer about `input` in a way that
    /// `shows` a fault. They are none, or some of what one of those oracles has read before it.
    pub(crate) fn confirm(
        &mut self,
        input: &Bytes,
        places: &[usize],
        shows: impl Fn(&Row) -> bool,
    ) -> Result<Option<(Case, Row)>, Error> {
        self.restart(places);
        let histories = Vec::from_iter(self.seats_at(places).flat_map(|it| it.history.clone()));
        let earlier = histories.iter().flat_map(|read| {
            let times = (1..read.len()).rev().filter(|&at| read[at] == *input);
            times.map(|at| &read[..at])
        });
        let began = Instant::now();
        let earlier = earlier.take_while(|_| began.elapsed() < 2 * shrink::TIME);
        let mut shown = |earlier: &[Bytes]| {
            let case = Case {
                earlier: earlier.to_vec(),
                input: input.clone(),
            };
            let row = self.replay(&case, places)?;
            Ok::<_, Error>(shows(&row).then_some((case, row)))
        };
        for earlier in once(&[][..]).chain(earlier) {
            if let Some(mut best) = shown(earlier)? {
                shrink::fewer(earlier, |it| {
                    Some(shown(it).ok()?.map(|it| best = it).is_some())
                });
                // The run does not go on with what the last trial left behind.
                self.restart(if earlier.is_empty() { &[] } else { places });
                return Ok(Some(best));
            }
        }
        Ok(None)
    }

    pub(crate) fn restart(&mut self, places: &[usize]) {
        self.seats_at(places).for_each(Seat::restart_plainly);
    }

    pub(super) fn trace(&mut self, on: bool) {
        self.seats.iter_mut().for_each(|it| it.trace(on));
    }

    /// With the place of the oracle that reported each.
    pub(crate) fn take_traces(&mut self) -> Vec<(usize, Trace)> {
        let traces = self
            .seats
            .iter_mut()
            .map(|it| it.oracle.take_traces())
            .enumerate();
        Vec::from_iter(traces.flat_map(|(place, all)| all.into_iter().map(move |it| (place, it))))
    }

    /// [`Panel::restart`], with the new processes started side by side and at once.
    pub(crate) fn renew(&mut self, places: &[usize]) -> Result<(), Error> {
        self.gather(&[], places, usize::MAX, Seat::renew).map(drop)
    }

    pub(crate) fn remembers_too_much(&self) -> bool {
        self.history_bytes > HISTORY_BYTES
    }

    pub(crate) fn forget(&mut self) {
        self.seats.iter_mut().for_each(Seat::forget);
        self.history_bytes = 0;
    }

    /// Lets an oracle that keeps failing be spared inputs.
    pub(super) fn allow_sparing(&mut self) {
        self.seats.iter_mut().for_each(|it| it.may_spare = true);
    }

    pub(super) fn inputs_left_out(&self) -> impl Iterator<Item = String> {
        self.seats.iter().filter_map(Seat::left_out)
    }

    /// Of each function that has accepted nothing, its first error.
    pub(crate) fn complaints(&self) -> impl Iterator<Item = String> {
        self.seats.iter().filter_map(|Seat { oracle, .. }| {
            let (name, why) = (&oracle.info().name, oracle.complaint()?);
            Some(format!(
                "{name} accepted no input. It was given the bytes {why}"
            ))
        })
    }

    /// The subject is asked whenever anyone is.
    fn seats_at(&mut self, places: &[usize]) -> impl Iterator<Item = &mut Seat> {
        chosen(&mut self.seats, places, self.oracles.len()).map(|(_, seat)| seat)
    }

    /// Makes a row of each answer that `ask` gets from every seat, with `at_once` seats at a time.
    fn gather(
        &mut self,
        inputs: &[Bytes],
        places: &[usize],
        at_once: usize,
        ask: impl Fn(&mut Seat) -> Result<Vec<Answer>, Error> + Sync,
    ) -> Result<Vec<Row>, Error> {
        let sizes = inputs.iter().map(|it| it.len());
        let of_pointers = size_of_val(inputs) * (3 + places.len());
        self.history_bytes += sizes.sum::<usize>() + of_pointers;
        let is_large = at_once > 1 && has_large(inputs);
        if is_large {
            self.seats.iter_mut().for_each(Seat::free_memory);
        }
        let column = |(place, seat): &mut (usize, &mut Seat)| {
            let answers = ask(seat);
            is_large.then(|| seat.free_memory());
            (*place, answers)
        };
        let mut seats = Vec::from_iter(chosen(&mut self.seats, places, self.oracles.len()));
        // The slowest to start are the slowest to answer, and go first so that no thread waits long.
        seats.sort_by_key(|(_, seat)| Reverse(seat.oracle.info().start));
        let (mut columns, at_once) = (Vec::new(), if is_large { 2 } else { at_once });
        // An allocator keeps what a thread has freed, so large trees are all built on this one.
        let together = seats.partition_point(|it| !is_large || it.1.oracle.info().has_adapter());
        let (together, alone) = seats.split_at_mut(together);
        for group in together.chunks_mut(at_once).chain(alone.chunks_mut(1)) {
            match group {
                [only] => columns.push(column(only)),
                _ => (self.threads)
                    .install(|| columns.par_extend(group.iter_mut().par_bridge().map(column))),
            }
        }
        let unasked = Row {
            answers: vec![Outcome::Unsupported("it was not asked").into(); self.oracles.len()],
            subject: None,
        };
        columns.sort_by_key(|(place, _)| *place);
        let mut rows = Vec::new();
        for (place, answers) in columns {
            let answers = answers?;
            rows.resize(answers.len(), unasked.clone());
            for (row, answer) in rows.iter_mut().zip(answers) {
                match row.answers.get_mut(place) {
                    Some(cell) => *cell = answer,
                    None => row.subject = self.subject.zip(answer.outcome.built()),
                }
            }
        }
        for (row, input) in rows.iter_mut().rev().zip(inputs.iter().rev()) {
            if !self.guard.admits(input) {
                row.clone_from(&unasked);
            }
        }
        // With nobody to ask, as for a law that needs no oracle.
        if seats.is_empty() {
            rows.resize(inputs.len(), unasked);
        }
        Ok(rows)
    }
}

fn has_large(inputs: &[Bytes]) -> bool {
    inputs.iter().any(|it| it.len() >= LARGE_BYTES)
}

fn chosen<'a>(
    seats: &'a mut [Seat],
    places: &[usize],
    subject: usize,
) -> impl Iterator<Item = (usize, &'a mut Seat)> {
    let seats = seats.iter_mut().enumerate();
    seats.filter(move |(place, _)| places.contains(place) || *place == subject)
}
