//! Runs that are interrupted, killed or started twice.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::project::{Project, Run, edit, files, quick_leg, verdicts};
use crate::tools;

fn project() -> Project {
    Project::new(&[quick_leg("first", "boundary"), quick_leg("stuck", "hangs")])
}

fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(
            start.elapsed() < Duration::from_secs(300),
            "gave up waiting for {what}"
        );
        thread::sleep(Duration::from_millis(20));
    }
}

/// A run in the middle of the leg `stuck`, with the ids of the hung test and its child.
fn start_stuck(project: &Project, options: &[&str]) -> (Child, String) {
    let pids = project.home.path().join("pids");
    let mut command = project.command(&["--json", "--out", "out"]);
    command
        .args(options)
        .env("FIXTURE_PIDS", &pids)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let pids = wait_for("the hang", || {
        let has_ended = run.try_wait().unwrap().is_some();
        let pids = fs::read_to_string(&pids)
            .ok()
            .filter(|it| it.ends_with('\n'));
        assert!(
            pids.is_some() || !has_ended,
            "the run ended before the hang"
        );
        pids
    });
    (run, pids)
}

/// Signals the run, and waits until all that it started has ended too.
fn stop((run, pids): (Child, String), signal: &str) -> Run {
    let kill = format!("kill -s {signal} {}", run.id());
    Run::of(Command::new("sh").args(["-c", &kill])).exits(0);
    finish((run, pids))
}

fn finish((run, pids): (Child, String)) -> Run {
    let run = run.wait_with_output().unwrap().into();
    for pid in pids.split_whitespace() {
        wait_for("the children to end", || {
            let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
            (status.is_empty() || status.contains("(zombie)")).then_some(())
        });
    }
    run
}

#[test]
fn sigint_and_sigterm_end_the_children_and_keep_the_verdicts() {
    let project = project();
    for signal in ["INT", "TERM"] {
        let run = stop(start_stuck(&project, &[]), signal).exits(2);
        assert_eq!(run.verdicts(), ["first caught"]);
        assert!(project.read("out/junit.xml").contains(r#"errors="1""#));
        Run::of(project.legs().args(["--merge", "out"]))
            .exits(1)
            .says("unfinished");
        fs::remove_file(project.home.path().join("pids")).unwrap();
    }
}

#[test]
fn a_second_run_and_a_run_after_sigkill_are_right() {
    let project = project();
    let before = files(&project.root);
    let stuck = start_stuck(&project, &[]);
    project
        .run(&["first", "--out", "out"])
        .exits(2)
        .says("another run is writing");
    assert_eq!(
        project.run(&["first", "--json"]).exits(0).verdicts(),
        ["first caught"]
    );

    assert_eq!(stop(stuck, "KILL").code, None);
    assert!(
        files(&project.root) == before,
        "the run changed the project"
    );
    let kept = serde_json::from_str(&project.read("out/results.json")).unwrap();
    assert_eq!(verdicts(&kept), ["first caught"]);
    // The killed run's binary still holds the defect.
    assert_eq!(
        project.run(&["first", "--json"]).exits(0).verdicts(),
        ["first caught"]
    );
}

#[test]
fn a_hung_worker_holds_up_no_other_and_a_signal_ends_both() {
    let project = Project::new(&[quick_leg("stuck", "hangs"), quick_leg("last", "boundary")]);
    let stuck = start_stuck(&project, &["--jobs", "2"]);
    wait_for("the other worker", || {
        project
            .read("out/results.json")
            .contains("\"caught\"")
            .then_some(())
    });
    assert_eq!(stop(stuck, "TERM").exits(2).verdicts(), ["last caught"]);
}

/// nextest gives each test a process group of its own.
#[test]
fn no_test_of_nextest_outlives_a_time_out_or_a_signal() {
    let project = project();
    let Some(head) = tools::nextest(&project) else {
        return;
    };
    let change = ["count <= bound", "count < bound"];
    project.write_plan_under(head, &[edit("stuck", "src/lib.rs", change, "tests::hangs")]);
    let run = finish(start_stuck(&project, &["--timeout", "8"]));
    assert_eq!(run.verdicts(), ["stuck timeout"]);
    for signal in ["TERM", "KILL"] {
        fs::remove_file(project.home.path().join("pids")).unwrap();
        stop(start_stuck(&project, &[]), signal);
    }
}
