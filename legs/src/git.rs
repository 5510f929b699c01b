//! Asks git.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub struct Git {
    folder: PathBuf,
    is_apart: bool,
}

impl Git {
    /// In the user's repository.
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            is_apart: false,
        }
    }

    /// In a folder of ours, with no repository around it and none of the user's settings.
    pub fn apart(folder: &Path) -> Self {
        Self {
            is_apart: true,
            ..Self::at(folder)
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        if self.is_apart {
            git.env_clear()
                .envs(std::env::var_os("PATH").map(|it| ("PATH", it)))
                .envs(
                    self.folder
                        .parent()
                        .map(|it| ("GIT_CEILING_DIRECTORIES", it)),
                )
                .env("GIT_CONFIG_NOSYSTEM", "1");
        }
        git.current_dir(&self.folder).args(arguments);
        git
    }

    /// The output of a command that has to succeed.
    pub fn read(git: &mut Command) -> Result<Vec<u8>> {
        let output = git.stdin(Stdio::null()).output();
        let output = output.context("cannot start git")?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "git: {}", said.trim());
        Ok(output.stdout)
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        Self::read(&mut self.command(arguments))
    }

    /// The output as text, without its last line end.
    pub fn line(&self, arguments: &[&str]) -> Result<String> {
        let output = self.run(arguments)?;
        Ok(String::from_utf8_lossy(&output)
            .trim_end_matches('\n')
            .into())
    }

    /// The hash of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let commit = format!("{revision}^{{commit}}");
        self.line(&["rev-parse", "--verify", "--end-of-options", &commit])
    }
}
