//! The users, actions and flows, from one TOML file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

const BUILT_IN: &str = include_str!("../../flows.toml");

/// The file as it is at one moment. Every call loads it, so a change holds from the next call on.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Catalog {
    pub engine: Abilities,
    pub users: BTreeMap<String, User>,
    pub actions: Vec<Action>,
    pub flows: BTreeMap<String, Vec<Step>>,
}

/// What the back end offers. Switching one off stands in for an engine that lacks it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Abilities {
    #[serde(default = "yes")]
    pub resume: bool,
    #[serde(default = "yes")]
    pub look_up: bool,
    #[serde(default = "yes")]
    pub screens: bool,
}

impl Default for Abilities {
    fn default() -> Self {
        Self {
            resume: true,
            look_up: true,
            screens: true,
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct User {
    pub token: Option<String>,
    pub scopes: BTreeSet<String>,
    pub permissions: BTreeSet<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// The API's collection that holds the records.
    pub object: String,
    pub flow: String,
    #[serde(default)]
    pub exposed_to_ai: bool,
    #[serde(default)]
    pub permissions: BTreeSet<String>,
    #[serde(default = "yes")]
    pub enabled: bool,
    #[serde(default)]
    pub needs_confirmation: bool,
}

/// One step of a flow.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Pauses until the caller submits these fields.
    Screen(Vec<Field>),
    /// Pauses for something that is not the caller's to give.
    Wait(Event),
    /// Writes these submitted fields to the record.
    Update(Vec<String>),
}

/// What a run can wait on, other than a screen.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A point in time.
    Timer,
    /// Another person's consent.
    Approval,
}

/// One input of a screen.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub(super) name: String,
    #[serde(rename = "type")]
    pub(super) kind: FieldKind,
    #[serde(default)]
    pub(super) required: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Text,
    Number,
    Boolean,
}

fn yes() -> bool {
    true
}

impl Catalog {
    /// Reads `file`, or the built-in `flows.toml`.
    pub fn load(file: Option<&Path>) -> anyhow::Result<Self> {
        let Some(file) = file else {
            return Self::parse(BUILT_IN);
        };
        let load = || Self::parse(&std::fs::read_to_string(file)?);
        load().with_context(|| format!("cannot load {}", file.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let catalog: Self = toml::from_str(text)?;
        let mut tokens = BTreeSet::new();
        for (name, user) in &catalog.users {
            // The name travels to the API in a header.
            let plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
            ensure!(plain, "user name {name:?} must be ASCII without spaces");
            if let Some(token) = &user.token {
                ensure!(!token.is_empty(), "user {name:?} has an empty token");
                ensure!(
                    tokens.insert(token),
                    "user {name:?} has another user's token"
                );
            }
        }
        let mut names = BTreeSet::new();
        for Action {
            name, object, flow, ..
        } in &catalog.actions
        {
            // The object is a segment of the API's paths.
            let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
            let plain = !object.is_empty() && object.bytes().all(in_name);
            ensure!(
                plain,
                "object {object:?} must be made of letters, digits, `_` and `-`"
            );
            ensure!(names.insert(name), "two actions are named {name:?}");
            ensure!(
                catalog.flows.contains_key(flow),
                "action {name:?} runs the unknown flow {flow:?}"
            );
        }
        for (flow, steps) in &catalog.flows {
            check_updates(flow, steps)?;
        }
        Ok(catalog)
    }

    /// The name of the user who holds `token`.
    pub fn holder_of(&self, token: &str) -> Option<&str> {
        let holds = |user: &User| {
            let own = user.token.as_deref();
            own.is_some_and(|own| own.as_bytes().ct_eq(token.as_bytes()).into())
        };
        let (name, _) = self.users.iter().find(|(_, user)| holds(user))?;
        Some(name)
    }
}

/// A misspelt field would otherwise be left out of the write without a word.
fn check_updates(flow: &str, steps: &[Step]) -> anyhow::Result<()> {
    let mut asked = BTreeSet::new();
    for step in steps {
        match step {
            Step::Screen(fields) => asked.extend(fields.iter().map(|field| &field.name)),
            Step::Wait(_) => {}
            Step::Update(names) => {
                for name in names {
                    ensure!(
                        asked.contains(name),
                        "flow {flow:?} writes {name:?}, which no earlier screen asks for"
                    );
                }
            }
        }
    }
    Ok(())
}
