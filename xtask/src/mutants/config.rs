//! xtask/mutants.toml: which tests judge which files, and the mutants that no test can kill.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::mutant::Identity;
use crate::workspace;

pub const PATH: &str = "xtask/mutants.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub package: String,
    #[serde(rename = "pass")]
    pub passes: Vec<Pass>,
    #[serde(default)]
    pub equivalent: Vec<Equivalent>,
}

/// Files that are mutated and tested together.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    pub name: String,
    /// Files and folders. A file belongs to the first pass that holds it.
    paths: Vec<PathBuf>,
    /// Arguments of `cargo test` that choose features and test targets.
    #[serde(default)]
    pub cargo: Vec<String>,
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

impl Config {
    pub fn load(root: &Path) -> Result<Self> {
        let config: Self = toml::from_str(&workspace::read_text(&root.join(PATH))?)
            .with_context(|| format!("{PATH} is not valid"))?;
        for Equivalent { identity, reason } in &config.equivalent {
            ensure!(
                !reason.trim().is_empty(),
                "{PATH} gives no reason for {identity}"
            );
        }
        Ok(config)
    }

    /// The name of the pass that tests `file`.
    pub fn pass_of(&self, file: &Path) -> Result<&str> {
        let holds = |pass: &&Pass| pass.paths.iter().any(|path| file.starts_with(path));
        let pass = self.passes.iter().find(holds);
        Ok(&pass
            .with_context(|| format!("no pass of {PATH} holds {}", file.display()))?
            .name)
    }

    pub fn reason(&self, identity: &Identity) -> Option<&str> {
        let entry = self.equivalent.iter().find(|it| it.identity == *identity)?;
        Some(&entry.reason)
    }
}
