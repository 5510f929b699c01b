//! Prints what one back end makes of many inputs, so that two machines can be compared by line.

#[cfg(target_arch = "wasm32")]
mod wasm;

use std::fmt::Write;

use jsontally::{Backend, Counter, Dialect, Limits, Refusal, Tally};

/// Answers each line of hex with a line of results, after a first line that names the back end.
/// Any `backend` but an available one's name means the best.
pub fn answer(backend: &str, inputs: &str) -> String {
    let is_wanted = |it: &Backend| it.name() == backend && it.is_available();
    let backend = Backend::ALL
        .iter()
        .copied()
        .find(is_wanted)
        .unwrap_or(Backend::best());
    let mut answers = format!("{backend}\n");
    for (index, line) in inputs.lines().enumerate() {
        let input = hex::decode(line).expect("a line of hex");
        let tight = Limits::NONE
            .with_max_values(index as u64 % 300)
            .with_max_depth(index as u64 % 7 * 3)
            .with_max_bytes(index as u64 % 3000);
        for &dialect in Dialect::ALL {
            for limits in [Limits::NONE, tight].map(|limits| limits.with_dialect(dialect)) {
                for chunk in [usize::MAX, 1 + index % 193] {
                    describe(&mut answers, in_chunks(backend, limits, &input, chunk));
                }
            }
        }
        answers += &format!("{}\n", jsontally::count(&input));
    }
    answers
}

fn in_chunks(
    backend: Backend,
    limits: Limits,
    input: &[u8],
    chunk: usize,
) -> Result<Tally, Refusal> {
    let mut counter = Counter::with_backend(limits, backend).expect("an available back end");
    input
        .chunks(chunk)
        .try_for_each(|chunk| counter.feed(chunk))?;
    Ok(counter.tally())
}

fn describe(answers: &mut String, result: Result<Tally, Refusal>) {
    let Tally {
        values,
        bytes,
        hazard,
        ..
    } = result.unwrap_or_else(|refusal| refusal.tally());
    let hazard = hazard.map(|hazard| (hazard.kind, hazard.offset));
    let limit = result.err().map(|refusal| refusal.limit());
    write!(answers, "{values} {bytes} {hazard:?} {limit:?}; ").expect("a string takes any text");
}
