//! `legs` against the plain sequence (test, edit, test, undo, test) on generated projects.
//!
//! Each generated test notes in a journal that it began and that it passed, so the expected
//! verdict owes nothing to the tool's report, which is what `legs` reads.
//! `JSONTALLY_SEED` tries another seed, with every command of each runner.

mod cargo;
mod command;
mod generate;
mod go;
mod javascript;
mod pytest;

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::project::{Project, Run, edit, has};
use generate::{Leg, Runner, fill, generate};

const ENV: [(&str, &str); 1] = [("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")];
const SPLIT: &str = "twins that disagree";
const RED_UNLOADED: &str = "a red test, by an edit that does not load";

/// Expects the verdicts of the plain sequence from `legs`, and every kind of case from the seeds.
fn compare(runner: &Runner) {
    if !has(Command::new("sh").args(["-c", runner.tools])) {
        return;
    }
    let chosen = std::env::var("JSONTALLY_SEED").ok();
    let chosen = chosen.map(|seed| vec![seed.parse().unwrap(); runner.ways.len()]);
    let seeds = chosen.as_deref().unwrap_or(runner.seeds);
    let mut seen = BTreeSet::new();
    for (&seed, &[head, command]) in seeds.iter().zip(runner.ways) {
        let (files, legs) = generate(runner, seed);
        let [project, copy] = [(); 2].map(|()| {
            let project = Project::of(runner.files);
            for (path, text) in &files {
                project.write(path, text);
            }
            if let Some(install) = runner.install {
                install(&project);
            }
            project
        });
        println!("seed {seed}\n{head}");
        for (path, text) in &files {
            println!("--- {path}\n{text}");
        }

        let person = Person {
            runner,
            command,
            project: copy,
        };
        let case = |(n, leg): (usize, &Leg)| {
            let texts = [leg.find.as_str(), &leg.replace];
            let mut entry = edit(&format!("{seed}-{n}"), leg.source.file, texts, &leg.name);
            if let Some(package) = leg.package {
                entry["package"] = package.into();
            }
            let verdict = person.judge(leg, &mut seen);
            println!("{verdict} {entry}");
            seen.insert(verdict);
            (verdict, entry)
        };
        let cases = Vec::from_iter(legs.iter().enumerate().map(case));
        let head = format!("{head}\nbatch = {}", seed % 2 == 0);
        project.check(&head, &cases, |it| it.envs(ENV));
    }
    let mut wanted = BTreeSet::from(["caught", "survived", "build-error", "baseline-failed"]);
    wanted.extend([SPLIT, RED_UNLOADED]);
    wanted.extend((!runner.only_status).then_some("no-such-test"));
    assert!(
        chosen.is_some() || seen == wanted,
        "the seeds give only {seen:?}"
    );
}

/// Someone who edits a project in place, and types its own test command.
struct Person<'a> {
    runner: &'a Runner,
    command: &'a str,
    project: Project,
}

/// The ids of the tests that began in one run, and of those that passed.
struct Journal {
    began: BTreeSet<usize>,
    passed: BTreeSet<usize>,
    success: bool,
}

impl Person<'_> {
    fn succeeds(&self, line: &str) -> bool {
        let mut shell = Command::new("sh");
        (shell.args(["-c", line]).current_dir(&self.project.root))
            .envs(ENV)
            .env("JOURNAL", self.project.root.join("journal"))
            .env("CARGO_TARGET_DIR", self.project.root.join("target"))
            // Bytecode can outlive an edit made within the second.
            .env("PYTHONDONTWRITEBYTECODE", "1");
        Run::of(&mut shell).code == Some(0)
    }

    fn test(&self, leg: &Leg) -> Journal {
        self.project.write("journal", "");
        let package = leg.package.unwrap_or(self.runner.root);
        let line = fill(
            self.command,
            &[("title", &leg.title), ("package", &package)],
        );
        let success = self.succeeds(&line);
        let journal = fs::read_to_string(self.project.root.join("journal")).unwrap();
        let ids = |word| {
            let ids = journal.lines().filter_map(|it| it.strip_prefix(word));
            BTreeSet::from_iter(ids.map(|it: &str| it.parse().unwrap()))
        };
        Journal {
            began: ids("began "),
            passed: ids("passed "),
            success,
        }
    }

    /// The tests that the leg's name stands for.
    fn matches(&self, leg: &Leg, began: &BTreeSet<usize>) -> BTreeSet<usize> {
        let ran = || leg.twins.iter().filter(|(id, _)| began.contains(id));
        // The root's test is the one that is meant even if it is skipped.
        let root = (leg.twins.iter().map(|it| it.1)).find(|it| *it == self.runner.root);
        let package = leg.package.or(root);
        let matches = ran().filter(|it| package.is_none_or(|package| package == it.1));
        matches.map(|it| it.0).collect()
    }

    /// The verdict. Adds the rare kinds of case that it meets to `seen`.
    fn judge(&self, leg: &Leg, seen: &mut BTreeSet<&str>) -> &'static str {
        let only_status = self.runner.only_status;
        let before = self.test(leg);
        let tests = self.matches(leg, &before.began);
        if tests.is_empty() && !only_status {
            return "no-such-test";
        }
        if !tests.is_subset(&before.passed) {
            return "baseline-failed";
        }

        let file = leg.source.file;
        let loads = || self.succeeds(&fill(leg.source.load, &[("file", &file)]));
        let clean = fs::read(self.project.root.join(file)).unwrap();
        self.project.edit(file, &leg.find, &leg.replace);
        let (edited, loaded) = (self.test(leg), loads());
        self.project.write(file, clean);
        assert!(tests.is_subset(&self.test(leg).passed), "a flaky test");
        assert!(loaded || loads(), "{file} never loads");

        let green = &tests & &edited.passed;
        let red = &(&tests & &edited.began) - &green;
        if !red.is_empty() {
            seen.extend((!loaded).then_some(RED_UNLOADED));
            seen.extend((loaded && !green.is_empty()).then_some(SPLIT));
        }
        match () {
            _ if !loaded => "build-error",
            _ if only_status && edited.success => "survived",
            _ if only_status => "caught",
            _ if !green.is_empty() => "survived",
            _ if red == tests => "caught",
            _ => "build-error",
        }
    }
}
