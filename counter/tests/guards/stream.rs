//! Short answers that are read record by record. `streams.rs` has the long ones.

use jsontally::client::{self, Stream};
use jsontally::{Call, Framing};
use reqwest::Method;

use crate::max_values;
use crate::upstream::Upstream;

async fn open(headers: &str, body: &str) -> Stream {
    let request = Upstream::always(200, headers, body).request(Method::GET, "rows");
    let call = Call::new(None);
    let stream = client::stream(&call, request, Framing::Lines, max_values(2));
    stream.await.unwrap()
}

#[tokio::test]
async fn a_stream_yields_its_records_up_to_the_end_or_a_refusal() {
    let compressed = "content-encoding: compress\r\n";
    for (headers, body, expected) in [
        ("", "[1]\n[2]\n3", &["[1]", "[2]", "3"][..]),
        ("", "[1]\n[2,2]\n3", &["[1]", "error"]),
        (compressed, "[1]\n", &["error"]),
        (compressed, "", &[]),
    ] {
        let mut stream = open(headers, body).await;
        for &expected in expected {
            let record = stream.next().await;
            let data = record.map_or(&b"error"[..], |it| it.unwrap().data());
            assert_eq!(data, expected.as_bytes(), "{body}");
        }
        assert!(stream.next().await.unwrap().is_none(), "{body}");
    }
}

#[tokio::test]
async fn debug_output_of_a_stream_leaves_out_what_may_be_secret() {
    let mut stream = open("set-cookie: SECRET\r\n", "\"SECRET\"\n").await;
    stream.next().await.unwrap();
    assert_eq!(
        format!("{stream:?}"),
        "Stream { answer: Answer { status: 200, bytes: 0, unread: None, .. }, .. }"
    );
}
