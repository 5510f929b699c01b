//! Finds the byte at which every strict decoder has failed.
//!
//! It reads on wherever one of the proof's strict models does, and `proof/tests/reach.rs` holds it
//! to that. It may read further, which only counts more.

use super::nesting::Nesting;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Progress {
    /// Only bytes that a service might trim have come.
    #[default]
    Before,
    Reading,
    /// Decoders disagree on where the strings are, so no error is certain from here on.
    Unsure,
    Failed,
}

/// Follows a text in an encoding that keeps ASCII as it is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Syntax {
    pub(super) progress: Progress,
    pub(super) nesting: Nesting,
    previous: u8,
    rest_of_word: &'static [u8],
    hex_digits_left: u8,
    /// After `{`, a lookup passes over everything up to a quote or `}`.
    seeks_name: bool,
    has_string: bool,
    /// A decoder that skips a member may pass over errors in it, so those end nothing until the
    /// document has closed.
    has_member: bool,
}

/// The end of a text, as far as [`Syntax::after_json`] needs it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tail {
    /// The last byte but whitespace.
    last: u8,
    recent: [u8; 5],
}

impl Tail {
    pub(super) fn then(mut self, json: &[u8]) -> Self {
        self.last = json.trim_ascii_end().last().copied().unwrap_or(self.last);
        for &byte in &json[json.len().saturating_sub(self.recent.len())..] {
            self.recent.rotate_left(1);
            self.recent[4] = byte;
        }
        self
    }
}

impl Syntax {
    /// After valid JSON that ends in `nesting`.
    pub(super) fn after_json(nesting: Nesting, tail: Tail) -> Self {
        let Tail { last, recent } = tail;
        let may_be_in_escape = recent.windows(2).any(|pair| pair == b"\\u");
        Self {
            progress: Progress::Reading,
            nesting,
            previous: last,
            rest_of_word: &[],
            hex_digits_left: if nesting.in_string && may_be_in_escape {
                4
            } else {
                0
            },
            seeks_name: last == b'{' && !nesting.in_string,
            has_string: nesting.depth > 0,
            has_member: nesting.depth > 0,
        }
    }

    /// Whether no text that a decoder can read has this first byte, in any encoding.
    #[inline]
    pub(super) fn fails_at_once(byte: u8) -> bool {
        byte.is_ascii_graphic() && !Self::default().fits(byte)
    }

    /// Whether the one decoder that may be left after `byte` builds nothing from it.
    #[inline]
    pub(super) fn passes_over(&self, byte: u8) -> bool {
        self.seeks_name && !self.has_member && !matches!(byte, b'"' | b'}')
    }

    /// Unless a decoder `may_skip` bytes unchecked, any error is the end.
    #[inline]
    pub(super) fn read(&mut self, byte: u8, may_skip: bool) {
        if !may_skip {
            (self.hex_digits_left, self.seeks_name, self.has_member) = (0, false, false);
        }
        self.progress = match self.progress {
            Progress::Before if !byte.is_ascii_graphic() => Progress::Before,
            Progress::Reading if self.nesting.in_string => self.read_in_string(byte),
            Progress::Reading if self.seeks_name && !matches!(byte, b'"' | b'}') => return,
            Progress::Before | Progress::Reading => self.read_token(byte),
            Progress::Unsure | Progress::Failed => return,
        };
        self.previous = byte;
    }

    fn read_in_string(&mut self, byte: u8) -> Progress {
        if self.hex_digits_left > 0 && matches!(byte, b'"' | b'\\') {
            return Progress::Unsure;
        }
        self.hex_digits_left = match (self.nesting.is_escaped, byte) {
            (true, b'u') => 4,
            _ => self.hex_digits_left.saturating_sub(1),
        };
        self.nesting.read(byte);
        Progress::Reading
    }

    #[inline]
    fn read_token(&mut self, byte: u8) -> Progress {
        if !self.fits(byte) {
            if !self.has_member {
                return Progress::Failed;
            } else if byte == b'\\' {
                return Progress::Unsure;
            }
        }
        self.nesting.read(byte);
        let is_inside = self.nesting.depth > 0;
        self.seeks_name = byte == b'{';
        self.has_string = is_inside && (self.has_string || byte == b'"');
        self.has_member = self.has_string && (self.has_member || byte == b':');
        Progress::Reading
    }

    /// Whether `byte` can stand here, outside strings.
    #[inline]
    fn fits(&mut self, byte: u8) -> bool {
        if let Some(&next) = self.rest_of_word.split_off_first() {
            return byte == next;
        }
        let is_inside = self.nesting.depth > 0;
        self.rest_of_word = match byte {
            b't' => b"rue",
            b'f' => b"alse",
            b'n' => b"ull",
            b'N' => b"aN",
            b'I' => b"nfinity",
            // Some decoders take any control byte for whitespace.
            ..=b' ' | b'"' | b'[' | b'{' | b'0'..=b'9' => return true,
            b',' | b':' | b']' | b'}' => return is_inside,
            b'-' => return is_inside || self.previous != b'-',
            b'+' | b'.' | b'e' | b'E' => {
                return matches!(
                    self.previous,
                    b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'
                );
            }
            _ => return false,
        };
        true
    }
}
