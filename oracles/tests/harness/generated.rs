//! Random inputs, from fixed seeds.

use std::collections::HashSet;

use arbitrary::Unstructured;
use jsontally_oracles::inputs::generate;
use jsontally_oracles::laws::{self, Effort, recognise};
use jsontally_scanner::{Dialect, HazardKind};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_holds, judge};

#[test]
fn seeded_inputs_keep_every_law() {
    let answered = assert_holds(Effort::Full, generate::seeded(0).take(3_000));
    assert!(
        answered.as_flattened().iter().all(|&it| it > 50),
        "{answered:?}"
    );
}

/// One law by itself, so that a leg can show that it fails without the help of the others.
fn assert_keep(law: laws::Law) {
    for input in generate::seeded(2).take(200) {
        for &dialect in Dialect::ALL {
            assert_eq!(
                laws::hold_to(law, &input, dialect),
                Ok(()),
                "{}",
                input.escape_ascii()
            );
        }
    }
}

#[test]
fn seeded_inputs_keep_the_law_stable() {
    assert_keep(laws::Law::Stable);
}

#[test]
fn seeded_inputs_keep_the_law_limit() {
    assert_keep(laws::Law::Limit);
}

#[test]
fn seeded_inputs_hold_every_hazard() {
    let hazards = generate::seeded(1).take(20_000).filter_map(|input| {
        let hazard = laws::tally(&input, Dialect::Lenient).hazard;
        hazard.map(|hazard| hazard.kind)
    });
    let every_kind = HashSet::from_iter(HazardKind::ALL.iter().copied());
    assert_eq!(hazards.collect::<HashSet<_>>(), every_kind);
}

#[test]
fn a_seed_decides_the_inputs() {
    let first = |seed| generate::seeded(seed).take(20).collect::<Vec<_>>();
    assert_eq!(first(7), first(7));
    assert_ne!(first(7), first(8));
}

#[test]
fn seeded_inputs_pass_one_experiment_of_each_law() {
    for input in generate::seeded(3).take(10_000) {
        let violations = judge(&input, None, Effort::OneExperiment).1.violations;
        assert_eq!(violations, [], "{}", input.escape_ascii());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn documents_hold_what_they_say(entropy in vec(any::<u8>(), 0..600)) {
        let document = generate::document(&mut Unstructured::new(&entropy));
        let shown = document.bytes.escape_ascii();
        let held = recognise(&document.bytes).map(|held| (held.values, held.depth));
        prop_assert_eq!(held, Ok((document.values, document.depth)), "{}", shown);
        prop_assert_eq!(jsontally_scanner::count(&document.bytes), document.values, "{}", shown);
    }

    #[test]
    fn runs_across_edges_keep_every_law(entropy in vec(any::<u8>(), 0..200)) {
        let input = generate::across_edges(&mut Unstructured::new(&entropy));
        let violations = judge(&input, None, Effort::Full).1.violations;
        prop_assert_eq!(violations, [], "{}", input.escape_ascii());
    }
}
