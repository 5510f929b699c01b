//! The settings that do not go together.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Leg, RunnerKind, Setup};
use crate::edit::Draft;
use crate::load::Language;
use crate::source::Source;

pub fn setup(setup: &Setup) -> Result<()> {
    ensure!(
        !setup.share_builds || setup.runner == RunnerKind::Cargo,
        "`share_builds` is for the runner `cargo`"
    );
    let is_own = matches!(setup.runner, RunnerKind::Command | RunnerKind::Junit);
    ensure!(
        !is_own || !setup.command.is_empty(),
        "its runner needs a `command`"
    );
    ensure!(
        is_own || setup.build.is_empty(),
        "`build` is for the runner `command`, or a plan with a `report`"
    );
    ensure!(
        setup.report.is_some() == (setup.runner == RunnerKind::Junit),
        "a `report` and the runner `junit` go together"
    );
    ensure!(
        setup.runner != RunnerKind::Cargo || setup.command.iter().all(|it| it != "nextest"),
        "cargo-nextest needs a `report`: the JUnit XML that it writes"
    );
    // It is deleted before each run.
    let is_inside = |report: &PathBuf| {
        let mut parts = report
            .components()
            .filter(|it| *it != Component::CurDir)
            .peekable();
        parts.peek().is_some() && parts.all(|it| matches!(it, Component::Normal(_)))
    };
    ensure!(
        setup.report.iter().all(is_inside),
        "the `report` has to be a path under the root, with no `..`"
    );
    Ok(())
}

/// An exit status cannot tell a failed test from a file that does not load, so something else has to.
pub fn builds(legs: &[Leg], source: &Source) -> Result<()> {
    let legs = legs.iter().filter(|it| it.setup.needs_a_check());
    let edits = legs.filter_map(|leg| Some((leg, Draft::new(leg, source).ok()?)));
    let files = edits.flat_map(|(leg, it)| it.planted.into_keys().map(move |file| (leg, file)));
    for (leg, file) in files {
        let file = &*file;
        ensure!(
            (source.text(file)).is_none_or(|it| Language::of(file, it).is_some()),
            "{} is not a valid plan: the leg {:?} edits {}, in a language that cannot be checked. \
             Add `build`, a command that fails if that file is broken; if no edit can break it, \
             `build = \"true\"`. Or add `report`, if the command writes JUnit XML",
            leg.plan.display(),
            leg.id,
            file.display()
        );
    }
    Ok(())
}

pub fn leg(leg: &Leg) -> Result<()> {
    let (id, runner) = (&leg.id, leg.setup.runner);
    ensure!(!id.is_empty(), "a leg has no id");
    ensure!(
        leg.find.is_some() == leg.replace.is_some(),
        "the leg {id:?} needs both `find` and `replace`"
    );
    ensure!(
        leg.anchors().next().is_some() != leg.patch.is_some(),
        "the leg {id:?} needs either edits, with `find` and `replace`, or a `patch`"
    );
    ensure!(
        leg.anchors().all(|(file, ..)| file != Path::new("")),
        "the leg {id:?} has no `file`"
    );
    ensure!(
        leg.control.is_none() || leg.find.is_some(),
        "the leg {id:?} has a `control` and no `find`"
    );
    ensure!(
        runner == RunnerKind::Cargo || leg.features.is_empty(),
        "the leg {id:?} has `features`, which are for the runner `cargo`"
    );
    ensure!(
        leg.target.is_none()
            || matches!(
                runner,
                RunnerKind::Cargo | RunnerKind::Vitest | RunnerKind::Jest
            ),
        "the leg {id:?} has a `target`, which is for the runner `cargo`, `vitest` or `jest`"
    );
    ensure!(
        leg.package.is_empty()
            || matches!(
                runner,
                RunnerKind::Cargo | RunnerKind::Go | RunnerKind::Junit
            ),
        "the leg {id:?} has a `package`, which is for the runner `cargo`, `go` or `junit`"
    );
    ensure!(
        runner == RunnerKind::Junit
            || !(leg.package.starts_with('-') || leg.package.contains("...")),
        "the `package` of the leg {id:?} has to name one package"
    );
    Ok(())
}
