//! `vitest run`, with a reporter of our own.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

use super::bench::{BUILD_LIMIT, Bench};
use super::{Report, Runner, Words, is_test_file_changed, literal, plugin};
use crate::load::{Answer, Failure, Language};
use crate::plan::Setup;
use crate::scratch::Scratch;
use crate::scripts;
use crate::source::Source;
use crate::test::{Outcome, Test};

const SEPARATOR: &str = " > ";

pub struct Vitest {
    setup: Setup,
    /// What the command runs without our pattern: in one file, or in all.
    taken: Mutex<BTreeMap<Option<String>, BTreeMap<Test, Outcome>>>,
}

impl Vitest {
    pub fn new(setup: Setup) -> Self {
        let taken = Mutex::default();
        Self { setup, taken }
    }

    /// The command with `flags`, for the test or file `only`, or for all.
    fn words(&self, scratch: &Scratch, only: Option<&str>, flags: &[&str]) -> Vec<String> {
        let folders = scratch.tree.ancestors().take(2);
        let installed = folders
            .map(|it| it.join("node_modules/.bin/vitest"))
            .find(|it| it.exists());
        let program = installed.map_or("vitest".into(), |it| it.display().to_string());
        let mut words = Words::new(&self.setup.command, &[&program, "run"], "vitest", &["--"]);
        // Vitest refuses any of these twice.
        let test = only.filter(|it| it.contains(SEPARATOR));
        let pattern = test.map_or(&[][..], |_| &["-t", "--testNamePattern"]);
        Words::take(&mut words.head, &["--run", "--no-cache"], pattern);
        let selection = Vec::from_iter(only.into_iter().flat_map(selection));
        words.with(
            flags
                .iter()
                .copied()
                .chain(selection.iter().map(String::as_str)),
        )
    }

    fn report(&self, bench: &mut Bench, only: Option<&str>, limit: Duration) -> Result<Report> {
        let reporter = format!(
            "--reporter={}",
            bench.scratch.script(scripts::REPORTER).display()
        );
        let flags = ["--reporter=default", &reporter, "--no-cache", "--run"];
        let mut vitest = bench.command(&self.setup, &self.words(bench.scratch, only, &flags));
        let report = bench.report_file()?;
        vitest.env("NO_COLOR", "1").env("LEGS_REPORT", &report);
        vitest.env("LEGS_TEST", only.unwrap_or_default());
        plugin::run(bench, &mut vitest, &report, limit)
    }
}

impl Runner for Vitest {
    fn locate(&self, bench: &mut Bench, name: &str) -> Result<Vec<Test>> {
        let has_file = bench.scratch.tree.join(split(name).0).is_file();
        Ok(Vec::from_iter(has_file.then(|| Test::named(name))))
    }

    /// Our pattern replaces the project's, and our file adds to any that the command names.
    fn leaves_out(&self, bench: &mut Bench, test: &Test) -> Result<bool> {
        let mut parts = self.setup.command.rsplitn(2, |it| it.ends_with("vitest"));
        let mut arguments = parts.next().unwrap_or_default().iter();
        let names_no_file = arguments.all(|it| it.starts_with("--") || it == "run");
        let file = names_no_file.then_some(split(&test.name).0);
        let mut taken = self.taken.lock().expect("one worker takes a baseline");
        let outcomes = match taken.entry(file.map(String::from)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.report(bench, file, BUILD_LIMIT)?.outcomes()),
        };
        Ok(outcomes.get(test).is_none_or(|it| *it == Outcome::Skipped))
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
        let (Some(path), Language::JavaScript | Language::TypeScript) =
            (bench.scratch.inside(&probe), language)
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

    fn run_all(&self, bench: &mut Bench) -> Result<BTreeMap<Test, Outcome>> {
        Ok(self.report(bench, None, bench.suite_limit())?.outcomes())
    }

    fn is_changed(&self, name: &str, _: &Source, changed: &BTreeSet<PathBuf>) -> bool {
        let file = Path::new(split(name).0);
        let snapshot = file
            .with_file_name("__snapshots__")
            .join(file.file_name().unwrap_or_default());
        let configures = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("vitest.")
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

/// The arguments that select a test or a file. Vitest joins the titles with a space, and a title may hold ` > `.
fn selection(name: &str) -> impl Iterator<Item = String> {
    let (file, titles) = split(name);
    let pattern = literal(titles).replace(SEPARATOR, " (> )?");
    let pattern = (name.contains(SEPARATOR)).then(|| format!("--testNamePattern=^ ?{pattern}$"));
    [format!("./{file}")].into_iter().chain(pattern)
}
