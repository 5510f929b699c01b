use std::io::{self, Read};

use jsontally::{Budget, Dialect, Framing, Limit, Limits, ReadError};
use jsontally::{from_reader, from_slice, read_records, read_to_end};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::{max_values, zeros};

fn refused<T: std::fmt::Debug>(result: Result<T, ReadError>) -> Limit {
    match result {
        Err(ReadError::Refused(refusal)) => refusal.limit(),
        other => panic!("not refused: {other:?}"),
    }
}

/// Yields each of its results once.
struct Script<'a>(std::vec::IntoIter<Result<&'a [u8], io::ErrorKind>>);

impl Read for Script<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut step = self.0.next().expect("read past the script")?;
        step.read(buffer)
    }
}

#[derive(Debug)]
struct NeverDecoded;

impl<'de> Deserialize<'de> for NeverDecoded {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        panic!("a refused body reached the decoder")
    }
}

#[test]
fn a_body_at_the_limits_is_returned_whole_in_no_more_memory() {
    let body = zeros(30_000);
    let limits = max_values(30_000).with_max_bytes(body.len() as u64);
    let read = read_to_end(body.as_bytes(), limits).unwrap();
    assert_eq!(read, body.as_bytes());
    assert_eq!(read.capacity(), body.len());
}

#[test]
fn a_body_doubles_only_when_full_and_stops_at_the_byte_limit() {
    let lengths = [3, 1, 2, 1, 9, 1, 3];
    let capacities = [1, 2, 3, 4, 5, 6, 7].map(|reads| {
        let lengths = lengths[..reads].iter().chain(&[0]);
        let script = Vec::from_iter(lengths.map(|&length| Ok(&b"         "[..length])));
        let body = read_to_end(Script(script.into_iter()), Limits::NONE.with_max_bytes(20));
        body.unwrap().capacity()
    });
    assert_eq!(capacities, [3, 6, 6, 12, 20, 20, 20]);
}

#[test]
fn a_limit_crossed_on_the_last_byte_keeps_the_body_from_the_decoder() {
    for (body, limits, limit) in [
        ("[0] 0", max_values(2), Limit::Values),
        ("[[", Limits::NONE.with_max_depth(1), Limit::Depth),
        ("[0]", Limits::NONE.with_max_bytes(2), Limit::Bytes),
        ("\"ab", Limits::NONE.with_max_string_bytes(1), Limit::String),
        ("-1", Limits::NONE.with_max_number_bytes(1), Limit::Number),
    ] {
        let body = body.as_bytes();
        assert_eq!(refused(from_slice::<NeverDecoded>(body, limits)), limit);
        assert_eq!(refused(from_reader::<NeverDecoded>(body, limits)), limit);
        read_to_end(&body[..body.len() - 1], limits).unwrap();
    }
}

#[test]
fn reading_stops_at_the_refusal() {
    let script = Script(vec![Ok(&b"[0,"[..]), Ok(b"0,")].into_iter());
    assert_eq!(refused(read_to_end(script, max_values(2))), Limit::Values);
    let endless = io::repeat(b' ');
    assert_eq!(refused(read_to_end(endless, Limits::DEFAULT)), Limit::Bytes);
}

#[test]
fn readers_share_a_budget_and_a_latched_one_reads_nothing() {
    let budget = Budget::new(max_values(5));
    from_slice::<Value>(b"[0,0]", &budget).unwrap();
    refused(from_reader::<Value>(&b"[0,0]"[..], &budget));
    refused(read_to_end(Script(vec![].into_iter()), &budget));
}

#[test]
fn an_interrupted_read_is_repeated_and_a_failed_one_hands_on_nothing() {
    use io::ErrorKind::{Interrupted, UnexpectedEof};
    let script = Script(vec![Ok(&b"["[..]), Err(Interrupted), Ok(b"]"), Ok(b"")].into_iter());
    assert_eq!(read_to_end(script, Limits::DEFAULT).unwrap(), b"[]");

    let script = Script(vec![Ok(&b"[]"[..]), Err(UnexpectedEof)].into_iter());
    let result = from_reader::<NeverDecoded>(script, Limits::DEFAULT);
    assert!(matches!(result, Err(ReadError::Io(error)) if error.kind() == UnexpectedEof));
}

#[test]
fn records_go_on_after_an_interrupted_read_and_end_at_a_failed_one() {
    use io::ErrorKind::{Interrupted, UnexpectedEof};
    let script = vec![
        Ok(&b"1\n2"[..]),
        Err(Interrupted),
        Ok(b"3\n4"),
        Err(UnexpectedEof),
    ];
    let mut records = read_records(Script(script.into_iter()), Framing::Lines, Limits::DEFAULT);
    for expected in ["1", "23"] {
        assert_eq!(records.next().unwrap().unwrap().data(), expected.as_bytes());
    }
    let error = records.next().unwrap().unwrap_err();
    assert!(matches!(error, ReadError::Io(error) if error.kind() == UnexpectedEof));
    assert!(records.next().is_none());
}

#[test]
fn decoding_borrows_skips_a_byte_order_mark_and_names_its_errors() {
    let saved = "\u{feff}[\r\n  \"a\"\r\n]\r\n".as_bytes();
    for &dialect in Dialect::ALL {
        let limits = max_values(2).with_dialect(dialect);
        assert_eq!(from_slice::<[&str; 1]>(saved, limits).unwrap(), ["a"]);
        assert_eq!(from_reader::<Value>(saved, limits).unwrap(), json!(["a"]));
    }
    let error = from_slice::<Value>(b"[0,]", Limits::DEFAULT).unwrap_err();
    assert!(matches!(error, ReadError::Decode(_)));
    assert!(error.to_string().contains("trailing comma"), "{error}");
}

#[test]
fn the_lenient_dialect_bounds_what_is_not_json() {
    let body = &b"['a','b','c']"[..];
    read_to_end(body, max_values(3)).unwrap();
    let lenient = max_values(3).with_dialect(Dialect::Lenient);
    assert_eq!(refused(read_to_end(body, lenient)), Limit::Values);
}
