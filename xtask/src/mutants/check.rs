//! Holds xtask/mutants.toml to the source text, which needs neither cargo-mutants nor a build.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::config::{Config, PATH};
use super::mutant::Identity;
use crate::legs::source::Source;
use crate::workspace;

/// The listed mutants whose code is gone. A pass that names nothing real is an error.
pub fn stale(config: &Config, source: &Source) -> Result<Vec<Identity>> {
    let metadata = workspace::metadata(&source.root)?;
    for pass in &config.passes {
        let (name, wanted) = (&pass.name, config.package_of(pass));
        let package = (metadata.packages.iter().find(|it| it.name == wanted))
            .with_context(|| format!("the pass {name} of {PATH} has no package {wanted}"))?;
        let folder = package.manifest_path.with_file_name("src");
        let folder = folder
            .as_std_path()
            .strip_prefix(&metadata.workspace_root)?;
        for path in &pass.paths {
            let is_there = path.starts_with(folder) && source.root.join(path).exists();
            ensure!(
                is_there,
                "{wanted} has no {}, which the pass {name} names",
                path.display()
            );
        }
        let arguments = pass.cargo.iter().chain(&pass.quick);
        for test in arguments.filter_map(|it| it.strip_prefix("--test=")) {
            let mut targets = metadata.packages.iter().flat_map(|it| &it.targets);
            ensure!(
                targets.any(|it| it.is_test() && it.name == test),
                "no package has the test {test}, which the pass {name} names"
            );
        }
    }
    let text = |file: &Path| source.text(file).unwrap_or_default();
    let listed = config.equivalent.iter().map(|it| &it.identity);
    Ok(listed
        .filter(|it| !is_in(text(&it.file), it))
        .cloned()
        .collect())
}

/// Whether the mutant's line is in `text`, within the function that it names, and has what it replaces.
fn is_in(text: &str, Identity { mutant, code, .. }: &Identity) -> bool {
    let Some((before, mutated)) = code.split_once('»') else {
        return false;
    };
    // Such as `replace | with ^ in Marks::new`, `delete ! in next` or `replace walk -> u64 with 0`.
    let Some((_, what)) = mutant.split_once(' ') else {
        return false;
    };
    let subject = what.split(" -> ").next().unwrap_or(what);
    let subject = subject.split(" with ").next().unwrap_or(subject);
    let operator = what
        .split(' ')
        .next()
        .filter(|it| !it.contains(char::is_alphanumeric));
    let place = match operator.is_some() || what.starts_with("match ") {
        true => what.rsplit_once(" in ").map(|(_, function)| function),
        false => Some(subject),
    };
    let function = place.and_then(|it| it.rsplit("::").next());
    let line = format!("{before}{mutated}");
    let mut current = None;
    let mut lines = text
        .lines()
        .map(str::trim)
        .filter(|it| !it.starts_with("//"));
    let is_there = lines.any(|it| {
        let declared = it
            .split_once("fn ")
            .and_then(|(_, rest)| rest.split(['(', '<']).next());
        current = declared.or(current);
        // A constant's mutants name no function.
        it == line && (function.is_none() || current == function)
    });
    is_there && operator.is_none_or(|it| mutated.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_stale_once_its_line_its_function_or_its_operator_changes() {
        let text = "fn one<W>() -> u8 {\n    a | b\n}\n\nfn two() {\n    c\n}\n";
        let holds = |mutant: &str, code: &str| {
            let (file, mutant, code) = ("a.rs".into(), mutant.into(), code.into());
            is_in(text, &Identity { file, mutant, code })
        };
        assert!(holds("replace | with ^ in Marks::one", "a »| b"));
        assert!(holds("replace Marks::one -> u8 with 0", "»a | b"));
        assert!(!holds("replace | with ^ in Marks::one", "a »| c"));
        assert!(!holds("replace | with ^ in two", "a »| b"));
        assert!(!holds("replace & with ^ in one", "a »| b"));
        assert!(!holds("replace two with ()", "»a | b"));
    }
}
