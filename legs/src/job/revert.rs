//! `--revert`: the whole change, and then its hunks if they are asked for or needed.

use anyhow::{Result, bail, ensure};

use super::{Run, leave_out, root};
use crate::args::Args;
use crate::plan::Leg;
use crate::results::Results;
use crate::revert::{Change, Revert, save};
use crate::select;
use crate::source::Source;
use crate::verdict::Verdict;

pub fn revert(args: &Args, revision: &str) -> Result<Results> {
    let root = root(args)?;
    let [plan] = &select::plans(args, &root)[..] else {
        bail!("--revert takes the settings of one plan");
    };
    ensure!(
        args.plan.is_empty() || args.save || plan.exists(),
        "there is no plan {}",
        plan.display()
    );
    if args.save {
        save::check(plan, &args.given)?;
    }
    let change = Change::of(revision, &root)?;
    let mut source = Source::read(&root)?;
    let revert = Revert::new(change, args, plan, &source)?;
    leave_out(revert.whole.as_slice(), &mut source);
    let (mut legs, mut results) =
        select::select(args, &source, Vec::from_iter(revert.whole.clone()))?;
    results.change = Some(revert.told.clone());
    let mut run = Run::open(args, &source, &legs, results, args.jobs.unwrap_or(1).into())?;
    let ended = (run.sweep(&legs)).and_then(|()| try_hunks(&mut run, &revert, &mut legs));
    let results = run.close(ended)?;
    if args.save && results.complete {
        save::save(&legs, &results, &args.given, &source)?;
    }
    Ok(results)
}

fn try_hunks(run: &mut Run, revert: &Revert, legs: &mut Vec<Leg>) -> Result<()> {
    if run.output.results.count(Verdict::BuildError) == 0 {
        let hunks = run.args.each_hunk.then(|| revert.hunks(run.source));
        return add(run, legs, hunks.unwrap_or_default());
    }
    let hunks = revert.hunks(run.source);
    if !hunks.is_empty() {
        eprintln!(
            "the tests cannot build without the change, so its hunks are tried one at a time"
        );
    }
    add(run, legs, hunks)?;

    // A test also goes red without half of a renaming, so one hunk does not speak for the change.
    let tried = run.output.results.legs[1..].iter().enumerate();
    let built = tried.filter(|it| it.1.verdict != Verdict::BuildError);
    let place = match &Vec::from_iter(built.map(|it| it.0))[..] {
        [] => return Ok(()),
        [only] => 1 + only,
        several => {
            add(
                run,
                legs,
                Vec::from_iter(revert.together(several, run.source)),
            )?;
            legs.len() - 1
        }
    };
    if let Some(change) = &mut run.output.results.change {
        change.decided_by = Some(legs[place].id.clone());
    }
    Ok(())
}

fn add(run: &mut Run, legs: &mut Vec<Leg>, more: Vec<Leg>) -> Result<()> {
    if more.is_empty() {
        return Ok(());
    }
    let ids = more.iter().map(|it| it.id.clone());
    run.output.results.selected.extend(ids);
    legs.extend_from_slice(&more);
    run.output.record_plan(legs)?;
    run.sweep(&more)
}
