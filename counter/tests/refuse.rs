//! The switch for the rules in each guard. `bindings/tests/test_rules.py` has the layer over loopback.

use std::convert::Infallible;

use axum::{Router, routing::get};
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use jsontally::framing::{Gate, RecordCounter};
use jsontally::server::{RecordBody, RequestBody, TallyLayer};
use jsontally::tool::Screen;
use jsontally::{Budget, Call, Framing, Limits, ReadError, Records, Rules, client};
use serde_json::{Value, json};
use tower::{Layer, ServiceExt, service_fn};

const RULES: &Rules = &Rules::AMBIGUOUS;
const REPEATED: &str = r#"{"a":1,"a":2}"#;

/// Two records that pass, and a third whose breach shows only at the end of the stream.
const STREAMS: [(Framing, &str); 2] = [
    (Framing::Lines, "{\"a\":1}\r\n{\"a\":2}\n9007199254740992"),
    (
        Framing::Sse,
        "data: {\"a\":\ndata: 1}\n\ndata: [DONE]\n\ndata: [1",
    ),
];

#[test]
fn the_readers_decode_nothing_that_breaks_a_rule() {
    let budget = Budget::new(Limits::DEFAULT);
    for body in [REPEATED, "9007199254740992"].map(str::as_bytes) {
        let results = [
            jsontally::from_slice::<Value>(body, budget.refuse(RULES)),
            jsontally::from_reader(body, budget.refuse(RULES)),
        ];
        assert!(matches!(
            results,
            [Err(ReadError::Breach(_)), Err(ReadError::Breach(_))]
        ));
        assert!(jsontally::tool::arguments::<Value>(body, budget.refuse(RULES)).is_err());
        assert!(jsontally::from_slice::<Value>(body, &budget).is_ok());
    }
}

#[test]
fn each_record_is_judged_by_itself_up_to_the_last() {
    for (framing, stream) in STREAMS {
        for size in [1, stream.len()] {
            let mut counter = RecordCounter::new(framing, Limits::DEFAULT).refuse(RULES);
            let mut gate = Gate::new(framing, Limits::DEFAULT).refuse(RULES);
            let mut passed = Vec::new();
            for chunk in stream.as_bytes().chunks(size) {
                counter.feed(chunk).unwrap();
                gate.feed(chunk, &mut passed).unwrap();
            }
            for error in [counter.finish(), gate.finish(&mut passed)].map(Result::unwrap_err) {
                assert_eq!((error.record(), error.breach().is_some()), (Some(3), true));
            }
            assert_eq!(passed, stream.as_bytes()[..=stream.rfind('\n').unwrap()]);
        }
    }
}

#[test]
fn no_record_is_counted_in_bulk_and_left_unjudged() {
    let lines = format!("{}\n{REPEATED}\n{0}", "[1]\n".repeat(500));
    let counter = || RecordCounter::new(Framing::Lines, Limits::DEFAULT).refuse(RULES);
    let mut gate = Gate::new(Framing::Lines, Limits::DEFAULT).refuse(RULES);
    let verdicts = [
        counter().feed(lines.as_bytes()),
        gate.feed(lines.as_bytes(), &mut Vec::new()),
    ];
    assert_eq!(verdicts.map(|it| it.unwrap_err().record()), [Some(502); 2]);
    let records = Records::new(lines.as_bytes(), counter());
    assert_eq!(records.map_while(Result::ok).count(), 500);
}

#[test]
fn a_screen_answers_a_breach_under_the_id() {
    let mut screen = Screen::new(Limits::DEFAULT, Limits::ARGUMENTS).refuse(RULES);
    screen
        .feed(br#"{"method":"ping","Method":"admin","id":7}"#)
        .unwrap();
    let rejection = screen.finish().unwrap_err();
    assert_eq!(rejection.id(), Some(&json!(7)));
    assert!(
        rejection.to_string().contains("similar-name at offset 17"),
        "{rejection}"
    );
}

#[tokio::test]
async fn both_layers_answer_a_breach_with_a_problem() {
    let layer = || TallyLayer::new(Limits::DEFAULT).refuse(RULES);
    let request = |body| Request::new(Full::<Bytes>::from(body));
    let reply = || Ok::<_, Infallible>(Response::new(Full::<Bytes>::default()));
    let whole = service_fn(move |_: Request<RequestBody<_>>| async move { reply() });
    let by_records = service_fn(move |request: Request<RecordBody<_>>| async move {
        assert!(request.into_body().collect().await.is_err());
        reply()
    });
    let responses = [
        layer().layer(whole).oneshot(request("[1")).await,
        (layer().framing(Framing::Lines).layer(by_records))
            .oneshot(request("0\n[1"))
            .await,
    ];
    for response in responses {
        let body = response.unwrap().into_body().collect().await.unwrap();
        let problem: Value = serde_json::from_slice(&body.to_bytes()).unwrap();
        let fields = ["status", "rule", "offset", "path"].map(|it| problem[it].clone());
        assert_eq!(
            fields,
            [json!(400), json!("not-json"), json!(2), json!(".[0]")]
        );
    }
}

#[tokio::test]
async fn a_call_holds_its_answers_to_the_rules_even_with_no_budget() {
    let app = Router::new()
        .route("/cut", get(async || "[1"))
        .route("/empty", get(async || ""))
        .route("/lines", get(async || STREAMS[0].1));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, app).into_future());
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let get = |path| http.get(format!("http://{address}/{path}"));

    for budget in [None, Some(Budget::new(Limits::DEFAULT))] {
        let call = Call::new(budget).refuse(RULES);
        let error = client::send(&call, get("cut")).await.unwrap_err();
        assert_eq!(error.breach().unwrap().name(), "not-json");
        assert!(client::send(&call, get("empty")).await.is_ok());
        let stream = client::stream(&call, get("lines"), Framing::Lines, Limits::DEFAULT);
        let mut stream = stream.await.unwrap();
        assert!(stream.next().await.is_ok() && stream.next().await.is_ok());
        assert_eq!(stream.next().await.unwrap_err().record(), Some(3));
    }
}
