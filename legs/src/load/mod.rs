//! Asks a file's own language whether it compiles and loads in a new process.
//!
//! A language has several checks, the most thorough first. A check may fail on a sound file, as on a
//! script that needs arguments. So an edit is to blame only if a check fails otherwise than without it.
//!
//! | language | the check |
//! | --- | --- |
//! | Rust | the tests' own build, if it compiles the file. Otherwise `cargo build --all-targets` on its package, or rustc on the file alone |
//! | Go | its package and that package's tests are compiled, and `init` runs |
//! | Python | it is imported, by pytest if that is the runner |
//! | JavaScript, TypeScript | it is imported by Node or vitest, or through the project's TypeScript, esbuild or Babel |
//! | JSON, shell | it is parsed. JSON that needs it is read as JSON5 |
//!
//! A file is known by its extension or its `#!` line. If it loads, a red test is red, whatever it
//! raised.

mod go;
mod language;
mod rust;
mod scripts;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

pub use self::language::Language;
pub use self::rust::is_compiled;
use crate::plan::Setup;
use crate::runner::{Bench, Runner, bench, gist};
use crate::support::process::Finished;
use crate::test::Test;

/// A script may never end, as a server does not. And a short `--timeout` must not cut off a check.
const LIMITS: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(30)];

/// What one check says.
pub type Answer = Result<(), Failure>;

pub struct Failure {
    /// What is compared.
    kind: String,
    said: String,
}

impl Failure {
    pub fn of(said: String) -> Self {
        Self::of_kind(&said.clone(), said)
    }

    /// Words with digits are left out: an edit moves lines, and each run has other addresses.
    fn of_kind(kind: &str, said: String) -> Self {
        let words = kind.split(|it: char| !it.is_alphanumeric());
        let words =
            words.filter(|it| !it.is_empty() && !it.contains(|it: char| it.is_ascii_digit()));
        Self {
            kind: Vec::from_iter(words).join(" "),
            said,
        }
    }
}

/// What the checks said of one state of a file.
#[derive(Default)]
pub struct Answers {
    /// By the name of the check, in the order of asking.
    failures: Vec<(String, Failure)>,
    has_passed: bool,
}

impl Answers {
    /// Whether there is no need to ask about the file without the edit.
    pub fn are_all_good(&self) -> bool {
        self.failures.is_empty()
    }

    /// What a check says that it does not say of the `clean` file.
    pub fn new_failure(&self, clean: &Self) -> Option<&str> {
        let old = BTreeMap::from_iter(clean.failures.iter().map(|(check, it)| (check, &it.kind)));
        let mut failures = self.failures.iter();
        let new = failures.find(|(check, it)| old.get(check) != Some(&&it.kind));
        new.map(|(_, it)| it.said.as_str())
    }

    /// Why no check vouches for the file, if none does.
    pub fn doubt(&self) -> Option<&str> {
        let last = self.failures.last();
        (!self.has_passed).then(|| last.map_or("no check reads it", |(_, it)| &it.said))
    }

    /// Returns whether the check passed.
    fn add(&mut self, check: &str, answer: Answer) -> bool {
        let passed = answer.is_ok();
        self.has_passed |= passed;
        self.failures
            .extend(answer.err().map(|it| (check.into(), it)));
        passed
    }
}

/// An edited file, and the project that it is loaded in.
pub struct Question<'a> {
    pub setup: &'a Setup,
    pub runner: &'a dyn Runner,
    pub file: &'a Path,
    /// One of the tests that are to catch the edit.
    pub test: &'a Test,
}

impl Question<'_> {
    /// Asks about the file as it is in the copy, where the runner's build has succeeded.
    pub fn ask(&self, bench: &mut Bench) -> Result<Answers> {
        let mut answers = Answers::default();
        let clean = bench.scratch.source.text(self.file).unwrap_or_default();
        match Language::of(self.file, clean) {
            Some(Language::Rust) => rust::ask(self, bench, &mut answers)?,
            Some(Language::Go) => go::ask(self, bench, &mut answers)?,
            Some(language) => scripts::ask(self, language, bench, &mut answers)?,
            None => {}
        }
        Ok(answers)
    }

    fn command(&self, bench: &Bench, words: &[&str]) -> Command {
        bench.command(
            self.setup,
            &Vec::from_iter(words.iter().map(|&it| it.into())),
        )
    }
}

/// Runs a check that exits with 0 if the file loads, and may write why not to `report`.
pub fn by_script(bench: &mut Bench, command: &mut Command, report: &Path) -> Result<Answer> {
    let finished = bench.run(command, bench.timeout.clamp(LIMITS[0], LIMITS[1]))?;
    Ok(match fs::read_to_string(report) {
        _ if finished.succeeded() => Ok(()),
        _ if finished.limit.is_some() => Err(Failure::of(finished.ending())),
        Ok(why) if !why.is_empty() => Err(Failure::of_kind(&why, gist(&why))),
        _ => {
            let (ending, said) = (finished.ending(), bench::complaint(&finished));
            Err(Failure::of_kind(&ending, format!("{said} ({ending})")))
        }
    })
}

/// Runs a compiler. Its failures are told apart by the lines of its errors that `count`.
fn by_compiler(
    bench: &mut Bench,
    command: &mut Command,
    count: fn(&str) -> bool,
) -> Result<Answer> {
    let finished = bench.build(command)?;
    bench.record(command, &finished);
    Ok(errors(&finished, count))
}

fn errors(finished: &Finished, count: fn(&str) -> bool) -> Answer {
    if finished.succeeded() {
        return Ok(());
    }
    let lines = finished.stderr.lines().chain(finished.stdout.lines());
    let mut lines = Vec::from_iter(lines.filter(|it| count(it)));
    let said = lines
        .first()
        .map_or_else(|| bench::opening(finished), |it| gist(it));
    // Compilers that run side by side finish in any order.
    lines.sort_unstable();
    lines.dedup();
    Err(Failure::of_kind(&lines.join("\n"), said))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(checks: &[&str]) -> Answers {
        let mut answers = Answers::default();
        for (check, &said) in checks.iter().enumerate() {
            let answer = if said == "ok" {
                Ok(())
            } else {
                Err(Failure::of(said.into()))
            };
            answers.add(&check.to_string(), answer);
        }
        answers
    }

    #[test]
    fn an_edit_is_blamed_for_a_failure_that_the_clean_file_does_not_have() {
        for (clean, edited, blamed) in [
            (&["ok"][..], &["no oss", "ok"][..], Some("no oss")),
            (&["line 1 at 0x1f", "ok"], &["line 2 at 0xa0", "ok"], None),
            (&["no argv", "ok"], &["no oss", "ok"], Some("no oss")),
            (&["no argv", "ok"], &["no argv", "syntax"], Some("syntax")),
            (&["no argv", "ok"], &["ok"], None),
        ] {
            assert_eq!(answers(edited).new_failure(&answers(clean)), blamed);
        }
    }

    #[test]
    fn a_file_is_in_doubt_until_a_check_passes() {
        let doubts = [&[][..], &["a", "b"], &["a", "ok"]].map(answers);
        let expected = [Some("no check reads it"), Some("b"), None];
        assert_eq!(doubts.each_ref().map(Answers::doubt), expected);
    }
}
