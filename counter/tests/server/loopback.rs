use std::convert::Infallible;
use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, OriginalUri, Request};
use axum::routing::post;
use axum::{Json, Router};
use flate2::{Compression, write::GzEncoder};
use hyper::body::Incoming;
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use jsontally::server::{RequestBody, TallyLayer};
use jsontally::{Dialect, Limits};
use serde_json::{Value, json};
use tower::util::MapRequestLayer;
use tower::{Layer, service_fn};
use tower_http::decompression::RequestDecompressionLayer;
use tower_http::limit::RequestBodyLimitLayer;

use crate::zeros;

const JSON: (&str, &str) = ("content-type", "application/json");
const GZIP: (&str, &str) = ("content-encoding", "gzip");

struct Server {
    address: SocketAddr,
    /// How many requests got past the layer.
    handled: Arc<AtomicUsize>,
}

impl Server {
    async fn new(layer: TallyLayer) -> Self {
        Self::wrapped(layer, |app| app).await
    }

    async fn wrapped(layer: TallyLayer, outside: fn(Router) -> Router) -> Self {
        let handled = Arc::new(AtomicUsize::new(0));
        let count = handled.clone();
        let length = |body: Bytes| async move { Json(body.len()) };
        let app = Router::new()
            .route("/echo", post(|json: Json<Value>| async { json }))
            .route("/length", post(length))
            .route("/upload", post(length).layer(DefaultBodyLimit::disable()))
            .route_layer(MapRequestLayer::new(move |request: Request<_>| {
                count.fetch_add(1, Ordering::SeqCst);
                request
            }))
            .route_layer(layer);
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, outside(app)).into_future());
        Self { address, handled }
    }

    async fn post(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: impl Into<reqwest::Body>,
    ) -> (u16, Value) {
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let mut request = http.post(format!("http://{}{path}", self.address));
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let response = request.body(body).send().await.unwrap();
        let status = response.status().as_u16();
        if status != 200 {
            let headers = response.headers();
            assert_eq!(headers["content-type"], "application/problem+json");
        }
        let body = response.bytes().await.unwrap();
        (status, serde_json::from_slice(&body).unwrap())
    }

    /// Sends `request` as it is, and returns all that comes back.
    async fn raw(&self, request: String, then_hang_up: bool) -> String {
        let mut stream = TcpStream::connect(self.address).unwrap();
        let exchange = move || {
            stream.set_read_timeout(Some(std::time::Duration::from_secs(60)))?;
            stream.write_all(request.as_bytes())?;
            if then_hang_up {
                stream.shutdown(Shutdown::Write)?;
            }
            let mut answer = String::new();
            stream.read_to_string(&mut answer).map(|_| answer)
        };
        let answer = tokio::task::spawn_blocking(exchange).await;
        answer.unwrap().unwrap()
    }

    fn handled(&self) -> usize {
        self.handled.load(Ordering::SeqCst)
    }
}

fn max_values(values: u64) -> TallyLayer {
    TallyLayer::new(Limits::DEFAULT.with_max_values(values))
}

fn gzip(body: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(body.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn past_a_limit_the_handler_never_runs_and_the_problem_names_it() {
    let limits = Limits::NONE.with_max_values(4).with_max_depth(2);
    let limits = limits.with_max_string_bytes(2).with_max_number_bytes(4);
    let server = Server::new(TallyLayer::new(limits.with_max_bytes(9))).await;
    let at_every_limit = server.post("/echo", &[JSON], "[[1],222]").await;
    assert_eq!(at_every_limit, (200, json!([[1], 222])));

    // Each limit is crossed on the last byte.
    for (body, limit, max, unit) in [
        ("[1,2,3]4", "values", 4, "values"),
        ("[[[", "depth", 2, "levels of depth"),
        ("[[1],2222]", "bytes", 9, "bytes"),
        ("{\"abc", "string", 2, "bytes in one string"),
        ("[1e100", "number", 4, "bytes in one number"),
    ] {
        let problem = json!({
            "type": "about:blank",
            "title": "Content Too Large",
            "status": 413,
            "detail": format!("the JSON passes the limit of {max} {unit}"),
            "limit": limit,
            "max": max,
        });
        assert_eq!(server.post("/echo", &[JSON], body).await, (413, problem));
    }
    assert_eq!(server.handled(), 1);
}

#[tokio::test]
async fn the_content_type_exempts_nothing() {
    let server = Server::new(max_values(10)).await;
    for headers in [&[][..], &[("content-type", "image/png")]] {
        assert_eq!(server.post("/length", headers, zeros(11)).await.0, 413);
    }
}

#[tokio::test]
async fn an_upload_on_an_exempt_route_passes() {
    let layer = max_values(10).exempt(|head| head.uri.path() == "/upload");
    let server = Server::new(layer.exempt(|head| head.method == "PUT")).await;
    let upload = server.post("/upload", &[GZIP], vec![0; 3 << 20]).await;
    assert_eq!(upload, (200, json!(3 << 20)));
    assert_eq!(server.post("/length", &[], zeros(11)).await.0, 413);
}

#[tokio::test]
async fn the_reserved_name_hides_nothing_from_axums_json() {
    let hidden = |values| json!({ "$serde_json::private::RawValue": zeros(values) }).to_string();
    let server = Server::new(max_values(100)).await;
    // axum does decode the string, so the hazard is real here.
    let within = server.post("/echo", &[JSON], hidden(3)).await;
    assert_eq!(within, (200, json!([0, 0])));

    for body in [hidden(101), hidden(101).replace('$', r"\u0024")] {
        let (status, problem) = server.post("/echo", &[JSON], body).await;
        assert_eq!(status, 413);
        assert_eq!(problem["hazard"]["kind"], "reserved-name");
    }
    assert_eq!(server.handled(), 1);
}

#[tokio::test]
async fn the_lenient_dialect_holds_for_requests() {
    for (dialect, status) in [(Dialect::Strict, 200), (Dialect::Lenient, 413)] {
        let limits = Limits::DEFAULT.with_max_values(3).with_dialect(dialect);
        let server = Server::new(TallyLayer::new(limits)).await;
        assert_eq!(server.post("/length", &[], "['a','b','c']").await.0, status);
    }
}

#[tokio::test]
async fn inside_decompression_it_counts_the_decompressed_bytes() {
    let decompress = |app: Router| app.layer(RequestDecompressionLayer::new());
    let server = Server::wrapped(TallyLayer::new(Limits::DEFAULT), decompress).await;
    let small = server.post("/echo", &[JSON, GZIP], gzip("[1]")).await;
    assert_eq!(small, (200, json!([1])));

    let huge_string = format!("\"{}\"", "a".repeat(2 << 20));
    for (body, limit) in [(zeros(200_000), "values"), (huge_string, "bytes")] {
        let (status, problem) = server.post("/echo", &[JSON, GZIP], gzip(&body)).await;
        assert_eq!((status, &problem["limit"]), (413, &json!(limit)));
    }
    assert_eq!(server.post("/echo", &[JSON, GZIP], "no gzip").await.0, 400);
    assert_eq!(server.handled(), 1);
}

#[tokio::test]
async fn a_body_that_cannot_be_counted_gets_415() {
    let server = Server::new(max_values(100)).await;
    let charset = ("content-type", r#"application/json; charset="\sjis"#);
    for (header, cause) in [(GZIP, "encoding \"gzip\""), (charset, "sjis")] {
        let (status, problem) = server.post("/length", &[header], "[]").await;
        assert_eq!((status, &problem["status"]), (415, &json!(415)));
        assert!(problem["detail"].as_str().unwrap().contains(cause));
    }
    assert_eq!(server.handled(), 0);
    assert_eq!(server.post("/length", &[GZIP], "").await, (200, json!(0)));
}

#[tokio::test]
async fn a_refusal_does_not_wait_for_the_rest_of_the_body() {
    let server = Server::new(max_values(3)).await;
    let start = "POST /length HTTP/1.1\r\nhost: a\r\ncontent-length: 9000\r\n\r\n[0,0,0";
    let answer = server.raw(start.into(), false).await;
    assert!(answer.starts_with("HTTP/1.1 413 "), "{answer}");
}

#[tokio::test]
async fn a_body_cut_short_gets_400() {
    let server = Server::new(max_values(10)).await;
    let start = "POST /length HTTP/1.1\r\nhost: a\r\ncontent-length: 9\r\n\r\n[0]";
    let answer = server.raw(start.into(), true).await;
    assert!(answer.starts_with("HTTP/1.1 400 "), "{answer}");
    assert_eq!(server.handled(), 0);
}

#[tokio::test]
async fn an_outer_length_limit_keeps_its_413() {
    let limit = |app: Router| app.layer(RequestBodyLimitLayer::new(2));
    let server = Server::wrapped(max_values(10), limit).await;
    let head = "POST /length HTTP/1.1\r\nhost: a\r\nconnection: close\r\n";
    let request = format!("{head}transfer-encoding: chunked\r\n\r\n3\r\n[0]\r\n0\r\n\r\n");
    let answer = server.raw(request, false).await;
    assert!(answer.starts_with("HTTP/1.1 413 "), "{answer}");
}

#[tokio::test]
async fn it_works_on_hyper_without_axum() {
    let echo = service_fn(|request: Request<RequestBody<Incoming>>| async {
        Ok::<_, Infallible>(http::Response::new(request.into_body()))
    });
    let service = TowerToHyperService::new(max_values(2).layer(echo));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, handled) = (listener.local_addr().unwrap(), Arc::default());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let http = hyper::server::conn::http1::Builder::new();
            tokio::spawn(http.serve_connection(TokioIo::new(stream), service.clone()));
        }
    });
    let server = Server { address, handled };
    assert_eq!(server.post("/", &[], "[0]").await, (200, json!([0])));
    assert_eq!(server.post("/", &[], "[0,0]").await.0, 413);
}

#[tokio::test]
async fn a_client_that_asks_first_is_not_told_to_send_too_long_a_body() {
    let server = Server::new(TallyLayer::new(Limits::DEFAULT)).await;
    let head = "POST /length HTTP/1.1\r\nhost: a\r\nconnection: close\r\nexpect: 100-continue\r\n";
    let answer = server
        .raw(format!("{head}content-length: 1000000000\r\n\r\n"), false)
        .await;
    assert!(
        answer.starts_with("HTTP/1.1 413 ") && answer.contains(r#""limit":"bytes""#),
        "{answer}"
    );
    let answer = server
        .raw(format!("{head}content-length: 1\r\n\r\n0"), false)
        .await;
    assert!(answer.contains("HTTP/1.1 200 "), "{answer}");
}

#[tokio::test]
async fn under_a_nested_router_the_whole_path_is_in_an_extension() {
    let layer = max_values(1).exempt(|head| {
        let OriginalUri(whole) = head.extensions.get().unwrap();
        (whole.path(), head.uri.path()) == ("/v1/upload", "/upload")
    });
    let server = Server::wrapped(layer, |app| Router::new().nest("/v1", app)).await;
    assert_eq!(server.post("/v1/upload", &[], "[0]").await.0, 200);
    assert_eq!(server.post("/v1/length", &[], "[0]").await.0, 413);
}

#[tokio::test]
async fn a_framed_body_is_counted_by_its_records() {
    let server = Server::new(TallyLayer::new(Limits::DEFAULT)).await;
    let post = async |content_type, body: Vec<u8>| {
        server
            .post("/length", &[("content-type", content_type)], body)
            .await
    };
    let (form, events) = ("multipart/form-data; boundary=b", "text/event-stream");
    let part = "--b\r\ncontent-disposition: form-data; name=a\r\n\r\n";
    // The refusal comes at the last byte, so that the answer is not lost to a reset.
    let big = &zeros(300_001)[..160_000];
    for (content_type, start, earlier_values, record) in [
        (form, format!("{part}5\" disk\r\n{part}"), 2, 2),
        ("application/x-ndjson", "{\"a\":\"cut\n".into(), 2, 2),
        (events, "id: a\"b\ndata: ".into(), 0, 1),
    ] {
        let body = start + &big[..big.len() - 2 * earlier_values];
        let (status, problem) = post(content_type, body.into()).await;
        assert_eq!((status, &problem["record"]), (413, &json!(record)));
    }
    let (status, problem) = post("multipart/form-data", "[0]".into()).await;
    assert_eq!((status, problem.get("limit")), (415, None));
    assert_eq!(server.handled(), 0);

    let event =
        "event: content_block_delta\ndata: {\"type\":\"text\",\"index\":0,\"text\":\"a\"}\n\n";
    assert_eq!(post(events, event.repeat(6_000).into()).await.0, 200);
    let mut rng = fastrand::Rng::with_seed(2);
    let file: Vec<u8> = (0..200_000).map(|_| rng.u8(..)).collect();
    assert_eq!(
        post(form, [part.as_bytes(), &file, b"\r\n--b--\r\n"].concat())
            .await
            .0,
        200
    );
}
