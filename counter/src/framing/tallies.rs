//! The count of the current record and of those before it.

use super::bulk::{Block, Bulk};
use super::document::Reach;
use super::echoes::Echoes;
use super::error::{Doubt, Error, Place};
use super::kind::Framing;
use super::scan::Scan;
use crate::{Backend, Limit, Limits, Refusal, Tally};

/// Counts records, each from a fresh state. After a refusal it stays on the refused record.
#[derive(Clone, Debug)]
pub(super) struct Tallies {
    pub(super) each: Limits,
    total: Limits,
    pub(super) number: u64,
    pub(super) scan: Scan,
    /// They count toward the current record.
    pub(super) echoes: Echoes,
    earlier_values: u64,
    doubt: Option<Doubt>,
    bulk: Bulk,
}

impl Tallies {
    pub(super) fn new(each: Limits) -> Self {
        Self {
            each,
            total: Limits::NONE,
            number: 1,
            scan: Scan::new(each),
            echoes: Echoes::default(),
            earlier_values: 0,
            doubt: None,
            bulk: Bulk::default(),
        }
    }

    /// `backend` has to be available.
    pub(super) fn set_backend(&mut self, backend: Backend) {
        self.scan.backend = Some(backend).filter(|&it| it != Backend::best());
    }

    /// A scan gets the lower of each pair of limits, so that it stops at the first byte past either.
    pub(super) fn set_total(&mut self, total: Limits) {
        let each = self.each;
        self.total = total;
        self.scan.limits = each
            .with_max_depth(each.max_depth().min(total.max_depth()))
            .with_max_string_bytes(each.max_string_bytes().min(total.max_string_bytes()))
            .with_max_number_bytes(each.max_number_bytes().min(total.max_number_bytes()));
        self.add_earlier(0);
    }

    pub(super) fn max_total_bytes(&self) -> u64 {
        self.total.max_bytes()
    }

    pub(super) fn values_left(&self) -> u64 {
        self.total.max_values().saturating_sub(self.earlier_values)
    }

    /// Adds the values of records that have passed.
    pub(super) fn add_earlier(&mut self, values: u64) {
        self.earlier_values += values;
        let max_values = self.each.max_values().min(self.values_left());
        self.scan.limits = self.scan.limits.with_max_values(max_values);
    }

    /// Between records, counts a block of them at the start of `text`, if there is one. `room` is a
    /// further limit on the values of all, and on the bytes of each.
    pub(super) fn take_block(
        &mut self,
        framing: Framing,
        text: &[u8],
        room: Limits,
        is_plain: impl Fn(&[u8]) -> bool,
    ) -> Option<Block> {
        if self.scan.backend.is_some() {
            return None;
        }
        // A record has no more values than bytes.
        let longest = (self.each.max_values().min(self.each.max_bytes())).min(room.max_bytes());
        let longest = usize::try_from(longest).unwrap_or(usize::MAX);
        let limits = (self.scan.limits.with_max_bytes(Limits::UNLIMITED))
            .with_max_values(self.values_left().min(room.max_values()));
        let block = self.bulk.take(framing, text, (limits, longest), is_plain)?;
        self.add_earlier(block.values);
        self.number += block.records;
        Some(block)
    }

    /// Some parsers end the record here, and begin another.
    pub(super) fn echo(&mut self) {
        let limits = self.scan.limits;
        self.echoes.start(limits, Reach::of(limits));
    }

    /// Counts the rest of the record as the scanner does after a hazard, by giving it one.
    pub(super) fn doubt(&mut self, doubt: Doubt) {
        // A refusal that came before must not be blamed on it.
        if self.doubt.is_none() && self.verdict().is_ok() {
            self.doubt = Some(doubt);
            self.scan.extend(&[0]);
        }
    }

    pub(super) fn is_in_doubt(&self) -> bool {
        self.doubt.is_some()
    }

    /// Ends the current record, and returns its tally.
    pub(super) fn end(&mut self) -> Result<Tally, Error> {
        let tally = self.verdict()?;
        self.add_earlier(tally.values);
        (self.doubt, self.echoes) = Default::default();
        self.scan.restart();
        Ok(tally)
    }

    /// The current record's tally, if it is within the limits.
    pub(super) fn verdict(&mut self) -> Result<Tally, Error> {
        let scanned = self.scan.verdict().and(self.echoes.verdict());
        let (own, max_values) = (self.own(), self.scan.limits.max_values());
        let (limit, max) = match scanned {
            Err(refusal) => (refusal.limit(), refusal.max()),
            Ok(()) if own.values > max_values => (Limit::Values, max_values),
            Ok(()) => return Ok(own),
        };
        // Of the limits that a scan is given, only that on values adds up over records.
        Err(if limit == Limit::Values && max < self.each.max_values() {
            let all = Tally::new(self.values(), own.bytes, own.hazard);
            self.error(limit, self.total.max_values(), all, true)
        } else {
            self.error(limit, max, own, false)
        })
    }

    /// The refusal of a stream whose next byte would pass the total.
    pub(super) fn past_total_bytes(&self) -> Error {
        let max = self.total.max_bytes();
        let tally = Tally::new(self.values(), max + 1, None);
        self.error(Limit::Bytes, max, tally, true)
    }

    /// The refusal of a record of which more than `max` bytes would have to be held.
    pub(super) fn past_held_bytes(&self, max: u64) -> Error {
        let tally = Tally::new(self.own().values, max + 1, None);
        self.error(Limit::Bytes, max, tally, false)
    }

    fn error(&self, limit: Limit, max: u64, tally: Tally, is_total: bool) -> Error {
        let mut place = self.place(is_total);
        place.doubt = place.doubt.filter(|_| limit != Limit::Bytes);
        Error::new(Ok(Refusal::new(limit, max, tally)), Some(place))
    }

    pub(super) fn place(&self, is_total: bool) -> Place {
        let echo = (self.echoes.values() > 0).then_some(Doubt::Echo);
        Place {
            record: self.number,
            is_total,
            doubt: self.doubt.or(echo),
        }
    }

    /// The current record's tally as of the last verdict, without the hazard that stands for a doubt.
    pub(super) fn own(&self) -> Tally {
        let tally = self.scan.tally();
        let hazard = tally.hazard.filter(|_| self.doubt.is_none());
        Tally::new(tally.values + self.echoes.values(), tally.bytes, hazard)
    }

    /// The values of all records as of the last verdict.
    pub(super) fn values(&self) -> u64 {
        self.earlier_values + self.own().values
    }
}
