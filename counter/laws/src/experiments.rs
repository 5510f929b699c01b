//! The experiments that hold a framing to its laws.

use std::hash::{DefaultHasher, Hasher};
use std::iter;

use jsontally::framing::{BodyMeter, Error, Gate, Record, RecordCounter, Splitter};
use jsontally::{Budget, Framing, Limits};

use crate::built::built;
use crate::readings::{Reading, WHOLE};
use crate::{Laws, Records};

/// More would slow each run, and reach no other state.
const FRAGMENTS: usize = 64;

/// What a gate holds each record to.
const SMALL: Limits = Limits::NONE
    .with_max_values(5)
    .with_max_depth(2)
    .with_max_string_bytes(12);

#[derive(Clone, Copy)]
enum Experiment<'a> {
    SameInChunks,
    Values(Reading),
    Depth(Reading),
    StringBytes(Reading),
    SameRecords(&'a Records),
    SameInBlocks(&'a Records),
    Gate(&'a Records, Reading),
    GateUnframed(&'a Records),
}

impl Laws {
    /// Runs every experiment. Returns how many documents the other parser found in a body that was
    /// accepted, so that a run can show that it tested something.
    pub fn check(&self, input: &[u8]) -> usize {
        let (size, body) = self.expand(input);
        self.experiments().for_each(|it| self.run(it, &body, size));
        match &self.records {
            Some(records) => split(records.framing, &body, size).len(),
            None if self.charge(&body, Limits::NONE, size).is_ok() => self.readings[0](&body).len(),
            None => 0,
        }
    }

    /// Runs the one experiment that a hash of `input` chooses.
    pub fn check_one(&self, input: &[u8]) {
        let (size, body) = self.expand(input);
        let mut hash = DefaultHasher::new();
        hash.write(input);
        let chosen = hash.finish() as usize % self.experiments().count();
        let experiment = self.experiments().nth(chosen).unwrap();
        // It takes as long as a hundred of the others.
        if !matches!(experiment, Experiment::SameInBlocks(_)) || hash.finish() >> 60 == 0 {
            self.run(experiment, &body, size);
        }
    }

    fn experiments(&self) -> impl Iterator<Item = Experiment<'_>> {
        let readings = self.readings.iter().copied();
        let with_whole = readings.clone().chain([WHOLE]);
        let of_records = self.records.iter().flat_map(move |records| {
            let gates = readings.clone().map(|it| Experiment::Gate(records, it));
            gates.chain([
                Experiment::GateUnframed(records),
                Experiment::SameRecords(records),
                Experiment::SameInBlocks(records),
            ])
        });
        iter::once(Experiment::SameInChunks)
            .chain(with_whole.clone().map(Experiment::Values))
            .chain(with_whole.clone().map(Experiment::Depth))
            .chain(with_whole.map(Experiment::StringBytes))
            .chain(of_records)
    }

    fn run(&self, experiment: Experiment<'_>, body: &str, size: usize) {
        match experiment {
            Experiment::SameInChunks => {
                let [chunked, whole] =
                    [size, usize::MAX].map(|size| self.charge(body, Limits::NONE, size));
                assert_eq!(chunked, whole, "{body:?}");
            }
            Experiment::Values(reading) => {
                let Ok(charged) = self.charge(body, Limits::NONE, usize::MAX) else {
                    return;
                };
                let documents = reading(body);
                let values: u64 = documents.iter().map(|it| built(it).values).sum();
                assert!(
                    values <= charged,
                    "{body:?} is charged {charged}, and {documents:?} hold {values}"
                );
            }
            Experiment::Depth(reading) => {
                let deepest = reading(body).iter().map(|it| built(it).depth).max();
                if let Some(depth) = deepest.and_then(|it| it.checked_sub(1)) {
                    let verdict = self.charge(body, Limits::NONE.with_max_depth(depth), size);
                    assert!(verdict.is_err(), "{body:?} passes a depth of {depth}");
                }
            }
            Experiment::StringBytes(reading) => {
                let longest = reading(body).iter().map(|it| built(it).string).max();
                if let Some(length) = longest.and_then(|it| it.checked_sub(1)) {
                    let verdict =
                        self.charge(body, Limits::NONE.with_max_string_bytes(length), size);
                    assert!(verdict.is_err(), "{body:?} passes for strings of {length}");
                }
            }
            Experiment::SameRecords(records) => {
                (records.assert_same)(body, &split(records.framing, body, size));
            }
            Experiment::SameInBlocks(records) => self.assert_same_in_blocks(records, body, size),
            Experiment::Gate(records, reading) => {
                for document in reading(&gate(records.framing, body, size)) {
                    let built = built(&document);
                    let is_small = built.values <= SMALL.max_values()
                        && built.depth <= SMALL.max_depth()
                        && built.string <= SMALL.max_string_bytes();
                    assert!(is_small, "{document:?} of {body:?} passed the gate");
                }
            }
            Experiment::GateUnframed(records) => {
                let values = (records.unframed_values)(built(&gate(records.framing, body, size)));
                assert!(values <= SMALL.max_values(), "{body:?}");
            }
        }
    }

    /// A body that comes a byte at a time is never counted in blocks.
    fn assert_same_in_blocks(&self, records: &Records, body: &str, size: usize) {
        let mut whole = records.whole.iter().cycle().skip(size);
        let pieces = body.split([',', ' ', '\\']);
        let body = String::from_iter(pieces.flat_map(|it| [*whole.next().unwrap(), it]));
        // Records have to be shorter than the limit on values to be taken as a block.
        let each = SMALL.with_max_values(size as u64 + 10).with_max_bytes(24);
        let total = Limits::NONE.with_max_values(8 * size as u64);
        let [in_blocks, singly] = [usize::MAX, 1].map(|size| {
            let chunks = || body.as_bytes().chunks(size);
            let mut counter = RecordCounter::new(records.framing, each).with_total(total);
            let counted = chunks().try_for_each(|it| counter.feed(it));
            let counted = counted.map(|()| (counter.tally(), counter.records()));
            let (mut gate, mut passed) =
                (Gate::new(records.framing, each).with_total(total), vec![]);
            let gated = chunks().try_for_each(|it| gate.feed(it, &mut passed));
            let charged = self.charge(&body, Limits::NONE, size);
            (counted, passed, gated.map_err(|it| it.record()), charged)
        });
        assert_eq!(in_blocks, singly, "{body:?}");
    }

    /// The chunk size and the body that `input` stands for.
    fn expand(&self, input: &[u8]) -> (usize, String) {
        let fragments = self.fragments.concat();
        let (size, rest) = input.split_first().unwrap_or((&0, &[]));
        let mut body = String::with_capacity(256) + self.ends[0];
        for &byte in rest.iter().take(FRAGMENTS) {
            match byte.checked_sub(0x80) {
                Some(index) => body += fragments[usize::from(index) % fragments.len()],
                None => body.push(byte.into()),
            }
        }
        (usize::from(*size) + 1, body + self.ends[1])
    }

    /// The values that are charged for `body`, in chunks of `size`.
    fn charge(&self, body: &str, limits: Limits, size: usize) -> Result<u64, Error> {
        let budget = Budget::new(limits);
        let mut meter = BodyMeter::new([("content-type", self.content_type.as_bytes())], &budget);
        let verdict = (body.as_bytes().chunks(size)).try_for_each(|it| meter.feed(it));
        verdict.map(|()| budget.spent().values)
    }
}

fn split(framing: Framing, body: &str, size: usize) -> Vec<Record> {
    let mut splitter = Splitter::new(RecordCounter::new(framing, Limits::NONE));
    let mut records = Vec::new();
    for mut chunk in body.as_bytes().chunks(size) {
        while let Some(record) = splitter.split_off(&mut chunk).unwrap() {
            assert_eq!(record.tally().values, jsontally::count(record.data()));
            records.push(record);
        }
    }
    records.extend(splitter.finish().unwrap());
    records
}

/// What passes a gate with [`SMALL`] limits.
fn gate(framing: Framing, body: &str, size: usize) -> String {
    let (mut gate, mut passed) = (Gate::new(framing, SMALL), Vec::new());
    let verdict = (body.as_bytes().chunks(size)).try_for_each(|it| gate.feed(it, &mut passed));
    let verdict = verdict.and_then(|()| gate.finish(&mut passed));
    assert!(body.as_bytes().starts_with(&passed), "{body:?}");
    assert_eq!(verdict.is_ok(), passed.len() == body.len(), "{body:?}");
    String::from_utf8(passed).unwrap()
}
