//! Cuts a stream into records exactly as its framing says, and counts each.

use std::{fmt, mem};

use memchr::{memchr, memchr2};

use super::error::Error;
use super::events::{BYTE_ORDER_MARK, Field, Fields, Step};
use super::find::first;
use super::kind::Framing;
use super::record::{Draft, Record};
use super::tallies::Tallies;
use crate::{Backend, Checker, Limits, Rules, Tally};

/// The data with which many event streams end. It is no JSON, and no cause for a warning.
const DONE: &[u8] = b"[DONE]";

/// An event's type or id may take this much even if the limit on its data is lower.
const FIELD_BYTES: u64 = 1024;

/// Counts a stream record by record, and keeps none of it.
///
/// ```
/// use jsontally::framing::RecordCounter;
/// use jsontally::{Framing, Limits};
///
/// let mut counter = RecordCounter::new(Framing::Lines, Limits::DEFAULT.with_max_values(3));
/// counter.feed(b"[1,2]\n\"cut\n")?;
/// assert_eq!(counter.feed(b"[1,2,3]").unwrap_err().record(), Some(3));
/// # Ok::<(), jsontally::framing::Error>(())
/// ```
pub struct RecordCounter {
    /// The state of an event stream. Lines have only `after_cr`.
    fields: Option<Fields>,
    after_cr: bool,
    tallies: Tallies,
    /// It keeps a breach until the record ends, which may yet prove blank or [`DONE`].
    checker: Checker,
    /// The line is not blank, or the event has data.
    has_content: bool,
    /// What is left of [`DONE`], while the data is a prefix of it.
    rest_of_done: Option<&'static [u8]>,
    bytes: u64,
    records: u64,
    first_hazard: Option<(u64, Tally)>,
    draft: Option<Draft>,
    failure: Option<Error>,
}

impl RecordCounter {
    /// Holds each record to `limits`.
    #[must_use]
    pub fn new(framing: Framing, limits: Limits) -> Self {
        Self {
            fields: (framing == Framing::Sse).then_some(Fields::START),
            after_cr: false,
            tallies: Tallies::new(limits),
            checker: Rules::NONE.checker(),
            has_content: false,
            rest_of_done: Some(DONE),
            bytes: 0,
            records: 0,
            first_hazard: None,
            draft: None,
            failure: None,
        }
    }

    /// Also holds the values of all records, and the bytes of the whole stream, to `total`.
    /// Call it before the first chunk.
    #[must_use]
    pub fn with_total(mut self, total: Limits) -> Self {
        self.tallies.set_total(total);
        self
    }

    /// Also holds each record to `rules`, but for an event's `[DONE]`. Call it before the first chunk.
    #[must_use]
    pub fn refuse(self, rules: &Rules) -> Self {
        let checker = rules.checker();
        Self { checker, ..self }
    }

    /// Scans on `backend`, or is `None` if this machine cannot run it. Call it before the first chunk.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Option<Self> {
        backend.is_available().then(|| {
            self.tallies.set_backend(backend);
            self
        })
    }

    /// Counts the next chunk.
    ///
    /// # Errors
    ///
    /// Refuses at the first byte that passes a limit, or at the end of a record that breaks a rule.
    /// Every later call gives the same error.
    pub fn feed(&mut self, mut chunk: &[u8]) -> Result<(), Error> {
        self.next(&mut chunk).map(drop)
    }

    /// Ends the stream. Only [rules](Self::refuse) need this, for a last record that has no ending.
    ///
    /// # Errors
    ///
    /// As [`feed`](Self::feed).
    pub fn finish(&mut self) -> Result<(), Error> {
        self.feed(&[])?;
        self.judge_record()
    }

    /// Counts the lines at the start of `chunk` that are known to be whole, valid JSON, and returns
    /// their length. For `jsontally count`, which then need not validate them.
    #[doc(hidden)]
    pub fn feed_valid(&mut self, chunk: &[u8]) -> usize {
        let within_reach = self.within_reach(chunk);
        let mut rest = within_reach;
        while self.failure.is_none() && self.read_block(&mut rest) {}
        let length = within_reach.len() - rest.len();
        self.bytes += length as u64;
        length
    }

    /// The records that have begun: lines that are not blank, or events that have data.
    #[must_use]
    pub fn records(&self) -> u64 {
        self.records + u64::from(self.has_content)
    }

    /// The values of all records, the bytes of the stream, and the first hazard, with its offset in
    /// [its record](Self::record_with_hazard).
    #[must_use]
    pub fn tally(&self) -> Tally {
        let hazard = self.hazard().and_then(|(_, tally)| tally.hazard);
        Tally::new(self.tallies.values(), self.bytes, hazard)
    }

    /// The number of the first record that has a hazard.
    #[must_use]
    pub fn record_with_hazard(&self) -> Option<u64> {
        self.hazard().map(|(number, _)| number)
    }

    /// Whether the stream so far stops inside a record.
    #[must_use]
    pub fn is_inside_record(&self) -> bool {
        self.has_content
    }

    fn hazard(&self) -> Option<(u64, Tally)> {
        let own = self.tallies.own();
        let is_notable = own.hazard.is_some() && !self.is_done();
        (self.first_hazard).or(is_notable.then_some((self.tallies.number, own)))
    }

    fn is_done(&self) -> bool {
        self.rest_of_done.is_some_and(<[u8]>::is_empty)
    }

    fn judge_record(&mut self) -> Result<(), Error> {
        if !self.has_content || self.is_done() {
            return Ok(());
        }
        (self.checker.finish()).map_err(|it| Error::from(it).at(self.tallies.place(false)))
    }

    /// Reads `chunk` to its end, or, if records are kept, to the end of the first.
    fn next(&mut self, chunk: &mut &[u8]) -> Result<Option<Record>, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let mut rest = self.within_reach(chunk);
        let length = rest.len();
        let mut result = Ok(None);
        while !rest.is_empty() && matches!(result, Ok(None)) {
            if self.read_block(&mut rest) {
                continue;
            }
            result = match self.fields {
                None => self.read_line(&mut rest),
                Some(_) => self.read_event(&mut rest),
            };
        }
        self.bytes += (length - rest.len()) as u64;
        *chunk = &chunk[length - rest.len()..];
        if matches!(result, Ok(None)) && !chunk.is_empty() {
            result = Err(self.tallies.past_total_bytes());
        }
        result.inspect_err(|failure| self.failure = Some(failure.clone()))
    }

    /// The part of `chunk` that the total has room for.
    fn within_reach<'a>(&self, chunk: &'a [u8]) -> &'a [u8] {
        first(self.tallies.max_total_bytes() - self.bytes, chunk)
    }

    /// Returns whether it could count whole records at once, which it can only if none is kept or judged.
    fn read_block(&mut self, rest: &mut &[u8]) -> bool {
        let (framing, is_between_lines) = match &self.fields {
            None => (
                Framing::Lines,
                !self.after_cr && self.tallies.scan.is_empty(),
            ),
            Some(fields) => (Framing::Sse, fields.is_between_lines()),
        };
        let only_counts = self.draft.is_none() && !self.checker.is_active();
        let may_take = is_between_lines && !self.has_content && only_counts;
        let block =
            may_take.then(|| (self.tallies).take_block(framing, rest, Limits::NONE, |_| true));
        let Some(block) = block.flatten() else {
            return false;
        };
        self.records += block.records;
        *rest = &rest[block.bytes..];
        true
    }

    fn read_line(&mut self, rest: &mut &[u8]) -> Result<Option<Record>, Error> {
        let line;
        (line, *rest) = rest.split_at(memchr(b'\n', rest).map_or(rest.len(), |at| at + 1));
        let text = line.strip_suffix(b"\n");
        let (text, ends) = (text.unwrap_or(line), text.is_some());
        // A CR is held back until the next byte shows that it is no part of the line's end.
        if mem::take(&mut self.after_cr) && !text.is_empty() {
            self.add_to_line(b"\r", false)?;
        }
        self.after_cr = !ends && text.ends_with(b"\r");
        self.add_to_line(text.strip_suffix(b"\r").unwrap_or(text), ends)?;
        if ends { self.end() } else { Ok(None) }
    }

    fn add_to_line(&mut self, text: &[u8], is_last: bool) -> Result<(), Error> {
        let offset = usize::try_from(self.tallies.own().bytes).unwrap_or(usize::MAX);
        let is_blank = |(at, byte): (usize, &u8)| {
            matches!(byte, b' ' | b'\t' | b'\r')
                || BYTE_ORDER_MARK.get(offset.saturating_add(at)) == Some(byte)
        };
        self.has_content = self.has_content || !text.iter().enumerate().all(is_blank);
        if is_last {
            self.tallies.scan.complete(text);
        } else {
            self.tallies.scan.extend(text);
        }
        self.tallies.verdict()?;
        let _ = self.checker.feed(text);
        if let Some(draft) = &mut self.draft {
            draft.append(text, self.tallies.each.max_bytes());
        }
        Ok(())
    }

    fn read_event(&mut self, rest: &mut &[u8]) -> Result<Option<Record>, Error> {
        let max_bytes = self.tallies.each.max_bytes();
        while let Some(fields) = &mut self.fields
            && let Some(&byte) = rest.split_off_first()
        {
            match (fields.read(byte), &mut self.draft) {
                (Step::Blank, _) => return self.end(),
                (Step::Value(Field::Data, byte), _) => {
                    self.add_to_data(&[byte])?;
                    self.add_to_data(split_off_line(rest))?;
                }
                (Step::Begin(Field::Data), _) if self.has_content => self.add_to_data(b"\n")?,
                (Step::Begin(Field::Data), _) => self.has_content = true,
                (Step::Begin(field), Some(draft)) => draft.begin_field(field),
                (Step::Value(_, byte), Some(draft)) => {
                    let most = max_bytes.max(FIELD_BYTES);
                    if draft.extend_field(byte) > most {
                        self.tallies.verdict()?;
                        return Err(self.tallies.past_held_bytes(most));
                    }
                }
                (Step::Value(..), None) => drop(split_off_line(rest)),
                _ => {}
            }
        }
        self.tallies.verdict().map(|_| None)
    }

    fn add_to_data(&mut self, data: &[u8]) -> Result<(), Error> {
        self.rest_of_done = self.rest_of_done.and_then(|it| it.strip_prefix(data));
        self.tallies.scan.extend(data);
        if let Some(draft) = &mut self.draft {
            let max_bytes = self.tallies.each.max_bytes();
            if data.len() as u64 > max_bytes.saturating_sub(draft.data_bytes()) {
                self.tallies.verdict()?;
            }
            draft.append(data, max_bytes);
        }
        let _ = self.checker.feed(data);
        Ok(())
    }

    fn end(&mut self) -> Result<Option<Record>, Error> {
        let tally = self.tallies.verdict()?;
        self.judge_record()?;
        self.checker.restart();
        self.first_hazard = self.hazard();
        self.tallies.end()?;
        if let (Some(draft), None) = (&mut self.draft, &self.fields) {
            draft.drop_byte_order_mark();
        }
        let record = (self.draft.as_mut()).map(|draft| draft.take(self.tallies.number, tally));
        let has_content = mem::take(&mut self.has_content);
        self.rest_of_done = Some(DONE);
        self.records += u64::from(has_content);
        self.tallies.number += u64::from(has_content || self.fields.is_none());
        Ok(record.filter(|_| has_content))
    }
}

/// Leaves out the bytes that it holds.
impl fmt::Debug for RecordCounter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordCounter").finish_non_exhaustive()
    }
}

/// Takes the bytes before the first CR or LF, or else all of them.
fn split_off_line<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let line;
    (line, *rest) = rest.split_at(memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
    line
}

/// Cuts a stream into records, and hands on each as soon as it has passed. It holds one at a time.
///
/// ```
/// use jsontally::framing::{RecordCounter, Splitter};
/// use jsontally::{Framing, Limits};
///
/// let mut splitter = Splitter::new(RecordCounter::new(Framing::Sse, Limits::DEFAULT));
/// let mut chunk = &b"event: delta\ndata: [1]\n\ndata: [2"[..];
/// assert_eq!(splitter.split_off(&mut chunk)?.unwrap().data(), b"[1]");
/// assert_eq!(splitter.split_off(&mut chunk)?, None);
/// # Ok::<(), jsontally::framing::Error>(())
/// ```
#[derive(Debug)]
pub struct Splitter(RecordCounter);

impl Splitter {
    /// Hands on the records that `counter`, which has read nothing yet, accepts.
    #[must_use]
    pub fn new(counter: RecordCounter) -> Self {
        let draft = Some(Draft::default());
        Self(RecordCounter { draft, ..counter })
    }

    #[cfg(feature = "reqwest")]
    pub(crate) fn set_total(&mut self, total: Limits) {
        self.0.tallies.set_total(total);
    }

    /// Takes bytes off the front of `chunk`: up to the end of a record, or else all of them.
    ///
    /// # Errors
    ///
    /// As [`RecordCounter::feed`].
    pub fn split_off(&mut self, chunk: &mut &[u8]) -> Result<Option<Record>, Error> {
        self.0.next(chunk)
    }

    /// Ends the stream. A last line needs no line break; an event without its empty line is
    /// dropped, as the WHATWG rules say.
    ///
    /// # Errors
    ///
    /// The stream was refused earlier.
    pub fn finish(&mut self) -> Result<Option<Record>, Error> {
        self.0.feed(&[])?;
        match self.0.fields {
            None => self.0.end(),
            Some(_) => Ok(None),
        }
    }
}
