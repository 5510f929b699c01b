//! Plans: the TOML files that define legs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{text, workspace};

/// One named defect and the tests that must catch it.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Leg {
    pub id: String,
    pub defect: String,
    pub file: PathBuf,
    pub find: String,
    pub replace: String,
    pub package: String,
    #[serde(default)]
    pub features: BTreeSet<String>,
    pub target: Option<String>,
    pub caught_by: Vec<String>,
    #[serde(default)]
    pub needs: Vec<String>,
    /// The file that defines the leg.
    #[serde(skip)]
    pub plan: PathBuf,
}

impl Leg {
    pub fn suite(&self) -> String {
        suite_name(&self.plan)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Plan {
    #[serde(default)]
    leg: Vec<Leg>,
}

/// The legs in `text`, which is the content of the file `plan`.
pub fn parse(text: &str, plan: &Path) -> Result<Vec<Leg>> {
    let Plan { leg: mut legs } = toml::from_str(&workspace::plain_text(text))
        .with_context(|| format!("{} is not a valid plan", plan.display()))?;
    for leg in &mut legs {
        ensure!(!leg.id.is_empty(), "a leg in {} has no id", plan.display());
        leg.plan = plan.into();
    }
    Ok(legs)
}

/// The legs of all `plans`, in order.
pub fn load(plans: &[PathBuf]) -> Result<Vec<Leg>> {
    let mut legs = Vec::new();
    for plan in plans {
        legs.extend(parse(&workspace::read_text(plan)?, plan)?);
    }
    let mut ids = BTreeSet::new();
    for Leg { id, plan, .. } in &legs {
        let plan = plan.display();
        ensure!(ids.insert(id), "{plan} uses the id {id:?} a second time");
    }
    Ok(legs)
}

/// Drops all legs but those of `ids`, each of which must be there.
pub fn keep(legs: &mut Vec<Leg>, ids: &[String]) -> Result<()> {
    let known: Vec<_> = legs.iter().map(|leg| leg.id.as_str()).collect();
    for id in ids {
        let list = text::line(&known.join(", "));
        ensure!(
            known.contains(&id.as_str()),
            "no leg {id:?}; there are: {list}"
        );
    }
    legs.retain(|leg| ids.contains(&leg.id));
    Ok(())
}

/// The plans of the named suites of the workspace at `root`; `all` stands for every one.
pub fn suites(root: &Path, names: &[String]) -> Result<Vec<PathBuf>> {
    let folder = root.join("xtask/legs");
    let mut plans = workspace::list(&folder).context("no suites; name a plan with --plan")?;
    plans.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    let known: Vec<_> = plans.iter().map(|plan| suite_name(plan)).collect();
    for name in names.iter().filter(|name| *name != "all") {
        let list = known.join(", ");
        ensure!(known.contains(name), "no suite {name:?}; there are: {list}");
    }
    plans.retain(|plan| {
        names
            .iter()
            .any(|it| it == "all" || *it == suite_name(plan))
    });
    Ok(plans)
}

fn suite_name(plan: &Path) -> String {
    plan.file_stem().unwrap_or_default().display().to_string()
}
