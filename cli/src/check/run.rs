//! One run of `check`: judges batches, and turns what goes wrong into files.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use anyhow::{Result, ensure};
use jsontally::Dialect;
use jsontally_oracles::{
    Finding, Judgement, Law, Outcome, Panel, Violation, excerpt, keep_input, laws, recognise,
};

use super::Args;
use super::inputs::Input;
use super::summary::{Crash, Found, OracleSummary, Summary};
use crate::oracles::Described;
use crate::output;

const KEPT_CRASHES_PER_ORACLE: usize = 10;

/// A law, a dialect, an oracle and the input's hazard. One fault breaks the same on thousands of
/// inputs, so only one of each kind is shrunk.
type Kind = (Law, &'static str, Option<String>, Option<&'static str>);

pub struct Run<'a> {
    args: &'a Args,
    panel: Panel,
    oracles: Vec<Described>,
    summary: Summary,
    explained: HashSet<Kind>,
    findings: Vec<Finding>,
    started: Instant,
}

impl<'a> Run<'a> {
    pub fn new(args: &'a Args) -> Result<Self> {
        let started = Instant::now();
        let panel = args.harness.panel(args.harness.dialect)?;
        Ok(Self {
            args,
            oracles: panel.statistics().map(|(info, _)| info.into()).collect(),
            summary: Summary::new(args, panel.skipped()),
            panel,
            explained: HashSet::new(),
            findings: Vec::new(),
            started,
        })
    }

    pub fn could_not_read(&mut self, error: &anyhow::Error) {
        let message = format!("{error:#}");
        output::error(&message);
        self.summary.errors.push(message);
    }

    pub fn judge(&mut self, batch: &[Input]) -> Result<()> {
        self.judge_each(batch).inspect_err(|_| {
            // There will be no summary to name what is already saved.
            let findings = self.summary.findings.iter().map(|it| &it.command);
            let crashes = self.summary.crashes.iter().map(|it| &it.command);
            findings
                .chain(crashes)
                .for_each(|command| output::note("saved", command));
        })
    }

    fn judge_each(&mut self, batch: &[Input]) -> Result<()> {
        let bytes: Vec<_> = batch.iter().map(|input| input.bytes.clone()).collect();
        self.panel.announce(&bytes)?;
        let mut shortest = BTreeMap::<Kind, (&Input, Violation)>::new();
        for input in batch {
            let judgement = self.panel.judge(&input.bytes)?;
            self.record(input, &judgement)?;
            for violation in judgement.violations {
                let kind = (
                    violation.law,
                    violation.dialect.name(),
                    violation.oracle.clone(),
                    hazard_in(&input.bytes),
                );
                let is_shorter = |(other, _): &(&Input, _)| input.bytes.len() < other.bytes.len();
                if !self.explained.contains(&kind) && shortest.get(&kind).is_none_or(is_shorter) {
                    shortest.insert(kind, (input, violation));
                }
            }
        }
        // Only now are the children free to answer a shrinker.
        for (kind, (input, violation)) in shortest {
            self.explain(input, &violation)?;
            self.explained.insert(kind);
        }
        Ok(())
    }

    fn record(&mut self, input: &Input, judgement: &Judgement) -> Result<()> {
        let summary = &mut self.summary;
        summary.inputs += 1;
        summary.bytes += input.bytes.len() as u64;
        summary.valid += u64::from(recognise(&input.bytes).is_ok());
        summary.broken += u64::from(!judgement.violations.is_empty());
        summary.matrix.add(input, judgement, &self.oracles);
        for (outcome, oracle) in judgement.outcomes.iter().zip(&self.oracles) {
            let detail = match outcome {
                Outcome::Crashed(how) => how,
                Outcome::TimedOut => "gave no answer in time",
                _ => continue,
            };
            let kept = summary
                .crashes
                .iter()
                .filter(|crash| crash.oracle == oracle.name);
            if kept.count() < KEPT_CRASHES_PER_ORACLE {
                let path = keep_input(&input.bytes, &self.args.harness.findings)?;
                summary.crashes.push(Crash {
                    oracle: oracle.name.clone(),
                    detail: detail.to_owned(),
                    excerpt: excerpt(&input.bytes),
                    command: self.args.harness.repro_command(&path, true),
                    path: path.to_string_lossy().into_owned(),
                });
            }
        }
        Ok(())
    }

    /// Shrinks and saves `input`, unless a finding of this run already shows the same.
    fn explain(&mut self, input: &Input, violation: &Violation) -> Result<()> {
        if self.is_shown(violation, &input.bytes)? {
            return Ok(());
        }
        let finding = self.panel.shrink(violation, &input.bytes);
        if self.is_shown(violation, &finding.input)? {
            return Ok(());
        }
        let path = finding.save(&self.args.harness.findings)?;
        self.summary.findings.push(Found {
            name: finding.name(),
            law: finding.violation.law.name(),
            dialect: finding.violation.dialect.name(),
            oracle: finding.violation.oracle.clone(),
            detail: finding.violation.detail.clone(),
            excerpt: excerpt(&finding.input),
            bytes: finding.input.len(),
            shrunk_from: input.name.clone(),
            command: self.args.harness.repro_finding(&path, &finding),
            path: path.to_string_lossy().into_owned(),
        });
        self.findings.push(finding);
        Ok(())
    }

    fn is_shown(&mut self, violation: &Violation, input: &[u8]) -> Result<bool> {
        let hazard = hazard_in(input);
        for finding in &self.findings {
            let is_alike = hazard.is_none() || hazard == hazard_in(&finding.input);
            if is_alike && self.panel.recheck(violation, &finding.input)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn finish(mut self) -> Result<Summary> {
        ensure!(self.summary.inputs > 0, "there was no input to check");
        let oracles: Vec<_> = self
            .panel
            .statistics()
            .map(|(info, done)| (info.clone(), done))
            .collect();
        for (info, done) in oracles {
            // A user's files need not hold anything that each oracle builds.
            if done.values == 0 && (self.args.paths.is_empty() || !self.panel.can_build(&info)) {
                self.summary.idle.push(info.name.clone());
            }
            self.summary.oracles.push(OracleSummary::new(&info, done));
        }
        Ok(self.summary.concluded(self.started.elapsed()))
    }
}

fn hazard_in(input: &[u8]) -> Option<&'static str> {
    // The violation at hand may be that the counter panics on this input.
    let tally = std::panic::catch_unwind(|| laws::tally(input, Dialect::Strict)).ok()?;
    tally.hazard.map(|hazard| hazard.kind.name())
}
