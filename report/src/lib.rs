//! The JSON reports of `jsontally check`, `diff` and `conform`, and of `cargo xtask verify`, as types.
//!
//! A field that a release did not write reads as its default, so stored reports stay readable.

pub mod check;
pub mod conform;
pub mod diff;
pub mod fuzz;
pub mod verify;

/// The `format` of every report.
pub const FORMAT: u64 = 1;
