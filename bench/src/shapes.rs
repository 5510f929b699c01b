//! Generated inputs. Each knows its own count, so that the benchmark can check what it times.

#[derive(Clone)]
pub struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
    pub values: u64,
}

const RESERVED: &str = "$serde_json::private::RawValue";

pub const API_ROW: (&str, u64) = (
    r#"{"id":48213,"name":"Spring launch","active":true,"cost":1204.55,"tags":["ads","eu"],"note":null}"#,
    9,
);

/// An array of about `len` bytes that takes its items, each with its count, from `items` in a
/// seeded order: a fixed period would flatter the branch predictor.
pub fn array(name: &str, len: usize, items: &[(impl AsRef<str>, u64)]) -> Input {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut bytes, mut values) = (vec![b'['], 1);
    while bytes.len() < len {
        let (item, count) = &items[rng.usize(..items.len())];
        bytes.extend(item.as_ref().bytes().chain([b',']));
        values += count;
    }
    bytes.pop();
    bytes.push(b']');
    let name = name.to_owned();
    Input {
        name,
        bytes,
        values,
    }
}

/// What services send.
pub fn ordinary(len: usize) -> Vec<Input> {
    let pretty =
        "\n  {\n    \"id\": 48213,\n    \"tags\": [\n      \"ads\",\n      \"eu\"\n    ]\n  }";
    let schema = [
        (r##"{"$ref":"#/$defs/item"}"##, 2),
        (r#"{"$id":"a","$schema":"b"}"#, 3),
    ];
    vec![
        array("API rows", len, &[API_ROW]),
        array(r#"{"a":0} rows"#, len, &[(r#"{"a":0}"#, 2)]),
        array("zeros", len, &[("0", 1)]),
        array("exponents", len, &[("1.5e10", 1), ("-2E-3", 1)]),
        array(
            "escapes",
            len,
            &[(r#""a\"b\\\\\n\\\"c\/""#, 1), (r#""\\\\\\\t""#, 1)],
        ),
        array(
            r"\u text",
            len,
            &[(r#""\u3053\u3093\u306b\u3061\u306f \ud83d\ude00""#, 1)],
        ),
        array("$ names", len, &schema),
        array("pretty-printed", len, &[(pretty, 5)]),
        array("nested", len, &[(nest(100), 100)]),
    ]
}

/// What takes each of the scanner's slower steps in every word.
pub fn hostile(len: usize) -> Vec<Input> {
    let escaped = |name: &str| -> String {
        name.chars()
            .map(|c| format!("\\u{:04x}", u32::from(c)))
            .collect()
    };
    let member = |name: &str| (format!(r#"{{"{name}":0}}"#), 2);
    let near_miss = RESERVED.replace("Value", "Valuf");
    let mixed = |at: usize| {
        member(&format!(
            "{}{}",
            escaped(&near_miss[..at]),
            &near_miss[at..]
        ))
    };
    let prefixes: Vec<_> = (1..RESERVED.len())
        .map(|len| member(&escaped(&RESERVED[..len])))
        .collect();

    let everything = [
        mixed(0),
        mixed(1),
        mixed(3),
        (nest(30), 30),
        ("]]]]".to_owned(), 0),
    ];
    let at_the_limit = format!(
        "{}{}{}",
        "[".repeat(126),
        "[],".repeat(400),
        "]".repeat(126)
    );
    let mut binary = array("past a hazard", len, &[("0", 1)]);
    binary.bytes[0] = 0;
    binary.values = binary.bytes.len() as u64;
    vec![
        array(
            "reserved name, near misses",
            len,
            &[mixed(0), mixed(1), mixed(9)],
        ),
        array("reserved name, escaped prefixes", len, &prefixes),
        array(
            "at the depth limit",
            len,
            &[(at_the_limit.replace(",]", "]"), 526)],
        ),
        array("stray closers", len, &[("[]]", 1), ("]][[]", 2), ("]", 0)]),
        array("near misses and stray closers", len, &everything),
        binary,
    ]
}

/// What makes names costly to compare. In each input they are all different.
pub fn names(len: usize) -> Vec<Input> {
    let object = |title: &str, name: &dyn Fn(usize) -> String| {
        let (mut text, mut values) = (String::new(), 1);
        while text.len() < len {
            text += &format!(r#","{}":0"#, name(values));
            values += 1;
        }
        Input {
            name: title.to_owned(),
            bytes: format!("{{{}}}", &text[1..]).into_bytes(),
            values: values as u64,
        }
    };
    let spelt = |digits: [&'static str; 2]| {
        move |number: usize| String::from_iter((0..16).map(|bit| digits[number >> bit & 1]))
    };
    let padded = |number| format!("{}{number:06}{0}", "a".repeat(500));
    vec![
        object("one object of short names", &|it| format!("{it:x}")),
        object("names that differ in the middle", &padded),
        object("names of one hash", &spelt(["^", "~"])),
        object("names to fold", &spelt(["Д", "\u{212A}"])),
        object("names to unescape", &spelt([r"\u0041", r"\n"])),
    ]
}

fn nest(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}
