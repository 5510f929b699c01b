//! `vitest run` and `jest`, each with a reporter of our own.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

use super::bench::{BUILD_LIMIT, Bench};
use super::{Report, Runner, Words, is_test_file_changed, literal, plugin, run_each};
use crate::load::{Answer, Failure, Language};
use crate::plan::{RunnerKind, Setup};
use crate::scratch::Scratch;
use crate::scripts;
use crate::source::Source;
use crate::test::{Outcome, Test};

const SEPARATOR: &str = " > ";

pub struct JavaScript {
    setup: Setup,
    /// What the command runs without our pattern: in one file, or in all.
    taken: Mutex<BTreeMap<Option<String>, BTreeMap<Test, Outcome>>>,
}

impl JavaScript {
    pub fn new(setup: Setup) -> Self {
        let taken = Mutex::default();
        Self { setup, taken }
    }

    fn is_jest(&self) -> bool {
        self.setup.runner == RunnerKind::Jest
    }

    fn tool(&self) -> &'static str {
        if self.is_jest() { "jest" } else { "vitest" }
    }

    /// The command with `flags`, for the test or file `only`, or for all.
    fn words(&self, scratch: &Scratch, only: Option<&str>, flags: &[&str]) -> Vec<String> {
        let (tool, folders) = (self.tool(), scratch.tree.ancestors().take(2));
        let usual = if self.is_jest() {
            &[tool][..]
        } else {
            &[tool, "run"]
        };
        let mut words = Words::new(&self.setup.command, usual, tool, &["--"]);
        let installed =
            (folders.map(|it| it.join("node_modules/.bin").join(tool))).find(|it| it.exists());
        let program = words.head.iter_mut().find(|it| !it.contains('='));
        if let Some((program, installed)) = program.filter(|it| *it == tool).zip(installed) {
            *program = installed.display().to_string();
        }
        // The tools refuse any of these twice.
        let (file, titles) = only.map(split).unzip();
        let titles = titles.filter(|_| only.is_some_and(|it| it.contains(SEPARATOR)));
        let pattern = titles.map_or(&[][..], |_| &["-t", "--testNamePattern"]);
        Words::take(&mut words.head, &["--run", "--no-cache", "--ci"], pattern);
        // The tools join the titles with a space, and a title may hold ` > `.
        let pattern = titles.map(|it| literal(it).replace(SEPARATOR, " (> )?"));
        let pattern = pattern.map(|it| format!("--testNamePattern=^ ?{it}$"));
        let file = file.map(|it| match self.is_jest() {
            true => format!("^{}$", literal(&scratch.tree.join(it).to_string_lossy())),
            false => format!("./{it}"),
        });
        words.with(
            flags
                .iter()
                .copied()
                .chain(file.as_deref())
                .chain(pattern.as_deref()),
        )
    }

    fn report(&self, bench: &mut Bench, only: Option<&str>, limit: Duration) -> Result<Report> {
        let (option, script, switches) = match self.is_jest() {
            true => ("--reporters", scripts::JEST_REPORTER, &["--ci"][..]),
            false => (
                "--reporter",
                scripts::REPORTER,
                &["--no-cache", "--run"][..],
            ),
        };
        let reporters = [Path::new("default"), &bench.scratch.script(script)]
            .map(|it| format!("{option}={}", it.display()));
        let flags = [&reporters.each_ref().map(String::as_str), switches].concat();
        let mut tool = bench.command(&self.setup, &self.words(bench.scratch, only, &flags));
        let report = bench.report_file()?;
        tool.env("NO_COLOR", "1").env("LEGS_REPORT", &report);
        tool.env("LEGS_TEST", only.unwrap_or_default());
        plugin::run(bench, &mut tool, &report, limit)
    }

    /// What the command runs of `file` on clean source. Our file would add to any that it names.
    fn taken(&self, bench: &mut Bench, file: &str) -> Result<Vec<Test>> {
        let is_tool = |it: &String| Path::new(it).file_stem() == Some(self.tool().as_ref());
        let mut arguments = self
            .setup
            .command
            .rsplitn(2, is_tool)
            .next()
            .unwrap_or_default()
            .iter();
        let only = arguments
            .all(|it| it.starts_with("--") || it == "run")
            .then_some(file);
        let mut taken = self.taken.lock().expect("no worker panics while it asks");
        let outcomes = match taken.entry(only.map(String::from)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.report(bench, only, BUILD_LIMIT)?.outcomes()),
        };
        let run = outcomes
            .iter()
            .filter(|it| *it.1 != Outcome::Skipped && split(&it.0.name).0 == file);
        Ok(run.map(|it| it.0.clone()).collect())
    }
}

impl Runner for JavaScript {
    fn locate(&self, bench: &mut Bench, name: &str) -> Result<Vec<Test>> {
        let has_file = bench.scratch.tree.join(split(name).0).is_file();
        Ok(Vec::from_iter(has_file.then(|| Test::named(name))))
    }

    /// Our pattern replaces the project's.
    fn leaves_out(&self, bench: &mut Bench, test: &Test) -> Result<bool> {
        Ok(!self.taken(bench, split(&test.name).0)?.contains(test))
    }

    fn tests_in(&self, bench: &mut Bench, files: &BTreeSet<PathBuf>) -> Result<Vec<Test>> {
        let mut tests = Vec::new();
        for file in files {
            let text = bench.scratch.source.text(file).unwrap_or_default();
            let is_script = matches!(
                Language::of(file, text),
                Some(Language::JavaScript | Language::TypeScript)
            );
            if is_script
                && ["it(", "test(", "describe", ".each"]
                    .iter()
                    .any(|it| text.contains(it))
            {
                tests.extend(self.taken(bench, &file.to_string_lossy())?);
            }
        }
        Ok(tests)
    }

    fn file_of<'a>(&self, test: &'a Test) -> Option<&'a Path> {
        Some(Path::new(split(&test.name).0))
    }

    fn sees_bodies_begin(&self) -> bool {
        false
    }

    /// By an empty test beside `test`, which has the project's aliases, plug-ins and environment.
    fn load(
        &self,
        bench: &mut Bench,
        file: &Path,
        language: Language,
        test: &Test,
    ) -> Result<Option<Answer>> {
        let beside = Path::new(split(&test.name).0);
        let name = beside.file_name().unwrap_or_default().display();
        let probe = beside.with_file_name(format!("legs-loads.{name}"));
        let (Some(path), Language::JavaScript | Language::TypeScript, false) =
            (bench.scratch.inside(&probe), language, self.is_jest())
        else {
            return Ok(None);
        };
        let settings = bench
            .scratch
            .source
            .text(beside)
            .unwrap_or_default()
            .lines();
        let settings = settings.filter_map(|it| Some(&it[it.find("@vitest-environment")?..]));
        let settings = String::from_iter(settings.map(|it| format!("// {it}\n")));
        let module = serde_json::to_string(&bench.scratch.tree.join(file))?;
        let code = format!(
            "import {module};\nimport {{ test }} from 'vitest';\ntest('loads', () => {{}});"
        );
        fs::write(path, settings + &code)?;

        let probe = Test {
            target: test.target.clone(),
            ..Test::named(format!("{}{SEPARATOR}loads", probe.display()))
        };
        Ok(
            match self
                .report(bench, Some(&probe.name), bench.suite_limit())?
                .of(&probe)
                .outcome
            {
                Outcome::Passed => Some(Ok(())),
                Outcome::Unbuilt(error) | Outcome::Unstarted(error) => {
                    Some(Err(Failure::of(error)))
                }
                Outcome::Stopped { limit, .. } => {
                    Some(Err(Failure::of(format!("killed at {limit}"))))
                }
                // The project's patterns do not take it for a test.
                _ => None,
            },
        )
    }

    fn run(&self, bench: &mut Bench, test: &Test, _: usize) -> Result<Vec<Report>> {
        Ok(vec![self.report(bench, Some(&test.name), bench.timeout)?])
    }

    fn run_all(
        &self,
        bench: &mut Bench,
        among: Option<&[Test]>,
    ) -> Result<BTreeMap<Test, Outcome>> {
        run_each(
            among,
            |it| split(&it.name).0,
            |it| self.report(bench, it, bench.suite_limit()),
        )
    }

    fn is_changed(&self, name: &str, _: &Source, changed: &BTreeSet<PathBuf>) -> bool {
        let file = Path::new(split(name).0);
        let snapshot = file
            .with_file_name("__snapshots__")
            .join(file.file_name().unwrap_or_default());
        let configures = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with(&format!("{}.", self.tool()))
                || name.starts_with("vite.config.")
                || name == "package.json"
        };
        changed.contains(&snapshot.with_added_extension("snap"))
            || changed.iter().any(configures)
            || is_test_file_changed(file, changed, |it| {
                it.contains(".test.") || it.contains(".spec.")
            })
    }

    fn by_hand(&self, scratch: &Scratch, names: &[String]) -> Vec<Vec<String>> {
        let command = |name: &String| self.words(scratch, Some(name), &[]);
        names.iter().map(command).collect()
    }
}

/// A name's file, and its suites and title.
fn split(name: &str) -> (&str, &str) {
    name.split_once(SEPARATOR).unwrap_or((name, ""))
}
