//! The guard between two pipes, with the test as its server.

use futures_util::FutureExt;
use jsontally::mcp::Guard;
use rmcp::ErrorData;
use rmcp::model::ServerJsonRpcMessage;
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, duplex};

use crate::messages::{self, GUARD, PASSED, PING, REFUSED_CALL, gist};

/// The messages that the server gets, and the guard's own replies.
async fn exchange(guard: Guard, lines: &[&str]) -> (Vec<Value>, Vec<Value>) {
    let input = lines.join("\n") + "\n";
    let (output, mut client) = duplex(1 << 16);
    let mut transport = guard.stdio(input.as_bytes(), output);
    let mut delivered = Vec::new();
    while let Some(message) = transport.receive().await {
        delivered.push(json!(message));
    }
    drop(transport);
    let mut replies = String::new();
    client.read_to_string(&mut replies).await.unwrap();
    (delivered, replies.lines().map(parse).collect())
}

fn parse(message: &str) -> Value {
    serde_json::from_str(message).unwrap()
}

/// A message whose line takes `length` bytes.
fn line_of(length: usize) -> ServerJsonRpcMessage {
    let error = |text| ServerJsonRpcMessage::error(ErrorData::internal_error(text, None), None);
    let envelope = json!(error(String::new())).to_string().len() + 1;
    error("x".repeat(length - envelope))
}

#[tokio::test]
async fn each_line_that_fits_is_delivered() {
    let (delivered, replies) = exchange(GUARD, &PASSED).await;
    assert_eq!((delivered, replies), (PASSED.map(parse).into(), vec![]));
}

#[tokio::test]
async fn a_line_that_is_turned_away_gets_the_reply_of_its_kind_or_none() {
    for case in messages::turned_away() {
        let (delivered, replies) = exchange(case.guard, &[case.message]).await;
        let expected = Vec::from_iter(case.is_answered_over_stdio.then_some(case.reply));
        let replies = Vec::from_iter(replies.iter().map(gist));
        assert_eq!((delivered, replies), (vec![], expected), "{}", case.message);
    }
}

#[tokio::test]
async fn a_peer_gets_no_result_type_once_it_has_sent_a_handshake() {
    let client = json!({"name": "test", "version": "0"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
    let (_, replies) = exchange(GUARD, &[REFUSED_CALL, &hello.to_string(), REFUSED_CALL]).await;
    let typed = replies
        .iter()
        .map(|it| it["result"].get("resultType").is_some());
    assert_eq!(Vec::from_iter(typed), [true, false]);
}

#[tokio::test]
async fn reading_stops_only_while_more_than_1_mib_is_unread() {
    let input = format!("{PING}\n").repeat(4);
    let (output, mut client) = duplex(1 << 16);
    let mut transport = GUARD.stdio(input.as_bytes(), output);
    for (length, reads_on) in [((1 << 20) + 1, false), (1 << 20, true)] {
        let written = transport.send(line_of(length));
        assert_eq!(transport.receive().now_or_never().is_some(), reads_on);
        client.read_exact(&mut vec![0; length]).await.unwrap();
        written.await.unwrap();
        assert!(transport.receive().now_or_never().flatten().is_some());
    }
}

#[tokio::test]
async fn closing_writes_what_was_sent_and_takes_no_more() {
    let (output, mut client) = duplex(1 << 16);
    let mut transport = GUARD.stdio(&b""[..], output);
    drop(transport.send(line_of(100)));
    transport.close().await.unwrap();
    let error = transport.send(line_of(200)).await.unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::NotConnected);
    assert_eq!(client.read_to_end(&mut Vec::new()).await.unwrap(), 100);
}

#[tokio::test]
async fn debug_output_shows_the_guard_and_none_of_the_input() {
    let mut transport = GUARD.stdio(&b"\"SECRET"[..], tokio::io::sink());
    assert!(transport.receive().await.is_none());
    let expected = format!("GuardedTransport {{ guard: {GUARD:?}, .. }}");
    assert_eq!(format!("{transport:?}"), expected);
}
