//! The budget, the readers, the HTTP client and tool calls.

mod budget;
mod client;
mod coding;
mod latch;
mod readers;
mod screen;
mod stream;
mod tool;
mod upload;
mod upstream;

use jsontally::{Budget, Call, Limits};

/// An array that holds `values` values, itself included.
fn zeros(values: usize) -> String {
    format!("[{}]", vec!["0"; values - 1].join(","))
}

fn max_values(values: u64) -> Limits {
    Limits::DEFAULT.with_max_values(values)
}

fn call(limits: Limits) -> Call {
    Call::new(Some(Budget::new(limits)))
}

/// Takes the call past its bound, as another task's answer would.
fn latch(call: &Call) -> jsontally::Refusal {
    let budget = call.budget().unwrap();
    let too_many = zeros(budget.limits().max_values() as usize + 1);
    budget.check(too_many.as_bytes()).unwrap_err()
}
