#![no_main]

use jsontally_framing_laws::FORM;

libfuzzer_sys::fuzz_target!(|input: &[u8]| jsontally_fuzz::execute_framing(&FORM, input));
