//! A URL-encoded form, and the two others that Node makes of one with bytes outside ASCII.
//!
//! Browsers escape such bytes, and curl does not. formidable drops the high bit of each. In a field
//! with a malformed escape, `URLSearchParams` keeps only the low byte of each UTF-16 unit.

use std::boxed::Box;
use std::iter;
use std::vec::Vec;

use super::find::find;
use super::form::Form;
use crate::{Refusal, Tally};

#[derive(Clone, Debug)]
pub(super) struct Forms {
    form: Form,
    /// From the first byte outside ASCII.
    narrowed: Option<Box<Narrowed>>,
    pub(super) verdict: Result<(), Refusal>,
}

#[derive(Clone, Debug)]
struct Narrowed {
    without_high_bits: Form,
    of_low_bytes: Form,
    /// The UTF-8 of a character so far.
    character: Vec<u8>,
}

impl Forms {
    pub(super) fn new(form: Form) -> Self {
        Self {
            form,
            narrowed: None,
            verdict: Ok(()),
        }
    }

    pub(super) fn feed(&mut self, chunk: &[u8]) {
        self.verdict = self.verdict.and_then(|()| self.read(chunk));
    }

    fn read(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        // Node reads only the forms that are declared.
        if !self.is_declared() {
            return self.form.feed(chunk);
        }
        if let Some(narrowed) = &mut self.narrowed {
            return self.form.feed(chunk).and(narrowed.feed(chunk));
        }
        let (ascii, rest) = chunk.split_at(find(chunk, |byte| !byte.is_ascii()));
        self.form.feed(ascii)?;
        if rest.is_empty() {
            return Ok(());
        }
        let form = self.form.for_node();
        self.narrowed = Some(Box::new(Narrowed {
            without_high_bits: form.clone(),
            of_low_bytes: form,
            character: Vec::new(),
        }));
        self.read(rest)
    }

    pub(super) fn is_declared(&self) -> bool {
        self.form.is_declared
    }

    /// That of the current field.
    pub(super) fn number(&self) -> u64 {
        self.form.number
    }

    /// That of the form that counts highest.
    pub(super) fn tally(&self) -> Tally {
        let others = self.narrowed.iter();
        let others = others.flat_map(|it| [&it.without_high_bits, &it.of_low_bytes]);
        let tallies = others.chain(iter::once(&self.form)).map(Form::tally);
        tallies.max_by_key(|it| it.values).unwrap_or_default()
    }
}

impl Narrowed {
    fn feed(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        let mut text = Vec::from_iter(chunk.iter().map(|byte| byte & 0x7F));
        let verdict = self.without_high_bits.feed(&text);
        text.clear();
        chunk.iter().for_each(|&byte| self.narrow(byte, &mut text));
        verdict.and(self.of_low_bytes.feed(&text))
    }

    /// A low byte is written as an escape, since Node has split the form by then.
    fn narrow(&mut self, byte: u8, text: &mut Vec<u8>) {
        if byte.is_ascii() && self.character.is_empty() {
            return text.push(byte);
        }
        self.character.push(byte);
        match str::from_utf8(&self.character) {
            Ok(character) => {
                let digit = |nibble: u16| b"0123456789ABCDEF"[usize::from(nibble & 0xF)];
                let escape = |unit| [b'%', digit(unit >> 4), digit(unit)];
                text.extend(character.encode_utf16().flat_map(escape));
                self.character.clear();
            }
            Err(error) if error.error_len().is_none() => {}
            Err(_) => {
                // The low byte of U+FFFD. The byte that ended a sequence may begin the next.
                text.extend(b"%FD");
                let was_cut = self.character.len() > 1;
                self.character.clear();
                if was_cut {
                    self.narrow(byte, text);
                }
            }
        }
    }
}
