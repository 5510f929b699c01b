//! Streams that jsontally splits itself.

use std::io::{self, Read};
use std::time::Duration;

use jsontally::framing::{Error, Record, RecordCounter};
use jsontally::{Budget, Call, Dialect, Framing, Limit, Limits, ReadError, Records, read_records};
use jsontally::{Refusal, Tally};

use crate::{max_values, zeros};

/// Yields at most so many bytes at a time.
struct Trickle<'a>(&'a [u8], u64);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

/// The records and the refusal, which must not depend on the chunks.
fn read_with(body: &str, counter: impl Fn() -> RecordCounter) -> (Vec<Record>, Option<Error>) {
    let [whole, bytewise] = [u64::MAX, 1].map(|size| {
        let (mut records, mut refusal) = (Vec::new(), None);
        for item in Records::new(Trickle(body.as_bytes(), size), counter()) {
            match item {
                Ok(record) => records.push(record),
                Err(ReadError::Record(error)) => refusal = Some(error),
                Err(other) => panic!("{other}"),
            }
        }
        (records, refusal)
    });
    assert_eq!(whole, bytewise);
    whole
}

fn read(framing: Framing, body: &str, limits: Limits) -> (Vec<Record>, Option<Error>) {
    read_with(body, || RecordCounter::new(framing, limits))
}

fn data(records: &[Record]) -> Vec<&str> {
    (records.iter().map(|it| str::from_utf8(it.data()).unwrap())).collect()
}

#[test]
fn a_stray_quote_hides_nothing_in_the_next_record() {
    for (framing, start, record) in [
        (Framing::Lines, "{\"a\":\"cut\n", 2),
        (Framing::Sse, "id: a\"b\ndata: ", 1),
        (Framing::Sse, "data: \"cut\n\n:\n\ndata: ", 2),
    ] {
        let body = |values| format!("{start}{}\n\n", zeros(values));
        assert_eq!(read(framing, &body(10), max_values(10)).1, None);
        let (records, refusal) = read(framing, &body(11), max_values(10));
        assert_eq!(records.len() as u64, record - 1);
        assert_eq!(
            refusal.unwrap().to_string(),
            format!("in record {record}, the JSON passes the limit of 10 values")
        );
    }
}

#[test]
fn lines_as_people_save_them_are_the_same_records() {
    let limits = max_values(2).with_max_bytes(6);
    for body in [
        "[1]\n[2222]\n",
        "[1]\r\n[2222]\r\n",
        "\u{feff}[1]\n \n\r\n[2222]",
    ] {
        for &dialect in Dialect::ALL {
            let (records, refusal) = read(Framing::Lines, body, limits.with_dialect(dialect));
            assert_eq!((data(&records), refusal), (vec!["[1]", "[2222]"], None));
        }
    }
    let refusal = read(Framing::Lines, "\n\n[2222]\r\r\n", limits).1.unwrap();
    assert_eq!(
        (refusal.record(), refusal.refusal().unwrap().limit()),
        (Some(3), Limit::Bytes)
    );
}

#[test]
fn events_follow_the_whatwg_rules_and_only_their_data_counts() {
    let body = "\u{feff}event: true\nid: 7\nretry: 50\n: [0,0,0]\ndata:[1,\nother: [0,0,0]\ndata:  2]\n\n\
                event: lost\n\nretry: x\nid: \0\ndata\n\nid\ndata: [DONE]\n\ndata: cut\n";
    for ending in ["\n", "\r\n", "\r"] {
        let limits = max_values(3).with_max_bytes(7);
        let (records, refusal) = read(Framing::Sse, &body.replace('\n', ending), limits);
        assert_eq!(
            (data(&records), refusal),
            (vec!["[1,\n 2]", "", "[DONE]"], None)
        );
        let fields: Vec<_> = records
            .iter()
            .map(|it| (it.number(), it.event(), it.id()))
            .collect();
        assert_eq!(
            fields,
            [
                (1, Some("true"), Some("7")),
                (2, None, Some("7")),
                (3, None, None)
            ]
        );
        assert_eq!(records[2].retry(), Some(Duration::from_millis(50)));
    }
}

#[test]
fn done_is_no_hazard_in_the_lenient_dialect() {
    let mut counter =
        RecordCounter::new(Framing::Sse, Limits::DEFAULT.with_dialect(Dialect::Lenient));
    counter.feed(b"data: [DONE]\n\n").unwrap();
    assert_eq!(counter.record_with_hazard(), None);
    counter.feed(b"data: [DONE]]\n\n").unwrap();
    assert_eq!(counter.record_with_hazard(), Some(2));
}

#[test]
fn a_total_is_optional() {
    let body = "[0,0]\n".repeat(4);
    let with = |total| {
        read_with(&body, || {
            RecordCounter::new(Framing::Lines, max_values(3)).with_total(total)
        })
    };
    assert_eq!(with(max_values(12).with_max_bytes(24)).1, None);
    for (total, limit) in [
        (max_values(11), "11 values"),
        (max_values(12).with_max_bytes(23), "23 bytes"),
    ] {
        let (records, refusal) = with(total);
        let expected = format!("up to record 4, the JSON passes the limit of {limit}");
        assert_eq!((records.len(), refusal.unwrap().to_string()), (3, expected));
    }
}

#[test]
fn a_record_that_never_ends_is_refused() {
    for (framing, start) in [
        (Framing::Lines, ""),
        (Framing::Sse, "data:"),
        (Framing::Sse, "id:"),
    ] {
        let endless = start.as_bytes().chain(io::repeat(b' '));
        let mut records = read_records(endless, framing, Limits::DEFAULT.with_max_bytes(2_000));
        let error = records.next().unwrap().unwrap_err();
        assert!(
            error.to_string().ends_with("limit of 2000 bytes"),
            "{error}"
        );
        assert!(records.next().is_none());
    }
}

#[test]
fn what_a_call_keeps_is_charged_to_its_budget() {
    let call = Call::new(Some(Budget::new(max_values(5))));
    let (records, _) = read(Framing::Lines, "[0,0]\n[1,1]\n", max_values(3));
    assert_eq!(records[0].keep(&call).unwrap(), records[0]);
    assert_eq!(records[1].keep(&call).unwrap_err().max(), 5);
}

#[test]
fn a_token_is_held_to_the_lower_of_its_limits_in_each_record() {
    let short = Limits::NONE
        .with_max_string_bytes(3)
        .with_max_number_bytes(2);
    for (long, limit, max) in [("\"abcd\"", Limit::String, 3), ("123", Limit::Number, 2)] {
        for (framing, body) in [
            (Framing::Lines, format!("\"cut\r\n12\n{long}\n")),
            (
                Framing::Sse,
                format!("data: \"cut\n\nid: 12345\ndata: 12\n\ndata: {long}\n\n"),
            ),
        ] {
            for (each, total) in [(short, Limits::NONE), (Limits::NONE, short)] {
                let (records, error) = read_with(&body, || {
                    RecordCounter::new(framing, each).with_total(total)
                });
                let error = error.expect(&body);
                let refusal = error.refusal().unwrap();
                assert_eq!((refusal.limit(), refusal.max()), (limit, max));
                assert_eq!(
                    (records.len(), error.record(), error.is_total()),
                    (2, Some(3), false)
                );
            }
        }
    }
}

#[test]
fn a_counter_adds_up_the_records_that_have_begun() {
    for (framing, body, records, values, is_inside) in [
        (Framing::Lines, "", 0, 0, false),
        (
            Framing::Lines,
            "[0]\n\n \t\r\r\n\u{feff} \n0\n ",
            2,
            3,
            false,
        ),
        (Framing::Lines, "[0]\n0\n[", 3, 4, true),
        (Framing::Lines, " \u{feff}\n\u{feff}\u{feff}\n", 2, 0, false),
        (Framing::Lines, "1\r2\r\n3\r", 2, 3, true),
        (
            Framing::Sse,
            ": 0\n\nid: 0\n\ndata: [0]\n\nid: 0",
            1,
            2,
            false,
        ),
        (
            Framing::Sse,
            "data: 0\n\ndata\n\ndata: 1\ndata: 2\n",
            3,
            3,
            true,
        ),
        (
            Framing::Sse,
            "\u{feff}data: 0\n\n\u{feff}data: 0\n\n",
            1,
            1,
            false,
        ),
        (
            Framing::Sse,
            "\u{feff}\ndat: 0\ndatas: 0\ndata : 0\n\n",
            0,
            0,
            false,
        ),
    ] {
        for size in [1, 2, usize::MAX] {
            let mut counter = RecordCounter::new(framing, Limits::DEFAULT);
            (body.as_bytes().chunks(size)).for_each(|it| counter.feed(it).unwrap());
            let Tally { bytes, .. } = counter.tally();
            assert_eq!(
                (counter.records(), counter.tally().values, bytes),
                (records, values, body.len() as u64),
                "{body:?}"
            );
            assert_eq!(counter.is_inside_record(), is_inside, "{body:?}");
        }
    }
}

#[test]
fn the_first_hazard_has_its_record_and_its_offset_in_that() {
    let mut counter = RecordCounter::new(Framing::Lines, Limits::DEFAULT);
    counter.feed(b"0\n\n[0,\\").unwrap();
    for more in [&b"\n"[..], b"\\\n", b"0\n"] {
        let offset = counter.tally().hazard.map(|it| it.offset);
        assert_eq!((counter.record_with_hazard(), offset), (Some(3), Some(3)));
        counter.feed(more).unwrap();
    }
}

#[test]
fn a_line_keeps_each_cr_but_that_of_its_ending() {
    let (records, _) = read(Framing::Lines, "1\r2\r\r\n\n[3]\r", Limits::DEFAULT);
    assert_eq!(data(&records), ["1\r2\r", "[3]"]);
    let counts = records.iter().map(|it| (it.number(), it.tally().values));
    assert_eq!(Vec::from_iter(counts), [(1, 2), (3, 2)]);
}

#[test]
fn a_retry_is_taken_only_if_it_is_all_digits() {
    for (value, millis) in [("7", 7), ("+7", 5), ("", 5), ("7 ", 5)] {
        let body = format!("retry: 5\nretry: {value}\ndata\n\n");
        let retry = read(Framing::Sse, &body, Limits::DEFAULT).0[0].retry();
        assert_eq!(retry, Some(Duration::from_millis(millis)), "{value:?}");
    }
}

#[test]
fn a_type_or_an_id_may_be_as_long_as_the_data_or_1_kib() {
    for (max_bytes, most) in [(8, 1024), (1100, 1100)] {
        let with = |field: &str, length| {
            let body = format!("data: [0]\n{field}: {}\n\n", "a".repeat(length));
            let error = read(Framing::Sse, &body, max_values(9).with_max_bytes(max_bytes)).1;
            error.map(|it| it.refusal().unwrap())
        };
        let refusal = Refusal::new(Limit::Bytes, most, Tally::new(2, most + 1, None));
        for field in ["id", "event"] {
            assert_eq!(with(field, most as usize), None);
            assert_eq!(with(field, most as usize + 1), Some(refusal));
        }
        assert_eq!((with("", 1200), with("other", 1200)), (None, None));
    }
}

#[test]
fn a_total_refuses_with_the_count_of_all_records() {
    for (each, total, limit, max, tally, is_total) in [
        (9, max_values(4), Limit::Values, 4, (5, 2), true),
        (
            9,
            max_values(9).with_max_bytes(7),
            Limit::Bytes,
            7,
            (4, 8),
            true,
        ),
        (
            9,
            max_values(9).with_max_depth(1),
            Limit::Depth,
            1,
            (3, 4),
            false,
        ),
        // Where both are passed at once, the record's own limit is named.
        (3, max_values(6), Limit::Values, 3, (4, 5), false),
    ] {
        let counter = || RecordCounter::new(Framing::Lines, max_values(each)).with_total(total);
        let error = read_with("[0,0]\n[0,[0]]\n", counter).1.unwrap();
        let refusal = Refusal::new(limit, max, Tally::new(tally.0, tally.1, None));
        assert_eq!(
            (error.refusal(), error.is_total()),
            (Some(refusal), is_total)
        );
    }
}
