//! `--check`: the anchors, and with `--names` the tests on clean source.

use anyhow::Result;
use serde_json::json;

use super::{load, state_dir, sweep_of};
use crate::args::Args;
use crate::edit::Draft;
use crate::plan::Leg;
use crate::scratch::Scratch;
use crate::support::exit::Exit;
use crate::support::text;
use crate::verdict::{Evidence, Verdict, judge};
use crate::{results, select};

pub fn check(args: &Args) -> Result<Exit> {
    let (source, legs) = load(args)?;
    let (legs, _) = select::select(args, &source, legs)?;
    let mut clean = Vec::new();
    if args.names {
        let mut scratch = Scratch::open(&source, &state_dir(args)?, "sweep")?;
        clean = sweep_of(args, &source, &legs, 1).find_tests(&mut scratch)?;
    }
    let is_green = |it: &Evidence| {
        !it.trials().is_empty() && it.trials().iter().all(|it| it.before.is_green())
    };
    let fault = |leg: &Leg| match Draft::new(leg, &source) {
        Err(why) => Some(judge(&Evidence::BadAnchor(why))),
        Ok(_) if leg.caught_by.is_empty() => Some(judge(&Evidence::of(Vec::new()))),
        Ok(_) => clean
            .iter()
            .find(|it| it.0.id == leg.id && !is_green(&it.1))
            .map(|it| judge(&it.1)),
    };
    let faults = Vec::from_iter(legs.iter().map(fault));
    let is_bad_anchor = |it: &&(Verdict, _)| it.0 == Verdict::BadAnchor;
    let bad = faults.iter().flatten().filter(is_bad_anchor).count();
    let checked = legs.iter().zip(&faults);
    if args.json {
        // A good anchor earns no verdict: nothing ran.
        let legs = checked.map(|(leg, fault)| {
            let (verdict, detail) = fault.clone().unzip();
            json!({"id": leg.id, "verdict": verdict, "detail": detail})
        });
        text::print(json!({"format": results::FORMAT, "legs": Vec::from_iter(legs)}).to_string())?;
    } else {
        for (leg, fault) in checked {
            if let Some((verdict, detail)) = fault {
                text::print(text::line(&format!("{verdict} {}: {detail}", leg.id)))?;
            }
        }
        text::print(format!(
            "{} of {} anchors hold",
            legs.len() - bad,
            legs.len()
        ))?;
        if args.names {
            let found = clean.iter().filter(|it| is_green(&it.1)).count();
            text::print(format!(
                "the tests of {found} of {} legs run and pass",
                legs.len()
            ))?;
        }
    }
    Ok(Exit::held_if(faults.iter().all(Option::is_none)))
}
