//! The body of the fuzz target `values`.

use super::compare::deviations;
use super::extent::Extent;
use super::faults::describe;
use crate::decoders::Reads;
use crate::inputs::sweeps::Measure;
use crate::laws::recognise_document;
use crate::{Law, RustOracle, Violation};

/// Below every limit of the Rust decoders, and below their known faults of size. `conform` has those.
const WITHIN: [(Measure, u128); 4] = [
    (Measure::Depth, 100),
    (Measure::NumberBytes, 300),
    (Measure::Large, 300),
    (Measure::Small, 400),
];

/// Holds each Rust decoder's value to the exact reading of `input`. The faults that
/// reports/conformance.md lists are excused, and so is a rejection of what the RFC leaves open.
pub fn hold_rust_values(input: &[u8]) -> Result<(), Violation> {
    let Some(held) = recognise_document(input) else {
        return Ok(());
    };
    let extent = Extent::of(input, Reads::Document);
    if WITHIN.iter().any(|&(it, most)| extent.get(it) > most) {
        return Ok(());
    }
    for oracle in
        RustOracle::all().filter(|it| !it.info.reads.is_typed() && it.info.reads != Reads::Other)
    {
        let info = &oracle.info;
        let is_known = |law| match (law, &*info.name) {
            (Law::Rounding, _) => info.decoder == "serde_json",
            (Law::Rejection, _) if !extent.questions.is_empty() => true,
            (Law::Misread | Law::Rejection, "serde_json/value" | "json5/value") => {
                held.has_reserved_name
            }
            _ => false,
        };
        if !info.reads.covers(input) {
            continue;
        }
        let answer = oracle.read(input);
        let found = deviations(info, input, true, &answer);
        let found = found.map_err(|it| Violation::by(info, Law::Adapter, &it.0))?;
        if let Some(it) = found.iter().find(|it| !is_known(it.law)) {
            return Err(Violation::by(
                info,
                it.law,
                &describe(input, &answer, it, None),
            ));
        }
    }
    Ok(())
}
