//! Seeded random inputs, chunks and limits: every back end gives the byte-at-a-time result.

use fastrand::Rng;
use jsontally_scanner::{Backend, Dialect, Limits};

use crate::{backends, scan};

const FRAGMENTS: &[&str] = &[
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    " ",
    "\n",
    "0",
    "00",
    "7",
    "-",
    "+",
    ".",
    "e",
    "E",
    "true",
    "n",
    "N",
    "a",
    "NaN",
    "I",
    "Infinity",
    "x",
    "é",
    r#""a""#,
    r#""":"#,
    r#""\\""#,
    r#""\"[""#,
    r#""\u00e9""#,
    r#""$ref":"#,
    r#""\u0024serde_json::private::RawValu":"#,
    r#""$serde_json::private::RawValue","#,
];
const RARE: &[&str] = &[
    "\"",
    "\\",
    "\0",
    r#""\u1""#,
    r#""$serde_json::private::R\u0061wValue":"#,
];

fn soup(rng: &mut Rng) -> Vec<u8> {
    let palette: Vec<_> = (0..rng.usize(2..12))
        .map(|_| *rng.choice(FRAGMENTS).unwrap())
        .collect();
    let (mut input, len) = (Vec::new(), rng.usize(..2500));
    while input.len() < len {
        let source = if rng.u16(..500) == 0 { RARE } else { &palette };
        let fragment = *rng.choice(source).unwrap();
        let times = if rng.u8(..30) == 0 {
            rng.usize(..150)
        } else {
            1
        };
        input.extend(fragment.repeat(times).bytes());
    }
    input
}

fn document(rng: &mut Rng, out: &mut Vec<u8>, levels: u32) {
    const SCALARS: &[&str] = &[
        "0",
        "-12.5e+3",
        "1E0",
        "true",
        "false",
        "null",
        r#""\n€\u00e9""#,
    ];
    let indent = if rng.u8(..20) == 0 {
        rng.usize(..150)
    } else {
        rng.usize(..2)
    };
    out.resize(out.len() + indent, b' ');
    if levels == 0 || rng.u8(..4) == 0 {
        return out.extend(rng.choice(SCALARS).unwrap().bytes());
    }
    let (open, name, close) = rng
        .choice([(b'[', "", b']'), (b'{', r#""k" :"#, b'}')])
        .unwrap();
    out.push(open);
    for index in 0..rng.u8(..6) {
        out.extend((index > 0).then_some(b','));
        out.extend(name.bytes());
        document(rng, out, levels - 1);
    }
    out.push(close);
}

fn damaged_documents(rng: &mut Rng) -> Vec<u8> {
    let mut input = Vec::new();
    while input.len() < 700 {
        document(rng, &mut input, 5);
        input.push(b'\n');
    }
    let (at, from) = (rng.usize(..input.len()), rng.usize(..input.len()));
    input[at] = input[from];
    input
}

/// Long enough for the widest back end to change between its quick and its thorough loop often.
fn rare_steps_far_apart(rng: &mut Rng) -> Vec<u8> {
    let deep = format!("{}0{}", r#"[{"":"#.repeat(70), "}]".repeat(70));
    let rare = [
        "1e+5",
        "NaN",
        "-Infinity",
        r#"{"$serde_json::private":0}"#,
        r#""\u0024""#,
        &deep,
    ];
    let mut input = b"[".to_vec();
    while input.len() < 300_000 {
        let plain = rng
            .choice([r#"{"a": [-1.5,"é\""]},"#, "12345,", " "])
            .unwrap();
        let longest = if rng.u8(..4) == 0 { 5000 } else { 100 };
        input.extend(plain.repeat(rng.usize(..longest)).bytes());
        input.extend(rng.choice(rare).unwrap().bytes().chain(*b","));
    }
    let at = rng.usize(..input.len());
    let damage = rng.choice([RARE, FRAGMENTS]).and_then(|it| rng.choice(it));
    input.splice(at..at, damage.unwrap().bytes());
    input
}

#[test]
fn long_inputs_with_rare_steps() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let input = rare_steps_far_apart(&mut rng);
        let limits = Limits::NONE
            .with_dialect(*rng.choice(Dialect::ALL).unwrap())
            .with_max_values(rng.u64(..200_000))
            .with_max_depth(rng.u64(140..150))
            .with_max_string_bytes(rng.u64(20..2000))
            .with_max_number_bytes(rng.u64(5..2000));
        let expected = scan(Backend::Scalar, limits, [&input[..]]);
        for backend in backends().filter(|&it| it != Backend::Scalar) {
            let seen = scan(backend, limits, [&input[..]]);
            assert_eq!(seen, expected, "{backend}, seed {seed}");
        }
    }
}

fn assert_agreement(dialect: Dialect, generate: fn(&mut Rng) -> Vec<u8>) {
    let (mut hazards, mut refusals) = (0, 0);
    let cases = 3000;
    for seed in 0..cases {
        let mut rng = Rng::with_seed(seed);
        let input = generate(&mut rng);
        let mut limit = |most| {
            if rng.bool() {
                rng.u64(..most)
            } else {
                Limits::UNLIMITED
            }
        };
        let limits = Limits::NONE
            .with_dialect(dialect)
            .with_max_values(limit(2000))
            .with_max_depth(limit(200))
            .with_max_bytes(limit(9000))
            .with_max_string_bytes(limit(500))
            .with_max_number_bytes(limit(500));
        let expected = scan(Backend::Scalar, limits, [&input[..]]);
        for backend in backends() {
            for chunk in [usize::MAX, rng.usize(1..70), rng.usize(70..1100)] {
                let seen = scan(backend, limits, input.chunks(chunk));
                let shown = input.escape_ascii();
                assert_eq!(
                    seen, expected,
                    "{backend}, chunks of {chunk}, {limits:?} on {shown}"
                );
            }
        }
        hazards += u64::from(expected.hazard.is_some());
        refusals += u64::from(expected.refused.is_some());
    }
    for reached in [hazards, refusals] {
        assert!(
            (cases / 20..cases - cases / 20).contains(&reached),
            "{hazards} {refusals}"
        );
    }
}

#[test]
fn strict_on_fragments() {
    assert_agreement(Dialect::Strict, soup);
}

#[test]
fn lenient_on_damaged_documents() {
    assert_agreement(Dialect::Lenient, damaged_documents);
}
