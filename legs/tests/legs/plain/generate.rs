//! Fills a runner's templates with random functions, tests and legs.

use std::collections::BTreeMap;
use std::fmt::Display;

use fastrand::Rng;

use crate::project::Project;

type Texts = &'static [&'static str];

/// What the projects of one runner are made of.
#[derive(Default)]
pub struct Runner {
    /// A shell command that succeeds if the tools are installed.
    pub tools: &'static str,
    /// One project for each, and few where the tool is slow. An even seed sets `batch`.
    pub seeds: &'static [u64],
    /// How many legs of a project are left wholly to chance.
    pub free_legs: usize,
    /// The head of a plan, and what a person types to run `{title}`. The seeds take them in turn.
    pub ways: &'static [[&'static str; 2]],
    /// `legs` sees only the exit status, so it cannot tell twins apart or miss a test.
    pub only_status: bool,
    pub files: &'static [(&'static str, &'static str)],
    pub install: Option<fn(&Project)>,
    /// The first is imported before any test begins, and the others by a test's body.
    pub sources: &'static [Source],
    /// The package at the root, if the tool has packages.
    pub root: &'static str,
    /// A file of tests, and its package. Twins take different entries.
    pub homes: &'static [[&'static str; 2]],
    /// The start of each file of tests.
    pub prelude: &'static str,
    /// What a plan calls the test `{title}` in `{file}`.
    pub name: &'static str,
    /// A test that passes if `{holds}`, and notes its `{id}` in the file `$JOURNAL`.
    pub test: &'static str,
    /// The same test, skipped.
    pub skipped: &'static str,
    /// The same test, with `{holds}` in a set-up that comes before its body.
    pub set_up: Option<&'static str>,
    /// The same test, failing in other ways.
    pub unusual: Texts,
    /// Where a test of the root package gets its `{input}`, the number 3.
    pub inputs: Texts,
}

/// A file that legs edit.
pub struct Source {
    pub file: &'static str,
    /// Holds the `{functions}`.
    pub text: &'static str,
    /// The function `{n}`, whose `{body}` is an expression in `x`.
    pub function: &'static str,
    /// In the tests' language: the function `{n}` gives `{want}` for 3.
    pub holds: &'static str,
    /// A shell command that succeeds if `{file}` loads.
    pub load: &'static str,
    /// Bodies that load and fail, beside the one that is off by one.
    pub wrong: Texts,
    /// Bodies that do not load.
    pub broken: Texts,
}

pub struct Leg {
    pub source: &'static Source,
    pub find: String,
    pub replace: String,
    /// The part of the name by which a person selects the tests.
    pub title: String,
    pub name: String,
    pub package: Option<&'static str>,
    /// The id and the package of each test that has the name.
    pub twins: Vec<(usize, &'static str)>,
}

/// What a leg leans towards, since chance alone would need too many. It decides no verdict.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Catch,
    Split,
    Unloadable,
    Unstarted,
    AlreadyRed,
    NoTest,
    Free,
}

#[derive(Clone, Copy, PartialEq)]
enum Check {
    Sound,
    /// Calls a function that no leg edits.
    Blind,
    Failing,
    InSetUp,
    Skipped,
}

pub fn fill(template: &str, values: &[(&str, &dyn Display)]) -> String {
    values.iter().fold(template.into(), |text, (key, value)| {
        text.replace(&format!("{{{key}}}"), &value.to_string())
    })
}

fn shuffled<T>(rng: &mut Rng, items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    rng.shuffle(&mut items);
    items
}

/// The generated files of a project, and its legs.
pub fn generate(runner: &Runner, seed: u64) -> (BTreeMap<&'static str, String>, Vec<Leg>) {
    use {Aim::*, Check::*};
    let rng = &mut Rng::with_seed(seed);
    let mut aims = vec![Catch, Split, Unloadable, AlreadyRed, NoTest];
    aims.extend(runner.set_up.map(|_| Unstarted));
    aims.extend(vec![Free; runner.free_legs]);
    rng.shuffle(&mut aims);
    let spare = aims.len();
    let factor = |n| n + 10;
    let body = |n| format!("x * {}", factor(n));

    let mut files = BTreeMap::new();
    for source in runner.sources {
        let function = |n| fill(source.function, &[("n", &n), ("body", &body(n))]) + "\n";
        let functions = String::from_iter((0..=spare).map(function));
        files.insert(source.file, fill(source.text, &[("functions", &functions)]));
    }
    for [file, _] in runner.homes {
        let text = files.entry(*file).or_default();
        if !text.ends_with(runner.prelude) {
            *text += runner.prelude;
        }
    }

    // Dealt in turn, so that a few draws miss none.
    let mut inputs = shuffled(rng, runner.inputs).into_iter().cycle();
    let tests = [&[runner.test], runner.unusual].concat();
    let mut tests = shuffled(rng, tests).into_iter().cycle();
    let mut legs = Vec::new();
    for (n, aim) in aims.into_iter().enumerate() {
        let source = rng.choice(&runner.sources[usize::from(aim == Unloadable)..]);
        let source = source.unwrap();
        let wrong = [&["{body} + 1"], source.wrong].concat();
        let bodies = match aim {
            Unloadable => source.broken.to_vec(),
            Free => [&["({body})"], &wrong[..], &wrong, source.broken].concat(),
            _ => wrong,
        };
        let mut any = || rng.choice([Sound, Sound, Sound, Blind, Skipped]).unwrap();
        let checks = match aim {
            Catch => vec![Sound, Sound, Skipped],
            Split => vec![Sound, Blind],
            Unloadable => vec![Sound, any()],
            Unstarted => vec![InSetUp, rng.choice([Sound, Blind]).unwrap()],
            AlreadyRed => vec![Failing, any()],
            NoTest => vec![Skipped; rng.usize(..2)],
            Free => [any(), any(), any()][..rng.usize(1..=3)].to_vec(),
        };

        let title = format!("t{n}");
        let name = |file: &str| fill(runner.name, &[("file", &file), ("title", &title)]);
        let homes = shuffled(rng, 0..runner.homes.len());
        let [first_file, first_package] = runner.homes[homes[0]];
        let mut twins = Vec::new();
        for (check, home) in checks.into_iter().zip(homes) {
            let [file, package] = runner.homes[home];
            let id = n * runner.homes.len() + home;
            let template = match check {
                Skipped => runner.skipped,
                InSetUp => runner.set_up.unwrap(),
                _ => tests.next().unwrap(),
            };
            let (called, n) = match check {
                Blind => (rng.choice(runner.sources).unwrap(), spare),
                _ => (source, n),
            };
            let want = if check == Failing { 999 } else { 3 * factor(n) };
            let holds = fill(called.holds, &[("n", &n), ("want", &want)]);
            let input = (package == runner.root).then(|| inputs.next()).flatten();
            let values: [(_, &dyn Display); 5] = [
                ("title", &title),
                ("id", &id),
                ("home", &home),
                ("holds", &holds),
                ("input", input.unwrap_or(&"3")),
            ];
            *files.get_mut(file).unwrap() += &(fill(template, &values) + "\n");
            twins.extend((name(file) == name(first_file)).then_some((id, package)));
        }
        legs.push(Leg {
            source,
            find: body(n),
            replace: fill(rng.choice(bodies).unwrap(), &[("body", &body(n))]),
            name: name(first_file),
            package: (!runner.root.is_empty() && rng.u8(..3) == 0).then_some(first_package),
            title,
            twins,
        });
    }
    (files, legs)
}
