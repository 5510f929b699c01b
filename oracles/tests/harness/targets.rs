//! The fuzz targets, without a fuzzer.

use jsontally_oracles::inputs::generate;
use jsontally_oracles::{Target, hold_rust_values, laws};
use jsontally_scanner::{Dialect, HazardKind};

use crate::corpus;

fn fingerprint(inputs: impl IntoIterator<Item = Vec<u8>>) -> u64 {
    let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x100_0000_01B3);
    inputs.into_iter().fold(0, |hash, input| {
        let bytes = input.iter().copied().map(u64::from);
        bytes.fold(mix(hash, input.len() as u64), mix)
    })
}

/// Random bytes that depend on no library's generator.
fn artifacts() -> impl Iterator<Item = Vec<u8>> {
    let mut state = 1_u64;
    let mut byte = move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 56) as u8
    };
    (0..3_000).map(move |number| (0..number % 300).map(|_| byte()).collect())
}

/// The expected values were printed by release 0.1.0.
#[test]
fn saved_artifacts_give_the_inputs_that_they_always_gave() {
    for (target, released) in [
        (Target::Decoders, 0x4939_1c84_59c6_658a),
        (Target::Documents, 0x4580_0281_bc3f_70d7),
        (Target::Backends, 0x95c4_e631_38d7_f2be),
        (Target::Lenient, 0x054e_12b5_24d2_4a38),
        (Target::Memory, 0x57fb_49a9_4016_ed1a),
    ] {
        let inputs = artifacts().flat_map(|artifact| target.inputs(&artifact));
        assert_eq!(fingerprint(inputs), released, "{target:?}");
    }
}

/// As above.
#[test]
fn seeds_and_edits_give_the_inputs_that_they_always_gave() {
    let seeded = generate::seeded(0).take(5_000);
    assert_eq!(fingerprint(seeded), 0xebed_f324_534f_3216);
    let edits = generate::one_byte_edits().chain(generate::two_byte_edits(b"\"\\0"));
    assert_eq!(fingerprint(edits), 0x2026_167a_6aca_6738);
}

#[test]
fn every_experiment_passes_on_the_corpus() {
    for artifact in corpus::cases().values() {
        Target::ALL.iter().for_each(|target| target.run(artifact));
    }
}

#[test]
fn one_experiment_passes_on_random_artifacts() {
    for artifact in artifacts().take(1_000) {
        for target in Target::ALL {
            target.run_one(&artifact);
        }
    }
}

#[test]
fn the_rust_decoders_read_generated_documents_rightly() {
    for input in generate::seeded(5).take(2_000) {
        assert_eq!(hold_rust_values(&input), Ok(()));
    }
}

#[test]
fn the_names_are_reserved_in_some_inputs_and_missed_in_others() {
    let inputs = artifacts().flat_map(|artifact| Target::Edges.inputs(&artifact));
    let hazards = inputs.map(|input| laws::tally(&input, Dialect::Strict).hazard);
    let kinds: Vec<_> = hazards.map(|hazard| hazard.map(|it| it.kind)).collect();
    for wanted in [Some(HazardKind::ReservedName), None] {
        let times = kinds.iter().filter(|&&kind| kind == wanted).count();
        assert!(times > 300, "{wanted:?} in {times} of {}", kinds.len());
    }
}
