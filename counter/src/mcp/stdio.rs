//! MCP over a pair of byte streams, one message to a line.

use std::vec::Vec;
use std::{fmt, io, mem};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetMeta, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot, watch};

use super::guard::{Guard, Incoming};

/// While more than this waits to be written, nothing more is read.
const BACKLOG_BYTES: usize = 1 << 20;

type Written = oneshot::Receiver<io::Result<()>>;
type Line = (Vec<u8>, oneshot::Sender<io::Result<()>>);

/// The transport that [`Guard::stdio`] makes.
pub struct GuardedTransport<R> {
    guard: Guard,
    input: BufReader<R>,
    /// rmcp may drop `receive` at any wait, so its state is kept here.
    incoming: Incoming,
    own_reply: Option<Written>,
    /// By the latest request that told. A legacy peer tells in its first, so the start is `false`.
    is_legacy_peer: bool,
    /// Until it is closed.
    lines: Option<mpsc::UnboundedSender<Line>>,
    backlog: watch::Sender<usize>,
}

impl Guard {
    /// A transport for `ServiceExt::serve` that reads from `input` and writes to `output`.
    ///
    /// It stops reading while the client leaves more than 1 MiB of answers unread.
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime.
    pub fn stdio<R: AsyncRead>(
        self,
        input: R,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> GuardedTransport<R> {
        let (lines, queue) = mpsc::unbounded_channel();
        let backlog = watch::Sender::new(0);
        tokio::spawn(write_lines(queue, output, backlog.clone()));
        GuardedTransport {
            guard: self,
            input: BufReader::new(input),
            incoming: self.begin(),
            own_reply: None,
            is_legacy_peer: false,
            lines: Some(lines),
            backlog,
        }
    }
}

/// A task of its own, so that a line is written whole even if its sender is dropped.
async fn write_lines(
    mut queue: mpsc::UnboundedReceiver<Line>,
    mut output: impl AsyncWrite + Unpin,
    backlog: watch::Sender<usize>,
) {
    while let Some((line, sender)) = queue.recv().await {
        let written = async {
            output.write_all(&line).await?;
            output.flush().await
        };
        let _ = sender.send(written.await);
        backlog.send_modify(|bytes| *bytes -= line.len());
    }
}

impl<R> GuardedTransport<R> {
    fn note_version(&mut self, message: &ClientJsonRpcMessage) {
        let ClientJsonRpcMessage::Request(request) = message else {
            return;
        };
        if matches!(request.request, ClientRequest::InitializeRequest(_)) {
            self.is_legacy_peer = true;
        } else if let Some(version) = request.request.get_meta().protocol_version() {
            self.is_legacy_peer = version.has_initialize();
        }
    }

    fn enqueue(&self, message: &ServerJsonRpcMessage) -> io::Result<Written> {
        let lines = self.lines.as_ref().ok_or(io::ErrorKind::NotConnected)?;
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.backlog.send_modify(|bytes| *bytes += line.len());
        let (sender, written) = oneshot::channel();
        lines
            .send((line, sender))
            .map_err(|_| io::ErrorKind::NotConnected)?;
        Ok(written)
    }
}

impl<R: AsyncRead + Send + Unpin> Transport<RoleServer> for GuardedTransport<R> {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = self.enqueue(&message);
        async { written?.await.map_err(io::Error::other)? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(written) = &mut self.own_reply {
                let result = written.await;
                self.own_reply = None;
                result.ok()?.ok()?;
            }
            let mut backlog = self.backlog.subscribe();
            backlog
                .wait_for(|&bytes| bytes <= BACKLOG_BYTES)
                .await
                .ok()?;

            let available = self.input.fill_buf().await.ok()?;
            let chunk = available.split_inclusive(|&byte| byte == b'\n').next()?;
            self.incoming.feed(chunk);
            let (length, ends_line) = (chunk.len(), chunk.ends_with(b"\n"));
            self.input.consume(length);
            if ends_line {
                match mem::replace(&mut self.incoming, self.guard.begin()).finish() {
                    Ok((message, _)) => {
                        self.note_version(&message);
                        return Some(message);
                    }
                    Err(mut reply) if reply.is_due => {
                        if self.is_legacy_peer {
                            reply.shape_for_legacy_peer();
                        }
                        self.own_reply = Some(self.enqueue(&reply.message).ok()?)
                    }
                    Err(_) => {}
                }
            }
        }
    }

    /// What has been sent is still written.
    async fn close(&mut self) -> io::Result<()> {
        self.lines = None;
        Ok(())
    }
}

impl<R> fmt::Debug for GuardedTransport<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GuardedTransport")
            .field("guard", &self.guard)
            .finish_non_exhaustive()
    }
}
