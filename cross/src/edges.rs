//! Runs each transition of the proof across every edge between lanes, words and chunks.

use jsontally_scanner::{Backend, Dialect, Limit, Limits};

use crate::scan::{Answer, in_chunks};

/// Every back end's word is a whole number of lanes, and divides the widest word.
const LANE: usize = 64;
const WIDEST_WORD: usize = 512;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Takes lines of an offset, a space and hex. Returns `agrees` and the number of scans, or `differs`
/// and, in hex, the first input on which `backend` and the scalar back end differ.
pub fn compare(backend: Backend, lines: &str) -> String {
    let scans = lines.lines().map(|line| {
        let (at, input) = line.split_once(' ').expect("an offset and a space");
        let input = hex::decode(input).expect("hex");
        at_every_edge(backend, input, at.parse().expect("an offset"))
    });
    match scans.sum::<Result<usize, _>>() {
        Ok(scans) => format!("agrees {scans}\n"),
        Err(input) => format!("differs {}\n", hex::encode(input)),
    }
}

/// Makes the byte at `at` the first of a chunk, and then of each lane of a word.
fn at_every_edge(backend: Backend, mut input: Vec<u8>, at: usize) -> Result<usize, Vec<u8>> {
    // Depth shows only in where its limit is passed, so brackets go on until then.
    let most_levels = input.iter().filter(|byte| b"[{\\".contains(byte)).count();
    input.resize(input.len() + most_levels + 1, b'[');
    let limits = Limits::NONE.with_max_depth(most_levels as u64);
    // A byte-order mark is one only at the front, so no spaces can go before it or inside it.
    let front = match input[0] == BYTE_ORDER_MARK[0] {
        true if at >= BYTE_ORDER_MARK.len() && input.starts_with(BYTE_ORDER_MARK) => {
            Some(BYTE_ORDER_MARK.len())
        }
        true => None,
        false => Some(0),
    };
    let in_each_dialect = Dialect::ALL.iter().map(|&it| limits.with_dialect(it));
    let mut scans = 0;
    for limits in in_each_dialect.chain([longest_tokens(&input[..at])]) {
        let expected = in_chunks(Backend::Scalar, limits, [&input[..]]);
        if in_chunks(backend, limits, [&input[..at], &input[at..]]) != expected {
            return Err(input);
        }
        scans += 1;
        let Some(front) = front else { continue };
        for edge in (LANE..=WIDEST_WORD).step_by(LANE) {
            let spaces = &[b' '; WIDEST_WORD][..edge.wrapping_sub(at) % WIDEST_WORD];
            let moved = [&input[..front], spaces, &input[front..]].concat();
            if in_chunks(backend, limits, [&moved[..]]) != later(expected, spaces.len() as u64) {
                return Err(moved);
            }
            scans += 1;
        }
    }
    Ok(scans)
}

/// The least limits on tokens that admit `front`, so that a byte which lengthens the longest is refused.
fn longest_tokens(front: &[u8]) -> Limits {
    let mut limits = Limits::NONE
        .with_max_string_bytes(0)
        .with_max_number_bytes(0);
    loop {
        limits = match in_chunks(Backend::Scalar, limits, [front]).refused {
            Some(Limit::String) => limits.with_max_string_bytes(limits.max_string_bytes() + 1),
            Some(Limit::Number) => limits.with_max_number_bytes(limits.max_number_bytes() + 1),
            _ => return limits,
        };
    }
}

fn later(answer: Answer, bytes: u64) -> Answer {
    Answer {
        bytes: answer.bytes + bytes,
        hazard: answer.hazard.map(|(kind, offset)| (kind, offset + bytes)),
        ..answer
    }
}
