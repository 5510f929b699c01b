//! The tower layer: in front of axum over loopback, and in front of a bare service.

#![allow(clippy::disallowed_methods, reason = "the tests are its clients")]

mod frames;
mod log;
mod loopback;
mod records;

/// An array that holds `values` values, itself included.
fn zeros(values: usize) -> String {
    format!("[{}]", vec!["0"; values - 1].join(","))
}
