//! The connector, driven by rmcp's client in front of a scripted API on loopback.

mod answers;
mod arguments;
mod binary;
mod doors;
mod gates;
mod memory;
mod protocol;
mod resume;
mod structure;
mod support;
