//! One share of a job that is spread over several machines.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Shard `number` of `count`. Shards need no coordination.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Shard {
    /// From 1 to `count`.
    pub number: u16,
    /// The shards of the whole job.
    pub count: u16,
}

impl Shard {
    /// The job undivided.
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    /// Whether the item at `index` falls to this shard. Items are dealt in turn.
    pub fn holds(self, index: usize) -> bool {
        index % usize::from(self.count) + 1 == usize::from(self.number)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(number, count)| Some((number.parse().ok()?, count.parse().ok()?)))
            .filter(|&(number, count)| (1..=count).contains(&number))
            .map(|(number, count)| Self { number, count })
            .ok_or("expected K/N with K from 1 to N, such as 2/3")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
