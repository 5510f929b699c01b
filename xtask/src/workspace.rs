//! Where this project's files are, and how the jobs read and write them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand};
use serde::Serialize;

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

/// Creates a folder with its parents and returns its canonical path.
pub fn create_dir(folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder)
        .and_then(|()| folder.canonicalize())
        .with_context(|| format!("cannot create the folder {}", folder.display()))
}

/// Removes a folder if it is there.
pub fn remove_dir(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

/// Reads a UTF-8 file that an editor may have given a byte-order mark or CRLF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(plain_text(&text))
}

/// `text` without a byte-order mark and with LF line ends.
pub fn plain_text(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Replaces a file in one step, so that a killed job leaves the old or the new one.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = create_dir(path.parent().context("a file has a folder")?)?;
    let partial = folder.join(format!(".partial-{}", std::process::id()));
    fs::write(&partial, contents)
        .and_then(|()| fs::rename(&partial, path))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// [`write`] for indented JSON.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, serde_json::to_string_pretty(value)? + "\n")
}

/// Writes NAME.json and NAME.md into `folder`, and with `publish` into reports/ as well.
pub fn write_report(
    folder: &Path,
    name: &str,
    report: &impl Serialize,
    markdown: &str,
    publish: bool,
) -> Result<()> {
    let reports = publish.then(|| root().join("reports"));
    for folder in [folder].into_iter().chain(reports.as_deref()) {
        write_json(&folder.join(format!("{name}.json")), report)?;
        let path = folder.join(format!("{name}.md"));
        write(&path, markdown)?;
        eprintln!("report: {}", path.display());
    }
    Ok(())
}

/// The paths in a folder, sorted.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .with_context(|| format!("cannot list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// Takes the lock in the file `path`, or returns `None` if another run holds it.
///
/// The system releases it when the process ends, however it ends.
pub fn try_lock(path: &Path) -> Result<Option<fs::File>> {
    let context = || format!("cannot lock {}", path.display());
    let file = fs::File::create(path).with_context(context)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(error)) => Err(error).with_context(context),
    }
}

/// Claims the first numbered subfolder of `parent` that no other run is using.
pub fn claim_slot(parent: &Path) -> Result<(PathBuf, fs::File)> {
    let mut number = 1;
    loop {
        let slot = create_dir(&parent.join(number.to_string()))?;
        if let Some(lock) = try_lock(&slot.join("lock"))? {
            return Ok((slot, lock));
        }
        number += 1;
    }
}
