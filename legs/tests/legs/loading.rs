//! An edited file has to load as it did without the edit. If it does, any red test is red.

use std::process::Command;

use crate::project::{Project, edit, has};
use crate::tools::{self, PYTEST};

/// Any edit turns this test red, so the verdict rests on the file's language alone.
const SEARCH: &str = "runner = 'command'\ncommand = 'grep -q 42'\nbatch = true";

/// Puts `text` in each file, and expects its 42 to load as 43 and not as any of `broken`.
#[track_caller]
fn check_language(project: Option<Project>, files: &[&str], text: &str, broken: &[&str]) {
    let project = project.filter(|_| has(Command::new("grep").arg("--version")));
    let Some(project) = project else { return };
    let mut cases = Vec::new();
    for file in files {
        project.write_program(file, text);
        let leg = |id, replace| {
            let id = format!("{}-{id}", file.replace('/', "-"));
            edit(&id, file, ["42", replace], file)
        };
        cases.push(("caught", leg(0, "43")));
        cases.extend(
            (1..)
                .zip(broken)
                .map(|(id, it)| ("build-error", leg(id, it))),
        );
    }
    project.check(SEARCH, &cases, |it| it);
}

#[test]
fn rust_has_to_compile() {
    let project = Some(tools::cargo(&[("src/lib.rs", "mod inner;")]));
    check_language(project, &["src/inner.rs"], "const N: u8 = 42;\n", &["true"]);
}

#[test]
fn a_program_that_a_cargo_test_builds_has_to_compile_each_time() {
    let test = r#"fn run(words: &[&str]) { assert!(std::process::Command::new("cargo").args(words).status().unwrap().success()) }
        #[test] fn runs() { run(&["run", "--example", "tool"]) }"#;
    let tool = "fn main() { let _: u8 = 42; }";
    let project = tools::cargo(&[("src/lib.rs", test), ("examples/tool.rs", tool)]);
    // The first one's failed build must not pass for the second one's.
    let leg = |id| {
        (
            "build-error",
            edit(id, "examples/tool.rs", ["42", "true"], "runs"),
        )
    };
    project.check("", &["first", "second"].map(leg), |it| it);
}

#[test]
fn go_has_to_compile() {
    let text = "package demo\nvar N int = 42\n";
    check_language(tools::go(&[]), &["n.go"], text, &["true"]);
    let tagged = format!("//go:build pro && !free\n{text}var M = other\n");
    let project = tools::go(&[("other.go", "package demo\nvar other = 1")]);
    check_language(project, &["n.go"], &tagged, &["absent"]);
}

#[test]
fn python_has_to_load() {
    let project = || tools::python(&[]);
    let text = "#!/usr/bin/env python3\nn = 42\n";
    check_language(project(), &["n.py", "program"], text, &["absent"]);
    // It never loads without arguments, but it can fail in a new way.
    let text = "import sys\nprint(42 + int(sys.argv[1]))\n";
    check_language(project(), &["script.py"], text, &[")", "absent"]);
    let text = "raise SystemExit\nimport os as n42\n";
    check_language(project(), &["usage.py"], text, &["43, oss"]);
}

#[test]
fn javascript_has_to_load() {
    let project = tools::node(&[]);
    let text = "#!/usr/bin/env node\nconst n = 42;\n";
    check_language(project, &["n.js", "n.mjs", "program"], text, &["absent"]);
    let text = "process.exit(2);\nconst n = 42;\n";
    check_language(tools::node(&[]), &["usage.js"], text, &["require('pathh')"]);
}

#[test]
fn typescript_has_to_load() {
    let text = "export const n: number = 42;\n";
    check_language(
        tools::npm("typescript", &[]),
        &["n.ts"],
        text,
        &[")", "absent"],
    );
}

#[test]
fn json_has_to_parse() {
    check_language(Some(Project::of(&[])), &["n.json"], "[42]\n", &["43,"]);
    check_language(
        Some(Project::of(&[])),
        &["n.json"],
        "[Infinity, 42]\n",
        &["[43"],
    );
}

#[test]
fn shell_has_to_parse() {
    let text = "#!/bin/sh\nn=42\n";
    check_language(Some(Project::of(&[])), &["n.sh", "program"], text, &[")"]);
    let text = "#!/bin/bash\nshopt -s extglob\ncase a in @(a|b)) n=42;; esac\n";
    check_language(Some(Project::of(&[])), &["n.sh"], text, &[")"]);
}

#[test]
fn a_command_with_no_build_catches_nothing_unchecked() {
    let project = Project::of(&[
        ("n.sh", "n=42\n"),
        ("n.c", "int n = 42;\n"),
        ("test.sh", ". ./n.sh"),
    ]);
    let head = "runner = 'command'\ncommand = 'sh test.sh'";
    let leg = |file| edit("a", file, ["42", ")"], "no such test");
    project.check(head, &[("build-error", leg("n.sh"))], |it| it);
    project.write_plan_under(head, &[leg("n.c")]);
    project.run(&[]).exits(2).says("`build`");
}

#[test]
fn pytest_does_not_go_by_the_type_of_an_error() {
    let code = r#"import os
LIMIT = int(os.environ.get("LIMIT") or 10)
def f():
    try:
        import absent
    except ImportError:
        pass
"#;
    let tests = r#"import asyncio, importlib
from unittest import mock
@mock.patch("pkg.m.f")
def test_patched(f): pass
def test_in_a_group():
    async def load(): import pkg.m
    async def main():
        async with asyncio.TaskGroup() as group: group.create_task(load())
    asyncio.run(main())
def test_falls_back():
    importlib.import_module("pkg.m").f()
def test_reloads(monkeypatch):
    import pkg.m
    monkeypatch.setenv("LIMIT", "")
    importlib.reload(pkg.m)
"#;
    let files = [
        ("pkg/__init__.py", ""),
        ("pkg/m.py", code),
        ("test_m.py", tests),
    ];
    let Some(project) = tools::pytest(&files) else {
        return;
    };
    let leg = |test, change| edit(test, "pkg/m.py", change, &format!("test_m.py::{test}"));
    let typo = ["import os", "import oss"];
    let cases = [
        ("build-error", leg("test_patched", typo)),
        ("build-error", leg("test_in_a_group", typo)),
        (
            "caught",
            leg("test_falls_back", ["ImportError", "KeyError"]),
        ),
        ("caught", leg("test_reloads", [") or 10", ", 10)"])),
    ];
    project.check(PYTEST, &cases, |it| it);
}

#[test]
fn what_a_vitest_test_starts_or_loads_late_has_to_load() {
    let test = "import { execFileSync } from 'node:child_process';
        import { createRequire } from 'node:module';
        import { test } from 'vitest';
        test('works', () => {
          execFileSync('node', ['program.mjs']);
          ['./late.json', './late.cjs'].forEach((it) => createRequire(import.meta.url)(it));
        });";
    let files = ["program.mjs", "late.json", "late.cjs"];
    let Some(project) = tools::vitest(&[("all.test.js", test)]) else {
        return;
    };
    let cases = files.map(|file| {
        project.write(file, "[42]\n");
        (
            "build-error",
            edit(file, file, ["42", ")"], "all.test.js > works"),
        )
    });
    project.check("runner = 'vitest'", &cases, |it| it);
}

#[test]
fn what_a_go_test_builds_has_to_compile() {
    let test = r#"package demo
import ("os/exec"; "testing")
func TestBuilds(t *testing.T) { if exec.Command("go", "run", "./tool").Run() != nil { t.Fail() } }"#;
    let tool = "package main\nfunc main() { println(42) }\n";
    if let Some(project) = tools::go(&[("demo_test.go", test), ("tool/main.go", tool)]) {
        let leg = edit("syntax", "tool/main.go", ["42", ")"], "TestBuilds");
        project.check("runner = 'go'", &[("build-error", leg)], |it| it);
    }
}
