//! Runs one back end on many inputs, on whatever machine this was built for.

mod edges;
mod scan;
#[cfg(target_arch = "wasm32")]
mod wasm;

use std::fmt::Write;

use jsontally_scanner::{Backend, Dialect, Limits};

use crate::scan::{Answer, in_chunks};

/// Does the job `answer` or `edges`, after a first line that names the back end. Any `backend` but an
/// available one's name means the best.
pub fn run(job: &str, backend: &str, inputs: &str) -> String {
    let is_wanted = |it: &Backend| it.name() == backend && it.is_available();
    let chosen = Backend::ALL.iter().copied().find(is_wanted);
    let chosen = chosen.unwrap_or(Backend::best());
    let results = match job {
        "answer" => answer(chosen, inputs),
        // What another back end makes of the edges is of no use.
        "edges" if chosen.name() != backend => String::new(),
        "edges" => edges::compare(chosen, inputs),
        _ => panic!("there is no job {job:?}"),
    };
    format!("{chosen}\n{results}")
}

/// Answers each line of hex with a line of results, so that two machines can be compared by line.
fn answer(backend: Backend, inputs: &str) -> String {
    let mut answers = String::new();
    for (index, line) in inputs.lines().enumerate() {
        let input = hex::decode(line).expect("a line of hex");
        let tight = Limits::NONE
            .with_max_values(index as u64 % 300)
            .with_max_depth(index as u64 % 7 * 3)
            .with_max_bytes(index as u64 % 3000);
        let short_tokens = Limits::NONE
            .with_max_string_bytes(index as u64 % 23 * (index as u64 % 31))
            .with_max_number_bytes(index as u64 % 11 * (index as u64 % 13));
        for &dialect in Dialect::ALL {
            for limits in
                [Limits::NONE, tight, short_tokens].map(|limits| limits.with_dialect(dialect))
            {
                for chunk in [usize::MAX, 1 + index % 193] {
                    describe(
                        &mut answers,
                        in_chunks(backend, limits, input.chunks(chunk)),
                    );
                }
            }
        }
        answers += &format!("{}\n", jsontally_scanner::count(&input));
    }
    answers
}

fn describe(answers: &mut String, answer: Answer) {
    let Answer {
        values,
        bytes,
        hazard,
        refused,
    } = answer;
    write!(answers, "{values} {bytes} {hazard:?} {refused:?}; ").expect("a string takes any text");
}
