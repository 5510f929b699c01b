//! The limits on lengths against the strings and numbers that real decoders build.

use std::cell::Cell;
use std::fmt;

use jsontally_oracles::inputs::generate;
use jsontally_scanner::{Dialect, Limit, Limits};
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// The longest string or name that was built, and the longest integer in its shortest spelling.
/// In JSON neither is longer than it was written.
#[derive(Default)]
struct Longest {
    string: Cell<usize>,
    integer: Cell<usize>,
}

impl<'de> DeserializeSeed<'de> for &Longest {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, decoder: D) -> Result<(), D::Error> {
        decoder.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &Longest {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, number: i64) -> Result<(), E> {
        self.integer.update(|it| it.max(number.to_string().len()));
        Ok(())
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.integer.update(|it| it.max(number.to_string().len()));
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.string.update(|it| it.max(text.len()));
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while members.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }
}

#[test]
fn no_decoder_builds_a_token_that_is_longer_than_its_limit() {
    let mut compared = [0; 2];
    for input in generate::seeded(4).take(3_000) {
        let (strict, lenient) = (Longest::default(), Longest::default());
        let mut stream = serde_json::Deserializer::from_slice(&input);
        while strict.deserialize(&mut stream).is_ok() {}
        // json5 has no limit on depth, and would overflow the stack.
        if let Ok(text) = str::from_utf8(&input[..input.len().min(500)]) {
            let _ = lenient.deserialize(&mut json5::Deserializer::from_str(text));
        }
        for (built, dialect) in [(strict, Dialect::Strict), (lenient, Dialect::Lenient)] {
            let limits = Limits::NONE.with_dialect(dialect);
            let mut assert_refused = |limits: Limits, limit| {
                let refused = limits.check(&input).err().map(|it| it.limit());
                assert_eq!(refused, Some(limit), "{limits:?}: {}", input.escape_ascii());
                compared[usize::from(limit == Limit::Number)] += 1;
            };
            if let Some(max) = (built.string.get() as u64).checked_sub(1) {
                assert_refused(limits.with_max_string_bytes(max), Limit::String);
            }
            if let Some(max) = (built.integer.get() as u64).checked_sub(1) {
                assert_refused(limits.with_max_number_bytes(max), Limit::Number);
            }
        }
    }
    assert!(compared.iter().all(|&it| it > 1_000), "{compared:?}");
}
