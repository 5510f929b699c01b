//! Real decoders, the laws that a counter owes them, and inputs that test both.

mod decoders;
pub mod generate;
mod harness;
pub mod laws;
mod oracle;
mod recogniser;
mod reference;
mod target;

pub use decoders::rust_oracles;
pub use harness::{Claim, Harness, Statistics, Verdict};
pub use laws::{Law, Violation};
pub use oracle::{Oracle, OracleInfo, Outcome};
pub use recogniser::{Invalid, Valid, recognise};
pub use target::Target;
