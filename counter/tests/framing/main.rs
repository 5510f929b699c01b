//! Framed bodies, with no HTTP around them.

mod bodies;
mod gate;
mod laws;
mod random;
mod records;
mod requests;

use jsontally::Limits;

/// An array that holds `values` values, itself included.
fn zeros(values: usize) -> String {
    format!("[{}]", vec!["0"; values - 1].join(","))
}

fn max_values(values: u64) -> Limits {
    Limits::DEFAULT.with_max_values(values)
}
