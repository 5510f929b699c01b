//! Random inputs, from fixed seeds.

use jsontally_oracles::generate;

use crate::assert_every_law;

#[test]
fn seeded_inputs_keep_every_law() {
    let harness = assert_every_law(generate::seeded(0).take(5_000));
    for (oracle, statistics) in harness.statistics() {
        println!("{oracle:?} {statistics:?}");
        assert!(statistics.accepted > 100, "{}: {statistics:?}", oracle.name);
    }
}
