//! What `TallyLayer` takes for a framed body, over its time for plain JSON of the same size.
//!
//! `cargo bench -p jsontally --features tower --bench framing`

use std::convert::Infallible;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::{FutureExt, stream};
use http::{Request, Response};
use http_body::Frame;
use http_body_util::{Empty, StreamBody};
use jsontally::Limits;
use jsontally::server::TallyLayer;
use tower::{Layer, ServiceExt, service_fn};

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
    let json = Bytes::from(json);
    for (name, content_type, body) in bodies {
        let body = Bytes::from(body);
        let mut least = [Duration::MAX; 2];
        for _ in 0..ROUNDS {
            least[0] = least[0].min(time("application/json", &json));
            least[1] = least[1].min(time(content_type, &body));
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

/// The handler does nothing, and the chunks are ready.
fn time(content_type: &str, body: &Bytes) -> Duration {
    let frame = |chunk| Ok::<_, Infallible>(Frame::data(body.slice_ref(chunk)));
    let frames = Vec::from_iter(body.chunks(CHUNK_BYTES).map(frame));
    let request = Request::builder().header("content-type", content_type);
    let request = request.body(StreamBody::new(stream::iter(frames))).unwrap();
    let handler =
        service_fn(|_| async { Ok::<_, Infallible>(Response::new(Empty::<Bytes>::new())) });
    let service = TallyLayer::new(LIMITS).layer(handler);

    let start = Instant::now();
    let Ok(response) = service.oneshot(request).now_or_never().unwrap();
    let time = start.elapsed();
    assert!(response.status().is_success());
    time
}
