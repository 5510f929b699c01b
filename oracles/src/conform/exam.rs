//! One oracle through all the sweeps. What it is asked next depends on its answers so far.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use jsontally_report::conform::Examined;

use super::compare::{Deviation, deviations};
use super::extent::Extent;
use super::faults::Charged;
use super::limits::Limits;
use super::rows::Origin;
use crate::decoders::Reads;
use crate::findings::shrink;
use crate::inputs::sweeps::{Items, LISTS, SCALES, Scale, VARIANTS};
use crate::laws::recognise_document;
use crate::{Answer, Bytes, Error, Law, OracleInfo, Outcome, Panel, Selection};

/// How much an oracle is given at once.
const BATCH_BYTES: usize = 64 << 10;

/// How many hangs and crashes end one sweep of many inputs. Three times as many end the exam.
const MOST_FAILURES: [usize; 2] = [1, 60];

pub(super) const TIME_TO_SHRINK: Duration = shrink::TIME.saturating_mul(3);

pub(super) struct Exam<'a> {
    /// It holds this oracle alone.
    pub(super) panel: Panel,
    pub(super) oracle: OracleInfo,
    pub(super) selection: &'a Selection,
    /// All but the faults.
    pub(super) report: Examined,
    pub(super) faults: Vec<Charged>,
    pub(super) limits: Limits,
    /// What went untried, which keeps the run from passing.
    pub(super) errors: Vec<String>,
    pub(super) has_stopped: bool,
    /// Whether it does no more once it has a fault.
    pub(super) fails_fast: bool,
    pub(super) hangs: usize,
    /// Each has cost a process.
    pub(super) crashes: usize,
    /// The two, when this sweep began.
    failures_before: [usize; 2],
    /// What is left for all its inputs together.
    pub(super) time_to_shrink: Duration,
    /// The first valid input that it accepted and gave no value for.
    pub(super) silent_on: Option<Bytes>,
}

/// An answer, and how it differs from the exact reading.
pub(super) struct Verdict {
    pub(super) answer: Answer,
    pub(super) is_valid: bool,
    pub(super) deviations: Vec<Deviation>,
    /// Its batch took a twentieth of the time-out.
    pub(super) is_slow: bool,
}

impl Verdict {
    pub(super) fn breaks(&self, law: Law) -> bool {
        self.deviations.iter().any(|it| it.law == law)
    }

    pub(super) fn has_hung(&self) -> bool {
        self.answer.outcome == Outcome::TimedOut
    }
}

/// What is known of inputs before they are asked about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asking {
    Valid,
    Any,
    /// It is expected to hang, and has little time.
    Hurried,
}

impl<'a> Exam<'a> {
    pub(super) fn new(panel: Panel, selection: &'a Selection) -> Self {
        let oracle = panel.oracles()[0].clone();
        Self {
            report: Examined {
                oracle: oracle.described(),
                reads: oracle.reads.description().into(),
                ..Examined::default()
            },
            panel,
            oracle,
            selection,
            faults: Vec::new(),
            limits: Limits::default(),
            errors: Vec::new(),
            has_stopped: false,
            fails_fast: false,
            hangs: 0,
            crashes: 0,
            failures_before: [0; 2],
            time_to_shrink: TIME_TO_SHRINK,
            silent_on: None,
        }
    }

    /// Every sweep. Limits are measured before the inputs that they may explain.
    pub(super) fn sweep(&mut self) -> Result<(), Error> {
        let plain: &[u8] = match self.oracle.reads {
            Reads::Text => br#"{"v":"a"}"#,
            _ => br#"{"v":1}"#,
        };
        let verdict = self.ask_one(&plain.into())?;
        if !verdict.deviations.is_empty() {
            self.charge_all(&plain.into(), &verdict, &Origin::axis("plain"))?;
            self.give_up("it fails on plain JSON");
        }
        self.step(Self::ask_open_questions)?;
        let reads = self.oracle.reads;
        let suited = |scales: &'static [Scale]| scales.iter().filter(move |it| it.suits(reads));
        let lists = |of_characters: bool| {
            LISTS.iter().filter(move |it| {
                !reads.is_typed() && matches!(it.items, Items::Characters(_)) == of_characters
            })
        };
        suited(SCALES).try_for_each(|scale| self.step(|it| it.climb(scale, true)))?;
        let smallest_pack = Extent::of(br#"{"v":[{"a":"b"}]}"#, reads);
        if !reads.is_typed() && self.limits.reached_by(&smallest_pack).next().is_some() {
            self.give_up("its limits leave no room for them");
        }
        lists(true).try_for_each(|list| self.step(|it| it.go_through(list)))?;
        self.report_characters();
        suited(VARIANTS).try_for_each(|scale| self.step(|it| it.climb(scale, false)))?;
        lists(false).try_for_each(|list| self.step(|it| it.go_through(list)))?;
        self.step(Self::try_probes)
    }

    pub(super) fn step(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.hangs >= 3 * MOST_FAILURES[0] || self.crashes >= 3 * MOST_FAILURES[1] {
            self.give_up("it kept hanging or crashing");
        }
        self.failures_before = [self.hangs, self.crashes];
        if self.has_stopped || self.fails_fast && self.faults.iter().any(Charged::could_fail) {
            return Ok(());
        }
        // A finding may need all that the process has read, so a process ends with that memory.
        if self.panel.remembers_too_much() {
            self.panel.restart(&[0]);
            self.panel.forget();
        }
        work(self)
    }

    pub(super) fn has_crashed_too_often(&self) -> bool {
        self.crashes >= self.failures_before[1] + MOST_FAILURES[1]
    }

    /// Says so if a sweep of many inputs has to end.
    pub(super) fn can_go_on(&mut self, axis: &str) -> bool {
        let can = !self.has_crashed_too_often()
            && self.hangs < self.failures_before[0] + MOST_FAILURES[0];
        let name = &self.oracle.name;
        (self.errors).extend((!can).then(|| {
            format!(
                "{name} hung or kept crashing, so it was not given the rest of the sweep {axis}"
            )
        }));
        can
    }

    fn give_up(&mut self, why: &str) {
        if !std::mem::replace(&mut self.has_stopped, true) {
            (self.errors).push(format!(
                "{} was not given the rest of the inputs, since {why}",
                self.oracle.name
            ));
        }
    }

    /// Asks about inputs in batches, and gives each verdict to `judge` until that returns false.
    pub(super) fn ask_each<T>(
        &mut self,
        mut inputs: impl Iterator<Item = (T, Bytes)>,
        asking: Asking,
        mut judge: impl FnMut(&mut Self, T, &Bytes, Verdict) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let (mut tags, mut batch) = (Vec::new(), Vec::<Bytes>::new());
        loop {
            if self.selection.progress.is_interrupted.load(Relaxed) {
                return Err(Error("a signal ended the sweeps".into()));
            }
            let mut bytes: usize = batch.iter().map(|it| it.len()).sum();
            while bytes < BATCH_BYTES
                && let Some((tag, input)) = inputs.next()
            {
                bytes += input.len();
                tags.push(tag);
                batch.push(input);
            }
            if batch.is_empty() {
                return Ok(());
            }
            let verdicts = self.ask(&batch, asking)?;
            let answered = tags
                .drain(..verdicts.len())
                .zip(batch.drain(..verdicts.len()));
            for ((tag, input), verdict) in answered.zip(verdicts) {
                self.hangs += usize::from(verdict.has_hung());
                self.crashes += usize::from(verdict.breaks(Law::Crash));
                if !judge(self, tag, &input, verdict)? {
                    return Ok(());
                }
            }
        }
    }

    pub(super) fn ask_one(&mut self, input: &Bytes) -> Result<Verdict, Error> {
        self.ask_as(input, Asking::Any)
    }

    pub(super) fn ask_as(&mut self, input: &Bytes, asking: Asking) -> Result<Verdict, Error> {
        Ok(self.ask(std::slice::from_ref(input), asking)?.remove(0))
    }

    /// Up to the first crash or hang.
    fn ask(&mut self, inputs: &[Bytes], asking: Asking) -> Result<Vec<Verdict>, Error> {
        let began = Instant::now();
        let answers = self
            .panel
            .ask_until_it_fails(inputs, asking == Asking::Hurried)?;
        let is_slow = began.elapsed() > self.selection.timeout / 20;
        let verdict = |(input, answer): (&Bytes, Answer)| {
            let is_valid = asking == Asking::Valid || recognise_document(input).is_some();
            Ok(Verdict {
                is_slow,
                ..self.verdict(input, is_valid, answer)?
            })
        };
        inputs.iter().zip(answers).map(verdict).collect()
    }

    pub(super) fn verdict(
        &mut self,
        input: &Bytes,
        is_valid: bool,
        answer: Answer,
    ) -> Result<Verdict, Error> {
        self.report.inputs += 1;
        if is_valid && matches!(answer.outcome, Outcome::Accepted(_)) {
            self.report.values += u64::from(answer.value.is_some());
            if answer.value.is_none() {
                self.silent_on.get_or_insert(input.clone());
            }
        }
        if let (true, Outcome::Unsupported(why)) = (is_valid, &answer.outcome) {
            return Err(Error(format!(
                "{} could not be given valid JSON: {why}",
                self.oracle.name
            )));
        }
        Ok(Verdict {
            deviations: deviations(&self.oracle, input, is_valid, &answer)?,
            answer,
            is_valid,
            is_slow: false,
        })
    }
}
