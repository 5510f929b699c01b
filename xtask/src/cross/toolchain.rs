//! Builds the probe for each machine, and finds the programs that run it.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{machine, process, workspace};

const AARCH64: &str = "aarch64-unknown-linux-gnu";
const X86_64: &str = "x86_64-unknown-linux-gnu";
const WASM32: &str = "wasm32-unknown-unknown";

/// What has to be installed before a part can run.
#[derive(Debug)]
pub struct Missing(pub String);

impl std::fmt::Display for Missing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Missing {}

/// The probe, built, and the words that start it.
pub struct Probe(Command);

impl Probe {
    pub fn host() -> Result<Self> {
        let probe = Build::new(&machine::host()?)?.program()?;
        Ok(Self(Command::new(probe)))
    }

    pub fn aarch64() -> Result<Self> {
        let mut build = Build::new(AARCH64)?;
        let linker = program(
            "aarch64-linux-gnu-gcc",
            "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross",
        )?;
        let mut qemu = program("qemu-aarch64", "qemu-user")?;
        // Linked statically, the probe needs no folder of aarch64 libraries.
        build
            .cargo
            .env("RUSTFLAGS", "-C target-feature=+crt-static");
        build.cargo.env(
            "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER",
            linker.get_program(),
        );
        qemu.arg(build.program()?);
        Ok(Self(qemu))
    }

    pub fn wasm32() -> Result<Self> {
        let mut build = Build::new(WASM32)?;
        let mut node = program("node", "Node.js")?;
        build.cargo.env("RUSTFLAGS", "-C target-feature=+simd128");
        node.arg(workspace::root().join("cross/run.mjs"))
            .arg(build.wasm_module()?);
        Ok(Self(node))
    }

    /// With a software model in place of the AVX-512 instructions, for any x86-64 CPU.
    pub fn avx512_model() -> Result<Self> {
        if ARCH != "x86_64" {
            return Err(Missing("the model of AVX-512 needs an x86-64 machine".into()).into());
        }
        let mut build = Build::in_folder(&machine::host()?, "avx512-model")?;
        build.cargo.env("RUSTFLAGS", "--cfg avx512_model");
        Ok(Self(Command::new(build.program()?)))
    }

    /// On an x86-64 `cpu` as QEMU names it.
    pub fn x86(cpu: &str) -> Result<Self> {
        let build = Build::new(X86_64)?;
        let mut qemu = program("qemu-x86_64", "qemu-user")?;
        qemu.args(["-cpu", cpu]).arg(build.program()?);
        Ok(Self(qemu))
    }

    /// What it prints for `job`, which takes `arguments` and then a file.
    pub fn run(&self, job: &str, arguments: &[&str], file: &Path) -> Result<String> {
        let mut command = Command::new(self.0.get_program());
        command.args(self.0.get_args()).arg(job);
        process::read(command.args(arguments).arg(file))
    }
}

/// `jsontally-proof`, which makes the inputs for the probe, to be run at the root of the checkout.
pub fn proof_program() -> Result<Command> {
    let mut command = Command::new(workspace::program("jsontally-proof")?);
    command.current_dir(workspace::root());
    Ok(command)
}

/// `program` from PATH, which comes with `package`.
fn program(program: &str, package: &str) -> Result<Command, Missing> {
    let path = which::which(program)
        .map_err(|_| Missing(format!("no {program} on PATH; install {package}")))?;
    Ok(Command::new(path))
}

/// A release build of the probe for one target, by the first toolchain on PATH that has it.
struct Build {
    cargo: Command,
    products: PathBuf,
}

impl Build {
    fn new(target: &str) -> Result<Self> {
        Self::in_folder(target, target)
    }

    fn in_folder(target: &str, folder: &str) -> Result<Self> {
        let has_target = |rustc: &PathBuf| {
            let mut query = Command::new(rustc);
            let folder =
                process::read(query.args(["--print", "target-libdir", "--target", target]));
            folder.is_ok_and(|folder| Path::new(folder.trim()).is_dir())
        };
        let rustc = which::which_all("rustc")?.find(has_target);
        let rustc = rustc.ok_or(Missing(format!(
            "no Rust on PATH has the target; run `rustup target add {target}`"
        )))?;

        // Cargo locks the folder, so `cross` and `prove` can share it even when they run at once.
        let target_dir = workspace::state_dir("probe")?.join(folder);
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

    fn program(mut self) -> Result<PathBuf> {
        process::run(self.cargo.args(["--bin", "probe-cli"]))?;
        Ok(self.products.join("probe-cli"))
    }

    fn wasm_module(mut self) -> Result<PathBuf> {
        process::run(self.cargo.args(["--lib", "--crate-type", "cdylib"]))?;
        Ok(self.products.join("probe.wasm"))
    }
}
