//! The plan's `cargo test`, taken apart so that it can be narrowed to one target and one test.

use crate::runner::Words;
use crate::test::Target;

const TARGET_SWITCHES: [&str; 7] = [
    "--lib",
    "--bins",
    "--examples",
    "--tests",
    "--benches",
    "--all-targets",
    "--doc",
];
const TARGET_OPTIONS: [&str; 4] = ["--bin", "--example", "--test", "--bench"];

pub struct CargoTest {
    /// Without the choice of targets, and without what only shapes the output.
    pub start: Vec<String>,
    targets: Vec<String>,
    /// What follows `--`.
    harness: Vec<String>,
}

impl CargoTest {
    pub fn new(command: &[String]) -> Self {
        let tool = if command.iter().any(|it| it == "test") {
            "test"
        } else {
            "cargo"
        };
        let Words { mut head, tail } = Words::new(command, &["cargo", "test"], tool, &["--"]);
        let mut harness = Vec::from_iter(tail.into_iter().skip(1));
        // What stands before the tool, as in `nix develop -q -c cargo test`, is not cargo's.
        let cargo = head.iter().position(|it| it.ends_with("cargo"));
        let mut flags = head.split_off(cargo.unwrap_or(0));
        let shaping = ["--color", "--message-format", "--format"];
        Words::take(&mut flags, &["-q", "--quiet", "--no-fail-fast"], &shaping);
        // The copy has a target folder of its own.
        Words::take(&mut flags, &[], &["--target-dir"]);
        Words::take(&mut harness, &["-q", "--quiet"], &shaping);
        Self {
            targets: Words::take(&mut flags, &TARGET_SWITCHES, &TARGET_OPTIONS),
            start: [head, flags].concat(),
            harness,
        }
    }

    /// Whether nothing stands around cargo that a test could need, as `xvfb-run` or `cargo miri` does.
    pub fn is_plain(&self) -> bool {
        let words = self.start.iter().map(String::as_str);
        let words = words.skip_while(|it| *it == "env" || it.contains('='));
        let mut words = words.filter(|it| !it.starts_with('+'));
        words.next() == Some("cargo") && words.next() == Some("test")
    }

    pub fn chooses_packages(&self) -> bool {
        let chooses = |word: &String| {
            ["--workspace", "--all"].contains(&word.as_str())
                || word.starts_with("--package")
                || word.starts_with("-p")
        };
        self.start.iter().any(chooses)
    }

    pub fn chooses_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    pub fn runs_doctests(&self) -> bool {
        self.targets.is_empty() || self.runs_only_doctests()
    }

    pub fn runs_only_doctests(&self) -> bool {
        self.targets == ["--doc"]
    }

    /// The flags that build every target that the command runs.
    pub fn all_targets(&self) -> Vec<String> {
        match &self.targets[..] {
            [] => vec!["--tests".into()],
            _ if self.runs_only_doctests() => vec!["--lib".into()],
            own => own.into(),
        }
    }

    /// `cargo metadata` on the same workspace, with the same toolchain.
    pub fn metadata(&self) -> Vec<String> {
        let toolchain = self.start.iter().find(|it| it.starts_with('+')).cloned();
        let mut words = Vec::from_iter(["cargo".into()].into_iter().chain(toolchain));
        words.extend(["metadata", "--no-deps", "--format-version=1"].map(String::from));
        [words, Words::options(&self.start, &["--manifest-path"])].concat()
    }

    /// The arguments for the harness, as the plan has them and with `more`.
    pub fn harness(&self, more: &[&str]) -> Vec<String> {
        let words = ["--"]
            .into_iter()
            .chain(self.harness.iter().map(String::as_str));
        words
            .chain(more.iter().copied())
            .map(String::from)
            .collect()
    }

    /// [`Self::harness`] for a filter of our own, which `more` may make exact.
    pub fn filtered(&self, more: &[&str]) -> Vec<String> {
        let mut words = self.harness(&[]);
        Words::take(&mut words, &["--exact"], &["--skip"]);
        words.extend(more.iter().map(|&it| it.into()));
        words
    }

    /// Whether `name` may be one of the command's own filters, which add to ours.
    pub fn mentions(&self, name: &str) -> bool {
        self.start.iter().chain(&self.harness).any(|it| it == name)
    }
}

/// The flags for `targets`, each once.
pub fn flags<'a>(targets: impl IntoIterator<Item = &'a Target>) -> Vec<String> {
    let flag = |it: &Target| match it.is_library() {
        true => format!("--{}", it.kind),
        false => format!("--{}={}", it.kind, it.name),
    };
    let flags = std::collections::BTreeSet::from_iter(targets.into_iter().map(flag));
    flags.into_iter().collect()
}
