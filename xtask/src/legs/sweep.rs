//! The order of a lane: every baseline, each leg, and the named tests green again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::edit::Edit;
use super::group::Group;
use super::harness::Harness;
use super::needs;
use super::output::Output;
use super::plan::Leg;
use super::progress::Progress;
use super::results::LegResult;
use super::scratch::Scratch;
use super::source::Source;
use super::verdict::{Evidence, Verdict};
use crate::workspace;

/// A package, its features and a target. A build that fails affects one group only.
type GroupKey<'a> = (&'a str, &'a BTreeSet<String>, Option<&'a str>);
type Groups<'a> = BTreeMap<GroupKey<'a>, Group>;

fn group_key(leg: &Leg, matrix: bool) -> GroupKey<'_> {
    let target = leg.target.as_deref().filter(|_| !matrix);
    (&leg.package, &leg.features, target)
}

/// Divides `legs` into 1 to `jobs` lanes of like length.
///
/// Legs of a group stay together, so that few lanes build it, and the same legs give the same lanes,
/// so that each finds its build of the last run.
pub fn lanes(legs: &[Leg], jobs: usize, matrix: bool) -> Vec<Vec<&Leg>> {
    if legs.is_empty() {
        return vec![Vec::new()];
    }
    let mut order: Vec<_> = legs.iter().enumerate().collect();
    order.sort_by_key(|&(_, leg)| group_key(leg, matrix));
    let lanes = order.chunks_mut(legs.len().div_ceil(jobs));
    lanes
        .map(|lane| {
            lane.sort_by_key(|&(place, _)| place);
            lane.iter().map(|&(_, leg)| leg).collect()
        })
        .collect()
}

/// One lane: some legs, one after another, in a copy of their own.
pub struct Sweep<'a> {
    pub source: &'a Source,
    pub scratch: Scratch<'a>,
    pub legs: Vec<&'a Leg>,
    pub timeout: Duration,
    pub matrix: bool,
    pub progress: &'a Progress,
}

impl<'a> Sweep<'a> {
    /// Hands each verdict to `output` as it is reached, so that an interruption loses none.
    pub fn run(&mut self, output: &Mutex<Output>) -> Result<()> {
        let (legs, progress) = (self.legs.clone(), self.progress);
        let edits: Vec<_> = legs.iter().map(|leg| Edit::new(leg, self.source)).collect();
        let runnable = legs.iter().copied().zip(&edits);
        let runnable = runnable.filter(|(leg, edit)| admit(leg, edit).is_ok());
        let runnable: Vec<_> = runnable.map(|(leg, _)| leg).collect();
        let mut groups = self.baselines(&runnable)?;

        let mut caught = Vec::new();
        for (leg, edit) in legs.into_iter().zip(&edits) {
            progress.begin(&leg.id);
            let (result, log) = self.try_leg(leg, edit, &mut groups)?;
            progress.advance(&result);
            if result.verdict == Verdict::Caught {
                caught.push(leg);
            }
            lock(output).record(result, &log)?;
        }

        self.scratch.restore()?;
        for (&key, group) in &mut groups {
            progress.note(&format!("confirming that {} is green again", key.0));
            let legs: Vec<_> = caught
                .iter()
                .copied()
                .filter(|leg| group_key(leg, self.matrix) == key)
                .collect();
            group.confirm(&self.scratch, &legs)?;
            for leg in legs {
                if let Err(evidence) = group.green_tests(leg) {
                    lock(output).overturn(&leg.id, &evidence, &group.clean_log)?;
                }
            }
        }
        Ok(())
    }

    fn baselines(&mut self, legs: &[&'a Leg]) -> Result<Groups<'a>> {
        let metadata = workspace::metadata(&self.scratch.tree)?;
        let mut groups = Groups::new();
        for key @ (name, features, target) in legs
            .iter()
            .map(|leg| group_key(leg, self.matrix))
            .collect::<BTreeSet<_>>()
        {
            let Some(package) = metadata.packages.iter().find(|it| it.name == name) else {
                continue;
            };
            self.progress
                .note(&format!("building and testing {name} without a defect"));
            let harness = Harness::new(package.clone(), features.clone(), self.timeout);
            let legs: Vec<_> = legs
                .iter()
                .copied()
                .filter(|leg| group_key(leg, self.matrix) == key)
                .collect();
            groups.insert(
                key,
                Group::baseline(harness, &self.scratch, target, &legs, self.matrix)?,
            );
            self.scratch.restore()?;
        }
        Ok(groups)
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
        let evidence = match (
            admit(leg, edit),
            groups.get_mut(&group_key(leg, self.matrix)),
        ) {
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

fn lock(output: &Mutex<Output>) -> MutexGuard<'_, Output> {
    output.lock().expect("no lane panics while it writes")
}
