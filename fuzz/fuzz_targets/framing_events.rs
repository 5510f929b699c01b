#![no_main]

use jsontally_framing_laws::EVENT_STREAM;

libfuzzer_sys::fuzz_target!(|input: &[u8]| jsontally_fuzz::execute_framing(&EVENT_STREAM, input));
