//! What the copy holds, and that the tests use it and not the original.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::project::{Project, Run, edit, has};
use crate::tools::{self, PYTEST};

#[test]
fn links_are_copied_as_they_are_but_never_lead_to_the_original() {
    let project = Project::of(&[("n.sh", "n=42\n"), (".gitignore", "ignored")]);
    let links = [
        ("relative", "../n.sh"),
        ("dangling", "nowhere"),
        ("up", ".."),
    ];
    for folder in ["kept", "ignored"].map(|it| project.root.join(it)) {
        fs::create_dir(&folder).unwrap();
        symlink(project.root.join("n.sh"), folder.join("absolute")).unwrap();
        for (name, to) in links {
            symlink(to, folder.join(name)).unwrap();
        }
    }
    let leg = edit("a", "n.sh", ["42", "43"], "42");
    project.write_plan_under("runner = 'command'\ncommand = 'true'", &[leg]);
    // The second run finds the links there.
    for _ in 0..2 {
        let copy = project.run(&["--plant", "a"]).exits(0).stdout;
        for folder in ["kept", "ignored"].map(|it| Path::new(copy.trim_end()).join(it)) {
            for (name, to) in links {
                assert_eq!(fs::read_link(folder.join(name)).ok(), Some(to.into()));
            }
            assert_eq!(fs::read(folder.join("absolute")).unwrap(), b"n=43\n");
        }
    }
}

/// A project with two modules, installed as editable in a new environment at `venv`.
fn editable(venv: &str) -> Option<Project> {
    let code = "def add(a, b):\n    return a + b\n";
    let project = tools::python(&[
        ("src/by_path.py", code),
        ("lib/by_finder/__init__.py", code),
    ])?;
    let run = |python: &Path, arguments: &[&str]| {
        let mut python = Command::new(python);
        Run::of(python.args(arguments).current_dir(&project.root))
            .exits(0)
            .stdout
    };
    run(Path::new("python3"), &["-m", "venv", "--without-pip", venv]);
    let site = run(
        &project.root.join(venv).join("bin/python"),
        &["-Bc", "import site; print(site.getsitepackages()[0])"],
    );
    let (site, root) = (PathBuf::from(site.trim()), project.root.display());
    // The two ways in which installers point at a project.
    project.write(
        site.join("demo.pth"),
        format!("{root}/src\nimport finder\n"),
    );
    let finder = format!(
        r#"import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "by_finder":
            return importlib.util.spec_from_file_location(name, "{root}/lib/by_finder/__init__.py")
sys.meta_path.append(Finder)
"#
    );
    project.write(site.join("finder.py"), finder);
    Some(project)
}

#[test]
fn an_editable_install_imports_the_copy() {
    let Some(project) = editable(".venv") else {
        return;
    };
    let leg = |module, file| edit(module, file, ["a + b", "a - b"], module);
    let cases = [
        ("caught", leg("by_path", "src/by_path.py")),
        ("caught", leg("by_finder", "lib/by_finder/__init__.py")),
    ];
    let head = "runner = 'command'\nbatch = true\ncommand = ['.venv/bin/python', '-c', \
        'import sys; assert __import__(sys.argv[1]).add(1, 2) == 3']";
    project.check(head, &cases, |it| it);
}

#[test]
fn a_python_that_a_test_starts_with_its_own_variables_imports_the_copy() {
    let test = r#"import subprocess, sys
def test_child():
    code = "import by_path, by_finder; assert by_path.add(1, 2) == by_finder.add(1, 2)"
    subprocess.run([sys.executable, "-Bc", code], env={}, check=True)
"#;
    let mut python = Command::new("python3");
    if !has(python.args(["-c", "import pytest; print(pytest.__path__[0] + '/..')"])) {
        return;
    }
    let pytest = Run::of(&mut python).stdout;
    for (venv, file) in [
        (".venv", "lib/by_finder/__init__.py"),
        ("../outside", "src/by_path.py"),
    ] {
        let project = editable(venv).unwrap();
        project.write("test_it.py", test);
        let python = match venv {
            ".venv" => PathBuf::from(venv),
            _ => project.root.join(venv),
        }
        .join("bin/python");
        let head = format!(
            "{PYTEST}\ncommand = [{python:?}, '-m', 'pytest']\nenv.PYTHONPATH = {:?}",
            pytest.trim()
        );
        let leg = edit("child", file, ["a + b", "a - b"], "test_it.py::test_child");
        project.check(&head, &[("caught", leg)], |it| it);
    }
}

#[test]
fn a_clone_needs_no_git_and_its_ignored_files_reach_the_copy() {
    let project = Project::of(&[
        ("n.sh", "n=42\n"),
        (".gitignore", "data"),
        ("data", "kept"),
        (".git/HEAD", "ref: refs/heads/main\n"),
    ]);
    let leg = edit("a", "n.sh", ["42", "43"], "42");
    project.write_plan_under("runner = 'command'\ncommand = 'true'", &[leg]);
    let mut legs = project.command(&["--plant", "a"]);
    let copy = Run::of(legs.env("PATH", "/nowhere")).exits(0).stdout;
    let read = |name| fs::read_to_string(Path::new(copy.trim_end()).join(name)).unwrap();
    assert_eq!([read("n.sh"), read("data")], ["n=43\n", "kept"]);
}
