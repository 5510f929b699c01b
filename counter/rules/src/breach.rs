//! Why a body was refused.

use std::{error, fmt};

use crate::Rule;

/// What a body went against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Rule(Rule),
    Members(u64),
    NameBytes(u64),
    Depth(u64),
}

/// A breach that has no path yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) cause: Cause,
    pub(crate) offset: u64,
    pub(crate) why: &'static str,
}

/// A body broke one of its [`Rules`](crate::Rules), or passed one of their limits.
///
/// It displays as printable ASCII, whatever the body held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach(Box<(Fault, String)>);

impl Breach {
    pub(crate) fn new(fault: Fault, path: String) -> Self {
        Self(Box::new((fault, path)))
    }

    /// The rule that was broken, or `None` if a limit was passed.
    #[must_use]
    pub fn rule(&self) -> Option<Rule> {
        match self.0.0.cause {
            Cause::Rule(rule) => Some(rule),
            _ => None,
        }
    }

    /// The name of the rule, or of the limit: `members`, `name` or `depth`.
    #[must_use]
    pub fn name(&self) -> &'static str {
        match self.0.0.cause {
            Cause::Rule(rule) => rule.name(),
            Cause::Members(_) => "members",
            Cause::NameBytes(_) => "name",
            Cause::Depth(_) => "depth",
        }
    }

    /// The value of the limit that was passed, or `None` if a rule was broken.
    #[must_use]
    pub fn max(&self) -> Option<u64> {
        match self.0.0.cause {
            Cause::Rule(_) => None,
            Cause::Members(max) | Cause::NameBytes(max) | Cause::Depth(max) => Some(max),
        }
    }

    /// Where the name, the number or the escape begins, or where the body stops being JSON.
    #[must_use]
    pub fn offset(&self) -> u64 {
        self.0.0.offset
    }

    /// The way there, as jq spells it, such as `.users[2].role`. A long name or path is cut at `...`.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Fault { cause, offset, why }, path) = &*self.0;
        let mut limit = |max: &u64, unit, scope| {
            let plural = if *max == 1 { "" } else { "s" };
            write!(
                f,
                "the body passes the limit of {max} {unit}{plural} {scope}"
            )
        };
        match cause {
            Cause::Members(max) => limit(max, "member", "in one object"),
            Cause::NameBytes(max) => limit(max, "byte", "in one name"),
            Cause::Depth(max) => limit(max, "level", "of depth"),
            Cause::Rule(rule) => write!(f, "the body breaks the rule {rule}"),
        }?;
        write!(f, " at offset {offset} (path {path})")?;
        match *why {
            "" => Ok(()),
            why => write!(f, ": {why}"),
        }
    }
}

impl error::Error for Breach {}
