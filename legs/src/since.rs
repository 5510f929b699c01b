//! Finds the legs whose file, test or definition differs from a git revision.
//!
//! A leg is selected if one of these has changed:
//!
//! - A file that it edits, its patch, or its definition in the plan.
//! - For cargo: a file of the package that defines a function with the name of one of its tests, or if
//!   none does, any file of the package. For an integration test, also a helper or data file under
//!   `tests/`.
//! - For Go: a `_test.go` file of the package, or its `testdata`.
//! - For pytest, vitest and jest: the test's file, the tool's configuration, or a helper or data file in
//!   its folder of tests.
//! - For the runners `junit` and `command`: any file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::edit::Draft;
use crate::git::Git;
use crate::plan::{self, Leg};
use crate::runner;
use crate::source::Source;

/// The difference between a revision and the working tree.
pub struct Changes<'a> {
    source: &'a Source,
    /// Relative to the root.
    files: BTreeSet<PathBuf>,
    /// The legs that each plan under version control held at the revision.
    earlier_plans: BTreeMap<PathBuf, Vec<Leg>>,
}

impl<'a> Changes<'a> {
    pub fn since(
        revision: &str,
        source: &'a Source,
        plans: &[PathBuf],
        plan_folder: Option<&Path>,
    ) -> Result<Self> {
        let git = Git::at(&source.root);
        let commit = &git.commit(revision).with_context(|| {
            format!("--since needs {revision:?} to be a commit of a git repository at the root")
        })?;
        let git = |arguments: &[&str]| git.line(arguments);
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
        let files: BTreeSet<_> = (edited + &added)
            .split_terminator('\0')
            .map(PathBuf::from)
            .collect();

        let repository = PathBuf::from(git(&["rev-parse", "--show-toplevel"])?);
        let deleted_plans = files
            .iter()
            .filter(|it| plan_folder.is_some_and(|folder| it.starts_with(folder)))
            .map(|it| source.root.join(it))
            .filter(|it| !it.exists());
        let mut earlier_plans = BTreeMap::new();
        for plan in plans.iter().cloned().chain(deleted_plans) {
            let canonical = plan.canonicalize().unwrap_or_else(|_| plan.clone());
            let Ok(path) = canonical.strip_prefix(&repository) else {
                eprintln!(
                    "{} is outside the repository, so changes to it select no leg",
                    plan.display()
                );
                continue;
            };
            // Every leg of a plan that was absent or invalid is new.
            let text = git(&["show", &format!("{commit}:{}", path.display())]);
            let earlier = text.and_then(|text| plan::parse(&text, &plan, &source.root));
            earlier_plans.insert(plan, earlier.unwrap_or_default());
        }
        Ok(Self {
            source,
            files,
            earlier_plans,
        })
    }

    /// The ids that the plans held at the revision, and that none of `legs` has.
    pub fn removed(&self, legs: &[Leg]) -> Vec<String> {
        let earlier = self.earlier_plans.values().flatten();
        let removed = earlier.filter(|it| legs.iter().all(|leg| leg.id != it.id));
        removed.map(|leg| leg.id.clone()).collect()
    }

    pub fn touch(&self, leg: &Leg) -> bool {
        let runner = runner::for_leg(leg, false, Vec::new());
        let touch_test = |name: &String| runner.is_changed(name, self.source, &self.files);
        // A leg that names no test rests on all of them.
        let touch_any = leg.caught_by.is_empty() && !self.files.is_empty();
        touch_any
            || self.touch_file(leg)
            || self.touch_definition(leg)
            || leg.caught_by.iter().any(touch_test)
    }

    fn touch_file(&self, leg: &Leg) -> bool {
        // A leg that cannot be planted is selected, so that its bad anchor shows.
        let Ok(edit) = Draft::new(leg, self.source) else {
            return true;
        };
        let patch = leg.patch_file().and_then(|it| it.canonicalize().ok());
        let patch = patch
            .as_deref()
            .and_then(|it| it.strip_prefix(&self.source.root).ok());
        let mut files = edit.planted.keys().map(PathBuf::as_path).chain(patch);
        files.any(|it| self.files.contains(it))
    }

    fn touch_definition(&self, leg: &Leg) -> bool {
        let earlier = self.earlier_plans.get(&leg.plan);
        earlier.is_some_and(|earlier| !earlier.contains(leg))
    }
}
