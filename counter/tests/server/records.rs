//! The layer for streams, with no axum around it.

use std::convert::Infallible;

use bytes::Bytes;
use http::{Request, Response};
use http_body::Body;
use http_body_util::{BodyExt, Full};
use jsontally::server::{RecordBody, RecordLayer, TallyLayer};
use jsontally::{Framing, Limits};
use tower::{Layer, ServiceExt, service_fn};

use crate::frames::{Frames, data, request};
use crate::log::logged;

fn layer() -> TallyLayer {
    TallyLayer::new(Limits::DEFAULT.with_max_values(2))
}

/// The body that the handler got, which it has not read.
async fn body_behind(layer: RecordLayer, request: Request<Frames>) -> RecordBody<Frames> {
    let echo = service_fn(async |request: Request<_>| {
        Ok::<_, Infallible>(Response::new(request.into_body()))
    });
    let response = layer.layer(echo).oneshot(request).await.unwrap();
    match response.into_body() {
        http_body_util::Either::Left(body) => body,
        http_body_util::Either::Right(problem) => panic!("{problem:?}"),
    }
}

/// The chunks that the handler can read, with "error" for a refusal.
async fn read(layer: TallyLayer, request: Request<Frames>) -> Vec<Bytes> {
    let mut body = body_behind(layer.framing(Framing::Lines), request).await;
    let mut chunks = Vec::new();
    while let Some(frame) = body.frame().await {
        chunks.push(frame.map_or("error".into(), |it| it.into_data().unwrap()));
    }
    chunks
}

#[tokio::test]
async fn only_the_first_refused_record_is_logged_whether_or_not_it_is_enforced() {
    assert_eq!(logged("/records"), [""; 0]);
    let chunks = ["[0]\n[0,", "0]\n", "[0,0]\n"];
    for (layer, enforced, expected) in [
        (layer(), true, &["[0]\n", "error"][..]),
        (layer().report_only(), false, &chunks),
    ] {
        let path = format!("/records/{enforced}");
        let request = request(&path, chunks.into_iter().map(data));
        assert_eq!(read(layer, request).await, expected);
        let fields = format!(
            r#"enforced={enforced} method="POST" path="{path}" status=413 limit="values" max=2 record=2"#
        );
        let lines = logged(&path);
        assert!(
            matches!(&lines[..], [line] if line.ends_with(&fields)),
            "{lines:?}"
        );
    }
}

#[tokio::test]
async fn a_compressed_stream_is_refused_unless_it_is_empty() {
    for (chunk, expected) in [("", &[][..]), ("0\n", &["error"])] {
        let mut request = request("/", [data(chunk)].into_iter());
        let headers = request.headers_mut();
        headers.insert("content-encoding", "br".parse().unwrap());
        assert_eq!(read(layer(), request).await, expected);
    }
}

#[tokio::test]
async fn only_an_exempt_stream_promises_its_length() {
    for (layer, length) in [(layer(), None), (layer().exempt(|_| true), Some(3))] {
        let request = Request::new(Full::from("[0]").boxed_unsync());
        let body = body_behind(layer.framing(Framing::Lines), request).await;
        assert_eq!(body.size_hint().exact(), length);
    }
}

#[tokio::test]
async fn debug_output_shows_the_framing_and_limits_and_none_of_the_stream() {
    let total = Limits::NONE.with_max_values(321);
    let layer = layer().framing(Framing::Lines).with_total(total);
    let shown = format!("{layer:?}");
    for part in ["Lines", "values: 2,", "values: 321,"] {
        assert!(shown.contains(part), "{shown}");
    }
    let body = body_behind(layer, request("/", [data("\"SECRET\"")].into_iter())).await;
    assert_eq!(format!("{body:?}"), "RecordBody { .. }");
}
