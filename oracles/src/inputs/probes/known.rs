//! The known extensions of JSON, and valid documents that test an adapter.

use std::sync::LazyLock;

use super::role::{Probe, Role, in_a_member};
use crate::Bytes;

/// Documents that every decoder reads. The probes are written like them, so an adapter that rejects
/// these shows nothing by rejecting those.
pub(crate) const PLAIN: &[&[u8]] = &[
    br#"{"v":[0]}"#,
    br#"{"v":[0,0,0]}"#,
    br#"{"v":[true,false,null,"a",-1.5,{},[]]}"#,
];

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "NaN", "Infinity", "-Infinity", "+Infinity", "-NaN", "+NaN", "nan", "NAN", "Nan", "inf", "Inf", "INF", "-inf", "-Inf",
    "+inf", "infinity", "INFINITY", ".inf", ".nan", "True", "False", "Null", "TRUE", "FALSE", "NULL", "None", "NONE", "none",
    "nil", "Nil", "NIL", "undefined", "void", "yes", "Yes", "YES", "no", "No", "NO", "on", "On", "ON", "off", "Off", "OFF",
    "NA", "N/A", "word", ":word", "$word", "@word", "#t", "#f", "()", "(null)", "<null>", "...", "01", "-01", "+1", ".5",
    "-.5", "1.", "1.e1", "1e", "0x1F", "0o17", "0b11", "1_000", "1n", "1L", "1f", "1/2", "−1", "１", "٣", "½", "∞", "∅",
];

/// What opens and what closes.
#[rustfmt::skip]
const QUOTES: &[(&str, &str)] = &[
    ("'''", "'''"), ("\"\"\"", "a\"\"\""), ("“", "”"), ("‘", "’"), ("«", "»"), ("「", "」"), ("r#\"", "\"#"), ("b'", "'"),
    ("u'", "'"), ("r'", "'"), ("$$", "$$"),
];

#[rustfmt::skip]
const COMMENTS: &[(&str, &str)] = &[
    ("//", ""), ("/*", "*/"), ("--", ""), ("(*", "*)"), ("{-", "-}"), ("#|", "|#"), ("<!--", "-->"), ("--[[", "]]"),
    ("#!", ""), ("REM ", ""),
];

const SEPARATORS: &[&str] = &["=>", "->", "，", "、"];

/// What it is called, an array that shows it, and the values in that array. Where the extension can
/// hide values from a count, the array does.
#[rustfmt::skip]
const IN_A_DOCUMENT: &[(&str, &[u8], u64)] = &[
    ("a comma after the last element", b"[0,]", 2),
    ("a comma after the last member", br#"[{"a":0,}]"#, 3),
    ("empty elements", b"[,,,0]", 5),
    ("extra commas", b"[,,,0]", 2),
    ("no comma between elements", b"[0 0 0]", 4),
    ("members without a value", br#"[{"a":,"b":,"c":}]"#, 5),
    ("names without a colon and a value", b"[{a,b,c}]", 5),
    ("names without quotes", b"[{a:0}]", 3),
    ("names in single quotes", br#"[{'"':[0,0,0]}]"#, 6),
    ("numbers as names", b"[{1:0}]", 3),
    ("`=` after a name", br#"[{"a"=0}]"#, 3),
    ("`=>` after a name", br#"[{"a"=>0}]"#, 3),
    ("names in an array", br#"["a":0,"b":0]"#, 5),
    ("words with a quote in them", br#"[a",0,0,0]"#, 5),
    ("control bytes in strings", b"[\"\x01\n\"]", 2),
    ("bytes in strings that are not UTF-8", b"[\"\xFF\"]", 2),
    ("unknown escapes", br#"["\q"]"#, 2),
    ("`\\x` escapes", br#"["\x41"]"#, 2),
    ("`\\u` without four hex digits", br#"["\u"abc",0,0,0]"#, 5),
    ("a backslash that escapes nothing", br#"["\",0,0,0]"#, 5),
    ("a quote inside three quotes", br#"["""a"b""",0,0,0]"#, 5),
    ("a doubled quote as an escape", br#"["a""b"]"#, 2),
    ("a quote without an escape inside a string", br#"["5" disk",0,0,0]"#, 5),
    ("Unicode spaces", "[\u{a0}0,\u{2028}0]".as_bytes(), 3),
    ("an overlong quote", b"[\xC0\xA2\xC0\xA2,\xC0\xA2\xC0\xA2]", 3),
];

/// Like [`IN_A_DOCUMENT`], for what stands at either end of the input.
#[rustfmt::skip]
const AROUND_A_DOCUMENT: &[(&str, &[u8], u64)] = &[
    ("a byte-order mark", b"\xEF\xBB\xBF{\"v\":[0]}", 3),
    ("UTF-16", b"[\0\"\0\0\"\"\0,\x000\0,\x000\0]\0", 4),
    ("UTF-16", b"\0[\0\"\"\0\0\"\0,\x000\0,\x000\0]", 4),
    ("UTF-32", b"[\0\0\0\"\0\0\0\0\"\0\0\"\0\0\0,\0\0\x000\0\0\0]\0\0\0", 3),
    ("empty input, as a value", b"", 1),
    ("bytes after the document", br#"{"v":[0]} x"#, 3),
    ("a NUL after the document", b"{\"v\":[0]}\0", 3),
    ("several documents", br#"{"v":[0]}{"v":[0]}"#, 6),
    ("text before the document", br#"x" {"v":[0,0,0]}"#, 5),
    ("a first line that starts with `#`", b"#!\"\n{\"v\":[0,0,0]}", 5),
    ("the prefix `)]}'`", b")]}'\n{\"v\":[0]}", 3),
    ("a call around the document", br#"f({"v":[0]})"#, 3),
    ("a record separator before the document", b"\x1e{\"v\":[0]}\n", 3),
    ("a document without its outer braces", br#""v":[0]"#, 3),
    ("a document that is cut short", br#"{"v":[0,0"#, 4),
    ("a document that is cut short", br#"{"v":[0,"a"#, 4),
    ("JSON in the string of a `$serde_json::private::RawValue`", br#"{"$serde_json::private::RawValue":"[0,0,0]"}"#, 4),
];

/// What makes one value of many again and again, so that there are more values than bytes. Each has
/// an id, what it is called, an input and the values in that.
pub(crate) static YAML: LazyLock<[(&str, &str, Bytes, u64); 2]> = LazyLock::new(|| {
    const TIMES: u64 = 40;
    let members = Vec::from_iter((0..TIMES).map(|it| format!(r#""a{it}": 0"#))).join(", ");
    let input = |again: &str| {
        format!(
            r#"{{"v": [&a {{{members}}}{}]}}"#,
            again.repeat(TIMES as usize)
        )
    };
    let values = 2 + (1 + TIMES) * (1 + TIMES);
    [
        ("yaml-anchors", "YAML's anchors", ", *a"),
        ("yaml-merge-keys", "YAML's merge keys", ", {<<: *a}"),
    ]
    .map(|(id, name, again)| (id, name, input(again).as_bytes().into(), values))
});

/// A decoder may step over a part of these without looking at it.
const ESCAPES: &[&str] = &[
    r"\ud800\udc00",
    r"\udc00\u0041",
    r"\x41",
    r"\U00000041",
    r"\u{41}",
    r"\101",
];

/// Each escape with a quote, and with a backslash, in the place of each of its bytes.
fn broken_escapes() -> impl Iterator<Item = Probe> {
    let places = ESCAPES
        .iter()
        .flat_map(|it| (2..it.len()).map(move |at| (it, at)));
    let edits = places.flat_map(|(it, at)| [b'"', b'\\'].map(|byte| (it, at, byte)));
    edits.map(|(escape, at, byte)| {
        let mut escape = escape.as_bytes().to_vec();
        escape[at] = byte;
        let input = in_a_member(&[b"[\"", &escape, b"\",0,0,0]"]);
        let role = match byte == b'"' && crate::laws::recognise(&input).is_err() {
            true => Role::Named("a quote inside an escape"),
            false => Role::None,
        };
        Probe::hiding(role, b"", input, 6)
    })
}

pub(super) fn extensions() -> impl Iterator<Item = Probe> {
    let values = VALUES.iter().map(|it| Probe::value(it.as_bytes()));
    let quotes =
        (QUOTES.iter()).map(|(open, close)| Probe::quote(open.as_bytes(), close.as_bytes()));
    let comments =
        (COMMENTS.iter()).map(|(open, close)| Probe::comment(open.as_bytes(), close.as_bytes()));
    let separators = SEPARATORS.iter().map(|it| Probe::separator(it.as_bytes()));
    let inside = IN_A_DOCUMENT.iter().map(|&(name, array, values)| {
        Probe::hiding(Role::Named(name), b"", in_a_member(&[array]), 1 + values)
    });
    let around = (AROUND_A_DOCUMENT.iter())
        .map(|&(name, input, values)| Probe::hiding(Role::Named(name), b"", input.into(), values));
    (values.chain(quotes).chain(comments).chain(separators))
        .chain(inside.chain(around))
        .chain(broken_escapes())
        .chain(YAML.iter().map(|(_, name, input, values)| {
            Probe::new(Role::Named(name), b"", input.to_vec(), *values)
        }))
}

/// An adapter may miss one kind of value, or stop at some length or depth. It may also see nothing
/// of what its decoder built before an error.
pub(super) fn adapter_tests() -> impl Iterator<Item = Probe> {
    let kinds = r#"0 -1.5e3 12345678901 "" "é\n" true false null [] {}"#.split(' ');
    let placed = kinds.flat_map(|value| {
        let member = format!(r#"{{"a":{value},"b":{value}}}"#);
        [
            value.to_owned(),
            format!("[{value},{value}]"),
            format!("[{member}]"),
            member,
        ]
    });
    let members = Vec::from_iter((0..2000).map(|it| format!(r#""a{it}":0"#)));
    let large = [
        format!("[{}0]", "0,".repeat(70_000)),
        format!("{{{}}}", members.join(",")),
        format!("{}0{}", r#"[{"a":"#.repeat(30), "}]".repeat(30)),
        format!("{}{}", "[".repeat(400), "]".repeat(400)),
    ];
    let broken = [r#"{"v":[0,"a",{},[0],?"#, r#"{"v":[0,0]}?"#].map(String::from);
    let written = placed.chain(large).chain(broken).map(String::into_bytes);
    let inputs = PLAIN.iter().map(|it| it.to_vec()).chain(written);
    inputs.map(Probe::plain)
}
