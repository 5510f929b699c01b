//! What an error tells a guard and a log.

use jsontally::framing::{BodyMeter, Error, Gate, RecordCounter, Splitter};
use jsontally::{Budget, Framing, Limits, Rule, Rules};

use crate::max_values;

const REPEATED: &str = r#"{"a":1,"a":2}"#;

fn judge(header: (&str, &str), body: &str, limits: Limits, rules: &Rules) -> Result<(), Error> {
    let headers = [(header.0, header.1.as_bytes())];
    let mut meter = BodyMeter::for_request(headers, Budget::new(limits).refuse(rules));
    let chunks = [b"", body.as_bytes(), b""];
    let fed = chunks.iter().try_for_each(|it| meter.feed(it));
    let finished = meter.finish();
    assert!(fed.is_ok() || fed == finished);
    finished
}

#[test]
fn each_cause_has_its_status() {
    let (json, rules) = (("content-type", "application/json"), Rules::AMBIGUOUS);
    let rules = rules.with_max_members(2);
    for (header, body, expected) in [
        (json, "[0,0,0,0]", (413, false, false)),
        (json, REPEATED, (400, true, false)),
        (json, "[0", (400, true, false)),
        (json, r#"{"a":1,"b":2,"c":3}"#, (413, true, false)),
        (("content-encoding", "gzip"), "0", (415, false, true)),
        (("transfer-encoding", "gzip"), "0", (415, false, false)),
        (("content-type", "json"), "0", (415, false, false)),
    ] {
        let it = judge(header, body, max_values(4), &rules).unwrap_err();
        let found = (it.status(), it.breach().is_some(), it.is_content_encoding());
        assert_eq!(found, expected, "{it}");
        assert_eq!(judge(header, "", max_values(4), &rules), Ok(()));
    }
}

#[test]
fn a_coding_passes_only_if_it_leaves_the_bytes_as_they_are() {
    for (header, passes) in [
        (("Content-Encoding", "Identity, ,identity"), true),
        (("Content-Encoding", ""), true),
        (("Content-Encoding", "chunked"), false),
        (("Transfer-Encoding", "identity,chunked"), true),
        (("Transfer-Encoding", "chunked, gzip"), false),
        (("Accept-Encoding", "gzip"), true),
    ] {
        let verdict = judge(header, "0", Limits::DEFAULT, &Rules::NONE);
        assert_eq!(verdict.is_ok(), passes, "{header:?}");
    }
}

#[test]
fn rules_admit_only_ascii_in_another_charset() {
    for (parameter, body, rules, passes) in [
        ("", "\"é\"", Rules::AMBIGUOUS, true),
        (";charset=UTF-8", "\"é\"", Rules::AMBIGUOUS, true),
        (";charset=utf8", "\"é\"", Rules::AMBIGUOUS, true),
        (";charset=latin1", "\"e\"", Rules::AMBIGUOUS, true),
        (";charset=latin1", "\"é\"", Rules::NONE, true),
        (";charset=latin1", "\"é\"", Rules::AMBIGUOUS, false),
    ] {
        let header = ("content-type", &*format!("application/json{parameter}"));
        let verdict = judge(header, body, Limits::DEFAULT, &rules);
        assert_eq!(verdict.is_ok(), passes, "{parameter} {body}");
    }
}

#[test]
fn rules_judge_each_record_but_a_blank_line_and_done() {
    let rules = &Rules::AMBIGUOUS;
    for (framing, start) in [
        (Framing::Lines, "0\n \n0\n"),
        (
            Framing::Sse,
            "data: 0\n\ndata: [DONE]\n\n:\n\ndata: 0\n\ndata: ",
        ),
    ] {
        for end in ["", "\n\n0"] {
            let body = format!("{start}{REPEATED}{end}").into_bytes();
            let mut counter = RecordCounter::new(framing, Limits::DEFAULT).refuse(rules);
            let counted = counter.feed(&body).and_then(|()| counter.finish());
            let mut gate = Gate::new(framing, Limits::DEFAULT).refuse(rules);
            let gated = gate.feed(&body, &mut Vec::new());
            for verdict in [counted, gated.and_then(|()| gate.finish(&mut Vec::new()))] {
                let error = verdict.unwrap_err();
                let rule = error.breach().unwrap().rule();
                assert_eq!((error.record(), rule), (Some(4), Some(Rule::RepeatedName)));
            }
        }
    }
}

#[test]
fn a_message_shows_only_the_start_of_a_name_that_the_peer_chose() {
    let header = ("content-encoding", &*"x".repeat(61));
    let error = judge(header, "0", Limits::DEFAULT, &Rules::NONE).unwrap_err();
    let shown = format!("\"{}\"", "x".repeat(60));
    assert!(error.to_string().contains(&shown), "{error}");
}

#[test]
fn debug_output_leaves_out_what_is_held() {
    let mut meter = BodyMeter::new([], Limits::DEFAULT);
    meter.feed(b"\"secret").unwrap();
    assert_eq!(format!("{meter:?}"), "BodyMeter { .. }");
    let mut gate = Gate::new(Framing::Lines, Limits::DEFAULT);
    gate.feed(b"\"secret", &mut Vec::new()).unwrap();
    assert_eq!(format!("{gate:?}"), "Gate { .. }");
    let mut splitter = Splitter::new(RecordCounter::new(Framing::Lines, Limits::DEFAULT));
    assert_eq!(splitter.split_off(&mut &b"\"secret"[..]), Ok(None));
    assert_eq!(format!("{splitter:?}"), "Splitter(RecordCounter { .. })");
    let record = splitter.finish().unwrap().unwrap();
    let expected = format!("Record {{ number: 1, tally: {:?}, .. }}", record.tally());
    assert_eq!(format!("{record:?}"), expected);
}

#[test]
fn a_framing_displays_as_its_name() {
    assert_eq!(format!("{:6}{}", Framing::Lines, Framing::Sse), "lines sse");
}
