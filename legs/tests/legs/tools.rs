//! Projects for each test tool. There is none where the tool is missing.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use crate::project::{Project, has};

type Files<'a> = &'a [(&'a str, &'a str)];

/// The head of a plan for pytest, which starts faster without the machine's plug-ins.
pub const PYTEST: &str = "runner = 'pytest'\nenv.PYTEST_DISABLE_PLUGIN_AUTOLOAD = '1'";

fn with_defaults(defaults: Files, files: Files) -> Project {
    Project::of(&[defaults, files].concat())
}

/// The crate `demo`.
pub fn cargo(files: Files) -> Project {
    let manifest = "package = { name = 'demo', edition = '2024' }\n[workspace]";
    with_defaults(&[("Cargo.toml", manifest)], files)
}

/// The module `demo`.
pub fn go(files: Files) -> Option<Project> {
    has(Command::new("go").arg("version"))
        .then(|| with_defaults(&[("go.mod", "module demo\ngo 1.19")], files))
}

pub fn python(files: Files) -> Option<Project> {
    has(Command::new("python3").args(["-c", "import venv"])).then(|| Project::of(files))
}

pub fn pytest(files: Files) -> Option<Project> {
    has(Command::new("pytest").arg("--version")).then(|| Project::of(files))
}

pub fn node(files: Files) -> Option<Project> {
    has(Command::new("node").arg("--version"))
        .then(|| with_defaults(&[("package.json", "{}")], files))
}

/// JSONTALLY_NODE_MODULES names a folder `node_modules` that holds `package`.
pub fn npm(package: &str, files: Files) -> Option<Project> {
    let packages = std::env::var_os("JSONTALLY_NODE_MODULES");
    let packages = PathBuf::from(packages.unwrap_or("$JSONTALLY_NODE_MODULES".into()));
    let project = node(files)?;
    has(Command::new("ls").arg(packages.join(package))).then(|| {
        symlink(packages, project.root.join("node_modules")).unwrap();
        project
    })
}

pub fn vitest(files: Files) -> Option<Project> {
    let config = [("vitest.config.mjs", "export default {};")];
    npm("vitest", &[&config, files].concat())
}

/// Makes nextest write a report in `project`, and returns the head of a plan that reads it.
pub fn nextest(project: &Project) -> Option<&'static str> {
    project.write(
        ".config/nextest.toml",
        "profile.default = { fail-fast = false, junit.path = 'junit.xml' }",
    );
    let head = "command = 'cargo nextest run {test}'\nreport = 'target/nextest/default/junit.xml'";
    has(Command::new("cargo").args(["nextest", "--version"])).then_some(head)
}

/// The head of a plan for `node --test`, with `selection` among its options.
pub fn node_test(selection: &str) -> String {
    let reporter = "--test-reporter=junit --test-reporter-destination=junit.xml";
    format!("command = 'node --test {reporter} {selection}'\nreport = 'junit.xml'")
}
