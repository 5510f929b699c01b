//! Tool calls, for any MCP library: bounded arguments, and errors that tell a model what to do next.
//!
//! ```
//! use jsontally::tool::{Category, Tool};
//! use jsontally::{Budget, Call, Limits};
//!
//! const LIST: Tool = Tool::read("campaign_list", &["limit"]);
//!
//! let budget = Budget::new(Limits::DEFAULT.with_max_values(2));
//! let call = Call::new(Some(budget.clone()));
//! let error = budget.check(b"[1,2,3]").unwrap_err();
//!
//! let failure = LIST.report(&call, &error);
//! assert_eq!(failure.category(), Category::Validation);
//! assert_eq!(failure.hint(), Some("Ask for less with `limit`."));
//! ```

mod chain;
mod failure;
mod layout;
mod screen;

use std::error::Error;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

pub use failure::{Category, Failure};
pub use screen::{Rejection, Screen};

use crate::{Bound, Call, ReadError};

/// What a hint has to know about a tool.
#[derive(Clone, Copy, Debug)]
pub struct Tool<'a> {
    name: &'a str,
    kind: Kind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Read { arguments: &'a [&'a str] },
    Write { look_with: &'a str },
}

impl<'a> Tool<'a> {
    /// A tool that changes nothing, and those of its `arguments` that make its answer smaller.
    #[must_use]
    pub const fn read(name: &'a str, arguments: &'a [&'a str]) -> Self {
        let kind = Kind::Read { arguments };
        Self { name, kind }
    }

    /// A tool that may change data, and the get or list tool that shows whether it has.
    #[must_use]
    pub const fn write(name: &'a str, look_with: &'a str) -> Self {
        let kind = Kind::Write { look_with };
        Self { name, kind }
    }

    /// The tool's name.
    #[must_use]
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// What to tell the caller about the `error` that ended a call of this tool.
    ///
    /// A refusal anywhere in the source chain is reported in place of its wrappers, as a
    /// validation error with a hint. Only a [`Failure::partial`] stays as it is, and gains the hint.
    pub fn report(&self, call: &Call, error: &(dyn Error + 'static)) -> Failure {
        let refusal = chain::refusal(error);
        match (chain::partial(error), refusal) {
            (Some(partial), None) if call.refusal().is_none() => self.warn(call, partial),
            (Some(partial), _) => partial.with_hint(self.hint(call)),
            (None, Some(refusal)) => refusal.with_hint(self.hint(call)),
            (None, None) => self.warn(call, chain::failure(error)),
        }
    }

    fn hint(&self, call: &Call) -> String {
        match self.kind {
            _ if call.sent_write() => self.look_first(),
            Kind::Write { .. } => self.nothing_sent(),
            Kind::Read { arguments } => self.ask_for_less(arguments),
        }
    }

    /// A write that timed out or got a 500 may have taken effect, refusal or not.
    fn warn(&self, call: &Call, failure: Failure) -> Failure {
        let in_doubt = matches!(failure.category(), Category::Server | Category::Network);
        if in_doubt && call.sent_write() {
            return failure.with_hint(self.look_first());
        }
        failure
    }

    fn look_first(&self) -> String {
        let look_with = match self.kind {
            Kind::Write { look_with } => format!("`{look_with}`"),
            Kind::Read { .. } => "the matching get or list tool".to_string(),
        };
        format!(
            "A write was sent and may have taken effect. Look with {look_with} before calling `{}` again.",
            self.name
        )
    }

    fn nothing_sent(&self) -> String {
        format!(
            "Nothing that changes data was sent: `{}` was refused on a read.",
            self.name
        )
    }

    fn ask_for_less(&self, arguments: &[&str]) -> String {
        let quoted: Vec<_> = arguments.iter().map(|name| format!("`{name}`")).collect();
        match quoted.as_slice() {
            [] => format!(
                "`{}` takes no argument to ask for less with, so calling it again will not help.",
                self.name
            ),
            [only] => format!("Ask for less with {only}."),
            [rest @ .., last] => format!("Ask for less with {} or {last}.", rest.join(", ")),
        }
    }
}

/// Counts a call's raw arguments, then decodes them. [`Limits::ARGUMENTS`](crate::Limits::ARGUMENTS) passes 1,000 values.
///
/// Where an MCP library decodes the message before a handler sees it, use a [`Screen`].
///
/// # Errors
///
/// A validation error, if the arguments pass a limit, break a [rule](crate::Budget::refuse) or do not decode.
pub fn arguments<'a, T: serde::Deserialize<'a>>(
    raw: &'a [u8],
    bound: impl Into<Bound>,
) -> Result<T, Failure> {
    crate::from_slice(raw, bound).map_err(|error| match error {
        ReadError::Refused(refusal) => Failure::unread("arguments were", refusal),
        error => Failure::invalid("arguments are", &error),
    })
}

/// The note for a result that lacks an optional answer: `what` is missing, and why.
///
/// ```
/// let error = jsontally::Limits::DEFAULT.with_max_values(0).check(b"{}").unwrap_err();
/// assert_eq!(
///     jsontally::tool::note("The user record", &error),
///     "The user record is missing: the JSON passes the limit of 0 values",
/// );
/// ```
#[must_use]
pub fn note(what: &str, error: &(dyn Error + 'static)) -> String {
    let why = chain::refusal(error).unwrap_or_else(|| chain::failure(error));
    format!("{what} is missing: {}", why.message())
}
