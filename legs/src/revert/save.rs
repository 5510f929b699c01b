//! Adds the reverted changes that a test caught to the plan, each with a patch file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::args::Given;
use crate::edit::{Edit, patch};
use crate::plan::{self, Leg, RunnerKind};
use crate::results::Results;
use crate::runner;
use crate::source::Source;
use crate::support::{files, text};
use crate::verdict::Verdict;

/// A saved leg has to run as it did, with only the plan to go by.
pub fn check(plan: &Path, given: &Given) -> Result<()> {
    ensure!(
        given.command.is_none() || !plan.exists(),
        "a saved leg runs with the command of {}, so put it there in the place of --command",
        plan.display()
    );
    Ok(())
}

pub fn save(legs: &[Leg], results: &Results, given: &Given, source: &Source) -> Result<()> {
    let is_wanted = |leg: &Leg| {
        (results.change.iter()).any(|it| it.each_hunk || it.decided_by.as_ref() == Some(&leg.id))
    };
    for (leg, result) in legs.iter().zip(&results.legs).filter(|it| is_wanted(it.0)) {
        let (Verdict::Caught, Some(test)) = (result.verdict, &result.catcher) else {
            continue;
        };
        // Not `read_text`: the user's bytes stay as they are.
        let plan = leg.plan.canonicalize().unwrap_or_else(|_| leg.plan.clone());
        let mut text = match plan.exists() {
            true => fs::read_to_string(&plan)?,
            false => head(leg, given),
        };
        let is_crlf = text.contains("\r\n");
        let has_legs = plan
            .exists()
            .then(|| plan::parse(&text, &plan, &source.root))
            .transpose()?;
        if has_legs.iter().flatten().any(|it| it.id == leg.id) {
            eprintln!("{} is in {} already", leg.id, leg.plan.display());
            continue;
        }
        let file = format!("{}-patches/{}.patch", leg.suite(), leg.id);
        let package = runner::for_leg(leg, false, Vec::new()).package_of(test, source);
        let target = test
            .target
            .as_ref()
            .map(|it| if it.is_library() { "lib" } else { &it.name });
        let table = lines([
            ("id", json!(leg.id)),
            ("defect", json!(text::line(&leg.defect))),
            ("patch", json!(file)),
            ("package", json!(package)),
            ("target", json!(target)),
            ("hangs", json!(leg.hangs.then_some(true))),
            ("caught_by", json!([test.name])),
        ]);
        text += &format!("\n[[leg]]\n{table}").replace('\n', if is_crlf { "\r\n" } else { "\n" });
        plan::parse(&text, &plan, &source.root)
            .context("the leg cannot be added at the plan's end")?;

        let edit = Edit::new(leg, source).map_err(anyhow::Error::msg)?;
        files::write(
            &leg.plan.with_file_name(file),
            patch::of(&edit.planted, source)?,
        )?;
        files::write(&std::path::absolute(&plan)?, text)?;
        eprintln!("saved {} in {}", leg.id, leg.plan.display());
    }
    Ok(())
}

/// The settings of a new plan.
fn head(leg: &Leg, given: &Given) -> String {
    let setup = &leg.setup;
    // For these, each leg's `package` does what the command was widened for.
    let is_widened =
        matches!(setup.runner, RunnerKind::Cargo | RunnerKind::Go) && given.command.is_none();
    let command = Some(&setup.command).filter(|it| !it.is_empty() && !is_widened);
    lines([
        ("runner", json!(setup.runner)),
        ("command", json!(command)),
        ("report", json!(setup.report)),
    ])
}

/// TOML reads JSON's strings and lists, except for a raw DEL.
fn lines<const N: usize>(pairs: [(&str, Value); N]) -> String {
    let pairs = pairs.into_iter().filter(|it| !it.1.is_null());
    let text = String::from_iter(pairs.map(|(key, value)| format!("{key} = {value}\n")));
    text.replace('\x7f', "\\u007f")
}
