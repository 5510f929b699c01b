//! A test tool that starts no process, and a sweep that uses it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::json;

use super::{Group, Job, Queue, Recorder, Worker};
use crate::edit::Edit;
use crate::output::Output;
use crate::plan::{self, RunnerKind};
use crate::progress::Progress;
use crate::results::{LegResult, Results};
use crate::runner::{Bench, Build, Event, Report, Runner};
use crate::scratch::Scratch;
use crate::source::Source;
use crate::support::process::{Finished, Limit};
use crate::test::{Outcome, Target, Test};

/// Each holds the word `right`. The tests `a` to `d` fail if theirs says `wrong`.
const FILES: [&str; 5] = ["a.c", "b.c", "c.txt", "d.json", "e.rs"];
const TIME_LIMIT: Limit = Limit::Time(Duration::from_secs(8));
const RUNS_PER_START: usize = 3;

/// Keeps a journal of its builds and runs.
struct Tool(Arc<Mutex<Vec<String>>>, RunnerKind);

/// The files that differ from the source: `~` marks a harmless edit, `!` a defect and `?` a typo.
fn edits(bench: &Bench) -> String {
    let edit = |file: &str| {
        let mark = match &*fs::read_to_string(bench.scratch.tree.join(file)).unwrap() {
            "right" => return None,
            "wrong" => '!',
            "typo" => '?',
            _ => '~',
        };
        Some(format!("{}{mark}", &file[..1]))
    };
    FILES.into_iter().filter_map(edit).collect()
}

impl Tool {
    fn outcome(&self, bench: &Bench, test: &Test) -> Outcome {
        let edits = edits(bench);
        let journal = self.0.lock().unwrap();
        let is_in_library = test.target.as_ref().is_none_or(Target::is_library);
        let fails = match &*test.name {
            "a" | "b" | "c" | "d" => edits.contains(&format!("{}!", test.name)),
            "twin" => is_in_library && edits.contains("a!"),
            "reads_a" => edits.contains('a'),
            "pair" => test.package == "home" && edits.contains('!'),
            "abroad" | "slow" | "unlisted" => edits.contains('!'),
            "shaky" => edits.contains("a!") || (edits == "b!" && journal.len().is_multiple_of(2)),
            "stays_red" => journal.iter().any(|it| it.contains('!')),
            "fumbles" => edits == "a~b~" && journal.last().is_some_and(|it| it != "fumbles"),
            "filtered" | "broken" => return Outcome::Unstarted(String::new()),
            name if name.starts_with("hangs") => false,
            "red" | "slow_red" => true,
            "coin" => journal.iter().filter(|it| *it == "coin").count() < 5,
            "unstartable" if edits.contains('!') => return Outcome::Unstarted(String::new()),
            "unstartable" => false,
            "sleeps" => {
                std::thread::sleep(Duration::from_millis(10));
                edits.contains('!')
            }
            "ignored" => return Outcome::Skipped,
            _ => return Outcome::Missing,
        };
        if fails {
            Outcome::Failed
        } else {
            Outcome::Passed
        }
    }
}

impl Runner for Tool {
    fn build(&self, bench: &mut Bench, _: Option<&[Test]>) -> Result<Build> {
        let edits = edits(bench);
        self.0.lock().unwrap().push(format!("[{edits}]"));
        Ok(match &*edits {
            _ if edits.contains('?') => Build::Failed(Outcome::Unbuilt("a typo".into())),
            _ => Build::Done,
        })
    }

    fn locate(&self, _: &mut Bench, name: &str) -> Result<Vec<Test>> {
        let within = |kind: &'static str| Test {
            target: Some(Target {
                kind,
                name: kind.into(),
            }),
            ..Test::named(name)
        };
        let of = |package: &str| Test {
            package: package.into(),
            ..Test::named(name)
        };
        Ok(match name {
            "pair" => vec![of("home"), of("away")],
            "abroad" => vec![of("away")],
            "panics" => panic::resume_unwind(Box::new(())),
            "twin" => vec![within("lib"), within("test")],
            _ => vec![Test::named(name)],
        })
    }

    fn is_at_home(&self, test: &Test) -> bool {
        test.package == "home"
    }

    fn is_absent(&self, _: &mut Bench, name: &str) -> Result<bool> {
        Ok(name == "filtered")
    }

    fn leaves_out(&self, _: &mut Bench, test: &Test) -> Result<bool> {
        Ok(test.name == "unlisted")
    }

    fn sees_bodies_begin(&self) -> bool {
        self.1 != RunnerKind::Vitest
    }

    fn selection(&self, test: &Test) -> Test {
        test.clone()
    }

    fn list(&self, _: &mut Bench) -> Result<Vec<Test>> {
        Ok(["a", "b", "reads_a", "red"].map(Test::named).into())
    }

    fn run(&self, bench: &mut Bench, test: &Test, times: usize) -> Result<Vec<Report>> {
        let run = |_| {
            let outcome = self.outcome(bench, test);
            self.0.lock().unwrap().push(test.name.clone());
            bench.log += &format!("<{outcome:?}>");
            // A name such as `hangs_begun_crowded` lists how its test hangs with a defect.
            let is = |how| test.name.split('_').any(|it| it == how);
            let is_selected = !test.name.contains(' ') || test.name.contains("early");
            let hangs = test.name.starts_with("hangs") && is_selected && edits(bench).contains('!');
            let seconds = [("slow", 60), ("near", 3), ("roomy", 2)]
                .into_iter()
                .find(|it| is(it.0));
            let finished = Finished {
                status: (!hangs).then(Default::default),
                limit: hangs.then_some(TIME_LIMIT),
                stdout: String::new(),
                stderr: String::new(),
                elapsed: Duration::from_secs(seconds.map_or(0, |it| it.1)),
            };
            let own = if hangs {
                is("begun").then_some(Event::Began)
            } else {
                Some(outcome.into())
            };
            let other = is("crowded").then(|| (Test::named("other"), Outcome::Passed.into()));
            Report::new(
                &finished,
                own.map(|it| (test.clone(), it)).into_iter().chain(other),
                None,
            )
        };
        let times = if test.name == "coin" { 1 } else { times };
        Ok((0..times.clamp(1, RUNS_PER_START)).map(run).collect())
    }

    /// Does not get as far as `a`, as after an abort.
    fn run_all(&self, bench: &mut Bench, _: Option<&[Test]>) -> Result<BTreeMap<Test, Outcome>> {
        self.0.lock().unwrap().push("all".into());
        let tests = self.list(bench)?.into_iter().skip(1);
        let outcome = |test: Test| (test.clone(), self.outcome(bench, &test));
        Ok(tests.map(outcome).collect())
    }

    fn is_changed(&self, _: &str, _: &Source, _: &BTreeSet<PathBuf>) -> bool {
        unreachable!("a sweep selects nothing")
    }

    fn by_hand(&self, _: &Scratch, _: &[String]) -> Vec<Vec<String>> {
        unreachable!("a sweep prints no command")
    }
}

pub struct Swept {
    pub legs: Vec<LegResult>,
    /// Each build as its edits in brackets, and each run as the test's name. `a*3` is three runs.
    pub journal: String,
    /// That of the first leg.
    pub log: String,
}

/// Sweeps a plan of `head` and `legs`, each of which is a file, its new text, and the tests.
pub fn sweep(head: &str, legs: &[&str], matrix: bool) -> Result<Swept> {
    let mut plan = format!("{head}\n");
    for (id, leg) in legs.iter().enumerate() {
        let words = Vec::from_iter(leg.split(' '));
        let (file, replace, tests) = (words[0], words[1], json!(words[2..]));
        plan += &format!("[[leg]]\nid = '{id}'\ndefect = '{leg}'\nfile = '{file}'\n");
        plan += &format!("find = 'right'\nreplace = '{replace}'\ncaught_by = {tests}\n");
        plan += &format!(
            "hangs = {}\n",
            leg.contains("hangs") && !leg.contains("unsaid")
        );
    }
    let legs = plan::parse(&plan, Path::new("legs.toml"), Path::new("nowhere"))?;
    let (root, state) = (tempfile::tempdir()?, tempfile::tempdir()?);
    for file in FILES {
        fs::write(root.path().join(file), "right")?;
    }
    let source = Source::read(root.path())?;
    let job = |leg| Job {
        leg,
        edit: Edit::new(leg, &source).unwrap(),
    };
    let journal = Arc::default();
    let group = Group {
        key: "group".into(),
        runner: Box::new(Tool(Arc::clone(&journal), legs[0].setup.runner)),
        jobs: legs.iter().map(job).collect(),
    };
    let results = Results::of(legs.iter().map(|it| it.id.clone()).collect());
    let mut output = Output::create(&state.path().join("out"), results)?;
    let queue = &Queue::new([legs.len()]);
    let work = || {
        Worker {
            bench: Bench::new(
                &mut Scratch::open(&source, state.path(), "copy")?,
                Duration::ZERO,
                Default::default(),
            ),
            groups: &[(group, OnceLock::new())],
            queue,
            recorder: &Recorder {
                progress: Progress::new(legs.len())?,
                output: Mutex::new(&mut output),
            },
            matrix,
            planter: Default::default(),
        }
        .run()
    };
    let Ok(ended) = panic::catch_unwind(AssertUnwindSafe(work)) else {
        bail!("a panic left {:?} waiting", queue.take(0, |_| true));
    };
    ended?;
    let journal = journal.lock().unwrap();
    let steps = journal.chunk_by(PartialEq::eq).map(|it| match it.len() {
        1 => it[0].clone(),
        times => format!("{}*{times}", it[0]),
    });
    Ok(Swept {
        journal: Vec::from_iter(steps).join(" "),
        log: fs::read_to_string(output.folder.join("legs/0.log"))?,
        legs: output.results.legs,
    })
}
