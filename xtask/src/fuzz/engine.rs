//! Builds the fuzz targets, with AddressSanitizer where a nightly toolchain has it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::machine::{self, Provenance};
use crate::tool::Tool;
use crate::{process, workspace};

/// How to get the sanitizer.
pub const INSTALL_NIGHTLY: &str = "rustup toolchain install nightly";

/// cargo-fuzz and the toolchain that it uses.
pub struct Engine {
    pub cargo_fuzz: Tool,
    pub asan: bool,
    rustc: String,
}

impl Engine {
    pub fn find(want_asan: bool) -> Result<Self> {
        let nightly = want_asan.then(|| machine::version(on_nightly(&mut Command::new("rustc"))));
        let nightly = nightly
            .and_then(Result::ok)
            .filter(|it| it.contains("nightly"));
        let engine = Self {
            cargo_fuzz: Tool::get("fuzz", "0.13.2")?,
            asan: nightly.is_some(),
            rustc: nightly.map_or_else(|| machine::version(&mut Command::new("rustc")), Ok)?,
        };
        let Self { rustc, asan, .. } = &engine;
        match (asan, want_asan) {
            (true, _) => eprintln!("fuzzing on Rust {rustc} with AddressSanitizer"),
            (false, false) => eprintln!("fuzzing on Rust {rustc} without a sanitizer"),
            (false, true) => eprintln!(
                "fuzzing on Rust {rustc} without a sanitizer; for ASan, {INSTALL_NIGHTLY}"
            ),
        }
        Ok(engine)
    }

    /// As cargo-fuzz names it.
    pub fn sanitizer(&self) -> &'static str {
        if self.asan { "address" } else { "none" }
    }

    pub fn provenance(&self) -> Result<Provenance> {
        let mut provenance = Provenance::of_this_run()?;
        provenance.versions.extend([
            ("cargo-fuzz".into(), self.cargo_fuzz.version.clone()),
            ("rustc for fuzzing".into(), self.rustc.clone()),
        ]);
        Ok(provenance)
    }

    /// Builds the targets of this checkout and returns the folder of their binaries.
    pub fn build(&self) -> Result<PathBuf> {
        let mut cargo_fuzz = Command::new(&self.cargo_fuzz.program);
        cargo_fuzz.current_dir(workspace::root());
        self.build_with(cargo_fuzz, &workspace::state_dir("fuzz")?)
    }

    /// [`Engine::build`] for the tree in which `cargo_fuzz` runs, with the output under `state`.
    pub fn build_with(&self, mut cargo_fuzz: Command, state: &Path) -> Result<PathBuf> {
        let (host, sanitizer) = (machine::host()?, self.sanitizer());
        let target_dir = state.join(format!("build-{sanitizer}"));
        if self.asan {
            on_nightly(&mut cargo_fuzz);
        }
        cargo_fuzz.args(["fuzz", "build", "--fuzz-dir", "fuzz", "--target", &host]);
        // Tracing comparisons takes half the time, and the dictionary already has JSON's tokens.
        cargo_fuzz.arg("--no-trace-compares");
        cargo_fuzz.args(["--sanitizer", sanitizer, "--target-dir"]);
        process::run(cargo_fuzz.arg(&target_dir).env("CARGO_INCREMENTAL", "0"))?;
        Ok(target_dir.join(host).join("release"))
    }
}

/// The targets in fuzz/Cargo.toml that are `wanted`; all of them if none is.
pub fn targets(wanted: &[String]) -> Result<Vec<String>> {
    let metadata = workspace::metadata(&workspace::root().join("fuzz"))?;
    let all = metadata
        .packages
        .iter()
        .flat_map(|package| &package.targets);
    let mut all: Vec<_> = all
        .filter(|it| it.is_bin())
        .map(|it| it.name.clone())
        .collect();
    ensure!(!all.is_empty(), "fuzz/Cargo.toml has no target");
    for name in wanted {
        ensure!(
            all.contains(name),
            "no fuzz target {name:?}; there are: {}",
            all.join(", ")
        );
    }
    all.retain(|name| wanted.is_empty() || wanted.contains(name));
    Ok(all)
}

fn on_nightly(command: &mut Command) -> &mut Command {
    command
        .env("RUSTUP_TOOLCHAIN", "nightly")
        .env("RUSTUP_AUTO_INSTALL", "0")
}
