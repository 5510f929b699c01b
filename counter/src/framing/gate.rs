//! Lets a stream's own bytes through record by record, for a parser that is not ours.

use std::fmt;
use std::vec::Vec;

use super::counter::RecordCounter;
use super::document::{Document, Reach};
use super::error::{Doubt, Error, Place};
use super::find::first;
use super::kind::Framing;
use super::nesting::Nesting;
use super::tallies::Tallies;
use super::wary::Wary;
use crate::{Limits, Rules, buffer};

/// The CRLF CRLF that may end a record, which is held on top of the byte limit.
const ENDING_BYTES: u64 = 4;

/// Holds each record back until it has passed, then lets its bytes through unchanged.
///
/// The byte limit is on a record as it is sent, so for an event it includes the names of its fields.
///
/// ```
/// use jsontally::framing::Gate;
/// use jsontally::{Framing, Limits};
///
/// let mut gate = Gate::new(Framing::Lines, Limits::DEFAULT.with_max_values(2));
/// let mut passed = Vec::new();
/// assert!(gate.feed(b"[1]\n[2]\n[3,4]\n", &mut passed).is_err());
/// assert_eq!(passed, b"[1]\n[2]\n");
/// ```
pub struct Gate {
    records: Wary,
    across: Across,
    framing: Framing,
    /// With rules, it reads what is about to pass.
    judge: Option<RecordCounter>,
    max_bytes: u64,
    bytes: u64,
    held: Vec<u8>,
    failure: Option<Error>,
}

/// The stream as read by a decoder that knows nothing of the framing.
#[allow(clippy::large_enum_variant, reason = "both hold a counter")]
enum Across {
    /// A streaming decoder takes a line break for whitespace, so an open line runs on into the next.
    Lines {
        nesting: Nesting,
        tallies: Tallies,
    },
    Events(Document),
}

impl Gate {
    /// Holds each record to `limits`.
    #[must_use]
    pub fn new(framing: Framing, limits: Limits) -> Self {
        let max_bytes = limits.max_bytes();
        let with_ending = limits.with_max_bytes(max_bytes.saturating_add(ENDING_BYTES));
        let across = match framing {
            Framing::Lines => Across::Lines {
                nesting: Nesting::default(),
                tallies: Tallies::new(with_ending),
            },
            Framing::Sse => Across::Events(Document::new(limits, Reach::Failure)),
        };
        Self {
            records: Wary::new(framing.into(), limits).expect("every framing has records"),
            across,
            framing,
            judge: None,
            max_bytes,
            bytes: 0,
            held: Vec::new(),
            failure: None,
        }
    }

    /// Also holds the values of all records, and the bytes of the whole stream, to `total`.
    /// Call it before the first chunk.
    #[must_use]
    pub fn with_total(mut self, total: Limits) -> Self {
        self.records.tallies.set_total(total);
        if let Across::Lines { tallies, .. } = &mut self.across {
            tallies.set_total(total);
        }
        self
    }

    /// Also holds each record, as its framing defines it, to `rules`. Call it before the first chunk.
    #[must_use]
    pub fn refuse(self, rules: &Rules) -> Self {
        let counter = || RecordCounter::new(self.framing, Limits::NONE).refuse(rules);
        let judge = (*rules != Rules::NONE).then(counter);
        Self { judge, ..self }
    }

    /// Counts the next chunk, and appends to `passed` the bytes of each record that it completes.
    ///
    /// # Errors
    ///
    /// A record passed a limit or broke a rule; the records before it are in `passed`. Every later call gives the
    /// same error.
    pub fn feed(&mut self, chunk: &[u8], passed: &mut Vec<u8>) -> Result<(), Error> {
        if self.failure.is_none() {
            self.failure = self.read(chunk, passed).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Ends the stream, and appends to `passed` the last record if that has no ending.
    ///
    /// # Errors
    ///
    /// As [`feed`](Self::feed).
    pub fn finish(&mut self, passed: &mut Vec<u8>) -> Result<(), Error> {
        self.feed(&[], passed)?;
        let released = self.release(self.records.tallies.number, true, passed);
        released.inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn read(&mut self, mut chunk: &[u8], passed: &mut Vec<u8>) -> Result<(), Error> {
        while !chunk.is_empty() {
            let total_left = self.records.tallies.max_total_bytes() - self.bytes;
            if let Some(length) = self.read_block(first(total_left, chunk)) {
                passed.extend_from_slice(&chunk[..length]);
                self.bytes += length as u64;
                chunk = &chunk[length..];
                continue;
            }
            let room = self.max_bytes.saturating_sub(self.held.len() as u64);
            let run = self.records.read_run(first(room.min(total_left), chunk));
            self.hold(&chunk[..run]);
            chunk = &chunk[run..];
            if let Some(&byte) = chunk.split_off_first() {
                self.read_byte(byte, passed)?;
            }
        }
        self.records.tallies.verdict().map(drop)
    }

    /// Returns the length of the records at the start of `text` that have passed at once.
    fn read_block(&mut self, text: &[u8]) -> Option<usize> {
        let room = Limits::NONE.with_max_bytes(self.max_bytes);
        match &mut self.across {
            _ if !self.held.is_empty() || self.judge.is_some() => None,
            Across::Lines { tallies, .. } if tallies.scan.is_empty() => {
                let room = room.with_max_values(tallies.values_left());
                let block = self.records.read_block(text, room)?;
                tallies.add_earlier(block.values);
                tallies.number += block.records;
                Some(block.bytes)
            }
            Across::Events(whole) if whole.is_over() => {
                Some(self.records.read_block(text, room)?.bytes)
            }
            _ => None,
        }
    }

    fn read_byte(&mut self, byte: u8, passed: &mut Vec<u8>) -> Result<(), Error> {
        let number = self.records.tallies.number;
        if self.records.ends_before(byte) {
            self.release(number, false, passed)?;
        }
        let tallies = &mut self.records.tallies;
        let ending = if matches!(byte, b'\r' | b'\n') {
            ENDING_BYTES
        } else {
            0
        };
        if self.held.len() as u64 >= self.max_bytes.saturating_add(ending) {
            tallies.verdict()?;
            return Err(tallies.past_held_bytes(self.max_bytes));
        }
        if self.bytes == tallies.max_total_bytes() {
            tallies.verdict()?;
            return Err(tallies.past_total_bytes());
        }
        let number = tallies.number;
        self.hold(&[byte]);
        if self.records.ends_with(byte) {
            self.release(number, false, passed)?;
        }
        Ok(())
    }

    fn hold(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        let most = self.max_bytes.saturating_add(ENDING_BYTES);
        buffer::append(&mut self.held, bytes, most);
    }

    /// Lets through what is held, which has passed as the record with this number.
    fn release(&mut self, record: u64, is_last: bool, passed: &mut Vec<u8>) -> Result<(), Error> {
        match &mut self.across {
            Across::Lines { nesting, tallies } => {
                nesting.read_all(&self.held);
                tallies.scan.extend(&self.held);
                let tally = tallies.verdict().map_err(|error| {
                    let doubt = Some(Doubt::RunsOn(tallies.number));
                    let place = Place {
                        record,
                        is_total: error.is_total(),
                        doubt,
                    };
                    error.at(place)
                })?;
                if nesting.is_closed() && tally.hazard.is_none() {
                    tallies.end()?;
                    tallies.number = record + 1;
                }
            }
            Across::Events(whole) => {
                whole.feed(&self.held);
                whole.verdict()?;
            }
        }
        if let Some(judge) = &mut self.judge {
            judge.feed(&self.held)?;
            if is_last {
                judge.finish()?;
            }
        }
        passed.append(&mut self.held);
        Ok(())
    }
}

/// Leaves out the bytes that it holds.
impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").finish_non_exhaustive()
    }
}
