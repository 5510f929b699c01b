//! Compiled adapters, kept in the user's own cache folder so that only a first run compiles them.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// A file's name and its text.
pub(super) type Source = (&'static str, &'static str);

/// The folder in which `compile` has run on `sources`, once for each `toolchain`.
pub(super) fn compiled(
    sources: &[Source],
    toolchain: &str,
    compile: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<PathBuf> {
    // Never a shared temporary folder: we run what we find here.
    let cache =
        dirs::cache_dir().ok_or_else(|| io::Error::other("this user has no cache folder"))?;
    compiled_in(&cache.join("jsontally"), sources, toolchain, compile)
}

fn compiled_in(
    cache: &Path,
    sources: &[Source],
    toolchain: &str,
    compile: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let key = Sha256::digest(format!("{sources:?}{toolchain}"));
    let entry = cache.join(hex::encode(&key[..16]));
    if entry.is_dir() {
        return Ok(entry);
    }
    let mut private = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
    let scratch = (private.recursive(true).create(cache))
        .and_then(|()| tempfile::tempdir_in(cache))
        .map_err(|error| {
            io::Error::other(format!("cannot write to {}: {error}", cache.display()))
        })?;
    for (name, text) in sources {
        fs::write(scratch.path().join(name), text)?;
    }
    compile(scratch.path())?;
    // An entry appears whole or not at all, and losing a race to another run is fine.
    match fs::rename(scratch.path(), &entry) {
        Err(error) if !entry.is_dir() => Err(error),
        _ => Ok(entry),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_finished_build_of_the_same_source_and_toolchain_is_reused() {
        let home = tempfile::tempdir().unwrap();
        let cache = home.path().join("cache");
        let fails = |_: &Path| Err(io::Error::other("compiled again"));
        let source = [("a.go", "one")];

        assert!(compiled_in(&cache, &source, "1.0", fails).is_err());
        assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
        let entry = compiled_in(&cache, &source, "1.0", |_| Ok(())).unwrap();
        assert_eq!(compiled_in(&cache, &source, "1.0", fails).unwrap(), entry);
        assert!(compiled_in(&cache, &source, "1.1", fails).is_err());
        assert!(compiled_in(&cache, &[("a.go", "two")], "1.0", fails).is_err());
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&cache.metadata().unwrap()) & 0o777,
            0o700
        );
    }
}
