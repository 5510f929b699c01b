//! How far a text that is not declared as JSON is counted: to where every strict decoder has failed.

use jsontally::framing::BodyMeter;
use jsontally::{Budget, Hazard, HazardKind, Limits};

const MORE: &str = " [0,0,0]";

/// Lengths of valid JSON before a text. After the longer ones it is validated, not followed bytewise.
const LEADS: [usize; 8] = [0, 22, 25, 27, 29, 40, 59, 600];

/// The values and the hazard, which must not depend on the chunks.
fn counted(body: impl AsRef<[u8]>) -> (u64, Option<Hazard>) {
    let body = body.as_ref();
    let [whole, split] = [usize::MAX, 1 + body.len() / 50].map(|size| {
        let budget = Budget::new(Limits::NONE);
        let mut meter = BodyMeter::for_request([("content-type", &b"text/plain"[..])], &budget);
        body.chunks(size).for_each(|it| meter.feed(it).unwrap());
        (budget.spent().values, budget.spent().hazard)
    });
    assert_eq!(whole, split, "{}", body.escape_ascii());
    whole
}

fn scanned(text: &str) -> (u64, Option<Hazard>) {
    let tally = Limits::NONE.check(text.as_bytes()).unwrap();
    (tally.values, tally.hazard)
}

/// Checks that the count ends at `»`, or else runs to the end.
#[track_caller]
fn assert_reach(lead: usize, marked: &str) {
    let marked = format!("\"{}\" {marked}{MORE}", "a".repeat(lead));
    let (text, read) = (marked.replace('»', ""), marked.split('»').next().unwrap());
    assert_eq!(counted(text), scanned(read), "{marked:?}");
}

#[test]
fn an_error_between_documents_ends_the_count() {
    for marked in [
        "»x",
        "0»,",
        "0»:",
        "0»]",
        "[]»}",
        "-»-",
        "t»x",
        "true false null NaN Infinity»x",
        "-1.5e+5»x",
        "\"a\"».",
        "[]»+",
        "{}»x",
        "{x}»x",
        "{\"a\":0}»x",
        "{\"a\":[x]}»x",
        "\"\\u0041\\n\"»x",
        "\"\\\\\"»x",
        "\"u\\\"\"»x",
        "\"\x01\"»x",
        "\"{\x01\"»x",
        "\"\\\\u\"\x01\"\"»x",
        "0[:»x",
    ] {
        LEADS.iter().for_each(|&lead| assert_reach(lead, marked));
    }
}

#[test]
fn an_error_before_any_member_ends_the_count() {
    for marked in [
        "[»x",
        "[»+",
        "[»\\",
        "[tr»[",
        "[\"a\",»x",
        "[0:»x",
        "[\"a\"][:»x",
        "{\"a\"»x",
        "\"\\u000x\"»x",
    ] {
        assert_reach(0, marked);
    }
}

#[test]
fn the_count_goes_on_while_some_decoder_may() {
    for text in [
        "\x01",
        "[--,:",
        "1.e+-E.",
        "0-",
        "{\"a\":x,x",
        "{\"a\":[x]x",
        "{\"a\":\"b\\\"}\x01}\"x",
        "{\"a\":0}{\"b\":x",
        "{]x\"a\":",
        "{ ]x\"a\":",
        "{\"a\":\\}x",
        "\"\\u\"x",
        "\"\\u0x\"x",
        "\"\\u000\"x",
        "\"\\u00\\n\"x",
    ] {
        LEADS.iter().for_each(|&lead| assert_reach(lead, text));
    }
}

/// The validator does not say whether a member has begun.
#[test]
fn an_error_after_32_valid_bytes_may_be_in_a_member_until_its_document_closes() {
    assert_reach(27, "[»x0]x");
    assert_reach(28, "[x0]»x");
    assert_reach(0, &format!("{{ \"{}\"x0}}»x", "a".repeat(40)));
    // The validator has stopped at the bracket, and does not start again.
    assert_reach(28, &format!("0[\"{}\"»x0]", "a".repeat(40)));
}

#[test]
fn bytes_that_no_decoder_builds_from_add_nothing() {
    let long = "a".repeat(40);
    for (text, read) in [
        ("{true[0\"a\":0}", "{\"a\":0}"),
        ("[0,0,\0 0]", "[0,0,0]"),
        (&format!("[\"{long}\",\0 0]"), "[\"\",0]"),
        (&format!("{{x\"{long}\"x{MORE}"), "{\"\""),
        (&format!("[0,0,\0\"{long}\"x{MORE}"), "[0,0,\"\""),
        ("{\"a\":{0 0", "{\"a\":{0 0"),
    ] {
        assert_eq!(counted(text), scanned(read), "{text:?}");
    }
}

#[test]
fn a_hazard_has_its_offset_in_the_body() {
    for lead in ["", " ", "\u{feff}", "\n\n\n\n", " \u{a0}\t\r\n\x01    "] {
        let text = format!("{lead}{{\"a\":\\}}");
        assert_eq!(counted(&text), scanned(&text), "{text:?}");
    }
}

/// The bytes of a unit of UTF-16 or UTF-32, and whether its highest comes first.
const ENCODINGS: [(usize, bool); 4] = [(2, false), (2, true), (4, false), (4, true)];

/// Read as UTF-8, this fails. In the texts, `§` stands for a lone surrogate.
const WIDE_ONLY: &str = "[\"\u{7822}\u{7878}\"";

fn encode(text: &str, (width, is_big_endian): (usize, bool)) -> Vec<u8> {
    let unit = |it: char| {
        let code = if it == '§' { 0xD800 } else { u32::from(it) };
        let mut bytes = code.to_le_bytes()[..width].to_vec();
        if is_big_endian {
            bytes.reverse();
        }
        bytes
    };
    text.chars().flat_map(unit).collect()
}

#[test]
fn every_byte_of_wide_json_counts_until_its_decoder_fails() {
    for encoding in ENCODINGS {
        for lead in ["", " ", "\u{feff}", "\u{feff}\u{2028}", "\u{feff}\u{3000} "] {
            for (end, reads_on) in [
                (",0,", true),
                (",\"\u{e9}\",", true),
                (",\"§\"x", true),
                (",{\"a\":x", true),
                (",x", false),
                (",\"a\"x", false),
                (",\u{130}", false),
                (",§", false),
            ] {
                let text = format!("{lead}{WIDE_ONLY}{end}");
                let (body, more) = (encode(&text, encoding), encode(MORE, encoding));
                let (values, hazard) = counted(&body);
                let added = counted([&body[..], &more].concat()).0 - values;
                let expected = if reads_on { more.len() as u64 } else { 0 };
                assert_eq!(added, expected, "{text:?} in {encoding:?}");
                let hazard = hazard.expect(&text);
                let found = (hazard.kind, body[hazard.offset as usize]);
                assert_eq!(found, (HazardKind::NulByte, 0), "{text:?} in {encoding:?}");
                let after = body.len() as u64 - hazard.offset;
                assert!((after - 1..after + 4).contains(&values), "{text:?}");
            }
        }
    }
}

#[test]
fn a_nul_is_no_hazard_in_wide_text_that_does_not_begin_as_json() {
    for encoding in ENCODINGS {
        for start in ["\u{feff}\u{e9}", "\u{feff}\x01", "\x01"] {
            let body = encode(&format!("{start}{MORE}"), encoding);
            assert_eq!(counted(body), (4, None), "{start:?} in {encoding:?}");
        }
    }
}
