//! Cargo plug-ins, installed under the target folder when the machine lacks them.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{machine, process, workspace};

/// A cargo plug-in that is ready to run as `PROGRAM NAME ...`.
pub struct Tool {
    pub program: PathBuf,
    pub version: String,
}

impl Tool {
    /// `cargo-NAME` from PATH, or else our own installation of the version `tested`.
    pub fn get(name: &str, tested: &str) -> Result<Self> {
        let package = format!("cargo-{name}");
        let home = workspace::state_dir("tools")?;
        let own = home.join("bin").join(&package);
        let probe = |program: PathBuf| {
            let version = machine::version(Command::new(&program).arg(name))?;
            Ok(Self { program, version })
        };
        if let Ok(tool) = probe(package.clone().into()).or_else(|_| probe(own.clone())) {
            return Ok(tool);
        }
        eprintln!("installing {package} in {}", home.display());
        let mut cargo = workspace::cargo();
        // The tool only starts other programs, so an optimised build would be wasted.
        cargo.args([
            "install",
            &package,
            "--version",
            tested,
            "--locked",
            "--debug",
            "--root",
        ]);
        process::run(cargo.arg(&home))?;
        probe(own)
    }
}
