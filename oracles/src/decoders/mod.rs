//! What every decoder looks like to a judge, whether it runs in this process or another.

mod child;
mod fields;
mod function;
mod meter;
mod reference;
mod rust;
mod selection;
mod trace;

use std::sync::Arc;
use std::time::Duration;

use jsontally_report::check::Oracle as Described;
use jsontally_scanner::Dialect;

use crate::{Bytes, Error};
pub(crate) use fields::{Fields, Scalar};
pub use function::{Function, Runtime};
pub use meter::{CountingAllocator, Meter};
pub use rust::RustOracle;
pub(crate) use selection::{AddedDecoder, Launch, Needs, UNNAMED};
pub use selection::{Selection, Skipped};
pub(crate) use trace::{Comparison, Operand, TRACED_BYTES, Trace};

/// How a time-out reads, as the end of a sentence about the decoder.
pub(crate) const HANGS: &str = "gave no answer in time";

/// That of a main thread, which the decoders' depth limits are made for.
pub(crate) const USUAL_STACK_BYTES: usize = 8 << 20;

/// One way of running one decoder.
pub(crate) trait Oracle: Send {
    fn info(&self) -> &OracleInfo;

    /// Adds an answer for each of `inputs` in turn. It may stop after one that it fails on. With
    /// no inputs, it only gets ready.
    fn answer(
        &mut self,
        inputs: &[Bytes],
        timeout: Duration,
        answers: &mut Vec<Answer>,
    ) -> Result<(), Error>;

    /// Ends its process, if it has one of its own. The next answer starts another.
    fn restart(&mut self) {}

    /// Turns coverage on or off, and says whether that has ended its process.
    fn trace(&mut self, _: bool) -> bool {
        false
    }

    /// Its first input and why it rejected that, if it has accepted none.
    fn complaint(&self) -> Option<&str> {
        None
    }

    /// What it has reported of its code since the last call.
    fn take_traces(&mut self) -> Vec<Trace> {
        Vec::new()
    }
}

/// What is known of an oracle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OracleInfo {
    /// `decoder/way`, such as `serde_json/value`.
    pub name: String,
    /// The decoder alone, such as `serde_json`.
    pub decoder: String,
    /// The decoder's version, from the build or from the running process.
    pub version: String,
    /// The decoder's features that were probed and found on.
    pub features: Vec<String>,
    /// The weakest dialect that bounds this oracle.
    pub dialect: Dialect,
    pub(crate) reads: Reads,
    /// What a struct has in the place of its one field.
    pub(crate) fields: Option<Arc<Fields>>,
    pub(crate) start: Start,
    /// If a user added it, a hash of its command, by which a replay knows it.
    pub(crate) command_hash: Option<String>,
}

impl OracleInfo {
    fn built_in(decoder: &str, way: &str, dialect: Dialect, reads: Reads) -> Self {
        Self {
            name: format!("{decoder}/{way}"),
            decoder: decoder.into(),
            dialect,
            reads,
            ..Self::default()
        }
    }

    fn filling(mut self, fields: &Option<Arc<Fields>>) -> Self {
        self.fields = fields.clone().filter(|_| self.reads == Reads::Struct);
        self
    }

    pub(crate) fn is_bounded_by(&self, dialect: Dialect) -> bool {
        self.dialect == Dialect::Strict || self.dialect == dialect
    }

    /// Whether it is another process that answers.
    pub(crate) fn has_adapter(&self) -> bool {
        self.start != Start::InProcess
    }

    pub(crate) fn is_added(&self) -> bool {
        self.command_hash.is_some()
    }

    /// As every report names it.
    pub fn described(&self) -> Described {
        Described {
            name: self.name.clone(),
            decoder: self.decoder.clone(),
            version: self.version.clone(),
            features: self.features.clone(),
            dialect: self.dialect.to_string(),
        }
    }
}

/// What it takes to start an oracle anew, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Start {
    #[default]
    InProcess,
    Program,
    Interpreter,
    /// Too much to pay for each finding. Its adapters give each input a new decoder instead.
    Jvm,
}

/// How much of an input an oracle reads. Two are compared only on what they both read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reads {
    #[default]
    Document,
    /// One document after another. To a stream `01` may be two numbers and not one, so it is
    /// compared only on inputs that start with a bracket.
    Stream,
    /// The member `v` of an object, with the other members checked and skipped.
    Struct,
    /// The same, into a field for a 32-bit integer. It rejects what does not fit that, so it is
    /// compared with an oracle of another kind only where both accept.
    Integer,
    /// The same, for a string.
    Text,
    /// The member `v` of an object. It stops there and leaves the rest unchecked, so it is compared
    /// only where both accept.
    Get,
    /// It exists to test a count, and is never compared.
    Other,
}

impl Reads {
    pub(crate) const fn description(self) -> &'static str {
        match self {
            Self::Document => "one document",
            Self::Stream => "a stream of documents",
            Self::Struct => "the member v, into a struct",
            Self::Integer => "the member v, into a 32-bit integer",
            Self::Text => "the member v, into a string",
            Self::Get => "up to the member v",
            Self::Other => "a part of a document",
        }
    }

    pub(crate) fn is_one_member(self) -> bool {
        matches!(self, Self::Struct | Self::Get) || self.is_typed()
    }

    /// Such a one builds too little to test a count, and runs only for its values.
    pub(crate) fn is_typed(self) -> bool {
        matches!(self, Self::Integer | Self::Text)
    }

    pub(crate) fn covers(self, input: &[u8]) -> bool {
        let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
        matches!(
            (self, input.trim_ascii_start().first()),
            (Self::Document, _) | (Self::Stream, Some(b'[')) | (_, Some(b'{'))
        )
    }
}

/// What an oracle says about one input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// Whether it accepted the input, and how much it built.
    pub outcome: Outcome,
    /// The value as JSON text, if it accepted the input and was asked for values.
    pub value: Option<Box<[u8]>>,
    /// Its peak heap, if that was measured.
    pub heap: Option<u64>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            value: None,
            heap: None,
        }
    }
}

/// What a decoder did with one input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It accepted the input and built this many values.
    Accepted(u64),
    /// It returned an error, having built this many values before it.
    Rejected(u64),
    /// It was not given the input, for this reason.
    Unsupported(&'static str),
    /// It panicked or its process died, with this message.
    Crashed(String),
    /// It gave no answer in time.
    TimedOut,
}

impl Outcome {
    /// The values built, if the decoder gave an answer.
    pub fn built(&self) -> Option<u64> {
        match *self {
            Self::Accepted(built) | Self::Rejected(built) => Some(built),
            _ => None,
        }
    }

    /// How the decoder failed, if it crashed or hung. It reads as the end of a sentence about it.
    pub fn failure(&self) -> Option<&str> {
        match self {
            Self::Crashed(how) => Some(how),
            Self::TimedOut => Some(HANGS),
            _ => None,
        }
    }
}
