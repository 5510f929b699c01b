//! Why a framed body was not handed on.

use std::boxed::Box;
use std::vec::Vec;
use std::{error, fmt};

use crate::{Breach, Limit, Refusal};

/// The peer chooses a name, so a message shows only this much of it.
const SHOWN_BYTES: usize = 60;

/// A body or one of its records passed a limit, broke a rule, or cannot be counted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    cause: Cause,
    place: Option<Place>,
    is_not_json: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cause {
    Limit(Refusal),
    Breach(Breach),
    Uncountable(Uncountable),
}

/// Where in a framed body an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) record: u64,
    /// The limit is on this record and the earlier ones together.
    pub(super) is_total: bool,
    pub(super) doubt: Option<Doubt>,
}

/// Why a record is counted higher than it looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    LineBreak,
    Field,
    /// Some parsers begin another record inside this one.
    Echo,
    /// The record is a field, which a sender who set no type with curl does not expect.
    Form,
    /// The record is a field of a body that no header calls a form.
    Undeclared,
    /// The record with this number was left open.
    RunsOn(u64),
}

/// Why a count of a body's bytes would bound nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Uncountable {
    Encoding {
        name: Name,
        of_content: bool,
    },
    Charset(Name),
    /// A header that is outside its grammar, and its value.
    Malformed(&'static str, Name),
    /// A part that holds further parts or messages.
    Nested(Name),
    /// What parsers would disagree on.
    Ambiguous(&'static str),
}

/// A peer's word, cut short. It displays quoted and escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name(Vec<u8>);

impl Name {
    pub(super) fn new(name: &[u8]) -> Self {
        Self(name[..name.len().min(SHOWN_BYTES)].to_vec())
    }
}

impl Error {
    pub(super) fn new(cause: Result<Refusal, Uncountable>, place: Option<Place>) -> Self {
        Self::of(cause.map_or_else(Cause::Uncountable, Cause::Limit), place)
    }

    fn of(cause: Cause, place: Option<Place>) -> Self {
        Self(Box::new(Details {
            cause,
            place,
            is_not_json: false,
        }))
    }

    pub(super) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(super) fn not_json_if(mut self, is_not_json: bool) -> Self {
        self.0.is_not_json = is_not_json;
        self
    }

    /// The limit that was passed, or `None` if the body broke a rule or cannot be counted.
    #[must_use]
    pub fn refusal(&self) -> Option<Refusal> {
        match self.0.cause {
            Cause::Limit(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// What it did against its [`Rules`](crate::Rules). In a record, the offset is from the start of that.
    #[must_use]
    pub fn breach(&self) -> Option<&Breach> {
        match &self.0.cause {
            Cause::Breach(breach) => Some(breach),
            _ => None,
        }
    }

    /// For jsontally's guards: the HTTP status of a request that is refused for this.
    #[doc(hidden)]
    #[must_use]
    pub fn status(&self) -> u16 {
        match &self.0.cause {
            Cause::Breach(breach) if breach.rule().is_some() => 400,
            Cause::Limit(_) | Cause::Breach(_) => 413,
            Cause::Uncountable(_) => 415,
        }
    }

    /// The number of the line, event, field or part, from 1. It is `None` if the body as a whole is at fault.
    #[must_use]
    pub fn record(&self) -> Option<u64> {
        Some(self.0.place?.record)
    }

    /// Whether the limit is one on that record and the earlier ones together.
    #[must_use]
    pub fn is_total(&self) -> bool {
        self.0.place.is_some_and(|place| place.is_total)
    }

    /// The bare [`Refusal`] or [`Breach`] if there is one, for a source chain in which programs look for that type.
    #[cfg(feature = "reqwest")]
    pub(crate) fn innermost(&self) -> &(dyn error::Error + 'static) {
        match &self.0.cause {
            Cause::Limit(refusal) => refusal,
            Cause::Breach(breach) => breach,
            Cause::Uncountable(_) => self,
        }
    }

    /// For jsontally's guards, whose 415 then has `Accept-Encoding`.
    #[doc(hidden)]
    #[must_use]
    pub fn is_content_encoding(&self) -> bool {
        matches!(self.0.cause, Cause::Uncountable(Uncountable::Encoding { of_content, .. }) if of_content)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::new(Ok(refusal), None)
    }
}

impl From<Breach> for Error {
    fn from(breach: Breach) -> Self {
        Self::of(Cause::Breach(breach), None)
    }
}

impl From<Uncountable> for Error {
    fn from(reason: Uncountable) -> Self {
        Self::new(Err(reason), None)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(record) = self.record() {
            let preposition = if self.is_total() { "up to" } else { "in" };
            write!(f, "{preposition} record {record}, ")?;
        }
        match &self.0.cause {
            Cause::Limit(refusal) if self.0.is_not_json => refusal.of_other_than_json().fmt(f),
            Cause::Limit(refusal) => refusal.fmt(f),
            Cause::Breach(breach) => breach.fmt(f),
            Cause::Uncountable(reason) => reason.fmt(f),
        }?;
        let what = match self.0.place.and_then(|place| place.doubt) {
            None => return Ok(()),
            Some(Doubt::LineBreak) => "a line break",
            Some(Doubt::Field) => "a field",
            Some(Doubt::Form) => return f.write_str(" (its Content-Type declares a form)"),
            Some(Doubt::Undeclared) => {
                return f.write_str(" (without a known Content-Type, it may be read as a form)");
            }
            Some(Doubt::Echo) => {
                return f.write_str(
                    " (what follows a line break that parsers disagree on is counted again)",
                );
            }
            Some(Doubt::RunsOn(record)) => {
                return write!(
                    f,
                    " (record {record} is not whole JSON, so a decoder may read on from there)"
                );
            }
        };
        let counts = match self.refusal().map(|refusal| refusal.limit()) {
            Some(Limit::String | Limit::Number) => "toward it",
            _ => "as a value",
        };
        write!(
            f,
            " (every byte counts {counts} after {what} that parsers disagree on)"
        )
    }
}

impl error::Error for Error {}

impl fmt::Display for Uncountable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Encoding { name, .. } => write!(
                f,
                "the body is still in the encoding {name}, so its values cannot be counted"
            ),
            Self::Charset(name) => write!(
                f,
                "the body is declared in the charset {name}, which could hide values; JSON is UTF-8"
            ),
            Self::Malformed(header, value) => write!(
                f,
                "the {header} {value} is outside RFC 9110's grammar, so parsers may read it in different ways"
            ),
            Self::Nested(name) => write!(
                f,
                "a multipart body has a part of the type {name}, whose own parts cannot be counted"
            ),
            Self::Ambiguous(what) => write!(f, "{what}, so its values cannot be counted"),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}
