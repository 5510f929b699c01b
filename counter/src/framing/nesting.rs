//! Where in a document a byte is.

use jsontally_scanner::Position;

use crate::Counter;

/// Follows strings and brackets as the scanner does before a hazard.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Nesting {
    pub(super) in_string: bool,
    pub(super) is_escaped: bool,
    pub(super) depth: u64,
    after_colon: bool,
}

impl Nesting {
    /// Where `counter` stands, which has a limit on depth and has met no hazard.
    pub(super) fn of(counter: &Counter) -> Option<Self> {
        let (position, since) = counter.position()?;
        let Position {
            depth,
            in_string,
            is_escaped,
        } = position;
        let mut nesting = Self {
            in_string,
            is_escaped,
            depth,
            after_colon: false,
        };
        nesting.read_all(since);
        Some(nesting)
    }

    pub(super) fn read_all(&mut self, bytes: &[u8]) {
        let mut copy = *self;
        bytes.iter().for_each(|&byte| copy.read(byte));
        *self = copy;
    }

    #[inline]
    pub(super) fn read(&mut self, byte: u8) {
        if self.in_string {
            self.in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
            return;
        }
        match byte {
            b'"' => self.in_string = true,
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if byte.is_ascii_graphic() {
            self.after_colon = byte == b':';
        }
    }

    /// Whether no string, array or object is open.
    pub(super) fn is_closed(&self) -> bool {
        !self.in_string && self.depth == 0
    }

    /// Whether a decoder that starts here could build values that the scanner does not count: it
    /// counts nothing in a string, and a member's name has paid for the token after the colon.
    pub(super) fn hides_values(&self) -> bool {
        self.in_string || self.after_colon
    }
}
