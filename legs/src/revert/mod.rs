//! Makes legs of a change in git: its source is taken out, and its tests stay in.

mod change;
mod hunks;
mod lines;
mod part;
mod role;
pub mod save;
mod touched;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use cargo_metadata::MetadataCommand;

pub use self::change::Change;
use self::part::Part;
use self::role::{Role, Roles};
pub use self::touched::Touched;
use crate::args::Args;
use crate::mirror::Planted;
use crate::plan::{self, Leg, RunnerKind};
use crate::results::Change as Told;
use crate::source::{Entry, Source};

/// The edit of such a leg.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reverted {
    /// Or why the working tree does not allow it.
    pub planted: Result<Planted, String>,
    pub touched: Arc<Touched>,
    /// Whether the other legs can be left untried once this one is caught.
    pub is_enough: bool,
}

pub struct Revert {
    pub told: Told,
    parts: Vec<Part>,
    /// With the plan's settings. `None` if the change has no source.
    pub whole: Option<Leg>,
}

impl Revert {
    pub fn new(change: Change, args: &Args, plan: &Path, source: &Source) -> Result<Self> {
        let roles = Roles::new(source, &args.keep, &args.take_out)?;
        let (mut parts, mut kept, mut touched) = (Vec::new(), Vec::new(), Touched::default());
        let mut planted = Vec::new();
        for file in &change.files {
            let (path, role) = (file.path.clone(), roles.of(file));
            if role == Role::Other {
                kept.push(path);
                continue;
            }
            let [old, new] = change.versions(file)?;
            let [before, after] =
                [&old, &new].map(|it| it.as_ref().and_then(Entry::text).unwrap_or_default());
            touched.add(&path, before, after, role == Role::Test);
            let is_forced = role == Role::Forced;
            let part = Part {
                path,
                old,
                new,
                is_forced,
            };
            match (role != Role::Test).then(|| part.reverted(false)).flatten() {
                Some((without, _)) => {
                    planted.push(
                        part.in_working_tree(without, source)
                            .map(|it| (part.path.clone(), it)),
                    );
                    parts.push(part);
                }
                None => kept.push(part.path),
            }
        }

        let taken_out = Vec::from_iter(parts.iter().map(|it| &*it.path));
        let whole = taken_out.first().map(|&first| {
            let changed = Vec::from_iter(
                touched
                    .files
                    .iter()
                    .map(|it| &**it)
                    .chain(taken_out.clone()),
            );
            let mut leg = plan::template(plan, &args.given, &source.root, &changed)?;
            widen(&mut leg, &changed, source)?;
            let planted = planted.into_iter().collect();
            anyhow::Ok(Leg {
                id: format!("revert-{}", &change.end[..7]),
                defect: format!("without the change \"{}\"", change.title),
                file: first.into(),
                hangs: args.hangs,
                reverted: Some(Reverted {
                    planted,
                    touched: touched.into(),
                    is_enough: false,
                }),
                ..leg
            })
        });
        let names = |paths: &mut dyn Iterator<Item = &Path>| {
            paths.map(|it| it.display().to_string()).collect()
        };
        Ok(Self {
            whole: whole.transpose()?,
            told: Told {
                base: change.base,
                end: change.end,
                taken_out: names(&mut taken_out.iter().copied()),
                kept: names(&mut kept.iter().map(PathBuf::as_path)),
                each_hunk: args.each_hunk,
            },
            parts,
        })
    }

    /// A leg for each hunk, or none if the whole change is just one.
    pub fn hunks(&self, source: &Source) -> Vec<Leg> {
        let Some((whole, of_whole)) = self
            .whole
            .as_ref()
            .and_then(|it| Some((it, it.reverted.as_ref()?)))
        else {
            return Vec::new();
        };
        let mut legs = Vec::new();
        for part in &self.parts {
            for piece in part.reverted(true).into_iter().flat_map(|it| it.1) {
                let planted = part.in_working_tree(piece.without, source);
                legs.push(Leg {
                    id: format!("{}-hunk-{}", whole.id, legs.len() + 1),
                    defect: format!(
                        "without {} in {}:{}",
                        piece.what,
                        part.path.display(),
                        piece.line
                    ),
                    file: part.path.clone(),
                    reverted: Some(Reverted {
                        planted: planted.map(|it| [(part.path.clone(), it)].into()),
                        touched: Arc::clone(&of_whole.touched),
                        is_enough: !self.told.each_hunk,
                    }),
                    setup: whole.setup.clone(),
                    features: whole.features.clone(),
                    hangs: whole.hangs,
                    needs: whole.needs.clone(),
                    plan: whole.plan.clone(),
                    ..Leg::default()
                });
            }
        }
        legs.truncate(if legs.len() == 1 { 0 } else { legs.len() });
        legs
    }
}

/// Without a command, cargo and Go would test only the package at the root.
fn widen(leg: &mut Leg, changed: &[&Path], source: &Source) -> Result<()> {
    let setup = &mut leg.setup;
    ensure!(
        setup.runner != RunnerKind::Command,
        "--revert has to list the tests, which the runner `command` cannot; name a JUnit `report`"
    );
    let words = match setup.runner {
        _ if !setup.command.is_empty() => return Ok(()),
        RunnerKind::Go => vec!["go".into(), "test".into(), "./...".into()],
        RunnerKind::Cargo => {
            let packages = cargo_packages(changed, &source.root).into_iter();
            let start = ["cargo", "test"].map(String::from).into_iter();
            start
                .chain(packages.map(|it| format!("--package={it}")))
                .collect()
        }
        _ => return Ok(()),
    };
    setup.command = words;
    Ok(())
}

/// The members of the workspace that hold `files`. If cargo cannot say, its build will tell why.
fn cargo_packages(files: &[&Path], root: &Path) -> BTreeSet<String> {
    let metadata = MetadataCommand::new()
        .cargo_path("cargo")
        .current_dir(root)
        .no_deps()
        .exec();
    let packages = metadata.map(|it| it.packages).unwrap_or_default();
    let owner = |file: &&Path| {
        let holds_it = |it: &&cargo_metadata::Package| {
            it.manifest_path
                .parent()
                .is_some_and(|it| root.join(file).starts_with(it))
        };
        let nearest = packages
            .iter()
            .filter(holds_it)
            .max_by_key(|it| it.manifest_path.as_str().len());
        Some(nearest?.name.to_string())
    };
    files.iter().filter_map(owner).collect()
}
