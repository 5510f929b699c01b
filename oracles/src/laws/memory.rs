//! The law `memory`.

use jsontally_scanner::{Decoder, Dialect};

use crate::{Law, Meter, OracleInfo, RustOracle, Violation};

/// Holds `oracle`, which took `heap` for `input`, to its decoder's published bound.
///
/// What counts is the costliest call. That takes a thread to measure, so it is measured only where
/// it could pass the bound.
pub(crate) fn memory(
    counts: &[(Dialect, u64)],
    oracle: &OracleInfo,
    input: &[u8],
    heap: u64,
) -> Result<(), Violation> {
    let Some(decoder) = Decoder::ALL.iter().find(|it| it.name() == oracle.decoder) else {
        return Ok(());
    };
    let counted = counts.iter().find(|(it, _)| *it == decoder.dialect());
    let (dialect, count) = *counted.expect("jsontally counts in every dialect");
    let (name, bytes) = (&oracle.name, input.len() as u64);
    let line = decoder.heap_bound().at(count, bytes);
    let costliest = || Some(Meter::new()?.costliest_call(RustOracle::named(name)?, input));
    let peak = match Meter::most_from_earlier_calls(&oracle.decoder, input) {
        more @ 1.. if heap + more > line => costliest().unwrap_or(heap),
        _ => heap,
    };
    if peak <= line {
        return Ok(());
    }
    let detail = format!(
        "{name} took {peak} bytes of heap; its line for {count} values in {bytes} bytes is {line}"
    );
    Err(Violation {
        oracle: Some(name.clone()),
        ..Violation::new(Law::Memory, dialect, count, detail)
    })
}
