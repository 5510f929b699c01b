//! jiter, the decoder inside pydantic.

use jiter::{Jiter, JiterResult, JsonResult, JsonValue, PartialMode, Peek};
use jsontally_scanner::Decoder;

use super::text::{Text, handed, written};
use super::visitor::mistyped;
use super::{Build, outcome, tree, version, way};
use crate::Outcome;
use crate::decoders::Reads::{Document, Other};

pub(super) fn build() -> Build {
    let has_big_integers = JsonValue::parse(b"18446744073709551616", false).is_ok();
    Build {
        decoder: Decoder::Jiter,
        version: version::of("jiter", jiter::serde::from_str("0")),
        features: vec![("num-bigint".into(), has_big_integers)],
        ways: vec![
            way("pull", Document, |input| pull(Jiter::new(input)))
                .writing(|input| handed(pull_text(Jiter::new(input)))),
            way("partial", Document, |input| tree(partial(input), size))
                .writing(|input| written(partial(input), write)),
            way("mistyped", Other, |input| {
                mistyped(|| jiter::serde::from_slice(input))
            }),
            way("inf-nan", Document, |input| pull(with_inf_nan(input)))
                .writing(|input| handed(pull_text(with_inf_nan(input)))),
        ],
        for_values: Vec::new(),
    }
}

fn with_inf_nan(input: &[u8]) -> Jiter<'_> {
    Jiter::new(input).with_allow_inf_nan()
}

/// Partial mode returns a tree for a body that was cut short.
fn partial(input: &[u8]) -> JsonResult<JsonValue<'_>> {
    JsonValue::parse_with_config(input, false, PartialMode::TrailingStrings)
}

fn size(value: &JsonValue<'_>) -> u64 {
    1 + match value {
        JsonValue::Array(elements) => elements.iter().map(size).sum(),
        JsonValue::Object(members) => members.iter().map(|(_, value)| size(value)).sum(),
        _ => 0,
    }
}

fn write(text: &mut Text, value: &JsonValue<'_>) {
    match value {
        JsonValue::Null => text.word("null"),
        JsonValue::Bool(truth) => text.word(truth),
        JsonValue::Int(integer) => text.word(integer),
        JsonValue::BigInt(integer) => text.word(integer),
        JsonValue::Float(double) => text.double(*double),
        JsonValue::Str(string) => text.string(string),
        JsonValue::Array(elements) => text.array(elements.iter(), write),
        JsonValue::Object(members) => {
            text.object(members.iter().map(|(name, value)| (name, value)), write);
        }
    }
}

/// What the pull parser hands over.
enum Event<'a> {
    Open(char),
    Name(&'a str),
    Scalar(JsonValue<'a>),
    Close(char),
}

fn pull(parser: Jiter<'_>) -> Outcome {
    let mut built = 0;
    let result = pull_events(parser, |event| {
        built += u64::from(matches!(event, Event::Open(_) | Event::Scalar(_)));
    });
    outcome(result.is_ok(), built)
}

fn pull_text(parser: Jiter<'_>) -> JiterResult<Text> {
    let mut text = Text::default();
    pull_events(parser, |event| match event {
        Event::Open(bracket) => text.open(bracket),
        Event::Name(name) => text.name(name),
        Event::Scalar(value) => write(&mut text, &value),
        Event::Close(bracket) => text.close(bracket),
    })?;
    Ok(text)
}

/// Keeps its own stack, because the pull parser has no depth limit.
fn pull_events(mut parser: Jiter<'_>, mut take: impl FnMut(Event<'_>)) -> JiterResult<()> {
    let mut closers = Vec::new();
    loop {
        let mut has_more = match parser.peek()? {
            Peek::Array => {
                take(Event::Open('['));
                closers.push(']');
                Some(parser.known_array()?.is_some())
            }
            Peek::Object => {
                take(Event::Open('{'));
                closers.push('}');
                Some(
                    parser
                        .known_object()?
                        .map(Event::Name)
                        .map(&mut take)
                        .is_some(),
                )
            }
            peek => {
                take(Event::Scalar(parser.known_value(peek)?));
                None
            }
        };
        while has_more != Some(true) {
            if let Some(closer) = closers.pop_if(|_| has_more == Some(false)) {
                take(Event::Close(closer));
            }
            has_more = Some(match closers.last() {
                None => return parser.finish(),
                Some(']') => parser.array_step()?.is_some(),
                Some(_) => parser.next_key()?.map(Event::Name).map(&mut take).is_some(),
            });
        }
    }
}
