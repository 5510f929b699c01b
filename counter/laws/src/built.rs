//! What a decoder builds from a document.

use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// What serde_json builds from a stream of documents, up to its first error.
#[derive(Clone, Copy, Default)]
pub(crate) struct Built {
    pub(crate) values: u64,
    pub(crate) depth: u64,
    /// The values of the largest document.
    pub(crate) largest: u64,
    /// The bytes of the longest string value, decoded, which is never more than as written.
    pub(crate) string: u64,
}

pub(crate) fn built(text: &str) -> Built {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut decoder = serde_json::Deserializer::from_slice(text.as_bytes());
    let built = Cell::new(Built::default());
    loop {
        let before = built.get().values;
        let result = Builder {
            built: &built,
            depth: 0,
        }
        .deserialize(&mut decoder);
        built.update(|it| Built {
            largest: it.largest.max(it.values - before),
            ..it
        });
        if result.is_err() {
            return built.get();
        }
    }
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    built: &'a Cell<Built>,
    depth: u64,
}

impl Builder<'_> {
    fn add(self, levels: u64) -> Self {
        let depth = self.depth + levels;
        self.built.update(|it| Built {
            values: it.values + 1,
            depth: it.depth.max(depth),
            ..it
        });
        Self { depth, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, decoder: D) -> Result<(), D::Error> {
        decoder.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($($value:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<(), E> {
            self.add(0);
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    scalars!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64)
    );

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.add(0).built.update(|it| Built {
            string: it.string.max(text.len() as u64),
            ..it
        });
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = self.add(1);
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let inner = self.add(1);
        while members.next_key::<IgnoredAny>()?.is_some() {
            members.next_value_seed(inner)?;
        }
        Ok(())
    }
}
