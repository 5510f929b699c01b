//! serde_json, with `raw_value` on as it is in any build that has axum or sqlx.

use jsontally_scanner::Decoder;
use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::{Deserializer, Value, from_slice, from_str};

use super::text::{Member, Text, handed, written};
use super::visitor::{Counted, HAS_ARBITRARY_PRECISION, OneField, WANTED, counting, mistyped};
use super::{Build, tree, version, way};
use crate::decoders::Reads::{self, Document, Integer, Other, Stream, Struct};
use crate::{Answer, Outcome};

pub(super) fn build() -> Build {
    let has_raw_value = rewritten(r#"{"$serde_json::private::RawValue":"0"}"#) == "0";
    let unsorted = r#"{"b":0,"a":0}"#;
    Build {
        decoder: Decoder::SerdeJson,
        version: version::of("serde_json", from_str("0")),
        features: vec![
            ("arbitrary_precision".into(), *HAS_ARBITRARY_PRECISION),
            ("preserve_order".into(), rewritten(unsorted) == unsorted),
            ("raw_value".into(), has_raw_value),
        ],
        ways: vec![
            way("value", Document, |input| tree(from_slice(input), size))
                .writing(|input| written(from_slice(input), write)),
            way("visitor", Document, |input| {
                counting(|| from_slice::<Counted>(input))
            })
            .writing(|input| handed(from_slice::<Text>(input))),
            way("stream", Stream, stream),
            way("loop", Stream, looped),
            way("struct", Struct, |input| {
                counting(|| from_slice::<OneField>(input))
            })
            .writing(|input| handed(from_slice::<Member>(input)))
            .filling(|input, fields| {
                let mut reader = Deserializer::from_slice(input);
                handed(
                    fields
                        .deserialize(&mut reader)
                        .and_then(|it| reader.end().map(|()| it)),
                )
            }),
            way("mistyped", Other, |input| mistyped(|| from_slice(input))),
        ],
        for_values: vec![
            way("int", Integer, |input| field::<i32>(input).outcome).writing(field::<i32>),
            way("string", Reads::Text, |input| {
                field::<String>(input).outcome
            })
            .writing(field::<String>),
        ],
    }
}

fn rewritten(json: &str) -> String {
    from_str::<Value>(json).map_or_else(|_| String::new(), |value| value.to_string())
}

pub(super) fn size(value: &Value) -> u64 {
    1 + match value {
        Value::Array(elements) => elements.iter().map(size).sum(),
        Value::Object(members) => members.values().map(size).sum(),
        _ => 0,
    }
}

pub(super) fn write(text: &mut Text, value: &Value) {
    match value {
        Value::Null => text.word("null"),
        Value::Bool(truth) => text.word(truth),
        Value::Number(number) => match number.as_f64() {
            Some(double) if number.is_f64() && !*HAS_ARBITRARY_PRECISION => text.double(double),
            _ => text.word(number),
        },
        Value::String(string) => text.string(string),
        Value::Array(elements) => text.array(elements, write),
        Value::Object(members) => text.object(members, write),
    }
}

fn field<T: DeserializeOwned + Into<Value>>(input: &[u8]) -> Answer {
    written(
        from_slice::<Member<Option<T>>>(input).map(|it| it.v.map(Value::from)),
        |text, value| {
            text.object(value.iter().map(|it| (WANTED, it)), write);
        },
    )
}

fn stream(input: &[u8]) -> Outcome {
    let mut documents = Deserializer::from_slice(input).into_iter::<Counted>();
    counting(|| documents.try_for_each(|document| document.map(drop)))
}

/// Unlike the stream, this reads `1-2` and `truefalse` as two values.
fn looped(input: &[u8]) -> Outcome {
    let mut deserializer = Deserializer::from_slice(input);
    counting(|| {
        while deserializer.end().is_err() {
            Counted::deserialize(&mut deserializer)?;
        }
        serde_json::Result::Ok(())
    })
}
