//! An artifact is the input itself, so `jsontally conform ARTIFACT` shrinks and explains it.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Err(violation) = jsontally_oracles::hold_rust_values(input) {
        panic!("{violation}\ninput: {}", input.escape_ascii());
    }
});
