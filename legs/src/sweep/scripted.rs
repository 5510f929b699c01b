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
use crate::plan;
use crate::progress::Progress;
use crate::results::{LegResult, Results};
use crate::runner::{Bench, Build, Event, Report, Runner};
use crate::scratch::Scratch;
use crate::source::Source;
use crate::support::process::Finished;
use crate::test::{Outcome, Target, Test};

/// Each holds the word `right`. The tests `a`, `b` and `c` fail if theirs says `wrong`.
const FILES: [&str; 3] = ["a.c", "b.c", "c.txt"];
const RUNS_PER_START: usize = 3;

/// Keeps a journal of its builds and runs.
struct Tool(Arc<Mutex<Vec<String>>>);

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
            "a" | "b" | "c" => edits.contains(&format!("{}!", test.name)),
            "twin" => is_in_library && edits.contains("a!"),
            "reads_a" => edits.contains('a'),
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
        Ok(match name {
            "panics" => panic::resume_unwind(Box::new(())),
            "twin" => vec![within("lib"), within("test")],
            _ => vec![Test::named(name)],
        })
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
            let finished = Finished {
                status: Some(Default::default()),
                limit: None,
                stdout: String::new(),
                stderr: String::new(),
                elapsed: Duration::from_secs(if test.name == "slow_red" { 60 } else { 0 }),
            };
            Report::new(&finished, [(test.clone(), Event::from(outcome))], None)
        };
        let times = if test.name == "coin" { 1 } else { times };
        Ok((0..times.clamp(1, RUNS_PER_START)).map(run).collect())
    }

    /// Does not get as far as `a`, as after an abort.
    fn run_all(&self, bench: &mut Bench) -> Result<BTreeMap<Test, Outcome>> {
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
    let mut plan = format!("runner = 'cargo'\n{head}\n");
    for (id, leg) in legs.iter().enumerate() {
        let words = Vec::from_iter(leg.split(' '));
        let (file, replace, tests) = (words[0], words[1], json!(words[2..]));
        plan += &format!("[[leg]]\nid = '{id}'\ndefect = '{leg}'\nfile = '{file}'\n");
        plan += &format!("find = 'right'\nreplace = '{replace}'\ncaught_by = {tests}\n");
    }
    let legs = plan::parse(&plan, Path::new("legs.toml"), Path::new(""))?;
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
        runner: Box::new(Tool(Arc::clone(&journal))),
        jobs: legs.iter().map(job).collect(),
    };
    let results = Results::of(legs.iter().map(|it| it.id.clone()).collect());
    let mut output = Output::create(&state.path().join("out"), results)?;
    let queue = &Queue::new([legs.len()]);
    let work = || {
        Worker {
            bench: Bench {
                scratch: &mut Scratch::open(&source, state.path(), "copy")?,
                timeout: Duration::ZERO,
                memory: Default::default(),
                log: String::new(),
            },
            groups: &[(group, OnceLock::new())],
            queue,
            recorder: &Recorder {
                progress: Progress::new(legs.len())?,
                output: Mutex::new(&mut output),
            },
            matrix,
            clean_loads: BTreeMap::new(),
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
