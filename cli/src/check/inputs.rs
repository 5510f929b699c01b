//! Where a run's inputs come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use jsontally_oracles::generate;
use walkdir::WalkDir;

use super::Args;
use crate::output::shown;

pub struct Input {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

/// The inputs of one file, or one generated input.
type Step = Result<Vec<Input>>;

/// The number of steps, and the steps.
pub fn of(args: &Args) -> (u64, Box<dyn Iterator<Item = Step> + '_>) {
    if args.paths.is_empty() {
        let cases = (1..=args.cases).zip(generate::seeded(args.seed));
        let step = |(number, bytes): (u64, Vec<u8>)| {
            Ok(vec![Input {
                name: format!("case {number}"),
                bytes: bytes.into(),
            }])
        };
        return (args.cases, Box::new(cases.map(step)));
    }
    let files: Vec<_> = args.paths.iter().flat_map(|path| files_at(path)).collect();
    let steps = files.len() as u64;
    (
        steps,
        Box::new(files.into_iter().map(|file| read(&file?, args))),
    )
}

fn files_at(path: &Path) -> Vec<Result<PathBuf>> {
    // A path that is named is read whatever it is, so that a pipe works too.
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let mut files: Vec<_> = (walk.into_iter())
        .filter_map(|entry| match entry {
            Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
            Err(error) => Some(Err(anyhow!("{error}"))),
        })
        .collect();
    if files.is_empty() {
        files.push(Err(anyhow!("there is no file in {}", shown(path))));
    }
    files
}

fn read(file: &Path, args: &Args) -> Step {
    let bytes = args.harness.read(file)?;
    let inputs = match args.target {
        Some(target) => target.inputs(&bytes),
        None => vec![bytes],
    };
    let named = |bytes: Vec<u8>| Input {
        name: shown(file),
        bytes: bytes.into(),
    };
    Ok(inputs.into_iter().map(named).collect())
}
