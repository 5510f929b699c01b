#![no_main]

#[path = "../../counter/tests/framing/laws.rs"]
#[allow(dead_code, reason = "each target has one framing")]
mod laws;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if jsontally_fuzz::is_replay() {
        laws::FORM.check(input);
    } else {
        laws::FORM.check_one(input);
    }
});
