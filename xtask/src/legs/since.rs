//! Finds the legs whose file, test or definition differs from a git revision.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::Metadata;

use super::plan::{self, Leg};
use super::source::Source;
use crate::{process, workspace};

/// The difference between a revision and the working tree.
pub struct Changes<'a> {
    source: &'a Source,
    metadata: Metadata,
    /// Relative to the root.
    files: BTreeSet<PathBuf>,
    /// The legs that each plan under version control held at the revision.
    earlier_plans: HashMap<PathBuf, Vec<Leg>>,
}

impl<'a> Changes<'a> {
    pub fn since(revision: &str, source: &'a Source, legs: &[Leg]) -> Result<Self> {
        let git = |arguments: &[&str]| {
            process::read(
                Command::new("git")
                    .current_dir(&source.root)
                    .args(arguments),
            )
        };
        let commit = git(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
        .with_context(|| {
            format!("--since needs {revision:?} to be a commit of a git repository at the root")
        })?;
        let commit = commit.trim();
        let edited = git(&[
            "diff",
            "--name-only",
            "--no-renames",
            "--relative",
            "-z",
            commit,
            "--",
        ])?;
        let added = git(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        let files = (edited + &added)
            .split_terminator('\0')
            .map(PathBuf::from)
            .collect();

        let repository =
            PathBuf::from(git(&["rev-parse", "--show-toplevel"])?.trim_end_matches('\n'));
        let mut earlier_plans = HashMap::new();
        for plan in legs.iter().map(|leg| &leg.plan).collect::<BTreeSet<_>>() {
            let canonical = plan.canonicalize()?;
            let Ok(path) = canonical.strip_prefix(&repository) else {
                eprintln!(
                    "{} is outside the repository, so changes to it select no leg",
                    plan.display()
                );
                continue;
            };
            // Every leg of a plan that was absent or invalid is new.
            let text = git(&["show", &format!("{commit}:{}", path.display())]);
            let earlier = text.and_then(|text| plan::parse(&text, plan));
            earlier_plans.insert(plan.clone(), earlier.unwrap_or_default());
        }
        let metadata = workspace::metadata(&source.root)?;
        Ok(Self {
            source,
            metadata,
            files,
            earlier_plans,
        })
    }

    pub fn touch(&self, leg: &Leg) -> bool {
        self.touch_file(leg) || self.touch_definition(leg) || self.touch_tests(leg)
    }

    fn touch_file(&self, leg: &Leg) -> bool {
        let root = &self.source.root;
        // A leg whose file is gone is selected, so that its bad anchor shows.
        let Ok(path) = root.join(&leg.file).canonicalize() else {
            return true;
        };
        path.strip_prefix(root)
            .is_ok_and(|it| self.files.contains(it))
    }

    fn touch_definition(&self, leg: &Leg) -> bool {
        let earlier = self.earlier_plans.get(&leg.plan);
        earlier.is_some_and(|earlier| !earlier.contains(leg))
    }

    /// Looks for the tests in the text, so that selecting builds nothing. In doubt it selects.
    fn touch_tests(&self, leg: &Leg) -> bool {
        let package = self
            .metadata
            .packages
            .iter()
            .find(|it| it.name == leg.package);
        let folder = package.and_then(|it| it.manifest_path.parent());
        let Some(Ok(folder)) = folder.map(|it| it.as_std_path().strip_prefix(&self.source.root))
        else {
            return true;
        };
        let changed = || self.files.iter().filter(|path| path.starts_with(folder));
        let helper_changed = changed().any(|path| self.is_test_support(path, folder));
        leg.caught_by.iter().any(|test| {
            let name = test.rsplit("::").next().unwrap_or(test);
            let homes = self.source.rust_files();
            let homes =
                homes.filter(|(path, text)| path.starts_with(folder) && defines(text, name));
            let homes: Vec<_> = homes.map(|(path, _)| path).collect();
            match homes.as_slice() {
                // The test was removed, or a macro makes it.
                [] => changed().next().is_some(),
                homes => homes.iter().any(|&home| {
                    self.files.contains(home)
                        || (helper_changed && home.starts_with(folder.join("tests")))
                }),
            }
        })
    }

    /// Whether `path` is a helper or data under `tests/`, which any integration test may use.
    fn is_test_support(&self, path: &Path, package: &Path) -> bool {
        let holds_tests = |text: &str| text.contains("test]") || text.contains("::test(");
        path.starts_with(package.join("tests")) && !self.source.text(path).is_some_and(holds_tests)
    }
}

fn defines(text: &str, function: &str) -> bool {
    text.contains(&format!("fn {function}("))
}
