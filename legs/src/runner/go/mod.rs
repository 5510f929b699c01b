//! `go test -json`. Go's build cache goes by content, and `-count=1` turns off its cache of results.

mod repeats;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use self::repeats::END_OF_A_RUN;
pub use self::repeats::Repeats;
use super::bench::{self, Bench};
use super::report::Event;
use super::{Build, Report, Runner, Words, gist, literal, run_each};
use crate::plan::{Leg, Setup};
use crate::scratch::Scratch;
use crate::source::Source;
use crate::support::process::Finished;
use crate::test::{Outcome, Test};

/// The flags of `go test` that take no value. A word after any other is not a package.
const SWITCHES: &str = "a n v x c race msan asan cover work json short failfast fullpath benchmem \
    artifacts buildvcs trimpath linkshared modcacherw";

pub struct Go {
    setup: Setup,
    /// The plan's command up to where packages go, and its flags without any package.
    start: Vec<String>,
    flags: Words,
    /// The leg's package, or else those of the command, or else the one at the root.
    packages: Vec<String>,
    has_package: bool,
    of_command: Vec<String>,
    /// The import path of the root.
    module: OnceLock<String>,
}

/// A line of `go test -json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Line {
    action: String,
    package: String,
    test: String,
    output: String,
    elapsed: Option<f64>,
}

impl Go {
    pub fn new(leg: &Leg) -> Self {
        let mut flags = Words::new(
            &leg.setup.command,
            &["go", "test"],
            "test",
            &["-args", "--args", "--"],
        );
        let words = &mut flags.head;
        let end = words
            .iter()
            .position(|it| it == "test")
            .map_or(words.len(), |it| it + 1);
        let mut start = Vec::from_iter(words.drain(..end));
        start.extend(Words::take(words, &[], &["-C"]));
        let mut is_value = false;
        let is_package = |word: &mut String| {
            let is_flag = word.starts_with('-');
            let is_switch = SWITCHES
                .split(' ')
                .any(|it| it == word.trim_start_matches('-'));
            let takes_value = is_flag && !is_switch && !word.contains('=');
            !std::mem::replace(&mut is_value, takes_value) && !is_flag
        };
        let of_command = Vec::from_iter(words.extract_if(.., is_package));
        Self {
            setup: leg.setup.clone(),
            start,
            flags,
            packages: match (leg.package.as_str(), of_command.is_empty()) {
                ("", true) => vec![".".into()],
                ("", false) => of_command.clone(),
                (own, _) => vec![own.into()],
            },
            has_package: !leg.package.is_empty(),
            of_command,
            module: OnceLock::new(),
        }
    }

    /// Whether the tests come from several packages, so that it pays to name a test's own.
    fn is_wide(&self) -> bool {
        let is_file = |it: &String| it.ends_with(".go");
        let is_wide = self.packages.len() > 1 || self.packages[0].contains("...");
        is_wide && !self.packages.iter().any(is_file)
    }

    /// `go test` on the packages of `tests`. Of two flags of one name, Go takes the last.
    fn words(&self, tests: &[Test], flags: &[&str]) -> Vec<String> {
        let own = BTreeSet::from_iter(tests.iter().map(|it| it.package.clone()));
        let packages = match self.is_wide() && !own.is_empty() && !own.contains("") {
            true => Vec::from_iter(own),
            false => self.packages.clone(),
        };
        [self.start.clone(), packages, self.flags.with(flags)].concat()
    }

    /// Runs the test `only`, or with no name its package, or all.
    fn report(&self, bench: &mut Bench, only: Option<&Test>, limit: Duration) -> Result<Report> {
        Ok(self.reports(bench, only, limit, 1)?.remove(0))
    }

    /// At least one, and up to `times` for one start of Go. The log gets the output as text.
    fn reports(
        &self,
        bench: &mut Bench,
        only: Option<&Test>,
        limit: Duration,
        times: usize,
    ) -> Result<Vec<Report>> {
        let is_one_package = !self.is_wide() || only.is_some_and(|it| !it.package.is_empty());
        let can_repeat = times > 1 && is_one_package && self.starts_its_tests_itself();
        let repeats = can_repeat.then(|| Repeats::ask(&bench.scratch.slot, times));
        let (repeats, exec) = repeats.transpose()?.flatten().unzip();
        // Go reports its own time-out as a failure, so ours has to come first.
        let timeout = format!(
            "-timeout={}s",
            limit.as_secs().min(1 << 28) * times as u64 + 60
        );
        let run = only
            .filter(|it| !it.name.is_empty())
            .map(|it| format!("-run={}", pattern(&it.name)));
        let mut flags = vec!["-json", "-count=1", &timeout];
        flags.extend([&run, &exec].into_iter().flatten().map(String::as_str));
        let words = self.words(only.map_or(&[], std::slice::from_ref), &flags);
        let mut go = bench.command(&self.setup, &words);
        let mut finished = bench.watch(&mut go, limit, false, Repeats::ends(repeats.as_ref()))?;
        let line = |line: &str| {
            serde_json::from_str(line).unwrap_or_else(|_| Line {
                output: format!("{line}\n"),
                ..Line::default()
            })
        };
        let lines: Vec<Line> = finished.stdout.lines().map(line).collect();
        let text = |lines: &[Line]| String::from_iter(lines.iter().map(|it| it.output.as_str()));
        finished.stdout = text(&lines);
        bench.record(&go, &finished);
        let report = |finished: &Finished, lines: &[Line]| {
            let error = bench::opening(finished);
            let others = (!finished.succeeded()).then(|| Outcome::Unstarted(error.clone()));
            Report::new(finished, events(lines, &error), others)
        };
        let Some(repeats) = repeats.filter(|it| it.has_ended(0)) else {
            return Ok(vec![report(&finished, &lines)]);
        };
        let runs = lines.split(|it| it.output == END_OF_A_RUN).enumerate();
        let runs = runs.filter(|(run, _)| repeats.has_ended(*run) || finished.limit.is_some());
        let runs =
            runs.map(|(run, lines)| report(&repeats.end(run, text(lines), &finished), lines));
        Ok(runs.collect())
    }

    /// Whether Go starts a test directly: not through an `-exec`, nor an emulator of another system.
    fn starts_its_tests_itself(&self) -> bool {
        let variables =
            std::env::vars_os().map(|(name, it)| format!("{}={}", name.display(), it.display()));
        let of_plan = self
            .setup
            .env
            .iter()
            .map(|(name, it)| format!("{name}={it}"));
        let mut words = (variables.filter(|it| it.starts_with("GO")).chain(of_plan))
            .chain(self.setup.command.clone());
        !words.any(|word| {
            ["-exec", "GOOS=", "GOARCH="]
                .iter()
                .any(|it| word.contains(it))
        })
    }
}

impl Runner for Go {
    fn build(&self, bench: &mut Bench, tests: Option<&[Test]>) -> Result<Build> {
        let (package, moves) = (
            &self.packages[0],
            self.start.iter().any(|it| it.starts_with("-C")),
        );
        let is_folder = self.has_package && package.starts_with('.') && !moves;
        if is_folder && !bench.scratch.tree.join(package).is_dir() {
            return Ok(Build::Absent(format!("there is no folder {package}")));
        }
        self.module
            .get_or_init(|| module(bench.scratch.source).unwrap_or_default().into());
        // `-c` would refuse the flags that the project's own tests define.
        let words = self.words(tests.unwrap_or_default(), &["-exec=true", "-json=false"]);
        let mut go = bench.command(&self.setup, &words);
        let finished = bench.build(&mut go)?;
        bench.record(&go, &finished);
        if finished.succeeded() {
            return Ok(Build::Done);
        }
        Ok(Build::Failed(bench::unbuilt(
            &finished,
            Some(gist(&finished.stderr)),
        )))
    }

    fn is_at_home(&self, test: &Test) -> bool {
        self.has_package || self.module.get() == Some(&test.package)
    }

    /// The leg's package and our `-run` replace those of the command.
    fn leaves_out(&self, bench: &mut Bench, test: &Test) -> Result<bool> {
        let is_all = self.of_command == ["./..."] && !self.has_package;
        if !self.of_command.is_empty() && !is_all && (self.has_package || self.is_wide()) {
            let list = [
                vec!["go".into(), "list".into()],
                Words::options(&self.start, &["-C"]),
                tags(&self.flags.head),
                self.of_command.clone(),
            ];
            let listed = bench.run(
                &mut bench.command(&self.setup, &list.concat()),
                bench.suite_limit(),
            )?;
            if listed.succeeded() && listed.stdout.lines().all(|it| it != test.package) {
                return Ok(true);
            }
        }
        if Words::options(&self.flags.head, &["-run", "--run", "-test.run"]).is_empty() {
            return Ok(false);
        }
        let package = Test {
            name: String::new(),
            ..test.clone()
        };
        let report = self.report(bench, Some(&package), bench::BUILD_LIMIT)?;
        Ok(!report.outcomes().contains_key(test))
    }

    fn selection(&self, test: &Test) -> Test {
        let package = Some(test.package.clone()).filter(|_| self.is_wide());
        Test {
            package: package.unwrap_or_default(),
            ..Test::named(&test.name)
        }
    }

    fn run(&self, bench: &mut Bench, test: &Test, times: usize) -> Result<Vec<Report>> {
        self.reports(bench, Some(test), bench.timeout, times)
    }

    fn run_all(
        &self,
        bench: &mut Bench,
        among: Option<&[Test]>,
    ) -> Result<BTreeMap<Test, Outcome>> {
        let whole_package = |test: &Test| Test {
            name: String::new(),
            ..self.selection(test)
        };
        run_each(among, whole_package, |it| {
            self.report(bench, it.as_ref(), bench.suite_limit())
        })
    }

    /// From their text. A run shows any that Go does not take for a test.
    fn tests_in(&self, bench: &mut Bench, files: &BTreeSet<PathBuf>) -> Result<Vec<Test>> {
        let (source, mut tests) = (bench.scratch.source, Vec::new());
        for file in files
            .iter()
            .filter(|it| it.to_string_lossy().ends_with("_test.go"))
        {
            let folder = Path::new(module(source).unwrap_or_default()).join(file);
            let package = folder.parent().unwrap_or(&folder).display().to_string();
            let lines = source.text(file).unwrap_or_default().lines();
            let names = lines.filter_map(|it| Some(it.strip_prefix("func ")?.split_once('(')?.0));
            let is_test = |name: &&str| {
                ["Test", "Example", "Fuzz"]
                    .iter()
                    .any(|it| name.starts_with(it))
            };
            tests.extend(names.filter(is_test).map(|name| Test {
                package: package.clone(),
                ..Test::named(name)
            }));
        }
        Ok(tests)
    }

    fn is_surely_in(&self, _: &Test, _: &BTreeSet<PathBuf>) -> bool {
        true
    }

    fn package_of(&self, test: &Test, source: &Source) -> Option<String> {
        let folder = module(source).and_then(|it| Path::new(&test.package).strip_prefix(it).ok());
        Some(match folder {
            Some(it) if it == Path::new("") => ".".into(),
            Some(it) => format!("./{}", it.display()),
            None => test.package.clone(),
        })
    }

    /// The test files of a package are compiled together, and any of them can hold a helper.
    fn is_changed(&self, _: &str, source: &Source, changed: &BTreeSet<PathBuf>) -> bool {
        let folder = Path::new(&self.packages[0]).strip_prefix(".");
        let Some(folder) = folder.ok().filter(|_| !self.is_wide()) else {
            return !changed.is_empty();
        };
        let is_test =
            |it: &Path| it.parent() == Some(folder) && it.to_string_lossy().ends_with("_test.go");
        !source.root.join(folder).is_dir()
            || changed
                .iter()
                .any(|it| is_test(it) || it.starts_with(folder.join("testdata")))
    }

    fn by_hand(&self, _: &Scratch, names: &[String]) -> Vec<Vec<String>> {
        let command = |name: &String| self.words(&[], &["-run", &pattern(name)]);
        names.iter().map(command).collect()
    }
}

/// The build tags among `words`, with their flag.
pub fn tags(words: &[String]) -> Vec<String> {
    Words::options(words, &["-tags", "--tags"])
}

/// Go matches each level of a name with the pattern at that level.
fn pattern(name: &str) -> String {
    Vec::from_iter(name.split('/').map(|it| format!("^{}$", literal(it)))).join("/")
}

fn module(source: &Source) -> Option<&str> {
    let mut lines = source.text(Path::new("go.mod"))?.lines();
    let rest = lines.find_map(|it| it.trim().strip_prefix("module"))?;
    Some(rest.split_whitespace().next()?.trim_matches('"'))
}

/// A test that waits at `t.Parallel()` has not begun. If it never goes on, `error` is why.
fn events(lines: &[Line], error: &str) -> Vec<(Test, Event)> {
    let of_tests = || lines.iter().filter(|it| !it.test.is_empty());
    let test = |line: &Line| Test {
        package: line.package.clone(),
        ..Test::named(&line.test)
    };
    let mut waiting = BTreeMap::<_, isize>::new();
    for line in of_tests().filter(|it| matches!(&*it.action, "pause" | "cont")) {
        *waiting.entry(test(line)).or_default() += if line.action == "pause" { 1 } else { -1 };
    }
    waiting.retain(|_, count| *count > 0);
    let event = |line: &Line| {
        let outcome = match &*line.action {
            _ if waiting.contains_key(&test(line)) => return None,
            "run" => return Some(Event::Began),
            "output" if line.output.starts_with("signal: ") => {
                return Some(Event::Killed(line.output.trim().into()));
            }
            "pass" => Outcome::Passed,
            "fail" => Outcome::Failed,
            "skip" => Outcome::Skipped,
            _ => return None,
        };
        let seconds = line.elapsed;
        Some(Event::Ended { outcome, seconds })
    };
    let mut events = Vec::from_iter(of_tests().filter_map(|it| Some((test(it), event(it)?))));
    let unstarted = |test| (test, Outcome::Unstarted(error.into()).into());
    events.extend(waiting.into_keys().map(unstarted));
    events
}
