//! A throwaway project, and the runner pointed at it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Project {
    /// Holds the project, the scratch copies and the outputs.
    pub home: TempDir,
    pub root: PathBuf,
}

impl Project {
    /// A project with these files.
    pub fn of(files: &[(&str, &str)]) -> Self {
        // Inside this workspace's target folder, as xtask's scratch folder is.
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let project = Self {
            root: home.path().join("a project"),
            home,
        };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// A copy of a folder under tests/.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::of(&[]);
        for (path, bytes) in files(
            &Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("tests")
                .join(folder),
        ) {
            project.write(path, bytes);
        }
        project
    }

    /// The fixture, with a plan of these legs.
    pub fn new(legs: &[Value]) -> Self {
        let project = Self::copy_of("fixture");
        project.write_plan(legs);
        project
    }

    pub fn write_program(&self, path: &str, text: &str) {
        self.write(path, text);
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        Run::of(git.args(arguments.split(' ')).current_dir(&self.root)).exits(0);
    }

    /// Starts a repository, if git is there.
    #[must_use]
    pub fn commit(&self) -> bool {
        let has_git = has(Command::new("git").arg("--version"));
        if has_git {
            self.git("init");
            self.git("add .");
            self.git("commit --no-gpg-sign -m start");
        }
        has_git
    }

    /// Runs a plan of `head` and the legs, and expects the verdict beside each.
    #[track_caller]
    pub fn check(
        &self,
        head: &str,
        cases: &[(&str, Value)],
        prepare: impl Fn(&mut Command) -> &mut Command,
    ) -> Run {
        self.write_plan_under(
            head,
            &Vec::from_iter(cases.iter().map(|(_, leg)| leg.clone())),
        );
        let before = files(&self.root);
        let run = Run::of(prepare(&mut self.command(&["--json", "--out", "out"])));
        let expected =
            |(verdict, leg): &(&str, Value)| format!("{} {verdict}", leg["id"].as_str().unwrap());
        assert_eq!(
            run.verdicts(),
            Vec::from_iter(cases.iter().map(expected)),
            "{}",
            self.read("out/summary.md")
        );
        assert!(files(&self.root) == before, "the run changed the project");
        run.exits(
            cases
                .iter()
                .any(|it| !["caught", "skipped"].contains(&it.0))
                .into(),
        )
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn edit(&self, path: &str, find: &str, replace: &str) {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert!(text.contains(find), "{find:?} is not in {path}");
        self.write(path, text.replace(find, replace));
    }

    pub fn write_plan(&self, legs: &[Value]) {
        self.write_plan_under("", legs);
    }

    pub fn write_plan_under(&self, head: &str, legs: &[Value]) {
        let mut plan = format!("{head}\n");
        for leg in legs {
            plan += "[[leg]]\n";
            for (key, value) in leg.as_object().unwrap() {
                plan += &format!("{key} = {value}\n");
            }
        }
        self.write("legs.toml", plan);
    }

    /// `legs`, with no arguments.
    pub fn legs(&self) -> Command {
        let mut legs = Command::new(env!("CARGO_BIN_EXE_legs"));
        legs.current_dir(self.home.path());
        legs
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut legs = self.legs();
        legs.args([
            "--root",
            "a project",
            "--plan",
            "a project/legs.toml",
            "--scratch",
            "scratch",
        ]);
        legs.args(arguments);
        legs
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// A file that a run wrote, relative to `home`.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.path().join(path)).unwrap()
    }
}

/// A leg that breaks the boundary of `fits`, with `changes` laid over it.
pub fn leg(id: &str, test: &str, changes: Value) -> Value {
    let leg = json!({
        "id": id,
        "defect": "the bound itself is refused",
        "file": "src/lib.rs",
        "find": "count <= bound",
        "replace": "count < bound",
        "package": "fixture",
        "caught_by": [format!("tests::{test}")],
    });
    with(leg, changes)
}

/// `leg`, with `changes` laid over it.
pub fn with(mut leg: Value, changes: Value) -> Value {
    let changes = changes.as_object().cloned().unwrap_or_default();
    leg.as_object_mut().unwrap().extend(changes);
    leg
}

/// A leg that makes one edit and names one test.
pub fn edit(id: &str, file: &str, [find, replace]: [&str; 2], test: &str) -> Value {
    json!({"id": id, "defect": id, "file": file, "find": find, "replace": replace, "caught_by": [test]})
}

/// Whether `tool` runs. If it does not, prints a SKIP, or fails where all tools are required.
pub fn has(tool: &mut Command) -> bool {
    let runs = tool.output().is_ok_and(|it| it.status.success());
    if !runs {
        let required = std::env::var_os("JSONTALLY_REQUIRE_ALL").is_some_and(|it| it == "1");
        assert!(!required, "{tool:?} does not run");
        // Past the capture of a passing test's output.
        let _ = writeln!(std::io::stderr(), "SKIP: {tool:?} does not run");
    }
    runs
}

/// A leg that builds only the library's tests.
pub fn quick_leg(id: &str, test: &str) -> Value {
    leg(id, test, json!({"target": "lib"}))
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, note: &str) -> Self {
        assert!(
            self.stderr.contains(note),
            "no {note:?} in:\n{}",
            self.stderr
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }

    pub fn leg(&self, id: &str) -> Value {
        let results = self.json();
        let mut legs = results["legs"].as_array().unwrap().iter();
        legs.find(|leg| leg["id"] == id).unwrap().clone()
    }

    /// Expects `words` in the reason for a leg's verdict.
    #[track_caller]
    pub fn explains(self, id: &str, words: &str) -> Self {
        let detail = &self.leg(id)["detail"];
        assert!(
            detail.as_str().unwrap().contains(words),
            "no {words:?} in {detail}"
        );
        self
    }

    pub fn verdicts(&self) -> Vec<String> {
        verdicts(&self.json())
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

/// `ID VERDICT` for each leg.
pub fn verdicts(results: &Value) -> Vec<String> {
    let line = |leg: &Value| {
        ["id", "verdict"]
            .map(|key| leg[key].as_str().unwrap_or("-"))
            .join(" ")
    };
    results["legs"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

/// Every file under `folder`.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    let paths = walk
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    paths
        .map(|path| {
            (
                path.strip_prefix(folder).unwrap().into(),
                fs::read(path).unwrap(),
            )
        })
        .collect()
}
