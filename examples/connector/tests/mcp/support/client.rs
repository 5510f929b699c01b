//! rmcp's client, and a raw one for the messages that rmcp's cannot write.

use std::pin::Pin;
use std::process::Stdio;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, ProtocolVersion, Tool};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, Lines};
use tokio::process::Command;
use tokio::time::timeout;

/// Turns a message that is never answered into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub type Pipes = (
    Pin<Box<dyn AsyncRead + Send>>,
    Pin<Box<dyn AsyncWrite + Send>>,
);

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_connector"));
    command.args(arguments);
    command
}

/// Starts the binary, which ends when its stdin is dropped.
pub fn spawn(arguments: &[&str]) -> Pipes {
    let mut command = command(arguments);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    (
        Box::pin(child.stdout.take().unwrap()),
        Box::pin(child.stdin.take().unwrap()),
    )
}

pub fn http_client() -> reqwest::Client {
    reqwest::Client::builder()
        .no_proxy()
        .timeout(PATIENCE)
        .build()
        .unwrap()
}

pub struct Client(RunningService<RoleClient, ()>);

impl Client {
    pub async fn http(url: &str, token: Option<&str>) -> Self {
        Self::http_with(url, token, ClientLifecycleMode::Initialize).await
    }

    /// Speaks the revision of MCP that has no handshake.
    pub async fn http_without_handshake(url: &str) -> Self {
        let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
        Self::http_with(
            url,
            None,
            ClientLifecycleMode::Discover { preferred_versions },
        )
        .await
    }

    async fn http_with(url: &str, token: Option<&str>, mode: ClientLifecycleMode) -> Self {
        let mut config = StreamableHttpClientTransportConfig::with_uri(format!("{url}/mcp"));
        config.auth_header = token.map(Into::into);
        let transport = StreamableHttpClientTransport::with_client(http_client(), config);
        Self(().serve_with_lifecycle(transport, mode).await.unwrap())
    }

    pub async fn stdio(pipes: Pipes) -> Self {
        Self(
            ().serve_with_lifecycle(pipes, ClientLifecycleMode::Initialize)
                .await
                .unwrap(),
        )
    }

    pub async fn tools(&self) -> Vec<Tool> {
        self.0.list_all_tools().await.unwrap()
    }

    pub async fn tool_names(&self) -> Vec<String> {
        self.tools()
            .await
            .into_iter()
            .map(|tool| tool.name.into())
            .collect()
    }

    /// The tool's result or its `error`, unless the protocol itself fails.
    pub async fn try_call(
        &self,
        tool: &str,
        arguments: Value,
    ) -> Result<Result<Value, Value>, ServiceError> {
        let Value::Object(arguments) = arguments else {
            panic!("arguments are an object");
        };
        let call = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = timeout(PATIENCE, self.0.call_tool(call)).await.unwrap()?;
        let mut body = result.structured_content.unwrap();
        if result.is_error != Some(true) {
            return Ok(Ok(body));
        }
        let error = body["error"].take();
        assert_eq!(
            body,
            json!({"ok": false, "error": null}),
            "an error carries no data"
        );
        Ok(Err(error))
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).await.unwrap().unwrap()
    }

    pub async fn error(&self, tool: &str, arguments: Value) -> Value {
        match self.try_call(tool, arguments).await.unwrap() {
            Ok(result) => panic!("{tool} succeeded: {:.300}", result.to_string()),
            Err(error) => error,
        }
    }
}

/// Sends messages byte for byte.
pub enum RawClient {
    Http(reqwest::Client, String),
    Stdio(
        Lines<BufReader<Pin<Box<dyn AsyncRead + Send>>>>,
        Pin<Box<dyn AsyncWrite + Send>>,
    ),
}

impl RawClient {
    pub fn http(url: &str) -> Self {
        Self::Http(http_client(), format!("{url}/mcp"))
    }

    pub async fn stdio((from_server, to_server): Pipes) -> Self {
        let mut client = Self::Stdio(BufReader::new(from_server).lines(), to_server);
        let params = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "0"},
        });
        let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
        let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        client.ask(&format!("{hello}\n{initialized}")).await;
        client
    }

    /// The next message from the server; over HTTP, the status if that is no success.
    pub async fn ask(&mut self, message: &str) -> Value {
        match self {
            Self::Http(http, url) => {
                let request = http.post(url.as_str()).body(message.to_owned());
                let request = request.header("content-type", "application/json");
                let request = request.header("accept", "application/json, text/event-stream");
                let response = request.send().await.unwrap();
                match response.status().as_u16() {
                    200 => response.json().await.unwrap(),
                    status => status.into(),
                }
            }
            Self::Stdio(lines, to_server) => {
                to_server
                    .write_all(format!("{message}\n").as_bytes())
                    .await
                    .unwrap();
                let line = timeout(PATIENCE, lines.next_line()).await.unwrap();
                serde_json::from_str(&line.unwrap().unwrap()).unwrap()
            }
        }
    }
}
