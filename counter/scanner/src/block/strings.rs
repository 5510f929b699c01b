//! Where the strings and their escapes are.

use super::bytes::Bytes;
use super::carry::{Carry, History, Parity};
use super::word::{Word, low_halves};
use crate::Position;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StringCarries {
    escaping: History,
    unicode: History,
    zeros: History,
    twos: History,
    quotes: Parity,
}

#[derive(Clone, Copy)]
pub(super) struct Strings<W> {
    pub(super) opening: W,
    pub(super) closing: W,
    /// Between the quotes.
    pub(super) content: W,
    /// Neither content nor a quote.
    pub(super) outside: W,
    pub(super) escapes: Escapes<W>,
}

#[derive(Clone, Copy)]
pub(super) struct Escapes<W> {
    /// If not, the rest is empty.
    pub(super) may_occur: bool,
    /// The byte after an escaping backslash.
    pub(super) escaped: W,
    /// The four bytes after `\u`.
    pub(super) code: W,
    /// The quotes and backslashes among them.
    pub(super) broken: W,
    /// The last of those four, where the first two are `00`.
    pub(super) short_code_end: W,
    /// The last byte of `\u0024`.
    pub(super) dollar: W,
}

impl StringCarries {
    pub(super) fn position(&self, depth: u64) -> Position {
        Position {
            depth,
            in_string: self.quotes.is_odd(),
            is_escaped: self.escaping.within(1),
        }
    }

    #[cfg_attr(not(quick_build), inline(always))]
    pub(super) fn find<W: Word>(&mut self, bytes: &Bytes<W>) -> Strings<W> {
        let escapes = self.escapes(bytes);
        let quotes = bytes.are(b'"') & !escapes.escaped;
        let open = self.quotes.between(quotes);
        Strings {
            opening: quotes & open,
            closing: quotes & !open,
            content: !quotes & open,
            outside: !quotes & !open,
            escapes,
        }
    }

    /// Reads every backslash as if it were in a string: one that is not is a hazard anyway.
    #[cfg_attr(not(quick_build), inline(always))]
    fn escapes<W: Word>(&mut self, bytes: &Bytes<W>) -> Escapes<W> {
        let backslashes = bytes.are(b'\\');
        if !(backslashes.any() | self.escaping.within(1) | self.unicode.within(4)) {
            return Escapes {
                may_occur: false,
                escaped: W::zero(),
                code: W::zero(),
                broken: W::zero(),
                short_code_end: W::zero(),
                dollar: W::zero(),
            };
        }
        // Every other backslash of a run escapes. The addition clears the runs that start on an
        // even byte, which tells the two kinds apart.
        let runs = backslashes & !W::first_if(self.escaping.within(1));
        let even = low_halves::<W>(1);
        let even_starts = runs & even & !History::default().after(runs);
        let odd_runs = Carry::default().add(even_starts, runs);
        let escaped = self.escaping.after(runs & (odd_runs ^ even));

        let unicode = self.unicode.push(escaped & bytes.are(b'u'));
        let zeros = self.zeros.push(bytes.are(b'0'));
        let short_code_end = unicode.by(4) & zeros.by(3) & zeros.by(2);
        let code = unicode.by(1) | unicode.by(2) | unicode.by(3) | unicode.by(4);
        Escapes {
            may_occur: true,
            escaped,
            code,
            broken: code & (bytes.are(b'"') | backslashes),
            short_code_end,
            dollar: short_code_end & self.twos.after(bytes.are(b'2')) & bytes.are(b'4'),
        }
    }
}
