//! Begins the phase with the defect, and makes sure that the edited file still loads.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::group::{Group, Job};
use super::phase::Phase;
use crate::load::{self, Answers, Question};
use crate::mirror::Planted;
use crate::plan::RunnerKind;
use crate::runner::{Bench, Build};
use crate::test::{Outcome, Test};

const TITLE: &str = "With the defect";

#[derive(Default)]
pub struct Planter {
    /// What the checks say of a clean file, by group, file and test. Asked only if one fails on an edit.
    clean: BTreeMap<(String, PathBuf, Test), Answers>,
}

impl Planter {
    /// The phase, whose build has failed if the edit keeps its file from loading.
    ///
    /// Also tells whether the file is Rust that cargo did not compile into `tests`.
    pub fn plant<'a, 'copy, 'source>(
        &mut self,
        bench: &'a mut Bench<'copy, 'source>,
        group: &'a Group,
        job: &Job,
        tests: &[Test],
    ) -> Result<(Phase<'a, 'copy, 'source>, bool)> {
        let (runner, setup, file) = (&*group.runner, &job.leg.setup, &job.edit.file);
        let planted = || Planted::from([(file.clone(), job.edit.text.clone())]);
        let mut phase = Phase::begin(bench, runner, TITLE, planted(), Some(tests))?;
        if phase.failure().is_some() {
            return Ok((phase, false));
        }
        let is_rust = file.extension().is_some_and(|it| it == "rs");
        let is_cargos = is_rust && setup.runner == RunnerKind::Cargo;
        if is_cargos && load::is_compiled(phase.bench.scratch, file) {
            return Ok((phase, false));
        }

        let test = &tests[0];
        let question = Question {
            setup,
            runner,
            file,
            test,
        };
        let (answers, named) = (question.ask(phase.bench)?, file.display());
        let mut fault = None;
        if !answers.are_all_good() {
            let key = (group.key.clone(), file.clone(), test.clone());
            let is_new = !self.clean.contains_key(&key);
            if is_new {
                let title = "Does the file load without the defect?";
                phase = Phase::begin(phase.bench, runner, title, Planted::new(), Some(tests))?;
                self.clean.insert(key.clone(), question.ask(phase.bench)?);
            }
            let failure = answers.new_failure(&self.clean[&key]);
            fault = failure.map(|it| format!("{named} does not load: {it}"));
            if is_new && fault.is_none() {
                phase = Phase::begin(phase.bench, runner, TITLE, planted(), Some(tests))?;
            }
        }
        let doubt = answers.doubt().filter(|_| setup.needs_a_check());
        let doubt =
            doubt.map(|it| format!("the plan needs a `build`, as {named} cannot be checked: {it}"));
        if let Some(fault) = fault.or(doubt) {
            phase.build = Build::Failed(Outcome::Unbuilt(fault));
        }
        Ok((phase, is_cargos))
    }
}
