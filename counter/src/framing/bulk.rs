//! Counts many records in one scan, where that gives what a scan of each would.
//!
//! It does if each is whole, valid JSON, since the scanner is then in its first state at each start.
//! The lenient dialect shows that a block of lines is valid, and counts it as the strict one would.
//! Each line is then whole if it begins and ends as a value does, since only between documents does
//! a value follow another with no comma or colon.

use std::vec::Vec;

use memchr::memchr2;

use super::kind::Framing;
use crate::{Dialect, Limits};

/// A block grows up to this length, and starts again from one record when it fails.
const BLOCK_BYTES: usize = 32 << 10;

/// Whole records at the start of a text.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Block {
    pub(super) bytes: usize,
    pub(super) records: u64,
    pub(super) values: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Bulk {
    /// Records are taken until they have this length.
    window: usize,
    /// The data of events, as lines.
    lines: Vec<u8>,
}

impl Bulk {
    /// The block at the start of `text`, if it `is_plain` and within `limits`. No record in it has
    /// more than `longest` bytes with its ending.
    pub(super) fn take(
        &mut self,
        framing: Framing,
        text: &[u8],
        (limits, longest): (Limits, usize),
        is_plain: impl Fn(&[u8]) -> bool,
    ) -> Option<Block> {
        // The first byte of one more value shows that the last line is whole.
        let (block, lines) = match framing {
            Framing::Lines => {
                let followed = |text| line(text).filter(|it| it.1.first().is_some_and(may_begin));
                let block = measure(text, self.window, longest, followed, |_| ());
                (block, text.get(..=block.bytes)?)
            }
            Framing::Sse => {
                self.lines.clear();
                let block = measure(text, self.window, longest, event, |data| {
                    self.lines.extend_from_slice(data);
                    self.lines.push(b'\n');
                });
                self.lines.push(b'0');
                (block, &self.lines[..])
            }
        };
        self.window = 0;
        if block.bytes == 0 || !is_plain(&text[..block.bytes]) {
            return None;
        }
        let tally = limits.with_dialect(Dialect::Lenient).check(lines).ok();
        let values = tally.filter(|tally| tally.hazard.is_none())?.values - 1;
        self.lines.clear();
        self.window = (2 * block.bytes).min(BLOCK_BYTES);
        Some(Block { values, ..block })
    }
}

/// Hands `keep` the data of each record that `split` finds within `window`, while it may be whole.
#[inline]
fn measure<'a>(
    text: &'a [u8],
    window: usize,
    longest: usize,
    split: impl Fn(&'a [u8]) -> Option<(&'a [u8], &'a [u8])>,
    mut keep: impl FnMut(&[u8]),
) -> Block {
    let mut block = Block::default();
    while block.bytes <= window
        && let Some((data, rest)) = split(&text[block.bytes..])
        && text.len() - rest.len() - block.bytes <= longest
        && data.first().is_some_and(may_begin)
        && data.last().is_some_and(may_end)
    {
        keep(data);
        block.bytes = text.len() - rest.len();
        block.records += 1;
    }
    block
}

/// A line that ends in LF or CRLF and has no other CR, and what follows it.
#[inline]
fn line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    const ONES: u64 = u64::MAX / 0xFF;
    // A call of memchr takes longer than all else that a tiny record needs. The lowest bit of this
    // marks the first byte up to CR.
    let start = u64::from_le_bytes(*text.first_chunk().unwrap_or(&[0; 8]));
    let early = (start.wrapping_sub(ONES * 0x0E) & !start & (ONES * 0x80)).trailing_zeros() / 8;
    let length = match text.get(early as usize) {
        Some(b'\n' | b'\r') => early as usize,
        _ => memchr2(b'\n', b'\r', text)?,
    };
    match text.split_at(length) {
        (line, [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..]) => Some((line, rest)),
        _ => None,
    }
}

/// The data of an event that has one line of it and only known fields, and what follows the event.
#[inline]
fn event(mut text: &[u8]) -> Option<(&[u8], &[u8])> {
    let others: [&[u8]; _] = [b"event:", b"id:", b":", b"retry:"];
    let mut data = None;
    loop {
        if let [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] = text {
            return Some((data?, rest));
        }
        (data, text) = match text.strip_prefix(b"data:") {
            Some([b' ', value @ ..] | value) if data.is_none() => {
                line(value).map(|(value, rest)| (Some(value), rest))?
            }
            None if others.iter().any(|name| text.starts_with(name)) => (data, line(text)?.1),
            _ => return None,
        };
    }
}

#[inline]
fn may_begin(byte: &u8) -> bool {
    matches!(
        byte,
        b'{' | b'[' | b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n'
    )
}

#[inline]
fn may_end(byte: &u8) -> bool {
    matches!(byte, b'}' | b']' | b'"' | b'0'..=b'9' | b'e' | b'l')
}
