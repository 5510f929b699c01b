//! A message is counted as raw bytes, ahead of rmcp, on both transports.

use serde_json::{Value, json};

use crate::support::api::{MockApi, rows};
use crate::support::client::{Client, RawClient, spawn};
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
    assert_eq!(stdio.ask(&rows(1_000)).await["id"], json!(null));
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
