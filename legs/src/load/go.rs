//! Go: the file's package compiles, and its variables and `init` functions run.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Answers, Question, by_compiler, by_script};
use crate::runner::{Bench, Words};

/// Its `init` runs after those of the other files, and ends the process before any test or `TestMain`.
const PROBE: &str = "zzzz_legs_loads_test.go";
const PROBE_CODE: &str = "import legs_os \"os\"\nfunc init() { legs_os.Exit(0) }\n";

pub fn ask(question: &Question, bench: &mut Bench, answers: &mut Answers) -> Result<()> {
    let file = bench.scratch.tree.join(question.file);
    let (folder, text) = (
        file.parent().unwrap_or(Path::new("")),
        fs::read_to_string(&file)?,
    );
    let tags = Words::options(&question.setup.command, &["-tags", "--tags"]);
    let go = |bench: &Bench, words: &[&str]| {
        let mut go = question.command(bench, &["go", words[0], "-o"]);
        go.arg(bench.scratch.slot.join("loads.test"));
        go.args(&tags).args(&words[1..]).current_dir(folder);
        go
    };

    let mut lines = bench
        .scratch
        .source
        .text(question.file)
        .unwrap_or_default()
        .lines();
    let package = lines
        .find(|it| it.starts_with("package "))
        .unwrap_or_default();
    let package = package.split([';', '/']).next().unwrap_or_default();
    fs::write(folder.join(PROBE), format!("{package}\n{PROBE_CODE}"))?;
    let mut compile = go(bench, &["test", "-c", "-vet=off", "."]);
    let compiled = bench.run(&mut compile, bench.suite_limit())?;
    fs::remove_file(folder.join(PROBE))?;
    let is_error = |line: &str| line.contains(".go:");
    if answers.add("package", super::errors(&compiled, is_error)) {
        let program = bench.scratch.slot.join("loads.test").display().to_string();
        let (mut probe, report) = (question.command(bench, &[&program]), bench.report_file()?);
        answers.add(
            "init",
            by_script(bench, probe.current_dir(folder), &report)?,
        );
    }
    // A constraint may keep it out of its package. Go ignores that in a file that is named.
    if !answers.are_all_good() || text.contains("go:build") {
        let mut alone = go(
            bench,
            &["build", "-gcflags=-e", &file.display().to_string()],
        );
        // Alone it lacks what the other files of its package define.
        let is_own = |line: &str| line.contains(".go:") && !line.contains("undefined: ");
        answers.add("alone", by_compiler(bench, &mut alone, is_own)?);
    }
    Ok(())
}
