//! The connector's command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use connector::flows::MemoryEngine;
use connector::{Connector, Options, demo};
use tokio::net::TcpListener;

/// An MCP server in front of a REST API of campaigns. It speaks over stdio unless given --http.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Bound each message, its arguments, and all the answers that one call reads
    #[arg(long)]
    hosted: bool,
    /// Serve streamable HTTP on this loopback address, such as 127.0.0.1:8080
    #[arg(long, value_name = "ADDRESS")]
    http: Option<SocketAddr>,
    /// The REST API [default: a demo API, started on loopback]
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// The users, actions and flows, read at every call [default: the built-in flows.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Who calls over stdio; over HTTP a bearer token says that
    #[arg(long, value_name = "NAME", conflicts_with = "http")]
    user: Option<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if let Err(error) = run(Arguments::parse()).await {
        eprintln!("error: {error:#}");
        // Returning would wait for a read of stdin that cannot be cancelled.
        process::exit(2);
    }
}

async fn run(arguments: Arguments) -> Result<()> {
    let upstream = match arguments.upstream {
        Some(url) => url,
        None => demo::start().await.context("cannot start the demo API")?,
    };
    let connector = Connector::new(Options {
        upstream,
        hosted: arguments.hosted,
        config: arguments.config,
        engine: Arc::new(MemoryEngine::default()),
    })?;
    let Some(address) = arguments.http else {
        let (input, output) = (Box::pin(tokio::io::stdin()), Box::pin(tokio::io::stdout()));
        return connector.serve_stdio(arguments.user, input, output).await;
    };
    ensure!(
        address.ip().is_loopback(),
        "{address} is not a loopback address, and this example has no TLS"
    );
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    connector.serve_http(listener).await
}
