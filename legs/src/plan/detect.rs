//! The runner of a plan that names none.

use std::path::Path;

use anyhow::{Context, Result};

use super::script::Manifest;
use super::{Leg, RunnerKind, Setup};
use crate::load::Language;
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

/// Chooses the tool that the command starts, or else one that the project in `root` has files for.
///
/// A project may have several languages, so the names of the tests and the `changed` files come first.
pub fn complete(setup: &mut Setup, root: &Path, legs: &[Leg], changed: &[&Path]) -> Result<()> {
    let manifest = Manifest::read(root);
    let tool = |word: &String| match Path::new(word).file_stem()?.to_str()? {
        "cargo" => Some(RunnerKind::Cargo),
        "go" => Some(RunnerKind::Go),
        "pytest" => Some(RunnerKind::Pytest),
        "vitest" => Some(RunnerKind::Vitest),
        "jest" => Some(RunnerKind::Jest),
        _ => None,
    };
    let by_name = |name: &String| match name.split_once(" > ") {
        _ if name.contains(".py::") => Some(RunnerKind::Pytest),
        Some((file, _)) if root.join(file).is_file() => {
            Some(manifest.runner().unwrap_or(RunnerKind::Vitest))
        }
        _ => None,
    };
    let by_files = by_files(root, &manifest);
    let by_language = |file: &&Path| match Language::of(file, "")? {
        Language::Rust => Some(RunnerKind::Cargo).filter(|it| by_files.contains(it)),
        Language::Go => Some(RunnerKind::Go).filter(|it| by_files.contains(it)),
        Language::Python => Some(RunnerKind::Pytest),
        Language::JavaScript | Language::TypeScript => manifest.runner(),
        Language::Json | Language::Shell => None,
    };
    let takes_a_name = setup.command.iter().any(|it| it.contains(PLACEHOLDER));
    // Then the root is wrong, as each leg's bad anchor will say.
    let is_elsewhere = changed.is_empty() && legs.iter().all(|it| !root.join(&it.file).exists());
    // A plan with legs means the same tool whatever has changed.
    let changed = changed.iter().filter(|_| legs.is_empty());
    setup.runner = (takes_a_name.then_some(RunnerKind::Command))
        .or_else(|| setup.command.iter().find_map(tool))
        .or_else(|| legs.iter().flat_map(|it| &it.caught_by).find_map(by_name))
        .or_else(|| changed.clone().find_map(by_language))
        .or_else(|| by_files.first().copied())
        .or_else(|| is_elsewhere.then(RunnerKind::default))
        .with_context(|| {
            format!(
                "it needs a `runner`: {} has no Cargo.toml, no go.mod, and no files of pytest, vitest, jest, \
                 mocha or `node --test`. For another tool, give its `command` and the JUnit `report` that it writes",
                root.display()
            )
        })?;
    if setup.command.is_empty() {
        manifest.complete(setup);
    }
    Ok(())
}

fn by_files(root: &Path, manifest: &Manifest) -> Vec<RunnerKind> {
    let paths = files::list(root).unwrap_or_default();
    let names = || paths.iter().filter_map(|it| it.file_name()?.to_str());
    let has = |wanted: &[&str]| names().any(|it| wanted.contains(&it));
    let of_node = manifest.runner();
    let found = [
        has(&["Cargo.toml"]).then_some(RunnerKind::Cargo),
        has(&["go.mod", "go.work"]).then_some(RunnerKind::Go),
        of_node.filter(|it| *it == RunnerKind::Vitest),
        has(&PYTHON_FILES).then_some(RunnerKind::Pytest),
        of_node,
    ];
    found.into_iter().flatten().collect()
}
