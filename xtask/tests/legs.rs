//! `cargo xtask legs` chooses the project and its suites. The crate `jsontally-legs` tests the rest.

use std::io::Write;
use std::path::Path;
use std::process::Command;

#[test]
fn a_plan_named_from_another_project_runs_there() {
    let project = tempfile::tempdir().unwrap();
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("../legs/tests/released/project");
    std::fs::create_dir(project.path().join("src")).unwrap();
    for file in ["Cargo.toml", "legs.toml", "src/lib.rs"] {
        std::fs::copy(released.join(file), project.path().join(file)).unwrap();
    }
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    xtask.args(["legs", "at", "--plan", "legs.toml", "--scratch", "scratch"]);
    let output = xtask.current_dir(&project).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(output.stdout.ends_with(b"1 leg: 1 caught\n"));
}

#[test]
fn suites_are_chosen_by_name_and_a_deleted_one_is_reported() {
    if Command::new("git").arg("--version").output().is_err() {
        assert!(std::env::var_os("JSONTALLY_REQUIRE_ALL").is_none());
        // Past the capture of a passing test's output.
        return writeln!(std::io::stderr(), "SKIP: git does not run").unwrap();
    }
    let project = tempfile::tempdir().unwrap();
    let (root, suites) = (project.path(), project.path().join("xtask/legs"));
    std::fs::create_dir_all(&suites).unwrap();
    std::fs::write(root.join("limit"), "10").unwrap();
    for name in ["bound", "other"] {
        let plan = format!(
            "runner = 'command'\ncommand = 'grep 10 limit'\nbuild = 'true'\nfile = 'limit'\n\
             [[leg]]\nid = 'of-{name}'\ndefect = 'less'\nfind = '10'\nreplace = '9'\ncaught_by = ['any']"
        );
        std::fs::write(suites.join(format!("{name}.toml")), plan).unwrap();
    }
    let run = |program: &str, line: &str| {
        let mut command = Command::new(program);
        let output = command.args(line.split(' ')).current_dir(root).output();
        let output = output.unwrap();
        String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
    };
    let says = |flags: &str, expected: &str| {
        let line = format!("legs --root . --scratch .git/scratch {flags}");
        let said = run(env!("CARGO_BIN_EXE_xtask"), &line);
        assert!(said.contains(expected), "{flags}: {said}");
    };
    run("git", "init");
    run("git", "add .");
    run("git", "-c user.name=a -c user.email=a@b commit -m suites");

    says("--json", r#""selected":["of-bound"]"#);
    says("--check", "2 of 2 anchors hold");
    says("--check --suite other", "1 of 1 anchors hold");
    says("--suite none", "there are: bound, other");
    std::fs::remove_file(suites.join("other.toml")).unwrap();
    says("--check --since HEAD", "removed since HEAD: of-other");
}
