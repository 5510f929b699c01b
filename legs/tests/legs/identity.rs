//! Which tests a name stands for, whatever the plan's `command` covers.

use serde_json::{Value, json};

use crate::project::{Project, edit, with};
use crate::tools;

/// Each member has a `first` and a `last`, of which only the one in that member sees the defect.
fn workspace() -> Project {
    let test = |name, sees| format!("#[test] fn {name}() {{ assert!(!{sees} || two() == 2) }}\n");
    let project = Project::of(&[("Cargo.toml", "workspace.members = ['a', 'b']")]);
    let code = "pub fn two() -> u32 { 1 + 1 }\n".to_owned()
        + &test("only", true)
        + &test("only_idle", false);
    for (name, needs, code) in [
        ("a", "", &*code),
        ("b", "dependencies.a.path = '../a'", "pub use a::two;\n"),
    ] {
        project.write(
            format!("{name}/Cargo.toml"),
            format!(
                "package = {{ name = '{name}', edition = '2024' }}\nlib.doctest = false\n{needs}"
            ),
        );
        project.write(
            format!("{name}/src/lib.rs"),
            code.to_owned() + &test("both", true),
        );
        project.write(
            format!("{name}/tests/it.rs"),
            format!("use {name}::two;") + &test("first", name == "a") + &test("last", name == "b"),
        );
    }
    project
}

fn in_workspace(test: &str) -> Value {
    edit(test, "a/src/lib.rs", ["1 + 1", "1 + 2"], test)
}

/// `leg` with a `package`, and an id of its own.
fn in_package(package: &str, leg: Value) -> Value {
    let id = format!(
        "{}-in-{}",
        leg["id"].as_str().unwrap(),
        package.replace("./", "")
    );
    with(leg, json!({"id": id, "package": package}))
}

#[test]
fn members_of_a_workspace_do_not_answer_for_each_other() {
    let cases = [
        ("survived", in_package("a", in_workspace("last"))),
        ("survived", in_package("b", in_workspace("first"))),
        ("caught", in_package("a", in_workspace("first"))),
        ("caught", in_package("a", in_workspace("only"))),
        ("caught", in_package("a", in_workspace("both"))),
        ("no-such-test", in_package("b", in_workspace("only"))),
        ("survived", in_workspace("first")),
        ("survived", in_workspace("last")),
        ("caught", in_workspace("both")),
    ];
    let head = "command = 'cargo test --workspace'\nbatch = true";
    workspace().check(head, &cases, |it| it);
}

#[test]
fn a_name_belongs_to_the_root_package_if_that_has_it() {
    let project = workspace();
    let root =
        "package = { name = 'root', edition = '2024' }\ndependencies.a.path = 'a'\nworkspace";
    project.edit("Cargo.toml", "workspace", root);
    project.write(
        "src/lib.rs",
        "#[test] fn last() { assert_eq!(a::two(), 2) }",
    );
    let cases = ["last", "only"].map(|it| ("caught", in_workspace(it)));
    project.check("command = 'cargo test --workspace'", &cases, |it| it);
}

#[test]
fn cargo_takes_the_words_that_people_type() {
    let project = workspace();
    let leg = |verdict, test| (verdict, in_package("a", in_workspace(test)));
    let filtered = [
        leg("caught", "only"),
        leg("survived", "only_idle"),
        leg("no-such-test", "both"),
    ];
    for config in ["", "target.'cfg(all())'.runner = 'env'"] {
        project.write(".cargo/config.toml", config);
        for (words, cases) in [
            ("-- --test-threads=1", &filtered[..1]),
            ("--workspace --all-targets -q", &[leg("survived", "last")]),
            ("--workspace --lib only -- --nocapture", &filtered),
        ] {
            project.check(&format!("command = 'cargo test {words}'"), cases, |it| it);
        }
    }
}

#[test]
fn a_doctest_is_known_by_its_item_and_then_by_the_nearest_line() {
    let code = "pub const TWO: u32 = 1 + 1; // added since the plan was written
/// ```
/// demo::two();
/// ```
///
/// ```
/// assert_eq!(demo::two(), 2);
/// ```
pub fn two() -> u32 { TWO }
";
    // The defect moves the doctests again.
    let leg = |id, item| {
        let name = format!("src/lib.rs - {item}");
        edit(id, "src/lib.rs", ["1 + 1", "\n1 + 2"], &name)
    };
    let cases = [
        ("survived", leg("first", "two (line 1)")),
        ("caught", leg("second", "two (line 5)")),
        ("survived", leg("every", "two")),
        ("no-such-test", leg("prefix", "tw")),
    ];
    tools::cargo(&[("src/lib.rs", code)]).check("", &cases, |it| it);
}

#[test]
fn go_packages_do_not_answer_for_each_other() {
    let idle = r#"package a
import "testing"
func TestWorks(t *testing.T) {}
func TestRooted(t *testing.T) { t.Fail() }"#;
    let sees = r#"package b
import ("demo"; "testing")
func TestWorks(t *testing.T) { if demo.Two() != 2 { t.Fail() } }"#;
    let tagged = r#"//go:build extra

package b
import ("flag"; "testing")
var want = flag.Int("want", 0, "")
func TestTagged(t *testing.T) { if *want != 2 { t.Fail() } }"#;
    let rooted = "package demo\nimport \"testing\"\nfunc TestRooted(t *testing.T) {}";
    let Some(project) = tools::go(&[
        ("two.go", "package demo\nfunc Two() int { return 1 + 1 }\n"),
        ("two_test.go", rooted),
        ("a/a_test.go", idle),
        ("b/b_test.go", sees),
        ("b/tagged_test.go", tagged),
    ]) else {
        return;
    };
    let leg = |test| edit(test, "two.go", ["1 + 1", "1 + 2"], test);
    let cases = [
        ("survived", in_package("./a", leg("TestWorks"))),
        ("survived", leg("TestWorks")),
        ("survived", leg("TestRooted")),
    ];
    let run = project.check("runner = 'go'\ncommand = 'go test ./...'", &cases, |it| it);
    assert!(!run.stdout.contains("is flaky"), "{}", run.stdout);
    let head = "runner = 'go'\ncommand = 'go test -tags extra ./b/... -args -want=2'";
    project.check(head, &[("survived", leg("TestTagged"))], |it| it);
}

#[test]
fn a_vitest_test_must_be_green_in_each_of_its_projects() {
    let config = "const project = (name) => ({ test: { name, env: { PROJECT: name } } });
        export default { test: { projects: ['green', 'red'].map(project) } };";
    let test = "import { expect, test } from 'vitest'; import { two } from './two';
        test('works', () => expect([two(), process.env.PROJECT]).toEqual([2, 'green']));";
    let Some(project) = tools::vitest(&[
        ("vitest.config.mjs", config),
        ("two.js", "export const two = () => 1 + 1;\n"),
        ("two.test.js", test),
    ]) else {
        return;
    };
    let leg = |id, replace| edit(id, "two.js", ["1 + 1", replace], "two.test.js > works");
    let head = "runner = 'vitest'";
    project.check(head, &[("baseline-failed", leg("both", "3"))], |it| it);
    let one = with(leg("one", "2"), json!({"target": "green"}));
    project.check(head, &[("survived", one)], |it| it);
}
