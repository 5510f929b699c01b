//! Each framing against parsers that others wrote. The tests and the fuzz targets run the same experiments.
//!
//! An input's first byte is a chunk size. Of the rest, each high byte stands for a fragment that
//! matters to the framing, and the others for themselves.

mod built;
mod experiments;
mod fragments;
mod readings;

use jsontally::Framing;
use jsontally::framing::Record;

use built::Built;
use fragments::{BREAKS, EVENTS, FIELDS, JSON, PART, PARTS, WHOLE_EVENTS, WHOLE_LINES};
use readings::{
    Reading, SPLITLINES, assert_same_events, assert_same_lines, by_eventsource, by_multer, cut,
    data_lines, events_split_at_lf, field_values, lines_by_std, texts_by_std,
};

/// What one framing owes.
pub struct Laws {
    content_type: &'static str,
    fragments: &'static [&'static [&'static str]],
    /// What stands before and after the fragments.
    ends: [&'static str; 2],
    /// No reading may build more than is charged. The first is the other parser's.
    readings: &'static [Reading],
    records: Option<Records>,
}

/// What a framing with a splitter and a gate owes besides.
struct Records {
    framing: Framing,
    /// Records to mix into a body, so that it is also counted a block at a time.
    whole: &'static [&'static str],
    /// Compares the splitter's records with the other parser's.
    assert_same: fn(&str, &[Record]),
    /// The values that a gate limits for a client that ignores the framing.
    unframed_values: fn(Built) -> u64,
}

/// JSON lines, against `BufRead::lines` and serde_json's stream of documents.
pub const LINES: Laws = Laws {
    content_type: "application/x-ndjson",
    fragments: &[JSON, BREAKS],
    ends: ["", ""],
    readings: &[
        lines_by_std,
        |body| cut(body, &['\n', '\r']),
        |body| cut(body, &['\n', '\r', '\u{2028}', '\u{2029}']),
        |body| cut(body, SPLITLINES),
    ],
    records: Some(Records {
        framing: Framing::Lines,
        whole: WHOLE_LINES,
        assert_same: assert_same_lines,
        unframed_values: |built| built.largest,
    }),
};

/// JSON text sequences, against `BufRead::split` at RFC 7464's separator.
pub const SEQUENCE: Laws = Laws {
    content_type: "application/json-seq",
    fragments: &[JSON, BREAKS],
    ends: ["", ""],
    readings: &[
        texts_by_std,
        |body| cut(body, &['\u{1e}', '\n']),
        |body| cut(body, SPLITLINES),
    ],
    records: None,
};

/// Event streams, against eventsource-stream.
pub const EVENT_STREAM: Laws = Laws {
    content_type: "text/event-stream",
    fragments: &[JSON, BREAKS, EVENTS],
    ends: ["", ""],
    readings: &[
        |body| by_eventsource(body).into_iter().map(|it| it.data).collect(),
        events_split_at_lf,
        |body| data_lines(body, &['\n']),
        |body| data_lines(body, SPLITLINES),
    ],
    records: Some(Records {
        framing: Framing::Sse,
        whole: WHOLE_EVENTS,
        assert_same: assert_same_events,
        unframed_values: |built| built.values,
    }),
};

/// Multipart, against multer, whose `text` also transcodes.
pub const MULTIPART: Laws = Laws {
    content_type: "multipart/form-data; boundary=b",
    fragments: &[JSON, JSON, PARTS],
    ends: [PART.split_at(2).1, "\r\n--b--\r\n"],
    readings: &[|body| by_multer(body, &[]), |body| by_multer(body, &['\n'])],
    records: None,
};

/// URL-encoded forms, against form_urlencoded, and as parsers read them that also split at `;`.
pub const FORM: Laws = Laws {
    content_type: "application/x-www-form-urlencoded",
    fragments: &[JSON, FIELDS],
    ends: ["", ""],
    readings: &[field_values, |body| field_values(&body.replace(';', "&"))],
    records: None,
};
