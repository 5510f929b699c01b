//! Rules 1 to 3: tokens, numbers and members.

use crate::assert_counts;

#[test]
fn each_kind_of_value_counts_one() {
    assert_counts(&[
        ("", 0),
        ("{}", 1),
        ("[]", 1),
        (r#""""#, 1),
        ("true", 1),
        ("false", 1),
        ("null", 1),
        ("-12.50E+07", 1),
        (r#"[{}, [], "a", 1, true, false, null]"#, 8),
        ("\u{feff}[0]", 2),
    ]);
    assert_eq!(jsontally_scanner::count(b"[[0],[0]]"), 5);
}

#[test]
fn no_other_byte_starts_a_token() {
    let starts = |&byte: &u8| crate::seen(jsontally_scanner::Limits::NONE, [byte]).values == 1;
    let starters: Vec<u8> = (1..=255)
        .filter(|&byte| byte != b'\\')
        .filter(starts)
        .collect();
    assert_eq!(starters, br#""-0123456789IN[fnt{"#);
}

#[test]
fn a_string_hides_what_it_holds() {
    assert_counts(&[
        (r#"["[{,:}]tfn-1", 0]"#, 3),
        (r#"["\"", 0, 0]"#, 4),
        (r#"["\\", 0]"#, 3),
        (r#"["\\\"[", "\\\\", 0]"#, 4),
        (r#"["C:\\usr\\bin", "\u0022", 0]"#, 4),
        (r#"["never closed, 0, 0]"#, 2),
    ]);
}

#[test]
fn a_stray_byte_stops_nothing() {
    assert_counts(&[
        ("x[0,0]", 3),
        ("<p>[0]", 2),
        ("[0 # 0 ] ] , 0", 4),
        ("[é,0]", 2),
    ]);
}

#[test]
fn a_literal_swallows_nothing() {
    assert_counts(&[
        ("truefalse", 2),
        ("true0", 2),
        ("false-1", 2),
        ("nullnull", 2),
        ("nx", 1),
    ]);
}

#[test]
fn nan_and_infinity_count_one() {
    assert_counts(&[
        ("NaN", 1),
        ("Infinity", 1),
        ("-Infinity", 1),
        ("[NaN, Infinity, -Infinity, null]", 5),
        (r#"{"a":NaN,"b": Infinity,"c":-Infinity}"#, 4),
        (r#"["NaN I","-",Infinity,"Na",NaN]"#, 6),
    ]);
}

#[test]
fn nan_and_infinity_swallow_nothing() {
    assert_counts(&[
        ("NaNNaN", 2),
        ("NaNnull", 2),
        ("NaNInfinity", 2),
        ("Infinitytrue", 2),
        ("InfinityInfinity", 2),
        ("-Infinityfalse", 2),
        ("1-Infinity-1", 3),
        ("- Infinity", 2),
        ("-NaN", 2),
        ("aN", 1),
        ("Na N", 2),
        ("NbN", 2),
        ("I n", 2),
        ("InIn", 2),
        ("init", 2),
        (r#""a":NaNNaN"#, 2),
    ]);
}

#[test]
fn a_number_ends_at_the_first_byte_that_does_not_fit() {
    assert_counts(&[
        ("00", 2),
        ("01", 2),
        ("-00", 2),
        ("00100", 3),
        ("1-2", 2),
        ("--1", 2),
        ("1+2", 2),
        ("-.5", 2),
        ("-e5", 2),
        ("1.-5", 2),
        ("1e+-5", 2),
        ("1e.5", 2),
        ("1e-5-5", 2),
    ]);
}

#[test]
fn a_number_goes_on_while_it_can_still_be_one() {
    let numbers = [
        "-", "-0", "1e-", "1e-5", "1E+00", "1e00", "0e0", "100", "0.001", "-10.0", "1.",
    ];
    assert_counts(&numbers.map(|number| (number, 1)));
}

#[test]
fn a_member_counts_once() {
    assert_counts(&[
        (r#"{"a":0}"#, 2),
        (r#"{"a":"b","c":{"d":[-1]}}"#, 5),
        ("{\"a\" \t\r\n: \t\r\nnull}", 2),
        (r#"{"a":0,"a":0}"#, 3),
        (r#"["a":"#, 2),
    ]);
}

#[test]
fn only_a_colon_after_a_name_frees_a_token() {
    assert_counts(&[
        (":0:0:0", 3),
        (r#""a":,0"#, 2),
        (r#""a"::0"#, 2),
        (r#""a",:0"#, 2),
        ("\"a\"\x0c:0", 2),
        (r#"["a:"0]"#, 3),
        (r#""a":00"#, 2),
        ("0:0", 2),
    ]);
}

#[test]
fn a_string_after_a_colon_is_no_name() {
    assert_counts(&[
        (r#""a":"b":0"#, 2),
        (r#""a": "b" : 0"#, 2),
        (r#":"a":0"#, 2),
        (r#":"""":0"#, 2),
    ]);
}
