//! The runner of a plan that names none.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Leg, RunnerKind};
use crate::runner::PLACEHOLDER;
use crate::support::files;

const PYTHON_FILES: [&str; 6] = [
    "pytest.ini",
    "conftest.py",
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
];

/// The tool that `command` starts, or else one that the project in `root` has files for.
///
/// The names of the tests come before the files, since a project may have several languages.
pub fn runner(root: &Path, command: &[String], legs: &[Leg]) -> Result<RunnerKind> {
    let tool = |word: &String| match Path::new(word).file_stem()?.to_str()? {
        "cargo" => Some(RunnerKind::Cargo),
        "go" => Some(RunnerKind::Go),
        "pytest" => Some(RunnerKind::Pytest),
        "vitest" => Some(RunnerKind::Vitest),
        _ => None,
    };
    let by_name = |name: &String| match name.split_once(" > ") {
        _ if name.contains(".py::") => Some(RunnerKind::Pytest),
        Some((file, _)) if root.join(file).is_file() => Some(RunnerKind::Vitest),
        _ => None,
    };
    let takes_a_name = command.iter().any(|it| it.contains(PLACEHOLDER));
    // Then the root is wrong, as each leg's bad anchor will say.
    let is_elsewhere = legs.iter().all(|it| !root.join(&it.file).exists());
    (takes_a_name.then_some(RunnerKind::Command))
        .or_else(|| command.iter().find_map(tool))
        .or_else(|| legs.iter().flat_map(|it| &it.caught_by).find_map(by_name))
        .or_else(|| by_files(root))
        .or_else(|| is_elsewhere.then(RunnerKind::default))
        .with_context(|| {
            format!(
                "it needs a `runner`: {} has no Cargo.toml, no go.mod, and no files of vitest or pytest. \
                 For another tool, give its `command` and the JUnit `report` that it writes",
                root.display()
            )
        })
}

fn by_files(root: &Path) -> Option<RunnerKind> {
    let paths = files::list(root).ok()?;
    let names = || paths.iter().filter_map(|it| it.file_name()?.to_str());
    let has = |wanted: &[&str]| names().any(|it| wanted.contains(&it));
    let manifest = fs::read_to_string(root.join("package.json")).unwrap_or_default();
    let has_vitest = manifest.contains("vitest") || names().any(|it| it.starts_with("vitest."));
    let found = [
        (has(&["Cargo.toml"]), RunnerKind::Cargo),
        (has(&["go.mod", "go.work"]), RunnerKind::Go),
        (has_vitest, RunnerKind::Vitest),
        (has(&PYTHON_FILES), RunnerKind::Pytest),
    ];
    found
        .into_iter()
        .find_map(|(is_there, runner)| is_there.then_some(runner))
}
