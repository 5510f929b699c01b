//! The recogniser defines "valid", so it is held to known answers.

use jsontally_oracles::laws::recognise;

#[test]
fn says_what_valid_json_holds() {
    let cases: &[(&str, [u64; 3])] = &[
        ("", [0, 0, 0]),
        ("\u{feff} -0.0e+00", [1, 1, 0]),
        (r#"{"a":1,"a":[{},"\ud800"]}"#, [1, 5, 3]),
        ("[]\n1e999 null", [3, 3, 1]),
    ];
    for (input, expected) in cases {
        let held = recognise(input.as_bytes()).unwrap();
        let found = [held.documents, held.values, held.depth];
        assert_eq!(&found, expected, "{input}");
    }
}

#[test]
fn measures_strings_as_written_and_numbers_whole() {
    for (input, expected) in [
        ("[true,\"\"]", [0, 0]),
        (r#"["é\n",-1.5e+10,"a",0]"#, [4, 8]),
        (r#"{"\u0061":"abc"} 12 3"#, [6, 2]),
    ] {
        let held = recognise(input.as_bytes()).unwrap();
        assert_eq!(
            [held.longest_string, held.longest_number],
            expected,
            "{input}"
        );
    }
}

#[test]
fn names_the_first_byte_that_cannot_continue() {
    let cases: &[(&[u8], usize)] = &[
        (b"[1,]", 3),
        (b"[1}", 2),
        (b"[][]", 2),
        (b"01", 1),
        (b"1.e5", 2),
        (b"trUe", 2),
        (b"{1:2}", 1),
        (br#"{"a" 1}"#, 5),
        (br#""\u12g4""#, 5),
        (b"\"\t\"", 1),
        (b"\"\xC0\x80\"", 1),
        (b"\"\xED\xA0\x80\"", 2),
        (b"\xEF\xBB1", 2),
        (b"[1", 2),
    ];
    for &(input, offset) in cases {
        let found = recognise(input).map_err(|invalid| invalid.offset);
        assert_eq!(found, Err(offset), "{}", input.escape_ascii());
    }
}
