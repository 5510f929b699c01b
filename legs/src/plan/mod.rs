//! Plans: the TOML files that define legs.

pub(crate) mod check;
mod detect;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::support::{files, text};

/// One named defect and the tests that must catch it.
///
/// Shards are matched by the hash of its JSON, so a field that a plan need not have is left out.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Leg {
    /// A name that no other leg has.
    pub id: String,
    /// What goes wrong, in a sentence.
    pub defect: String,
    /// The file to edit, relative to the root.
    #[serde(default)]
    pub file: PathBuf,
    /// Text that occurs once in the file.
    pub(crate) find: String,
    /// That text with the defect.
    pub(crate) replace: String,
    /// The cargo or Go package that holds the tests, or their suite or class in a JUnit report.
    #[serde(default)]
    pub(crate) package: String,
    /// Features of the cargo package.
    #[serde(default)]
    pub(crate) features: BTreeSet<String>,
    /// The cargo target or vitest project that holds the tests.
    pub(crate) target: Option<String>,
    /// The tests that must all fail.
    pub(crate) caught_by: Vec<String>,
    /// Architectures, systems and CPU features.
    #[serde(default)]
    pub needs: Vec<String>,
    /// A harmless replacement for `find`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) control: Option<String>,
    /// Whether the defect keeps a test from ending, so that reaching a limit is its catch.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) hangs: bool,
    /// What its plan says of all legs.
    #[serde(skip_deserializing, skip_serializing_if = "Setup::is_default")]
    pub(crate) setup: Setup,
    /// The file that defines the leg.
    #[serde(skip)]
    pub(crate) plan: PathBuf,
}

impl Leg {
    /// The name of its plan.
    pub(crate) fn suite(&self) -> String {
        self.plan
            .file_stem()
            .unwrap_or_default()
            .display()
            .to_string()
    }
}

/// The tool that starts a plan's tests.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RunnerKind {
    /// `cargo test`.
    #[default]
    Cargo,
    /// `go test`.
    Go,
    /// `pytest`.
    Pytest,
    /// `vitest run`.
    Vitest,
    /// The plan's own command, judged by its exit status.
    Command,
    /// The plan's own command, judged by the JUnit XML that it writes.
    Junit,
}

/// How the tests of a plan are started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Setup {
    /// The tool.
    pub(crate) runner: RunnerKind,
    /// The words that start it, if not the usual ones.
    pub(crate) command: Vec<String>,
    /// For a command of the plan's own: what builds the tests.
    pub(crate) build: Vec<String>,
    /// The JUnit XML that the command writes: a file or a folder, relative to the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) report: Option<PathBuf>,
    /// Variables for every command.
    pub(crate) env: BTreeMap<String, String>,
    /// Ignored paths that the copy does without.
    pub(crate) leave_out: Vec<PathBuf>,
    /// Whether several legs share the build that shows their tests green again.
    pub(crate) batch: bool,
    /// Whether a denied Rust lint stops the build.
    pub(crate) keep_lints: bool,
    /// Whether a new copy starts from the dependencies that are built in the project.
    pub(crate) share_builds: bool,
}

impl Setup {
    /// Whether only a check of the edited file can tell a broken one from a failed test.
    pub(crate) fn needs_a_check(&self) -> bool {
        self.runner == RunnerKind::Command && self.build.is_empty()
    }

    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Plan {
    runner: Option<RunnerKind>,
    command: Words,
    build: Words,
    report: Option<PathBuf>,
    env: BTreeMap<String, String>,
    leave_out: Vec<PathBuf>,
    batch: bool,
    keep_lints: bool,
    share_builds: bool,
    file: PathBuf,
    package: String,
    features: BTreeSet<String>,
    target: Option<String>,
    needs: Vec<String>,
    leg: Vec<Leg>,
}

/// The keys that each leg sets itself, for which the plan's defaults do not apply.
#[derive(Deserialize)]
struct OwnKeys {
    #[serde(default)]
    leg: Vec<BTreeMap<String, IgnoredAny>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a command: a string or a list of strings"
)]
enum Words {
    List(Vec<String>),
    Line(String),
}

impl Default for Words {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl Words {
    fn split(self) -> Result<Vec<String>> {
        match self {
            Self::List(words) => Ok(words),
            Self::Line(line) => {
                shlex::split(&line).with_context(|| format!("{line:?} has an open quote"))
            }
        }
    }
}

/// The legs in `text`, which is the content of the file `plan`, for the project in `root`.
pub(crate) fn parse(text: &str, plan: &Path, root: &Path) -> Result<Vec<Leg>> {
    let legs = legs_of(&files::plain_text(text), root);
    let mut legs = legs.with_context(|| format!("{} is not a valid plan", plan.display()))?;
    for leg in &mut legs {
        leg.plan = plan.into();
    }
    Ok(legs)
}

fn legs_of(text: &str, root: &Path) -> Result<Vec<Leg>> {
    let (mut plan, own): (Plan, OwnKeys) = (toml::from_str(text)?, toml::from_str(text)?);
    for (leg, own) in plan.leg.iter_mut().zip(own.leg) {
        macro_rules! inherit {
            ($($key:ident)*) => {
                $(if !own.contains_key(stringify!($key)) {
                    leg.$key.clone_from(&plan.$key);
                })*
            };
        }
        inherit!(file package features target needs);
    }
    let command = plan.command.split()?;
    let setup = Setup {
        runner: match (plan.runner, &plan.report) {
            (None | Some(RunnerKind::Command), Some(_)) => RunnerKind::Junit,
            (Some(runner), _) => runner,
            (None, None) => detect::runner(root, &command, &plan.leg)?,
        },
        command,
        report: plan.report,
        build: plan.build.split()?,
        env: plan.env,
        leave_out: plan.leave_out,
        batch: plan.batch,
        keep_lints: plan.keep_lints,
        share_builds: plan.share_builds,
    };
    check::setup(&setup)?;
    for leg in &mut plan.leg {
        leg.setup = setup.clone();
        check::leg(leg)?;
    }
    Ok(plan.leg)
}

/// The legs of all `plans`, in order, for the project in `root`.
pub fn load(plans: &[PathBuf], root: &Path) -> Result<Vec<Leg>> {
    let mut legs = Vec::new();
    for plan in plans {
        legs.extend(parse(&files::read_text(plan)?, plan, root)?);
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
