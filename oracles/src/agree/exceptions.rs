//! The faults and limits of the built-in decoders that a body can reach although it passes the rules.
//!
//! `.ci/conformance` holds this list to what `conform` reports, and the threat model's table is made from it.

use crate::conform::Deviation;
use crate::laws::Valid;
use crate::tree::Tree;
use crate::{Law, OracleInfo};

/// One row of `conform`, for which the law `agree` is not held against a decoder.
#[derive(Debug)]
pub struct Exception {
    /// A decoder, or one way of it.
    pub oracle: &'static str,
    /// Its ids in the report of `conform`.
    pub ids: &'static [&'static str],
    /// As the end of a sentence about the decoder.
    pub what: &'static str,
    /// What else keeps such a body out.
    pub remedy: &'static str,
    shows: Sign,
}

/// How a deviation is known to be this one.
#[derive(Debug)]
enum Sign {
    Rounding,
    Deeper(u64),
    /// The low 16 bits of a character are those of a surrogate.
    PairLikeASurrogate,
    LongerName(usize),
    /// The struct's one field, in upper case.
    FieldInUpperCase,
    /// The value at the top does not fit its buffer, with the whitespace after it.
    PaddedScalar,
}

const ROUNDS: &str = "can miss the nearest double by a few steps";

/// All of them.
pub const EXCEPTIONS: &[Exception] = &[
    Exception {
        oracle: "serde_json",
        ids: &["rounding"],
        what: ROUNDS,
        remedy: "its feature `float_roundtrip`",
        shows: Sign::Rounding,
    },
    Exception {
        oracle: "serde_json",
        ids: &["nested-arrays", "nested-objects"],
        what: "rejects more than 127 levels",
        remedy: "`--max-depth 127`",
        shows: Sign::Deeper(127),
    },
    Exception {
        oracle: "go/struct",
        ids: &["misread/probes/case-of-names"],
        what: "fills a field from a name in another case",
        remedy: "`--names` with the struct's fields",
        shows: Sign::FieldInUpperCase,
    },
    Exception {
        oracle: "ruby",
        ids: &["nested-arrays"],
        what: "rejects more than 100 levels",
        remedy: "`--max-depth 100`",
        shows: Sign::Deeper(100),
    },
    Exception {
        oracle: "oj",
        ids: &["misread/name"],
        what: "cuts a name of 65,536 bytes or more",
        remedy: "`--max-name-bytes 65535`",
        shows: Sign::LongerName(65_535),
    },
    Exception {
        oracle: "json-c",
        ids: &["nested-arrays"],
        what: "rejects more than 31 levels",
        remedy: "`--max-depth 31`",
        shows: Sign::Deeper(31),
    },
    Exception {
        oracle: "json-c",
        ids: &[
            "misread/escaped-strings/astral",
            "misread/escaped-names/astral",
        ],
        what: "reads some surrogate pairs, such as that of U+1D800, as U+FFFD",
        remedy: "none",
        shows: Sign::PairLikeASurrogate,
    },
    Exception {
        oracle: "rapidjson",
        ids: &["rounding"],
        what: ROUNDS,
        remedy: "none: with `kParseFullPrecisionFlag`, version 1.1.0 misreads zeros such as `0e100`",
        shows: Sign::Rounding,
    },
    Exception {
        oracle: "simdjson/on-demand",
        ids: &["rejection/probes/top-level-scalar"],
        what: "rejects a document that is `null`, `true`, `false` or a number, if enough whitespace follows it",
        remedy: "none",
        shows: Sign::PaddedScalar,
    },
];

impl Exception {
    pub(super) fn covers(
        &self,
        oracle: &OracleInfo,
        input: &[u8],
        held: Valid,
        deviation: &Deviation,
    ) -> bool {
        let (law, part) = (deviation.law, &input[deviation.written.clone()]);
        let strings = |tree: &Tree| {
            let nodes = (0..tree.len()).filter(|&it| tree.text(it)[0] == b'"');
            Vec::from_iter(nodes.map(|it| String::from_utf8_lossy(&tree.content(it)).into_owned()))
        };
        let has_a_string = |is_it: &dyn Fn(&str) -> bool| {
            law == Law::Misread && strings(&Tree::of(part)).iter().any(|it| is_it(it))
        };
        let is_like_a_surrogate = |it: char| (0xD800..0xE000).contains(&(it as u16));
        [&oracle.name, &oracle.decoder]
            .iter()
            .any(|it| *it == self.oracle)
            && match self.shows {
                Sign::Rounding => law == Law::Rounding,
                Sign::Deeper(most) => law == Law::Rejection && held.depth > most,
                Sign::PairLikeASurrogate => has_a_string(&|it| it.chars().any(is_like_a_surrogate)),
                Sign::LongerName(most) => has_a_string(&|it| it.len() > most),
                Sign::FieldInUpperCase => {
                    deviation.written.len() == input.trim_ascii().len()
                        && has_a_string(&|it| it == "V")
                }
                Sign::PaddedScalar => {
                    let room = match input.trim_ascii() {
                        b"null" => 4,
                        b"true" | b"false" => 6,
                        [b'-' | b'0'..=b'9', ..] => 1083,
                        _ => usize::MAX,
                    };
                    law == Law::Rejection && input.trim_ascii_start().len() > room
                }
            }
    }
}
