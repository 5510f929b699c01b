//! A record that has passed, and the one that is being put together.

use std::string::String;
use std::sync::Arc;
use std::time::Duration;
use std::vec::Vec;
use std::{fmt, mem};

use super::events::{BYTE_ORDER_MARK, Field};
use crate::{Call, Refusal, Tally, buffer};

/// One line, or one event, which was within the limits.
#[derive(PartialEq, Eq)]
pub struct Record {
    number: u64,
    tally: Tally,
    data: Vec<u8>,
    fields: EventFields,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct EventFields {
    event: Option<Arc<str>>,
    id: Option<Arc<str>>,
    retry: Option<Duration>,
}

impl Record {
    /// The number of the line, blank ones included, or of the event. The first is 1.
    #[must_use]
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The count of this record alone.
    #[must_use]
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The counted bytes: a line without its end or a byte-order mark, or an event's data. They may not be JSON.
    #[must_use]
    pub fn data(&self) -> &[u8] {
        &self.data
    }

    /// The event's type, if it names one. Browsers call the others `message`.
    #[must_use]
    pub fn event(&self) -> Option<&str> {
        self.fields.event.as_deref()
    }

    /// The latest `id` of the event stream, for `Last-Event-ID`.
    #[must_use]
    pub fn id(&self) -> Option<&str> {
        self.fields.id.as_deref()
    }

    /// The latest `retry` of the event stream: how long to wait before connecting again.
    #[must_use]
    pub fn retry(&self) -> Option<Duration> {
        self.fields.retry
    }

    /// A copy for `call` to keep, or to decode and keep, whose data is charged to its budget.
    ///
    /// # Errors
    ///
    /// As [`Budget::check`](crate::Budget::check).
    pub fn keep(&self, call: &Call) -> Result<Self, Refusal> {
        if let Some(budget) = call.budget() {
            budget.check(&self.data)?;
        }
        Ok(Self {
            data: self.data.clone(),
            fields: self.fields.clone(),
            ..*self
        })
    }
}

/// Leaves out the content, which may hold secrets.
impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record")
            .field("number", &self.number)
            .field("tally", &self.tally)
            .finish_non_exhaustive()
    }
}

/// The record that is arriving.
#[derive(Default)]
pub(super) struct Draft {
    data: Vec<u8>,
    fields: EventFields,
    /// The field, other than data, that is being read, and its value so far.
    open: Option<(Field, Vec<u8>)>,
}

impl Draft {
    pub(super) fn append(&mut self, data: &[u8], max_bytes: u64) {
        buffer::append(&mut self.data, data, max_bytes);
    }

    pub(super) fn drop_byte_order_mark(&mut self) {
        if self.data.starts_with(BYTE_ORDER_MARK) {
            self.data.drain(..BYTE_ORDER_MARK.len());
        }
    }

    pub(super) fn data_bytes(&self) -> u64 {
        self.data.len() as u64
    }

    pub(super) fn begin_field(&mut self, field: Field) {
        self.end_field();
        let is_kept = matches!(field, Field::Event | Field::Id | Field::Retry);
        self.open = is_kept.then(|| (field, Vec::new()));
    }

    /// Returns how many bytes of the field are held.
    pub(super) fn extend_field(&mut self, byte: u8) -> u64 {
        self.open.as_mut().map_or(0, |(_, value)| {
            value.push(byte);
            value.len() as u64
        })
    }

    fn end_field(&mut self) {
        let Some((field, value)) = self.open.take() else {
            return;
        };
        let text = String::from_utf8_lossy(&value);
        let unless_empty = || (!text.is_empty()).then(|| Arc::from(&*text));
        match field {
            Field::Event => self.fields.event = unless_empty(),
            Field::Id if !value.contains(&0) => self.fields.id = unless_empty(),
            Field::Retry if value.iter().all(u8::is_ascii_digit) => {
                let retry = text.parse().ok().map(Duration::from_millis);
                self.fields.retry = retry.or(self.fields.retry);
            }
            _ => {}
        }
    }

    /// Starts on the next record. An event's `id` and `retry` carry over.
    pub(super) fn take(&mut self, number: u64, tally: Tally) -> Record {
        self.end_field();
        let fields = self.fields.clone();
        self.fields.event = None;
        let data = mem::take(&mut self.data);
        Record {
            number,
            tally,
            data,
            fields,
        }
    }
}
