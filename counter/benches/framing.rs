//! What a server guard's count of a framed body costs, over that of plain JSON of the same size.
//!
//! `cargo bench -p jsontally --bench framing`

use std::hint::black_box;
use std::time::{Duration, Instant};

use jsontally::Limits;
use jsontally::framing::BodyMeter;

const BYTES: usize = 1 << 20;
const CHUNK_BYTES: usize = 64 << 10;
const ROUNDS: usize = 201;
const LIMITS: Limits = Limits::NONE.with_max_depth(128);

const ROW: &str = r#"{"id":12345,"name":"Ann Lee","tags":["new","sale"],"price":12.5,"ok":true}"#;
const BOUNDARY: &str = "----WebKitFormBoundary7MA4YWxkTrZu0gW";

fn main() {
    let json = format!("[{}0]", fill(&format!("{ROW},")));
    let mut rng = fastrand::Rng::with_seed(1);
    let picture = Vec::from_iter((0..BYTES).map(|_| rng.u8(..)));
    let rows = format!("[{}0]", format!("{ROW},").repeat(27));
    let multipart = format!("multipart/form-data; boundary={BOUNDARY}");
    let form = "application/x-www-form-urlencoded";
    let escaped = String::from_iter(form_urlencoded::byte_serialize(json.as_bytes()));
    let file = "; filename=\"a\"\r\nContent-Type: application/json";
    let bodies: [(&str, &str, Vec<u8>); _] = [
        ("multipart: a picture", &multipart, parts("", &picture)),
        (
            "multipart: a JSON file",
            &multipart,
            parts(file, json.as_bytes()),
        ),
        (
            "multipart: JSON in a field",
            &multipart,
            parts("", json.as_bytes()),
        ),
        (
            "multipart: fields of 2 KB of JSON",
            &multipart,
            parts("", rows.as_bytes()),
        ),
        (
            "multipart: fields of one word",
            &multipart,
            parts("", b"Ann"),
        ),
        ("a form: fields of one word", form, fill("name=Ann&").into()),
        (
            "a form: JSON in a field",
            form,
            format!("a={}", &escaped[..BYTES]).into(),
        ),
        (
            "lines of 75 bytes",
            "application/x-ndjson",
            fill(&format!("{ROW}\n")).into(),
        ),
        (
            "events of the same",
            "text/event-stream",
            fill(&format!("data: {ROW}\n\n")).into(),
        ),
        ("JSON as `text/plain`", "text/plain", json.clone().into()),
        ("a picture", "image/png", picture.clone()),
    ];

    println!("| body | times plain JSON |\n| --- | ---: |");
    for (name, content_type, body) in &bodies {
        let mut least = [Duration::MAX; 2];
        for _ in 0..ROUNDS {
            least[0] = least[0].min(time("application/json", json.as_bytes()));
            least[1] = least[1].min(time(content_type, body));
        }
        let ratio = least[1].div_duration_f64(least[0]) * json.len() as f64 / body.len() as f64;
        println!("| {name} | {ratio:.1} |");
    }
}

fn fill(record: &str) -> String {
    record.repeat(BYTES / record.len())
}

/// As many parts with this content as fit.
fn parts(headers: &str, content: &[u8]) -> Vec<u8> {
    let head =
        format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"a\"{headers}\r\n\r\n");
    let part = [head.as_bytes(), content, b"\r\n"].concat();
    let end = format!("--{BOUNDARY}--\r\n");
    [part.repeat((BYTES / part.len()).max(1)), end.into()].concat()
}

fn time(content_type: &str, body: &[u8]) -> Duration {
    let start = Instant::now();
    let mut meter = BodyMeter::for_request([("content-type", content_type.as_bytes())], LIMITS);
    for chunk in black_box(body).chunks(CHUNK_BYTES) {
        meter.feed(chunk).expect("the body is within the limits");
    }
    start.elapsed()
}
