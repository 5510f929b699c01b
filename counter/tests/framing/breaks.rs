//! What is charged where parsers disagree on the end of a line or an event.

use jsontally::framing::{BodyMeter, Error};
use jsontally::{Dialect, Limits};

use crate::{charged, max_values};

const LINES: &str = "application/x-ndjson";
const SEQUENCE: &str = "application/json-seq";
const EVENTS: &str = "text/event-stream";

/// Those of Python's `splitlines`, besides CR and LF.
const RARE: [char; 8] = [
    '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}',
];

fn charge(content_type: &str, body: &str, limits: Limits) -> Result<u64, Error> {
    let headers = [("content-type", content_type.as_bytes())];
    charged(body.as_bytes(), limits, |it| BodyMeter::new(headers, it))
}

#[track_caller]
fn count(content_type: &str, body: &str) -> u64 {
    charge(content_type, body, Limits::NONE).unwrap()
}

#[test]
fn what_follows_a_rare_break_counts_again_where_the_scanner_would_miss_it() {
    let others = [
        '\t', '\x1f', 'Å', 'è', 'é', '\u{2005}', '\u{2027}', '\u{3028}',
    ];
    for it in RARE.into_iter().chain(others).chain(['\r']) {
        let again = u64::from(!others.contains(&it));
        for (line, values, echoed) in [
            (format!("\"a{it}[0,0]x\""), 1, 3),
            (format!("\"\\\"{it}[0,0]x\""), 1, 3),
            (format!("\"{it}0x{it}[0]x{it}[0,0]x\""), 1, 6),
            (format!("[\"a\\\\\",{it}[0,0]]"), 5, 0),
            (format!("{{\"a\":0,{it}\"b\":0}}"), 3, 0),
        ] {
            let body = format!("x\n0\n0\n{line}\n0\n0\n");
            assert_eq!(count(LINES, &body), 4 + values + again * echoed, "{body:?}");
        }
        if it != '\r' {
            let body = format!("data: 0\n\ndata: 0\n:{it}[0,0]x\n\n").repeat(2);
            assert_eq!(count(EVENTS, &body), 4 + again * 6, "{body:?}");
        }
    }
    assert_eq!(count(LINES, "x\n{\"a\": \r[0,0]}\n"), 4 + 3);
    assert_eq!(count(LINES, "x\n\"a\r\n[0,0]\r\n"), 4);
    assert_eq!(count(SEQUENCE, "x\x1e\"a\n[0,0]x\"\n\x1e0\n"), 2 + 3);
    assert_eq!(count(SEQUENCE, "x\x1e\"a [0,0]x\"\n\x1e0\n"), 2);
}

#[test]
fn a_second_break_inside_what_is_counted_again_makes_every_byte_count() {
    let with = |spaces| count(LINES, &format!("\"\x0c[\x0c{}", " ".repeat(spaces)));
    assert_eq!(with(20) - with(0), 20);
}

#[test]
fn what_is_counted_again_is_held_to_every_limit() {
    let shallow = Limits::NONE.with_max_depth(2);
    assert_eq!(charge(LINES, "\"\x0c[[]]x\x0c0\"", shallow), Ok(5));
    let error = charge(LINES, "\"\x0c[[[]]]x\x0c0\"", shallow).unwrap_err();
    assert_eq!(error.refusal().unwrap().max(), 2);
    let lenient = max_values(20).with_dialect(Dialect::Lenient);
    charge(LINES, &format!("\"\u{85}{}\"", "x".repeat(20)), lenient).unwrap_err();
}

/// Why the bytes of a comment after `start` count, if they do.
#[track_caller]
fn doubt_after(start: &str) -> Option<String> {
    // The first line ends the count of the body as one document.
    let body = |spaces| format!("id: 0\n\n{start}{}", " ".repeat(spaces));
    let before = count(EVENTS, &body(1));
    let added = count(EVENTS, &body(21)) - before;
    assert!(matches!(added, 0 | 20), "{start:?} adds {added}");
    let error = charge(EVENTS, &body(21), max_values(before + 9)).err()?;
    Some(error.to_string().split_once(" (").unwrap().1.into())
}

#[test]
fn every_byte_counts_after_an_event_that_clients_read_in_different_ways() {
    let (line_break, field) = ("a line break", "a field");
    for (start, what) in [
        (":\x0cdata:", line_break),
        ("data: 0\x0cx\nDaTa:", field),
        ("data: 0\x0cx DaTa:", line_break),
        ("data: 0\x0cx\ndata:", line_break),
        ("data: \"a\ndata:", line_break),
        ("data: {\"a\": \ndata:", line_break),
        ("data: \"a\ndata: \n:", line_break),
        ("data: \"a\r:", line_break),
        ("data: \"a\rdata:", line_break),
        ("data: 0\r:\n:", line_break),
        ("data: 0\n:\r:", line_break),
        (":\r:\n:", line_break),
        ("data: 0\r\r:\n:", line_break),
        ("data: 0\n\r:", line_break),
        ("data: [\r:", line_break),
        ("data: [[]\r\r:", line_break),
        ("data: {\rx", line_break),
        ("data: 0\rx", field),
        ("date", field),
        ("D", field),
        (" ", field),
        ("[", field),
        ("[\n:\r\r:", field),
    ] {
        let expected =
            format!("every byte counts as a value after {what} that parsers disagree on)");
        assert_eq!(doubt_after(start), Some(expected), "{start:?}");
    }
}

#[test]
fn an_event_that_all_clients_read_alike_is_in_no_doubt() {
    for start in [
        "x",
        "extra: [0]\n:",
        "X: 1\ndata: 0\n:",
        ": data:",
        "id: \"\ndata: 0\ndata:",
        "\rdata: 0\n\n:",
        ":\x0cx",
        ":\x0cx\n\ndata:",
        "data: [\ndata: 0]\n:",
        "data: [\n:",
        "data: [\r\n\r\n:",
        "data: [\rdata: 0]\r:",
        "data: {}\r\r:",
        "data: \"a\"\rid: 1\r\r:",
        "data: \"a\n\ndata:",
        "data: \"a\ndata: b\n\n:",
        "data: 0\n\n:\r:",
        ":\n:\r:",
        "[\n\n:",
        ":\r:\n\nx",
    ] {
        assert_eq!(doubt_after(start), None, "{start:?}");
    }
}

#[test]
fn the_lines_of_an_event_are_joined_by_a_line_break() {
    assert_eq!(count(EVENTS, "data: 1\ndata:2\nid: 3\ndata\ndata:4"), 3);
}

#[test]
fn a_refusal_numbers_blank_lines_but_not_empty_texts_or_events_without_data() {
    for (content_type, body, record) in [
        (LINES, "\n\r\n0\n[0,0]", 4),
        (SEQUENCE, "\x1e\x1e0\x1e \x1e\x1e[0,0]", 3),
        (EVENTS, ":\n\n\nid: 1\n\ndata\n\ndata: 0\n\ndata: [0,0]", 3),
        (EVENTS, ":\r\r\rdata\r\rdata: 0\r\rdata: [0,0]", 3),
    ] {
        let error = charge(content_type, body, max_values(3)).unwrap_err();
        assert_eq!(error.record(), Some(record), "{body:?}");
    }
}
