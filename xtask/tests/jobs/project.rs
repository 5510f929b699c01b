//! A throwaway copy of the fixture, and the runner pointed at it.

use std::collections::BTreeMap;
use std::fs;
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
    pub fn new(legs: &[Value]) -> Self {
        // Inside this workspace's target folder, as the default scratch folder is.
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let project = Self {
            root: home.path().join("a project"),
            home,
        };
        for (path, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixture")) {
            project.write(path, bytes);
        }
        project.write_plan(legs);
        project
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
        let mut plan = String::new();
        for leg in legs {
            plan += "[[leg]]\n";
            for (key, value) in leg.as_object().unwrap() {
                plan += &format!("{key} = {value}\n");
            }
        }
        self.write("legs.toml", plan);
    }

    /// `xtask legs`, with no plan.
    pub fn xtask(&self) -> Command {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        xtask.current_dir(self.home.path()).arg("legs");
        xtask
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut xtask = self.xtask();
        xtask.args([
            "--root",
            "a project",
            "--plan",
            "a project/legs.toml",
            "--scratch",
            "scratch",
        ]);
        xtask.args(arguments);
        xtask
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
    let mut leg = json!({
        "id": id,
        "defect": "the bound itself is refused",
        "file": "src/lib.rs",
        "find": "count <= bound",
        "replace": "count < bound",
        "package": "fixture",
        "caught_by": [format!("tests::{test}")],
    });
    let changes = changes.as_object().cloned().unwrap_or_default();
    leg.as_object_mut().unwrap().extend(changes);
    leg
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
        serde_json::from_str(&self.stdout).unwrap()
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
