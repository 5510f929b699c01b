#![no_main]

use jsontally_oracles::Target;

libfuzzer_sys::fuzz_target!(|artifact: &[u8]| Target::Lenient.run(artifact));
