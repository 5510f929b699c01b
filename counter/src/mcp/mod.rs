//! Puts the argument bound in front of an [rmcp] server, which decodes all of a message before any
//! handler sees it.
//!
//! ```no_run
//! use jsontally::Limits;
//! use jsontally::mcp::Guard;
//! use rmcp::{ServerHandler, ServiceExt};
//! use tokio::io::{AsyncRead, AsyncWrite};
//!
//! async fn serve(
//!     server: impl ServerHandler,
//!     input: impl AsyncRead + Send + Unpin + 'static,
//!     output: impl AsyncWrite + Send + Unpin + 'static,
//! ) -> Result<(), Box<dyn std::error::Error>> {
//!     let running = server.serve(Guard::new(Limits::ARGUMENTS).stdio(input, output)).await?;
//!     running.waiting().await?;
//!     Ok(())
//! }
//! ```
//!
//! # Protocol versions
//!
//! A peer older than MCP 2026-07-28 gets a tool error as rmcp would send it: without `resultType`, and
//! with structured content only if that is an object. The guard goes by the `MCP-Protocol-Version`
//! header over HTTP, and by the client's earlier requests over stdio.
//!
//! An unknown `MCP-Protocol-Version` gets 400. The exception is a version later than any that rmcp
//! knows, which goes on to be negotiated if its message fits the limits.
//!
//! # Transports
//!
//! - Over stdio, the guard stops reading while more than 1 MiB of replies is unread.
//! - Over HTTP, it looks for a refused message's id in the first 16 MiB only. A message over rmcp's
//!   own byte limit gets rmcp's 413, in plain text.

mod guard;
mod http;
mod stdio;

use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use guard::Guard;
pub use http::{GuardedBody, GuardedService};
pub use stdio::GuardedTransport;

use crate::tool::Failure;

/// Gives a call's arguments their type. A [`Guard`] counted them as raw bytes.
///
/// # Errors
///
/// A short validation error that names the field.
pub fn arguments<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, Failure> {
    let typed = serde_path_to_error::deserialize(Value::Object(arguments));
    typed.map_err(|error| Failure::invalid("arguments are", &error))
}
