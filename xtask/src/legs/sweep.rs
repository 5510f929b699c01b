//! The order of a run: every baseline, each leg, and the named tests green again.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::edit::Edit;
use super::group::Group;
use super::harness::Harness;
use super::needs;
use super::output::Output;
use super::plan::Leg;
use super::results::LegResult;
use super::scratch::Scratch;
use super::source::Source;
use super::verdict::{Evidence, Verdict};
use crate::{text, workspace};

/// A package, its features and a target. A build that fails affects one group only.
type GroupKey<'a> = (&'a str, &'a BTreeSet<String>, Option<&'a str>);
type Groups<'a> = BTreeMap<GroupKey<'a>, Group>;

/// One run over some legs.
pub struct Sweep<'a> {
    pub source: &'a Source,
    pub scratch: Scratch<'a>,
    pub legs: &'a [Leg],
    pub timeout: Duration,
    pub matrix: bool,
}

impl<'a> Sweep<'a> {
    /// Hands each verdict to `output` as it is reached, so that an interruption loses none.
    pub fn run(mut self, output: &mut Output) -> Result<()> {
        let progress = Progress::new(self.legs.len())?;
        let edits: Vec<_> = self
            .legs
            .iter()
            .map(|leg| Edit::new(leg, self.source))
            .collect();
        let runnable = self.legs.iter().zip(&edits);
        let runnable = runnable.filter(|(leg, edit)| admit(leg, edit).is_ok());
        let runnable: Vec<_> = runnable.map(|(leg, _)| leg).collect();
        let mut groups = self.baselines(&runnable, &progress)?;

        let start = Instant::now();
        let mut caught = Vec::new();
        for (done, (leg, edit)) in (1..).zip(self.legs.iter().zip(&edits)) {
            progress.bar.set_message(text::line(&leg.id));
            let (result, log) = self.try_leg(leg, edit, &mut groups)?;
            progress.advance(&result, start.elapsed() / done);
            if result.verdict == Verdict::Caught {
                caught.push(leg);
            }
            output.record(result, &log)?;
        }

        self.scratch.restore()?;
        for (&key, group) in &mut groups {
            progress.note(&format!("confirming that {} is green again", key.0));
            let legs: Vec<_> = caught
                .iter()
                .copied()
                .filter(|leg| self.group_key(leg) == key)
                .collect();
            group.confirm(&self.scratch, &legs)?;
            for leg in legs {
                if let Err(evidence) = group.green_tests(leg) {
                    output.overturn(&leg.id, &evidence, &group.clean_log)?;
                }
            }
        }
        Ok(())
    }

    fn baselines(&mut self, legs: &[&'a Leg], progress: &Progress) -> Result<Groups<'a>> {
        let metadata = workspace::metadata(&self.scratch.tree)?;
        let mut groups = Groups::new();
        for key @ (name, features, target) in legs
            .iter()
            .map(|leg| self.group_key(leg))
            .collect::<BTreeSet<_>>()
        {
            let Some(package) = metadata.packages.iter().find(|it| it.name == name) else {
                continue;
            };
            progress.note(&format!("building and testing {name} without a defect"));
            let harness = Harness::new(package.clone(), features.clone(), self.timeout);
            let legs: Vec<_> = legs
                .iter()
                .copied()
                .filter(|leg| self.group_key(leg) == key)
                .collect();
            groups.insert(
                key,
                Group::baseline(harness, &self.scratch, target, &legs, self.matrix)?,
            );
            self.scratch.restore()?;
        }
        Ok(groups)
    }

    fn group_key(&self, leg: &'a Leg) -> GroupKey<'a> {
        let target = leg.target.as_deref().filter(|_| !self.matrix);
        (&leg.package, &leg.features, target)
    }

    /// The result of one leg, and its log.
    fn try_leg(
        &mut self,
        leg: &'a Leg,
        edit: &Result<Edit, String>,
        groups: &mut Groups<'a>,
    ) -> Result<(LegResult, String)> {
        let start = Instant::now();
        let (mut log, mut red) = (String::new(), None);
        let evidence = match (admit(leg, edit), groups.get_mut(&self.group_key(leg))) {
            (Err(evidence), _) => evidence,
            (Ok(_), None) => {
                Evidence::NoSuchTest(format!("the workspace has no package {}", leg.package))
            }
            (Ok(edit), Some(group)) => match group.green_tests(leg) {
                Ok(tests) => {
                    let red = self.matrix.then_some(&mut red);
                    group.try_defect(&mut self.scratch, edit, &tests, red, &mut log)?
                }
                Err(evidence) => {
                    log.clone_from(&group.clean_log);
                    evidence
                }
            },
        };
        let result = LegResult::new(leg, edit.as_ref().ok(), &evidence, red, start.elapsed());
        Ok((result, log))
    }
}

/// The edit of a leg that is worth a build.
fn admit<'e>(leg: &Leg, edit: &'e Result<Edit, String>) -> Result<&'e Edit, Evidence> {
    let edit = edit
        .as_ref()
        .map_err(|why| Evidence::BadAnchor(why.clone()))?;
    match needs::unmet(&leg.needs) {
        Some(why) => Err(Evidence::Lacks(why)),
        None if leg.caught_by.is_empty() => Err(Evidence::Ran(Vec::new())),
        None => Ok(edit),
    }
}

/// A line per step on stderr, and on a terminal a bar below them.
struct Progress {
    bar: ProgressBar,
    total: u64,
}

impl Progress {
    fn new(legs: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed} {wide_msg}")?;
        let total = legs as u64;
        let bar = ProgressBar::new(total).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(500));
        Ok(Self { bar, total })
    }

    fn note(&self, note: &str) {
        self.bar.suspend(|| eprintln!("{}", text::line(note)));
    }

    fn advance(&self, result: &LegResult, time_per_leg: Duration) {
        self.bar.inc(1);
        let (done, total) = (self.bar.position(), self.total);
        let left = HumanDuration(time_per_leg.mul_f64((total - done) as f64));
        let LegResult {
            id,
            verdict,
            seconds,
            ..
        } = result;
        self.note(&format!(
            "[{done}/{total}] {id}: {verdict} in {seconds:.1} s; about {left} left"
        ));
    }
}
