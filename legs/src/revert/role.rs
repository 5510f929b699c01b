//! Which files of a change are its source. A test's file that was taken out could turn that test red,
//! so in doubt a file stays in.
//!
//! These stay in:
//!
//! - Tests and their data. They are known by a word such as `test` in their path, by `.spec.`, by a
//!   folder such as `testdata`, and by pytest's `python_files`. In Rust's `src`, the path does not
//!   count.
//! - Tests within a source file: Rust's `#[test]` and `#[cfg(test)]`, and vitest's `import.meta.vitest`.
//! - Code that is named like a helper, such as `testing.py`, unless the change has no other source.
//! - Comments, and so doctests.
//! - Manifests and lock files, and a line that only repeats a manifest's new version.
//! - Documents, hidden files, links, and new files that are in no programming language, such as SQL.

use std::path::Path;

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::change::Changed;
use super::lines::rust;
use crate::load::Language;
use crate::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Taken out, but for its tests and comments.
    Source,
    /// Taken out whole.
    Forced,
    Test,
    /// Code with a name that the tests' helpers have, and some public modules too.
    Helper,
    /// Settings that may hold the project's version.
    Manifest,
    /// Documents, settings and new data.
    Other,
}

/// A word of a path.
const TEST_WORDS: &str = "test tests testdata conftest";
const HELPER_WORDS: &str =
    "testing testsuite testcase testcases testutil testutils testhelper testhelpers testlib";
const TEST_FOLDERS: &str = "__mocks__ __snapshots__ __fixtures__ fixtures benches e2e";
/// A word of the path of a file that is not code.
const TEST_DATA_WORDS: &str = "snap snapshot snapshots golden expected fixture corpus regressions";
const DOCUMENT_EXTENSIONS: &str = "md mdx rst adoc pyi";
const DOCUMENT_NAMES: &str =
    "readme changelog changes history news authors contributors license licence copying notice";
/// The tests may need what a change adds to these.
const MANIFESTS: &str = "Cargo.toml package.json pyproject.toml setup.py setup.cfg";
const SETTINGS: &str = "Cargo.lock go.mod go.sum go.work go.work.sum package-lock.json yarn.lock \
    pnpm-lock.yaml bun.lock tsconfig.json tox.ini pytest.ini poetry.lock uv.lock legs.toml";
const SETTINGS_PREFIXES: &str = "requirements vitest. jest.";

pub struct Roles<'a> {
    source: &'a Source,
    keep: Gitignore,
    of_pytest: Gitignore,
    take_out: Gitignore,
}

impl<'a> Roles<'a> {
    pub fn new(source: &'a Source, keep: &[String], take_out: &[String]) -> Result<Self> {
        let patterns = |lines: &[String]| {
            let mut all = GitignoreBuilder::new("");
            for line in lines {
                all.add_line(None, line.trim_start_matches("./"))?;
            }
            all.build()
        };
        Ok(Self {
            source,
            keep: patterns(keep)?,
            of_pytest: patterns(&python_files(source))?,
            take_out: patterns(take_out)?,
        })
    }

    pub fn of(&self, file: &Changed) -> Role {
        let path = &*file.path;
        let matches = |all: &Gitignore| all.matched_path_or_any_parents(path, false).is_ignore();
        let text = self.source.text(path).unwrap_or_default();
        match by_path(path, file.is_new(), is_code(path, text)) {
            _ if !file.is_a_file() => Role::Other,
            _ if matches(&self.keep) => Role::Test,
            _ if matches(&self.take_out) => Role::Forced,
            Role::Source if rust::is_test_module(path, self.source) => Role::Test,
            Role::Source if matches(&self.of_pytest) => Role::Test,
            role => role,
        }
    }
}

/// The names that pytest's settings give to files of tests, but for one that fits every module.
fn python_files(source: &Source) -> Vec<String> {
    let files = [
        "pytest.toml",
        "pytest.ini",
        "pyproject.toml",
        "tox.ini",
        "setup.cfg",
    ];
    let values = files.into_iter().filter_map(|it| {
        let after = source.text(Path::new(it))?.split_once("python_files")?.1;
        after.split('=').nth(1)
    });
    let words =
        values.flat_map(|it| it.split(|it: char| it.is_whitespace() || "[]\"',".contains(it)));
    let names = words.filter(|it| it.ends_with(".py") && *it != "*.py");
    names.map(String::from).collect()
}

fn is_code(path: &Path, text: &str) -> bool {
    let others = "c h cc cpp hpp java kt scala rb php cs swift vue svelte pyx";
    Language::of(path, text).is_some_and(|it| it != Language::Json) || has_extension(path, others)
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

fn has_extension(path: &Path, list: &str) -> bool {
    (path.extension().and_then(|it| it.to_str())).is_some_and(|it| has(list, it))
}

fn by_path(path: &Path, is_new: bool, is_code: bool) -> Role {
    let whole = path.to_string_lossy();
    let (folders, name) = whole.rsplit_once('/').unwrap_or(("", &whole));
    // A crate or a module may have any name. What is a test there, `#[cfg(test)]` says.
    let is_module = has_extension(path, "rs") && folders.split('/').any(|it| it == "src");
    let lower = whole.to_lowercase();
    let has_word = |list| {
        lower
            .split(|it: char| !it.is_alphanumeric())
            .any(|it| has(list, it))
    };
    let is_test = match is_module {
        true => (folders.split('/').take_while(|it| *it != "src")).any(|it| has(TEST_WORDS, it)),
        false => {
            has_word(TEST_WORDS)
                || folders.split('/').any(|it| has(TEST_FOLDERS, it))
                || (whole.starts_with("spec/") && !has_extension(path, "go"))
                || name.contains(".spec.")
                || (!is_code && (has_word(TEST_DATA_WORDS) || has_word(HELPER_WORDS)))
        }
    };
    let stem = name.split(['.', '-']).next().unwrap_or(name).to_lowercase();
    let is_other = has_extension(path, DOCUMENT_EXTENSIONS)
        || ["doc/", "docs/"].iter().any(|it| whole.starts_with(it))
        || whole.split('/').any(|it| it.starts_with('.'))
        || has(SETTINGS, name)
        || (folders.is_empty() && name.contains(".config."))
        || [".d.ts", ".d.mts", ".d.cts"]
            .iter()
            .any(|it| name.ends_with(it))
        || (SETTINGS_PREFIXES.split(' '))
            .any(|it| name.starts_with(it) && (it.ends_with('.') || !is_code))
        || (!is_code && (is_new || has(DOCUMENT_NAMES, &stem)));
    let is_helper = match is_module {
        true => (folders.split('/').take_while(|it| *it != "src")).any(|it| has(HELPER_WORDS, it)),
        false => has_word(HELPER_WORDS),
    };
    match () {
        _ if is_test => Role::Test,
        _ if has(MANIFESTS, name) => Role::Manifest,
        _ if is_other => Role::Other,
        _ if is_helper => Role::Helper,
        _ => Role::Source,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_tests_and_documents_from_source() {
        let role = |path: &str| {
            let (path, is_new) = (
                Path::new(path.trim_start_matches('+')),
                path.starts_with('+'),
            );
            by_path(path, is_new, is_code(path, ""))
        };
        for (expected, paths) in [
            (
                Role::Source,
                "src/test.rs test-kit/src/lib.rs latest.py history.py snapshot.go spec/a.go \
                 requirements.py +new.js locale/en.json examples/a.rs",
            ),
            (
                Role::Test,
                "tests/a.rs tests/app/src/a.rs a_test.go testdata/a.go test_a.py a/conftest.py a.spec.ts \
                 src/__tests__/a.js src/test-utils.ts src/snapshots/a.snap src/test/java/A.java a.golden",
            ),
            (Role::Helper, "a/testing.py testutil/a.go"),
            (Role::Manifest, "a/Cargo.toml setup.py"),
            (
                Role::Other,
                "README CHANGES.txt docs/conf.py .github/a.sh a/Cargo.lock jest.config.js a.d.ts \
                 requirements-dev.txt +data/case.json",
            ),
        ] {
            for path in paths.split(' ') {
                assert_eq!(role(path), expected, "{path}");
            }
        }
    }
}
