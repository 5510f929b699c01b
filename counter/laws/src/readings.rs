//! How other parsers and clients cut a body into documents.

use std::convert::Infallible;
use std::io::BufRead;
use std::iter;

use eventsource_stream::Eventsource;
use futures_util::{FutureExt, StreamExt, stream};
use jsontally::framing::Record;

pub(crate) const SPLITLINES: &[char] = &[
    '\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}',
];

/// The documents that one parser or client takes from a body.
pub(crate) type Reading = fn(&str) -> Vec<String>;

pub(crate) const WHOLE: Reading = |body| vec![body.into()];

pub(crate) fn assert_same_lines(body: &str, records: &[Record]) {
    // `lines` keeps a last CR that no LF follows.
    let lines = lines_by_std(&format!("{body}\n"));
    let unmarked = lines
        .iter()
        .map(|it| it.strip_prefix('\u{feff}').unwrap_or(it));
    let expected: Vec<_> = (1..)
        .zip(unmarked)
        .filter(|(_, line)| !line.trim_matches([' ', '\t', '\r']).is_empty())
        .collect();
    let found: Vec<_> = (records.iter())
        .map(|record| (record.number(), str::from_utf8(record.data()).unwrap()))
        .collect();
    assert_eq!(found, expected, "{body:?}");
}

pub(crate) fn assert_same_events(body: &str, records: &[Record]) {
    let expected = by_eventsource(body);
    assert_eq!(records.len(), expected.len(), "{body:?}");
    for (record, event) in iter::zip(records, &expected) {
        assert_eq!(record.data(), event.data.as_bytes(), "{body:?}");
        assert_eq!(record.event().unwrap_or("message"), event.event, "{body:?}");
        assert_eq!(record.id().unwrap_or(""), event.id, "{body:?}");
    }
}

pub(crate) fn lines_by_std(body: &str) -> Vec<String> {
    body.as_bytes().lines().map(Result::unwrap).collect()
}

pub(crate) fn texts_by_std(body: &str) -> Vec<String> {
    let texts = BufRead::split(body.as_bytes(), 0x1E);
    texts
        .map(|it| String::from_utf8(it.unwrap()).unwrap())
        .collect()
}

/// The text of each part. A part of JSON lines is cut at `line_ends`.
pub(crate) fn by_multer(body: &str, line_ends: &[char]) -> Vec<String> {
    let chunks = stream::iter([Ok::<_, Infallible>(body.to_owned())]);
    let mut form = multer::Multipart::new(chunks, "b");
    let mut documents = Vec::new();
    while let Some(Ok(Some(field))) = form.next_field().now_or_never() {
        let has_lines = field
            .content_type()
            .is_some_and(|it| it.subtype() == "x-ndjson");
        let Some(Ok(text)) = field.text().now_or_never() else {
            break;
        };
        documents.extend(cut(&text, if has_lines { line_ends } else { &[] }));
    }
    documents
}

pub(crate) fn field_values(body: &str) -> Vec<String> {
    let fields = form_urlencoded::parse(body.as_bytes());
    // As bytes, where a replacement character would be three.
    fields
        .map(|(_, value)| value.replace('\u{fffd}', "?"))
        .collect()
}

pub(crate) fn cut(text: &str, separators: &[char]) -> Vec<String> {
    text.split(separators).map(String::from).collect()
}

pub(crate) fn by_eventsource(body: &str) -> Vec<eventsource_stream::Event> {
    // It panics on a leading byte-order mark, and waits after a last CR for one more byte.
    let text = match body.strip_prefix('\u{feff}') {
        Some(rest) => format!(":\n{rest}x"),
        None => format!("{body}x"),
    };
    let events = stream::iter([Ok::<_, Infallible>(text)]).eventsource();
    events.map(Result::unwrap).collect().now_or_never().unwrap()
}

/// As a client that takes a lone CR for text.
pub(crate) fn events_split_at_lf(body: &str) -> Vec<String> {
    let lines: Vec<_> = body.lines().collect();
    let data = |event: &[&str]| {
        let data = event.iter().filter_map(|line| line.strip_prefix("data:"));
        data.collect::<Vec<_>>().join("\n")
    };
    lines.split(|line| line.is_empty()).map(data).collect()
}

/// As a client that trims each line, ignores the case of its field, and decodes its data by itself.
pub(crate) fn data_lines(body: &str, separators: &[char]) -> Vec<String> {
    let fields = body
        .split(separators)
        .filter_map(|line| line.trim().split_once(':'));
    fields
        .filter(|(name, _)| name.eq_ignore_ascii_case("data"))
        .map(|(_, data)| data.into())
        .collect()
}
