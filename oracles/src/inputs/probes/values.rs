//! Values, names and documents on which decoders are known, or likely, to differ.

use std::iter;

use crate::laws::recogniser::RESERVED_NAME;

/// Names that mean something of their own to a decoder, or to the language around it.
pub(crate) const RESERVED_NAMES: &[&str] = &[
    RESERVED_NAME,
    "$serde_json::private::Number",
    "__proto__",
    "json_class",
];

/// Just past the limits of json-c, Ruby, serde_json, jiter, sonic-rs and jq, and then past all
/// limits of about a thousand.
const DEPTHS: &[usize] = &[33, 101, 129, 202, 257, 1100];

/// What can stand where a value does. Of two with the same feature, the more telling comes first.
#[rustfmt::skip]
pub(crate) const VALUES: &[&str] = &[
    "1", "0", "true", "false", "null", "[]", "{}", "[3,1,2,2]", r#"[[1,2],[3],{"b":"c","a":"d"}]"#,
    "9007199254740993", "-9007199254740993", "300", "70000", "2147483649", "-2147483649", "4294967297",
    "9223372036854775807", "9223372036854775809", "-9223372036854775809", "18446744073709551615",
    "18446744073709551617", "340282366920938463463374607431768211457",
    "-1", "-0", "1.5", "0.1", "1.0", "-2.5", "1e2", "1E+2", "25e-1", "0.000001", "1.23456789012345", "16777217.0",
    "1e400", "-1e400", "1e-400", "5e-324", "1e99999",
    "1.00000000000000000001", "0.12345678901234567890123", "9007199254740993.0", "0.30000000000000004",
    "1.7976931348623157e308", "2.2250738585072014e-308", "1.1e-30", "1e39", "8.41e21", "0e999",
    "NaN", "Infinity", "-Infinity", "nan", "inf", "010", "-01", "00", "+1", ".5", "1.", "-.5", "1.e1", "0x10",
    "-", "1e", "1e+", "1_000", "1.2.3", "--1", "1f",
    "True", "TRUE", "Null", "nul", "undefined", "None", "abc", "'a'",
    "[1,]", r#"{"a":1,}"#, "[1,,2]", "[,1]", r#"{"a":}"#, r#"{"a"}"#, "[1 2]", "[1;2]", r#"{"a" 1}"#, r#"{"a"=1}"#,
    r#"{"a"=>1}"#, r#"{"a":1 "b":2}"#, r#"{"a"::1}"#, "[1}", r#"["a"x]"#, "{a:1}", "{1:1}", "{'a':1}",
    "/*a*/1", "//a\n1", "#a\n1", "\t1", "\r\n1", "\x0c1", "\x0b1", "\x001", "\x1f1", "\u{a0}1", "\u{2028}1", "\u{feff}1",
];

/// What can stand between quotes, in a string or in a name.
#[rustfmt::skip]
pub(crate) const TEXTS: &[&[u8]] = &[
    b"a", b"", b"12", b"null", b"aB", b" a b ", b"_a", b"$a", b"a.b", b"a/*b*/c", b"<a&b>", b"a%41+", b"1.5", b"2020-01-02",
    br"a\u0000b", br"\u0000", br"a\u0001b", br"a\nb", br"\b\f\r\t", br"\u0061", br#"\""#, br"\\", br"a\/b", br"\\u0061",
    br"a\ud800b", br"\ud800", br"\udc00", br"\udc00\ud800", br"\ud800\u0061", br"\ud800\ud800",
    "é".as_bytes(), "e\u{301}".as_bytes(), "ﬁ∀".as_bytes(), br"\u00e9", br"\u00C9", "😀".as_bytes(), br"\ud83d\ude00",
    br"\uffff", "\u{ffff}".as_bytes(), "\u{fdd0}".as_bytes(), "\u{10ffff}".as_bytes(), "\u{2028}".as_bytes(),
    "\u{feff}a".as_bytes(), "a\u{200b}b".as_bytes(), b"\x7f", "\u{85}".as_bytes(),
    b"a\xffb", b"\xe9", b"\xc0\xaf", b"\xe2\x88", b"\xf0\x9f\x98", b"\xf4\x90\x80\x80", b"\x80", b"\xed\xa0\x80",
    b"a\tb", b"a\nb", b"a\x01b", b"a\x1fb", b"a\x00b",
    br"\q", br"\x41", br"\'", br"\0", br"\v", br"\u12", br"\u12zz", br"\U0041", b"a\\\nb",
];

/// Names that some decoder may take for the same.
#[rustfmt::skip]
pub(crate) const LOOKALIKES: &[[&str; 2]] = &[
    ["v", "v"], ["v", "V"], ["V", "v"], ["a", "a"], ["a", "A"], ["v", r"\u0076"], ["v", r"v\u0000a"], [r"v\u0000a", "v"],
    ["v", r"v\ud800"], [r"\ud800", r"\udc00"], ["v", "v "], ["a_b", "ab"], ["é", "e\u{301}"], ["é", "É"], ["k", "\u{212a}"],
    ["1", "01"], ["", ""],
];

/// Whole inputs.
#[rustfmt::skip]
const DOCUMENTS: &[&str] = &[
    r#"{"v":1} {"v":2}"#, r#"{"v":1}x"#, r#"{"v":1}}"#, r#"{"v":1},"#, "{\"v\":1}\0x", "{\"v\":1}\0", r#"{"v":1}//a"#, "[1][2]",
    r#"{"v":1"#, r#"{"v":"a"#, r#"{"v":"#, "[1,", "", " ", "\u{feff}{\"v\":1}", " {\"v\":1} ", "\n{\"v\":1}\n",
    "1", r#""a""#, "null", "[]", "{}", r#"{"V":1}"#,
    r#"{"v":1,"v":2,"v":3}"#, r#"{"v":1,"v":null}"#, r#"{"v":null,"v":1}"#, r#"{"v":{"a":1},"v":{"b":2}}"#,
    r#"{"v":[1,2],"v":[3]}"#, r#"{"v":1,"x":2,"v":3}"#,
];

/// Each of them in each place where it can stand.
pub(crate) fn examples() -> impl Iterator<Item = Vec<u8>> {
    let lookalikes = || {
        LOOKALIKES
            .iter()
            .map(|[first, second]| format!(r#"{{"{first}":1,"{second}":2}}"#))
    };
    let long = [
        format!("\"{}\"", "abcdefghij".repeat(30)),
        format!("[{}1]", "2,".repeat(299)),
    ];
    let deep = DEPTHS
        .iter()
        .map(|&depth| format!("{}1{}", "[".repeat(depth - 1), "]".repeat(depth - 1)));
    let reserved = RESERVED_NAMES
        .iter()
        .flat_map(|name| ["1", "a"].map(|text| format!(r#"{{"{name}":"{text}"}}"#)));
    let values: Vec<Vec<u8>> = (VALUES.iter().map(|&it| it.into()))
        .chain(TEXTS.iter().map(|text| quoted(text)))
        .chain(
            TEXTS
                .iter()
                .map(|text| [b"{", &*quoted(text), b":1}"].concat()),
        )
        .chain(reserved.chain(long).chain(deep).map(String::into_bytes))
        .collect();
    let inside = |before: &'static str, after: &'static str| {
        values
            .iter()
            .map(move |value| [before.as_bytes(), value, after.as_bytes()].concat())
    };
    let units = || r#"{"v":1}"#.encode_utf16();
    let wide = [
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
        iter::once(0xFEFF)
            .chain(units())
            .flat_map(u16::to_le_bytes)
            .collect(),
        units().map(u32::from).flat_map(u32::to_le_bytes).collect(),
    ];
    // Some decoders change from a list of members to a hash table as an object grows.
    let others: String = (0..40).map(|it| format!(r#""a{it}":0,"#)).collect();
    let large_object = format!(r#"{{"v":1,{others}"v":2}}"#);
    // A struct builds `v` and skips `x`, with different code.
    let all = (inside(r#"{"v":"#, "}"))
        .chain(lookalikes().map(String::into_bytes))
        .chain(DOCUMENTS.iter().map(|&it| it.into()))
        .chain(wide)
        .chain([large_object.into()])
        .chain(lookalikes().map(|it| format!(r#"{{"v":{it}}}"#).into()))
        .chain(inside(r#"{"x":"#, "}"))
        .chain(inside("[", "]"));
    Vec::from_iter(all).into_iter()
}

pub(crate) fn quoted(text: &[u8]) -> Vec<u8> {
    [b"\"", text, b"\""].concat()
}
