//! Counts the fields of a URL-encoded form, and the JSON in them once it is unescaped.

use std::boxed::Box;
use std::mem;
use std::vec::Vec;

use memchr::{memchr, memchr2, memchr3};

use super::document::{Document, Reach};
use super::echoes::Echoes;
use super::escapes::Escape;
use super::find::find;
use super::steps::Steps;
use crate::{Limit, Limits, Refusal, Tally};

/// Text is unescaped in pieces until no decoder reads it any more. The first has this length, and
/// each is twice the last.
const FIRST_PIECE_BYTES: usize = 256;

/// The deepest that Express nests a name such as `a[b][c]`. More must not count: JSON that curl has
/// called a form is one long name.
const NAME_LEVELS: u64 = 32;

#[derive(Clone, Debug)]
pub(super) struct Form {
    limits: Limits,
    reach: Reach,
    pub(super) is_declared: bool,
    /// That of the current field, from 1.
    pub(super) number: u64,
    earlier_values: u64,
    unescaped: Texts,
    /// If one of a field's escapes is malformed, qs undoes only those of brackets. That reading needs
    /// a count of its own only if another follows a bare quote or `{`, since elsewhere `%` ends it.
    as_sent: Option<Box<Texts>>,
    field: Field,
    /// Those of the current field.
    steps: Steps,
    /// What `unescaped` and `as_sent` have yet to read.
    buffer: Vec<u8>,
    sent_buffer: Vec<u8>,
}

/// What has come of the current field.
#[derive(Clone, Copy, Debug, Default)]
struct Field {
    last: Option<u8>,
    escape: Escape,
    /// A bare quote or `{` has come, after which a decoder may pass over an escape.
    may_pass_escapes: bool,
    /// Each `;` and each further `=`, at which some parsers begin another field or value.
    separators: u64,
    /// At most those of the value, which qs adds to the name if `]=` follows.
    value_brackets: u64,
}

/// The JSON that a service can take from one field.
#[derive(Clone, Debug)]
struct Texts {
    /// It reads on past the `=`, where parsers may disagree on the name's end.
    name: Document,
    value: Document,
    has_value: bool,
    /// A value begins after a later `=`, for qs and for the parsers that know `;`.
    later_values: Echoes,
}

impl Form {
    pub(super) fn new(limits: Limits) -> Self {
        let reach = Reach::of(limits);
        let document = Document::new(limits, reach);
        Self {
            limits,
            reach,
            is_declared: true,
            number: 1,
            earlier_values: 0,
            unescaped: Texts {
                name: document.clone(),
                value: document,
                has_value: false,
                later_values: Echoes::default(),
            },
            as_sent: None,
            field: Field::default(),
            steps: Steps::new(true),
            buffer: Vec::new(),
            sent_buffer: Vec::new(),
        }
    }

    /// For a body that is more likely JSON, a log or a picture. It allows only for what Rack and WebOb
    /// do: a field ends at `&`, and its name at the first `=`.
    pub(super) fn undeclared(limits: Limits) -> Self {
        let mut form = Self::new(limits);
        (form.is_declared, form.steps) = (false, Steps::new(false));
        // Honest JSON is one long name, which undoing an escape such as `%22` may break.
        if form.reach == Reach::Failure {
            form.unescaped.name.restart(Reach::FirstError);
        }
        form
    }

    /// A copy that goes on as Node does: a value ends only at `&`, and its JSON at the first error.
    /// Allowing for other parsers too would count honest text high once its bytes have changed.
    pub(super) fn for_node(&self) -> Self {
        let mut form = self.clone();
        if form.reach == Reach::Failure {
            (form.reach, form.as_sent) = (Reach::FirstError, None);
            let texts = &mut form.unescaped;
            (texts.name.reach, texts.value.reach) = (form.reach, form.reach);
            texts.later_values = Echoes::default();
            if texts.has_value {
                form.steps.end_name();
            }
        }
        form
    }

    /// After a refusal it stays on the refused field.
    pub(super) fn feed(&mut self, mut chunk: &[u8]) -> Result<(), Refusal> {
        while let Some(end) = self.separator(chunk) {
            self.read(&chunk[..end]);
            match chunk[end] {
                b'&' => self.end_field()?,
                b'=' => self.begin_value(),
                _ => {
                    self.field.separators += 1;
                    self.steps.begin_name();
                    self.read(b";");
                }
            }
            chunk = &chunk[end + 1..];
        }
        self.read(chunk);
        self.verdict()
    }

    fn separator(&self, text: &[u8]) -> Option<usize> {
        match (self.splits_plainly(), self.unescaped.has_value) {
            (true, true) => memchr(b'&', text),
            (true, false) => memchr2(b'&', b'=', text),
            (false, _) => memchr3(b'&', b'=', b';', text),
        }
    }

    fn splits_plainly(&self) -> bool {
        self.reach == Reach::FirstError || !self.is_declared
    }

    fn read(&mut self, mut text: &[u8]) {
        self.field.last = text.last().copied().or(self.field.last);
        if self.unescaped.has_value && !self.steps.is_reading() && !self.splits_plainly() {
            let may_open = |byte: &&u8| matches!(byte, b'[' | b'%');
            self.field.value_brackets += text.iter().filter(may_open).count() as u64;
        }
        let mut length = FIRST_PIECE_BYTES;
        while !text.is_empty() && !self.is_idle() {
            let piece;
            (piece, text) = text.split_at(length.min(text.len()));
            length *= 2;
            let (before, after) = piece.split_at(find(piece, |byte| matches!(byte, b'"' | b'{')));
            self.unescape(before);
            self.field.may_pass_escapes |= !after.is_empty();
            self.unescape(after);
            self.flush();
        }
    }

    fn are_over(&mut self) -> bool {
        self.all_texts().all(|texts| texts.are_over())
    }

    fn is_idle(&mut self) -> bool {
        !self.steps.is_reading() && self.are_over()
    }

    fn unescape(&mut self, mut text: &[u8]) {
        let may_pass_escapes = self.field.may_pass_escapes && !self.splits_plainly();
        let may_stay = |byte| may_pass_escapes && !matches!(byte, b'[' | b']');
        loop {
            let start = self.buffer.len();
            let escape = self
                .field
                .escape
                .undo(&mut text, &mut self.buffer, may_stay);
            if self.as_sent.is_some() {
                self.sent_buffer.extend_from_slice(&self.buffer[start..]);
            }
            let Some((escape, byte)) = escape else { return };
            if self.as_sent.is_none() {
                self.flush();
                if self.is_idle() {
                    return;
                }
                self.as_sent = Some(Box::new(self.unescaped.clone()));
            }
            self.sent_buffer.extend(escape);
            self.buffer.push(byte);
        }
    }

    fn flush(&mut self) {
        self.steps.read(&self.buffer);
        self.unescaped.feed(&self.buffer);
        self.buffer.clear();
        if let Some(as_sent) = &mut self.as_sent {
            as_sent.feed(&self.sent_buffer);
            self.sent_buffer.clear();
        }
    }

    fn begin_value(&mut self) {
        // The last byte of `]` or of `%5D`.
        if matches!(self.field.last, Some(b']' | b'D' | b'd')) {
            self.steps.count += mem::take(&mut self.field.value_brackets);
        }
        self.field.separators += u64::from(self.unescaped.has_value);
        self.steps.end_name();
        self.read(b"=");
        self.field.escape = Escape::None;
        self.field.may_pass_escapes &= !self.are_over();
        let (limits, reach) = (self.limits, self.reach);
        self.all_texts()
            .for_each(|texts| texts.begin_value(limits, reach));
    }

    fn end_field(&mut self) -> Result<(), Refusal> {
        self.field.escape.end(&mut self.buffer);
        self.flush();
        // An empty field counts too: some parsers cut the form up before they look at it.
        self.field.last = Some(b'&');
        self.verdict()?;
        self.earlier_values = self.tally().values;
        self.number += 1;
        (self.field, self.as_sent) = Default::default();
        self.steps = Steps::new(self.is_declared);
        self.unescaped.restart();
        Ok(())
    }

    fn all_texts(&mut self) -> impl Iterator<Item = &mut Texts> {
        [&mut self.unescaped]
            .into_iter()
            .chain(self.as_sent.as_deref_mut())
    }

    fn verdict(&mut self) -> Result<(), Refusal> {
        let verdicts = self.all_texts().map(Texts::verdict);
        verdicts.fold(Ok(()), Result::and)?;
        let max = self.limits.max_depth();
        // In any other body, the brackets of honest JSON would add up to levels.
        if self.is_declared && self.steps.count.min(NAME_LEVELS) > max {
            return Err(Refusal::new(Limit::Depth, max, self.tally()));
        }
        Ok(())
    }

    /// The values of all fields, and the hazard in the current one, as of the last verdict.
    pub(super) fn tally(&self) -> Tally {
        let Field {
            last, separators, ..
        } = self.field;
        // JSON with no `&` or `=` is not charged for the value that it lacks. A nested name is.
        let is_one_name = self.number == 1 && !self.unescaped.has_value && last != Some(b'&');
        let lacking = u64::from(is_one_name && !self.is_declared);
        let steps = self.steps.count + lacking;
        let as_sent = self.as_sent.as_ref();
        let as_sent = as_sent.map_or(0, |texts| texts.values(steps));
        let own = self.unescaped.values(steps).max(as_sent) + separators - lacking;
        let values = self.earlier_values + last.map_or(0, |_| own);
        let Texts { name, value, .. } = &self.unescaped;
        let hazard = value.tally().hazard.or(name.tally().hazard);
        Tally::new(values, 0, hazard)
    }
}

impl Texts {
    fn restart(&mut self) {
        self.name.restart(self.name.reach);
        self.value.restart(self.value.reach);
        (self.has_value, self.later_values) = Default::default();
    }

    fn feed(&mut self, text: &[u8]) {
        self.name.feed(text);
        if self.has_value {
            self.value.feed(text);
            self.later_values.feed(text);
        }
    }

    fn begin_value(&mut self, limits: Limits, reach: Reach) {
        if mem::replace(&mut self.has_value, true) {
            self.later_values.start(limits, reach);
        }
    }

    fn are_over(&self) -> bool {
        self.name.is_over() && self.value.is_over() && self.later_values.are_over()
    }

    fn verdict(&mut self) -> Result<(), Refusal> {
        let (name, value) = (self.name.verdict(), self.value.verdict());
        name.and(value).and(self.later_values.verdict())
    }

    /// A field is one value, or as many as its JSON has. A name of one token is only a name.
    fn values(&self, steps: u64) -> u64 {
        let in_name = Some(self.name.tally().values).filter(|&values| values > 1);
        let in_values = self.value.tally().values + self.later_values.values();
        in_name.unwrap_or(0).max(steps) + in_values.max(1)
    }
}
