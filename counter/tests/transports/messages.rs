//! The messages that both transports are tried with, and the replies that the manual promises.

use jsontally::mcp::Guard;
use jsontally::{Limits, Rules};
use serde_json::{Value, json};

pub const GUARD: Guard = Guard::new(Limits::ARGUMENTS.with_max_values(3));

pub const PING: &str = r#"{"jsonrpc":"2.0","id":9,"method":"ping"}"#;
pub const REFUSED_CALL: &str = r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"t","arguments":{"a":[0,0]}},"id":1}"#;
pub const UNDECODABLE: &str = r#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#;

pub const PASSED: [&str; 3] = [
    PING,
    r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{"a":[0]}}}"#,
    // These parameters would be wrong for a tool call.
    r#"{"jsonrpc":"2.0","id":1,"method":"own/method","params":{"name":5}}"#,
];

pub struct Case {
    pub guard: Guard,
    pub message: &'static str,
    /// The reply's [`gist`].
    pub reply: Value,
    pub status: u16,
    pub is_answered_over_stdio: bool,
}

/// A reply's id, and its error's code or the structured category of its tool error.
pub fn gist(reply: &Value) -> Value {
    let category = &reply["result"]["structuredContent"]["error"]["category"];
    json!([reply["id"], reply["error"].get("code").unwrap_or(category)])
}

pub fn turned_away() -> Vec<Case> {
    let small = GUARD.with_message_limits(Limits::DEFAULT.with_max_values(2));
    let ruled = GUARD.refuse(&Rules::AMBIGUOUS);
    let own_words = GUARD.with_error_content(|_| json!({"error": {"category": "own"}}));
    let answered = [
        (GUARD, REFUSED_CALL, json!([1, "validation"]), 200),
        (own_words, REFUSED_CALL, json!([1, "own"]), 200),
        (small, PING, json!([9, -32600]), 200),
        (GUARD, "[0,0,0]", json!([null, -32600]), 413),
        (small, r#"{"id":1,"result":{}}"#, json!([null, -32600]), 413),
        (
            small,
            r#"{"id":1.5,"method":"m"}"#,
            json!([null, -32600]),
            413,
        ),
        (GUARD, UNDECODABLE, json!([1, -32600]), 400),
        (GUARD, "{}", json!([null, -32600]), 400),
        (GUARD, r#"{"id":1,"method":"m",}"#, json!([1, -32700]), 400),
        (ruled, r#"{"id":1,"method":"m",}"#, json!([1, -32700]), 400),
        (
            ruled,
            r#"{"jsonrpc":"2.0","id":1,"method":"ping","Method":"m"}"#,
            json!([1, -32600]),
            400,
        ),
        (
            GUARD,
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":5}}"#,
            json!([1, -32602]),
            400,
        ),
    ];
    let unanswered = [
        (
            small,
            r#"{"method":"m","params":{}}"#,
            json!([null, -32600]),
            413,
        ),
        (GUARD, "hello", json!([null, -32700]), 400),
        (ruled, "hello", json!([null, -32700]), 400),
    ];
    let case = |is_answered_over_stdio| {
        move |(guard, message, reply, status)| Case {
            guard,
            message,
            reply,
            status,
            is_answered_over_stdio,
        }
    };
    let answered = answered.into_iter().map(case(true));
    answered.chain(unanswered.map(case(false))).collect()
}
