//! Framed bodies, with no server or client around them.

mod blocks;
mod bodies;
mod breaks;
#[cfg(feature = "tower")]
mod declared;
mod documents;
mod errors;
mod fields;
mod gate;
mod memory;
mod parts;
mod records;
mod requests;

use jsontally::framing::{BodyMeter, Error};
use jsontally::{Budget, Limits};

/// An array that holds `values` values, itself included.
fn zeros(values: usize) -> String {
    format!("[{}]", vec!["0"; values - 1].join(","))
}

fn max_values(values: u64) -> Limits {
    Limits::DEFAULT.with_max_values(values)
}

/// The values that a meter from `start` charges, which like the error must not depend on the chunks.
fn charged(
    body: &[u8],
    limits: Limits,
    start: impl Fn(&Budget) -> BodyMeter,
) -> Result<u64, Error> {
    let [whole, split] = [usize::MAX, 1 + body.len() / 200].map(|size| {
        let budget = Budget::new(limits);
        let mut meter = start(&budget);
        body.chunks(size).try_for_each(|chunk| meter.feed(chunk))?;
        Ok(budget.spent().values)
    });
    assert_eq!(whole, split);
    whole
}
