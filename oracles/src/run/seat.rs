//! One oracle through a run: what each of its processes has read, and what it keeps failing on.
//!
//! On probes and generated inputs, a decoder may lose two minutes to failures, and a millisecond more
//! for each answer. A crash counts as 0.1 s, and a hang as `--timeout`, up to 30 s. Past that, and after
//! every tenth hang, the seat looks for bytes that make the decoder fail wherever they stand, and leaves
//! out the inputs with those. If there are none and its time is up, it gets no more inputs. The same
//! holds after 20 crashes or 3 hangs before its first answer.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::decoders::Oracle;
use crate::findings::shrink::{self, shrink};
use crate::text::{contains, excerpt, quantity};
use crate::{Answer, Bytes, Error, Outcome, Progress, Selection};

/// How long a child has where it is expected to hang, as in shrinking. A finding that comes of that is
/// confirmed with all its time.
const HURRIED: Duration = Duration::from_millis(500);

/// The time that an oracle may lose to failures, and how much more for each answer. A crash is
/// charged a fixed time, so that runs agree.
const BUDGET: Duration = Duration::from_secs(120);
const EARNED_PER_ANSWER: Duration = Duration::from_millis(1);
const LOST_PER_CRASH: Duration = Duration::from_millis(100);

/// It pays to look for what its failures have in common after so many time-outs.
const TIME_OUTS_BEFORE_A_SEARCH: u32 = 10;

/// One that has yet to answer is given up on after so many crashes, or so many time-outs.
const FAILURES_BEFORE_AN_ANSWER: [u32; 2] = [20, 3];

pub(super) struct Seat {
    pub(super) oracle: Box<dyn Oracle>,
    timeout: Duration,
    progress: Arc<Progress>,
    is_used: bool,
    /// Its last question had all its time.
    was_patient: bool,
    /// What its process has read, and what each earlier one did, since it last forgot.
    current: Vec<Bytes>,
    pub(super) history: Vec<Arc<[Bytes]>>,
    /// Whether any input may be left out. The user's own files are all tried.
    pub(super) may_spare: bool,
    failures: Failures,
}

#[derive(Default)]
struct Failures {
    /// Inputs that hold any of these are left out. An empty one leaves out all.
    fatal: Vec<Vec<u8>>,
    crashes: u32,
    time_outs: u32,
    lost: Duration,
    answered: u32,
    left_out: u64,
}

impl Seat {
    pub(super) fn new(oracle: Box<dyn Oracle>, selection: &Selection) -> Self {
        Self {
            oracle,
            timeout: selection.timeout,
            progress: selection.progress.clone(),
            is_used: false,
            was_patient: false,
            current: Vec::new(),
            history: Vec::new(),
            may_spare: false,
            failures: Failures::default(),
        }
    }

    /// Makes the next answer come from a process that has read nothing.
    pub(super) fn restart(&mut self) {
        if std::mem::take(&mut self.is_used) {
            self.oracle.restart();
            self.history.push(std::mem::take(&mut self.current).into());
        }
    }

    pub(super) fn trace(&mut self, on: bool) {
        if self.oracle.trace(on) {
            self.restart();
        }
    }

    /// [`Seat::restart`], and without coverage, so that the answer is the one that `repro` gets.
    pub(super) fn restart_plainly(&mut self) {
        self.trace(false);
        self.restart();
    }

    /// Ends the process of a built-in oracle. A user's goes on, since its faults may take a while.
    pub(super) fn free_memory(&mut self) {
        if !self.oracle.info().is_added() {
            self.restart();
            self.oracle.restart();
        }
    }

    /// Its process goes on, for the same reason.
    pub(super) fn forget(&mut self) {
        (self.current, self.history) = Default::default();
    }

    pub(super) fn renew(&mut self) -> Result<Vec<Answer>, Error> {
        self.restart_plainly();
        let mut none = Vec::new();
        self.oracle
            .answer(&[], self.timeout, &mut none)
            .map(|()| none)
    }

    pub(super) fn has_just_failed_on_only(&self, input: &Bytes) -> bool {
        let read = self
            .history
            .last()
            .filter(|_| self.was_patient && !self.is_used);
        read.is_some_and(|it| **it == *std::slice::from_ref(input))
    }

    pub(super) fn timeout(&self, is_hurried: bool) -> Duration {
        if is_hurried {
            HURRIED.min(self.timeout)
        } else {
            self.timeout
        }
    }

    /// An answer for every input, whatever that costs.
    pub(super) fn ask(&mut self, inputs: &[Bytes], is_hurried: bool) -> Result<Vec<Answer>, Error> {
        let timeout = self.timeout(is_hurried);
        let mut answers = Vec::with_capacity(inputs.len());
        while answers.len() < inputs.len() {
            self.ask_until_it_fails(&inputs[answers.len()..], timeout, &mut answers)?;
        }
        Ok(answers)
    }

    /// Like [`Seat::ask`], without the inputs that would only cost another failure.
    pub(super) fn ask_sparingly(&mut self, inputs: &[Bytes]) -> Result<Vec<Answer>, Error> {
        let mut answers = Vec::with_capacity(inputs.len());
        while let rest @ [_, ..] = &inputs[answers.len()..] {
            let fatal = &self.failures.fatal;
            let is_safe = |input: &&Bytes| !fatal.iter().any(|it| contains(input, it));
            let given = &rest[..rest.iter().take_while(is_safe).count()];
            if given.is_empty() {
                self.failures.left_out += 1;
                answers.push(Outcome::Unsupported("it keeps failing on such inputs").into());
                continue;
            }
            let before = answers.len();
            let has_failed = self.ask_until_it_fails(given, self.timeout, &mut answers)?;
            let answered = answers.len() - before - usize::from(has_failed);
            self.failures.answered = self.failures.answered.saturating_add(answered as u32);
            if has_failed && self.may_spare {
                self.note_failure(&given[answered], &answers[answers.len() - 1].outcome)?;
            }
        }
        Ok(answers)
    }

    /// Which inputs were left out. It might have answered them, so the run cannot pass.
    pub(super) fn left_out(&self) -> Option<String> {
        let Failures {
            fatal, left_out, ..
        } = &self.failures;
        let which = match fatal.iter().any(Vec::is_empty) {
            true => "all the rest".into(),
            false => format!(
                "those that contain {}",
                Vec::from_iter(fatal.iter().map(|it| excerpt(it))).join(" or ")
            ),
        };
        let (name, inputs) = (&self.oracle.info().name, quantity(left_out, "input"));
        (*left_out > 0).then(|| {
            format!("{name} kept crashing or hanging, so it was not given {inputs}: {which}")
        })
    }

    /// Says whether the last answer cost a process.
    pub(super) fn ask_until_it_fails(
        &mut self,
        inputs: &[Bytes],
        timeout: Duration,
        answers: &mut Vec<Answer>,
    ) -> Result<bool, Error> {
        let before = answers.len();
        self.oracle.answer(inputs, timeout, answers)?;
        if !self.oracle.info().has_adapter() {
            return Ok(false);
        }
        (self.is_used, self.was_patient) = (true, timeout == self.timeout);
        self.current
            .extend_from_slice(&inputs[..answers.len() - before]);
        let has_failed = answers
            .last()
            .is_some_and(|it| it.outcome.failure().is_some());
        if has_failed {
            self.restart();
        }
        Ok(has_failed)
    }

    fn note_failure(&mut self, input: &[u8], outcome: &Outcome) -> Result<(), Error> {
        let (failures, has_hung) = (&mut self.failures, *outcome == Outcome::TimedOut);
        let [most_crashes, most_time_outs] = FAILURES_BEFORE_AN_ANSWER;
        failures.crashes += u32::from(!has_hung);
        failures.time_outs += u32::from(has_hung);
        failures.lost += if has_hung {
            self.timeout.min(BUDGET / 4)
        } else {
            LOST_PER_CRASH
        };
        let is_hopeless = self.progress.is_interrupted.load(Ordering::Relaxed)
            || failures.answered == 0
                && (failures.crashes >= most_crashes || failures.time_outs >= most_time_outs);
        let is_over = failures.lost > BUDGET + EARNED_PER_ANSWER * failures.answered;
        let is_due = is_over || has_hung && failures.time_outs % TIME_OUTS_BEFORE_A_SEARCH == 0;
        if !is_hopeless && is_due && self.fails_anywhere(input)? {
            let fatal = shrink(input, shrink::TIME, |it| self.fails_anywhere(it).ok());
            self.failures.fatal.push(fatal);
            self.failures.lost = Duration::ZERO;
        } else if is_hopeless || is_over {
            self.failures.fatal.push(Vec::new());
        }
        Ok(())
    }

    /// In a string, outside one and alone.
    fn fails_anywhere(&mut self, part: &[u8]) -> Result<bool, Error> {
        Ok(self.fails_on(&[b"[\"", part, b"\"]"])?
            && self.fails_on(&[b"{\"v\":[", part, b"]}"])?
            && self.fails_on(&[part])?)
    }

    fn fails_on(&mut self, parts: &[&[u8]]) -> Result<bool, Error> {
        let answers = self.ask(&[parts.concat().into()], true)?;
        Ok(answers[0].outcome.failure().is_some())
    }
}
