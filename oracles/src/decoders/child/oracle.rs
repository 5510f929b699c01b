//! A decoder or a counter behind a pipe.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::process::{Failure, Process, shell};
use super::runtimes::language::function;
use crate::decoders::trace::Notes;
use crate::decoders::{AddedDecoder, Launch, Needs, Oracle, Start, Trace};
use crate::text::excerpt;
use crate::{Answer, Bytes, Error, OracleInfo, Outcome, Progress, Selection};

/// Enough for a version or a count, and all that a message quotes of a longer line.
const SHORT_LINE_BYTES: usize = 200;

/// Generous, since a runtime that starts slowly on a busy machine must not pass for absent.
const START_UP: Duration = Duration::from_secs(120);

const VALUES: &str = "JSONTALLY_VALUES";
const COVERAGE: &str = "JSONTALLY_COVERAGE";
const FIELDS: &str = "JSONTALLY_FIELDS";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// An adapter of ours. It does not flush each answer, so a crash takes earlier ones with it.
    BuiltIn,
    Added,
    /// It prints no version, and owes a count on any bytes. Its answers read as accepted.
    Subject,
}

pub(crate) struct Child {
    info: OracleInfo,
    kind: Kind,
    command: Command,
    /// What runs in its place for a fuzzer.
    traced: Option<Command>,
    is_traced: bool,
    /// Until it has, nothing is gained by a change of process.
    has_reported: bool,
    traces: Vec<Trace>,
    /// Why it rejected its first input, if it said. `Some(None)` once it has accepted one.
    complaint: Option<Option<String>>,
    process: Option<Process>,
    /// How long it has for its version line.
    start_up: Duration,
    progress: Arc<Progress>,
}

impl Child {
    pub(super) fn built_in(
        command: Command,
        traced: Option<Command>,
        info: OracleInfo,
        selection: &Selection,
    ) -> Result<Self, Failure> {
        Self::new(Kind::BuiltIn, command, traced, info, selection).started()
    }

    pub(crate) fn added(
        decoder: &AddedDecoder,
        info: OracleInfo,
        selection: &Selection,
        needs: &Needs,
    ) -> Result<Self, Error> {
        let command = || {
            let mut command = match &decoder.launch {
                Launch::Command(line) => shell(line),
                Launch::Function(it) => function(it, decoder.folder.as_deref()),
            };
            if let Some(folder) = &decoder.folder {
                command.current_dir(folder);
            }
            command
        };
        let (kind, what) = match &decoder.launch {
            Launch::Command(_) => (Kind::Added, "did not print its version line".into()),
            Launch::Function(it) => (Kind::BuiltIn, format!("cannot load {it}")),
        };
        (Self::new(
            kind,
            command(),
            needs.coverage.then(command),
            info,
            selection,
        )
        .started())
        .map_err(|failure| Error(format!("the oracle {} {what}: it {failure}", decoder.name)))
    }

    pub(crate) fn subject(command: &str, selection: &Selection) -> Self {
        let info = OracleInfo {
            command_hash: Some(String::new()),
            ..OracleInfo::default()
        };
        Self::new(Kind::Subject, shell(command), None, info, selection)
    }

    fn new(
        kind: Kind,
        mut command: Command,
        mut traced: Option<Command>,
        mut info: OracleInfo,
        selection: &Selection,
    ) -> Self {
        let fields = info
            .fields
            .as_deref()
            .map(|it| serde_json::json!(it).to_string());
        // Values cost an adapter time to write.
        let values = selection.values.then_some("1");
        for (command, coverage) in [(Some(&mut command), None), (traced.as_mut(), Some("1"))] {
            let Some(command) = command else { continue };
            for (name, value) in [
                (VALUES, values),
                (COVERAGE, coverage),
                (FIELDS, fields.as_deref()),
            ] {
                match value {
                    Some(value) => command.env(name, value),
                    None => command.env_remove(name),
                };
            }
        }
        info.start = info.start.max(Start::Program);
        Self {
            info,
            kind,
            command,
            is_traced: traced.is_some(),
            traced,
            has_reported: false,
            traces: Vec::new(),
            complaint: None,
            process: None,
            start_up: match kind {
                Kind::BuiltIn => START_UP,
                _ => selection.timeout,
            },
            progress: selection.progress.clone(),
        }
    }

    fn started(mut self) -> Result<Self, Failure> {
        let (process, version) = self.start()?;
        (self.process, self.info.version) = (Some(process), version);
        Ok(self)
    }

    fn start(&mut self) -> Result<(Process, String), Failure> {
        let traced = self.traced.as_mut().filter(|_| self.is_traced);
        let command = traced.unwrap_or(&mut self.command);
        let mut process = Process::start(command).map_err(|error| {
            let program = command.get_program().display();
            Failure::Ended(format!("could not start `{program}`: {error}"))
        })?;
        let version = match self.kind {
            Kind::Subject => String::new(),
            _ => text_of(process.answer(self.start_up, SHORT_LINE_BYTES)?),
        };
        Ok((process, version))
    }

    /// Reads answers up to the first failure, which ends the process.
    fn converse(
        &mut self,
        inputs: &[Bytes],
        timeout: Duration,
        answers: &mut Vec<Answer>,
    ) -> Result<(), Failure> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start()?.0,
        };
        if let Some(line) = process.unasked().map(text_of) {
            let what = format!("printed more lines than it was given inputs, such as {line:?}");
            return Err(Failure::BrokeProtocol(what));
        }
        process.ask(inputs.to_vec());
        for input in inputs {
            let timeout = timeout.saturating_mul(1 + (input.len() >> 20) as u32);
            answers.push(match self.kind {
                Kind::Subject => parse_count(process.answer(timeout, SHORT_LINE_BYTES)?)?,
                _ => self.reply(&mut process, input, timeout)?,
            });
            self.progress.answers.fetch_add(1, Ordering::Relaxed);
        }
        self.process = Some(process);
        Ok(())
    }

    fn reply(
        &mut self,
        process: &mut Process,
        input: &Bytes,
        timeout: Duration,
    ) -> Result<Answer, Failure> {
        // A value's text can be far longer than the input: 1e300 in digits, or indented.
        let mut room = input.len().saturating_mul(128) + (16 << 20);
        let (mut notes, mut began) = (Notes::default(), None::<Instant>);
        let mut answer = loop {
            let left = timeout.saturating_sub(began.map_or(Duration::ZERO, |it| it.elapsed()));
            let line = process.answer(left, room)?;
            match self.is_traced.then(|| notes.take(line)) {
                None | Some(Some(false)) => break parse(line, self.kind)?,
                Some(Some(true)) if line.len() < room / 2 => room -= line.len(),
                Some(Some(true)) => return Err(unexpected(line, "and too many such lines")),
                Some(None) => {
                    return Err(unexpected(
                        line,
                        "not `cover N...` or `compare WANTED SEEN`",
                    ));
                }
            }
            began.get_or_insert_with(Instant::now);
        };
        if matches!(answer.outcome, Outcome::Accepted(_)) {
            self.complaint = Some(None);
        } else if let Some(why) = answer.value.take() {
            self.complaint
                .get_or_insert_with(|| Some(format!("{}: {}", excerpt(input), text_of(&why))));
        }
        if began.is_some() {
            self.has_reported = true;
            self.traces.push(Trace {
                input: input.clone(),
                is_accepted: matches!(answer.outcome, Outcome::Accepted(_)),
                notes,
            });
        }
        Ok(answer)
    }
}

impl Oracle for Child {
    fn info(&self) -> &OracleInfo {
        &self.info
    }

    fn answer(
        &mut self,
        inputs: &[Bytes],
        timeout: Duration,
        answers: &mut Vec<Answer>,
    ) -> Result<(), Error> {
        let before = answers.len();
        let Err(mut failure) = self.converse(inputs, timeout, answers) else {
            return Ok(());
        };
        if let (Kind::BuiltIn, suspects @ [_, _, ..]) =
            (self.kind, &inputs[answers.len() - before..])
        {
            let alone = (suspects.chunks(1)).try_for_each(|it| self.converse(it, timeout, answers));
            failure = match (alone, failure) {
                (Err(alone), _) => alone,
                // A batch may be slow where no input is, but a death must not go unreported.
                (Ok(()), Failure::TimedOut(_)) => return Ok(()),
                (Ok(()), failure) => {
                    answers.pop();
                    Failure::Ended(format!(
                        "{failure}, on the inputs up to this one together and on none of them alone"
                    ))
                }
            };
        }
        let Some(input) = inputs.get(answers.len() - before).map(|it| excerpt(it)) else {
            return Ok(());
        };
        let outcome = match (self.kind, failure) {
            (Kind::Subject, failure) => Err(format!("the subject {failure}")),
            (_, Failure::BrokeProtocol(what)) => {
                Err(format!("the oracle {} {what}", self.info.name))
            }
            (_, Failure::Ended(how)) => Ok(Outcome::Crashed(how)),
            (_, Failure::TimedOut(_)) => Ok(Outcome::TimedOut),
        };
        let outcome = outcome.map_err(|what| Error(format!("{what}\ninput: {input}")))?;
        answers.push(outcome.into());
        Ok(())
    }

    fn restart(&mut self) {
        self.process = None;
    }

    fn trace(&mut self, on: bool) -> bool {
        let changes = self.has_reported && self.is_traced != on;
        if changes {
            (self.is_traced, self.process) = (on, None);
        }
        changes
    }

    fn complaint(&self) -> Option<&str> {
        self.complaint.as_ref()?.as_deref()
    }

    fn take_traces(&mut self) -> Vec<Trace> {
        std::mem::take(&mut self.traces)
    }
}

/// An adapter of ours may give the reason for a rejection in the place of a value.
fn parse(line: &[u8], kind: Kind) -> Result<Answer, Failure> {
    let mut words = line.splitn(3, |&byte| byte == b' ');
    let (word, built) = (words.next(), words.next().and_then(number));
    // `decode` alone would take a `0x` too.
    let value = words.next().map(|it| {
        hex::decode(it)
            .ok()
            .filter(|_| hex::check_raw(it))
            .ok_or(())
    });
    match (word, built, value.transpose()) {
        (Some(b"ok"), Some(built), Ok(value)) => Ok(Answer {
            value: value.map(Into::into),
            ..Outcome::Accepted(built).into()
        }),
        (Some(b"rejected"), Some(built), Ok(why)) if why.is_none() || kind == Kind::BuiltIn => {
            Ok(Answer {
                value: why.map(Into::into),
                ..Outcome::Rejected(built).into()
            })
        }
        _ => Err(unexpected(line, "not `ok N`, `ok N HEX` or `rejected N`")),
    }
}

fn parse_count(line: &[u8]) -> Result<Answer, Failure> {
    let count = number(line).ok_or_else(|| unexpected(line, "which is not a count in decimal"))?;
    Ok(Outcome::Accepted(count).into())
}

fn number(word: &[u8]) -> Option<u64> {
    str::from_utf8(word).ok()?.parse().ok()
}

fn unexpected(line: &[u8], expected: &str) -> Failure {
    Failure::BrokeProtocol(format!("answered {:?}, {expected}", text_of(line)))
}

/// The start of a line, for a message.
fn text_of(line: &[u8]) -> String {
    String::from_utf8_lossy(&line[..line.len().min(SHORT_LINE_BYTES)]).into_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Of an adapter that takes all the input that is waiting, and answers none if `fatal` matches.
    fn outcomes(fatal: &str) -> Vec<Outcome> {
        let script = format!(
            "echo 1; while l=$(dd bs=4096 count=1 2>/dev/null); do \
             case $l in {fatal}) exit 3;; esac; for it in $l; do echo ok $it; done; done"
        );
        let child = Child::built_in(
            shell(&script),
            None,
            OracleInfo::default(),
            &Selection::default(),
        );
        let inputs = [b"0", b"1", b"2", b"3"].map(|it| Bytes::from(&it[..]));
        let mut answers = Vec::new();
        (child.unwrap().answer(&inputs, START_UP, &mut answers)).unwrap();
        answers.into_iter().map(|it| it.outcome).collect()
    }

    #[test]
    fn a_death_in_a_batch_is_put_down_to_its_own_input() {
        let died = Outcome::Crashed("ended with exit status: 3".into());
        let expected = [Outcome::Accepted(30), Outcome::Accepted(31), died];
        assert_eq!(outcomes("*32*"), expected);
    }

    #[test]
    fn a_death_that_no_input_causes_alone_is_still_reported() {
        let outcomes = outcomes("*30*31*");
        assert_eq!(outcomes[2], Outcome::Accepted(32));
        assert!(
            outcomes[3]
                .failure()
                .unwrap()
                .ends_with("on none of them alone")
        );
    }
}
