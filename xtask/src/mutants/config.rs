//! Which tests judge which files, and the mutants that no test can kill.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::mutant::{Identity, Mutant, Outcome, Trial};
use crate::workspace;

pub const PATH: &str = "xtask/mutants.toml";
/// A folder of [`List`]s.
pub const EQUIVALENTS: &str = "xtask/equivalents";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// That of each pass which names none.
    package: String,
    #[serde(rename = "pass")]
    pub passes: Vec<Pass>,
    #[serde(skip)]
    pub equivalent: Vec<Equivalent>,
}

/// The equivalent mutants of one part of the project.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct List {
    #[serde(default)]
    equivalent: Vec<Equivalent>,
    #[serde(default)]
    alike: Vec<Alike>,
}

/// Equivalent mutants that share their reason.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Alike {
    reason: String,
    /// Each mutant and its code, by file.
    files: BTreeMap<PathBuf, Vec<[String; 2]>>,
}

/// Files that are mutated and tested together.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    pub name: String,
    package: Option<String>,
    /// Files and folders. A file belongs to the first pass that holds it.
    pub paths: Vec<PathBuf>,
    /// Arguments of `cargo test` that choose features and test targets.
    #[serde(default)]
    pub cargo: Vec<String>,
    /// Arguments for a quicker first trial. What survives it, unless it is listed as equivalent,
    /// is tried again with `cargo`.
    #[serde(default)]
    pub quick: Vec<String>,
    /// Only the tests whose names hold one of these run. Without any, all do.
    #[serde(default)]
    pub tests: Vec<String>,
    /// As in a leg.
    #[serde(default)]
    pub needs: Vec<String>,
}

/// A mutant that behaves as the original does.
#[derive(Clone, Deserialize, Serialize)]
pub struct Equivalent {
    #[serde(flatten)]
    pub identity: Identity,
    pub reason: String,
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&workspace::read_text(path)?)
        .with_context(|| format!("{} is not valid", path.display()))
}

impl Config {
    pub fn load(root: &Path) -> Result<Self> {
        let mut config: Self = read(&root.join(PATH))?;
        let mut alike = Vec::new();
        for path in workspace::list(&root.join(EQUIVALENTS))? {
            let list: List = read(&path)?;
            config.equivalent.extend(list.equivalent);
            alike.extend(list.alike);
        }
        for Alike { reason, files } in alike {
            for (file, mutants) in files {
                let entry = |[mutant, code]: [String; 2]| Equivalent {
                    identity: Identity {
                        file: file.clone(),
                        mutant,
                        code,
                    },
                    reason: reason.clone(),
                };
                config.equivalent.extend(mutants.into_iter().map(entry));
            }
        }
        for Equivalent { identity, reason } in &config.equivalent {
            ensure!(
                !reason.trim().is_empty(),
                "{EQUIVALENTS} gives no reason for {identity}"
            );
        }
        Ok(config)
    }

    pub fn package_of<'a>(&'a self, pass: &'a Pass) -> &'a str {
        pass.package.as_ref().unwrap_or(&self.package)
    }

    /// The pass that tests `mutant`. A file that no pass holds is not mutated.
    pub fn pass_of(&self, mutant: &Mutant) -> Option<&Pass> {
        let holds = |pass: &&Pass| pass.paths.iter().any(|it| mutant.file.starts_with(it));
        self.passes.iter().find(holds)
    }

    /// Those of `mutants` that `pass` tests.
    pub fn share<'a>(&self, pass: &Pass, mutants: &'a [Mutant]) -> Vec<&'a Mutant> {
        let is_its = |it: &&Mutant| self.pass_of(it).is_some_and(|it| it.name == pass.name);
        mutants.iter().filter(is_its).collect()
    }

    pub fn reason(&self, identity: &Identity) -> Option<&str> {
        let entry = self.equivalent.iter().find(|it| it.identity == *identity)?;
        Some(&entry.reason)
    }

    /// Whether the mutant is neither noticed nor listed.
    pub fn is_survivor(&self, trial: &Trial) -> bool {
        trial.outcome == Outcome::MissedMutant && self.reason(&trial.identity).is_none()
    }
}
