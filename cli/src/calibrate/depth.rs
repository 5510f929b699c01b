//! How deep a decoder reads, and which limits a sample with a hazard needs.

use jsontally::{Decoder, Dialect, Limits};
use jsontally_oracles::{Outcome, RustOracle};

/// Above the ceiling of every decoder here that has one.
const DEEPEST_TRIED: u64 = 2_048;

/// The most nested arrays that `decoder` builds into its tree, or `None` if it sets no limit.
pub fn ceiling(decoder: Decoder) -> Option<u64> {
    let tree = RustOracle::tree_of(decoder);
    let rejects = |depth| {
        let nested = ["[", "]"].map(|it| it.repeat(depth as usize)).concat();
        matches!(tree.decode(nested.as_bytes()).outcome, Outcome::Rejected(_))
    };
    let rejected = first(DEEPEST_TRIED, rejects);
    (rejected < DEEPEST_TRIED).then(|| rejected - 1)
}

/// The lowest limit, of the kind that `with_max` sets, that admits `body`.
pub fn counted(body: &[u8], dialect: Dialect, with_max: fn(Limits, u64) -> Limits) -> u64 {
    let limits = Limits::NONE.with_dialect(dialect);
    let admits = |max| with_max(limits, max).check(body).is_ok();
    first(body.len() as u64, admits)
}

/// The lowest number from which on `holds` is true, or `end` if there is none below that.
fn first(mut end: u64, mut holds: impl FnMut(u64) -> bool) -> u64 {
    let mut start = 0;
    while start < end {
        match start.midpoint(end) {
            middle if holds(middle) => end = middle,
            middle => start = middle + 1,
        }
    }
    end
}
