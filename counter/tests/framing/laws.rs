//! Each framing against parsers that others wrote. The fuzz targets run the same experiments.
//!
//! An input's first byte is a chunk size. Of the rest, each high byte stands for a fragment that
//! matters to the framing, and the others for themselves.

use std::cell::Cell;
use std::convert::Infallible;
use std::hash::{DefaultHasher, Hasher};
use std::io::BufRead;
use std::{fmt, iter};

use eventsource_stream::Eventsource;
use futures_util::{FutureExt, StreamExt, stream};
use jsontally::framing::{BodyMeter, Error, Gate, Record, RecordCounter, Splitter};
use jsontally::{Budget, Framing, Limits};
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

const JSON: &[&str] = &[
    "\"",
    "\"",
    "[",
    "[",
    "]",
    "]",
    "[[",
    "]]",
    "0,",
    "0,0,0,",
    "0",
    "{",
    "}",
    "\"a\":",
    "\"a\"",
    ":",
    ",",
    "\\",
    " ",
    "[0,0,0,0,0]",
    "{\"a\":[0]}",
    "true",
];
const BREAKS: &[&str] = &[
    "\n", "\n", "\n", "\r\n", "\r", "\u{1e}", "\u{1e}", "\u{2028}", "\u{85}", "\u{c}", "\u{feff}",
];
const EVENTS: &[&str] = &[
    "\ndata: ",
    "\ndata: ",
    "\ndata:",
    "\n\ndata: ",
    "\n\ndata: ",
    "\r\ndata: ",
    "\rdata: ",
    "\r\rdata: ",
    "data: ",
    "\n\n",
    "\r\r",
    "\r\n\r\n",
    "\ndata",
    "\nid: ",
    "\rid: ",
    "\nevent: ",
    "\nretry: 5",
    "\n:",
    "\r:",
    "\nData: ",
    "\n data: ",
    "\nx: ",
    "\0",
];
const PARTS: &[&str] = &[
    PART,
    PART,
    PART,
    PART,
    "\r\n--b",
    "--b",
    "\r\n--b--\r\n",
    "\r\n--b\r\n",
    "\r\n",
    "\r\n\r\n",
    "\n",
    "-",
    "a: b",
    "\r\n--b\r\ncontent-type: application/x-ndjson\r\n\r\n",
    "\r\n--b\r\ncontent-type: a/b; charset=utf-16\r\n\r\n",
    "\0",
    "x",
];
const FIELDS: &[&str] = &[
    "&", "&a=", "&a=", "&a=", "=", ";", "%", "%2", "%22", "%22", "%5C", "%5B", "%5D", "%2C", "+",
];
const WHOLE_LINES: &[&str] = &[
    "\n[0]\n{}\n",
    "\n{\"a\":\"b\"}\r\n1\r\n",
    "\n\"a\"\n[[0],0]\n",
    "\n[\n0]\n",
    "\n{}\n{\"a\":\n0}\n{}\n",
    "\n{\"a\":\n0}\n",
];
const WHOLE_EVENTS: &[&str] = &[
    "\n\ndata: [0]\n\ndata:{}\n\n",
    "\n\nid: 1\r\ndata: \"a\"\r\n\r\n",
    "\n\ndata: [\n\ndata: 0]\n\n",
];
const PART: &str = "\r\n--b\r\ncontent-disposition: form-data; name=\"a\"\r\n\r\n";

/// More would slow each run, and reach no other state.
const FRAGMENTS: usize = 64;

/// What a gate holds each record to.
const SMALL: Limits = Limits::NONE
    .with_max_values(5)
    .with_max_depth(2)
    .with_max_string_bytes(12);

const SPLITLINES: &[char] = &[
    '\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}',
];

/// The documents that one parser or client takes from a body.
type Reading = fn(&str) -> Vec<String>;

const WHOLE: Reading = |body| vec![body.into()];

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

#[derive(Clone, Copy)]
enum Experiment<'a> {
    SameInChunks,
    Values(Reading),
    Depth(Reading),
    StringBytes(Reading),
    SameRecords(&'a Records),
    SameInBlocks(&'a Records),
    Gate(&'a Records, Reading),
    GateUnframed(&'a Records),
}

impl Laws {
    /// Runs every experiment. Returns how many documents the other parser found in a body that was
    /// accepted, so that a run can show that it tested something.
    pub fn check(&self, input: &[u8]) -> usize {
        let (size, body) = self.expand(input);
        self.experiments().for_each(|it| self.run(it, &body, size));
        match &self.records {
            Some(records) => split(records.framing, &body, size).len(),
            None if self.charge(&body, Limits::NONE, size).is_ok() => self.readings[0](&body).len(),
            None => 0,
        }
    }

    /// Runs the one experiment that a hash of `input` chooses.
    pub fn check_one(&self, input: &[u8]) {
        let (size, body) = self.expand(input);
        let mut hash = DefaultHasher::new();
        hash.write(input);
        let chosen = hash.finish() as usize % self.experiments().count();
        let experiment = self.experiments().nth(chosen).unwrap();
        // It takes as long as a hundred of the others.
        if !matches!(experiment, Experiment::SameInBlocks(_)) || hash.finish() >> 60 == 0 {
            self.run(experiment, &body, size);
        }
    }

    fn experiments(&self) -> impl Iterator<Item = Experiment<'_>> {
        let readings = self.readings.iter().copied();
        let with_whole = readings.clone().chain([WHOLE]);
        let of_records = self.records.iter().flat_map(move |records| {
            let gates = readings.clone().map(|it| Experiment::Gate(records, it));
            gates.chain([
                Experiment::GateUnframed(records),
                Experiment::SameRecords(records),
                Experiment::SameInBlocks(records),
            ])
        });
        iter::once(Experiment::SameInChunks)
            .chain(with_whole.clone().map(Experiment::Values))
            .chain(with_whole.clone().map(Experiment::Depth))
            .chain(with_whole.map(Experiment::StringBytes))
            .chain(of_records)
    }

    fn run(&self, experiment: Experiment<'_>, body: &str, size: usize) {
        match experiment {
            Experiment::SameInChunks => {
                let [chunked, whole] =
                    [size, usize::MAX].map(|size| self.charge(body, Limits::NONE, size));
                assert_eq!(chunked, whole, "{body:?}");
            }
            Experiment::Values(reading) => {
                let Ok(charged) = self.charge(body, Limits::NONE, usize::MAX) else {
                    return;
                };
                let documents = reading(body);
                let values: u64 = documents.iter().map(|it| built(it).values).sum();
                assert!(
                    values <= charged,
                    "{body:?} is charged {charged}, and {documents:?} hold {values}"
                );
            }
            Experiment::Depth(reading) => {
                let deepest = reading(body).iter().map(|it| built(it).depth).max();
                if let Some(depth) = deepest.and_then(|it| it.checked_sub(1)) {
                    let verdict = self.charge(body, Limits::NONE.with_max_depth(depth), size);
                    assert!(verdict.is_err(), "{body:?} passes a depth of {depth}");
                }
            }
            Experiment::StringBytes(reading) => {
                let longest = reading(body).iter().map(|it| built(it).string).max();
                if let Some(length) = longest.and_then(|it| it.checked_sub(1)) {
                    let verdict =
                        self.charge(body, Limits::NONE.with_max_string_bytes(length), size);
                    assert!(verdict.is_err(), "{body:?} passes for strings of {length}");
                }
            }
            Experiment::SameRecords(records) => {
                (records.assert_same)(body, &split(records.framing, body, size));
            }
            Experiment::SameInBlocks(records) => self.assert_same_in_blocks(records, body, size),
            Experiment::Gate(records, reading) => {
                for document in reading(&gate(records.framing, body, size)) {
                    let built = built(&document);
                    let is_small = built.values <= SMALL.max_values()
                        && built.depth <= SMALL.max_depth()
                        && built.string <= SMALL.max_string_bytes();
                    assert!(is_small, "{document:?} of {body:?} passed the gate");
                }
            }
            Experiment::GateUnframed(records) => {
                let values = (records.unframed_values)(built(&gate(records.framing, body, size)));
                assert!(values <= SMALL.max_values(), "{body:?}");
            }
        }
    }

    /// A body that comes a byte at a time is never counted in blocks.
    fn assert_same_in_blocks(&self, records: &Records, body: &str, size: usize) {
        let mut whole = records.whole.iter().cycle().skip(size);
        let pieces = body.split([',', ' ', '\\']);
        let body = String::from_iter(pieces.flat_map(|it| [*whole.next().unwrap(), it]));
        // Records have to be shorter than the limit on values to be taken as a block.
        let each = SMALL.with_max_values(size as u64 + 10).with_max_bytes(24);
        let total = Limits::NONE.with_max_values(8 * size as u64);
        let [in_blocks, singly] = [usize::MAX, 1].map(|size| {
            let chunks = || body.as_bytes().chunks(size);
            let mut counter = RecordCounter::new(records.framing, each).with_total(total);
            let counted = chunks().try_for_each(|it| counter.feed(it));
            let counted = counted.map(|()| (counter.tally(), counter.records()));
            let (mut gate, mut passed) =
                (Gate::new(records.framing, each).with_total(total), vec![]);
            let gated = chunks().try_for_each(|it| gate.feed(it, &mut passed));
            let charged = self.charge(&body, Limits::NONE, size);
            (counted, passed, gated.map_err(|it| it.record()), charged)
        });
        assert_eq!(in_blocks, singly, "{body:?}");
    }

    /// The chunk size and the body that `input` stands for.
    fn expand(&self, input: &[u8]) -> (usize, String) {
        let fragments = self.fragments.concat();
        let (size, rest) = input.split_first().unwrap_or((&0, &[]));
        let mut body = String::with_capacity(256) + self.ends[0];
        for &byte in rest.iter().take(FRAGMENTS) {
            match byte.checked_sub(0x80) {
                Some(index) => body += fragments[usize::from(index) % fragments.len()],
                None => body.push(byte.into()),
            }
        }
        (usize::from(*size) + 1, body + self.ends[1])
    }

    /// The values that are charged for `body`, in chunks of `size`.
    fn charge(&self, body: &str, limits: Limits, size: usize) -> Result<u64, Error> {
        let budget = Budget::new(limits);
        let mut meter = BodyMeter::new([("content-type", self.content_type.as_bytes())], &budget);
        let verdict = (body.as_bytes().chunks(size)).try_for_each(|it| meter.feed(it));
        verdict.map(|()| budget.spent().values)
    }
}

fn assert_same_lines(body: &str, records: &[Record]) {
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

fn assert_same_events(body: &str, records: &[Record]) {
    let expected = by_eventsource(body);
    assert_eq!(records.len(), expected.len(), "{body:?}");
    for (record, event) in iter::zip(records, &expected) {
        assert_eq!(record.data(), event.data.as_bytes(), "{body:?}");
        assert_eq!(record.event().unwrap_or("message"), event.event, "{body:?}");
        assert_eq!(record.id().unwrap_or(""), event.id, "{body:?}");
    }
}

fn lines_by_std(body: &str) -> Vec<String> {
    body.as_bytes().lines().map(Result::unwrap).collect()
}

fn texts_by_std(body: &str) -> Vec<String> {
    let texts = BufRead::split(body.as_bytes(), 0x1E);
    texts
        .map(|it| String::from_utf8(it.unwrap()).unwrap())
        .collect()
}

/// The text of each part. A part of JSON lines is cut at `line_ends`.
fn by_multer(body: &str, line_ends: &[char]) -> Vec<String> {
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

fn field_values(body: &str) -> Vec<String> {
    let fields = form_urlencoded::parse(body.as_bytes());
    // As bytes, where a replacement character would be three.
    fields
        .map(|(_, value)| value.replace('\u{fffd}', "?"))
        .collect()
}

fn cut(text: &str, separators: &[char]) -> Vec<String> {
    text.split(separators).map(String::from).collect()
}

fn by_eventsource(body: &str) -> Vec<eventsource_stream::Event> {
    // It panics on a leading byte-order mark, and waits after a last CR for one more byte.
    let text = match body.strip_prefix('\u{feff}') {
        Some(rest) => format!(":\n{rest}x"),
        None => format!("{body}x"),
    };
    let events = stream::iter([Ok::<_, Infallible>(text)]).eventsource();
    events.map(Result::unwrap).collect().now_or_never().unwrap()
}

/// As a client that takes a lone CR for text.
fn events_split_at_lf(body: &str) -> Vec<String> {
    let lines: Vec<_> = body.lines().collect();
    let data = |event: &[&str]| {
        let data = event.iter().filter_map(|line| line.strip_prefix("data:"));
        data.collect::<Vec<_>>().join("\n")
    };
    lines.split(|line| line.is_empty()).map(data).collect()
}

/// As a client that trims each line, ignores the case of its field, and decodes its data by itself.
fn data_lines(body: &str, separators: &[char]) -> Vec<String> {
    let fields = body
        .split(separators)
        .filter_map(|line| line.trim().split_once(':'));
    fields
        .filter(|(name, _)| name.eq_ignore_ascii_case("data"))
        .map(|(_, data)| data.into())
        .collect()
}

fn split(framing: Framing, body: &str, size: usize) -> Vec<Record> {
    let mut splitter = Splitter::new(RecordCounter::new(framing, Limits::NONE));
    let mut records = Vec::new();
    for mut chunk in body.as_bytes().chunks(size) {
        while let Some(record) = splitter.split_off(&mut chunk).unwrap() {
            assert_eq!(record.tally().values, jsontally::count(record.data()));
            records.push(record);
        }
    }
    records.extend(splitter.finish().unwrap());
    records
}

/// What passes a gate with [`SMALL`] limits.
fn gate(framing: Framing, body: &str, size: usize) -> String {
    let (mut gate, mut passed) = (Gate::new(framing, SMALL), Vec::new());
    let verdict = (body.as_bytes().chunks(size)).try_for_each(|it| gate.feed(it, &mut passed));
    let verdict = verdict.and_then(|()| gate.finish(&mut passed));
    assert!(body.as_bytes().starts_with(&passed), "{body:?}");
    assert_eq!(verdict.is_ok(), passed.len() == body.len(), "{body:?}");
    String::from_utf8(passed).unwrap()
}

/// What serde_json builds from a stream of documents, up to its first error.
#[derive(Clone, Copy, Default)]
struct Built {
    values: u64,
    depth: u64,
    /// The values of the largest document.
    largest: u64,
    /// The bytes of the longest string value, decoded, which is never more than as written.
    string: u64,
}

fn built(text: &str) -> Built {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut decoder = serde_json::Deserializer::from_slice(text.as_bytes());
    let built = Cell::new(Built::default());
    loop {
        let before = built.get().values;
        let result = Builder {
            built: &built,
            depth: 0,
        }
        .deserialize(&mut decoder);
        built.update(|it| Built {
            largest: it.largest.max(it.values - before),
            ..it
        });
        if result.is_err() {
            return built.get();
        }
    }
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    built: &'a Cell<Built>,
    depth: u64,
}

impl Builder<'_> {
    fn add(self, levels: u64) -> Self {
        let depth = self.depth + levels;
        self.built.update(|it| Built {
            values: it.values + 1,
            depth: it.depth.max(depth),
            ..it
        });
        Self { depth, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, decoder: D) -> Result<(), D::Error> {
        decoder.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($($value:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<(), E> {
            self.add(0);
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    scalars!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64)
    );

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.add(0).built.update(|it| Built {
            string: it.string.max(text.len() as u64),
            ..it
        });
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = self.add(1);
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let inner = self.add(1);
        while members.next_key::<IgnoredAny>()?.is_some() {
            members.next_value_seed(inner)?;
        }
        Ok(())
    }
}
