//! The count of one text, which may come a byte at a time and is often short.

use std::boxed::Box;
use std::vec::Vec;

use crate::{Backend, Counter, Limits, Refusal, Tally};

/// A [`Counter`] takes longer to set up than a text of this length to scan again. It is also slow on
/// short chunks, so those are gathered up to this length.
pub(super) const SHORT_BYTES: usize = 512;

#[derive(Clone, Debug)]
pub(super) struct Scan {
    pub(super) limits: Limits,
    /// Unless it is the best one.
    pub(super) backend: Option<Backend>,
    counter: Option<Box<Counter>>,
    /// What `counter` has not read. Without one, that is all the text.
    gathered: Vec<u8>,
    is_current: bool,
    scanned: Result<Tally, Refusal>,
}

impl Scan {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            backend: None,
            counter: None,
            gathered: Vec::new(),
            is_current: true,
            scanned: Ok(Tally::default()),
        }
    }

    /// Starts on another text, from a fresh state.
    pub(super) fn restart(&mut self) {
        self.counter = None;
        self.gathered.clear();
        (self.is_current, self.scanned) = (true, Ok(Tally::default()));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.counter.is_none() && self.gathered.is_empty()
    }

    /// All the text, if it is shorter than [`SHORT_BYTES`].
    pub(super) fn short_text(&self) -> &[u8] {
        &self.gathered
    }

    #[inline]
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        if self.gathered.len() + bytes.len() < SHORT_BYTES {
            self.gathered.extend_from_slice(bytes);
            self.is_current &= bytes.is_empty();
        } else {
            self.feed(bytes);
        }
    }

    /// As [`extend`](Self::extend), for the last bytes of the text.
    pub(super) fn complete(&mut self, bytes: &[u8]) {
        if self.is_empty() && self.backend.is_none() {
            self.settle(self.limits.check(bytes));
        } else {
            self.extend(bytes);
        }
    }

    /// Takes the result of a scan of all the text.
    pub(super) fn settle(&mut self, scanned: Result<Tally, Refusal>) {
        (self.is_current, self.scanned) = (true, scanned);
    }

    /// Scans all that has come, and then `bytes`.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> &Counter {
        let (limits, backend) = (self.limits, self.backend);
        let counter = self.counter.get_or_insert_with(|| {
            let chosen = backend.and_then(|backend| Counter::with_backend(limits, backend));
            Box::new(chosen.unwrap_or_else(|| Counter::new(limits)))
        });
        if !self.gathered.is_empty() {
            // The next call gives its refusal again.
            let _ = counter.feed(&self.gathered);
            self.gathered.clear();
        }
        self.scanned = counter.feed(bytes).map(|()| counter.tally());
        self.is_current = true;
        counter
    }

    #[inline]
    pub(super) fn verdict(&mut self) -> Result<(), Refusal> {
        match (self.is_current, &self.counter, self.backend) {
            (true, ..) => {}
            (_, None, None) => self.settle(self.limits.check(&self.gathered)),
            _ => drop(self.feed(&[])),
        }
        self.scanned.map(drop)
    }

    /// As of the last verdict.
    #[inline]
    pub(super) fn tally(&self) -> Tally {
        self.scanned.unwrap_or_else(|refusal| refusal.tally())
    }
}
