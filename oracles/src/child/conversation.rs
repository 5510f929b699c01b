//! Asks a child about one input after another, ahead of time where it can, and restarts it if it dies.

use std::collections::VecDeque;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use super::process::{Process, Silence};

/// Why a child gave no usable answer. It reads as the end of a sentence about the child.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    Ended(String),
    #[error("gave no answer within {0:?}; it has to flush its output after each line")]
    TimedOut(Duration),
    #[error("{0}")]
    BrokeProtocol(String),
}

pub(crate) struct Conversation {
    command: Command,
    /// How long to wait for the version line, if the child prints one.
    greeting: Option<Duration>,
    /// How long to wait for an answer, and as long again for each MiB of the input.
    timeout: Duration,
    process: Option<Process>,
    /// Inputs that were announced and whose answers have not been read.
    pending: VecDeque<Arc<[u8]>>,
}

impl Conversation {
    pub(crate) fn new(command: Command, greeting: Option<Duration>, timeout: Duration) -> Self {
        Self {
            command,
            greeting,
            timeout,
            process: None,
            pending: VecDeque::new(),
        }
    }

    /// Starts the child and returns its version line, if it owes one.
    pub(crate) fn start(&mut self) -> Result<Option<String>, Failure> {
        let mut process = Process::start(&mut self.command).map_err(|error| {
            let program = self.command.get_program().display();
            Failure::Ended(format!("could not start `{program}`: {error}"))
        })?;
        let version = self
            .greeting
            .map(|timeout| line_from(&mut process, timeout))
            .transpose()?;
        process.ask(self.pending.iter().map(|input| &**input));
        self.process = Some(process);
        Ok(version)
    }

    /// Lets the child work ahead on inputs that [`Conversation::ask`] will be given in this order.
    pub(crate) fn announce(&mut self, inputs: &[Arc<[u8]>]) -> Result<(), Failure> {
        if let Some(process) = &self.process {
            if self.pending.is_empty()
                && let Some(line) = process.unasked()
            {
                let what = format!("printed more lines than it was given inputs, such as {line:?}");
                return Err(Failure::BrokeProtocol(what));
            }
            process.ask(inputs.iter().map(|input| &**input));
        }
        self.pending.extend(inputs.iter().cloned());
        Ok(())
    }

    /// The child's answer about `input`. Announced inputs ahead of it are passed over.
    pub(crate) fn ask(&mut self, input: &[u8]) -> Result<String, Failure> {
        while self.pending.front().is_some_and(|next| **next != *input) {
            let _ = self.next_answer();
        }
        if self.pending.is_empty() {
            self.announce(&[input.into()])?;
        }
        self.next_answer()
    }

    fn next_answer(&mut self) -> Result<String, Failure> {
        let started = if self.process.is_none() {
            self.start()
        } else {
            Ok(None)
        };
        let length = self.pending.pop_front().map_or(0, |input| input.len());
        started?;
        let timeout = self.timeout.saturating_mul(1 + (length >> 20) as u32);
        // A child that fails is not put back, so the next answer starts a new one.
        let mut process = self.process.take().expect("it was started above");
        let line = line_from(&mut process, timeout)?;
        self.process = Some(process);
        Ok(line)
    }
}

fn line_from(process: &mut Process, timeout: Duration) -> Result<String, Failure> {
    process.answer(timeout).map_err(|silence| match silence {
        Silence::Ended(how) => Failure::Ended(how),
        Silence::TimedOut => Failure::TimedOut(timeout),
    })
}
