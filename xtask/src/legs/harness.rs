//! Builds, lists and runs the tests of one package in the scratch copy.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Message, Package};

use super::doctest;
use super::scratch::Scratch;
use super::test::{Binary, Target, Test};
use super::verdict::Outcome;
use crate::process::{self, Finished};
use crate::text;

/// A defect can make a constant or a macro loop for ever.
const BUILD_LIMIT: Duration = Duration::from_secs(30 * 60);
/// Listing doctests compiles them, which a short `--timeout` must not cut off.
const LIST_LIMIT: Duration = Duration::from_secs(60);
/// A quick test runs several times, which exposes one that passes or fails by chance.
const REPEAT_FOR: Duration = Duration::from_millis(200);
const MOST_RUNS: usize = 10;
const LOGGED_LINES: usize = 200;

/// How a build ended.
pub enum Build {
    Done {
        binaries: Vec<Binary>,
        fresh: bool,
    },
    /// With the compiler's first error.
    Failed(String),
    Hung,
}

/// The tests of a package with one set of features.
pub struct Harness {
    package: Package,
    features: BTreeSet<String>,
    /// Bounds each run of a test.
    timeout: Duration,
    /// The package's programs, which its tests may start.
    programs: Vec<(String, PathBuf)>,
    /// The names of the doctests on clean source.
    doctests: Vec<String>,
}

impl Harness {
    pub fn new(package: Package, features: BTreeSet<String>, timeout: Duration) -> Self {
        Self {
            package,
            features,
            timeout,
            programs: Vec::new(),
            doctests: Vec::new(),
        }
    }

    /// The targets that a leg's `target` can mean.
    pub fn targets_called(&self, name: &str) -> BTreeSet<Target> {
        let targets = self
            .package
            .targets
            .iter()
            .filter(|it| !it.is_custom_build());
        targets
            .map(Target::new)
            .filter(|it| it.is_called(name))
            .collect()
    }

    /// `cargo test` for the package.
    fn cargo_test(&self, scratch: &Scratch) -> Command {
        let mut cargo = scratch.command("cargo");
        cargo.args(["test", "--package", &self.package.name]);
        cargo.args(self.features.iter().flat_map(|it| ["--features", it]));
        cargo
    }

    /// Builds `targets`, or with `None` all that hold tests. Runs nothing.
    pub fn build(
        &mut self,
        scratch: &Scratch,
        targets: Option<&BTreeSet<Target>>,
        log: &mut String,
    ) -> Result<Build> {
        let mut cargo = self.cargo_test(scratch);
        cargo.args(["--no-run", "--message-format", "json-render-diagnostics"]);
        match targets {
            Some(targets) => cargo.args(targets.iter().flat_map(Target::flags)),
            None => cargo.arg("--tests"),
        };
        let mut finished = process::capture(&mut cargo, Some(BUILD_LIMIT.max(self.timeout)))?;
        let messages = std::mem::take(&mut finished.stdout);
        record(log, &cargo, &finished);
        if finished.status.is_none() {
            return Ok(Build::Hung);
        }
        if !finished.succeeded() {
            let error = finished.stderr.lines().find(|it| it.starts_with("error"));
            return Ok(Build::Failed(error.map_or(finished.ending(), String::from)));
        }

        let (mut binaries, mut fresh) = (Vec::new(), true);
        for message in Message::parse_stream(messages.as_bytes()) {
            let Message::CompilerArtifact(artifact) = message? else {
                continue;
            };
            fresh &= artifact.fresh;
            let Artifact {
                executable: Some(path),
                target,
                profile,
                ..
            } = artifact
            else {
                continue;
            };
            if profile.test {
                let (target, path) = (Target::new(&target), Some(path.into()));
                binaries.push(Binary { target, path });
            } else if self.programs.iter().all(|(name, _)| *name != target.name) {
                self.programs.push((target.name, path.into()));
            }
        }
        binaries.sort();
        Ok(Build::Done { binaries, fresh })
    }

    /// The tests in a binary. One that cannot list them has none that a leg can name.
    pub fn list(&self, scratch: &Scratch, binary: &Binary) -> Result<Vec<Test>> {
        let names = |filter: &[&str]| -> Result<BTreeSet<String>> {
            let mut command = self.command(scratch, binary)?;
            command.args(["--list", "--format", "terse"]).args(filter);
            let listed = process::capture(&mut command, Some(LIST_LIMIT.max(self.timeout)))?.stdout;
            let names = listed.lines().filter_map(|it| it.strip_suffix(": test"));
            Ok(names.map(String::from).collect())
        };
        let ignored = names(&["--ignored"])?;
        let test = |name| Test {
            binary: binary.clone(),
            ignored: ignored.contains(&name),
            name,
        };
        Ok(names(&[])?.into_iter().map(test).collect())
    }

    /// The doctests of the library. Call it on clean source.
    pub fn list_doctests(&mut self, scratch: &Scratch) -> Result<Vec<Test>> {
        let Some(library) = self.package.targets.iter().find(|it| it.doctest) else {
            return Ok(Vec::new());
        };
        let (target, path) = (Target::new(library), None);
        let tests = self.list(scratch, &Binary { target, path })?;
        self.doctests = tests.iter().map(|test| test.name.clone()).collect();
        Ok(tests)
    }

    /// Runs a test at least `least_runs` times, each in a process of its own.
    pub fn run(
        &self,
        scratch: &Scratch,
        test: &Test,
        least_runs: usize,
        log: &mut String,
    ) -> Result<Outcome> {
        let start = Instant::now();
        let first = self.run_once(scratch, test, log)?;
        for runs in 1..MOST_RUNS {
            if first == Outcome::Hung || (runs >= least_runs && start.elapsed() > REPEAT_FOR) {
                break;
            }
            let mut repeat_log = String::new();
            let outcome = self.run_once(scratch, test, &mut repeat_log)?;
            if outcome != first {
                *log += &repeat_log;
                return Ok(if outcome == Outcome::Hung {
                    outcome
                } else {
                    Outcome::Unsteady
                });
            }
        }
        Ok(first)
    }

    /// Runs a test in a process of its own, so that an abort is that test's failure.
    pub fn run_once(&self, scratch: &Scratch, test: &Test, log: &mut String) -> Result<Outcome> {
        let mut command = self.command(scratch, &test.binary)?;
        if test.is_doctest() {
            command.arg(doctest::filter(&test.name));
        } else {
            command.args(["--exact", "--nocapture", &test.name]);
        }
        let finished = process::capture(&mut command, Some(self.timeout))?;
        record(log, &command, &finished);
        Ok(match finished.status {
            None => Outcome::Hung,
            Some(_) if test.is_doctest() => {
                doctest::outcome(&test.name, &self.doctests, &finished.stdout)
            }
            Some(status) if status.success() => Outcome::Passed,
            Some(_) => Outcome::Failed,
        })
    }

    /// Whether all tests of a binary pass together.
    pub fn all_pass(&self, scratch: &Scratch, binary: &Binary) -> Result<bool> {
        let mut command = self.command(scratch, binary)?;
        Ok(process::capture(&mut command, Some(self.timeout))?.succeeded())
    }

    /// A test binary in the folder and environment that cargo would give it.
    fn command(&self, scratch: &Scratch, binary: &Binary) -> Result<Command> {
        let Some(path) = &binary.path else {
            let mut cargo = self.cargo_test(scratch);
            cargo.args(["--doc", "--"]);
            return Ok(cargo);
        };
        let Package {
            name,
            version,
            manifest_path,
            ..
        } = &self.package;
        let folder = manifest_path.parent().context("a manifest has a folder")?;
        let mut command = scratch.command(path);
        command
            .current_dir(folder)
            .env("CARGO_MANIFEST_DIR", folder)
            .env("CARGO_MANIFEST_PATH", manifest_path)
            .env("CARGO_PKG_NAME", name.as_str())
            .env("CARGO_PKG_VERSION", version.to_string());
        for (name, path) in &self.programs {
            command.env(format!("CARGO_BIN_EXE_{name}"), path);
        }
        Ok(command)
    }
}

/// Adds a command and the end of its output to a leg's log.
fn record(log: &mut String, command: &Command, finished: &Finished) {
    let output = [&finished.stdout, &finished.stderr].map(|it| text::last_lines(it, LOGGED_LINES));
    let (command, output) = (process::display(command), output.join("\n"));
    let (ending, seconds) = (finished.ending(), finished.elapsed.as_secs_f64());
    let _ = writeln!(
        log,
        "$ {command}\n{}\n[{ending}, {seconds:.2} s]\n",
        output.trim()
    );
}
