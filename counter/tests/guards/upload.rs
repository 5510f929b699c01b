//! What a budget changes about a request's body, while it has not latched.

use std::io::{self, BufRead, BufReader, Read};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use http_body_util::{Empty, Full};
use jsontally::{Call, Limits};
use reqwest::{Body, retry};

use crate::call;
use crate::upstream::{builder, reply, send};

/// The headers that give the length of each request that one POST makes, if it may be retried once.
fn attempts(call: &Call, body: Body) -> Vec<Vec<String>> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/rows", listener.local_addr().unwrap());
    let (seen, heads) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let lines = reader.by_ref().lines().map_while(Result::ok);
            let mut head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            head.retain(|it| it.starts_with("content-length") || it.starts_with("transfer-"));
            let length = head
                .first()
                .and_then(|it| it.strip_prefix("content-length: "));
            let length = length.map_or(0, |it| it.parse().unwrap());
            io::copy(&mut reader.take(length), &mut io::sink()).unwrap();
            seen.send(head).unwrap();
            reply(&mut stream, 503, "", b"").unwrap();
        }
    });
    let policy = retry::for_host("127.0.0.1").classify_fn(|exchange| exchange.retryable());
    let http = builder().retry(policy.no_budget().max_retries_per_request(1));
    send(call, http.build().unwrap().post(url).body(body)).unwrap();
    heads.try_iter().collect()
}

#[test]
fn a_body_is_retried_only_up_to_1_mib() {
    for (length, times) in [(1 << 20, 2), ((1 << 20) + 1, 1)] {
        let attempts = attempts(&call(Limits::DEFAULT), vec![0; length].into());
        assert_eq!(attempts, vec![[format!("content-length: {length}")]; times]);
    }
}

#[test]
fn a_streaming_body_is_announced_as_it_is_without_a_budget() {
    let bodies: [fn() -> Body; _] = [
        || Body::wrap(Empty::<bytes::Bytes>::new()),
        || Body::wrap(Full::<bytes::Bytes>::from("[0]")),
    ];
    for body in bodies {
        let expected = attempts(&Call::new(None), body());
        assert_eq!(attempts(&call(Limits::DEFAULT), body()), expected);
    }
}
