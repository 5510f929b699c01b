//! The guard's own answers follow the protocol as rmcp's do, in front of a bare rmcp server.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use jsontally::Limits;
use jsontally::mcp::Guard;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::client::{Pipes, RawClient, http_client};
use crate::support::listen;

/// Its error is no object, which only the newer peers may be sent as structured content.
const GUARD: Guard =
    Guard::new(Limits::ARGUMENTS.with_max_values(3)).with_error_content(|_| json!(["no"]));
const OLD: &str = "2025-11-25";
const NEW: &str = "2026-07-28";

/// Counts its calls, and fails each in the words of [`GUARD`].
#[derive(Clone, Default)]
struct Server(Arc<AtomicUsize>);

impl ServerHandler for Server {
    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(CallToolResult::structured_error(json!(["no"])).into())
    }
}

fn call(version: Option<&str>, argument: Value) -> String {
    let mut params = json!({"name": "t", "arguments": {"a": argument}});
    if version == Some(NEW) {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": NEW,
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "0"},
        });
    }
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string()
}

fn passed(version: Option<&str>) -> String {
    call(version, json!([0]))
}

fn refused(version: Option<&str>) -> String {
    call(version, json!([0, 0]))
}

fn stateless() -> StreamableHttpServerConfig {
    StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
}

async fn over_http(guard: Guard, config: StreamableHttpServerConfig) -> (Server, String) {
    let (server, (listener, url)) = (Server::default(), listen().await);
    let (shared, sessions) = (server.clone(), Arc::new(LocalSessionManager::default()));
    let mcp = StreamableHttpService::new(move || Ok(shared.clone()), sessions, config);
    let router = axum::Router::new().route_service("/", guard.http(mcp));
    tokio::spawn(async { axum::serve(listener, router).await });
    (server, url)
}

fn over_stdio() -> (Server, Pipes) {
    let (to_server, input) = tokio::io::duplex(1 << 16);
    let (output, from_server) = tokio::io::duplex(1 << 16);
    let server = Server::default();
    let running = server.clone().serve(GUARD.stdio(input, output));
    tokio::spawn(async { running.await.unwrap().waiting().await });
    (server, (Box::pin(from_server), Box::pin(to_server)))
}

async fn post(url: &str, headers: &[(&str, &str)], message: String) -> reqwest::Response {
    let mut request = http_client()
        .post(url)
        .header("content-type", "application/json")
        .header("accept", "application/json, text/event-stream");
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    request.body(message).send().await.unwrap()
}

#[tokio::test]
async fn over_http_a_refusal_has_the_shape_that_rmcp_gives_each_version() {
    for version in [None, Some(OLD), Some(NEW)] {
        let (server, url) = over_http(GUARD, stateless()).await;
        let mut headers = vec![("mcp-method", "tools/call"), ("mcp-name", "t")];
        headers.extend(version.map(|it| ("mcp-protocol-version", it)));
        let ask = async |message| post(&url, &headers, message).await.json::<Value>().await;
        let model = ask(passed(version)).await.unwrap();
        assert_eq!(ask(refused(version)).await.unwrap(), model);
        let is_typed = model["result"].get("resultType").is_some();
        assert_eq!(is_typed, version == Some(NEW));
        assert_eq!(server.0.load(Ordering::Relaxed), 1);
    }
}

#[tokio::test]
async fn over_stdio_a_refusal_has_the_shape_that_rmcp_gives_each_version() {
    for version in [None, Some(NEW)] {
        let (server, pipes) = over_stdio();
        let mut client = match version {
            None => RawClient::stdio(pipes).await,
            Some(_) => RawClient::Stdio(BufReader::new(pipes.0).lines(), pipes.1),
        };
        let first = client.ask(&refused(version)).await;
        let model = client.ask(&passed(version)).await;
        assert_eq!([&first, &client.ask(&refused(version)).await], [&model; 2]);
        let is_typed = model["result"].get("resultType").is_some();
        assert_eq!(is_typed, version == Some(NEW));
        assert_eq!(server.0.load(Ordering::Relaxed), 1);
    }
}

#[tokio::test]
async fn a_refused_message_on_a_session_that_has_ended_gets_404() {
    let (server, url) = over_http(GUARD, StreamableHttpServerConfig::default()).await;
    let client = json!({"name": "test", "version": "0"});
    let params = json!({"protocolVersion": OLD, "capabilities": {}, "clientInfo": client});
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
    let welcome = post(&url, &[], hello.to_string()).await;
    let id = welcome.headers()["mcp-session-id"].to_str().unwrap();
    let headers = [("mcp-session-id", id), ("mcp-protocol-version", OLD)];
    let ask = async |message| post(&url, &headers, message).await;
    let batch = || "[0,0,0]".to_owned();

    let reply: Value = ask(refused(None)).await.json().await.unwrap();
    assert_eq!(reply["result"]["isError"], true);
    assert_eq!(ask(batch()).await.status(), 413);
    let events = ask(passed(None)).await.text().await.unwrap();
    assert!(events.contains(r#""isError":true"#), "{events}");
    assert_eq!(server.0.load(Ordering::Relaxed), 1);

    let end = http_client().delete(&url).header("mcp-session-id", id);
    assert_eq!(end.send().await.unwrap().status(), 202);
    for message in [passed(None), refused(None), batch()] {
        assert_eq!(ask(message).await.status(), 404);
    }
}

#[tokio::test]
async fn a_server_without_sessions_ignores_the_session_of_a_refused_call() {
    let (server, url) = over_http(GUARD, stateless()).await;
    let response = post(&url, &[("mcp-session-id", "gone")], refused(None)).await;
    let reply: Value = response.json().await.unwrap();
    assert_eq!(reply["result"]["isError"], true);
    assert_eq!(server.0.load(Ordering::Relaxed), 0);
}

#[tokio::test]
async fn a_message_over_4_mib_needs_rmcps_limit_raised_too() {
    let limits = Limits::DEFAULT.with_max_bytes(5 << 20);
    let guard = Guard::new(limits).with_message_limits(limits);
    let raised = stateless().with_max_request_body_bytes(5 << 20);
    let envelope = call(None, json!("")).len();
    for (config, bytes, status) in [
        (stateless(), 4 << 20, 200),
        (stateless(), (4 << 20) + 1, 413),
        (raised, (4 << 20) + 1, 200),
    ] {
        let (server, url) = over_http(guard, config).await;
        let message = call(None, json!("x".repeat(bytes - envelope)));
        assert_eq!(post(&url, &[], message).await.status(), status);
        assert_eq!(server.0.load(Ordering::Relaxed), usize::from(status == 200));
    }
}
