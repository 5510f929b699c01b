//! An artifact is the input itself, so `jsontally check --refuse ambiguous ARTIFACT` shrinks and explains it.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Err(violation) = jsontally_oracles::hold_rust_agreement(input) {
        panic!("{violation}\ninput: {}", input.escape_ascii());
    }
});
