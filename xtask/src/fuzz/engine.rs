//! Builds the fuzz targets, with AddressSanitizer where a nightly toolchain has it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::machine::{self, Provenance};
use crate::{process, workspace};

/// How to get the sanitizer.
pub const INSTALL_NIGHTLY: &str = "rustup toolchain install nightly";

/// What `cargo fuzz build` passes, less three kinds of tracing. That of comparisons takes half the
/// time, and the dictionary already has JSON's tokens. That of indirect calls is not used, and that
/// of the stack's depth depends on addresses, so that no run would repeat.
const INSTRUMENTATION: &str = "--cfg=fuzzing -Cdebug-assertions -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=3 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-simplifycfg-branch-fold-threshold=0";

/// Each access is checked by a call. An inline check has branches, which the fuzzer would take for
/// the program's own.
const SANITIZER: &str =
    "-Zsanitizer=address -Cllvm-args=-asan-instrumentation-with-call-threshold=0";

/// A profile of fuzz/Cargo.toml.
#[derive(Clone, Copy, Default)]
pub enum Profile {
    #[default]
    Release,
    Quick,
}

/// The toolchain that builds the targets.
pub struct Engine {
    pub asan: bool,
    rustc: String,
    host: String,
}

impl Engine {
    pub fn find(want_asan: bool) -> Result<Self> {
        let nightly = want_asan.then(|| machine::version(on_nightly(&mut Command::new("rustc"))));
        let nightly = nightly
            .and_then(Result::ok)
            .filter(|it| it.contains("nightly"));
        Ok(Self {
            asan: nightly.is_some(),
            rustc: nightly.map_or_else(|| machine::version(&mut Command::new("rustc")), Ok)?,
            host: machine::host()?,
        })
    }

    /// [`Engine::find`], which also says what it found.
    pub fn announce(want_asan: bool) -> Result<Self> {
        let engine = Self::find(want_asan)?;
        let sanitizer = match (engine.asan, want_asan) {
            (true, _) => "with AddressSanitizer".into(),
            (false, false) => "without a sanitizer".into(),
            (false, true) => format!("without a sanitizer; for ASan, {INSTALL_NIGHTLY}"),
        };
        eprintln!("fuzzing on Rust {} {sanitizer}", engine.rustc);
        Ok(engine)
    }

    /// As cargo-fuzz names it.
    pub fn sanitizer(&self) -> &'static str {
        if self.asan { "address" } else { "none" }
    }

    pub fn provenance(&self) -> Result<Provenance> {
        let mut provenance = Provenance::of_this_run()?;
        let versions = &mut provenance.versions;
        versions.insert("rustc for fuzzing".into(), self.rustc.clone());
        Ok(provenance)
    }

    /// Builds the targets of this checkout and returns the folder of their binaries.
    pub fn build(&self, profile: Profile) -> Result<PathBuf> {
        let (mut cargo, state) = (workspace::cargo(), workspace::state_dir("fuzz")?);
        let binaries = self.prepare(&mut cargo, &state, profile, "");
        process::run(&mut cargo).map(|()| binaries)
    }

    /// Makes `cargo` build the targets of the tree that it runs in, with the output under `state`
    /// and `more_flags` for rustc. Returns the folder that will hold their binaries.
    pub fn prepare(
        &self,
        cargo: &mut Command,
        state: &Path,
        profile: Profile,
        more_flags: &str,
    ) -> PathBuf {
        let target_dir = state.join(format!("build-{}", self.sanitizer()));
        let mut flags = format!("{INSTRUMENTATION} {more_flags}");
        if self.asan {
            on_nightly(cargo);
            flags = format!("{flags} {SANITIZER}");
            // libFuzzer's C++ would inherit the sanitizer from RUSTFLAGS, and spend its time checking itself.
            let users = std::env::var("CXXFLAGS").unwrap_or_default();
            cargo.env("CXXFLAGS", format!("-fno-sanitize=address {users}"));
        }
        if let Ok(users) = std::env::var("RUSTFLAGS") {
            flags = format!("{flags} {users}");
        }
        let profile = match profile {
            Profile::Release => "release",
            Profile::Quick => "quick",
        };
        cargo.args([
            "build",
            "--manifest-path=fuzz/Cargo.toml",
            "--profile",
            profile,
        ]);
        // With a target named, the flags do not reach build scripts.
        cargo.args(["--target", &self.host]).env("RUSTFLAGS", flags);
        cargo.arg("--target-dir").arg(&target_dir);
        target_dir.join(&self.host).join(profile)
    }
}

fn on_nightly(command: &mut Command) -> &mut Command {
    command
        .env("RUSTUP_TOOLCHAIN", "nightly")
        .env("RUSTUP_AUTO_INSTALL", "0")
}
