//! Counts records for a parser that is not ours, and so may find other records than we do.
//!
//! What follows a place where only some parsers end a line is counted again, as a document of its
//! own. Where they disagree on more than that, the rest of the record is in doubt, and is counted as
//! after a hazard.

use std::{iter, mem};

use super::bulk::Block;
use super::error::Doubt;
use super::events::{Field, Fields, Step};
use super::find::find;
use super::kind::Framing;
use super::media::Layout;
use super::nesting::Nesting;
use super::tallies::Tallies;
use crate::Limits;

/// What begins each text of an RFC 7464 sequence.
const RECORD_SEPARATOR: u8 = 0x1E;

#[derive(Clone, Debug)]
pub(super) struct Wary {
    pub(super) tallies: Tallies,
    nesting: Nesting,
    /// The last bytes that were read singly, oldest first.
    recent: [u8; 5],
    rule: Rule,
}

#[derive(Clone, Debug)]
enum Rule {
    Separator(u8),
    Events(Events),
}

#[derive(Clone, Debug)]
struct Events {
    fields: Fields,
    has_data: bool,
    /// The line ends since the last place where every parser is between events.
    has_lf: bool,
    has_lone_cr: bool,
    /// Nothing has come since an LF.
    after_lf: bool,
    /// The last line was empty for every parser.
    after_blank: bool,
    /// Some parsers have ended a line of this event where the others have not.
    is_cut: bool,
}

impl Wary {
    /// It is `None` for a layout that has no records of this kind. The caller limits the bytes.
    pub(super) fn new(layout: Layout, limits: Limits) -> Option<Self> {
        let rule = match layout {
            Layout::Lines => Rule::Separator(b'\n'),
            Layout::Sequence => Rule::Separator(RECORD_SEPARATOR),
            Layout::Events => Rule::Events(Events {
                fields: Fields::START,
                has_data: false,
                has_lf: false,
                has_lone_cr: false,
                after_lf: false,
                after_blank: false,
                is_cut: false,
            }),
            _ => return None,
        };
        Some(Self {
            tallies: Tallies::new(limits.with_max_bytes(Limits::UNLIMITED)),
            nesting: Nesting::default(),
            recent: [0; 5],
            rule,
        })
    }

    pub(super) fn feed(&mut self, mut chunk: &[u8]) {
        while !chunk.is_empty() {
            let block = self.read_block(chunk, Limits::NONE);
            chunk = &chunk[block.map_or_else(|| self.read_run(chunk), |it| it.bytes)..];
            if block.is_none()
                && let Some(&byte) = chunk.split_off_first()
            {
                self.ends_before(byte);
                self.ends_with(byte);
            }
        }
    }

    /// Between records, counts those at the start of `text` that every parser finds, if that can be
    /// done at once. `room` is as in [`Tallies::take_block`].
    pub(super) fn read_block(&mut self, text: &[u8], room: Limits) -> Option<Block> {
        let (framing, is_between) = match &self.rule {
            Rule::Separator(b'\n') => (Framing::Lines, true),
            Rule::Separator(_) => return None,
            Rule::Events(events) => (Framing::Sse, events.is_between_events()),
        };
        let is_fresh = matches!(self.recent, [.., b'\n']) && self.tallies.scan.is_empty();
        if !(is_between && is_fresh) {
            return None;
        }
        (self.tallies).take_block(framing, text, room, has_only_common_breaks)
    }

    /// Reads the bytes at the start of `text` that only lengthen the current line, and returns how
    /// many they are.
    pub(super) fn read_run(&mut self, text: &[u8]) -> usize {
        let is_data = match &self.rule {
            _ if matches!(self.recent, [.., b'\r']) => return 0,
            Rule::Separator(_) => true,
            Rule::Events(events) => match events.fields.open_field() {
                Some(field) if !events.is_cut => field == Field::Data,
                _ => return 0,
            },
        };
        let may_break = |byte| matches!(byte, 0x0A..=0x0D | 0x1C..=0x1E | 0x85 | 0xA8 | 0xA9);
        let (run, rest) = text.split_at(find(text, may_break));
        let ends_record = matches!(self.rule, Rule::Separator(it) if rest.first() == Some(&it));
        if is_data && !ends_record && !self.tallies.is_in_doubt() {
            self.nesting.read_all(run);
        }
        if is_data || self.tallies.is_in_doubt() {
            self.tallies.scan.extend(run);
        }
        self.tallies.echoes.feed(run);
        for &byte in &run[run.len().saturating_sub(2)..] {
            self.remember(byte);
        }
        run.len()
    }

    fn remember(&mut self, byte: u8) {
        let [_, a, b, c, d] = self.recent;
        self.recent = [a, b, c, d, byte];
    }

    /// Takes a CR for a line's end, once `next` shows that it stands alone. Returns whether a
    /// record ended there and passed.
    pub(super) fn ends_before(&mut self, next: u8) -> bool {
        if !matches!(self.recent, [.., b'\r']) || next == b'\n' {
            return false;
        }
        let ends = match &mut self.rule {
            Rule::Separator(_) => {
                self.some_parsers_split();
                return false;
            }
            Rule::Events(events) => events.end_line(true, &mut self.nesting, &mut self.tallies),
        };
        ends.is_some_and(|was_record| self.end(was_record))
    }

    /// Reads `byte`. Returns whether a record ended with it and passed.
    pub(super) fn ends_with(&mut self, byte: u8) -> bool {
        self.remember(byte);
        // Python's `splitlines` knows all of these. Node's `readline` knows U+2028 and U+2029.
        let is_rare_break = matches!(
            self.recent,
            [.., 0x0B | 0x0C | 0x1C..=0x1E] | [.., 0xC2, 0x85] | [.., 0xE2, 0x80, 0xA8 | 0xA9]
        );
        let (nesting, tallies) = (&mut self.nesting, &mut self.tallies);
        tallies.echoes.feed(&[byte]);
        match (&mut self.rule, byte) {
            (&mut Rule::Separator(separator), _) if byte == separator => {
                let has_begun = tallies.verdict().is_ok_and(|tally| tally.bytes > 0);
                return self.end(separator == b'\n' || has_begun);
            }
            (Rule::Separator(_), _) => {
                nesting.read(byte);
                tallies.scan.extend(&[byte]);
                if is_rare_break || byte == b'\n' {
                    self.some_parsers_split();
                }
            }
            (Rule::Events(_), b'\r') => {}
            (Rule::Events(events), b'\n') => {
                let ends = events.end_line(false, nesting, tallies);
                return ends.is_some_and(|was_record| self.end(was_record));
            }
            (Rule::Events(events), _) => {
                events.after_lf = false;
                events.read(byte, nesting, tallies);
                if is_rare_break {
                    events.is_cut = true;
                    tallies.echo();
                } else if events.is_cut && self.recent.eq_ignore_ascii_case(b"data:") {
                    // Each parser may join another set of lines.
                    tallies.doubt(Doubt::LineBreak);
                }
            }
        }
        false
    }

    fn some_parsers_split(&mut self) {
        if self.nesting.hides_values() {
            self.tallies.echo();
        }
    }

    fn end(&mut self, was_record: bool) -> bool {
        self.nesting = Nesting::default();
        let passed = self.tallies.end().is_ok();
        self.tallies.number += u64::from(passed && was_record);
        passed
    }
}

/// Whether each line break in a block, which has no lone CR, is LF or CRLF. It may take another
/// character for a break.
fn has_only_common_breaks(text: &[u8]) -> bool {
    // With no early exit, the compiler compares many bytes at once.
    iter::zip(text, &text[1..]).fold(true, |is_common, (&byte, &next)| {
        let is_control = matches!(byte, 0x0B | 0x0C) | matches!(byte, 0x1C..=0x1E);
        let is_unicode = (byte == 0xC2) & (next == 0x85) | (byte == 0x80) & (next | 1 == 0xA9);
        is_common & !(is_control | is_unicode)
    })
}

impl Events {
    /// After a comment too no event is open, but a search for a block from each would be quadratic.
    fn is_between_events(&self) -> bool {
        self.after_blank && self.fields.is_between_lines()
    }

    fn read(&mut self, byte: u8, nesting: &mut Nesting, tallies: &mut Tallies) -> Step {
        let step = self.fields.read(byte);
        // A parser that splits only at LF takes what follows a lone CR for more of the data.
        let could_continue_data = self.has_lone_cr && !nesting.is_closed();
        let mut data = None;
        match step {
            Step::Begin(Field::Data) if mem::replace(&mut self.has_data, true) => {
                // Many clients decode each line of data by itself.
                if nesting.hides_values() {
                    tallies.doubt(Doubt::LineBreak);
                }
                data = Some(b'\n');
            }
            Step::Value(Field::Data, byte) => data = Some(byte),
            Step::Begin(_) | Step::Blank if could_continue_data => tallies.doubt(Doubt::LineBreak),
            Step::Begin(Field::Unknown) => {
                // Some clients trim a line, ignore its case, or decode one that has no name.
                let initial = self.fields.initial().to_ascii_lowercase();
                if self.has_lone_cr || initial == b'd' || !initial.is_ascii_alphabetic() {
                    tallies.doubt(Doubt::Field);
                }
            }
            _ => {}
        }
        if tallies.is_in_doubt() {
            tallies.scan.extend(&[byte]);
        } else if let Some(byte) = data {
            nesting.read(byte);
            tallies.scan.extend(&[byte]);
        }
        step
    }

    /// If no parser is inside an event after this line, returns whether one with data has ended.
    fn end_line(
        &mut self,
        is_lone_cr: bool,
        nesting: &mut Nesting,
        tallies: &mut Tallies,
    ) -> Option<bool> {
        self.has_lone_cr |= is_lone_cr;
        self.has_lf |= !is_lone_cr;
        // To a parser that splits only at LF, an open string goes on from here, field names and all.
        if self.has_lone_cr && (self.has_lf || nesting.in_string) {
            tallies.doubt(Doubt::LineBreak);
        }
        let is_blank_for_all = mem::replace(&mut self.after_lf, !is_lone_cr) && !is_lone_cr;
        self.after_blank = is_blank_for_all;
        let is_blank = self.read(b'\n', nesting, tallies) == Step::Blank;
        let is_open = tallies.is_in_doubt() || self.is_cut || self.has_data && !is_blank;
        if is_open && !is_blank_for_all {
            return None;
        }
        (self.has_lf, self.is_cut) = (false, false);
        self.has_lone_cr = is_lone_cr;
        Some(mem::take(&mut self.has_data))
    }
}
