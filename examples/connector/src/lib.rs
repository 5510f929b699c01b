//! An MCP server in front of a REST API that uses jsontally end to end. README.md is the tour.

mod api;
mod campaigns;
mod connector;
pub mod demo;
mod doors;
pub mod flows;
mod guard;
mod http;
mod server;
mod stdio;
mod tool;
mod whoami;

pub use connector::{Connector, Options};

/// The manual's examples, compiled here because this crate has every feature and is not published.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/counting.md")]
    mod counting {}
    #[doc = include_str!("../../../docs/framings.md")]
    mod framings {}
    #[doc = include_str!("../../../docs/guards.md")]
    mod guards {}
    #[doc = include_str!("../../../docs/limits.md")]
    mod limits {}
    #[doc = include_str!("../../../README.md")]
    mod readme {}
    #[doc = include_str!("../../../docs/rules.md")]
    mod rules {}
}
