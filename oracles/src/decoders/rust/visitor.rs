//! Serde types that count values as a decoder hands them over.
//!
//! The count is kept outside the value and a container counts on entry, so it survives an error and
//! includes repeated members.

use std::cell::Cell;
use std::fmt;
use std::sync::LazyLock;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess,
    Unexpected, Visitor,
};

use super::outcome;
use crate::Outcome;

/// Above the limit of every serde decoder here that has one; json5 would overflow the stack.
pub(super) const MAX_DEPTH: u32 = 300;

/// The member that [`OneField`] and sonic-rs's `get` look for.
pub(super) const WANTED: &str = "v";

/// With `arbitrary_precision`, serde_json hands over a number as a map with this one key.
const NUMBER_AS_MAP: &str = "$serde_json::private::Number";

pub(super) static HAS_ARBITRARY_PRECISION: LazyLock<bool> = LazyLock::new(|| {
    serde_json::from_str::<serde_json::Number>("1.10").is_ok_and(|it| it.to_string() == "1.10")
});

#[derive(Clone, Copy, Default)]
struct Progress {
    built: u64,
    depth: u32,
    too_deep: bool,
    refuses_words: bool,
}

thread_local!(static PROGRESS: Cell<Progress> = Cell::default());

fn advance(step: impl FnOnce(&mut Progress)) -> Progress {
    let mut progress = PROGRESS.get();
    step(&mut progress);
    PROGRESS.set(progress);
    progress
}

/// Runs a decode into [`Counted`] or [`OneField`] and reports what it built.
pub(super) fn counting<T, E>(decode: impl FnOnce() -> Result<T, E>) -> Outcome {
    PROGRESS.take();
    let accepted = decode().is_ok();
    outcome(accepted, PROGRESS.get().built)
}

/// Like [`counting`], with a wrong type for a string of several bytes: serde quotes it in the error.
pub(super) fn mistyped<E>(decode: impl FnOnce() -> Result<Counted, E>) -> Outcome {
    counting(|| {
        advance(|progress| progress.refuses_words = true);
        decode()
    })
}

/// Whether a decode into [`Counted`] is stopped for its depth.
pub(super) fn is_too_deep<E>(decode: impl FnOnce() -> Result<Counted, E>) -> bool {
    counting(decode);
    PROGRESS.get().too_deep
}

fn scalar<E>() -> Result<Counted, E> {
    advance(|progress| progress.built += 1);
    Ok(Counted)
}

fn container<E: Error>(read_contents: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
    let entered = advance(|progress| {
        progress.built += 1;
        progress.depth += 1;
        progress.too_deep |= progress.depth > MAX_DEPTH;
    });
    if entered.too_deep {
        return Err(E::custom("too deep for the counting visitor"));
    }
    read_contents()?;
    advance(|progress| progress.depth -= 1);
    Ok(())
}

/// Any JSON value.
pub(super) struct Counted;

impl<'de> Deserialize<'de> for Counted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($kind:ty)),*) => {$(
        fn $method<E: Error>(self, _: $kind) -> Result<Self, E> {
            scalar()
        }
    )*};
}

impl<'de> Visitor<'de> for Counted {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit_scalars!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64)
    );

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        if text.len() > 1 && PROGRESS.get().refuses_words {
            return Err(E::invalid_type(Unexpected::Str(text), &"one letter"));
        }
        scalar()
    }

    fn visit_unit<E: Error>(self) -> Result<Self, E> {
        scalar()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Self, A::Error> {
        container(|| {
            while elements.next_element::<Self>()?.is_some() {}
            Ok(())
        })?;
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        container(|| {
            while let Some(is_number) = members.next_key_seed(NameTest(stands_for_a_number))? {
                read_value(&mut members, !is_number)?;
            }
            Ok(())
        })?;
        Ok(self)
    }
}

/// A struct with the one field `v`. Other members go through the decoder's code for skipping,
/// which is not the code that builds.
pub(super) struct OneField;

impl<'de> Deserialize<'de> for OneField {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("OneField", &[WANTED], Self)
    }
}

impl<'de> Visitor<'de> for OneField {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        container(|| {
            while let Some(is_wanted) = members.next_key_seed(NameTest(|name| name == WANTED))? {
                read_value(&mut members, is_wanted)?;
            }
            Ok(())
        })?;
        Ok(self)
    }
}

pub(super) fn stands_for_a_number(name: &str) -> bool {
    name == NUMBER_AS_MAP && *HAS_ARBITRARY_PRECISION
}

/// Asks for a member's name as a `String` does, and tests it without keeping a copy.
struct NameTest(fn(&str) -> bool);

impl<'de> DeserializeSeed<'de> for NameTest {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_string(self)
    }
}

impl Visitor<'_> for NameTest {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, name: &str) -> Result<bool, E> {
        Ok((self.0)(name))
    }
}

fn read_value<'de, A: MapAccess<'de>>(members: &mut A, build: bool) -> Result<(), A::Error> {
    if build {
        members.next_value::<Counted>().map(drop)
    } else {
        members.next_value::<IgnoredAny>().map(drop)
    }
}
