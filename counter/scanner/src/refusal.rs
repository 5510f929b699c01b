//! Why a body was refused.

use core::fmt;

use crate::Tally;

/// One of the limits. When a byte is over several, the first of values, depth, string, number and
/// bytes is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The number of values.
    Values,
    /// The nesting of arrays and objects.
    Depth,
    /// The number of bytes.
    Bytes,
    /// The length of one string.
    String,
    /// The length of one number.
    Number,
}

impl Limit {
    /// `values`, `depth`, `bytes`, `string` or `number`.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Values => "values",
            Self::Depth => "depth",
            Self::Bytes => "bytes",
            Self::String => "string",
            Self::Number => "number",
        }
    }

    /// What a hazard does to the total that this limits, as a clause of a refusal.
    const fn past_a_hazard(self) -> &'static str {
        match self {
            Self::Values => ", so from there every byte counts as a value",
            Self::Depth => ", so from there no level closes",
            Self::Bytes => "",
            Self::String => ", so from there every byte counts toward a string",
            Self::Number => ", so from there every byte counts toward a number",
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A body passed a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Refusal {
    pub(crate) limit: Limit,
    pub(crate) max: u64,
    pub(crate) tally: Tally,
}

impl Refusal {
    /// For jsontally's guards, which add up several counters.
    #[doc(hidden)]
    #[must_use]
    pub const fn new(limit: Limit, max: u64, tally: Tally) -> Self {
        Self { limit, max, tally }
    }

    /// The limit that was passed.
    #[must_use]
    pub const fn limit(&self) -> Limit {
        self.limit
    }

    /// That limit's value.
    #[must_use]
    pub const fn max(&self) -> u64 {
        self.max
    }

    /// The count up to and including the byte that passed the limit.
    #[must_use]
    pub const fn tally(&self) -> Tally {
        self.tally
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, scope, counts) = match self.limit {
            Limit::Values => ("value", "", "as a value"),
            Limit::Depth => ("level", " of depth", "as a value"),
            Limit::Bytes => ("byte", "", "as a value"),
            Limit::String => ("byte", " in one string", "toward it"),
            Limit::Number => ("byte", " in one number", "toward it"),
        };
        let (max, plural) = (self.max, if self.max == 1 { "" } else { "s" });
        let passes = format_args!("passes the limit of {max} {unit}{plural}{scope}");
        match self.tally.hazard {
            None => write!(f, "the JSON {passes}"),
            Some(hazard) if hazard.kind.rules_out_json() => {
                let effect = self.limit.past_a_hazard();
                write!(
                    f,
                    "the input is not JSON ({hazard}){effect}, and it {passes}"
                )
            }
            Some(hazard) => write!(
                f,
                "the JSON {passes} (every byte counts {counts} after {hazard})"
            ),
        }
    }
}

impl core::error::Error for Refusal {}
