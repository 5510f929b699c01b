//! pytest, with a plug-in that selects one test by its whole name and reports in JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use super::bench::{BUILD_LIMIT, Bench};
use super::{Report, Runner, Words, is_test_file_changed, plugin, python, run_each};
use crate::load::{self, Answer, Language};
use crate::plan::Setup;
use crate::scratch::Scratch;
use crate::source::Source;
use crate::test::{Outcome, Test};

const CONFIGURATION: [&str; 5] = [
    "conftest.py",
    "pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
];

pub struct Pytest {
    setup: Setup,
    /// The tests that the command takes when it is given no file.
    taken: OnceLock<BTreeSet<Test>>,
}

impl Pytest {
    pub fn new(setup: Setup) -> Self {
        let taken = OnceLock::new();
        Self { setup, taken }
    }

    /// The pytest of a virtual environment in the project, or else the one on PATH.
    fn words(&self, scratch: &Scratch) -> Words {
        // The script's first line names the original's Python.
        let usual = match python::environment_with(scratch, "pytest") {
            Some(bin) => ["python", "pytest"]
                .map(|it| bin.join(it).display().to_string())
                .into(),
            None => vec!["pytest".to_owned()],
        };
        let usual = Vec::from_iter(usual.iter().map(String::as_str));
        Words::new(&self.setup.command, &usual, "pytest", &["--"])
    }

    /// The command that collects the file of the test `only`, or all. Also gives its report's path.
    fn pytest(
        &self,
        bench: &Bench,
        only: Option<&Test>,
        flags: &[&str],
    ) -> Result<(Command, PathBuf)> {
        let report = bench.report_file()?;
        let to = format!("--legs-report={}", report.display());
        let mut words =
            (self.words(bench.scratch)).with([&["-p", "legs_report", &to], flags].concat());
        words.extend(only.map(|it| Path::new(".").join(file_of(&it.name)).display().to_string()));
        Ok((bench.command(&self.setup, &words), report))
    }

    fn report(
        &self,
        bench: &mut Bench,
        only: Option<&Test>,
        flag: &str,
        limit: Duration,
    ) -> Result<Report> {
        let (mut pytest, report) = self.pytest(bench, only, &[flag])?;
        plugin::run(bench, &mut pytest, &report, limit)
    }

    fn taken(&self, bench: &mut Bench) -> Result<&BTreeSet<Test>> {
        if let Some(taken) = self.taken.get() {
            return Ok(taken);
        }
        let collected = self.report(bench, None, "--collect-only", BUILD_LIMIT)?;
        Ok(self
            .taken
            .get_or_init(|| collected.outcomes().into_keys().collect()))
    }
}

impl Runner for Pytest {
    fn locate(&self, bench: &mut Bench, name: &str) -> Result<Vec<Test>> {
        let has_file = bench.scratch.tree.join(file_of(name)).is_file();
        Ok(Vec::from_iter(has_file.then(|| Test::named(name))))
    }

    /// After the collection, which sets the path and whatever else `conftest.py` and plug-ins prepare.
    fn load(
        &self,
        bench: &mut Bench,
        file: &Path,
        language: Language,
        test: &Test,
    ) -> Result<Option<Answer>> {
        if language != Language::Python {
            return Ok(None);
        }
        let flags = ["--collect-only", &format!("--legs-load={}", file.display())];
        let (mut pytest, report) = self.pytest(bench, Some(test), &flags)?;
        load::by_script(bench, &mut pytest, &report).map(Some)
    }

    /// A file that is named is collected whatever `testpaths`, `--ignore` and the command's paths say.
    fn leaves_out(&self, bench: &mut Bench, test: &Test) -> Result<bool> {
        Ok(!self.taken(bench)?.contains(&Test::named(&test.name)))
    }

    fn list(&self, bench: &mut Bench) -> Result<Vec<Test>> {
        Ok(self.taken(bench)?.iter().cloned().collect())
    }

    fn run(&self, bench: &mut Bench, test: &Test, _: usize) -> Result<Vec<Report>> {
        let flag = format!("--legs-test={}", test.name);
        Ok(vec![self.report(
            bench,
            Some(test),
            &flag,
            bench.timeout,
        )?])
    }

    fn run_all(
        &self,
        bench: &mut Bench,
        among: Option<&[Test]>,
    ) -> Result<BTreeMap<Test, Outcome>> {
        let file = |test: &Test| Test::named(file_of(&test.name).to_string_lossy());
        let flag = "--continue-on-collection-errors";
        run_each(among, file, |it| {
            self.report(bench, it.as_ref(), flag, bench.suite_limit())
        })
    }

    fn file_of<'a>(&self, test: &'a Test) -> Option<&'a Path> {
        Some(file_of(&test.name))
    }

    fn is_changed(&self, name: &str, _: &Source, changed: &BTreeSet<PathBuf>) -> bool {
        let file = file_of(name);
        let configures = |folder: &Path| {
            CONFIGURATION
                .iter()
                .any(|it| changed.contains(&folder.join(it)))
        };
        let is_test = |name: &str| {
            (name.starts_with("test_") && name.ends_with(".py")) || name.ends_with("_test.py")
        };
        file.ancestors().any(configures) || is_test_file_changed(file, changed, is_test)
    }

    fn by_hand(&self, scratch: &Scratch, names: &[String]) -> Vec<Vec<String>> {
        vec![[python::by_hand(scratch), self.words(scratch).with(names)].concat()]
    }
}

fn file_of(name: &str) -> &Path {
    Path::new(name.split("::").next().unwrap_or(name))
}
