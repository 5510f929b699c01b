//! `--revert`, on changes that are committed to throwaway projects.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use crate::project::{Project, Run, files};
use crate::tools;

const MANIFEST: &str =
    "[package]\nname = 'quota'\nversion = '0.1.0'\nedition = '2024'\n[workspace]\n";
const LIBRARY: &str =
    "pub fn allows(used: u8) -> bool {\n    used <= 9\n}\n\npub fn other() -> u8 {\n    1\n}\n";
const AT_THE_QUOTA: &str = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn at_the_quota() {\n        assert!(!crate::allows(9));\n    }\n}\n";

const MODULE: &str = "def allows(used):\n    return used <= 9\n\n\ndef other():\n    return 1\n";
const OLD_TEST: &str = "import quota\n\ndef test_far():\n    assert not quota.allows(50)\n";
const NEW_TEST: &str = "import quota\n\ndef test_at():\n    assert not quota.allows(9)\n";

impl Project {
    fn change(&self, files: &[(&str, &str)]) -> &Self {
        for (path, text) in files {
            self.write(path, text);
        }
        self.git("add --all");
        self.git("commit --no-gpg-sign -m change");
        self
    }

    fn plain(&self, arguments: &str) -> Run {
        let mut legs = self.legs();
        legs.args([
            "--root",
            "a project",
            "--scratch",
            "scratch",
            "--out",
            "out",
        ]);
        Run::of(legs.args(arguments.split_whitespace()))
    }

    /// Reverts the last commit, and expects these verdicts of the whole and then of its hunks.
    #[track_caller]
    fn reverts(&self, flags: &str, verdicts: &[&str], code: i32) -> Run {
        let before = files(&self.root);
        let run = self.plain(&format!("--revert HEAD --json {flags}"));
        let found = run.verdicts();
        let found = Vec::from_iter(found.iter().filter_map(|it| it.split(' ').nth(1)));
        assert_eq!(found, verdicts, "{}", run.stdout);
        assert!(flags.contains("--save") || files(&self.root) == before);
        run.exits(code)
    }

    /// Expects `test` to catch the last commit, and then the leg that is saved of it.
    #[track_caller]
    fn is_caught_and_saved(&self, test: &str) {
        let run = self.reverts("--save", &["caught"], 0);
        assert_eq!(run.json()["legs"][0]["caught_by"], json!([test]));
        assert_eq!(self.plain("--json").exits(0).verdicts(), run.verdicts());
    }
}

fn of_cargo() -> Option<Project> {
    let project = Project::of(&[("Cargo.toml", MANIFEST), ("src/lib.rs", LIBRARY)]);
    project.commit().then_some(project)
}

fn of_pytest() -> Option<Project> {
    let project = tools::pytest(&[("quota.py", MODULE), ("test_old.py", OLD_TEST)])?;
    project.commit().then_some(project)
}

fn fixed(source: &str) -> String {
    source.replace("<= 9", "< 9")
}

#[test]
fn a_test_in_the_file_of_the_fix_stays_in_and_each_hunk_is_tried() {
    let Some(project) = of_cargo() else { return };
    let library = fixed(LIBRARY).replace("    1", "    2") + AT_THE_QUOTA;
    project.change(&[("src/lib.rs", &library)]);
    let run = project.reverts("--each-hunk", &["caught", "caught", "survived"], 1);
    assert_eq!(run.json()["legs"][2]["line"], 6);
    project.is_caught_and_saved("tests::at_the_quota");
    project
        .plain("--revert HEAD --save")
        .exits(0)
        .says("already");
    let printed = project.plain("--revert HEAD~1..").exits(0).stdout;
    assert!(printed.contains("tests::at_the_quota failed"), "{printed}");
}

#[test]
fn tests_that_cannot_build_are_no_catch_but_a_hunk_can_be() {
    let Some(project) = of_cargo() else { return };
    let (new, test) = (
        "\npub fn new() {}\n",
        "#[test]\nfn new() {\n    quota::new();\n}\n",
    );
    project.change(&[
        ("src/lib.rs", &(LIBRARY.to_owned() + new)),
        ("tests/a.rs", test),
    ]);
    project.reverts("", &["build-error"], 1);

    project.change(&[("src/lib.rs", &(fixed(LIBRARY) + new + AT_THE_QUOTA))]);
    let run = project.plain("--revert HEAD~2...HEAD").exits(0);
    let printed = run.says("cannot build without the change").stdout;
    assert!(printed.ends_with("3 legs: 1 caught, 2 build-error\n"));
}

#[test]
fn half_of_a_renaming_does_not_speak_for_a_change() {
    let Some(project) = of_pytest() else { return };
    let source = |name| {
        format!(
            "def allows(used):\n    {name} = 9\n    pass\n    return used < {name}\n\n\nA = 1\n"
        )
    };
    project.change(&[("quota.py", &source("most"))]);
    project.change(&[
        ("quota.py", &(source("limit") + "NEW = 1\n")),
        (
            "test_new.py",
            "from quota import NEW\ndef test_it():\n    pass\n",
        ),
    ]);
    let verdicts = ["build-error", "caught", "caught", "build-error", "survived"];
    project.reverts("--save", &verdicts, 1);
    assert!(!project.root.join("legs.toml").exists());
}

#[test]
fn a_test_that_goes_with_the_source_has_not_passed() {
    let Some(project) = of_cargo() else { return };
    let start = "macro_rules! refuses {\n    ($name:ident, $used:expr) => {\n        #[test]\n        \
        fn $name() { assert!(!allows($used)) }\n    };\n}\nrefuses!(far, 50);\n";
    project.change(&[("src/lib.rs", &(start.to_owned() + LIBRARY))]);
    project.change(&[(
        "src/lib.rs",
        &(start.to_owned() + &fixed(LIBRARY) + "refuses!(at, 9);\n"),
    )]);
    project.reverts("", &["build-error", "caught", "build-error"], 0);
}

#[test]
fn a_helper_that_other_crates_share_stays_in() {
    let Some(project) = of_cargo() else { return };
    let library = |used| {
        format!(
            "{LIBRARY}#[cfg(any(test, feature = \"test-util\"))]\npub fn sample() -> u8 {{\n    {used}\n}}\n\
             #[test]\nfn it() {{\n    assert_eq!(sample(), {used});\n}}\n"
        )
    };
    project.change(&[("src/lib.rs", &library(3))]);
    project.change(&[("src/lib.rs", &fixed(&library(4)))]);
    project.reverts("", &["survived"], 1);
}

#[test]
fn a_new_version_stays_in_and_pytest_names_its_files() {
    let Some(project) = of_pytest() else { return };
    let release = |version: &str, module: &str, test: &str| {
        let settings = format!(
            "[project]\nversion = '{version}'\n[tool.pytest.ini_options]\npython_files = ['check_*.py']\n"
        );
        let same = "import quota\ndef test_version():\n    assert quota.V in open('pyproject.toml').read()\n";
        project.change(&[
            ("pyproject.toml", &settings),
            ("quota.py", &format!("V = '{version}'\n{module}")),
            ("check_it.py", &(same.to_owned() + test)),
        ]);
    };
    release("1.0", MODULE, "");
    release("1.1", &MODULE.replace("return 1", "return 2"), "");
    project.reverts("", &["survived"], 1);
    release("1.2", &fixed(MODULE), NEW_TEST);
    project.is_caught_and_saved("check_it.py::test_at");
}

#[test]
fn a_module_that_may_be_a_helper_is_taken_out_only_if_nothing_else_is() {
    let Some(project) = of_pytest() else { return };
    project.change(&[("testing.py", "A = 1\n")]);
    project.reverts("", &["survived"], 1);
    let test = "import testing\ndef test_it():\n    assert testing.A == 2\n";
    project.change(&[
        ("testing.py", "A = 2\n"),
        ("quota.py", &fixed(MODULE)),
        ("test_it.py", test),
    ]);
    project.reverts("", &["survived"], 1);
}

#[test]
fn a_doctest_and_a_module_of_tests_are_no_source() {
    let Some(project) = of_cargo() else { return };
    let doctest = "/// ```\n/// assert!(!quota::allows(9));\n/// ```\n";
    let library = doctest.to_owned() + &fixed(LIBRARY);
    project.change(&[("src/lib.rs", &library)]);
    project.is_caught_and_saved("src/lib.rs - allows (line 1)");

    project.change(&[
        (
            "src/lib.rs",
            &(library + "\n// More.\n#[cfg(test)]\nmod checks;\n"),
        ),
        (
            "src/checks.rs",
            "use crate::other;\n#[test]\nfn one() {\n    other();\n}\n",
        ),
        ("README.md", "New."),
    ]);
    let run = project.reverts("", &[], 0);
    assert_eq!(run.json()["change"]["taken_out"], json!([]));
    let run = project.plain("--revert HEAD --no-skips").exits(1);
    assert!(run.stdout.contains("the change has no source"));
}

#[test]
fn an_older_test_is_found_if_the_new_one_passes() {
    let Some(project) = of_pytest() else { return };
    project.change(&[("test_at.py", NEW_TEST)]);
    project.change(&[("quota.py", &fixed(MODULE)), ("test_new.py", OLD_TEST)]);
    project.is_caught_and_saved("test_at.py::test_at");
}

#[test]
fn a_test_that_is_red_for_another_reason_is_no_catch() {
    let Some(project) = of_pytest() else { return };
    let mut value = 1;
    for (test, verdict) in [
        ("def test_it():\n    pass\n", "survived"),
        ("def test_it():\n    assert False\n", "baseline-failed"),
        (
            "def test_it():\n    assert open('quota.py').read().endswith('NEW\\n')\n",
            "baseline-failed",
        ),
        (
            "import quota\nassert quota.other() == NEW\ndef test_it():\n    pass\n",
            "build-error",
        ),
        (
            "import json, quota\ndef test_it():\n    json.load(open('caseNEW.json'))\n",
            "survived",
        ),
    ] {
        value += 1;
        project.change(&[
            (
                "quota.py",
                &MODULE.replace("return 1", &format!("return {value}")),
            ),
            ("test_it.py", &test.replace("NEW", &value.to_string())),
            (&format!("case{value}.json"), "{}"),
        ]);
        project.reverts("", &[verdict], 1);
    }
}

#[test]
fn a_flaky_test_is_passed_over_for_a_sound_one() {
    let Some(project) = of_pytest() else { return };
    // Green twice, and then red for good, whatever the source.
    let runs = project.home.path().join("runs");
    let test = format!(
        "def test_a():\n    runs = open({runs:?}, 'a')\n    assert runs.write('.') and runs.tell() < 2\n"
    );
    project.change(&[
        ("quota.py", &fixed(MODULE)),
        ("test_a.py", &test),
        ("test_at.py", NEW_TEST),
    ]);
    let run = project.reverts("", &["caught"], 0);
    assert_eq!(
        run.json()["legs"][0]["caught_by"],
        json!(["test_at.py::test_at"])
    );
}

#[test]
fn files_come_and_go_and_later_work_stays() {
    let Some(project) = of_pytest() else { return };
    let from = |module| MODULE.replace("<= 9", &format!("<= __import__('{module}').MOST"));
    project.change(&[
        ("quota.py", &from("old")),
        ("old/__init__.py", "MOST = 9\n"),
    ]);
    project.git("rm -r old");
    project.change(&[
        ("quota.py", &from("new")),
        ("new.py", "MOST = 8\n"),
        ("test_at.py", NEW_TEST),
    ]);
    project.edit("quota.py", "return 1", "return 2");
    project.write(
        "test_later.py",
        "import quota\ndef test_it():\n    assert quota.other() == 2\n",
    );
    let run = project.reverts("--matrix", &["caught"], 0);
    assert_eq!(run.json()["legs"][0]["red"], json!(["test_at.py::test_at"]));
    project.is_caught_and_saved("test_at.py::test_at");

    project.reverts("--keep *.py --no-skips", &[], 1);
    project.edit("quota.py", "used <=", "used + 0 <=");
    project.reverts("", &["bad-anchor"], 1);
}

#[test]
fn a_revision_that_holds_no_change_is_an_error() {
    let Some(project) = of_cargo() else { return };
    project
        .plain("--revert HEAD")
        .exits(2)
        .says("no commit before it");
    project
        .plain("--revert HEAD...HEAD")
        .exits(2)
        .says("holds no commit");
    project
        .plain("--revert=--all")
        .exits(2)
        .says("to be a commit");
}

#[test]
fn go_finds_a_test_in_any_package() {
    let source = "package quota\n\nfunc Allows(used int) bool {\n\treturn used <= 9\n}\n";
    let test = "package user\n\nimport (\n\t\"testing\"\n\n\t\"example.invalid/a/quota\"\n)\n\n\
        func TestAt(t *testing.T) {\n\tif quota.Allows(9) {\n\t\tt.Fail()\n\t}\n}\n";
    let module = ("go.mod", "module example.invalid/a\n");
    let Some(project) = tools::go(&[module, ("quota/a.go", source), ("user/a_test.go", test)])
    else {
        return;
    };
    if !project.commit() {
        return;
    }
    project.change(&[("quota/a.go", &fixed(source))]);
    project.is_caught_and_saved("TestAt");
}

#[test]
fn the_tool_of_a_javascript_project_is_found_from_its_scripts() {
    let source = "exports.allows = (used) => used <= 9;\n";
    for (tool, script, start, name) in [
        (
            "vitest",
            "vitest",
            "import { it } from 'vitest';",
            "a.test.js > is at (it)",
        ),
        (
            "jest",
            "lint && A=b jest --coverage",
            "",
            "a.test.js > is at (it)",
        ),
        (
            "mocha",
            "nyc mocha --bail -R dot *.test.js",
            "",
            "is at (it)",
        ),
        (
            "mocha",
            "node --test *.test.js",
            "const { it } = require('node:test');",
            "is at (it)",
        ),
    ] {
        let manifest = json!({"scripts": {"test": script}}).to_string();
        let files = [
            ("package.json", &*manifest),
            (".gitignore", "node_modules"),
            ("quota.js", source),
        ];
        let Some(project) = tools::npm(tool, &files) else {
            continue;
        };
        if !project.commit() {
            return;
        }
        let body = "if (require('./quota').allows(9)) throw Error()";
        let test = format!("{start}\nit('is at (it)', () => {{ {body} }});\n");
        project.change(&[("quota.js", &fixed(source)), ("a.test.js", &test)]);
        project.is_caught_and_saved(name);
    }
}

#[test]
fn a_hook_that_fails_in_jest_is_no_catch() {
    let files = [
        ("package.json", r#"{"jest": {}}"#),
        (".gitignore", "node_modules"),
        ("a.js", ""),
    ];
    let Some(project) = tools::npm("jest", &files) else {
        return;
    };
    if !project.commit() {
        return;
    }
    let test = "beforeEach(() => require('./a').start());\nit('starts', () => {});\n";
    project.change(&[("a.js", "exports.start = () => {};\n"), ("a.test.js", test)]);
    project.reverts("", &["build-error"], 1);
}

#[test]
fn the_action_writes_the_summary_and_passes_on_the_verdict() {
    let Some(project) = of_cargo() else { return };
    project.change(&[(
        "src/lib.rs",
        &(fixed(LIBRARY).replace("    1", "    2") + AT_THE_QUOTA),
    )]);
    let home = project.home.path();
    std::fs::create_dir_all(home.join("legs/bin")).unwrap();
    symlink(env!("CARGO_BIN_EXE_legs"), home.join("legs/bin/legs")).unwrap();
    for (range, arguments, code, summary) in [
        ("HEAD^...HEAD", "", 0, "1 leg: 1 caught"),
        (
            "HEAD",
            "--each-hunk\n--command=cargo test --lib\n",
            1,
            "1 survived",
        ),
        ("$(exit 3)", "", 2, "The run failed"),
    ] {
        let mut action = Command::new("bash");
        action.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/action.sh"));
        action.envs(["RUNNER_TEMP", "XDG_CACHE_HOME"].map(|it| (it, home)));
        action.env("GITHUB_STEP_SUMMARY", home.join(code.to_string()));
        action.envs([
            ("LEGS_RANGE", range),
            ("LEGS_ROOT", "a project"),
            ("LEGS_ARGUMENTS", arguments),
        ]);
        Run::of(action.current_dir(home)).exits(code);
        assert!(project.read(&code.to_string()).contains(summary));
    }
}
