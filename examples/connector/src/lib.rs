//! An MCP server in front of a REST API that uses jsontally end to end. README.md is the tour.

mod api;
mod campaigns;
mod connector;
pub mod demo;
pub mod flows;
mod guard;
mod http;
mod server;
mod stdio;
mod tool;
mod whoami;

pub use connector::{Connector, Options};
