//! What the layer does frame by frame, with no axum around it.

use std::convert::Infallible;
use std::future;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::stream;
use http::{HeaderMap, Request, Response};
use http_body::{Body, Frame};
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use jsontally::server::{RequestBody, TallyLayer};
use jsontally::{Framing, Limits, Rules};
use tower::{Layer, Service, ServiceExt, service_fn};

use crate::log::logged;

pub type Frames = UnsyncBoxBody<Bytes, Infallible>;

pub fn data(chunk: &'static str) -> Frame<Bytes> {
    Frame::data(chunk.into())
}

pub fn request(
    uri: &str,
    frames: impl Iterator<Item = Frame<Bytes>> + Send + 'static,
) -> Request<Frames> {
    let body = StreamBody::new(stream::iter(frames.map(Ok)));
    Request::post(uri).body(body.boxed_unsync()).unwrap()
}

/// The answer's head, and the body that the inner service got, which it has not read.
async fn pass(
    layer: TallyLayer,
    request: Request<Frames>,
) -> (http::response::Parts, Option<RequestBody<Frames>>) {
    let received = Arc::new(Mutex::new(None));
    let slot = received.clone();
    let inner = service_fn(move |request: Request<RequestBody<Frames>>| {
        *slot.lock().unwrap() = Some(request.into_body());
        async { Ok::<_, Infallible>(Response::new(Full::<Bytes>::default())) }
    });
    let response = layer.layer(inner).oneshot(request).await.unwrap();
    (response.into_parts().0, received.lock().unwrap().take())
}

#[tokio::test]
async fn a_held_body_keeps_its_bytes_and_trailers_in_no_more_than_the_byte_limit() {
    let trailers = HeaderMap::from_iter([(http::header::ETAG, 1.into())]);
    let frames = [
        data("[1,22"),
        data(""),
        data("]"),
        Frame::trailers(trailers.clone()),
    ];
    let layer = TallyLayer::new(Limits::DEFAULT.with_max_bytes(6));
    let mut body = pass(layer, request("/", frames.into_iter()))
        .await
        .1
        .unwrap();
    assert_eq!(body.size_hint().exact(), Some(6));

    let held = body.frame().await.unwrap().unwrap().into_data().unwrap();
    assert_eq!(held, "[1,22]");
    assert_eq!(Vec::from(held).capacity(), 6);
    assert!(!body.is_end_stream());
    let last = body.frame().await.unwrap().unwrap();
    assert_eq!(last.into_trailers().unwrap(), trailers);
    assert!(body.is_end_stream() && body.frame().await.is_none());
}

#[tokio::test]
async fn a_body_that_never_ends_is_read_to_the_limit_and_no_further() {
    let read = Arc::new(AtomicUsize::new(0));
    let count = read.clone();
    let endless = std::iter::repeat_with(move || {
        count.fetch_add(1, Ordering::SeqCst);
        data("          ")
    });
    let layer = TallyLayer::new(Limits::DEFAULT.with_max_bytes(100));
    let (head, body) = pass(layer, request("/", endless)).await;
    assert!(head.status == 413 && body.is_none());
    assert_eq!(read.load(Ordering::SeqCst), 11);
}

#[tokio::test]
async fn only_a_415_for_the_encoding_has_accept_encoding() {
    for (name, value, accepted) in [
        ("content-encoding", "br", Some("identity")),
        ("transfer-encoding", "gzip, chunked", None),
        ("content-type", "text/plain; charset=gbk", None),
    ] {
        let mut request = request("/", [data("[]")].into_iter());
        request.headers_mut().insert(name, value.parse().unwrap());
        let (head, _) = pass(TallyLayer::new(Limits::DEFAULT), request).await;
        assert_eq!(head.status, 415);
        let header = head.headers.get("accept-encoding");
        assert_eq!(header.map(|it| it.to_str().unwrap()), accepted);
    }
}

#[tokio::test]
async fn report_only_streams_logs_once_and_refuses_nothing() {
    assert_eq!(logged("/trial"), [""; 0]);
    let layer = TallyLayer::new(Limits::DEFAULT.with_max_values(3)).report_only();
    let chunks = ["[0,0", ",0", ",0", "]"];
    let request = request("/trial?key=SECRET", chunks.into_iter().map(data));
    let (head, body) = pass(layer, request).await;
    assert_eq!(head.status, 200);

    let mut body = body.unwrap();
    for (chunk, lines) in chunks.into_iter().zip([0, 1, 1, 1]) {
        let frame = body.frame().await.unwrap().unwrap();
        assert_eq!(frame.into_data().unwrap(), chunk);
        assert_eq!(logged("/trial").len(), lines);
    }
    let line = &logged("/trial")[0];
    let expected = r#"WARN jsontally::server: the JSON passes the limit of 3 values enforced=false method="POST" path="/trial" status=413 limit="values" max=3"#;
    assert!(line.ends_with(expected), "{line}");
}

#[tokio::test]
async fn report_only_logs_and_passes_a_compressed_body() {
    assert_eq!(logged("/packed"), [""; 0]);
    let mut request = request("/packed", [data("abc")].into_iter());
    let headers = request.headers_mut();
    headers.insert("content-encoding", "br".parse().unwrap());
    let (_, body) = pass(TallyLayer::new(Limits::DEFAULT).report_only(), request).await;
    assert_eq!(body.unwrap().collect().await.unwrap().to_bytes(), "abc");
    assert!(logged("/packed")[0].contains("status=415"));
}

#[tokio::test]
async fn report_only_logs_a_fault_at_the_end_as_soon_as_the_end_is_known() {
    assert_eq!(logged("/cut"), [""; 0]);
    let layer = TallyLayer::new(Limits::DEFAULT).refuse(&Rules::AMBIGUOUS);
    let sized = Request::post("/cut/sized").body(Full::from("[1").boxed_unsync());
    let streamed = request("/cut/streamed", [data("[1")].into_iter());
    for (request, lines_after_the_data) in [(sized.unwrap(), 1), (streamed, 0)] {
        let path = request.uri().to_string();
        let mut body = pass(layer.clone().report_only(), request).await.1.unwrap();
        body.frame().await.unwrap().unwrap();
        assert_eq!(logged(&path).len(), lines_after_the_data);
        assert!(body.frame().await.is_none());
        assert!(matches!(&logged(&path)[..], [line] if line.contains(r#"rule="not-json""#)));
    }
}

/// A service that has stopped taking requests.
#[derive(Clone)]
struct Closed;

impl<B> Service<Request<B>> for Closed {
    type Response = Response<Full<Bytes>>;
    type Error = &'static str;
    type Future = future::Ready<Result<Self::Response, Self::Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Err("closed"))
    }

    fn call(&mut self, _: Request<B>) -> Self::Future {
        future::ready(Err("called while not ready"))
    }
}

#[tokio::test]
async fn the_layer_is_ready_only_when_its_service_is() {
    let service = TallyLayer::new(Limits::DEFAULT).layer(Closed);
    let result = service.oneshot(request("/", std::iter::empty())).await;
    assert_eq!(result.unwrap_err(), "closed");

    let by_records = TallyLayer::new(Limits::DEFAULT).framing(Framing::Lines);
    let service = by_records.layer(Closed);
    let result = service.oneshot(request("/", std::iter::empty())).await;
    assert_eq!(result.unwrap_err(), "closed");
}

#[tokio::test]
async fn debug_output_shows_the_limits_and_none_of_the_body() {
    let layer = TallyLayer::new(Limits::DEFAULT.with_max_values(321));
    assert!(format!("{layer:?}").contains("values: 321"));
    let (_, body) = pass(layer, request("/", [data("\"SECRET\"")].into_iter())).await;
    assert_eq!(format!("{:?}", body.unwrap()), "RequestBody { .. }");
}
