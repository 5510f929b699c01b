//! The connector, driven by rmcp's client in front of a scripted API on loopback.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the tests are its clients"
)]

mod answers;
mod arguments;
mod binary;
mod doors;
mod gates;
mod memory;
mod protocol;
mod resume;
mod support;
