//! The flags for the rules, which `count` and the commands that run decoders share.

use jsontally::{Limits, Rules, UnknownRule};
use jsontally_oracles::Guard;

use crate::arguments::{byte_limit, limit};

#[derive(clap::Args)]
#[group(id = "rules")]
pub struct RuleArgs {
    /// Refuse a body that breaks one of these rules: not-json, repeated-name, similar-name, odd-string, inexact-number, special-name; or `ambiguous` for all of them
    #[arg(long, value_name = "RULE,...", value_parser = list)]
    refuse: Vec<String>,
    /// The names that the service reads. It turns on similar-name, which then also refuses each in another case
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    names: Vec<String>,
    /// Refuse a body with more members in one object than this
    #[arg(long, value_name = "N", value_parser = limit, default_value = "none", allow_negative_numbers = true)]
    max_members: u64,
    /// Refuse a body with a longer member name than this, as written between the quotes
    #[arg(long, value_name = "SIZE", value_parser = byte_limit, default_value = "none", allow_negative_numbers = true)]
    max_name_bytes: u64,
}

/// The rules, and the counter's limits that can close a difference.
#[derive(clap::Args)]
#[command(next_help_heading = "Judge only the bodies that a guard passes")]
pub struct GuardArgs {
    #[command(flatten)]
    rules: RuleArgs,
    /// Refuse a body nested deeper than this
    #[arg(long, value_name = "N", value_parser = limit, default_value = "none", allow_negative_numbers = true)]
    max_depth: u64,
    /// Refuse a body with more values than this
    #[arg(long, value_name = "N", value_parser = limit, default_value = "none", allow_negative_numbers = true)]
    max_values: u64,
    /// Refuse a body with a longer string or member name than this
    #[arg(long, value_name = "SIZE", value_parser = byte_limit, default_value = "none", allow_negative_numbers = true)]
    max_string_bytes: u64,
}

fn list(text: &str) -> Result<String, UnknownRule> {
    text.parse::<Rules>().map(|_| text.into())
}

impl RuleArgs {
    pub fn rules(&self) -> Rules {
        // Each list has been checked, so only the lack of any fails here.
        let rules: Rules = self.refuse.join(",").parse().unwrap_or_default();
        // A space may belong to the name, or only follow the comma.
        let names = self.names.iter().flat_map(|it| [it, it.trim()]);
        rules
            .with_names(names)
            .with_max_members(self.max_members)
            .with_max_name_bytes(self.max_name_bytes)
    }
}

impl GuardArgs {
    pub fn guard(&self) -> Guard {
        Guard {
            rules: self.rules.rules(),
            limits: Limits::NONE
                .with_max_depth(self.max_depth)
                .with_max_values(self.max_values)
                .with_max_string_bytes(self.max_string_bytes),
        }
    }
}
