//! The guard in front of a service that only reads its body.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::{future, io, iter};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use jsontally::Limits;
use jsontally::mcp::{Guard, GuardedBody};
use serde_json::{Value, json};
use tower::{Service, ServiceExt, service_fn};

use crate::messages::{self, GUARD, PASSED, PING, REFUSED_CALL, UNDECODABLE, gist};

type Chunks = UnsyncBoxBody<Bytes, io::Error>;

const ACCEPTED: u16 = 202;
const VERSION: &str = "mcp-protocol-version";
const SESSION: &str = "mcp-session-id";

struct Outcome {
    status: u16,
    /// Null unless the guard wrote it.
    reply: Value,
    delivered: Option<Bytes>,
}

fn chunks(chunks: impl Iterator<Item = io::Result<Bytes>> + Send + 'static) -> Chunks {
    StreamBody::new(stream::iter(chunks).map(|it| it.map(Frame::data))).boxed_unsync()
}

fn in_pieces(message: &str, size: usize) -> Chunks {
    let pieces = message.as_bytes().chunks(size).map(Bytes::copy_from_slice);
    chunks(Vec::from_iter(pieces).into_iter().map(Ok))
}

/// As rmcp does, the service looks a session up only once it has a message.
async fn post(guard: Guard, headers: &[(&str, &str)], body: Chunks) -> Outcome {
    let delivered = Arc::new(Mutex::new(None));
    let slot = delivered.clone();
    let service = service_fn(move |request: Request<GuardedBody>| {
        let slot = slot.clone();
        async move {
            let (head, mut body) = request.into_parts();
            let message = body
                .frame()
                .await
                .unwrap()
                .map(|it| it.into_data().unwrap());
            assert!(body.frame().await.is_none());
            let status = match (&message, head.headers.get(SESSION)) {
                (Err(_), _) => 500,
                (Ok(_), Some(session)) if session == "ended" => 404,
                (Ok(_), _) => ACCEPTED,
            };
            *slot.lock().unwrap() = message.ok();
            Response::builder()
                .status(status)
                .body(Full::<Bytes>::from("null"))
        }
    });
    let mut request = Request::post("/");
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    let response = guard.http(service).oneshot(request.body(body).unwrap());
    let (head, reply) = response.await.unwrap().into_parts();
    let reply = reply.collect().await.unwrap().to_bytes();
    Outcome {
        status: head.status.as_u16(),
        reply: serde_json::from_slice(&reply).unwrap(),
        delivered: delivered.lock().unwrap().take(),
    }
}

#[tokio::test]
async fn a_message_that_fits_is_delivered_as_it_is() {
    for message in PASSED {
        let outcome = post(GUARD, &[], in_pieces(message, 7)).await;
        assert_eq!((outcome.status, outcome.reply), (ACCEPTED, Value::Null));
        assert_eq!(outcome.delivered.unwrap(), message);
    }
}

#[tokio::test]
async fn a_message_that_is_turned_away_gets_the_reply_and_status_of_its_kind() {
    for case in messages::turned_away() {
        let outcome = post(case.guard, &[], in_pieces(case.message, 7)).await;
        assert_eq!(
            (outcome.status, gist(&outcome.reply), outcome.delivered),
            (case.status, case.reply, None),
            "{}",
            case.message
        );
    }
}

#[tokio::test]
async fn a_session_is_looked_up_only_for_a_message_past_a_limit() {
    for (session, message, status, is_looked_up) in [
        ("open", REFUSED_CALL, 200, true),
        ("ended", REFUSED_CALL, 404, true),
        ("ended", UNDECODABLE, 400, false),
    ] {
        let outcome = post(GUARD, &[(SESSION, session)], in_pieces(message, 7)).await;
        assert_eq!(outcome.status, status);
        assert_eq!(outcome.delivered.is_some(), is_looked_up);
        assert!(outcome.delivered.is_none_or(|stand_in| stand_in != message));
    }
}

#[tokio::test]
async fn an_unknown_version_gets_400_unless_it_is_later_and_its_message_fits() {
    for (version, statuses) in [
        ("2025-11-25", [ACCEPTED, 200]),
        ("2026-07-28", [ACCEPTED, 200]),
        ("2999-01-01", [ACCEPTED, 400]),
        ("2025-01-01", [400, 400]),
        ("1999-01-01", [400, 400]),
        ("soon", [400, 400]),
    ] {
        for (message, status) in iter::zip([PING, REFUSED_CALL], statuses) {
            let outcome = post(GUARD, &[(VERSION, version)], in_pieces(message, 7)).await;
            assert_eq!(outcome.status, status, "{version} {message}");
        }
    }
}

#[tokio::test]
async fn only_a_current_version_gets_a_result_type() {
    for (headers, is_typed) in [
        (&[][..], false),
        (&[(VERSION, "2025-11-25")], false),
        (&[(VERSION, "2026-07-28")], true),
    ] {
        let reply = post(GUARD, headers, in_pieces(REFUSED_CALL, 7)).await.reply;
        assert_eq!(reply["result"].get("resultType").is_some(), is_typed);
    }
}

#[tokio::test]
async fn a_body_cut_short_is_not_delivered() {
    let body = [Ok(PING.into()), Err(io::ErrorKind::UnexpectedEof.into())];
    let outcome = post(GUARD, &[], chunks(body.into_iter())).await;
    assert_eq!((outcome.status, outcome.delivered), (400, None));
}

#[tokio::test]
async fn a_message_over_64_kib_gets_its_room_at_once_but_no_more_than_the_byte_limit() {
    for (length, max_bytes, room) in [
        (64 << 10, 2 << 20, 64 << 10),
        ((64 << 10) + 1, 2 << 20, 1 << 20),
        ((64 << 10) + 1, 200_000, 200_000),
    ] {
        let guard = GUARD.with_message_limits(Limits::DEFAULT.with_max_bytes(max_bytes));
        let message = PING.to_owned() + &" ".repeat(length - PING.len());
        let outcome = post(guard, &[], in_pieces(&message, 32 << 10)).await;
        assert_eq!(Vec::from(outcome.delivered.unwrap()).capacity(), room);
    }
}

#[tokio::test]
async fn the_search_for_an_id_ends_16_mib_after_the_refusal() {
    let (start, id) = REFUSED_CALL.split_at(REFUSED_CALL.find(r#""id""#).unwrap());
    let mib = Bytes::from(" ".repeat(1 << 20));
    let body = iter::once(start.into()).chain(iter::repeat_n(mib, 20));
    let left = Arc::new(Mutex::new(body.chain([id.into()])));
    let source = left.clone();
    let body = iter::from_fn(move || source.lock().unwrap().next().map(Ok));
    let outcome = post(GUARD, &[], chunks(body)).await;
    assert_eq!(
        (outcome.status, gist(&outcome.reply)),
        (413, json!([null, -32600]))
    );
    assert_eq!(left.lock().unwrap().by_ref().count(), 5);
}

/// A service that has stopped taking requests.
struct Closed;

impl Service<Request<GuardedBody>> for Closed {
    type Response = Response<()>;
    type Error = &'static str;
    type Future = future::Ready<Result<Self::Response, Self::Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Err("closed"))
    }

    fn call(&mut self, _: Request<GuardedBody>) -> Self::Future {
        future::ready(Err("called while not ready"))
    }
}

#[tokio::test]
async fn the_guard_is_ready_only_when_its_service_is() {
    let result = GUARD.http(Closed).oneshot(Request::new(in_pieces(PING, 7)));
    assert_eq!(result.await.unwrap_err(), "closed");
}

#[tokio::test]
async fn debug_output_shows_none_of_the_body() {
    let show = service_fn(async |request: Request<GuardedBody>| {
        let shown = format!("{:?}", request.body());
        Ok::<_, Infallible>(Response::new(Full::<Bytes>::from(shown)))
    });
    let response = GUARD.http(show).oneshot(Request::new(in_pieces(PING, 7)));
    let shown = response.await.unwrap().collect().await.unwrap().to_bytes();
    assert_eq!(shown, "GuardedBody { .. }");
}
