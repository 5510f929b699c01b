//! What a decoder built, as JSON text. No decoder's own encoder is used, so that its quirks are not
//! taken for the decoder's.

use std::cell::RefCell;
use std::fmt::{self, Display, Write};
use std::panic::resume_unwind;
use std::ptr;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::visitor::WANTED;
use crate::decoders::USUAL_STACK_BYTES;
use crate::{Answer, Outcome};

/// What a decode into [`Text`] unwinds with once it has used as much stack as a main thread has. An
/// error would do, but json5 takes quadratic time to pass one up.
pub(super) struct OutOfStack;

/// JSON text, written a token at a time.
#[derive(Default)]
pub(crate) struct Text {
    json: String,
    values: u64,
    depth: u32,
}

impl Text {
    /// A literal or an integer.
    pub(super) fn word(&mut self, word: impl Display) {
        self.separate();
        self.values += 1;
        write!(self.json, "{word}").expect("a String takes any text");
    }

    pub(super) fn double(&mut self, number: f64) {
        match number {
            f64::INFINITY => self.word("Infinity"),
            f64::NEG_INFINITY => self.word("-Infinity"),
            _ => self.word(format_args!("{number:?}")),
        }
    }

    pub(super) fn string(&mut self, text: &str) {
        self.values += 1;
        self.quote(text);
    }

    pub(super) fn name(&mut self, name: &str) {
        self.quote(name);
        self.json.push(':');
    }

    pub(super) fn open(&mut self, bracket: char) {
        self.depth += 1;
        self.word(bracket);
    }

    pub(super) fn close(&mut self, bracket: char) {
        self.depth -= 1;
        self.json.push(bracket);
    }

    pub(super) fn append(&mut self, value: Self) {
        self.separate();
        self.json += &value.json;
        self.values += value.values;
    }

    pub(super) fn array<T>(
        &mut self,
        elements: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        self.open('[');
        elements.into_iter().for_each(|value| write(self, value));
        self.close(']');
    }

    pub(super) fn object<T>(
        &mut self,
        members: impl IntoIterator<Item = (impl AsRef<str>, T)>,
        write: impl Fn(&mut Self, T),
    ) {
        self.open('{');
        for (name, value) in members {
            self.name(name.as_ref());
            write(self, value);
        }
        self.close('}');
    }

    fn separate(&mut self) {
        if !self.json.is_empty() && !self.json.ends_with(['[', '{', ':']) {
            self.json.push(',');
        }
    }

    fn quote(&mut self, text: &str) {
        self.separate();
        self.json.push('"');
        let mut rest = text;
        while let Some(at) = rest
            .bytes()
            .position(|it| matches!(it, b'"' | b'\\' | ..b' '))
        {
            self.json += &rest[..at];
            match rest.as_bytes()[at] {
                byte @ b' '.. => self.json.extend(['\\', byte.into()]),
                byte => self.json += &format!("\\u{byte:04x}"),
            }
            rest = &rest[at + 1..];
        }
        self.json += rest;
        self.json.push('"');
    }
}

/// The answer for a finished tree.
pub(super) fn written<T, E>(result: Result<T, E>, write: impl FnOnce(&mut Text, &T)) -> Answer {
    handed(result.map(|tree| {
        let mut text = Text::default();
        write(&mut text, &tree);
        text
    }))
}

/// The answer for a decode into [`Text`] or [`Member`].
pub(super) fn handed<E>(result: Result<impl Into<Text>, E>) -> Answer {
    match result.map(Into::into) {
        Ok(Text { json, values, .. }) => Answer {
            value: Some(json.into_bytes().into()),
            ..Outcome::Accepted(values).into()
        },
        Err(_) => Outcome::Rejected(0).into(),
    }
}

/// The names of an object, each once.
pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(move |name| seen.insert(*name))
}

/// A struct as a service derives it. It skips other members, and a second `v` is an error.
#[derive(Default, serde::Deserialize)]
#[serde(bound = "T: Deserialize<'de>")]
pub(super) struct Member<T = Text> {
    #[serde(default, deserialize_with = "even_if_null")]
    pub(super) v: Option<T>,
}

fn even_if_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl From<Member> for Text {
    fn from(member: Member) -> Self {
        let mut text = Self::default();
        text.object(member.v.map(|value| (WANTED, value)), Self::append);
        text
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = RefCell::default();
        Writer { text: &text }.deserialize(deserializer)?;
        Ok(text.into_inner())
    }
}

/// Writes whatever a decoder hands to a visitor.
#[derive(Clone, Copy)]
struct Writer<'a> {
    /// It lies on the stack, where the decode began.
    text: &'a RefCell<Text>,
}

impl Writer<'_> {
    fn open(self, bracket: char) {
        let used = (ptr::from_ref(self.text).addr()).abs_diff(ptr::from_ref(&self).addr());
        // A sanitizer may move variables off the stack, where their distance says nothing.
        if used > USUAL_STACK_BYTES && self.text.borrow().depth > 128 {
            resume_unwind(Box::new(OutOfStack));
        }
        self.text.borrow_mut().open(bracket);
    }
}

impl<'de> DeserializeSeed<'de> for Writer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($kind:ty) => $write:ident),*) => {$(
        fn $method<E>(self, value: $kind) -> Result<(), E> {
            self.text.borrow_mut().$write(value);
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Writer<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit_scalars!(
        visit_bool(bool) => word,
        visit_i64(i64) => word,
        visit_u64(u64) => word,
        visit_i128(i128) => word,
        visit_u128(u128) => word,
        visit_f64(f64) => double,
        visit_str(&str) => string
    );

    fn visit_unit<E>(self) -> Result<(), E> {
        self.text.borrow_mut().word("null");
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        self.open('[');
        while elements.next_element_seed(self)?.is_some() {}
        self.text.borrow_mut().close(']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut name = members.next_key::<String>()?;
        if name
            .as_deref()
            .is_some_and(super::visitor::stands_for_a_number)
        {
            self.text.borrow_mut().word(members.next_value::<String>()?);
            return Ok(());
        }
        self.open('{');
        while let Some(next) = name {
            self.text.borrow_mut().name(&next);
            members.next_value_seed(self)?;
            name = members.next_key()?;
        }
        self.text.borrow_mut().close('}');
        Ok(())
    }
}
