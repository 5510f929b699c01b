//! Undoes the escapes of a URL-encoded form as its text arrives. By the WHATWG rules, a malformed
//! one stands for itself.

use std::mem;
use std::vec::Vec;

use super::find::find;

/// Up to this length, the text between two escapes is quicker to copy a byte at a time.
const SHORT_RUN_BYTES: usize = 8;

/// The part of an escape that has come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Escape {
    #[default]
    None,
    Percent,
    Digit(u8),
}

impl Escape {
    /// Appends `text` to `plain`, up to the end of an escape of a byte that `is_wanted`. It returns
    /// that escape and its byte, and leaves the rest in `text`.
    pub(super) fn undo(
        &mut self,
        text: &mut &[u8],
        plain: &mut Vec<u8>,
        is_wanted: impl Fn(u8) -> bool,
    ) -> Option<([u8; 3], u8)> {
        let mut run = 0;
        while let Some(&byte) = text.split_off_first() {
            match (*self, digit(byte)) {
                (Self::Percent, Some(_)) => *self = Self::Digit(byte),
                (Self::Digit(first), Some(low)) => {
                    *self = Self::None;
                    let value = digit(first).unwrap_or(0) << 4 | low;
                    if is_wanted(value) {
                        return Some(([b'%', first, byte], value));
                    }
                    plain.push(value);
                }
                _ => {
                    self.end(plain);
                    match byte {
                        b'%' => *self = Self::Percent,
                        b'+' => plain.push(b' '),
                        _ => plain.push(byte),
                    }
                    run = if matches!(byte, b'%' | b'+') {
                        0
                    } else {
                        run + 1
                    };
                    if run == SHORT_RUN_BYTES {
                        copy_plain(text, plain);
                    }
                }
            }
        }
        None
    }

    /// Appends an escape that is cut short.
    #[inline]
    pub(super) fn end(&mut self, plain: &mut Vec<u8>) {
        match mem::take(self) {
            Self::None => {}
            Self::Percent => plain.push(b'%'),
            Self::Digit(digit) => plain.extend([b'%', digit]),
        }
    }
}

/// Appends the start of `text` that stands for itself, and leaves the rest in `text`.
fn copy_plain(text: &mut &[u8], plain: &mut Vec<u8>) {
    let run;
    (run, *text) = text.split_at(find(text, |byte| matches!(byte, b'%' | b'+')));
    plain.extend_from_slice(run);
}

#[inline]
fn digit(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|it| it as u8)
}
