//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Replaces the file at `path` in one step and keeps its permissions. A failure leaves the old one as it was.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // tempfile's own files are for their owner alone, whatever the umask.
    let mut partial = tempfile::Builder::new()
        .prefix(".partial-")
        .make_in(path.parent().unwrap_or(path), |it| File::create_new(it))?;
    partial.as_file_mut().write_all(bytes)?;
    if let Ok(old) = fs::metadata(path) {
        partial.as_file().set_permissions(old.permissions())?;
    }
    Ok(partial.persist(path).map(drop)?)
}
