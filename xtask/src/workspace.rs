//! Where this project's files are, and how the jobs read and write them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand};
pub use jsontally_support::files::*;
use serde::Serialize;

use crate::process;

/// The root of this checkout.
pub fn root() -> PathBuf {
    // Cargo does not rebuild a checkout that was moved, so its word at run time comes first.
    let mut folder = env::var_os("CARGO_MANIFEST_DIR")
        .filter(|_| env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == "xtask"))
        .map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    folder.pop();
    folder
}

/// The members of the workspace in `folder`. Resolves no dependency and writes nothing.
pub fn metadata(folder: &Path) -> Result<Metadata> {
    MetadataCommand::new()
        .current_dir(folder)
        .no_deps()
        .exec()
        .with_context(|| format!("cannot read the cargo workspace in {}", folder.display()))
}

/// `path` as someone at the root of the checkout would type it.
pub fn relative(path: &Path) -> &Path {
    path.strip_prefix(root()).unwrap_or(path)
}

/// A folder for one job's own files, under cargo's target folder.
pub fn state_dir(job: &str) -> Result<PathBuf> {
    let target = metadata(&root())?.target_directory.into_std_path_buf();
    create_dir(&target.join("xtask").join(job))
}

/// `cargo`, run at the root of this checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(root());
    cargo
}

/// Builds `jsontally` or `jsontally-proof`, and returns its path.
///
/// The first verdict of `verify` waits for this, so it leaves out LibAFL and the guards' web crates.
pub fn program(name: &str) -> Result<PathBuf> {
    // With the same packages each time, the two share their dependencies, and those of xtask.
    let packages = ["xtask", "jsontally-cli", "jsontally-proof"].map(|it| ["--package", it]);
    let mut cargo = cargo();
    cargo.arg("build").args(packages.as_flattened());
    cargo.args(["--no-default-features", "--bin", name]);
    // A `jsontally` that cannot fuzz must not replace the one in target/debug.
    let (folders, own) = (metadata(&root())?, state_dir("programs")?);
    let shared = folders.build_directory.unwrap_or(folders.target_directory);
    cargo.env("CARGO_BUILD_BUILD_DIR", shared);
    process::run(cargo.arg("--target-dir").arg(&own))?;
    Ok(own.join("debug").join(name))
}

/// Writes NAME.json and NAME.md into `folder`, and with `publish` the latter into reports/ as well.
pub fn write_report(
    folder: &Path,
    name: &str,
    report: &impl Serialize,
    markdown: &str,
    publish: bool,
) -> Result<()> {
    let reports = publish.then(|| root().join("reports"));
    write_json(&folder.join(format!("{name}.json")), report)?;
    for folder in [folder].into_iter().chain(reports.as_deref()) {
        let path = folder.join(format!("{name}.md"));
        write(&path, markdown)?;
        eprintln!("report: {}", path.display());
    }
    Ok(())
}
