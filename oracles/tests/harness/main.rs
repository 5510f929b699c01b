//! The counter against the laws, and the harness against counters that are known to be wrong.

mod generated;

use jsontally_oracles::{Claim, Harness, Outcome, rust_oracles};

/// Holds the counter to every law on every input, and requires that no oracle idled or panicked.
fn assert_every_law(inputs: impl IntoIterator<Item = Vec<u8>>) -> Harness {
    let mut harness = Harness::new(rust_oracles());
    for input in inputs {
        let verdict = harness.judge(&input, Claim::Ours);
        let shown = input.escape_ascii();
        assert_eq!(verdict.violations, [], "on {shown}");
        let crash = |outcome: &&Outcome| matches!(outcome, Outcome::Crashed(_));
        assert_eq!(verdict.outcomes.iter().find(crash), None, "on {shown}");
    }
    let idle: Vec<_> = harness.idle_oracles().collect();
    assert!(idle.is_empty(), "built nothing: {idle:?}");
    harness
}
