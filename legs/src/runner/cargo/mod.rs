//! `cargo test`.

mod changes;
mod dependencies;
mod doctest;
mod launch;
mod libtest;
mod section;
mod start;
mod words;
mod workspace;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

pub use self::launch::Launch;
use self::words::CargoTest;
pub use self::workspace::Binary;
use self::workspace::Workspace;
use super::bench::{self, Bench};
use super::{Build, Report, Runner, gist};
use crate::plan::{Leg, Setup};
use crate::scratch::Scratch;
use crate::source::Source;
use crate::support::process::Finished;
use crate::test::{Outcome, Target, Test};

const MESSAGES: &str = "--message-format=json-render-diagnostics";

/// The tests of a package, or of all that the command covers, with one set of features.
pub struct Cargo {
    setup: Setup,
    command: CargoTest,
    /// Empty if the leg names none.
    package: String,
    features: BTreeSet<String>,
    target: Option<String>,
    /// The rest is learnt on clean source, and shared by the workers.
    workspace: OnceLock<Workspace>,
    built: OnceLock<BTreeSet<Binary>>,
    binaries: OnceLock<Vec<Listing>>,
    /// `None` if they could not be listed.
    doctests: OnceLock<Option<Vec<String>>>,
    /// Whether cargo tells how it starts a test. If not, it has to start each one.
    gives_launches: OnceLock<bool>,
}

/// The names in a binary; `None` if it could not list them.
type Listing = (Binary, Option<Vec<String>>);

impl Cargo {
    pub fn new(leg: &Leg, whole: bool) -> Self {
        Self {
            setup: leg.setup.clone(),
            command: CargoTest::new(&leg.setup.command),
            package: leg.package.clone(),
            features: leg.features.clone(),
            target: leg.target.clone().filter(|_| !whole),
            workspace: OnceLock::new(),
            built: OnceLock::new(),
            binaries: OnceLock::new(),
            doctests: OnceLock::new(),
            gives_launches: OnceLock::new(),
        }
    }

    /// The leg's package, or else the one at the root.
    fn home(&self) -> Option<&str> {
        let at_root = || self.workspace.get()?.at_root.as_deref();
        Some(&*self.package)
            .filter(|it| !it.is_empty())
            .or_else(at_root)
    }

    fn covers(&self, package: &str) -> bool {
        let is_left = self.package.is_empty() && self.command.chooses_packages();
        is_left || self.home().is_none_or(|it| it == package)
    }

    fn words(&self, flags: Vec<String>) -> Vec<String> {
        let package = self.home().filter(|_| !self.command.chooses_packages());
        let package = package.map(|it| ["--package", it]);
        let features = self.features.iter().map(|it| ["--features", it]);
        let choices = package
            .into_iter()
            .chain(features)
            .flatten()
            .map(String::from);
        let start = self.command.start.iter().cloned();
        start.chain(choices).chain(flags).collect()
    }

    fn cargo_test(&self, bench: &Bench, flags: Vec<String>) -> Command {
        let mut cargo = bench.command(&self.setup, &self.words(flags));
        cargo.env("CARGO_TERM_QUIET", "false");
        cargo
    }

    fn workspace(&self, bench: &mut Bench) -> Result<Result<&Workspace, Outcome>> {
        if let Some(workspace) = self.workspace.get() {
            return Ok(Ok(workspace));
        }
        let mut cargo = bench.command(&self.setup, &self.command.metadata());
        let finished = bench.build(&mut cargo)?;
        let Ok(metadata) = serde_json::from_str(&finished.stdout) else {
            bench.record(&cargo, &finished);
            return Ok(Err(bench::unbuilt(&finished, Some(gist(&finished.stderr)))));
        };
        let tree = &bench.scratch.tree;
        Ok(Ok(self
            .workspace
            .get_or_init(|| Workspace::new(metadata, tree))))
    }

    fn binaries(&self, bench: &mut Bench) -> Result<&[Listing]> {
        if let Some(listings) = self.binaries.get() {
            return Ok(listings);
        }
        let (mut listings, list) = (Vec::new(), self.command.harness(&["--list"]));
        for binary in self.built.get().into_iter().flatten() {
            let (test, finished) = self.start(bench, binary, &list, bench.suite_limit())?;
            listings.push((binary.clone(), listed(bench, &test, &finished)));
        }
        Ok(self.binaries.get_or_init(|| listings))
    }

    fn run_doctests(
        &self,
        bench: &Bench,
        arguments: Vec<String>,
        limit: Duration,
    ) -> Result<(Command, Finished)> {
        let mut cargo = self.cargo_test(bench, vec!["--doc".into(), "--no-fail-fast".into()]);
        let finished = bench.watch(cargo.args(arguments), limit, false, || false)?;
        Ok((cargo, finished))
    }

    fn doctests(&self, bench: &mut Bench) -> Result<Option<&[String]>> {
        if self.doctests.get().is_none() {
            let mut libraries = self
                .workspace
                .get()
                .into_iter()
                .flat_map(Workspace::documented);
            let mut names = Some(Vec::new());
            if self.command.runs_doctests() && libraries.any(|it| self.covers(&it.0.package)) {
                let list = self.command.harness(&["--list"]);
                let (cargo, finished) = self.run_doctests(bench, list, bench.suite_limit())?;
                names = listed(bench, &cargo, &finished);
            }
            self.doctests.get_or_init(|| names);
        }
        Ok(self.doctests.get().and_then(Option::as_deref))
    }

    /// The doctests of these `names` that are in a package that the leg covers.
    fn as_doctests<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Vec<Test> {
        let test = |name| Some(self.workspace.get()?.library_of(name)?.test(name));
        let tests = names.into_iter().filter_map(test);
        tests.filter(|it| self.covers(&it.package)).collect()
    }

    fn doctest_outcome(&self, name: &str, finished: &Finished) -> Option<Outcome> {
        doctest::outcome(name, self.doctests.get()?.as_ref()?, &finished.stdout)
    }
}

impl Runner for Cargo {
    fn build(&self, bench: &mut Bench, tests: Option<&[Test]>) -> Result<Build> {
        let workspace = match self.workspace(bench)? {
            Ok(workspace) => workspace,
            Err(failure) => return Ok(Build::Failed(failure)),
        };
        let named = workspace.find(&self.package, self.target.as_deref(), |it| self.covers(it));
        let targets = match (tests, named) {
            (_, Err(why)) => return Ok(Build::Absent(why)),
            (Some(tests), _) => tests.iter().filter_map(|it| it.target.clone()).collect(),
            // A leg narrows what the command runs, and adds nothing to it.
            (None, _) if self.command.chooses_targets() => Vec::new(),
            (None, Ok(named)) => named,
        };
        if self.setup.share_builds {
            dependencies::take_over(bench.scratch)?;
        }
        // Doctests have no build of their own, but need the library's.
        let as_built = |it: Target| {
            if it.kind == "doc" {
                Target { kind: "lib", ..it }
            } else {
                it
            }
        };
        let flags = match &Vec::from_iter(targets.into_iter().map(as_built))[..] {
            [] => self.command.all_targets(),
            targets => words::flags(targets),
        };
        let mut cargo = self.cargo_test(bench, flags);
        // Once cargo is known to give launches, the build can give them too.
        let recorder = self.gives_launches.get().and(self.recorder(bench));
        match recorder {
            Some(recorder) => Launch::ask(cargo.arg(MESSAGES), &recorder)?,
            None => _ = cargo.args(["--no-run", MESSAGES]),
        }
        let mut finished = bench.build(&mut cargo)?;
        let messages = std::mem::take(&mut finished.stdout);
        self.keep_launches(bench, &messages);
        bench.record(&cargo, &finished);
        if !finished.succeeded() {
            return Ok(Build::Failed(unbuilt(&finished)));
        }
        self.built.get_or_init(|| {
            let built = section::binaries(&messages).filter_map(|it| self.binary(&it, bench));
            let runs = |it: &Binary| self.covers(&it.package) && !self.command.runs_only_doctests();
            built.filter(runs).collect()
        });
        Ok(Build::Done)
    }

    fn locate(&self, bench: &mut Bench, name: &str) -> Result<Vec<Test>> {
        if doctest::is_doctest(name) {
            // If they cannot be listed, running it shows the error.
            let listed = self.doctests(bench)?;
            let found = self.as_doctests(listed.map_or(vec![name], |all| doctest::find(name, all)));
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let listings = self.binaries(bench)?;
        let mut found = Vec::from_iter(tests_of(listings).filter(|it| it.name == name));
        if found.is_empty() {
            // It may be in a binary that cannot start, and running it there shows the error.
            let unlisted = listings.iter().filter(|(_, names)| names.is_none());
            found.extend(unlisted.map(|(binary, _)| binary.test(name)));
        }
        Ok(found)
    }

    fn is_at_home(&self, test: &Test) -> bool {
        self.home() == Some(&test.package)
    }

    fn selection(&self, test: &Test) -> Test {
        test.clone()
    }

    fn list(&self, bench: &mut Bench) -> Result<Vec<Test>> {
        let doctests = self.doctests(bench)?.unwrap_or_default().iter();
        let doctests = self.as_doctests(doctests.map(String::as_str));
        Ok(tests_of(self.binaries(bench)?).chain(doctests).collect())
    }

    /// No doctests, whose list takes a run of rustdoc.
    fn tests_in(&self, bench: &mut Bench, _: &BTreeSet<PathBuf>) -> Result<Vec<Test>> {
        Ok(match self.build(bench, None)? {
            Build::Done => tests_of(self.binaries(bench)?).collect(),
            _ => Vec::new(),
        })
    }

    fn is_surely_in(&self, test: &Test, files: &BTreeSet<PathBuf>) -> bool {
        let target = test.target.as_ref().filter(|it| it.kind == "test");
        target.is_some_and(|it| {
            files
                .iter()
                .any(|file| file.file_stem() == Some(it.name.as_ref()))
        })
    }

    fn unsearched(&self) -> String {
        let (Some(workspace), Some(built), None) =
            (self.workspace.get(), self.built.get(), &self.target)
        else {
            return String::new();
        };
        let gated = workspace.gated();
        let left = gated.filter(|(it, _)| self.covers(&it.package) && !built.contains(it));
        left.map(|(it, features)| {
            let name = it.target.name;
            format!("; the target {name} was not searched, as it needs `features = {features:?}`")
        })
        .collect()
    }

    fn run(&self, bench: &mut Bench, test: &Test, _: usize) -> Result<Vec<Report>> {
        let Some(binary) = Binary::of(test).filter(|it| it.target.kind != "doc") else {
            let filter = self.command.filtered(&[doctest::filter(&test.name)]);
            let (cargo, finished) = self.run_doctests(bench, filter, bench.timeout)?;
            bench.record(&cargo, &finished);
            let end = self.doctest_outcome(&test.name, &finished);
            let others = (!finished.succeeded()).then(|| unbuilt(&finished));
            let events = end.map(|it| (test.clone(), it.into()));
            return Ok(vec![Report::new(&finished, events, others)]);
        };
        let mut arguments = self.command.filtered(&["--exact", &test.name]);
        let listed = self
            .binaries(bench)?
            .iter()
            .flat_map(|it| it.1.iter().flatten());
        let filters = listed.filter(|it| **it != test.name && self.command.mentions(it));
        arguments.extend(filters.map(|it| format!("--skip={it}")));
        let (command, finished) = self.start(bench, &binary, &arguments, bench.timeout)?;
        bench.record(&command, &finished);
        Ok(vec![libtest::report(test, &finished)])
    }

    /// A failure is left out, so that the test runs again alone.
    fn run_all(
        &self,
        bench: &mut Bench,
        among: Option<&[Test]>,
    ) -> Result<BTreeMap<Test, Outcome>> {
        let wanted = among.map(|it| BTreeSet::from_iter(it.iter().filter_map(Binary::of)));
        let wants =
            |is_it: &dyn Fn(&Binary) -> bool| wanted.as_ref().is_none_or(|it| it.iter().any(is_it));
        let (mut passed, all) = (Vec::new(), self.command.harness(&[]));
        for (binary, names) in self.binaries(bench)? {
            let Some(names) = names
                .as_ref()
                .filter(|it| !it.is_empty() && wants(&|it| it == binary))
            else {
                continue;
            };
            let (command, finished) = self.start(bench, binary, &all, bench.timeout)?;
            bench.record(&command, &finished);
            let results = BTreeMap::from_iter(libtest::results(&finished.stdout));
            let names = names
                .iter()
                .filter(|it| results.get(it.as_str()) == Some(&"ok"));
            passed.extend(names.map(|it| binary.test(it)));
        }
        if wants(&|it| it.target.kind == "doc")
            && let Some(names @ [_, ..]) = self.doctests(bench)?
        {
            let (cargo, finished) = self.run_doctests(bench, all, bench.timeout)?;
            bench.record(&cargo, &finished);
            let passes = |it: &&str| self.doctest_outcome(it, &finished) == Some(Outcome::Passed);
            passed.extend(self.as_doctests(names.iter().map(String::as_str).filter(passes)));
        }
        Ok(passed.into_iter().map(|it| (it, Outcome::Passed)).collect())
    }

    fn is_changed(&self, name: &str, source: &Source, changed: &BTreeSet<PathBuf>) -> bool {
        changes::touch(&self.package, name, source, changed)
    }

    fn by_hand(&self, _: &Scratch, names: &[String]) -> Vec<Vec<String>> {
        let start = vec!["CARGO_TARGET_DIR=target".into()];
        vec![
            [
                start,
                self.words(self.command.filtered(&["--exact"])),
                names.into(),
            ]
            .concat(),
        ]
    }
}

/// The names in a list, or `None` if listing failed, which is logged.
fn listed(bench: &mut Bench, cargo: &Command, finished: &Finished) -> Option<Vec<String>> {
    if !finished.succeeded() {
        bench.record(cargo, finished);
    }
    finished
        .succeeded()
        .then(|| libtest::listed(&finished.stdout))
}

fn tests_of(listings: &[Listing]) -> impl Iterator<Item = Test> {
    listings
        .iter()
        .flat_map(|(binary, names)| names.iter().flatten().map(|name| binary.test(name)))
}

fn unbuilt(finished: &Finished) -> Outcome {
    let error = finished.stderr.lines().find(|it| it.starts_with("error"));
    bench::unbuilt(finished, error.map(String::from))
}
