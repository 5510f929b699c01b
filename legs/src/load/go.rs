//! Go: the file's package compiles, and its variables and `init` functions run.

use std::fs;

use anyhow::Result;

use super::{Answers, Question, by_compiler, by_script};
use crate::plan::RunnerKind;
use crate::runner::{Bench, go_tags};

/// Its `init` runs after those of the other files, and ends the process before any test or `TestMain`.
const PROBE: &str = "zzzz_legs_loads_test.go";
const PROBE_CODE: &str = "import legs_os \"os\"\nfunc init() { legs_os.Exit(0) }\n";
/// The package's name and import path, and then the files that build constraints keep out of it.
const LISTING: &str = "-f={{.Name}}\n{{.ImportPath}}\n{{join .IgnoredGoFiles \"\\n\"}}";

pub fn ask(question: &Question, bench: &mut Bench, answers: &mut Answers) -> Result<()> {
    let file = bench.scratch.tree.join(question.file);
    let (folder, name) = (
        file.with_file_name(""),
        file.file_name().unwrap_or_default(),
    );
    let program = bench.scratch.slot.join("loads.test").display().to_string();
    let go = |bench: &Bench, words: &[&str], tags: &[String]| {
        let mut go = question.command(bench, &[&["go"], words].concat());
        go.args(tags).current_dir(&folder).env("PWD", &folder);
        go
    };

    // If the plan's tags keep the file out of its package, a test may build it with those that it asks for.
    let of_plan = go_tags(&question.setup.command);
    let mut is_built = question.setup.runner == RunnerKind::Go;
    for tags in [of_plan, vec![own_tags(&fs::read_to_string(&file)?)]] {
        let listed = bench.run(
            &mut go(bench, &["list", "-e", LISTING], &tags),
            bench.suite_limit(),
        )?;
        let mut lines = listed.stdout.lines();
        let package = lines.next().filter(|it| !it.is_empty());
        is_built &= lines.next() == Some(&question.test.package);
        let Some(package) = package.filter(|_| lines.all(|it| it != name)) else {
            is_built = false;
            continue;
        };
        // The test's own build has compiled it, and the test cannot begin unless it loads.
        if is_built {
            answers.add("package", Ok(()));
            return Ok(());
        }
        fs::write(
            folder.join(PROBE),
            format!("package {package}\n{PROBE_CODE}"),
        )?;
        let mut compile = go(bench, &["test", "-c", "-vet=off", "-o", &program], &tags);
        // Not as a build, whose files would stay.
        let compiled = bench.run(&mut compile, bench.suite_limit())?;
        fs::remove_file(folder.join(PROBE))?;
        if answers.add(
            "package",
            super::errors(&compiled, |it| it.contains(".go:")),
        ) {
            let (mut probe, report) = (question.command(bench, &[&program]), bench.report_file()?);
            answers.add(
                "init",
                by_script(bench, probe.current_dir(&folder), &report)?,
            );
            return Ok(());
        }
        break;
    }
    // Go compiles a file that is named whatever its constraints, but without the rest of its package.
    let mut alone = go(bench, &["build", "-gcflags=-e", "-o", &program], &[]);
    let is_own = |line: &str| line.contains(".go:") && !line.contains("undefined");
    answers.add("alone", by_compiler(bench, alone.arg(&file), is_own)?);
    Ok(())
}

/// The flag for the tags that the constraint of a file names without a `!`.
fn own_tags(text: &str) -> String {
    let constraint = text.lines().find_map(|it| it.strip_prefix("//go:build "));
    let words = constraint
        .unwrap_or_default()
        .split([' ', '(', ')', '&', '|']);
    // The standard library does not compile with `ignore`.
    let tags = words.filter(|it| !it.is_empty() && !it.starts_with('!') && *it != "ignore");
    format!("-tags={}", Vec::from_iter(tags).join(","))
}
