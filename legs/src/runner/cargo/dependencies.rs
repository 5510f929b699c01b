//! Starts a new copy from the dependencies that cargo has built for the project itself.
//!
//! Only packages from a registry or from git are taken, which no leg can edit. Cargo still decides
//! whether each is fresh, and builds what is missing.
//!
//! Stable cargo cannot export a build, and a shared target folder would put planted defects in the
//! user's own. So this reads cargo's private layout, and copies nothing if it finds no fingerprints.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use cargo_metadata::MetadataCommand;
use serde::Deserialize;

use crate::scratch::Scratch;
use crate::support::{files, process};

#[derive(Deserialize)]
struct Lock {
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    source: Option<String>,
}

/// Copies them, unless the copy has a build already or the project has none.
pub fn take_over(scratch: &Scratch) -> Result<()> {
    let to = scratch.target_dir().join("debug");
    if to.exists() {
        return Ok(());
    }
    let mut metadata = MetadataCommand::new();
    let metadata = metadata
        .current_dir(&scratch.source.root)
        .no_deps()
        .exec()?;
    let from = metadata.target_directory.as_std_path().join("debug");
    let lock = scratch.source.text(Path::new("Cargo.lock"));
    let (Some(lock), true) = (lock, from.join(".fingerprint").is_dir()) else {
        return Ok(());
    };
    let Lock { package: packages } = toml::from_str(lock)?;
    let is_foreign = |name: &str| {
        let mut namesakes = packages.iter().filter(|it| it.name == name).peekable();
        namesakes.peek().is_some() && namesakes.all(|it| it.source.is_some())
    };

    // Cargo holds this lock while it writes there.
    let building = File::open(from.join(".cargo-lock"))?;
    building.lock_shared()?;
    let units = files::list(&from.join(".fingerprint"))?;
    let units = units.iter().filter_map(|it| name_and_hash(it));
    let hashes = BTreeSet::from_iter(units.filter(|it| is_foreign(it.0)).map(|it| it.1));
    let is_wanted = |it: &PathBuf| name_and_hash(it).is_some_and(|it| hashes.contains(it.1));
    // The fingerprints come last, so that an interrupted copy vouches for nothing that it lacks.
    for folder in ["deps", "build", ".fingerprint"] {
        let mut paths = files::list(&from.join(folder))?;
        paths.retain(is_wanted);
        let to = files::create_dir(&to.join(folder))?;
        for some in paths.chunks(500) {
            // Cargo goes by the files' times, which `-p` keeps.
            process::read(Command::new("cp").arg("-Rp").args(some).arg(&to))?;
        }
    }
    Ok(())
}

/// The parts of a name such as `serde-1f0c` or `libserde-1f0c.rlib`.
fn name_and_hash(path: &Path) -> Option<(&str, &str)> {
    path.file_stem()?.to_str()?.rsplit_once('-')
}
