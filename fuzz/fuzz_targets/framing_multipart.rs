#![no_main]

use jsontally_framing_laws::MULTIPART;

libfuzzer_sys::fuzz_target!(|input: &[u8]| jsontally_fuzz::execute_framing(&MULTIPART, input));
