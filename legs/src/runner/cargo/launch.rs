//! Starts a test binary as cargo would. Cargo's own start can cost a hundred times a test's run.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::support::exit::Exit;
use crate::support::text;

/// The harmless argument with which cargo starts a test, should the project have a `runner` of its own.
const LIST: &str = "--list";

/// How cargo starts one test binary. It may hold secrets, so it is neither logged nor stored.
#[derive(Clone, Deserialize, Serialize)]
#[serde(tag = "reason")]
pub struct Launch {
    pub program: PathBuf,
    arguments: Vec<OsString>,
    folder: PathBuf,
    variables: Vec<(OsString, OsString)>,
}

impl Launch {
    /// Makes `cargo test` start `recorder` in the place of each test, unless the project has a `runner`.
    ///
    /// Cargo prefers a runner for the target's name to this one, and refuses to choose between it
    /// and another for a `cfg`. Either way nothing is recorded.
    pub fn ask(cargo: &mut Command, recorder: &Path) -> Result<()> {
        let runner = serde_json::to_string(&[recorder])?;
        cargo.arg(format!("--config=target.'cfg(not(legs))'.runner={runner}"));
        cargo.args(["--", LIST]);
        Ok(())
    }

    /// The recorder, which prints the launch among cargo's messages.
    pub fn record(mut words: Vec<OsString>) -> Result<Exit> {
        words.pop_if(|it| it == LIST);
        let (program, arguments) = words.split_first().context("no test is named")?;
        text::print(serde_json::to_string(&Self {
            program: program.into(),
            arguments: arguments.into(),
            folder: env::current_dir()?,
            variables: env::vars_os().collect(),
        })?)?;
        Ok(Exit::Held)
    }

    pub fn all_in(messages: &str) -> Vec<Self> {
        let lines = messages.lines().map(serde_json::from_str);
        lines.flatten().collect()
    }

    pub fn command(&self, arguments: &[String]) -> Command {
        let mut test = Command::new(&self.program);
        test.args(&self.arguments).args(arguments);
        test.current_dir(&self.folder).env_clear();
        test.envs(self.variables.iter().cloned());
        test
    }
}
