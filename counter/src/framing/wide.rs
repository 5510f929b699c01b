//! Follows a text as UTF-16 or UTF-32, which Python and Jackson know by its first four bytes.

use super::syntax::{Progress, Syntax};

/// What stands for a character outside ASCII.
const FOREIGN: u8 = 0x80;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wide {
    /// The last four bytes, with the latest lowest.
    recent: u32,
    bytes: u64,
    /// The bytes of a unit, and whether its highest comes first.
    encoding: Option<(u64, bool)>,
    syntax: Syntax,
}

impl Wide {
    /// Whether a decoder may be reading the text in such an encoding.
    #[inline]
    pub(super) fn is_possible(&self) -> bool {
        match self.bytes {
            ..4 => {
                let start = &self.recent.to_be_bytes()[4 - self.bytes as usize..];
                start.iter().any(|byte| matches!(byte, 0 | 0xFE | 0xFF))
            }
            _ => self.is_following(),
        }
    }

    /// Whether such a decoder has read the first character of a value, and goes on.
    #[inline]
    pub(super) fn is_under_way(&self) -> bool {
        matches!(self.syntax.progress, Progress::Reading | Progress::Unsure)
    }

    /// Whether further bytes can matter.
    #[inline]
    pub(super) fn is_following(&self) -> bool {
        self.syntax.progress != Progress::Failed
    }

    #[inline]
    pub(super) fn read(&mut self, byte: u8) {
        if !self.is_following() {
            return;
        }
        self.recent = self.recent << 8 | u32::from(byte);
        self.bytes += 1;
        if self.bytes == 4 {
            self.begin();
        } else if let Some((width, _)) = self.encoding
            && self.bytes.is_multiple_of(width)
        {
            self.read_unit(self.recent);
        }
    }

    fn begin(&mut self) {
        self.encoding = match self.recent.to_be_bytes() {
            [0xFF, 0xFE, 0, 0] | [1..=0xFF, 0, 0, 0] => Some((4, false)),
            [0, 0, ..] => Some((4, true)),
            [0xFF, 0xFE, ..] | [_, 0, ..] => Some((2, false)),
            [0xFE, 0xFF, ..] | [0, ..] => Some((2, true)),
            _ => None,
        };
        if matches!(self.encoding, Some((2, _))) {
            self.read_unit(self.recent >> 16);
        }
        self.read_unit(self.recent);
    }

    /// Reads the unit that ends with the lowest byte of `recent`.
    fn read_unit(&mut self, recent: u32) {
        let code = match self.encoding {
            Some((2, true)) => (recent as u16).into(),
            Some((2, false)) => (recent as u16).swap_bytes().into(),
            Some((_, true)) => recent,
            Some((_, false)) => recent.swap_bytes(),
            None => return self.syntax.progress = Progress::Failed,
        };
        match (self.syntax.progress, char::from_u32(code)) {
            (Progress::Before, Some(it)) if it.is_whitespace() || it == '\u{feff}' => {}
            (Progress::Before, it) if !it.is_some_and(|it| it.is_ascii_graphic()) => {
                self.syntax.progress = Progress::Failed;
            }
            // A decoder may drop the unit after a lone surrogate, even a quote.
            (Progress::Reading, None) if self.syntax.nesting.in_string => {
                self.syntax.progress = Progress::Unsure;
            }
            _ => self.syntax.read(code.min(FOREIGN.into()) as u8, true),
        }
    }
}
