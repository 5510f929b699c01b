//! An MCP server in front of a REST API.

fn main() {}
