//! Strings and names that a decoder may take for something else, and small documents of each shape.

use crate::inputs::probes::values::RESERVED_NAMES;

/// As they are written inside a string.
#[rustfmt::skip]
const MARKS: &[&str] = &[
    r#"\""#, r"\\", "/", r"\/", "*", "{", "}", "[", "]", ":", ",", "'", "#", " ", r"\r", r"\n", "u", "0", "$", "&", "%",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "null", "true", "false", "NaN", "Infinity", "-Infinity", "undefined", "nil", "None", "yes", "~", "0x1F", "1e5", "-0", "007",
    r"\b", r"\f", r"\r", r"\t", r"\\u0041", r"\\\u0041", r"\u005cu0041", r"\u005c\u0022", r"\\ud800", r"\\x41", "%41", "&amp;",
    "/*a*/", "a//b", "http://a/b", "<!--a-->", "</script>", "${a}", "{{a}}", "$&", r"\\1", "%s", "[1,]", r#"{\"a\":1,}"#,
    r#"{\"a\":1}"#, ":a", "^o", "^r1", "~1", "*a", "&a", "!!str a", "---", "2020-01-02", "2020-01-02T03:04:05Z",
    "2020-01-02T03:04:05.678Z", "12:30:45", r"\/Date(0)\/", "e\u{301}", "\u{1112}\u{1161}",
];

#[rustfmt::skip]
const RUNTIME_NAMES: &[&str] = &[
    // JavaScript: all of Object.prototype, and what the language looks up by name.
    "constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf",
    "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__", "prototype", "toJSON", "then", "length",
    // What a runtime takes for an index.
    "0", "1", "-1", "-0", "01", "1.0", "1e0", "4294967295", "9223372036854775808",
    // Python, Ruby, PHP, Lua and YAML.
    "__class__", "__dict__", "__init__", "__reduce__", "__type__", "items", "keys", "self", "py/object", "^o", "^c", "^t",
    "^i", "^u", "^#1", "class", "_empty_", "__metatable", "__index", "<<", "=",
    // Tags of types and references.
    "$type", "$ref", "$id", "$values", "@type", "@class", "__type", "$numberLong", "$date", "$oid", "_isBigNumber",
    "isLosslessNumber", "rawJSON", "$sonic_rs::LazyValue", "$sonic_rs::private::Value",
];

/// Text that looks like other JSON, and escapes on each byte of a block.
pub(super) fn lookalikes() -> Vec<String> {
    let mut texts = Vec::from_iter(WORDS.iter().map(|it| it.to_string()));
    for digits in (1..=40).map(|it| "1234567890".repeat(4)[..it].to_owned()) {
        for before in ["", "-", " ", ":", ",", "[", r#"\":"#] {
            texts.extend(
                ["", "n", ",", "]", "}", ".5"].map(|after| [before, &digits, after].concat()),
            );
        }
    }
    let longer = |texts: &[String]| {
        Vec::from_iter(
            texts
                .iter()
                .flat_map(|text| MARKS.iter().map(move |it| format!("{text}{it}"))),
        )
    };
    let pairs = longer(&longer(&[String::new()]));
    let triples = longer(&pairs);
    texts.extend(pairs.into_iter().chain(triples));
    for offset in 0..=130 {
        let (letters, backslashes) = ("a".repeat(offset), r"\\".repeat(offset));
        let tails = [r#"\""#, r"\\", r"\u00e9", r"\ud83d\ude00", "é", "😀"];
        texts.extend(tails.map(|it| format!("{letters}{it}b")));
        texts.push(format!(r#"{backslashes}\""#));
    }
    let placed = |text: String| [format!(r#""{text}""#), format!(r#"{{"{text}":"{text}"}}"#)];
    texts.into_iter().flat_map(placed).collect()
}

pub(super) fn special_names() -> Vec<String> {
    let objects = RUNTIME_NAMES.iter().chain(RESERVED_NAMES).flat_map(|name| {
        let values = [
            "1",
            r#""1""#,
            r#""a""#,
            "null",
            "true",
            "[1]",
            r#"{"a":1}"#,
            r#"{"prototype":{}}"#,
        ];
        values.into_iter().flat_map(move |value| {
            [
                format!(r#"{{"{name}":{value}}}"#),
                format!(r#"{{"a":1,"{name}":{value},"b":2}}"#),
            ]
        })
    });
    objects.collect()
}

/// Against caches and weak hashes. Each pair stands in one object, and then in two.
pub(super) fn similar_names() -> Vec<String> {
    #[rustfmt::skip]
    let mut pairs = Vec::from(
        [
            ["a", "A"], ["a_b", "ab"], ["a_b", "a-b"], ["a", "a "], ["ab", "ba"], ["1", "01"], ["1", "1.0"], ["s", "\u{17f}"],
            ["k", "\u{212a}"], ["é", "É"], ["é", "e\u{301}"], ["Aa", "BB"], ["Ez", "FY"], ["costarring", "liquid"],
            ["plumless", "buckeroo"], ["a", r"a\u0000"], ["a", r"\u0000a"], [r"a\u0000b", r"a\u0000c"],
        ]
        .map(|it| it.map(String::from)),
    );
    for length in (1..=66).chain([127, 128, 129, 255, 256, 257]) {
        let name = "n".repeat(length);
        let places =
            (0..length).filter(|at| length <= 66 || [0, length / 2, length - 1].contains(at));
        pairs.extend(
            places.map(|at| [name.clone(), format!("{}m{}", &name[..at], &name[at + 1..])]),
        );
        pairs.push([name.clone(), name + "n"]);
    }
    let mut objects = Vec::from_iter(pairs.iter().map(|[a, b]| format!(r#"{{"{a}":1,"{b}":2}}"#)));
    // Enough of one length to meet in any small table.
    let many = ["k", r"k\u0000"]
        .into_iter()
        .flat_map(|it| (0..0x2000).map(move |at| format!("{it}{at:04x}")));
    let names = pairs.into_iter().flatten().chain(many);
    objects.extend(names.map(|it| format!(r#"{{"{it}":"{it}"}}"#)));
    objects
}

/// Each kind of value in each place, the top level included, with each blank in each gap.
pub(crate) fn documents() -> impl Iterator<Item = Vec<u8>> {
    const VALUES: [&str; 12] = [
        "1", "0", "-1", "1.5", "1e2", r#""a""#, r#""""#, "true", "false", "null", "[_]", "{_}",
    ];
    const SHAPES: [&str; 6] = [
        "_@_",
        "[_@_]",
        "[@_,_@]",
        r#"{_"v"_:_@_}"#,
        r#"{"v":{"a":@_,_"b":@}}"#,
        r#"{"x":@,"v":[[@],{"a":[@]},@]}"#,
    ];
    ["", " ", "\t", "\n", "\r"].into_iter().flat_map(|blank| {
        let documents = SHAPES
            .into_iter()
            .flat_map(|shape| VALUES.map(|it| shape.replace('@', it)));
        documents.map(move |it| it.replace('_', blank).into_bytes())
    })
}
