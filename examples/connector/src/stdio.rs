//! MCP over a pair of byte streams, one message to a line.

use std::io;
use std::pin::Pin;

use anyhow::{Result, ensure};
use futures_util::future::BoxFuture;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::Mutex;

use crate::Connector;
use crate::guard::{self, Guard};
use crate::server::Server;

const PIPE_BYTES: usize = 64 * 1024;

type Input = Pin<Box<dyn AsyncRead + Send>>;
type Output = Pin<Box<dyn AsyncWrite + Send>>;

impl Connector {
    /// Serves one client, which calls as `user`, until its input ends.
    pub fn serve_stdio(
        self,
        user: Option<String>,
        input: Input,
        output: Output,
    ) -> BoxFuture<'static, Result<()>> {
        Box::pin(serve(self, user, input, output))
    }
}

/// rmcp gets one end of a pipe, so that the guard stands between it and the client.
async fn serve(
    connector: Connector,
    user: Option<String>,
    mut input: Input,
    output: Output,
) -> Result<()> {
    if let Some(user) = &user {
        ensure!(
            connector.catalog()?.users.contains_key(user),
            "there is no user {user:?}"
        );
    }
    let hosted = connector.hosted;
    let output = Mutex::new(output);
    let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
    let (from_rmcp, mut to_rmcp) = tokio::io::split(ours);

    let inbound = async {
        if hosted {
            guard_lines(input, &mut to_rmcp, &output).await?;
        } else {
            tokio::io::copy(&mut input, &mut to_rmcp).await?;
        }
        to_rmcp.shutdown().await
    };
    let outbound = async {
        let mut lines = BufReader::new(from_rmcp).lines();
        while let Some(line) = lines.next_line().await? {
            write_line(&output, line).await?;
        }
        io::Result::Ok(())
    };
    let rmcp = async {
        match (Server { connector, user }).serve(theirs).await {
            // A client may leave before it has said anything.
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            started => _ = started?.waiting().await?,
        }
        anyhow::Ok(())
    };
    // The end of the input is not the end: answers may still be on their way out.
    tokio::select! {
        Err(error) = inbound => Err(error.into()),
        (served, written) = async { tokio::join!(rmcp, outbound) } => served.and(written.map_err(Into::into)),
    }
}

/// Passes on each line that the guard accepts, and answers the others itself.
async fn guard_lines(
    input: Input,
    to_rmcp: &mut (impl AsyncWrite + Unpin),
    output: &Mutex<Output>,
) -> io::Result<()> {
    let mut input = BufReader::new(input);
    let mut guard = Guard::new();
    loop {
        let available = input.fill_buf().await?;
        let Some(chunk) = available.split_inclusive(|&byte| byte == b'\n').next() else {
            return Ok(());
        };
        guard.feed(chunk);
        let (length, ends_line) = (chunk.len(), chunk.ends_with(b"\n"));
        input.consume(length);
        if ends_line {
            match std::mem::replace(&mut guard, Guard::new()).finish() {
                Ok(message) => to_rmcp.write_all(&message).await?,
                Err(rejection) => {
                    if let Some(reply) = guard::reply(&rejection) {
                        write_line(output, reply.to_string()).await?;
                    }
                }
            }
        }
    }
}

/// The lock keeps the guard's lines and rmcp's whole.
async fn write_line(output: &Mutex<Output>, line: String) -> io::Result<()> {
    let mut output = output.lock().await;
    output.write_all((line + "\n").as_bytes()).await?;
    output.flush().await
}
