//! Whole records are counted many at a time. That gives what a count of each would.

use jsontally::framing::{BodyMeter, Gate, RecordCounter};
use jsontally::{Backend, Budget, Framing, Limits};

use crate::max_values;

#[rustfmt::skip]
const WHOLE: &[&str] = &[
    "0", "-1", "[]", "{}", "true", "false", "null", "\"a\"", "[0,0]", "[[0]]", "1 2", "\"é€\"", "{\"a\":[10]}",
    "[0,0,0,0,0,0]",
];
#[rustfmt::skip]
const ODD: &[&str] = &[
    "", " ", "[", "0]", "[0", ",0]", "{\"a\":", "0}", "{\"a\"", ":0}", "\"a", "\\", "0\r0", "[[[0]]]",
    "\"\u{85}[0]\"", "\"\u{2028}[0]\"", "\"\u{2029}[0]\"", "0\r", "[0,0,0,0,0,0,0,0,0,0,0,0,0,0]",
];
#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "id: 1\n", "event: a\n", ":\n", "retry: 1\n", "data: 0\n", "data\n", "x: 1\n", "[0]\n", ":\r", "\n",
    ":\x0bdata: 0\n", ":\x1edata: 0\n", ":\u{85}0\n",
];

/// Mostly whole records, and seldom one that is odd.
fn stream(rng: &mut fastrand::Rng, framing: Framing) -> String {
    let mut body = String::new();
    for _ in 0..rng.usize(2..10) {
        let texts = if rng.u8(..6) == 0 { ODD } else { WHOLE };
        let (text, end) = (rng.choice(texts).unwrap(), ["\n", "\r\n"][rng.usize(..2)]);
        let field = rng.choice(FIELDS).filter(|_| rng.u8(..4) == 0);
        body += &match framing {
            Framing::Lines => format!("{text}{end}"),
            _ => format!("{}data: {text}{end}{end}", field.unwrap_or(&"")),
        };
    }
    body
}

/// What a counter, a gate and a meter make of `body`.
fn outcome(
    (framing, content_type): (Framing, &str),
    [each, total]: [Limits; 2],
    chunks: &[&[u8]],
) -> impl PartialEq + std::fmt::Debug {
    let mut counter = RecordCounter::new(framing, each).with_total(total);
    let counted = chunks.iter().try_for_each(|it| counter.feed(it));
    let counted = counted.map(|()| (counter.tally(), counter.records()));
    let (mut gate, mut passed) = (Gate::new(framing, each).with_total(total), Vec::new());
    let gated = chunks.iter().try_for_each(|it| gate.feed(it, &mut passed));
    let budget = Budget::new(Limits::NONE);
    let mut meter = BodyMeter::new([("content-type", content_type.as_bytes())], &budget);
    chunks.iter().for_each(|it| meter.feed(it).unwrap());
    let gated = gated.map_err(|it| it.record());
    (counted, gated, passed, budget.spent().values)
}

#[test]
fn a_stream_counts_the_same_in_blocks_as_a_byte_at_a_time() {
    let mut rng = fastrand::Rng::with_seed(1);
    for kind in [
        (Framing::Lines, "application/x-ndjson"),
        (Framing::Sse, "text/event-stream"),
    ] {
        for _ in 0..250 {
            let body = stream(&mut rng, kind.0);
            let mut limits = [Limits::NONE; 2];
            match rng.u8(..7) {
                0 => limits[0] = max_values(rng.u64(3..14)),
                1 => limits[0] = Limits::NONE.with_max_bytes(rng.u64(3..24)),
                2 => limits[0] = Limits::NONE.with_max_depth(2),
                3 => limits[1] = max_values(rng.u64(..20)),
                4 => limits[1] = Limits::NONE.with_max_bytes(rng.u64(..60)),
                _ => {}
            }
            let bytes = body.as_bytes();
            let (halves, singly) = (bytes.split_at(rng.usize(..bytes.len())), bytes.chunks(1));
            let (halves, singly) = ([halves.0, halves.1], Vec::from_iter(singly));
            let expected = outcome(kind, limits, &singly);
            assert_eq!(outcome(kind, limits, &halves), expected, "{body:?}");
        }
    }
}

#[test]
fn a_validator_is_spared_every_whole_record_up_to_the_first_that_is_not() {
    let records = |form: &str| String::from_iter(WHOLE.iter().map(|it| form.replace('@', it)));
    let values = jsontally::count(WHOLE.join(" ").as_bytes());
    for (framing, form) in [
        (Framing::Lines, "@\n"),
        (Framing::Lines, "@\r\n"),
        (Framing::Sse, "data:@\n\n"),
        (
            Framing::Sse,
            "id: 1\r\nevent: a\ndata: @\r\n:\nretry: 1\n\r\n",
        ),
    ] {
        let (whole, cut) = (records(form), form.replace('@', "[0,"));
        let mut counter = RecordCounter::new(framing, Limits::DEFAULT);
        counter.feed(b"\n").unwrap();
        let spared = counter.feed_valid(format!("{whole}{cut}{whole}").as_bytes());
        assert_eq!(spared, whole.len(), "{form:?}");
        let tally = counter.tally();
        assert_eq!(
            (counter.records(), tally.values, tally.bytes),
            (WHOLE.len() as u64, values, 1 + whole.len() as u64)
        );
    }
}

#[test]
fn each_tiny_line_is_a_record_of_its_own() {
    for digit in '0'..='9' {
        let body = "@\n@\r\n@\n@\n".repeat(9).replace('@', &digit.to_string());
        let mut counter = RecordCounter::new(Framing::Lines, Limits::DEFAULT);
        counter.feed(body.as_bytes()).unwrap();
        assert_eq!((counter.records(), counter.tally().values), (36, 36));
    }
}

#[test]
fn a_validator_is_spared_nothing_before_every_line_has_ended() {
    for (framing, start, rest) in [
        (Framing::Lines, " ", "0\n0"),
        (Framing::Lines, "\r", "0\n0"),
        (Framing::Sse, "\n:", "data: 0\n\n"),
        (Framing::Sse, "\ndata: 0\n", "data: 0\n\n"),
        (Framing::Sse, "\n\r", "data: 0\n\n"),
        (Framing::Sse, "", "data: 0\n\n"),
    ] {
        let mut counter = RecordCounter::new(framing, Limits::DEFAULT);
        counter.feed(start.as_bytes()).unwrap();
        assert_eq!(counter.feed_valid(rest.as_bytes()), 0, "{start:?}");
    }
}

#[test]
fn a_validator_is_spared_nothing_after_a_refusal() {
    let total = Limits::NONE.with_max_bytes(8);
    let mut counter = RecordCounter::new(Framing::Lines, max_values(3)).with_total(total);
    counter.feed(b"[0,0,0]\n").unwrap_err();
    assert_eq!(counter.feed_valid(b"0\n0\n0"), 0);
}

/// Blocks are scanned on the best back end.
#[test]
fn a_back_end_that_was_chosen_scans_each_record_itself() {
    for &backend in Backend::ALL {
        let counter = RecordCounter::new(Framing::Lines, max_values(3)).with_backend(backend);
        assert_eq!(counter.is_some(), backend.is_available());
        let Some(mut counter) = counter else { continue };
        let is_spared = counter.feed_valid(b"0\n0") > 0;
        assert_eq!(is_spared, backend == Backend::best());
        counter.feed(b"[0,0]\n[0,").unwrap();
        counter.feed(b"0,0]\n").unwrap_err();
    }
}
