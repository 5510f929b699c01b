//! Plans: the TOML files that define legs.

pub(crate) mod check;
mod detect;
mod script;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::args::Given;
use crate::revert::Reverted;
use crate::support::{files, text};

/// One named defect and the tests that must catch it.
///
/// Shards are matched by the hash of its JSON, so a field that a plan need not have is left out.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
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
    pub(crate) find: Option<String>,
    /// That text with the defect.
    pub(crate) replace: Option<String>,
    /// Further edits, or all of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) edit: Vec<Anchor>,
    /// In the place of any edit: a patch file, relative to the plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) patch: Option<PathBuf>,
    /// In the place of any edit: a part of a change in git.
    #[serde(skip)]
    pub(crate) reverted: Option<Reverted>,
    /// The cargo or Go package that holds the tests, or their suite or class in a JUnit report.
    #[serde(default)]
    pub(crate) package: String,
    /// Features of the cargo package.
    #[serde(default)]
    pub(crate) features: BTreeSet<String>,
    /// The cargo target or vitest project that holds the tests.
    pub(crate) target: Option<String>,
    /// The tests that must all fail. With none, a search for one is needed.
    #[serde(default)]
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

/// One of the edits of a leg.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Anchor {
    /// By default the leg's.
    file: Option<PathBuf>,
    find: String,
    replace: String,
}

impl Leg {
    /// The file, `find` and `replace` of each edit.
    pub(crate) fn anchors(&self) -> impl Iterator<Item = (&Path, &str, &str)> {
        let own = self.find.as_deref().zip(self.replace.as_deref());
        let own = own.map(|(find, replace)| (&*self.file, find, replace));
        let more = self.edit.iter();
        let more = more.map(|it| {
            (
                &**it.file.as_ref().unwrap_or(&self.file),
                &*it.find,
                &*it.replace,
            )
        });
        own.into_iter().chain(more)
    }

    pub(crate) fn patch_file(&self) -> Option<PathBuf> {
        Some(self.plan.parent()?.join(self.patch.as_ref()?))
    }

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
    /// `jest`.
    Jest,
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
    fn split(&self) -> Result<Vec<String>> {
        match self {
            Self::List(words) => Ok(words.clone()),
            Self::Line(line) => {
                shlex::split(line).with_context(|| format!("{line:?} has an open quote"))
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

/// The settings of a plan, as a leg that has nothing else. The plan need not exist.
///
/// `given` replace its own. If no runner is named, the `changed` files help to find it.
pub(crate) fn template(path: &Path, given: &Given, root: &Path, changed: &[&Path]) -> Result<Leg> {
    let text = path.exists().then(|| files::read_text(path)).transpose()?;
    let template = || {
        let mut plan: Plan = toml::from_str(text.as_deref().unwrap_or_default())?;
        if let Some(command) = &given.command {
            (plan.runner, plan.command) = (None, Words::Line(command.clone()));
            (plan.report, plan.build) = (given.report.clone(), Words::default());
        }
        anyhow::Ok(Leg {
            setup: plan.setup(root, changed)?,
            features: plan.features,
            needs: plan.needs,
            plan: path.into(),
            ..Leg::default()
        })
    };
    template().with_context(|| match text {
        Some(_) => format!("{} is not a valid plan", path.display()),
        None => "cannot tell how to run the tests; give --command, or settings in legs.toml".into(),
    })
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
    let setup = plan.setup(root, &[])?;
    for leg in &mut plan.leg {
        leg.setup = setup.clone();
        check::leg(leg)?;
    }
    Ok(plan.leg)
}

impl Plan {
    fn setup(&self, root: &Path, changed: &[&Path]) -> Result<Setup> {
        let mut setup = Setup {
            runner: RunnerKind::default(),
            command: self.command.split()?,
            report: self.report.clone(),
            build: self.build.split()?,
            env: self.env.clone(),
            leave_out: self.leave_out.clone(),
            batch: self.batch,
            keep_lints: self.keep_lints,
            share_builds: self.share_builds,
        };
        match (self.runner, &self.report) {
            (None | Some(RunnerKind::Command), Some(_)) => setup.runner = RunnerKind::Junit,
            (Some(runner), _) => setup.runner = runner,
            (None, None) => detect::complete(&mut setup, root, &self.leg, changed)?,
        }
        check::setup(&setup)?;
        Ok(setup)
    }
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
