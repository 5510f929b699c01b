//! The counting rule by example, and every back end against the byte-at-a-time one.

#[cfg(avx512_model)]
extern crate jsontally_avx512_model as jsontally_scanner;

mod agreement;
mod carries;
mod hazards;
mod lengths;
mod lenient;
mod limits;
mod rule;

use jsontally_scanner::{Backend, Counter, Hazard, HazardKind, Limit, Limits};

/// Everything that a caller can see of a scan.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Seen {
    values: u64,
    bytes: u64,
    hazard: Option<(HazardKind, u64)>,
    refused: Option<(Limit, u64)>,
}

fn backends() -> impl Iterator<Item = Backend> {
    Backend::ALL.iter().copied().filter(|b| b.is_available())
}

fn scan<'a>(backend: Backend, limits: Limits, chunks: impl IntoIterator<Item = &'a [u8]>) -> Seen {
    let chunks: Vec<_> = chunks.into_iter().collect();
    let mut counter = Counter::with_backend(limits, backend).unwrap();
    let refusal = chunks.iter().find_map(|chunk| counter.feed(chunk).err());
    let tally = counter.tally();
    if let [whole] = chunks[..]
        && backend == Backend::best()
    {
        assert_eq!(
            limits.check(whole),
            refusal.map_or(Ok(tally), Err),
            "in one call"
        );
    }
    assert!(refusal.is_none_or(|refusal| refusal.tally() == tally));
    Seen {
        values: tally.values,
        bytes: tally.bytes,
        hazard: tally
            .hazard
            .map(|Hazard { kind, offset, .. }| (kind, offset)),
        refused: refusal.map(|refusal| (refusal.limit(), refusal.max())),
    }
}

/// The result that all back ends give, for the input whole and a byte at a time.
#[track_caller]
fn seen(limits: Limits, input: impl AsRef<[u8]>) -> Seen {
    let input = input.as_ref();
    let expected = scan(Backend::Scalar, limits, [input]);
    for backend in backends() {
        let shown = input.escape_ascii();
        assert_eq!(
            scan(backend, limits, [input]),
            expected,
            "{backend} on {shown}"
        );
        let bytewise = scan(backend, limits, input.chunks(1));
        assert_eq!(bytewise, expected, "{backend} a byte at a time on {shown}");
    }
    expected
}

/// `input` behind enough spaces that each of its bytes in turn is the first of a lane, and of a
/// word of every width; spaces after it fill that word.
fn across_edges(input: &[u8]) -> impl Iterator<Item = (u64, Vec<u8>)> {
    let cuts = move |edge: usize| (0..=input.len().min(edge)).map(move |cut| edge - cut);
    [320, 512].into_iter().flat_map(cuts).map(move |indent| {
        let mut padded = [&vec![b' '; indent], input].concat();
        padded.resize(padded.len().next_multiple_of(512), b' ');
        (indent as u64, padded)
    })
}

/// Checks the count of an input with no hazard, wherever it lies.
#[track_caller]
fn assert_counts(cases: &[(&str, u64)]) {
    for &(input, values) in cases {
        let alone = seen(Limits::NONE, input);
        assert_eq!((alone.values, alone.hazard), (values, None), "{input}");
        for (indent, padded) in across_edges(input.as_bytes()) {
            for backend in backends() {
                let seen = scan(backend, Limits::NONE, [&padded[..]]);
                let context = format_args!("{backend} on {input} at {indent}");
                assert_eq!((seen.values, seen.hazard), (values, None), "{context}");
            }
        }
    }
}

/// Checks that the first hazard is `kind`, at the byte after the `^`, wherever the input lies.
#[track_caller]
fn assert_hazard(limits: Limits, kind: HazardKind, marked: impl AsRef<[u8]>) {
    let mut input = marked.as_ref().to_vec();
    let offset = input.iter().position(|&byte| byte == b'^').unwrap();
    input.remove(offset);
    let shown = input.escape_ascii();

    let before = seen(limits, &input[..offset]);
    assert_eq!(before.hazard, None, "{shown}");
    let expected = |indent: u64, len: usize| {
        let offset = offset as u64 + indent;
        (Some((kind, offset)), before.values + len as u64 - offset)
    };
    let alone = seen(limits, &input);
    assert_eq!(
        (alone.hazard, alone.values),
        expected(0, input.len()),
        "{shown}"
    );
    for (indent, padded) in across_edges(&input) {
        for backend in backends() {
            let seen = scan(backend, limits, [&padded[..]]);
            let expected = expected(indent, padded.len());
            assert_eq!(
                (seen.hazard, seen.values),
                expected,
                "{backend} on {shown} at {indent}"
            );
        }
    }
}
