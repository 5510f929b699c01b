//! What a report says about the run that made it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::{process, text};

/// The command, hardware and versions behind a report's figures.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Provenance {
    /// As it would be typed.
    pub command: String,
    /// In one line.
    pub hardware: String,
    /// By the name of the tool.
    pub versions: BTreeMap<String, String>,
}

impl Provenance {
    /// With the version of rustc.
    pub fn of_this_run() -> Result<Self> {
        let mut provenance = Self::without_tools();
        let rustc = version(&mut Command::new("rustc"))?;
        provenance.versions.insert("rustc".into(), rustc);
        Ok(provenance)
    }

    /// For a run that may have no Rust toolchain.
    pub fn without_tools() -> Self {
        let mut words = std::env::args_os();
        let program = PathBuf::from(words.next().unwrap_or_default());
        let program = program.file_name().unwrap_or_default().display();
        let program = program.to_string().replace("xtask", "cargo xtask");
        Self {
            command: format!("{program} {}", text::shell_words(words)),
            hardware: hardware(),
            versions: BTreeMap::from([("jsontally".into(), env!("CARGO_PKG_VERSION").into())]),
        }
    }

    /// A list for the head of a Markdown report.
    pub fn markdown(&self) -> String {
        let versions = self.versions.iter();
        let versions: Vec<_> = versions.map(|(name, it)| format!("{name} {it}")).collect();
        let [command, hardware, versions] =
            [&self.command, &self.hardware, &versions.join("; ")].map(|it| text::markdown(it));
        format!("- Command: {command}\n- Hardware: {hardware}\n- Versions: {versions}\n")
    }
}

/// What `tool --version` prints after the tool's name.
pub fn version(tool: &mut Command) -> Result<String> {
    let printed = process::read(tool.arg("--version"))?;
    let line = printed.lines().next().unwrap_or_default();
    Ok(line.split_once(' ').map_or(line, |(_, rest)| rest).into())
}

/// The target that rustc builds for by default.
pub fn host() -> Result<String> {
    let printed = process::read(Command::new("rustc").args(["--print", "host-tuple"]))?;
    Ok(printed.trim().into())
}

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The processor, cores, memory and system in one line.
fn hardware() -> String {
    let system = System::new_with_specifics(
        RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let cpu = system.cpus().first().map_or("", |cpu| cpu.brand().trim());
    let memory = system.total_memory() as f64 / f64::from(1 << 30);
    let (arch, os) = (std::env::consts::ARCH, std::env::consts::OS);
    format!("{cpu}, {} cores, {memory:.0} GiB, {arch} {os}", cores())
}
