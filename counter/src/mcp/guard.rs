//! Holds a raw message back until it has been counted, and words the answer to one that is not
//! passed on. Both transports use it.

use std::boxed::Box;
use std::string::ToString;
use std::vec::Vec;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientJsonRpcMessage, ClientRequest, ErrorCode,
    RequestId, ServerJsonRpcMessage, ServerResult,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tool::{Failure, Rejection, Screen};
use crate::{Limits, Rule, Rules, buffer};

/// A longer message gets room for [`LARGE_BYTES`] at once, where doubling would allocate twice that.
const SMALL_BYTES: usize = 64 << 10;
const LARGE_BYTES: u64 = 1 << 20;

/// The bounds on an MCP server's incoming messages, for [stdio](Self::stdio) or [HTTP](Self::http).
///
/// A refused tool call gets a tool error under its id, even if the id comes last, and any other
/// request a JSON-RPC error. The server sees neither, and the connection stays usable.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Guard {
    arguments: Limits,
    message: Limits,
    rules: &'static Rules,
    content: fn(&Rejection) -> Value,
}

impl Guard {
    /// Holds each call's arguments to `arguments`, and each whole message to [`Limits::DEFAULT`].
    pub const fn new(arguments: Limits) -> Self {
        Self {
            arguments,
            message: Limits::DEFAULT,
            rules: &Rules::NONE,
            content: |rejection| json!({"error": rejection.failure()}),
        }
    }

    /// Holds each whole message, arguments included, to `message`.
    ///
    /// Over HTTP, rmcp has a limit of its own, 4 MiB by default. To allow more, also call
    /// `StreamableHttpServerConfig::with_max_request_body_bytes`.
    pub const fn with_message_limits(self, message: Limits) -> Self {
        Self { message, ..self }
    }

    /// Also holds each whole message to `rules`. A breach gets a JSON-RPC error, as any invalid message does.
    pub const fn refuse(self, rules: &'static Rules) -> Self {
        Self { rules, ..self }
    }

    /// Sets the structured content of a refused tool call, which is `{"error": failure}` by default.
    pub const fn with_error_content(self, content: fn(&Rejection) -> Value) -> Self {
        Self { content, ..self }
    }

    pub(super) fn begin(self) -> Incoming {
        Incoming {
            guard: self,
            screen: Screen::new(self.message, self.arguments).refuse(self.rules),
            bytes: Some(Vec::new()),
        }
    }
}

/// One message on its way in.
pub(super) struct Incoming {
    guard: Guard,
    screen: Screen,
    /// Until it is refused. The rest is still read, as the id may come last.
    bytes: Option<Vec<u8>>,
}

/// The answer to a message that the server does not get.
pub(super) struct Reply {
    pub(super) message: ServerJsonRpcMessage,
    pub(super) has_id: bool,
    pub(super) is_past_limit: bool,
    /// On stdio. A notification gets no answer. Nor does what is no JSON and has no id, as a peer
    /// that echoes the answer would then never stop.
    pub(super) is_due: bool,
}

impl Reply {
    /// Takes out what rmcp keeps from a peer whose version of MCP has the `initialize` handshake.
    pub(super) fn shape_for_legacy_peer(&mut self) {
        if let ServerJsonRpcMessage::Response(response) = &mut self.message {
            response.result.strip_result_type_for_legacy_peer();
            response.result.strip_non_object_output_for_legacy_peer();
        }
    }
}

impl Incoming {
    pub(super) fn feed(&mut self, chunk: &[u8]) {
        if self.screen.feed(chunk).is_err() {
            self.bytes = None;
        }
        let max_bytes = self.guard.message.max_bytes();
        if let Some(bytes) = &mut self.bytes {
            if bytes.len() + chunk.len() > SMALL_BYTES {
                let room = max_bytes.min(LARGE_BYTES) as usize;
                bytes.reserve_exact(room.saturating_sub(bytes.len()));
            }
            buffer::append(bytes, chunk, max_bytes);
        }
    }

    pub(super) fn is_refused(&self) -> bool {
        self.bytes.is_none()
    }

    /// The message and its bytes, if the server can take it.
    pub(super) fn finish(mut self) -> Result<(ClientJsonRpcMessage, Vec<u8>), Box<Reply>> {
        if let Err(rejection) = self.screen.verdict() {
            return Err(self.reply(&rejection, None));
        }
        if let Some((breach, rejection)) = self.screen.breach() {
            let code = match breach.rule() {
                Some(Rule::NotJson) => ErrorCode::PARSE_ERROR,
                _ => ErrorCode::INVALID_REQUEST,
            };
            return Err(self.reply(&rejection, Some(code)));
        }
        let bytes = self.bytes.take().unwrap_or_default();
        // rmcp would leave a request that does not decode unanswered, and would quote wrong
        // parameters whole, at up to seven times their length.
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let (code, error) = match serde_json::from_slice(text) {
            Ok(message) => match wrong_parameters(&message) {
                Some(error) => (ErrorCode::INVALID_PARAMS, error),
                None => return Ok((message, bytes)),
            },
            Err(error) if error.is_data() => (ErrorCode::INVALID_REQUEST, error),
            Err(error) => (ErrorCode::PARSE_ERROR, error),
        };
        let rejection = self.screen.reject(Failure::invalid("message is", &error));
        Err(self.reply(&rejection, Some(code)))
    }

    /// `invalid` is the error's code, unless the message is past a limit.
    fn reply(&self, rejection: &Rejection, invalid: Option<ErrorCode>) -> Box<Reply> {
        // MCP's ids are strings and whole numbers, and an error without one has no `id` at all.
        let id = rejection
            .id()
            .and_then(|id| RequestId::deserialize(id).ok());
        let has_id = id.is_some();
        let message = match id {
            Some(id) if invalid.is_none() && rejection.method() == Some("tools/call") => {
                let result = CallToolResult::structured_error((self.guard.content)(rejection));
                ServerJsonRpcMessage::response(ServerResult::CallToolResult(result), id)
            }
            id => {
                let code = invalid.unwrap_or(ErrorCode::INVALID_REQUEST);
                ServerJsonRpcMessage::error(ErrorData::new(code, rejection.to_string(), None), id)
            }
        };
        Box::new(Reply {
            message,
            has_id,
            is_past_limit: invalid.is_none(),
            is_due: has_id || rejection.id().is_some() && invalid != Some(ErrorCode::PARSE_ERROR),
        })
    }
}

/// rmcp takes a tool call whose parameters do not decode for a request of an unknown kind.
fn wrong_parameters(message: &ClientJsonRpcMessage) -> Option<serde_json::Error> {
    let ClientJsonRpcMessage::Request(request) = message else {
        return None;
    };
    match &request.request {
        ClientRequest::CustomRequest(custom) if custom.method == "tools/call" => {
            CallToolRequestParams::deserialize(custom.params.as_ref()?).err()
        }
        _ => None,
    }
}
