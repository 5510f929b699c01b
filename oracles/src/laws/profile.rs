//! What one decoder accepts beyond JSON, and which dialect bounds it.

use std::collections::BTreeMap;

use jsontally_scanner::Dialect;

use super::Judgement;
use crate::Outcome;
use crate::inputs::probes::{Purpose, Role};
use crate::text::escape;

/// How many tokens are named for one role.
const SHOWN_TOKENS: usize = 8;

/// The bytes that have a role in JSON whatever stands next to them.
const JSON_MARKS: &[u8] = b",\" \t\r\n";

/// What the inputs so far showed of one decoder, in any of its ways.
#[derive(Clone, Debug, Default)]
pub(super) struct Profile {
    /// The tokens that it accepted in each role, in the order in which they were tried.
    accepted: BTreeMap<Role, Vec<Vec<u8>>>,
    /// The dialects whose count it has passed.
    too_low: Vec<Dialect>,
}

impl Profile {
    /// What it accepts beyond JSON, such as "`NaN`, `Infinity` as a value".
    pub(super) fn accepts(&self) -> Vec<String> {
        let words = self.accepted.iter().filter_map(|(role, tokens)| {
            let mut tokens = tokens.clone();
            if *role == Role::Comment {
                // `#!` is tried before `#`, and is no news after it.
                let all = tokens.clone();
                tokens.retain(|it| !all.iter().any(|start| it != start && it.starts_with(start)));
            }
            let role = match role {
                Role::Value => "a value",
                Role::Quote => "a quote",
                Role::Comment => "the start of a comment",
                Role::Separator => "a separator",
                Role::Space => "whitespace",
                Role::Escape => "a byte that hides the next one in a string",
                Role::Closer => "the end of a string",
                Role::Named(name) => return Some((*name).to_owned()),
                Role::Example | Role::Size | Role::None => return None,
            };
            Some(format!("{} as {role}", listed(&tokens)))
        });
        words.collect()
    }

    /// The weakest dialect whose count was never below what it built.
    pub(super) fn bounded_by(&self) -> Option<Dialect> {
        let mut dialects = Dialect::ALL.iter().copied();
        dialects.find(|it| !self.too_low.contains(it))
    }

    pub(super) fn compare(&mut self, judgement: &Judgement, outcome: &Outcome) {
        for (dialect, tally) in judgement.tallies.iter().flatten() {
            if outcome.built() > Some(tally.values) && !self.too_low.contains(dialect) {
                self.too_low.push(*dialect);
            }
        }
    }

    /// Notes the token of `probe`, if `outcome` gave it its role.
    pub(super) fn note(&mut self, probe: &Purpose, judgement: &Judgement, outcome: &Outcome) {
        let is_json = judgement.held.is_some() && !matches!(probe.role, Role::Named(_));
        if *outcome != Outcome::Accepted(probe.builds) || is_json || self.explains(probe) {
            return;
        }
        let tokens = self.accepted.entry(probe.role).or_default();
        if !tokens.contains(&probe.token) {
            tokens.push(probe.token.clone());
        }
    }

    /// Whether a pair is accepted only for what one of its bytes does alone: `#x` opens a comment
    /// wherever `#` does.
    fn explains(&self, probe: &Purpose) -> bool {
        // Single bytes are tried before the pairs, so they come early in each list.
        let tokens = || self.accepted.values().flat_map(|it| it.iter().take(512));
        let has_a_role = |byte: &u8| JSON_MARKS.contains(byte) || tokens().any(|it| *it == [*byte]);
        probe.token.len() == 2 && probe.token.iter().any(has_a_role)
    }
}

fn listed(tokens: &[Vec<u8>]) -> String {
    let shown = tokens.iter().take(SHOWN_TOKENS);
    let shown: Vec<_> = shown.map(|it| format!("`{}`", escape(it))).collect();
    match tokens.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
