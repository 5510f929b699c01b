//! How each mutant fared when it was last tested, so that a run of hours can be resumed.

use std::collections::HashMap;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::mutant::{Identity, Outcome, Trial};
use crate::workspace;

/// A file with a trial on each line. Runs only append, so several can share it.
pub struct Ledger(pub PathBuf);

impl Ledger {
    pub fn record<'a>(&self, trials: impl IntoIterator<Item = &'a Trial>) -> Result<()> {
        let mut lines = String::new();
        for trial in trials {
            lines += &(serde_json::to_string(trial)? + "\n");
        }
        let file = OpenOptions::new().create(true).append(true).open(&self.0);
        file.and_then(|mut file| file.write_all(lines.as_bytes()))
            .with_context(|| format!("cannot write {}", self.0.display()))
    }

    /// The latest trial of each mutant, if it leaves nothing to do.
    pub fn settled(
        &self,
        is_listed: impl Fn(&Identity) -> bool,
    ) -> Result<HashMap<Identity, Trial>> {
        let mut latest = HashMap::new();
        if self.0.exists() {
            for line in workspace::read_text(&self.0)?.lines() {
                let trial: Trial = serde_json::from_str(line)
                    .with_context(|| format!("{} is damaged: delete it", self.0.display()))?;
                latest.insert(trial.identity.clone(), trial);
            }
        }
        latest.retain(|it, trial| (trial.outcome == Outcome::MissedMutant) == is_listed(it));
        Ok(latest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_trial_settles_a_mutant_unless_it_is_a_fault() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = Ledger(folder.path().join("ledger"));
        let settles = |outcome| {
            let trial = Trial {
                identity: Identity::default(),
                outcome,
                seconds: 1.0,
            };
            ledger.record([&trial]).unwrap();
            [false, true].map(|listed| ledger.settled(|_| listed).unwrap().len())
        };
        assert_eq!(settles(Outcome::CaughtMutant), [1, 0]);
        assert_eq!(settles(Outcome::MissedMutant), [0, 1]);
    }
}
