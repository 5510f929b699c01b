//! The types that a stream may declare when a framing is set.

use std::convert::Infallible;

use bytes::Bytes;
use futures_util::FutureExt;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use jsontally::server::{RecordBody, TallyLayer};
use jsontally::{Framing, Limits};
use tower::{Layer, ServiceExt, service_fn};

#[test]
fn a_stream_may_declare_the_framing_that_it_is_read_by_but_no_other() {
    let drain = service_fn(async |request: Request<RecordBody<Full<Bytes>>>| {
        let _ = request.into_body().collect().await;
        Ok::<_, Infallible>(Response::new(Full::<Bytes>::default()))
    });
    for (framing, content_type, status) in [
        (Framing::Lines, "application/x-ndjson", 200),
        (Framing::Lines, "text/event-stream", 415),
        (Framing::Sse, "text/event-stream", 200),
        (Framing::Sse, "application/x-ndjson", 415),
    ] {
        let request = Request::post("/").header("content-type", content_type);
        let request = request.body(Full::<Bytes>::from("0\n")).unwrap();
        let layer = TallyLayer::new(Limits::DEFAULT).framing(framing);
        let response = layer.layer(drain).oneshot(request).now_or_never().unwrap();
        assert_eq!(response.unwrap().status(), status, "{content_type}");
    }
}
