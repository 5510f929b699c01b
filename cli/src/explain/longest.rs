//! Where the longest string and the longest number are.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub struct Span {
    /// Of its first byte, which for a string is the quote.
    offset: u64,
    /// As the limits measure it.
    bytes: u64,
}

/// The first of the longest tokens of one kind.
#[derive(Default)]
pub struct Longest {
    current: Option<Span>,
    pub found: Option<Span>,
}

impl Longest {
    pub fn begin(&mut self, offset: u64) {
        self.current = Some(Span { offset, bytes: 0 });
        self.found = self.found.or(self.current);
    }

    /// Adds bytes to the current token, if there is one.
    pub fn grow(&mut self, bytes: u64) {
        if let (Some(current), Some(found)) = (&mut self.current, &mut self.found) {
            current.bytes += bytes;
            if current.bytes > found.bytes {
                *found = *current;
            }
        }
    }

    pub fn end(&mut self) {
        self.current = None;
    }
}
