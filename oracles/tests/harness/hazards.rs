//! Each hazard is there because of a real decoder. These tests know nothing of how the counter
//! treats it: they fail when a decoder builds more than the count.

use jsontally_oracles::laws;
use jsontally_scanner::Dialect::{self, Lenient, Strict};

use crate::decode;

const ZEROS: usize = 1_000;

/// Puts a large array in the place of `@`, after padding that moves the rest over a word's edge.
fn assert_nothing_hidden(oracle: &str, dialect: Dialect, template: &str) {
    let array = format!("[{}0]", "0,".repeat(ZEROS - 1));
    for padding in [0, 60, 505] {
        let input = " ".repeat(padding) + &template.replace('@', &array);
        let built = decode(oracle, input.as_bytes()).built().unwrap();
        let count = laws::tally(input.as_bytes(), dialect).values;
        assert!(
            built > ZEROS as u64,
            "{oracle} does not reach the array in {template}, so this input tests nothing"
        );
        assert!(
            count >= built,
            "{oracle} built {built} values from {template}, and the count is {count}"
        );
    }
}

#[test]
fn broken_escape_hides_nothing_from_a_decoder() {
    assert_nothing_hidden("sonic-rs/struct", Strict, r#"{"x":"\u"abc","v":@}"#);
    assert_nothing_hidden("sonic-rs/struct", Strict, r#"{"x":"\uabc\","v":@}"#);
}

#[test]
fn stray_backslash_hides_nothing_from_a_decoder() {
    assert_nothing_hidden("sonic-rs/get", Strict, r#"{\"v":@}"#);
}

#[test]
fn reserved_name_hides_nothing_from_a_decoder() {
    for template in [
        r#"{"$serde_json::private::RawValue":"@"}"#,
        r#"[{"\u0024serde\u005Fjson::private::RawValu\u0065" : "@"}]"#,
    ] {
        assert_nothing_hidden("serde_json/value", Strict, template);
    }
}

#[test]
fn not_json_hides_nothing_from_a_decoder() {
    assert_nothing_hidden("json5/visitor", Lenient, r#"[/*"*/@]"#);
    assert_nothing_hidden("json5/value", Lenient, r#"['"',@]"#);
    let uncounted = format!("[{}0]", "'a',".repeat(ZEROS));
    assert_nothing_hidden("json5/value", Lenient, &uncounted);
}

#[test]
fn nan_and_infinity_need_no_hazard() {
    for word in ["NaN,", "Infinity,", "-Infinity,"] {
        let words = format!("[{}0]", word.repeat(ZEROS));
        assert_nothing_hidden("jiter/inf-nan", Strict, &words);
    }
}
