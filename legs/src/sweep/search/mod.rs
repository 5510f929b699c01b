//! Finds a test that catches a leg which names none. Runs of many tests only point to suspects,
//! and each suspect then has to pass the four phases alone.

mod confirm;
mod sift;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;

use super::group::{Group, Job};
use super::planter::Planter;
use crate::plan::RunnerKind;
use crate::runner::Bench;
use crate::test::{Outcome, Test};
use crate::verdict::Evidence;

/// So many of the change's own tests are tried alone at once. More are first run together.
const FEW: usize = 4;
/// The suspects that share the builds of their four phases.
const AT_ONCE: usize = 2;

/// What is learnt on clean source, for all legs of a group.
#[derive(Default)]
pub struct Known {
    own: Option<Vec<Test>>,
    /// The tests that pass together and how long that takes, by whether they are all or the own ones.
    green: BTreeMap<bool, (Vec<Test>, Duration)>,
    flaky: BTreeSet<Test>,
}

pub struct Search<'a, 'copy, 'source> {
    pub bench: &'a mut Bench<'copy, 'source>,
    pub planter: &'a mut Planter,
    pub known: &'a mut Known,
    pub group: &'a Group<'a>,
    pub job: &'a Job<'a>,
    /// Whether to list every test that goes red.
    pub matrix: bool,
    pub seen: Seen,
}

#[derive(Default)]
pub struct Seen {
    tried: BTreeSet<Test>,
    caught: Option<Evidence>,
    /// The first test that was neither a catch nor plainly green.
    fault: Option<Evidence>,
    /// Why a test could not run with the defect.
    unbuilt: Option<Outcome>,
    /// Whether that holds for all.
    is_stuck: bool,
    only_among_others: Option<Test>,
    red: Option<Vec<String>>,
}

/// `outcome` with the defect. A Rust test that went with the source, as when a macro makes it, has not passed.
fn unless_gone(outcome: Outcome, test: &Test, job: &Job) -> Outcome {
    let is_cargos = job.leg.reverted.is_some() && job.leg.setup.runner == RunnerKind::Cargo;
    match outcome {
        Outcome::Missing if is_cargos => Outcome::Unbuilt(format!("{test} is gone")),
        outcome => outcome,
    }
}

impl Search<'_, '_, '_> {
    /// What was seen, and under `matrix` the red tests.
    pub fn run(mut self) -> Result<(Evidence, Option<Vec<String>>)> {
        let own = self.own_tests()?;
        match own.len() {
            _ if self.matrix => {}
            0 => {}
            1..=FEW => self.confirm(&own)?,
            _ => self.search(Some(&own))?,
        }
        self.search(None)?;

        let Seen {
            caught,
            fault,
            unbuilt,
            only_among_others,
            red,
            ..
        } = self.seen;
        let evidence = caught.or(unbuilt.map(Evidence::Unbuilt)).or(fault);
        let evidence = evidence.unwrap_or_else(|| {
            let green = self.known.green.get(&true).map_or(&[][..], |it| &it.0);
            let has_tests = self
                .job
                .leg
                .reverted
                .iter()
                .any(|it| !it.touched.files.is_empty());
            Evidence::Unnoticed {
                tests: green.len(),
                lacks_its_own: has_tests && !own.iter().any(|it| green.contains(it)),
                only_among_others,
            }
        });
        Ok((evidence, red))
    }

    fn own_tests(&mut self) -> Result<Vec<Test>> {
        let touched = self.job.leg.reverted.as_ref().map(|it| &it.touched);
        if let (None, Some(touched)) = (&self.known.own, touched.filter(|it| !it.files.is_empty()))
        {
            self.bench.note("Which tests has the change touched?");
            self.bench.scratch.restore()?;
            let runner = &self.group.runner;
            let mut tests = runner.tests_in(self.bench, &touched.files)?;
            let named = touched.named(&tests);
            // A table of cases may stand outside any test.
            tests.retain(|it| runner.is_surely_in(it, &touched.files));
            self.known.own = Some(if named.is_empty() { tests } else { named });
        }
        Ok(self.known.own.clone().unwrap_or_default())
    }

    /// Tries the tests that run together with `among`, or all.
    fn search(&mut self, among: Option<&[Test]>) -> Result<()> {
        while self.seen.caught.is_none() && !self.seen.is_stuck {
            let mut suspects = self.sift(among)?;
            if suspects.is_empty() {
                break;
            }
            if self.matrix && self.seen.red.is_none() {
                self.list_the_red(&suspects)?;
            }
            suspects.truncate(AT_ONCE);
            self.confirm(&suspects)?;
        }
        Ok(())
    }
}
