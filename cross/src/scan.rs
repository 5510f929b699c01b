//! One scan, with a result that can be compared and printed.

use jsontally_scanner::{Backend, Counter, HazardKind, Limit, Limits};

#[derive(Clone, Copy, PartialEq)]
pub struct Answer {
    pub values: u64,
    pub bytes: u64,
    pub hazard: Option<(HazardKind, u64)>,
    pub refused: Option<Limit>,
}

pub fn in_chunks<'a>(
    backend: Backend,
    limits: Limits,
    chunks: impl IntoIterator<Item = &'a [u8]>,
) -> Answer {
    let mut counter = Counter::with_backend(limits, backend).expect("an available back end");
    let result = chunks.into_iter().try_for_each(|chunk| counter.feed(chunk));
    let tally = result.map_or_else(|refusal| refusal.tally(), |()| counter.tally());
    Answer {
        values: tally.values,
        bytes: tally.bytes,
        hazard: tally.hazard.map(|hazard| (hazard.kind, hazard.offset)),
        refused: result.err().map(|refusal| refusal.limit()),
    }
}
