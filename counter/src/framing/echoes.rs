//! The documents that begin where only some parsers cut a text.

use std::boxed::Box;

use super::document::{Document, Reach};
use crate::{Limits, Refusal};

/// Counts what follows each such place a second time, as far as a decoder could read it from there.
/// In honest text that is a byte or two.
#[derive(Clone, Debug, Default)]
pub(super) struct Echoes {
    latest: Option<Box<Document>>,
    earlier_values: u64,
}

impl Echoes {
    pub(super) fn start(&mut self, limits: Limits, reach: Reach) {
        let Some(latest) = &mut self.latest else {
            self.latest = Some(Box::new(Document::new(limits, reach)));
            return;
        };
        if latest.is_under_way() {
            // A parser may cut at either place or at both, but has each byte in one piece only.
            latest.count_every_byte();
        } else if latest.verdict().is_ok() {
            self.earlier_values += latest.tally().values;
            latest.restart(reach);
        }
    }

    #[inline]
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        if let Some(latest) = &mut self.latest {
            latest.feed(bytes);
        }
    }

    /// Whether no further byte counts, until the next start.
    pub(super) fn are_over(&self) -> bool {
        self.latest.as_ref().is_none_or(|latest| latest.is_over())
    }

    #[inline]
    pub(super) fn verdict(&mut self) -> Result<(), Refusal> {
        self.latest.as_mut().map_or(Ok(()), |it| it.verdict())
    }

    /// As of the last verdict.
    #[inline]
    pub(super) fn values(&self) -> u64 {
        self.earlier_values + self.latest.as_ref().map_or(0, |it| it.tally().values)
    }
}
