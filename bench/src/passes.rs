//! The passes that are timed: the counter's, and the fastest of each peer.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use jsontally::{Backend, Counter, Dialect, Limits, Rule, Rules};
use serde::de::IgnoredAny;

use crate::shapes::Input;

/// Hazards are always on. These limits are all checked, and only the depth could be reached.
const LIMITS: Limits = NO_TOKEN_LIMITS
    .with_max_string_bytes(1 << 40)
    .with_max_number_bytes(1 << 40);

const NO_TOKEN_LIMITS: Limits = Limits::DEFAULT
    .with_max_values(1 << 40)
    .with_max_bytes(1 << 40);

/// Limits under the width of a word, which take more work to check.
const LOW_TOKEN_LIMITS: Limits = LIMITS.with_max_string_bytes(500).with_max_number_bytes(32);

/// Runs a number of times and returns how long that took, or `None` if it rejects the input.
type Run = Box<dyn FnMut(&Input, u64) -> Option<Duration>>;

pub struct Pass {
    pub name: String,
    /// `backend`, `variant`, `peer` or `reference`.
    pub role: &'static str,
    pub run: Run,
}

fn pass(name: &str, role: &'static str, accepts: impl Fn(&Input) -> bool + 'static) -> Pass {
    let run = Box::new(move |input: &Input, times| {
        let start = Instant::now();
        (0..times)
            .all(|_| accepts(black_box(input)))
            .then(|| start.elapsed())
    });
    let name = name.to_owned();
    Pass { name, role, run }
}

fn is_right(input: &Input, values: u64) -> bool {
    assert_eq!(values, input.values, "the count of {}", input.name);
    true
}

fn in_chunks(backend: Backend, chunk: usize, input: &Input) -> bool {
    let mut counter = Counter::with_backend(LIMITS, backend).expect("an available back end");
    let fed = input
        .bytes
        .chunks(chunk)
        .try_for_each(|chunk| counter.feed(chunk));
    fed.is_ok() && is_right(input, counter.tally().values)
}

/// The best back end, as a caller with a whole body uses it.
pub fn one_call() -> Pass {
    whole(Backend::best().name(), "backend", LIMITS)
}

fn whole(name: &str, role: &'static str, limits: Limits) -> Pass {
    pass(name, role, move |input| {
        let tally = limits.check(&input.bytes);
        tally.is_ok_and(|tally| is_right(input, tally.values))
    })
}

pub fn serde_json_skip() -> Pass {
    pass("serde_json skip", "peer", |input| {
        serde_json::from_slice::<IgnoredAny>(&input.bytes).is_ok()
    })
}

/// Ours, then the peer's, then a decoder's pass that checks no name.
pub fn of_rules() -> Vec<Pass> {
    // Criterion sizes its samples by the time of the whole call, so the rules are chosen only once.
    let mut chosen = HashMap::new();
    let run = Box::new(move |input: &Input, times| {
        let rules: &Rules = chosen.entry(input.name.clone()).or_insert_with(|| {
            let passes = |rule: &&Rule| Rules::NONE.with(**rule).check(&input.bytes).is_ok();
            let kept = Rule::ALL.iter().filter(passes).copied();
            kept.fold(Rules::NONE, Rules::with)
        });
        let start = Instant::now();
        (0..times)
            .all(|_| rules.check(black_box(&input.bytes)).is_ok())
            .then(|| start.elapsed())
    });
    let (name, role) = ("rules".to_owned(), "variant");
    let peer = pass("json-threat-protection", "peer", |input| {
        let validator = json_threat_protection::from_slice(&input.bytes).with_max_depth(128);
        (validator.disallow_duplicate_object_entry_name().validate()).is_ok()
    });
    vec![Pass { name, role, run }, peer, serde_json_skip()]
}

pub fn all() -> Vec<Pass> {
    let best = Backend::best();
    let mut passes = vec![one_call()];
    for &backend in Backend::ALL.iter().rev() {
        if backend.is_available() && backend != best {
            passes.push(pass(backend.name(), "backend", move |input| {
                in_chunks(backend, usize::MAX, input)
            }));
        }
    }
    passes.extend([
        pass("4 KiB chunks", "variant", move |input| {
            in_chunks(best, 4096, input)
        }),
        whole("no token limits", "variant", NO_TOKEN_LIMITS),
        whole("low token limits", "variant", LOW_TOKEN_LIMITS),
        pass("lenient", "variant", |input| {
            let tally = LIMITS.with_dialect(Dialect::Lenient).check(&input.bytes);
            tally.is_ok_and(|tally| tally.hazard.is_none() && is_right(input, tally.values))
        }),
        serde_json_skip(),
        pass("serde_json tree", "peer", |input| {
            black_box(serde_json::from_slice::<serde_json::Value>(&input.bytes)).is_ok()
        }),
        pass("sonic-rs skip", "peer", |input| {
            sonic_rs::from_slice::<IgnoredAny>(&input.bytes).is_ok()
        }),
        pass("sonic-rs tree", "peer", |input| {
            black_box(sonic_rs::from_slice::<sonic_rs::Value>(&input.bytes)).is_ok()
        }),
        simd_json_tape(),
        pass("json-threat-protection", "peer", |input| {
            let validator = json_threat_protection::from_slice(&input.bytes);
            validator.with_max_depth(128).validate().is_ok()
        }),
        pass("memchr count", "reference", |input| {
            black_box(memchr::memchr_iter(b',', &input.bytes).count());
            true
        }),
    ]);
    #[cfg(simdjson)]
    for (name, kernel) in [
        ("stage 1, avx2", c"haswell"),
        ("stage 1, avx512", c"icelake"),
    ] {
        if let Some(accepts) = crate::stage1::kernel(kernel) {
            passes.push(pass(name, "reference", move |input| accepts(&input.bytes)));
        }
    }
    passes
}

/// simd-json writes to its input. The copy that this needs is left out of its time.
fn simd_json_tape() -> Pass {
    let (mut buffers, mut kept) = (simd_json::Buffers::default(), Some(simd_json::Tape::null()));
    let mut copy = Vec::new();
    let run = Box::new(move |input: &Input, times| {
        let mut once = |_| {
            copy.clone_from(&input.bytes);
            let mut tape = kept.take()?.reset();
            let start = Instant::now();
            let filled = simd_json::fill_tape(&mut copy, &mut buffers, &mut tape);
            let elapsed = start.elapsed();
            kept = Some(tape.reset());
            filled.ok().map(|()| elapsed)
        };
        (0..times).map(&mut once).sum()
    });
    let (name, role) = ("simd-json tape".to_owned(), "peer");
    Pass { name, role, run }
}
