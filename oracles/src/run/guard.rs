//! What stands before the decoders in a run with `--refuse`.

use jsontally_rules::Rules;
use jsontally_scanner::Limits;

/// Only the inputs that it admits are judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guard {
    /// The rules, and the limits on members and names.
    pub rules: Rules,
    /// The counter's limits.
    pub limits: Limits,
}

impl Guard {
    /// Admits everything.
    pub const NONE: Self = Self {
        rules: Rules::NONE,
        limits: Limits::NONE,
    };

    pub(crate) fn admits(&self, input: &[u8]) -> bool {
        (self.limits == Limits::NONE || self.limits.check(input).is_ok())
            && self.rules.check(input).is_ok()
    }
}
