//! The command as a user runs it.

mod accounts;
mod added;
mod calibrate;
mod check;
mod children;
mod config;
mod conform;
mod count;
mod coverage;
mod decoders;
mod diff;
mod explain;
mod failures;
mod files;
mod findings;
mod functions;
mod fuzz;
mod history;
mod released;
mod report;
mod rules;
mod subject;
mod vary;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

/// Says that part of a test cannot run here, or fails where everything has to.
fn skip(reason: &str) {
    let required = std::env::var_os("JSONTALLY_REQUIRE_ALL").is_some_and(|value| value == "1");
    assert!(!required, "{reason}");
    // The test harness hides `eprintln!` from a test that passes.
    let mut uncaptured = std::io::stderr();
    writeln!(uncaptured, "SKIP: {reason}").unwrap();
}

fn is_installed(program: &str) -> bool {
    let runs = Command::new(program).arg("--version").output().is_ok();
    if !runs {
        skip(&format!("install {program}"));
    }
    runs
}

/// An empty folder to run the command in.
struct Folder(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jsontally"));
        command
            .args(arguments)
            .current_dir(self.path())
            .env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "no {text:?} in:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    fn notes(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
