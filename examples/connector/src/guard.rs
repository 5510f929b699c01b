//! Holds a raw message back until it has been counted, since rmcp decodes all of one before any
//! handler sees it.

use jsontally::Limits;
use jsontally::tool::{Rejection, Screen};
use rmcp::ErrorData;
use rmcp::model::CallToolResult;
use serde_json::{Value, json};

use crate::tool::error_body;

/// Room for the arguments and as much again. The depth stays clear of serde_json's own limit,
/// past which rmcp cannot find the id to answer.
const MESSAGE: Limits = Limits::DEFAULT.with_max_values(2_000).with_max_depth(64);

/// A longer message gets room for the limit at once, where doubling would take twice that.
const SMALL_BYTES: usize = 64 * 1024;

/// One message on its way in.
pub struct Guard {
    screen: Screen,
    message: Vec<u8>,
}

impl Guard {
    pub fn new() -> Self {
        let screen = Screen::new(MESSAGE, Limits::ARGUMENTS);
        let message = Vec::new();
        Self { screen, message }
    }

    /// Of a refused message nothing is kept. Its rest is still read, as the id may come last.
    pub fn feed(&mut self, chunk: &[u8]) {
        if self.screen.feed(chunk).is_err() {
            self.message = Vec::new();
            return;
        }
        if self.message.len() + chunk.len() > SMALL_BYTES {
            self.message
                .reserve_exact(MESSAGE.max_bytes() as usize - self.message.len());
        }
        self.message.extend_from_slice(chunk);
    }

    /// The message, for rmcp.
    pub fn finish(self) -> Result<Vec<u8>, Rejection> {
        self.screen.finish().map(|()| self.message)
    }
}

/// The answer to a refused message: a tool error for a tool call, and none for a notification.
pub fn reply(rejection: &Rejection) -> Option<Value> {
    let id = rejection.id()?;
    Some(
        if rejection.method() == Some("tools/call") && !id.is_null() {
            let result = CallToolResult::structured_error(error_body(rejection.failure()));
            json!({"jsonrpc": "2.0", "id": id, "result": result})
        } else {
            let error = ErrorData::invalid_request(rejection.to_string(), None);
            json!({"jsonrpc": "2.0", "id": id, "error": error})
        },
    )
}
