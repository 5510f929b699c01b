//! Patch files, which git reads and writes for us in a folder that is no repository.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use crate::git::Git;
use crate::mirror::Planted;
use crate::source::{self, Entry, Source};
use crate::support::files;

/// What the file `patch` makes of `source`.
pub fn apply(patch: &Path, source: &Source) -> Result<Planted> {
    let (folder, patch) = (tempfile::tempdir()?, patch.canonicalize()?);
    let git = Git::apart(folder.path());
    let apply = |flags: &[&str]| {
        let mut command = git.command(&[&["apply", "--whitespace=nowarn"], flags].concat());
        Git::read(command.arg(&patch))
    };
    // A renamed file is listed by the name that it ends up with.
    let listed = [
        apply(&["--numstat", "-z"])?,
        apply(&["--numstat", "-z", "-R"])?,
    ]
    .concat();
    let listed = String::from_utf8(listed)?;
    let paths = listed.split_terminator('\0');
    let paths = Vec::from_iter(paths.filter_map(|it| it.splitn(3, '\t').nth(2).map(PathBuf::from)));
    for path in &paths {
        let is_inside = path
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        let is_link = |it: &Path| matches!(source.entries.get(it), Some(Entry::Link(_)));
        ensure!(
            is_inside && !path.ancestors().any(is_link) && !source.extras.contains_key(path),
            "{} is outside the root, or a link, or git ignores it",
            path.display()
        );
        write(&folder.path().join(path), source.entries.get(path))?;
    }
    // An editor or git may have given either the patch or the files CRLF.
    apply(&[]).or_else(|error| apply(&["--ignore-whitespace"]).map_err(|_| error))?;

    let mut planted = Planted::new();
    for path in paths {
        let full = folder.path().join(&path);
        ensure!(!full.is_symlink(), "{} would be a link", path.display());
        let entry = full
            .exists()
            .then(|| source::read_entry(folder.path(), &full));
        planted.insert(path, entry.transpose()?.flatten());
    }
    Ok(planted)
}

/// The patch that turns `source` into `planted`.
pub fn of(planted: &Planted, source: &Source) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let git = Git::apart(folder.path());
    git.run(&["init", "--quiet"])?;
    for path in planted.keys() {
        write(&folder.path().join(path), source.entries.get(path))?;
    }
    git.run(&["add", "--all", "--force"])?;
    let clean = git.line(&["write-tree"])?;
    for (path, entry) in planted {
        write(&folder.path().join(path), entry.as_ref())?;
    }
    git.run(&["add", "--all", "--force"])?;
    git.run(&["diff", "--cached", "--binary", "--no-renames", &clean])
}

fn write(path: &Path, entry: Option<&Entry>) -> Result<()> {
    match entry.and_then(|it| Some((it.bytes()?, it.is_executable()))) {
        Some((bytes, executable)) => {
            files::write(path, bytes)?;
            let mode = if executable { 0o755 } else { 0o644 };
            fs::set_permissions(path, Permissions::from_mode(mode))?;
        }
        None if path.exists() => fs::remove_file(path)?,
        None => {}
    }
    Ok(())
}
