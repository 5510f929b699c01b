//! json5: comments, single quotes, bare names and more.

use std::panic::resume_unwind;
use std::thread;

use json5::from_str;
use jsontally_scanner::Decoder;

use super::text::{Text, handed, written};
use super::visitor::{Counted, MAX_DEPTH, counting, is_too_deep, mistyped};
use super::{Build, serde_json, tree, version, way};
use crate::decoders::Reads::{Document, Other};
use crate::decoders::USUAL_STACK_BYTES;
use crate::laws::recognise;
use crate::{Answer, Outcome};

const NOT_UTF8: Outcome = Outcome::Unsupported("json5 reads only UTF-8 text");
const TOO_DEEP: Outcome =
    Outcome::Unsupported("json5 has no depth limit and would overflow the stack");

pub(super) fn build() -> Build {
    Build {
        decoder: Decoder::Json5,
        version: version::of("json5", from_str("0")),
        features: Vec::new(),
        ways: vec![
            way("visitor", Document, visitor)
                .writing(|input| read(input, |text| handed(from_str::<Text>(text)))),
            way("value", Document, value)
                .writing(|input| read(input, |text| written(from_str(text), serde_json::write))),
            way("mistyped", Other, |input| {
                str::from_utf8(input).map_or(NOT_UTF8, |text| mistyped(|| from_str(text)))
            }),
        ],
        for_values: Vec::new(),
    }
}

fn visitor(input: &[u8]) -> Outcome {
    str::from_utf8(input).map_or(NOT_UTF8, |text| counting(|| from_str::<Counted>(text)))
}

fn value(input: &[u8]) -> Outcome {
    shallow_text(input).map_or_else(|why| why, |text| tree(from_str(text), serde_json::size))
}

fn read(input: &[u8], read: fn(&str) -> Answer) -> Answer {
    match (shallow_text(input), str::from_utf8(input)) {
        (Ok(text), _) => read(text),
        (Err(why), Err(_)) => why.into(),
        (Err(why), Ok(text)) => thread::scope(|scope| {
            // An overflow would end this process, so there is room to see one coming.
            let roomy = thread::Builder::new().stack_size(16 * USUAL_STACK_BYTES);
            let reading = roomy.spawn_scoped(scope, || {
                drop(from_str::<Text>(text));
                read(text)
            });
            reading.map_or(why.into(), |it| {
                it.join().unwrap_or_else(|it| resume_unwind(it))
            })
        }),
    }
}

fn shallow_text(input: &[u8]) -> Result<&str, Outcome> {
    let text = str::from_utf8(input).map_err(|_| NOT_UTF8)?;
    // From the quickest way to tell to the slowest; the recogniser reads only JSON.
    let openers = input.iter().filter(|byte| matches!(byte, b'[' | b'{'));
    let is_shallow = openers.count() <= MAX_DEPTH as usize
        || recognise(input).is_ok_and(|held| held.depth <= MAX_DEPTH.into())
        || !is_too_deep(|| from_str::<Counted>(text));
    is_shallow.then_some(text).ok_or(TOO_DEEP)
}
