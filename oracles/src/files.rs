//! Files that are written whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::Error;

/// Replaces the file at `path` in one step, so that a failure leaves the old one as it was.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes).map_err(|cause| cannot_write(path, &cause))
}

/// Whether `path` is a pipe, a device or an open file such as /dev/stdout, and has to stay that.
pub fn is_stream(path: &Path) -> bool {
    let is_open_file = path.is_symlink() && (path.starts_with("/dev") || path.starts_with("/proc"));
    is_open_file || path.exists() && !path.is_file()
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return fs::File::options()
            .append(true)
            .open(path)?
            .write_all(bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    jsontally_support::replace_file(&path, bytes)
}

/// [`write_whole`] into a folder that may not be there yet.
pub(crate) fn write_in(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
    let path = folder.join(name);
    fs::create_dir_all(folder).map_err(|cause| cannot_write(&path, &cause))?;
    write_whole(&path, bytes).map(|()| path)
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error(format!("cannot write {}: {cause}", path.display()))
}

pub(crate) fn short_hash(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..6])
}
