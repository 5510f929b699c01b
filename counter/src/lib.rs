//! Counts the values in JSON before any decoder builds them, and refuses past a bound.
//!
//! A short body of many small values can cost a decoder a hundred times its size, which a byte limit
//! does not prevent. The count is exact on valid JSON, and on any other bytes it is never
//! lower than what a decoder builds before its first error.
//!
//! ```
//! use jsontally::{Limit, Limits};
//!
//! assert_eq!(jsontally::count(br#"{"ids":[1,2,3]}"#), 5);
//!
//! let refusal = Limits::DEFAULT.with_max_values(3).check(b"[0,0,0,0]").unwrap_err();
//! assert_eq!((refusal.limit(), refusal.max()), (Limit::Values, 3));
//! ```
//!
//! | feature | adds |
//! | --- | --- |
//! | `std` (default) | `Budget`, `Call`, `Rules`, the readers, and `framing` for JSON lines, event streams, forms and multipart |
//! | `serde_json` | `from_slice` and `from_reader` |
//! | `reqwest` | `client`; not on wasm32 |
//! | `tower` | `server`, a layer for axum and hyper |
//! | `tool` | `tool`: arguments and errors of tool calls |
//! | `rmcp` | `mcp`, the argument bound in front of an rmcp server |
//!
//! No guard hands on any part of a refused body, or of a refused record in a stream. There is no
//! global state: a budget is a value that you pass around.
#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(all(feature = "reqwest", target_arch = "wasm32"))]
compile_error!(
    "jsontally's `reqwest` feature needs reqwest's native client, which wasm32 lacks. \
     Leave the feature off there, and feed each body's chunks to `framing::BodyMeter`."
);

pub use jsontally_scanner::{
    Backend, Counter, Decoder, Dialect, Hazard, HazardKind, HeapBound, Limit, Limits, Refusal,
    Tally, count,
};

#[cfg(feature = "std")]
mod bound;
#[cfg(feature = "std")]
mod budget;
#[cfg(feature = "std")]
mod buffer;
#[cfg(feature = "std")]
mod call;
#[cfg(all(feature = "reqwest", not(target_arch = "wasm32")))]
pub mod client;
#[cfg(feature = "std")]
pub mod framing;
#[cfg(feature = "rmcp")]
pub mod mcp;
#[cfg(feature = "std")]
mod read;
#[cfg(feature = "tower")]
pub mod server;
#[cfg(feature = "tool")]
pub mod tool;

#[cfg(feature = "serde_json")]
pub use read::{from_reader, from_slice};
#[cfg(feature = "std")]
pub use {
    bound::Bound,
    budget::{Budget, Meter},
    call::Call,
    framing::Framing,
    jsontally_rules::{Breach, Checker, Rule, Rules, UnknownRule},
    read::{ReadError, Records, read_records, read_to_end},
};
