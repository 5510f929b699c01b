//! sonic-rs, whose code for skipping a value checks less than its code for building one.

use jsontally_scanner::Decoder;
use serde::de::{DeserializeSeed, IgnoredAny};
use sonic_rs::{
    Deserializer, JsonNumberTrait, LazyValue, Value, ValueRef, from_slice, from_str, get,
};

use super::text::{Member, Text, distinct, handed, written};
use super::visitor::{Counted, OneField, WANTED, counting, mistyped};
use super::{Build, outcome, tree, version, way};
use crate::Outcome;
use crate::decoders::Reads::{Document, Get, Other, Stream, Struct};

/// Each one searches the whole object, so a larger object is iterated.
const MOST_LOOKUPS: usize = 4096;

pub(super) fn build() -> Build {
    let rewritten = |json| from_str::<Value>(json).map_or(String::new(), |value| value.to_string());
    let is_lossy = from_slice::<String>(b"\"\xFF\"").is_ok();
    Build {
        decoder: Decoder::SonicRs,
        version: version::of("sonic-rs", from_str("0")),
        features: vec![
            ("arbitrary_precision".into(), rewritten("1.10") == "1.10"),
            ("utf8_lossy".into(), is_lossy),
            // It picks its instruction set at compile time.
            ("avx2".into(), cfg!(target_feature = "avx2")),
        ],
        ways: vec![
            way("value", Document, value)
                .writing(|input| written(from_slice(input), write::<false>)),
            way("visitor", Document, |input| {
                counting(|| from_slice::<Counted>(input))
            })
            .writing(|input| handed(from_slice::<Text>(input))),
            way("stream", Stream, stream),
            way("struct", Struct, |input| {
                counting(|| from_slice::<OneField>(input))
            })
            .writing(|input| handed(from_slice::<Member>(input)))
            .filling(|input, fields| {
                // Only `from_slice` checks the encoding of what is skipped, and it takes no seed.
                let checked = from_slice::<IgnoredAny>(input);
                handed(
                    checked.and_then(|_| fields.deserialize(&mut Deserializer::from_slice(input))),
                )
            }),
            way("mistyped", Other, |input| mistyped(|| from_slice(input))),
            way("get", Get, |input| found(get(input, [WANTED])))
                .writing(|input| handed(member(input))),
            way("get-index", Other, |input| found(get(input, [1]))),
        ],
        for_values: vec![
            way("lookup", Document, value)
                .writing(|input| written(from_slice(input), write::<true>)),
        ],
    }
}

fn value(input: &[u8]) -> Outcome {
    tree(from_slice(input), size)
}

fn size(value: &Value) -> u64 {
    1 + match value.as_ref() {
        ValueRef::Array(elements) => elements.iter().map(size).sum(),
        ValueRef::Object(members) => members.iter().map(|(_, value)| size(value)).sum(),
        _ => 0,
    }
}

fn stream(input: &[u8]) -> Outcome {
    let mut documents = Deserializer::from_slice(input).into_stream::<Value>();
    let mut built = 0;
    let result = documents.try_for_each(|document| document.map(|value| built += size(&value)));
    outcome(result.is_ok(), built)
}

fn found(lazy: sonic_rs::Result<LazyValue<'_>>) -> Outcome {
    counting(|| from_str::<Counted>(lazy?.as_raw_str()))
}

fn member(input: &[u8]) -> sonic_rs::Result<Member> {
    match get(input, [WANTED]) {
        Err(error) if error.is_not_found() => Ok(Member::default()),
        lazy => from_str(lazy?.as_raw_str()).map(|value| Member { v: Some(value) }),
    }
}

fn write<const LOOKS_UP: bool>(text: &mut Text, value: &Value) {
    match value.as_ref() {
        ValueRef::Null => text.word("null"),
        ValueRef::Bool(truth) => text.word(truth),
        ValueRef::Number(number) => match number.as_f64() {
            Some(double) if number.is_f64() => text.double(double),
            _ => text.word(number),
        },
        ValueRef::String(string) => text.string(string),
        ValueRef::Array(elements) => text.array(elements.iter(), write::<LOOKS_UP>),
        ValueRef::Object(members) if LOOKS_UP && members.len() <= MOST_LOOKUPS => {
            let names = distinct(members.iter().map(|(name, _)| name));
            let found = names.filter_map(|name| Some((name, members.get(&name)?)));
            text.object(found, write::<LOOKS_UP>);
        }
        ValueRef::Object(members) => text.object(members.iter(), write::<LOOKS_UP>),
    }
}
