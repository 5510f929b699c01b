//! Finds the programs that other targets need, and builds the probe with them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{process, workspace};

/// What has to be installed before a part can run.
#[derive(Debug)]
pub struct Missing(pub String);

impl std::fmt::Display for Missing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Missing {}

/// `program` from PATH, which comes with `package`.
pub fn program(program: &str, package: &str) -> Result<Command, Missing> {
    let path = which::which(program)
        .map_err(|_| Missing(format!("no {program} on PATH; install {package}")))?;
    Ok(Command::new(path))
}

/// A release build of the probe for one target, by the first toolchain on PATH that has it.
pub struct Build {
    pub cargo: Command,
    products: PathBuf,
}

impl Build {
    pub fn new(target: &str, state: &Path) -> Result<Self> {
        let has_target = |rustc: &PathBuf| {
            let mut query = Command::new(rustc);
            let folder =
                process::read(query.args(["--print", "target-libdir", "--target", target]));
            folder.is_ok_and(|folder| Path::new(folder.trim()).is_dir())
        };
        let rustc = which::which_all("rustc")?.find(has_target);
        let rustc = rustc.ok_or(Missing(format!(
            "no toolchain on PATH has it; run `rustup target add {target}`"
        )))?;

        let target_dir = state.join(target);
        let mut cargo = Command::new(rustc.with_file_name("cargo"));
        cargo
            .current_dir(workspace::root().join("cross"))
            .env("RUSTC", rustc);
        cargo
            .args([
                "rustc",
                "--release",
                "--locked",
                "--target",
                target,
                "--target-dir",
            ])
            .arg(&target_dir);
        let products = target_dir.join(target).join("release");
        Ok(Self { cargo, products })
    }

    pub fn program(mut self) -> Result<PathBuf> {
        process::run(self.cargo.args(["--bin", "probe-cli"]))?;
        Ok(self.products.join("probe-cli"))
    }

    pub fn wasm_module(mut self) -> Result<PathBuf> {
        process::run(self.cargo.args(["--lib", "--crate-type", "cdylib"]))?;
        Ok(self.products.join("probe.wasm"))
    }
}
