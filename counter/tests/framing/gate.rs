//! Streams that another parser splits as they pass.

use jsontally::framing::Gate;
use jsontally::{Framing, Limits};

use crate::{max_values, zeros};

/// What passes, and the refusal. Neither may depend on the chunks.
fn pass(body: &str, gate: impl Fn() -> Gate) -> (String, Option<String>) {
    let [whole, bytewise] = [usize::MAX, 1].map(|size| {
        let (mut gate, mut passed) = (gate(), Vec::new());
        let verdict = (body.as_bytes().chunks(size)).try_for_each(|it| gate.feed(it, &mut passed));
        let verdict = verdict.and_then(|()| gate.finish(&mut passed));
        (
            String::from_utf8(passed).unwrap(),
            verdict.err().map(|it| it.to_string()),
        )
    });
    assert_eq!(whole, bytewise);
    whole
}

#[test]
fn no_byte_of_a_refused_record_passes() {
    for (framing, first, second) in [
        (Framing::Lines, "{\"a\":\"cut\r\n", "@\n"),
        (Framing::Sse, ": hello\n\ndata: \"cut\n\n", "data: @\n\n"),
        (Framing::Sse, "data: 0\r\r", "data: @\r\r"),
    ] {
        let with = |values| format!("{first}{}{first}", second.replace('@', &zeros(values)));
        let gate = || Gate::new(framing, max_values(50));
        assert_eq!(pass(&with(2), gate), (with(2), None));
        let refusal = "in record 2, the JSON passes the limit of 50 values";
        assert_eq!(pass(&with(51), gate), (first.into(), Some(refusal.into())));
    }
}

#[test]
fn a_line_that_is_left_open_counts_with_those_after_it() {
    let gate = || Gate::new(Framing::Lines, max_values(3));
    assert_eq!(pass("[\n0,\n0]\n[0,0]\nhello\n[0,0]", gate).1, None);
    let (passed, refusal) = pass("0\n[\n0,\n0,\n0]\n", gate);
    assert_eq!(passed, "0\n[\n0,\n0,\n");
    assert_eq!(
        refusal.unwrap(),
        "in record 5, the JSON passes the limit of 3 values \
         (record 2 is not whole JSON, so a decoder may read on from there)"
    );
}

#[test]
fn one_document_in_place_of_events_is_counted() {
    let (passed, refusal) = pass(&zeros(4), || Gate::new(Framing::Sse, max_values(3)));
    assert!(passed.is_empty() && refusal.is_some());
}

#[test]
fn a_record_is_held_up_to_the_byte_limit_and_comments_are_not_held() {
    let limits = Limits::DEFAULT.with_max_bytes(8);
    for (framing, fits, too_long) in [
        (Framing::Lines, "12345678\r\n".repeat(9), "123456789"),
        (Framing::Lines, "\n".repeat(99), &"\r".repeat(13)),
        (
            Framing::Sse,
            ": tick\n".repeat(9) + "data: 12\r\n\r\n",
            "data: 1\nid: 1",
        ),
    ] {
        let (passed, refusal) = pass(&format!("{fits}{too_long}"), || Gate::new(framing, limits));
        assert_eq!(passed, fits);
        assert!(refusal.unwrap().ends_with("limit of 8 bytes"));
    }
}

#[test]
fn a_total_covers_all_records() {
    for (total, limit) in [
        (max_values(5), "5 values"),
        (Limits::NONE.with_max_bytes(11), "11 bytes"),
    ] {
        let gate = || Gate::new(Framing::Lines, max_values(2)).with_total(total);
        let refusal = format!("up to record 3, the JSON passes the limit of {limit}");
        assert_eq!(
            pass(&"[0]\n".repeat(3), gate),
            ("[0]\n[0]\n".into(), Some(refusal))
        );
    }
}

#[test]
fn a_string_that_is_left_open_is_measured_across_lines() {
    let gate = || Gate::new(Framing::Lines, Limits::DEFAULT.with_max_string_bytes(4));
    assert_eq!(pass("\"abcd\"\n\"abcd\"\n", gate).1, None);
    let (passed, refusal) = pass("0\n\"ab\ncd\"\n", gate);
    assert_eq!(passed, "0\n\"ab\n");
    let start = "in record 3, the JSON passes the limit of 4 bytes in one string (record 2 is not";
    assert!(refusal.as_ref().unwrap().starts_with(start), "{refusal:?}");
}

#[test]
fn an_ending_of_four_bytes_is_held_on_top_of_the_byte_limit() {
    let gate = || Gate::new(Framing::Sse, Limits::DEFAULT.with_max_bytes(8));
    for (body, passes) in [
        ("data: 12\r\n\r\n", true),
        ("data: 123\n\n", false),
        ("data: 12\n\r\r\r", true),
        ("data: 12\n\r\r\r\r", false),
    ] {
        assert_eq!(pass(body, gate).1.is_none(), passes, "{body:?}");
    }
}

#[test]
fn a_record_passes_as_soon_as_every_parser_has_ended_it() {
    for (framing, ended, open) in [
        (Framing::Lines, "0\n\n", "0\r0\x0c0"),
        (Framing::Sse, ":\nid: 1\ndata: 0\n\n:\n", "data: 0\n:\n"),
        (Framing::Sse, "data: 0\r\r", "d"),
        (Framing::Sse, ":\n", ":\x0c\n:\n"),
        (Framing::Sse, ":\x0c\n\n:\n", "[\n:\r\r:\n"),
    ] {
        let (mut gate, mut passed) = (Gate::new(framing, Limits::DEFAULT), Vec::new());
        let body = format!("{ended}{open}");
        gate.feed(body.as_bytes(), &mut passed).unwrap();
        assert_eq!(str::from_utf8(&passed), Ok(ended));
    }
}

#[test]
fn a_line_with_a_hazard_counts_with_all_after_it() {
    let gate = || Gate::new(Framing::Lines, max_values(9));
    let (passed, refusal) = pass(&format!("0\n0\n0\n\\\n{}", "0\n".repeat(9)), gate);
    assert_eq!(passed, "0\n0\n0\n\\\n0\n0\n0\n");
    let refusal = refusal.unwrap();
    assert!(refusal.starts_with("in record 8, "), "{refusal}");
    assert!(refusal.contains("(record 4 is not"), "{refusal}");
}

#[test]
fn a_document_in_place_of_events_is_counted_across_whole_events() {
    let gate = || Gate::new(Framing::Sse, max_values(40));
    let body = format!("{{\"a\":\n\n{}", "data: [0]\n\n".repeat(20));
    assert_eq!(pass(&body[5..], gate).1, None);
    let refusal = "the JSON passes the limit of 40 values";
    assert_eq!(pass(&body, gate).1.unwrap(), refusal);
}

#[test]
fn a_refusal_for_bytes_blames_no_doubt() {
    let gate = || Gate::new(Framing::Sse, Limits::DEFAULT.with_max_bytes(8));
    let refusal = "in record 1, the JSON passes the limit of 8 bytes";
    assert_eq!(pass("Data: 123", gate).1.unwrap(), refusal);
}

#[test]
fn a_line_that_is_left_open_is_named_after_any_number_of_whole_ones() {
    let gate = || Gate::new(Framing::Lines, max_values(3));
    let refusal = pass("0\n0\n0\n0\n[\n0,\n0,\n0]\n", gate).1.unwrap();
    assert!(refusal.contains("(record 5 is not"), "{refusal}");
}

#[test]
fn no_event_passes_after_a_comment_that_is_refused() {
    let gate = || Gate::new(Framing::Sse, max_values(20));
    let event = "data: 0\n\n";
    let (passed, refusal) = pass(&format!("{event}:\x0c{}\n\n{event}", zeros(21)), gate);
    assert_eq!((&*passed, refusal.is_some()), (event, true));
}

#[test]
fn what_is_counted_again_adds_to_its_line() {
    let with = |values| {
        pass("[0,0,\"\x0c[0,0]x\"]\n", || {
            Gate::new(Framing::Lines, max_values(values))
        })
    };
    assert_eq!(with(7).1, None);
    assert_eq!(
        with(6).1.unwrap(),
        "in record 1, the JSON passes the limit of 6 values \
         (what follows a line break that parsers disagree on is counted again)"
    );
}
