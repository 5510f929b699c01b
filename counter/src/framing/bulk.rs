//! Counts many records in one scan, where that gives what a scan of each would.
//!
//! It does if each is whole, valid JSON, since the scanner is then in its first state at each start.
//! The lenient dialect shows that a block of lines is valid, and counts it as the strict one would.

use std::iter;
use std::vec::Vec;

use memchr::{memchr, memchr2, memrchr};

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
        let (bytes, lines) = match framing {
            Framing::Lines => {
                let bytes = length_of_lines(text.split_last()?.1, self.window, longest);
                (bytes, &text[..=bytes])
            }
            Framing::Sse => (self.gather(text, longest), &self.lines[..]),
        };
        let counted = (bytes > 0 && is_plain(&text[..bytes])).then(|| count(lines, limits));
        self.lines.clear();
        self.window = match counted? {
            Some(_) => (2 * bytes).min(BLOCK_BYTES),
            None => 0,
        };
        let (records, values) = counted??;
        Some(Block {
            bytes,
            records,
            values,
        })
    }

    /// Returns the length of the events whose data it took.
    fn gather(&mut self, text: &[u8], longest: usize) -> usize {
        let mut length = 0;
        while length <= self.window
            && let Some((data, rest)) = plain_event(&text[length..])
            && text.len() - rest.len() - length <= longest
        {
            self.lines.extend_from_slice(data);
            self.lines.push(b'\n');
            length = text.len() - rest.len();
        }
        self.lines.push(b'0');
        length
    }
}

/// The length of the lines that begin within `window`, up to one that is too long.
fn length_of_lines(text: &[u8], window: usize, longest: usize) -> usize {
    let last = text.get(window..).and_then(|rest| memchr(b'\n', rest));
    let text = last.map_or(text, |at| &text[..=window + at]);
    let mut length = 0;
    while let Some(at) = memrchr(b'\n', &text[length..][..longest.min(text.len() - length)]) {
        length += at + 1;
    }
    length
}

/// The data of an event that has one line of it and only known fields, and what follows the event.
#[inline]
fn plain_event(mut text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut data = None;
    loop {
        if let [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] = text {
            return Some((data?, rest));
        }
        let (line, ending) = text.split_at(memchr2(b'\n', b'\r', text)?);
        text = (ending.strip_prefix(b"\n")).or_else(|| ending.strip_prefix(b"\r\n"))?;
        let others: [&[u8]; _] = [b"event:", b"id:", b":", b"retry:"];
        match line.strip_prefix(b"data:") {
            Some([b' ', value @ ..] | value) if data.is_none() => data = Some(value),
            None if others.iter().any(|name| line.starts_with(name)) => {}
            _ => return None,
        }
    }
}

/// The number of lines and of their values, if each is whole documents within `limits`. After the
/// last line comes one more byte, which must begin a value.
fn count(lines: &[u8], limits: Limits) -> Option<(u64, u64)> {
    let &[first, second, _, ..] = lines else {
        return None;
    };
    if !may_begin(first) || !first.is_ascii() || second == b'\r' {
        return None;
    }
    // In valid JSON, only between documents does a value follow a value with no comma or colon.
    let (mut ends, mut is_cut) = (u64::from(second == b'\n'), false);
    is_cut |= second == b'\n' && !(may_end(first) && may_begin(lines[2]));
    // A sum of bytes lets the compiler compare many at once.
    for start in (0..lines.len() - 3).step_by(128) {
        let shifted = |by: usize| &lines[start + by..(start + 128).min(lines.len() - 3) + by];
        let before = iter::zip(shifted(0), shifted(1));
        let (mut sum, mut cuts) = (0u8, 0u8);
        for ((&earlier, &previous), (&byte, &next)) in before.zip(iter::zip(shifted(2), shifted(3)))
        {
            let last = if previous == b'\r' { earlier } else { previous };
            sum = sum.wrapping_add(u8::from(byte == b'\n'));
            cuts |= u8::from((byte == b'\n') & !(may_end(last) & may_begin(next)));
        }
        ends += u64::from(sum);
        is_cut |= cuts != 0;
    }
    if is_cut {
        return None;
    }
    let tally = limits.with_dialect(Dialect::Lenient).check(lines).ok()?;
    tally.hazard.is_none().then(|| (ends, tally.values - 1))
}

/// Whether `byte`, outside the strings of valid JSON, is the first of a value or a name.
#[inline]
fn may_begin(byte: u8) -> bool {
    is_in_token(byte) & (byte | 0x20 != b'}')
}

#[inline]
fn may_end(byte: u8) -> bool {
    is_in_token(byte) & (byte | 0x20 != b'{')
}

#[inline]
fn is_in_token(byte: u8) -> bool {
    (byte > b' ') & (byte != b',') & (byte != b':')
}
