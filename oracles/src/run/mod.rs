//! The one loop: a source gives inputs, the panel answers, and a judge decides.

mod attendance;
mod config;
#[cfg(feature = "fuzzer")]
mod fuzzing;
mod guard;
mod panel;
mod seat;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use jsontally_report::check::{Crash, Found, Skip, Status, Waiver};
use jsontally_report::fuzz::Fuzzing;

use crate::decoders::{Fields, Needs};
use crate::findings::Store;
use crate::inputs::{Aim, Drawn, Files, Input, Source, probes, vary};
use crate::{Error, Law, OracleInfo, Selection, Skipped, Violation};
pub use config::Config;
pub use guard::Guard;
pub use panel::{Panel, Row};

/// Given a saved file and the oracles that it needs, the command that replays it.
type ReplayCommand<'a> = dyn Fn(&Path, &[&str], Replayed) -> String + 'a;

/// What a command is to replay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replayed {
    /// All of a finding.
    Finding,
    /// One that shows a crash.
    Crash,
    /// Only what concerns the oracles that are given.
    Part,
}

/// How a run is made, whatever its inputs and its judge.
pub struct Settings<'a> {
    /// The oracles, and the waivers for them.
    pub selection: Selection,
    /// Holds every oracle to [`Law::Crash`].
    pub fail_on_crash: bool,
    /// Gives the built-in oracles each pair of bytes too, and every oracle the whole sweeps.
    pub sweep_all: bool,
    /// Ends the run at the first thing that fails it.
    pub fail_fast: bool,
    /// Where findings are saved.
    pub folder: PathBuf,
    /// Only the caller knows its flags.
    pub replay_command: Box<ReplayCommand<'a>>,
}

/// The inputs of a run.
pub enum Plan<'a> {
    /// These and no others.
    Files(Files<'a>),
    /// The probes, and then generated inputs.
    Seeded {
        /// Decides them.
        seed: u64,
        /// How many.
        cases: u64,
    },
    /// Each of these, and then what an attacker would make of it.
    Samples(Vec<Drawn>),
    /// The probes, the stored inputs, and new ones that grow from those.
    #[cfg(feature = "fuzzer")]
    Fuzz(crate::Campaign<'a>),
}

impl Plan<'_> {
    /// Varies each of `files`.
    pub fn varying(files: Files) -> Self {
        Self::Samples(files.map(vary::sample).collect())
    }

    /// The struct that a service would declare for the samples.
    pub(crate) fn fields(&self) -> Option<Fields> {
        match self {
            Self::Samples(samples) => Fields::of(samples.iter().flatten().map(|it| &*it.bytes)),
            #[cfg(feature = "fuzzer")]
            Self::Fuzz(campaign) => campaign.fields(),
            _ => None,
        }
    }

    fn seed(&self) -> Option<u64> {
        match self {
            Self::Files(_) | Self::Samples(_) => None,
            Self::Seeded { seed, .. } => Some(*seed),
            #[cfg(feature = "fuzzer")]
            Self::Fuzz(campaign) => Some(campaign.seed),
        }
    }
}

/// How far a run has come, for another thread to show or to cut short.
#[derive(Debug, Default)]
pub struct Progress {
    /// The probes that were judged.
    pub probes: AtomicU64,
    /// The other inputs.
    pub inputs: AtomicU64,
    /// The answers of child processes, which also rises within a batch.
    pub answers: AtomicU64,
    /// In `conform`, the oracles that are done.
    pub oracles: AtomicU64,
    /// How many it has.
    pub oracles_due: AtomicU64,
    /// The findings that were saved.
    pub findings: AtomicU64,
    /// Ends the run after its batch.
    pub is_interrupted: AtomicBool,
}

/// Decides what the oracles' answers show.
pub(crate) trait Judge {
    const AIM: Aim;

    /// How much input the oracles are given at once.
    const BATCH_BYTES: usize;

    /// It has to [`Run::charge`] the laws that it finds broken.
    fn judge(&mut self, run: &mut Run, inputs: &[Input], rows: &[Row]) -> Result<(), Error>;

    /// Confirms what is still in doubt, before the panel forgets what each process has read.
    fn settle(&mut self, _: &mut Run) -> Result<(), Error> {
        Ok(())
    }

    /// Whether it has found something of its own that fails the run.
    fn has_found(&mut self, _: &mut Run) -> Result<bool, Error> {
        Ok(false)
    }

    /// Work of its own that takes long, and so waits until a fuzzer has had its first turn.
    fn catch_up(&mut self, _: &mut Run) -> Result<(), Error> {
        Ok(())
    }

    /// Whether an oracle gets each pair of bytes. The user may have asked that `of_all`.
    fn wants_pairs(&self, _place: usize, _: &OracleInfo, of_all: bool) -> bool {
        of_all
    }
}

pub(crate) struct Run<'a> {
    pub(crate) settings: &'a Settings<'a>,
    pub(crate) panel: Panel,
    pub(crate) store: Store<'a>,
    /// Set unless the inputs are the user's files.
    pub(crate) seed: Option<u64>,
    /// It ended early, so that even a finding does not make its verdict.
    pub(crate) has_stopped: bool,
    /// It ended early at the user's wish.
    has_failed_fast: bool,
    pub(crate) unread_files: usize,
    attendance: attendance::Attendance,
    pub(crate) so_far: End,
}

/// What the report of any judge has.
#[derive(Default)]
pub(crate) struct End {
    pub(crate) status: Status,
    pub(crate) inputs: u64,
    pub(crate) probes: u64,
    pub(crate) refused: u64,
    pub(crate) broken: u64,
    pub(crate) skipped: Vec<Skip>,
    pub(crate) errors: Vec<String>,
    pub(crate) findings: Vec<Found>,
    pub(crate) crashes: Vec<Crash>,
    pub(crate) waivers: Vec<Waiver>,
    pub(crate) fuzzing: Option<Fuzzing>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        settings: &'a Settings,
        plan: &Plan,
        fields: Option<Fields>,
    ) -> Result<Self, Error> {
        let seed = plan.seed();
        let needs = Needs {
            coverage: seed.is_some() && !matches!(plan, Plan::Seeded { .. }),
            fields: fields.map(Into::into),
        };
        let mut panel = Panel::for_needs(&settings.selection, &needs)?;
        if seed.is_some() {
            panel.allow_sparing();
        }
        let waivers = settings.selection.config.waivers.iter();
        Ok(Self {
            settings,
            panel,
            store: Store::new(settings),
            seed,
            has_stopped: false,
            has_failed_fast: false,
            unread_files: 0,
            attendance: Default::default(),
            so_far: End {
                waivers: waivers.map(config::Waiver::unused).collect(),
                ..End::default()
            },
        })
    }

    /// What was found stands, whatever ends the run.
    pub(crate) fn all(&mut self, plan: Plan, judge: &mut impl Judge) {
        let fed = self.follow(plan, judge);
        if let Err(error) = fed.and(judge.settle(self)) {
            self.stop(&error);
        }
    }

    fn follow<J: Judge>(&mut self, plan: Plan, judge: &mut J) -> Result<(), Error> {
        let everyone = self.panel.everyone();
        match plan {
            Plan::Files(mut files) => self.feed(&mut files, &everyone, judge),
            Plan::Samples(samples) => {
                let mut varied = samples.into_iter().flat_map(|sample| {
                    let changed = sample.as_ref().ok().map(vary::all);
                    [sample].into_iter().chain(changed.into_iter().flatten())
                });
                self.feed(&mut varied, &everyone, judge)
            }
            Plan::Seeded { seed, cases } => {
                self.feed(&mut probes::for_all(), &everyone, judge)?;
                self.feed_long_probes(judge)?;
                self.feed(&mut J::AIM.cases(seed, cases), &everyone, judge)
            }
            #[cfg(feature = "fuzzer")]
            Plan::Fuzz(campaign) => self.fuzz(campaign, judge),
        }
    }

    fn feed_long_probes(&mut self, judge: &mut impl Judge) -> Result<(), Error> {
        let (oracles, everyone) = (self.panel.oracles(), self.panel.everyone());
        let mut due = everyone.clone();
        due.retain(|&it| judge.wants_pairs(it, &oracles[it], self.settings.sweep_all));
        if !due.is_empty() && !self.has_failed_fast {
            self.feed(&mut probes::pairs(self.so_far.probes), &due, judge)?;
        }
        if self.settings.sweep_all {
            self.feed(
                &mut probes::whole_sweeps(self.so_far.probes),
                &everyone,
                judge,
            )?;
        }
        Ok(())
    }

    fn feed<S: Source, J: Judge>(
        &mut self,
        source: &mut S,
        places: &[usize],
        judge: &mut J,
    ) -> Result<(), Error> {
        let progress = &self.settings.selection.progress;
        let mut next = next_batch(source, J::BATCH_BYTES);
        // A report needs one batch, however soon a signal comes.
        while !next.is_empty()
            && !self.has_failed_fast
            && (!progress.is_interrupted.load(Relaxed) || self.so_far.probes == 0)
        {
            let mut inputs = Vec::new();
            for drawn in next {
                match drawn {
                    Ok(input) if self.panel.guard.admits(&input.bytes) => inputs.push(input),
                    Ok(_) => self.so_far.refused += 1,
                    Err(reason) => {
                        self.unread_files += 1;
                        self.so_far.errors.push(reason);
                    }
                }
            }
            let bytes = Vec::from_iter(inputs.iter().map(|it| it.bytes.clone()));
            let rows;
            self.panel.trace(S::IS_TRACED);
            (rows, next) =
                (self.panel).ask_while(&bytes, places, || next_batch(source, J::BATCH_BYTES))?;
            for (input, row) in inputs.iter().zip(&rows) {
                if input.purpose().is_some() {
                    self.so_far.probes += 1;
                } else {
                    self.so_far.inputs += 1;
                    self.attendance.add(row);
                }
            }
            judge.judge(self, &inputs, &rows)?;
            source.learn(&inputs, &rows, &mut self.panel)?;
            self.fail_fast(judge)?;
            progress.probes.store(self.so_far.probes, Relaxed);
            progress.inputs.store(self.so_far.inputs, Relaxed);
            if self.panel.remembers_too_much() {
                judge.settle(self)?;
                self.panel.forget();
            }
        }
        Ok(())
    }

    fn fail_fast(&mut self, judge: &mut impl Judge) -> Result<(), Error> {
        self.has_failed_fast =
            self.settings.fail_fast && (self.so_far.broken > 0 || judge.has_found(self)?);
        Ok(())
    }

    /// Takes out of each input's violations those that do not count, and saves findings of the rest.
    pub(crate) fn charge<'v>(
        &mut self,
        inputs: &[Input],
        violations: impl IntoIterator<Item = &'v mut Vec<Violation>>,
    ) -> Result<(), Error> {
        let (mut crashes, mut charged) = (Vec::new(), Vec::new());
        for (input, violations) in inputs.iter().zip(violations) {
            violations.retain(|violation| {
                if violation.law == Law::Crash {
                    crashes.push((input, violation.clone()));
                    if !self.settings.fail_on_crash {
                        return false;
                    }
                }
                !self.uses_a_waiver(violation, &input.bytes)
            });
            self.so_far.broken += u64::from(!violations.is_empty());
            charged.extend(violations.iter().map(|it| (input, it.clone())));
        }
        (crashes.iter())
            .try_for_each(|(input, it)| self.store.keep_crash(&mut self.panel, input, it))?;
        self.store.show_each_kind(&mut self.panel, &charged)
    }

    /// Whether any waiver covers `violation`. Each that does is counted as used.
    pub(crate) fn uses_a_waiver(&mut self, violation: &Violation, input: &[u8]) -> bool {
        let waivers = self.settings.selection.config.waivers.iter();
        let uses = waivers
            .zip(&mut self.so_far.waivers)
            .filter(|(it, _)| it.covers(violation, input));
        uses.map(|(_, reported)| reported.matched += 1).count() > 0
    }

    pub(crate) fn stop(&mut self, error: &Error) {
        self.has_stopped = true;
        self.so_far.errors.push(error.to_string());
    }

    /// The verdict. A run fails if a law is broken or the judge `has_found` something of its own,
    /// and passes only if nothing went untried.
    pub(crate) fn end(self, has_found: bool) -> End {
        let mut end = self.so_far;
        for Skipped { oracle, reason } in self.panel.skipped().iter().cloned() {
            let name = oracle.name;
            end.skipped.push(Skip { name, reason });
        }
        (end.errors).extend(self.attendance.complaints(&self.panel.oracles()));
        end.errors.extend(self.panel.inputs_left_out());
        end.errors.extend(self.panel.complaints());
        let progress = &self.settings.selection.progress;
        if progress.is_interrupted.load(Relaxed) {
            end.errors.push("a signal ended the run early".into());
        }
        if self.has_failed_fast && !has_found && end.broken == 0 {
            end.errors
                .push("the run ended at a fault that did not show again".into());
        }
        if end.inputs + end.probes == 0 && end.errors.is_empty() {
            let why = if end.refused > 0 {
                "every input was refused"
            } else {
                "there was no input"
            };
            end.errors.push(why.into());
        }
        end.errors.extend(self.store.unconfirmed);
        end.status = match end.errors.is_empty() {
            _ if !self.has_stopped && (has_found || end.broken > 0) => Status::Fail,
            true => Status::Pass,
            false => Status::Error,
        };
        (end.findings, end.crashes) = (self.store.found, self.store.crashes);
        end
    }
}

fn next_batch<S: Source>(source: &mut S, most_bytes: usize) -> Vec<Drawn> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while batch.len() < S::BATCH
        && bytes < most_bytes
        && let Some(drawn) = source.draw()
    {
        bytes += drawn.as_ref().map_or(0, |it| it.bytes.len());
        batch.push(drawn);
    }
    batch
}
