//! The counter against the laws, and the harness against counters that are known to be wrong.

mod agree;
mod corpus;
mod decoders;
mod exhaustive;
mod faulty;
mod generated;
mod hazards;
mod lengths;
mod memory;
mod recogniser;
mod targets;

use jsontally_oracles::laws::{Effort, Judgement};
use jsontally_oracles::{CountingAllocator, OracleInfo, Outcome, Row, RustOracle};
use jsontally_scanner::Dialect;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

static ORACLES: std::sync::LazyLock<Vec<OracleInfo>> =
    std::sync::LazyLock::new(|| RustOracle::counting().map(|it| it.info.clone()).collect());

/// Holds the `subject`'s count, or else ours, to the laws against every Rust oracle.
fn judge(input: &[u8], subject: Option<(Dialect, u64)>, effort: Effort) -> (Row, Judgement) {
    let answers = RustOracle::counting().map(|it| it.decode(input)).collect();
    let row = Row { answers, subject };
    let judgement = Judgement::of(&ORACLES, input, &row, effort);
    (row, judgement)
}

/// Requires that no input breaks a law, and that no oracle idled or panicked. Returns how many
/// inputs each oracle accepted and rejected.
fn assert_holds(effort: Effort, inputs: impl IntoIterator<Item = Vec<u8>>) -> Vec<[u64; 2]> {
    let (mut answered, mut idle) = (vec![[0; 2]; ORACLES.len()], vec![true; ORACLES.len()]);
    for input in inputs {
        let (row, judgement) = judge(&input, None, effort);
        assert_eq!(judgement.violations, [], "on {}", input.escape_ascii());
        for (place, outcome) in row.outcomes().enumerate() {
            idle[place] &= outcome.built().unwrap_or(0) == 0;
            answered[place][0] += u64::from(matches!(outcome, Outcome::Accepted(_)));
            answered[place][1] += u64::from(matches!(outcome, Outcome::Rejected(_)));
        }
    }
    assert!(!idle.contains(&true), "one built nothing: {idle:?}");
    answered
}

/// What the Rust oracle called `name` does with `input`.
fn decode(name: &str, input: &[u8]) -> Outcome {
    RustOracle::named(name).expect(name).decode(input).outcome
}
