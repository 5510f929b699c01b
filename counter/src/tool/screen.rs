//! Bounds a raw JSON-RPC message ahead of the library that would decode it.

use std::boxed::Box;
use std::string::String;
use std::{error, fmt};

use serde_json::Value;

use super::failure::Failure;
use super::layout::Layout;
use crate::{Breach, Budget, Checker, Counter, Dialect, Limits, Meter, Refusal, Rules};

/// Bounds one raw JSON-RPC message and its `params.arguments`, in constant memory, and finds the id
/// to answer even if that comes last.
///
/// Names are matched in any case and however they are escaped, and repeated `params` or `arguments` members add up.
/// A message whose arguments cannot be told apart is held to their limits as a whole: a batch, one
/// with an array for `params`, or one with a [`Hazard`](crate::Hazard).
///
/// ```
/// use jsontally::Limits;
/// use jsontally::tool::Screen;
///
/// let mut screen = Screen::new(Limits::DEFAULT, Limits::ARGUMENTS.with_max_values(3));
/// let start = br#"{"method":"tools/call","params":{"arguments":{"ids":[1,2]}},"#;
/// assert!(screen.feed(start).is_err());
/// assert!(screen.feed(br#""id":7}"#).is_err());
///
/// let rejection = screen.finish().unwrap_err();
/// assert_eq!(rejection.id(), Some(&7.into()));
/// assert_eq!(rejection.method(), Some("tools/call"));
/// ```
#[derive(Debug)]
pub struct Screen {
    layout: Layout,
    message: Counter,
    message_as_arguments: Counter,
    arguments: Budget,
    /// On the latest `arguments` member.
    meter: Meter,
    checker: Checker,
}

impl Screen {
    /// Starts on a message. The `message` limits are on all of it, arguments included.
    #[must_use]
    pub fn new(message: Limits, arguments: Limits) -> Self {
        // One decoder reads both, and what it accepts in the envelope can hide the arguments.
        let dialect = match arguments.dialect() {
            Dialect::Strict => message.dialect(),
            dialect => dialect,
        };
        let arguments = Budget::new(arguments.with_dialect(dialect));
        Self {
            layout: Layout::default(),
            message: Counter::new(message.with_dialect(dialect)),
            message_as_arguments: Counter::new(arguments.limits()),
            meter: arguments.meter(),
            arguments,
            checker: Rules::NONE.checker(),
        }
    }

    /// Also holds the whole message to `rules`, with memory for its names. Only
    /// [`finish`](Self::finish) reports a breach. Call it before the first chunk.
    #[must_use]
    pub fn refuse(self, rules: &Rules) -> Self {
        let checker = rules.checker();
        Self { checker, ..self }
    }

    /// Reads the next chunk.
    ///
    /// # Errors
    ///
    /// The message is refused, so stop keeping it. Feed the rest all the same, to find its id.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        // The counters and the budget all latch, and `refusal` asks them afterwards.
        let _ = self.message.feed(chunk);
        let _ = self.message_as_arguments.feed(chunk);
        let mut start = 0;
        for (at, &byte) in chunk.iter().enumerate() {
            let was_in_arguments = self.layout.in_arguments;
            self.layout.read(byte);
            match (was_in_arguments, self.layout.in_arguments) {
                (false, true) => (self.meter, start) = (self.arguments.meter(), at + 1),
                (true, false) => _ = self.meter.feed(&chunk[start..at]),
                _ => {}
            }
        }
        if self.layout.in_arguments {
            let _ = self.meter.feed(&chunk[start..]);
        }
        self.refusal().map_or(Ok(()), |(_, refusal)| Err(refusal))?;
        let _ = self.checker.feed(chunk);
        Ok(())
    }

    /// Ends the message.
    ///
    /// # Errors
    ///
    /// The message is refused, and must not reach a decoder.
    pub fn finish(mut self) -> Result<(), Rejection> {
        self.verdict()?;
        self.breach()
            .map_or(Ok(()), |(_, rejection)| Err(rejection))
    }

    /// Ends a message that is within its limits.
    pub(crate) fn breach(&mut self) -> Option<(Breach, Rejection)> {
        let breach = self.checker.finish().err()?;
        let rejection = self.reject(Failure::invalid("message is", &breach));
        Some((breach, rejection))
    }

    pub(crate) fn verdict(&mut self) -> Result<(), Rejection> {
        match self.refusal() {
            Some((subject, refusal)) => Err(self.reject(Failure::unread(subject, refusal))),
            None => Ok(()),
        }
    }

    pub(crate) fn reject(&self, failure: Failure) -> Rejection {
        let Layout {
            id, method, tool, ..
        } = &self.layout;
        Rejection(Box::new(Details {
            // Only a request is answered by id: that of a response belongs to the other side.
            id: method.as_ref().map_or(Some(Value::Null), |_| id.clone()),
            method: method.clone(),
            tool: tool.clone(),
            failure,
        }))
    }

    fn refusal(&mut self) -> Option<(&'static str, Refusal)> {
        if let Some(refusal) = self.arguments.refusal() {
            return Some(("arguments were", refusal));
        }
        let mut verdict = self.message.feed(&[]);
        if self.layout.is_positional || self.message.tally().hazard.is_some() {
            verdict = self.message_as_arguments.feed(&[]).and(verdict);
        }
        verdict.err().map(|refusal| ("message was", refusal))
    }
}

/// A message that a [`Screen`] refused, and whom to tell.
#[derive(Clone, Debug)]
pub struct Rejection(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    id: Option<Value>,
    method: Option<String>,
    tool: Option<String>,
    failure: Failure,
}

impl Rejection {
    /// The id to answer, or `None` for a notification, which gets no answer. It is null, as
    /// JSON-RPC asks, if the message is no single request with a string or number of at most
    /// 1,024 bytes for an id.
    #[must_use]
    pub fn id(&self) -> Option<&Value> {
        self.0.id.as_ref()
    }

    /// The method, which is the sender's text. MCP answers `tools/call` with a tool error, and
    /// anything else with a JSON-RPC error.
    #[must_use]
    pub fn method(&self) -> Option<&str> {
        self.0.method.as_deref()
    }

    /// The tool that a `tools/call` names, which is the sender's text.
    #[must_use]
    pub fn tool(&self) -> Option<&str> {
        self.0
            .tool
            .as_deref()
            .filter(|_| self.method() == Some("tools/call"))
    }

    /// The validation error to answer with.
    pub fn failure(&self) -> &Failure {
        &self.0.failure
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.failure.fmt(f)
    }
}

impl error::Error for Rejection {}
