//! The legs that share a tool, a package and its build.

use std::collections::BTreeSet;

use crate::edit::Edit;
use crate::plan::Leg;
use crate::runner::{self, Runner};
use crate::source::digest;

/// A leg whose anchor holds, and that this machine can run.
pub struct Job<'a> {
    pub leg: &'a Leg,
    pub edit: Edit,
}

pub struct Group<'a> {
    /// The same in every run.
    pub key: String,
    pub runner: Box<dyn Runner>,
    /// In the order of the plan. There is at least one.
    pub jobs: Vec<Job<'a>>,
}

impl<'a> Group<'a> {
    /// The groups of `jobs`, of which the largest is last: it is the best one to share at the end.
    ///
    /// Under `matrix` all targets of a package are built, so they make one group.
    pub fn all(jobs: Vec<Job<'a>>, matrix: bool) -> Vec<Self> {
        let names = jobs
            .iter()
            .map(|it| (it.leg.setup.clone(), it.leg.caught_by.clone()));
        let names = Vec::from_iter(names);
        let mut sets: Vec<(String, Vec<Job>)> = Vec::new();
        for job in jobs {
            let Leg {
                setup,
                package,
                features,
                target,
                ..
            } = job.leg;
            let key = digest(format!(
                "{:?}",
                (
                    setup,
                    package,
                    features,
                    target.as_ref().filter(|_| !matrix),
                    job.leg.caught_by.is_empty()
                )
            ));
            match sets.iter_mut().find(|(it, _)| *it == key) {
                Some((_, jobs)) => jobs.push(job),
                None => sets.push((key, vec![job])),
            }
        }
        sets.sort_by_key(|(_, jobs)| jobs.len());
        let group = |(key, jobs): (String, Vec<Job<'a>>)| {
            let names = names.iter().filter(|it| it.0 == jobs[0].leg.setup);
            let names = BTreeSet::from_iter(names.flat_map(|it| it.1.clone()));
            let runner = runner::for_leg(jobs[0].leg, matrix, Vec::from_iter(names));
            Self { key, runner, jobs }
        };
        sets.into_iter().map(group).collect()
    }

    /// Whether its legs name no tests.
    pub fn is_a_search(&self) -> bool {
        self.jobs[0].leg.caught_by.is_empty()
    }

    /// What to call it in a message.
    pub fn name(&self) -> &str {
        let package = self.jobs[0].leg.package.as_str();
        if package.is_empty() {
            "the project"
        } else {
            package
        }
    }
}
