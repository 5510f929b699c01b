//! Answers whose bytes on the wire are not what a decoder would read.

use std::convert::Infallible;
use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use futures_util::stream;
use http::Response;
use http_body_util::StreamBody;
use hyper::body::{Bytes, Frame};
use hyper::{server::conn::http2, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use jsontally::{Limit, Limits, client};
use reqwest::Method;
use tokio::net::TcpListener;

use crate::upstream::{Upstream, builder, head, send};
use crate::{call, zeros};

const GZIP: &str = "content-encoding: gzip\r\n";

fn gzip(body: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(body.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// The body, or the message that refuses it.
fn fetch(upstream: &Upstream) -> Result<Vec<u8>, String> {
    let call = call(Limits::DEFAULT);
    let result = upstream.get(&call, "rows");
    assert_eq!(call.refusal(), None);
    Ok(result.map_err(|error| error.to_string())?.into_body())
}

#[test]
fn gzip_is_counted_after_decompression() {
    let small = Upstream::always(200, GZIP, gzip("[1,2]"));
    assert_eq!(fetch(&small).unwrap(), b"[1,2]");

    let huge_string = format!("\"{}\"", "a".repeat(2 << 20));
    for (body, limit) in [(zeros(200_000), Limit::Values), (huge_string, Limit::Bytes)] {
        let compressed = gzip(&body);
        assert!(compressed.len() < 50_000);
        let upstream = Upstream::always(200, GZIP, compressed);
        let error = upstream.get(&call(Limits::DEFAULT), "rows").unwrap_err();
        assert_eq!(error.refusal().unwrap().limit(), limit);
    }
}

#[test]
fn an_encoding_that_was_not_undone_is_refused() {
    let mut upstream = Upstream::always(200, GZIP, gzip("[1,2]"));
    upstream.http = builder().no_gzip().build().unwrap();
    let message = fetch(&upstream).unwrap_err();
    assert!(message.contains(r#"encoding "gzip""#), "{message}");

    for header in [
        "content-encoding: compress",
        "content-encoding: gzip, gzip",
        "content-encoding: identity, gzip",
        "content-encoding: identity\r\ncontent-encoding: gzip",
    ] {
        let upstream = Upstream::always(200, &format!("{header}\r\n"), "[]");
        let message = fetch(&upstream).unwrap_err();
        assert!(message.contains("still in the encoding"), "{message}");
    }
    for header in [
        "content-encoding: Identity\r\n",
        "content-encoding:\r\n",
        "content-transfer-encoding: utf-8\r\n",
    ] {
        fetch(&Upstream::always(200, header, "[]")).unwrap();
    }
}

#[test]
fn a_transfer_coding_that_was_not_undone_is_refused() {
    let upstream = Upstream::new(|_, stream| {
        head(stream, 200, "transfer-encoding: gzip, chunked\r\n")?;
        stream.write_all(b"2\r\n[]\r\n0\r\n\r\n")
    });
    let message = fetch(&upstream).unwrap_err();
    assert!(message.contains(r#"encoding "gzip""#), "{message}");
}

#[test]
fn only_a_charset_that_could_hide_values_is_refused() {
    for (parameters, is_safe) in [
        ("", true),
        ("; charset=utf-8", true),
        (";CHARSET=\"UTF-8\"", true),
        ("; charset=utf8; v=2", true),
        ("; charset=US-ASCII", true),
        ("; charset=ISO-8859-1", true),
        ("; charset=latin1", true),
        ("; profile=shift_jis", true),
        ("; charset=Shift_JIS", false),
        ("; Charset = \"utf-16\"", false),
        ("; charset=utf-7", false),
        ("; charset=iso-2022-jp", false),
        ("; charset=utf-8x", false),
        ("; charset=utf-8; charset=gbk", false),
        ("; charset=gbk; charset=utf-8", false),
        ("; charset*=utf-8''gbk", false),
        (", text/plain; charset=gbk", false),
        ("\r\ncontent-type: text/plain; charset=gbk", false),
    ] {
        let header = format!("content-type: application/json{parameters}\r\n");
        match fetch(&Upstream::always(200, &header, "[]")) {
            Ok(_) => assert!(is_safe, "{parameters}"),
            Err(message) => {
                let is_named = message.contains("charset") || message.contains("Content-Type");
                assert!(!is_safe && is_named, "{message}");
            }
        }
    }
}

#[test]
fn a_peers_charset_name_is_escaped_and_cut() {
    let header = format!("content-type: a/b; charset=\u{202e}{}\r\n", "x".repeat(900));
    let message = fetch(&Upstream::always(200, &header, "[]")).unwrap_err();
    assert!(message.is_ascii() && message.len() < 200, "{message}");
}

#[test]
fn such_headers_on_an_empty_answer_hide_nothing() {
    let headers = "content-encoding: compress\r\ncontent-type: text/plain; charset=gbk\r\n";
    let upstream = Upstream::always(200, headers, "");
    let request = upstream.request(Method::HEAD, "rows");
    assert_eq!(send(&call(Limits::DEFAULT), request).unwrap().body(), b"");
}

#[tokio::test]
async fn nor_do_they_when_http_2_ends_the_answer_with_an_empty_chunk() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/rows", listener.local_addr().unwrap());
    tokio::spawn(async move {
        let answer = service_fn(|_| async {
            let empty = Ok::<_, Infallible>(Frame::data(Bytes::new()));
            let head = Response::builder().header("content-encoding", "compress");
            head.body(StreamBody::new(stream::iter([empty])))
        });
        let connection = TokioIo::new(listener.accept().await.unwrap().0);
        let server = http2::Builder::new(TokioExecutor::new());
        server.serve_connection(connection, answer).await
    });
    let http = builder().http2_prior_knowledge().build().unwrap();
    let answer = client::send(&call(Limits::DEFAULT), http.get(url)).await;
    assert_eq!(answer.unwrap().body(), b"");
}

#[test]
fn an_error_answer_in_such_a_charset_keeps_its_status() {
    let upstream = Upstream::always(404, "content-type: text/html; charset=gbk\r\n", "gone");
    let answer = upstream.get(&call(Limits::DEFAULT), "rows").unwrap();
    assert_eq!((answer.status().as_u16(), answer.body()), (404, &b""[..]));
    assert!(answer.unread().unwrap().contains("gbk"));
}

/// The manual states this limit.
#[test]
fn of_two_gzip_lines_reqwest_undoes_one_and_the_rest_is_counted_as_it_is() {
    let inner = gzip(&zeros(200_000));
    let mut outer = GzEncoder::new(Vec::new(), Compression::fast());
    outer.write_all(&inner).unwrap();
    let upstream = Upstream::always(200, &GZIP.repeat(2), outer.finish().unwrap());
    let answer = upstream.get(&call(Limits::NONE), "rows").unwrap();
    assert_eq!(
        (answer.body(), answer.headers().get("content-encoding")),
        (&inner[..], None)
    );
}
