//! Makes legs of a change in git: its source is taken out, and its tests stay in.

mod change;
mod hunks;
mod lines;
mod part;
mod role;
pub mod save;
mod touched;
mod version;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use cargo_metadata::MetadataCommand;

pub use self::change::Change;
use self::part::{Part, Piece};
use self::role::{Role, Roles};
pub use self::touched::Touched;
use self::version::Bumps;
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
}

pub struct Revert {
    pub told: Told,
    parts: Vec<Part>,
    /// Each with the place of its part.
    pieces: Vec<(usize, Piece)>,
    /// With the plan's settings. `None` if the change has no source.
    pub whole: Option<Leg>,
}

impl Revert {
    pub fn new(change: Change, args: &Args, plan: &Path, source: &Source) -> Result<Self> {
        let roles = Roles::new(source, &args.keep, &args.take_out)?;
        let (mut files, mut touched, mut bumps) =
            (Vec::new(), Touched::default(), Bumps::default());
        for file in &change.files {
            let (path, role) = (file.path.clone(), roles.of(file));
            if role == Role::Other {
                continue;
            }
            let [old, new] = change.versions(file)?;
            let texts =
                [&old, &new].map(|it| it.as_ref().and_then(Entry::text).unwrap_or_default());
            if role == Role::Manifest {
                bumps.add(texts);
                continue;
            }
            touched.add(&path, texts[0], texts[1], role == Role::Test);
            let is_forced = role == Role::Forced;
            files.push((
                role,
                Part {
                    path,
                    old,
                    new,
                    is_forced,
                },
            ));
        }
        let (mut parts, mut pieces) = (Vec::new(), Vec::new());
        // What may be a helper of the tests is the change itself if there is no other.
        for roles in [&[Role::Source, Role::Forced][..], &[Role::Helper]] {
            for (_, mut part) in files.extract_if(.., |it| roles.contains(&it.0)) {
                part.keep(&bumps);
                let own = part.pieces();
                if !own.is_empty() {
                    pieces.extend(own.into_iter().map(|it| (parts.len(), it)));
                    parts.push(part);
                }
            }
            if !parts.is_empty() {
                break;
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
            anyhow::Ok(Leg {
                id: format!("revert-{}", change.name),
                defect: format!("without the change \"{}\"", change.title),
                file: first.into(),
                hangs: args.hangs,
                reverted: Some(Reverted {
                    planted: without(&parts, &Vec::from_iter(&pieces), source),
                    touched: touched.into(),
                }),
                ..leg
            })
        });
        let names = |paths: &mut dyn Iterator<Item = &Path>| {
            paths.map(|it| it.display().to_string()).collect()
        };
        let whole = whole.transpose()?;
        let is_taken_out = BTreeSet::from_iter(&taken_out);
        let all = change.files.iter().map(|it| &*it.path);
        let told = Told {
            taken_out: names(&mut taken_out.iter().copied()),
            kept: names(&mut all.filter(|it| !is_taken_out.contains(it))),
            each_hunk: args.each_hunk,
            decided_by: whole.as_ref().map(|it| it.id.clone()),
            base: change.base,
            end: change.end,
        };
        Ok(Self {
            told,
            parts,
            pieces,
            whole,
        })
    }

    /// A leg for each hunk, or none if the whole change is just one.
    pub fn hunks(&self, source: &Source) -> Vec<Leg> {
        let pieces = self
            .pieces
            .iter()
            .zip(1..)
            .filter(|_| self.pieces.len() > 1);
        let leg = |(piece, number): (&(usize, Piece), usize)| {
            let (file, Piece { what, line, .. }) = (self.parts[piece.0].path.display(), &piece.1);
            let defect = format!("without {what} in {file}:{line}");
            self.leg(&format!("hunk-{number}"), defect, &[piece], source)
        };
        pieces.filter_map(leg).collect()
    }

    /// One leg for the [hunks](Self::hunks) at `places`.
    pub fn together(&self, places: &[usize], source: &Source) -> Option<Leg> {
        let pieces = Vec::from_iter(places.iter().map(|&it| &self.pieces[it]));
        let defect = format!(
            "without the {} hunks that the tests can build without",
            places.len()
        );
        self.leg("hunks", defect, &pieces, source)
    }

    fn leg(
        &self,
        name: &str,
        defect: String,
        pieces: &[&(usize, Piece)],
        source: &Source,
    ) -> Option<Leg> {
        let whole = self.whole.as_ref()?;
        Some(Leg {
            id: format!("{}-{name}", whole.id),
            defect,
            file: self.parts[pieces.first()?.0].path.clone(),
            reverted: Some(Reverted {
                planted: without(&self.parts, pieces, source),
                touched: Arc::clone(&whole.reverted.as_ref()?.touched),
            }),
            setup: whole.setup.clone(),
            features: whole.features.clone(),
            hangs: whole.hangs,
            needs: whole.needs.clone(),
            plan: whole.plan.clone(),
            ..Leg::default()
        })
    }
}

fn without(parts: &[Part], pieces: &[&(usize, Piece)], source: &Source) -> Result<Planted, String> {
    let file = |own: &[&(usize, Piece)]| {
        let (part, own) = (&parts[own[0].0], Vec::from_iter(own.iter().map(|it| &it.1)));
        Ok((part.path.clone(), part.without(&own, source)?))
    };
    pieces.chunk_by(|a, b| a.0 == b.0).map(file).collect()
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
