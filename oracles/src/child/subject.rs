//! Someone else's counter.

use std::sync::Arc;
use std::time::Duration;

use super::conversation::{Conversation, Failure};
use super::process::shell;
use crate::{Error, excerpt};

pub(crate) struct Subject(Conversation);

impl Subject {
    pub(crate) fn new(command: &str, timeout: Duration) -> Self {
        Self(Conversation::new(shell(command), None, timeout))
    }

    pub(crate) fn announce(&mut self, inputs: &[Arc<[u8]>]) -> Result<(), Error> {
        let result = self.0.announce(inputs);
        result.map_err(|failure| Error::Child(format!("the subject {failure}")))
    }

    /// A counter owes an answer on any bytes, so every failure ends the run.
    pub(crate) fn count(&mut self, input: &[u8]) -> Result<u64, Error> {
        let count = self.0.ask(input).and_then(|line| {
            let what = || format!("answered {line:?}, which is not a count in decimal");
            line.parse().map_err(|_| Failure::BrokeProtocol(what()))
        });
        count.map_err(|failure| {
            Error::Child(format!("the subject {failure}\ninput: {}", excerpt(input)))
        })
    }
}
