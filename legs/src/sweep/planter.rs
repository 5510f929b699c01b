//! Begins the phase with the defect, and makes sure that the edited files still load.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::group::{Group, Job};
use super::phase::{DEFECT, Phase};
use crate::load::{self, Answers, Question};
use crate::mirror::Planted;
use crate::plan::RunnerKind;
use crate::runner::{Bench, Build};
use crate::test::{Outcome, Test};

#[derive(Default)]
pub struct Planter {
    /// What the checks say of a clean file, by group, file and test. Asked only if one fails on an edit.
    clean: BTreeMap<(String, PathBuf, Test), Answers>,
}

impl Planter {
    /// The phase, whose build has failed if the edit keeps a file from loading.
    ///
    /// Also tells whether all the files are Rust that cargo did not compile into `tests`.
    pub fn plant<'a, 'copy, 'source>(
        &mut self,
        bench: &'a mut Bench<'copy, 'source>,
        group: &'a Group,
        job: &Job,
        tests: &[Test],
    ) -> Result<(Phase<'a, 'copy, 'source>, bool)> {
        let (runner, setup, planted) = (&*group.runner, &job.leg.setup, &job.edit.planted);
        let mut phase = Phase::begin(bench, runner, DEFECT, planted.clone(), Some(tests))?;
        if phase.failure().is_some() {
            return Ok((phase, false));
        }
        let is_cargos = |file: &PathBuf| {
            file.extension().is_some_and(|it| it == "rs") && setup.runner == RunnerKind::Cargo
        };
        let mut unchecked = Vec::from_iter(planted.keys().filter(|it| planted[*it].is_some()));
        unchecked.retain(|it| !(is_cargos(it) && load::is_compiled(phase.bench.scratch, it)));
        let is_unbuilt = unchecked.len() == planted.len() && planted.keys().all(is_cargos);

        let test = &tests[0];
        for file in unchecked {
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
                let has_a_clean_form = phase.bench.scratch.source.entries.contains_key(file);
                let is_due = has_a_clean_form && !self.clean.contains_key(&key);
                if is_due {
                    let title = "Does the file load without the defect?";
                    phase = Phase::begin(phase.bench, runner, title, Planted::new(), Some(tests))?;
                    self.clean.insert(key.clone(), question.ask(phase.bench)?);
                }
                let failure = answers.new_failure(self.clean.entry(key).or_default());
                fault = failure.map(|it| format!("{named} does not load: {it}"));
                if is_due && fault.is_none() {
                    phase =
                        Phase::begin(phase.bench, runner, DEFECT, planted.clone(), Some(tests))?;
                }
            }
            let doubt = answers.doubt().filter(|_| setup.needs_a_check());
            let doubt = doubt
                .map(|it| format!("the plan needs a `build`, as {named} cannot be checked: {it}"));
            if let Some(fault) = fault.or(doubt) {
                phase.build = Build::Failed(Outcome::Unbuilt(fault));
                break;
            }
        }
        Ok((phase, is_unbuilt))
    }
}
