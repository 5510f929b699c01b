//! A message is counted as raw bytes, ahead of rmcp, on both transports.

use connector::Connector;
use jsontally::Limits;
use jsontally::mcp::Guard;
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::support::api::{MockApi, rows};
use crate::support::client::{Client, RawClient, http_client, spawn};
use crate::support::{assert_has, options, serve};

const REFUSAL: &str = "the arguments were refused before any request: \
                       the JSON passes the limit of 1000 values";

async fn check_the_boundary(api: &MockApi, client: Client) {
    // The object and the array are the other two.
    let arguments = |values: usize| json!({"ids": vec![1; values - 2]});
    let error = client.error("campaign_delete", arguments(1_001)).await;
    assert_eq!(
        (&error["category"], &error["message"]),
        (&json!("validation"), &json!(REFUSAL))
    );
    assert_eq!(api.routes(), [""; 0]);
    assert_eq!(
        client.ok("campaign_delete", arguments(1_000)).await,
        json!({"deleted": [1]})
    );
    api.seen();
}

#[tokio::test]
async fn a_thousand_values_pass_over_http_and_one_more_does_not() {
    let api = MockApi::start().await;
    let url = serve(options(&api, true)).await;
    check_the_boundary(&api, Client::http(&url, None).await).await;
    check_the_boundary(&api, Client::http_without_handshake(&url).await).await;
}

#[tokio::test]
async fn a_thousand_values_pass_over_stdio_and_one_more_does_not() {
    let api = MockApi::start().await;
    let pipes = spawn(&["--hosted", "--upstream", &api.url]);
    check_the_boundary(&api, Client::stdio(pipes).await).await;
}

async fn both_transports(api: &MockApi) -> [RawClient; 2] {
    let pipes = spawn(&["--hosted", "--upstream", &api.url]);
    [
        RawClient::http(&serve(options(api, true)).await),
        RawClient::stdio(pipes).await,
    ]
}

/// The id comes last, where some clients put it.
fn delete(params: &str) -> String {
    let params = format!(r#"{{"name":"campaign_delete",{params}}}"#);
    format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":"last"}}"#)
}

#[track_caller]
fn tool_error(reply: &Value) -> &Value {
    assert_eq!(
        (&reply["id"], &reply["result"]["isError"]),
        (&json!("last"), &json!(true)),
        "{reply}"
    );
    &reply["result"]["structuredContent"]["error"]["message"]
}

async fn assert_usable(client: &mut RawClient) {
    let reply = client.ask(&delete(r#""arguments":{"ids":[1]}"#)).await;
    assert_eq!(
        reply["result"]["structuredContent"],
        json!({"deleted": [1]}),
        "{reply}"
    );
}

#[tokio::test]
async fn repeated_members_count_each_time() {
    let api = MockApi::start().await;
    let message = |values: usize| {
        let repeats = r#","preview":false"#.repeat(values - 3);
        delete(&format!(r#""arguments":{{"ids":[1]{repeats}}}"#))
    };
    for mut client in both_transports(&api).await {
        assert_eq!(tool_error(&client.ask(&message(1_001)).await), REFUSAL);
        assert_eq!(api.routes(), [""; 0]);
        let reply = client.ask(&message(1_000)).await;
        assert_eq!(
            reply["result"]["structuredContent"],
            json!({"deleted": [1]})
        );
        api.seen();
    }
}

#[tokio::test]
async fn the_envelope_is_bounded_too() {
    let api = MockApi::start().await;
    let deep = "[".repeat(200) + &"]".repeat(200);
    let long = format!("{:?}", "a".repeat(1 << 20));
    for mut client in both_transports(&api).await {
        for (meta, limit) in [
            (&rows(1_000), "2000 values"),
            (&deep, "64 levels"),
            (&long, "1048576 bytes"),
        ] {
            let message = delete(&format!(
                r#""_meta":{{"x":{meta}}},"arguments":{{"ids":[1]}}"#
            ));
            assert_has(tool_error(&client.ask(&message).await), limit);
        }
        assert_eq!(api.routes(), [""; 0]);
        assert_usable(&mut client).await;
        api.seen();
    }
}

#[tokio::test]
async fn a_refused_message_that_is_no_tool_call_gets_a_protocol_error() {
    let api = MockApi::start().await;
    let params = format!(r#""params":{{"x":{}}}"#, rows(1_000));
    let ping = format!(r#"{{"jsonrpc":"2.0","id":5,"method":"ping",{params}}}"#);
    let notification = format!(r#"{{"jsonrpc":"2.0","method":"notifications/x",{params}}}"#);
    let [mut http, mut stdio] = both_transports(&api).await;

    assert_eq!(http.ask(&notification).await, 413);
    assert_eq!(http.ask(&rows(1_000)).await, 413);
    let response = format!(r#"{{"jsonrpc":"2.0","id":5,"result":{}}}"#, rows(1_000));
    for message in [rows(1_000), response, ping.replace(":5", ":1.5")] {
        let reply = stdio.ask(&message).await;
        assert_eq!(
            (reply.get("id"), &reply["error"]["code"]),
            (None, &json!(-32600))
        );
    }
    // A notification gets no answer, so the next line is the ping's.
    for (mut client, message) in [
        (http, ping.clone()),
        (stdio, format!("{notification}\r\n{ping}")),
    ] {
        let reply = client.ask(&message).await;
        assert_eq!(
            (&reply["id"], &reply["error"]["code"]),
            (&json!(5), &json!(-32600))
        );
        assert_usable(&mut client).await;
    }
}

#[tokio::test]
async fn a_request_that_does_not_decode_gets_a_short_error_under_its_id() {
    let api = MockApi::start().await;
    let url = serve(options(&api, true)).await;
    let mut stdio = RawClient::stdio(spawn(&["--hosted", "--upstream", &api.url])).await;
    let long = format!("\"{}\"", "\x7f".repeat(1_000_000));
    for (arguments, code) in [
        (r#"{"status":"a\ud83d"}"#, -32700),
        (r#"{"limit":1e999}"#, -32700),
        (&long, -32602),
    ] {
        let message = delete(&format!(r#""arguments":{arguments}"#));
        let request = http_client()
            .post(format!("{url}/mcp"))
            .body(message.clone());
        let request = request.header("content-type", "application/json");
        let request = request.header("accept", "application/json, text/event-stream");
        let over_http = request.send().await.unwrap().json().await.unwrap();
        for reply in [stdio.ask(&message).await, over_http] {
            assert!(reply.to_string().len() < 1_000);
            assert_eq!(
                (&reply["id"], &reply["error"]["code"]),
                (&json!("last"), &json!(code))
            );
        }
    }
    // Neither a blank line nor one that is no JSON is answered.
    assert_eq!(
        stdio
            .ask("\r\nhello\n{\"jsonrpc\":\"2.0\",\"id\":3,\"method\":\"ping\"}")
            .await["id"],
        3
    );
}

#[tokio::test]
async fn bad_headers_are_answered_before_the_body_is_read() {
    let api = MockApi::start().await;
    let url = serve(options(&api, true)).await;
    let address = url.strip_prefix("http://").unwrap();
    let past_the_bound = delete(&format!(r#""arguments":{}"#, rows(1_000)));
    for (header, body, status) in [
        ("origin: http://other.example", "", "403"),
        ("mcp-protocol-version: soon", "", "400"),
        ("mcp-protocol-version: 1999-01-01", "", "400"),
        // A later version may be negotiated, but not by a message past the bound.
        ("mcp-protocol-version: 2999-01-01", &past_the_bound, "400"),
    ] {
        let request = format!(
            "POST /mcp HTTP/1.1\r\nhost: {address}\r\n{header}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\ncontent-length: 1000000\r\n\r\n{body}"
        );
        let mut stream = BufReader::new(TcpStream::connect(address).await.unwrap());
        stream.write_all(request.as_bytes()).await.unwrap();
        let line = stream.lines().next_line().await.unwrap().unwrap();
        assert_eq!(line.split(' ').nth(1), Some(status), "{header}");
    }
}

#[tokio::test]
async fn a_client_that_never_reads_is_no_longer_read() {
    let api = MockApi::start().await;
    let (mut to_server, input) = tokio::io::duplex(1 << 16);
    let (output, from_server) = tokio::io::duplex(1 << 16);
    let connector = Connector::new(options(&api, true)).unwrap();
    tokio::spawn(connector.serve_stdio(None, Box::pin(input), Box::pin(output)));
    let (progress, sent) = tokio::sync::watch::channel(0);
    tokio::spawn(async move {
        let client = json!({"name": "test", "version": "0"});
        let params =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
        to_server
            .write_all(format!("{hello}\n").as_bytes())
            .await
            .unwrap();
        for number in 1..=20 {
            let id = format!("{number}{}", "x".repeat(200_000));
            let ping = format!("{{\"jsonrpc\":\"2.0\",\"id\":\"{id}\",\"method\":\"ping\"}}\n");
            to_server.write_all(ping.as_bytes()).await.unwrap();
            progress.send_replace(number);
        }
    });
    // All tasks are on this thread and wait on no clock, so these turns take them as far as they can go.
    for _ in 0..5_000 {
        tokio::task::yield_now().await;
    }
    assert!(
        (5..10).contains(&*sent.borrow()),
        "{} pings were read",
        *sent.borrow()
    );

    let mut answers = BufReader::new(from_server).lines();
    for _ in 0..=20 {
        answers.next_line().await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_guard_with_limits_on_tokens_answers_a_long_one_and_passes_the_next_call() {
    let limits = Limits::ARGUMENTS
        .with_max_string_bytes(3)
        .with_max_number_bytes(2);
    let calls = [r#""abcd""#, "123", r#"["abc",12]"#]
        .map(|ids| delete(&format!(r#""arguments":{{"ids":{ids}}}"#)) + "\n")
        .concat();
    let (output, replies) = tokio::io::duplex(1 << 16);
    let mut transport = Guard::new(limits).stdio(calls.as_bytes(), output);
    let passed = json!(transport.receive().await.unwrap());
    assert_eq!(passed["params"]["arguments"]["ids"], json!(["abc", 12]));

    let mut replies = BufReader::new(replies).lines();
    for limit in ["3 bytes in one string", "2 bytes in one number"] {
        let reply = replies.next_line().await.unwrap().unwrap();
        let reply = serde_json::from_str(&reply).unwrap();
        let message = tool_error(&reply).as_str().unwrap();
        assert!(message.ends_with(limit), "{message}");
    }
}

#[tokio::test]
async fn a_message_that_breaks_a_rule_is_answered_and_never_delivered() {
    let lines = [
        "",
        r#"{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call"}"#,
        "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}\n",
    ];
    let (input, (output, answers)) = (lines.join("\n"), tokio::io::duplex(1 << 16));
    let guard = Guard::new(Limits::ARGUMENTS).refuse(&jsontally::Rules::AMBIGUOUS);
    let delivered = guard.stdio(input.as_bytes(), output).receive().await;
    assert_eq!(json!(delivered)["id"], 2);
    let answer = BufReader::new(answers).lines().next_line().await.unwrap();
    let answer: Value = serde_json::from_str(&answer.unwrap()).unwrap();
    assert_eq!(
        (&answer["id"], &answer["error"]["code"]),
        (&json!(1), &json!(-32600))
    );
    assert_has(&answer["error"]["message"], "similar-name");
}
