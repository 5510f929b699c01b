//! An answer that is read record by record.

use std::fmt;

use bytes::{Buf, Bytes};

use super::answer::Answer;
use super::error::{Cause, Error};
use super::exchange::Exchange;
use crate::framing::{self, Record, RecordCounter, Splitter};
use crate::{Framing, Limits};

/// The records of an answer, from [`stream`](super::stream()). Dropping it hangs up.
pub struct Stream {
    answer: Answer,
    /// Until the end or an error.
    source: Option<Source>,
    record: Option<Record>,
}

struct Source {
    exchange: Exchange,
    splitter: Splitter,
    /// Held until the first byte, since an empty answer hides nothing.
    uncountable: Option<framing::Error>,
    chunk: Bytes,
    has_ended: bool,
}

impl Stream {
    pub(super) async fn new(
        exchange: Exchange,
        framing: Framing,
        counter: RecordCounter,
    ) -> Result<Self, Error> {
        let (answer, source) = if exchange.answer.status.is_success() {
            let answer = exchange.answer.clone();
            let source = Source {
                uncountable: framing::check_for(&answer.headers, framing)
                    .err()
                    .map(Into::into),
                exchange,
                splitter: Splitter::new(counter),
                chunk: Bytes::new(),
                has_ended: false,
            };
            (answer, Some(source))
        } else {
            (exchange.read_whole().await?, None)
        };
        Ok(Self {
            answer,
            source,
            record: None,
        })
    }

    /// Also holds the values of all records, and the bytes of the whole stream, to `total`.
    /// Call it before the first record.
    #[must_use]
    pub fn with_total(mut self, total: Limits) -> Self {
        if let Some(source) = &mut self.source {
            source.splitter.set_total(total);
        }
        self
    }

    /// The status and the headers. It has a body only if it is no success.
    #[must_use]
    pub fn answer(&self) -> &Answer {
        &self.answer
    }

    /// Lends the next record. No record is lost if the future is dropped.
    ///
    /// # Errors
    ///
    /// A record passed a limit, the answer cannot be counted or broke off, or the call's budget
    /// has latched. The stream ends there.
    pub async fn next(&mut self) -> Result<Option<&Record>, Error> {
        self.record = None;
        if let Some(source) = &mut self.source {
            let result = source.read().await.map_err(|it| source.exchange.error(it));
            if !matches!(result, Ok(Some(_))) {
                self.source = None;
            }
            self.record = result?;
        }
        Ok(self.record.as_ref())
    }
}

impl Source {
    async fn read(&mut self) -> Result<Option<Record>, Cause> {
        while !self.has_ended {
            if let Some(refusal) = self.exchange.call.refusal() {
                return Err(refusal.into());
            }
            if let Some(reason) = self.uncountable.take_if(|_| !self.chunk.is_empty()) {
                return Err(Cause::Record(reason));
            }
            let mut rest = &self.chunk[..];
            let record = self.splitter.split_off(&mut rest).map_err(Cause::Record)?;
            self.chunk.advance(self.chunk.len() - rest.len());
            if record.is_some() {
                return Ok(record);
            }
            #[expect(clippy::disallowed_methods, reason = "the splitter counts each chunk")]
            match self.exchange.uncounted_chunk().await? {
                Some(chunk) => self.chunk = chunk,
                None => self.has_ended = true,
            }
        }
        self.splitter.finish().map_err(Cause::Record)
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("answer", &self.answer)
            .finish_non_exhaustive()
    }
}
