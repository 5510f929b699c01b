//! A workspace, with twins in several packages and targets.

use super::generate::{Runner, Source};

const MANIFEST: &str = "package = { name = 'demo', edition = '2024' }
lib.doctest = false
profile.dev.debug = false
workspace.members = ['one', 'two', 'tool']";

const SCRIPT: &str = r#"fn main() {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-env=FROM_SCRIPT=3");
    std::fs::write("made.txt", "3").unwrap();
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made", "abc").unwrap();
}"#;

const PRELUDE: &str = r#"#[cfg(test)] fn sh(line: &str) -> bool {
    std::process::Command::new("sh").args(["-c", line]).status().unwrap().success()
}
#[cfg(test)] fn check(id: u32, holds: fn(u32) -> bool, x: u32) -> bool {
    let note = |word| std::env::var("JOURNAL").is_err() || sh(&format!("echo {word} {id} >>\"$JOURNAL\""));
    note("began") && holds(x) && note("passed")
}
"#;

const LIBRARY: Source = Source {
    file: "src/lib.rs",
    text: "extern crate self as demo;\n{functions}",
    function: "pub fn f{n}(x: u32) -> u32 { {body} }",
    holds: "demo::f{n}(x) == {want}",
    load: "cargo check -p demo",
    wrong: &[],
    broken: &["x * y", "{body} )"],
};

/// `cargo test` does not build it, as its manifest says `test = false`.
const PROGRAM: Source = Source {
    file: "tool/main.rs",
    text: "fn main() { let x = 3;\n{functions}}",
    function: r#"println!("{}", {body});"#,
    holds: r#"sh("cargo run -qp tool | grep -x {want}")"#,
    load: "cargo check -p tool",
    ..LIBRARY
};

#[test]
fn cargo() {
    super::compare(&Runner {
        tools: "cargo --version && grep --version",
        seeds: &[13, 4],
        free_legs: 1,
        ways: &[
            [
                "runner = 'cargo'\ncommand = 'cargo test --workspace -- --test-threads=1'",
                "cargo test --workspace --no-fail-fast -- --test-threads=1 --exact {title}",
            ],
            [
                "",
                "cargo test -p {package} --no-fail-fast -- --exact {title}",
            ],
            [
                "command = 'cargo test --workspace'",
                "cargo test --workspace --no-fail-fast -- --exact {title}",
            ],
        ],
        files: &[
            ("Cargo.toml", MANIFEST),
            (
                "one/Cargo.toml",
                "package = { name = 'one', edition = '2024' }\nlib.doctest = false\ndependencies.demo.path = '..'",
            ),
            (
                "two/Cargo.toml",
                "package = { name = 'two', edition = '2024' }\ndependencies.demo.path = '..'",
            ),
            (
                "tool/Cargo.toml",
                "package = { name = 'tool', edition = '2024' }\nbin = [{ name = 'tool', path = 'main.rs', test = false }]",
            ),
            (".cargo/config.toml", "env.FROM_CONFIG = '3'"),
            (".gitignore", "made.txt"),
            ("build.rs", SCRIPT),
        ],
        sources: &[LIBRARY, PROGRAM],
        root: "demo",
        homes: &[
            ["src/lib.rs", "demo"],
            ["tests/it.rs", "demo"],
            ["one/src/lib.rs", "one"],
            ["two/tests/it.rs", "two"],
        ],
        prelude: PRELUDE,
        name: "{title}",
        test: "#[test] fn {title}() { assert!(check({id}, |x| {holds}, {input})) }",
        skipped: "#[test] #[ignore] fn {title}() { check({id}, |_| true, 3); }",
        unusual: &[
            "#[test] #[should_panic] fn {title}() { assert!(!check({id}, |x| {holds}, {input})) }",
            "#[test] fn {title}() { if !check({id}, |x| {holds}, {input}) { std::process::abort() } }",
        ],
        inputs: &[
            r#"std::env::var("FROM_CONFIG").map_or(0, |it| it.parse().unwrap())"#,
            r#"std::env::var("FROM_SCRIPT").unwrap().parse().unwrap()"#,
            r#"std::fs::read_to_string("made.txt").unwrap().parse().unwrap()"#,
            r#"std::fs::read(std::env::var("OUT_DIR").unwrap() + "/made").unwrap().len() as u32"#,
        ],
        ..Runner::default()
    });
}
