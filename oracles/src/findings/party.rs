//! Which oracle of a replay is the one that a finding is about.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::OracleInfo;
use crate::decoders::{Fields, UNNAMED};

/// An oracle as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Party {
    pub(super) version: String,
    pub(super) features: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) command_hash: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) fields: Option<Fields>,
}

impl Party {
    pub(crate) fn of(oracle: &OracleInfo) -> (String, Self) {
        let party = Self {
            version: oracle.version.clone(),
            features: oracle.features.clone(),
            command_hash: oracle.command_hash.clone(),
            fields: oracle.fields.as_deref().cloned(),
        };
        (oracle.name.clone(), party)
    }
}

impl Finding {
    /// The oracle of a replay that was called `name`. `cmd/2` says only where a command stood among
    /// others, so such a one is known by its command. Its version line can only make it likely.
    pub(super) fn place_of(
        &self,
        name: &str,
        oracles: &[OracleInfo],
        doubts: &mut BTreeSet<String>,
    ) -> Option<usize> {
        let then = self.parties.get(name);
        let hash = then.and_then(|it| it.command_hash.as_ref());
        let likeness = |now: &OracleInfo| {
            let has_name = now.name == name;
            let is_alike = now.is_added() && (hash.is_some() || is_unnamed(name));
            let has_version = is_alike && then.is_some_and(|it| it.version == now.version);
            let is_certain = (has_name && !is_unnamed(name))
                || (is_alike && now.command_hash.as_ref() == hash)
                || (has_version && hash.is_none());
            (
                is_certain,
                has_version || (has_name && hash.is_none()),
                has_name,
            )
        };
        match oracles.iter().map(likeness).zip(0..).max() {
            Some(((true, ..), place)) => Some(place),
            Some(((_, true, _), place)) => {
                doubts.insert(format!(
                    "{} shows no fault here, but it may be another decoder than the finding's {name}: \
                     pass the command that it was found with",
                    oracles[place].name
                ));
                Some(place)
            }
            _ => {
                doubts.insert(self.missing(name));
                None
            }
        }
    }

    pub(super) fn is_about_a_command(&self) -> bool {
        (self.parties.iter()).any(|(name, it)| it.command_hash.is_some() || is_unnamed(name))
    }

    pub(super) fn missing(&self, name: &str) -> String {
        let then = self.parties.get(name);
        let remedy = match then.is_some_and(|it| it.command_hash.is_some()) {
            _ if is_unnamed(name) => "pass --oracle-cmd CMD, --python or --node",
            true => "pass --config FILE",
            false => "see `jsontally oracles`",
        };
        let version = then.map_or("", |it| &it.version);
        format!(
            "this finding needs an answer from the oracle {name}, of version {version:?}: {remedy}"
        )
    }
}

fn is_unnamed(name: &str) -> bool {
    name.split('/').next() == Some(UNNAMED)
}
