//! The tally of a run of cargo-mutants, held against the list of equivalent mutants.

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::Value;

use super::config::{self, Equivalent};
use super::mutant::{Identity, Outcome, Trial};
use crate::machine::Provenance;
use crate::text;

#[derive(Serialize)]
pub struct Report {
    pub format: u32,
    #[serde(flatten)]
    pub provenance: Provenance,
    pub passes: Vec<Tally>,
    /// Entries of the list that match no mutant.
    pub stale: Vec<Identity>,
}

/// What became of the mutants of one pass.
#[derive(Default, Serialize)]
pub struct Tally {
    pub name: String,
    /// All its mutants, tested in this run or not.
    pub mutants: usize,
    /// Why this machine cannot test them.
    pub skipped: Option<String>,
    /// The verdicts that come from earlier runs.
    pub resumed: usize,
    seconds: f64,
    killed: usize,
    hung: usize,
    unviable: usize,
    equivalent: Vec<Equivalent>,
    /// With their line numbers.
    survivors: Vec<(usize, Identity)>,
    /// Listed as equivalent, yet a test tells them from the original.
    not_equivalent: Vec<Identity>,
}

impl Tally {
    /// Counts a mutant. `reason` is given if it is listed as equivalent.
    pub fn add(&mut self, line: usize, trial: Trial, reason: Option<&str>) -> Result<()> {
        let Trial {
            identity,
            outcome,
            seconds,
        } = trial;
        self.seconds += seconds;
        match (outcome, reason.map(String::from)) {
            (Outcome::MissedMutant, Some(reason)) => {
                self.equivalent.push(Equivalent { identity, reason })
            }
            (Outcome::MissedMutant, None) => self.survivors.push((line, identity)),
            (Outcome::CaughtMutant | Outcome::Timeout, Some(_)) => {
                self.not_equivalent.push(identity)
            }
            (Outcome::CaughtMutant, None) => self.killed += 1,
            (Outcome::Timeout, None) => self.hung += 1,
            (Outcome::Unviable, _) => self.unviable += 1,
            (Outcome::Success | Outcome::Failure, _) => {
                bail!("cargo-mutants did not test {identity}")
            }
        }
        Ok(())
    }

    pub fn tested(&self) -> usize {
        let listed = self.equivalent.len() + self.not_equivalent.len();
        self.killed + self.hung + self.unviable + self.survivors.len() + listed
    }
}

impl Report {
    /// What someone has to act on, each in a line.
    pub fn faults(&self) -> Vec<String> {
        let survivors = self
            .survivors()
            .map(|(line, it)| format!("survived, on line {line}: {it}"));
        let wrong = self.passes.iter().flat_map(|pass| &pass.not_equivalent);
        let wrong = wrong.map(|it| format!("listed as equivalent, but killed: {it}"));
        let stale = self
            .stale
            .iter()
            .map(|it| format!("listed as equivalent, but gone: {it}"));
        survivors.chain(wrong).chain(stale).collect()
    }

    /// An entry for each survivor, which is valid once it has a reason.
    pub fn entries_to_paste(&self) -> String {
        let entry = |(_, Identity { file, mutant, code }): &(usize, Identity)| {
            // A JSON string is a TOML string.
            let [file, mutant, code] = [&*file.to_string_lossy(), mutant, code].map(Value::from);
            format!(
                "[[equivalent]]\nfile = {file}\nmutant = {mutant}\ncode = {code}\nreason = \"\"\n\n"
            )
        };
        self.survivors().map(entry).collect()
    }

    pub fn markdown(&self) -> String {
        let head = [
            "pass",
            "mutants",
            "killed",
            "hung",
            "do not build",
            "equivalent",
            "survived",
            "not run",
            "from earlier runs",
            "seconds",
        ];
        let rows = self.passes.iter().map(|it| {
            let why = it.skipped.as_ref().map(|why| format!(": {why}"));
            [
                it.name.clone(),
                it.mutants.to_string(),
                (it.killed + it.not_equivalent.len()).to_string(),
                it.hung.to_string(),
                it.unviable.to_string(),
                it.equivalent.len().to_string(),
                it.survivors.len().to_string(),
                format!("{}{}", it.mutants - it.tested(), why.unwrap_or_default()),
                it.resumed.to_string(),
                format!("{:.0}", it.seconds),
            ]
        });
        let mut page = format!(
            "## Mutants\n\n{}\n{}\nA mutant that hung made a test run past its time limit. \
             {} gives the reason for each equivalent one.\n",
            self.provenance.markdown(),
            text::markdown_table(head, rows),
            config::EQUIVALENTS,
        );
        let faults = self.faults();
        if !faults.is_empty() {
            page += "\n";
            page.extend(
                faults
                    .iter()
                    .map(|it| format!("- {}\n", text::markdown(it))),
            );
        }
        page
    }

    fn survivors(&self) -> impl Iterator<Item = &(usize, Identity)> {
        self.passes.iter().flat_map(|pass| &pass.survivors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(outcome: Outcome, reason: Option<&str>) -> Report {
        let identity = Identity {
            file: "a.rs".into(),
            mutant: "replace | with ^ in f".into(),
            code: r#"b'\\' »| b'"'"#.into(),
        };
        let mut tally = Tally {
            mutants: 1,
            ..Tally::default()
        };
        let trial = Trial {
            identity,
            outcome,
            seconds: 1.0,
        };
        tally.add(7, trial, reason).unwrap();
        Report {
            format: 1,
            provenance: Provenance::default(),
            passes: vec![tally],
            stale: Vec::new(),
        }
    }

    #[test]
    fn only_a_listed_mutant_may_survive_and_it_must() {
        let faults = |outcome, reason| report(outcome, reason).faults().len();
        assert_eq!(faults(Outcome::CaughtMutant, None), 0);
        assert_eq!(faults(Outcome::MissedMutant, Some("disjoint bits")), 0);
        assert_eq!(faults(Outcome::MissedMutant, None), 1);
        assert_eq!(faults(Outcome::CaughtMutant, Some("disjoint bits")), 1);
    }

    #[test]
    fn a_pasted_entry_names_the_survivor() {
        let report = report(Outcome::MissedMutant, None);
        let pasted = report.entries_to_paste().replace("[[equivalent]]", "");
        let entry: Equivalent = toml::from_str(&pasted).unwrap();
        assert_eq!(entry.identity, report.passes[0].survivors[0].1);
    }
}
