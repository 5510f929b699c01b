//! Whether a change can have touched a test, judged from the text alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::source::Source;

/// In doubt it says yes.
pub fn touch(package: &str, name: &str, source: &Source, changed: &BTreeSet<PathBuf>) -> bool {
    let Some(folder) = package_folder(source, package) else {
        return true;
    };
    let tests = folder.join("tests");
    let holds_tests = |text: &str| text.contains("test]") || text.contains("::test(");
    let is_helper =
        |it: &PathBuf| it.starts_with(&tests) && !source.text(it).is_some_and(holds_tests);
    let function = format!("fn {}(", name.rsplit("::").next().unwrap_or(name));
    let homes = source
        .texts("rs")
        .filter(|(path, text)| path.starts_with(folder) && text.contains(&function));
    match &Vec::from_iter(homes)[..] {
        // The test was removed, or a macro makes it.
        [] => changed.iter().any(|it| it.starts_with(folder)),
        homes => homes.iter().any(|&(home, _)| {
            changed.contains(home) || (home.starts_with(&tests) && changed.iter().any(is_helper))
        }),
    }
}

fn package_folder<'a>(source: &'a Source, package: &str) -> Option<&'a Path> {
    let names_it = |text: &str| {
        let manifest: toml::Table = toml::from_str(text).ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()? == package)
    };
    let mut manifests = source
        .texts("toml")
        .filter(|(path, _)| path.ends_with("Cargo.toml"));
    match package {
        "" => Some(Path::new("")),
        _ => manifests
            .find(|(_, text)| names_it(text) == Some(true))?
            .0
            .parent(),
    }
}
