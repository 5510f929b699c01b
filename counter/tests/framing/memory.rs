//! However long a chunk is, little more than the byte limit is held.

use jsontally::framing::{BodyMeter, Gate, RecordCounter, Splitter};
use jsontally::{Budget, Framing, Limits};

const MAX_BYTES: u64 = 2_000;
const LIMITS: Limits = Limits::NONE.with_max_bytes(MAX_BYTES);

#[test]
fn a_record_past_the_byte_limit_is_not_copied() {
    let spaces = " ".repeat(40_000);
    for (framing, body) in [
        (Framing::Lines, spaces.clone()),
        (Framing::Sse, format!("data: {spaces}")),
        (
            Framing::Sse,
            format!("data: {}\n", &spaces[..99]).repeat(400),
        ),
        (Framing::Sse, "data\n".repeat(12_000)),
    ] {
        let split = allocation_counter::measure(|| {
            let mut splitter = Splitter::new(RecordCounter::new(framing, LIMITS));
            splitter.split_off(&mut body.as_bytes()).unwrap_err();
        });
        let gated = allocation_counter::measure(|| {
            let mut gate = Gate::new(framing, LIMITS);
            gate.feed(body.as_bytes(), &mut Vec::new()).unwrap_err();
        });
        let most = split.bytes_max.max(gated.bytes_max);
        assert!(most < 5 * MAX_BYTES, "{most} for {:?}", &body[..9]);
    }
}

#[test]
fn a_counter_holds_little_of_a_long_stream() {
    let body = format!("data: \"{}\"\n\n", "a".repeat(500)).repeat(1_000);
    let held = allocation_counter::measure(|| {
        let mut counter = RecordCounter::new(Framing::Sse, Limits::NONE);
        counter.feed(body.as_bytes()).unwrap();
    });
    assert!(held.bytes_max < 128 << 10, "{}", held.bytes_max);
}

#[test]
fn a_meter_allocates_nothing_for_plain_json() {
    let budget = Budget::new(Limits::DEFAULT);
    let held = allocation_counter::measure(|| {
        let mut meter = BodyMeter::new([("content-type", &b"application/json"[..])], &budget);
        meter.feed(b"[0]").unwrap();
    });
    assert_eq!((held.count_total, budget.spent().values), (0, 2));
}

#[test]
fn a_meter_holds_little_of_a_long_body() {
    let text = "a".repeat(300_000);
    for (content_type, start) in [
        ("application/x-ndjson", "\""),
        ("application/x-www-form-urlencoded", "a=\""),
        ("multipart/mixed; boundary=b", "--b\r\na: b\r\n\r\n\""),
    ] {
        let body = format!("{start}{text}");
        let held = allocation_counter::measure(|| {
            let headers = [("content-type", content_type.as_bytes())];
            let mut meter = BodyMeter::for_request(headers, Limits::NONE);
            meter.feed(body.as_bytes()).unwrap();
        });
        assert!(held.bytes_max < 64 << 10, "{}", held.bytes_max);
    }
}
