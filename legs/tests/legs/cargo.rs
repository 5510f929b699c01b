//! Crates that are green under `cargo test`, and that only cargo itself knows how to test.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run, edit, files, has};

const MANIFEST: &str =
    "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '2024'\n[workspace]\n";
const CODE: &str = "// a note\npub fn two() -> u32 { 1 + 1 }\n";

/// A crate whose test `works` runs `prelude` and then checks `two`.
fn demo(prelude: &str, others: &[(&str, &str)]) -> Project {
    let test = format!("#[test]\nfn works() {{ {prelude}; assert_eq!(demo::two(), 2); }}\n");
    let own = [
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", CODE),
        ("tests/it.rs", &test),
    ];
    Project::of(&[&own, others].concat())
}

fn defect() -> Value {
    edit("defect", "src/lib.rs", ["1 + 1", "1 + 2"], "works")
}

fn comment() -> Value {
    edit("comment", "src/lib.rs", ["a note", "another note"], "works")
}

#[test]
fn a_file_that_the_build_script_wrote_stays() {
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=build.rs");
        std::fs::create_dir_all("made").unwrap();
        std::fs::write("made/table.txt", "1").unwrap();
        std::fs::write("tracked.txt", "new").unwrap();
    }"#;
    let reads = r#"std::fs::read("made/table.txt").unwrap(); assert_eq!(std::fs::read("tracked.txt").unwrap(), b"new")"#;
    let project = demo(
        reads,
        &[
            ("build.rs", script),
            (".gitignore", "made"),
            ("tracked.txt", "old"),
        ],
    );
    // The second run finds the build done.
    for _ in 0..2 {
        project.check("", &[("survived", comment()), ("caught", defect())], |it| {
            it
        });
    }
}

#[test]
fn every_way_of_reading_the_source_fails_the_control() {
    let length = format!("const LENGTH: usize = {};", CODE.len());
    let tests = length
        + r#"
        macro_rules! text { ($path:literal) => { include_str!($path) } }
        #[test] fn opens() { assert_eq!(std::fs::read("src/lib.rs").unwrap().len(), LENGTH) }
        #[test] fn joins() { assert_eq!(include_str!(concat!("../src/", "lib", ".rs")).len(), LENGTH) }
        #[test] fn expands() { assert_eq!(text!("../src/lib.rs").len(), LENGTH) }
        #[test] fn follows() { assert_eq!(include_str!("../link").len(), LENGTH) }
        #[test] fn reads_data() { assert_eq!(include_str!("../data.txt"), "7") }
        #[test] fn parses_data() { assert_eq!(include_str!("../data.txt").parse(), Ok(7)) }"#;
    let project = demo("", &[("tests/reads.rs", &tests), ("data.txt", "7")]);
    symlink("src/lib.rs", project.root.join("link")).unwrap();
    let reads = |test| {
        (
            "baseline-failed",
            edit(test, "src/lib.rs", ["a note", "another note"], test),
        )
    };
    let mut cases = Vec::from(["opens", "joins", "expands", "follows"].map(reads));
    let data = |test| edit(test, "data.txt", ["7", "8"], test);
    let mut own_control = data("parses_data");
    own_control["control"] = "07".into();
    cases.extend([
        ("caught", defect()),
        ("baseline-failed", data("reads_data")),
        ("caught", own_control),
    ]);
    project
        .check("", &cases, |it| it)
        .explains("joins", "a harmless edit");
}

#[test]
fn tests_get_the_variables_of_cargo_and_no_others() {
    let prelude = r#"use std::env::var;
        if var("FROM_CONFIG").is_err() || var("FROM_PLAN").is_err() || std::fs::read("ignored/data").is_err() { return }
        assert_eq!(var("OUT_DIR").unwrap(), env!("OUT_DIR"));
        assert!(var("FROM_SCRIPT").is_ok() && var("CARGO_BIN_EXE_outer").is_err());
        assert!(std::fs::exists(env!("CARGO_BIN_EXE_my-tool")).unwrap())"#;
    let files = [
        (
            "build.rs",
            r#"fn main() { println!("cargo::rustc-env=FROM_SCRIPT=1") }"#,
        ),
        (".cargo/config.toml", "env.FROM_CONFIG = '1'"),
        ("src/bin/my-tool.rs", "fn main() {}"),
        (".gitignore", "ignored"),
        ("ignored/data", ""),
    ];
    let (project, head) = (demo(prelude, &files), "target = 'it'\nenv.FROM_PLAN = '1'");
    project.check(head, &[("caught", defect())], |it| {
        it.env("CARGO_BIN_EXE_outer", "1")
    });
    project.check(
        &format!("{head}\nleave_out = ['ignored']"),
        &[("survived", defect())],
        |it| it,
    );
}

#[test]
fn a_test_runs_inside_whatever_stands_around_cargo() {
    let project = demo(r#"std::fs::read("display").unwrap()"#, &[]);
    let script = "#!/bin/sh\ntouch display\ntrap 'rm display' EXIT\n\"$@\"\n";
    project.write_program("with-display", script);
    let head = "command = './with-display cargo test'";
    project.check(head, &[("caught", defect())], |it| it);
}

#[test]
fn a_test_gets_the_variables_of_its_own_build_and_no_file_holds_them() {
    let script = r#"fn main() { println!("cargo::rustc-env=MODE=safe") }"#;
    let prelude = r#"assert_eq!(std::env::var("MODE").unwrap(), "safe")"#;
    let project = demo(prelude, &[("build.rs", script)]);
    let leg = edit("mode", "build.rs", ["safe", "fast"], "works");
    project.check("", &[("caught", leg)], |it| it.env("TOKEN", "secret"));
    for (path, bytes) in files(project.home.path()) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("[115,101,99,114,101,116]"), "{path:?}");
    }
}

#[test]
fn the_projects_runner_starts_the_tests() {
    let host = Command::new("rustc")
        .args(["--print", "host-tuple"])
        .output()
        .unwrap()
        .stdout;
    let project = demo(r#"std::env::var("FROM_RUNNER").unwrap()"#, &[]);
    for key in [str::from_utf8(&host).unwrap().trim(), "'cfg(all())'"] {
        project.write(
            ".cargo/config.toml",
            format!("target.{key}.runner = 'env FROM_RUNNER=1'"),
        );
        project.check("", &[("caught", defect())], |it| it);
    }
    project.write(
        ".cargo/config.toml",
        "target.'cfg(all())'.runner = 'no-such-runner'",
    );
    project
        .check("", &[("baseline-failed", defect())], |it| it)
        .explains("defect", "no-such-runner");
}

#[test]
fn the_toolchain_file_wins_over_the_toolchain_that_started_the_runner() {
    if has(Command::new("rustup").args(["run", "nightly", "rustc", "--version"])) {
        let project = demo(
            "",
            &[("rust-toolchain.toml", "toolchain.channel = 'nightly'")],
        );
        project.write("src/lib.rs", format!("#![feature(never_type)]\n{CODE}"));
        project.check("", &[("caught", defect())], |it| {
            it.env("RUSTUP_TOOLCHAIN", "stable")
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_shared_library_is_found_and_a_missing_one_is_named() {
    let script = r#"fn main() {
        let out = std::env::var("OUT_DIR").unwrap();
        let mut cc = std::process::Command::new("cc");
        assert!(cc.args(["-shared", "one.c", "-o", &format!("{out}/libone.so")]).status().unwrap().success());
        println!("cargo::rustc-link-search={out}\ncargo::rustc-link-lib=one");
    }"#;
    let prelude = r#"unsafe extern "C" { safe fn one() -> i32; } assert_eq!(one(), 1)"#;
    let project = demo(
        prelude,
        &[
            ("build.rs", script),
            ("one.c", "int one(void) { return 1; }"),
        ],
    );
    let in_c = edit("in-c", "one.c", ["1", "2"], "works");
    let unloadable = edit(
        "lost",
        "build.rs",
        ["\"-shared\"", "\"-shared\", \"-Wl,-soname,libgone.so\""],
        "works",
    );
    let run = project.check("", &[("caught", in_c), ("build-error", unloadable)], |it| {
        it
    });
    run.explains("lost", "libgone.so");
    project.edit(
        "build.rs",
        "\"-shared\"",
        "\"-shared\", \"-Wl,-soname,libgone.so\"",
    );
    project
        .check("", &[("baseline-failed", defect())], |it| it)
        .explains("defect", "libgone.so");
    assert!(project.read("out/legs/defect.log").contains("libgone.so"));
}

#[test]
fn a_proc_macro_crate_is_tested_when_cargo_did_not_start_the_runner() {
    let code = "fn two() -> u32 { 1 + 1 }\n#[test] fn works() { assert_eq!(two(), 2) }";
    let manifest = format!("{MANIFEST}[lib]\nproc-macro = true");
    let project = Project::of(&[("Cargo.toml", &manifest), ("src/lib.rs", code)]);
    project.check("", &[("caught", defect())], |it| {
        it.env_remove("LD_LIBRARY_PATH")
    });
}

#[test]
fn a_defect_that_takes_its_test_away_is_no_catch() {
    let away = |id, replace| {
        (
            "survived",
            edit(id, "tests/it.rs", ["#[test]", replace], "works"),
        )
    };
    let cases = [away("ignored", "#[test] #[ignore]"), away("gone", "")];
    demo("", &[])
        .check("", &cases, |it| it)
        .explains("ignored", "was skipped");
}

#[test]
fn a_target_that_needs_a_feature_is_named_when_a_test_is_not_found() {
    let project = demo("", &[]);
    let gated = "[features]\nextra = []\n[[test]]\nname = 'it'\nrequired-features = ['extra']";
    project.write("Cargo.toml", format!("{MANIFEST}{gated}"));
    project
        .check("", &[("no-such-test", defect())], |it| it)
        .explains(
            "defect",
            r#"it was not searched, as it needs `features = ["extra"]`"#,
        );
}

#[test]
fn a_shared_build_brings_the_dependencies_and_nothing_that_a_leg_can_edit() {
    let manifest = |name: &str| MANIFEST.replace("demo", name);
    let far = Project::of(&[("Cargo.toml", &manifest("far")), ("src/lib.rs", "")]);
    let builds = far.home.path().join("builds");
    let script = format!(
        "fn main() {{ let so_far = std::fs::read_to_string({builds:?}).unwrap_or_default();
         std::fs::write({builds:?}, so_far + \"built \").unwrap(); }}"
    );
    far.write("build.rs", script);
    if !far.commit() {
        return;
    }

    let url = format!("file://{}", far.root.display());
    let project = demo("", &[]);
    project.write(
        "Cargo.toml",
        format!("{MANIFEST}[dependencies]\nfar.git = '{url}'"),
    );
    let with_folders = |command: &mut Command| {
        command.env("CARGO_HOME", project.home.path().join("cargo"));
        command.env("CARGO_TARGET_DIR", project.home.path().join("build"));
    };
    // The project's own build holds the defect, and looks newer than any source.
    project.edit("src/lib.rs", "1 + 1", "1 + 2");
    let mut cargo = Command::new("cargo");
    with_folders(cargo.args(["test", "--no-run"]).current_dir(&project.root));
    Run::of(&mut cargo).exits(0);
    let mut postdate = Command::new("find");
    postdate.arg(project.home.path().join("build"));
    let touch = "-path *demo-* -exec touch -t 209901010000 {} +";
    Run::of(postdate.args(touch.split(' '))).exits(0);
    project.edit("src/lib.rs", "1 + 2", "1 + 1");

    let cases = [("survived", comment()), ("caught", defect())];
    project.check("share_builds = true\nkeep_lints = true", &cases, |it| {
        with_folders(it);
        it
    });
    assert_eq!(std::fs::read_to_string(builds).unwrap(), "built ");
}
