//! Reads, writes and locks files, with errors that name them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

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
    create_dir(path.parent().context("a file has a folder")?)?;
    crate::replace_file(path, contents.as_ref())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// [`write()`] for indented JSON.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, serde_json::to_string_pretty(value)? + "\n")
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
