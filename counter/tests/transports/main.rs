//! The MCP guard's two transports, with no server behind them. The connector's tests have one.

mod http;
mod messages;
mod stdio;
