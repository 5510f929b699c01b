//! Saves a failure as a finding, and says how to replay it.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsontally_oracles::laws::Effort;
use jsontally_oracles::{
    Bytes, Finding, Law, OracleInfo, Panel, RustOracle, Selection, Violation, keep_input,
};
use jsontally_theorems::{Claim, Model, completed};

pub struct Findings {
    folder: PathBuf,
    /// This program, as a shell word.
    program: String,
}

impl Findings {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self {
            folder: folder.into(),
            program: word(&env::current_exe()?.to_string_lossy())?,
        })
    }

    /// Finds a witness that `repro` can call: a real decoder, another back end or the written rule;
    /// and if all of those agree with the scanner, the model itself.
    pub fn counterexample(&self, claim: &Claim, input: &[u8]) -> Result<String> {
        // A decoder may need the whole document, and a limit shows only the greatest depth.
        let deeper = [input, &b"[".repeat(input.len() + 1)].concat();
        let inputs = [input.to_vec(), completed(claim.model, input), deeper].map(Bytes::from);
        let mut selection = Selection {
            oracles: RustOracle::counting()
                .map(|it| it.info.name.clone())
                .collect(),
            ..Selection::default()
        };
        if let Some(replay) = self.first_broken(&selection, &inputs, |it| it.law != Law::Crash)? {
            return Ok(replay);
        }
        let command = format!("{} oracle {}", self.program, claim.model.name);
        selection.dialect = Some(claim.dialect);
        selection.oracles = vec!["cmd".into()];
        selection.oracle_commands = vec![command.clone()];
        Ok(match self.first_broken(&selection, &inputs, is_unsound)? {
            Some(replay) => format!(
                "only the model builds more; {replay} --oracle-cmd {}",
                word(&command)?
            ),
            None => format!(
                "it breaks no law that `jsontally repro` knows, and is kept in {}",
                keep_input(input, &self.folder)?.display()
            ),
        })
    }

    /// Puts `model` on trial as a counter, for which `oracle` builds too much from `input`.
    pub fn weak_model(&self, oracle: &OracleInfo, model: &Model, input: &[u8]) -> Result<String> {
        let command = format!("{} subject {}", self.program, model.name);
        let selection = Selection {
            dialect: Some(oracle.dialect),
            oracles: vec![oracle.name.clone()],
            subject: Some(command.clone()),
            ..Selection::default()
        };
        let replay = self.first_broken(&selection, &[input.into()], is_unsound)?;
        let replay = replay.with_context(|| format!("{} changed its answer", oracle.name))?;
        Ok(format!("{replay} --subject {}", word(&command)?))
    }

    pub fn save(&self, panel: &mut Panel, violation: &Violation, input: &Bytes) -> Result<String> {
        let path = match Finding::of_violation(panel, violation, input)? {
            Some(finding) => finding.save(&self.folder)?,
            None => keep_input(input, &self.folder)?,
        };
        Ok(format!(
            "jsontally repro {}",
            word(&path.to_string_lossy())?
        ))
    }

    fn first_broken(
        &self,
        selection: &Selection,
        inputs: &[Bytes],
        is_meant: fn(&Violation) -> bool,
    ) -> Result<Option<String>> {
        let mut panel = Panel::assemble(selection)?;
        for (input, (_, judgement)) in inputs.iter().zip(panel.judge(inputs, Effort::Full)?) {
            if let Some(violation) = judgement.violations.into_iter().find(is_meant) {
                return self.save(&mut panel, &violation, input).map(Some);
            }
        }
        Ok(None)
    }
}

fn is_unsound(violation: &Violation) -> bool {
    violation.law == Law::Sound
}

fn word(text: &str) -> Result<String> {
    Ok(shlex::try_quote(text)?.into())
}
