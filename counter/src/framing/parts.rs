//! Counts the parts of a multipart body, and the text around them.

use super::document::Reach;
use super::error::{Error, Place, Uncountable};
use super::media::Layout;
use super::multipart::{Multipart, Piece};
use super::part::Head;
use super::readings::Readings;
use crate::{Limit, Limits, Refusal, Tally};

/// After a refusal it stays on the refused part.
#[derive(Clone)]
pub(super) struct Parts {
    multipart: Multipart,
    uncountable: Option<Uncountable>,
    count: Count,
}

#[derive(Clone)]
struct Count {
    limits: Limits,
    /// That of the latest part, from 1.
    number: u64,
    earlier_values: u64,
    /// The text around the parts has none.
    head: Option<Head>,
    current: Readings,
    is_refused: bool,
}

impl Parts {
    pub(super) fn new(boundary: &[u8], limits: Limits) -> Self {
        Self {
            multipart: Multipart::new(boundary),
            uncountable: None,
            count: Count {
                limits,
                number: 0,
                earlier_values: 0,
                head: None,
                current: Readings::new(Layout::Other, limits, Reach::of(limits)),
                is_refused: false,
            },
        }
    }

    pub(super) fn feed(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        if self.uncountable.is_none() {
            self.uncountable = (self.multipart.feed(chunk, |it| self.count.take(it))).err();
        }
        self.count.verdict()
    }

    pub(super) fn tally(&self) -> Tally {
        self.count.tally()
    }

    /// Why the body cannot be counted, if it cannot.
    pub(super) fn error(&self) -> Option<Error> {
        let reason = self.uncountable.clone()?;
        let record = self.count.number + u64::from(self.multipart.is_in_headers());
        let place = (record > 0).then_some(Place {
            record,
            is_total: false,
            doubt: None,
        });
        Some(Error::new(Err(reason), place))
    }

    /// The latest part.
    pub(super) fn place(&self, is_total: bool) -> Option<Place> {
        let within = self.count.current.place(is_total);
        (self.count.number > 0).then(|| Place {
            record: self.count.number,
            is_total,
            doubt: within.and_then(|place| place.doubt),
        })
    }
}

impl Count {
    fn take(&mut self, piece: Piece<'_>) {
        match piece {
            _ if self.is_refused => {}
            Piece::Text(text) => self.current.feed(text, false),
            Piece::LastText(text) => self.current.feed(text, true),
            Piece::Part(head) => self.begin(Some(head)),
            Piece::Epilogue => self.begin(None),
        }
    }

    fn begin(&mut self, head: Option<Head>) {
        self.is_refused = self.verdict().is_err();
        if !self.is_refused {
            self.earlier_values = self.tally().values;
            self.number += u64::from(head.is_some());
            self.head = head;
            let layout = head.map_or(Layout::Other, |head| head.layout);
            self.current.restart(layout, self.limits);
        }
    }

    fn verdict(&mut self) -> Result<(), Refusal> {
        self.current.verdict()?;
        let max = self.limits.max_depth();
        match self.head {
            Some(head) if head.brackets > max => Err(Refusal::new(Limit::Depth, max, self.tally())),
            _ => Ok(()),
        }
    }

    /// A part is one value, or as many as its JSON has.
    fn tally(&self) -> Tally {
        let Tally { values, hazard, .. } = self.current.tally();
        let of_part = |head: Head| values.max(1) + head.brackets + head.other_headers;
        let own = self.head.map_or(values, of_part);
        Tally::new(self.earlier_values + own, 0, hazard)
    }
}
