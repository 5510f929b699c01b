//! Rust: rustc has compiled the file as it now is.

use std::fs;
use std::path::Path;

use anyhow::Result;
use ignore::WalkBuilder;

use super::{Answers, Question, by_compiler};
use crate::runner::Bench;
use crate::scratch::Scratch;

pub fn ask(question: &Question, bench: &mut Bench, answers: &mut Answers) -> Result<()> {
    let (file, source) = (question.file, bench.scratch.source);
    let manifests = file.ancestors().map(|it| it.join("Cargo.toml"));
    let mut manifests = manifests.filter_map(|it| Some((source.text(&it)?, it)));
    if let Some((text, manifest)) = manifests.next() {
        // The features with which a test builds it are not known, so both ends are tried.
        let has_features = text.contains("features]") || text.contains("optional");
        for features in [None, Some("--all-features")]
            .into_iter()
            .take(1 + usize::from(has_features))
        {
            let mut cargo =
                question.command(bench, &["cargo", "build", "--all-targets", "--keep-going"]);
            cargo.args(features).arg("--manifest-path").arg(&manifest);
            let answer = by_compiler(bench, &mut cargo, |it| it.starts_with("error"))?;
            if answer.is_err() || is_compiled(bench.scratch, file) {
                answers.add(features.unwrap_or("default features"), answer);
            }
        }
    }
    if !answers.has_passed {
        let flags = [
            "--edition=2021",
            "--crate-type=lib",
            "--crate-name=edited",
            "--cap-lints=allow",
        ];
        let mut rustc = question.command(bench, &["rustc", "--emit=metadata", "--out-dir"]);
        rustc
            .arg(&bench.scratch.slot)
            .args(flags)
            .arg(bench.scratch.tree.join(file));
        // Alone it lacks its crate's names. Errors of syntax are those without a code.
        let is_of_syntax = |it: &str| it.starts_with("error: ") && !it.contains("cannot find");
        answers.add("alone", by_compiler(bench, &mut rustc, is_of_syntax)?);
    }
    Ok(())
}

/// Whether rustc has read `file` since it was written, as the lists of its inputs show.
pub fn is_compiled(scratch: &Scratch, file: &Path) -> bool {
    let file = scratch.tree.join(file);
    let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    let written = modified(&file);
    // A list's paths are relative to a workspace, and a space in one has a backslash.
    let is_the_file = |word: &str| {
        let path = word.replace('\0', " ");
        let leads_there =
            |folder: &Path| folder.join(&path).canonicalize().is_ok_and(|it| it == file);
        Path::new(&path).file_name() == file.file_name() && file.ancestors().any(leads_there)
    };
    let names_it = |list: String| {
        list.replace("\\ ", "\0")
            .split_whitespace()
            .any(is_the_file)
    };
    let mut walk = WalkBuilder::new(scratch.target_dir());
    walk.standard_filters(false).max_depth(Some(5));
    walk.filter_entry(|it| it.file_name() != "incremental" && it.file_name() != ".fingerprint");
    let paths = walk.build().flatten().map(|it| it.into_path());
    // Cargo writes lists of its own beside the profile's programs, which hold data for build scripts too.
    let is_rustcs = |it: &Path| {
        it.extension().is_some_and(|it| it == "d") && !it.with_file_name(".fingerprint").exists()
    };
    let mut fresh = paths.filter(|it| is_rustcs(it) && modified(it) >= written);
    fresh.any(|it| fs::read_to_string(it).is_ok_and(names_it))
}
