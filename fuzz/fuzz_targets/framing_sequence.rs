#![no_main]

use jsontally_framing_laws::SEQUENCE;

libfuzzer_sys::fuzz_target!(|input: &[u8]| jsontally_fuzz::execute_framing(&SEQUENCE, input));
