//! Real decoders, the laws that a counter owes them, and inputs that test both.

mod oracle;

pub use oracle::{Oracle, OracleInfo, Outcome};
