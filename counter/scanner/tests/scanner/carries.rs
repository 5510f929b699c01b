//! Runs that are longer than a lane or a word, and chunks that end inside one.

use jsontally_scanner::{Backend, Limits};

use crate::{backends, scan};

/// Lengths on both sides of every edge.
fn lengths() -> impl Iterator<Item = usize> {
    [2, 64, 128, 256, 512, 1024, 1536]
        .into_iter()
        .flat_map(|edge| edge - 2..edge + 3)
}

#[track_caller]
fn assert_runs(case: impl Fn(usize) -> (String, usize)) {
    for (input, values) in lengths().map(case) {
        for backend in backends() {
            for chunk in [usize::MAX, 1, 63, 65, 577] {
                let seen = scan(backend, Limits::NONE, input.as_bytes().chunks(chunk));
                let context = format_args!("{backend} in chunks of {chunk} on {input}");
                assert_eq!(
                    (seen.values, seen.hazard),
                    (values as u64, None),
                    "{context}"
                );
            }
        }
    }
}

#[test]
fn a_string_stays_open() {
    assert_runs(|n| (format!(r#"["{}",0]"#, "[".repeat(n)), 3));
}

#[test]
fn backslashes_pair_up() {
    assert_runs(|n| (format!(r#"["{}",0,0]"#, r"\".repeat(n)), [4, 2][n % 2]));
    assert_runs(|n| (format!(r#"[ "{}",0,0]"#, r"\".repeat(n)), [4, 2][n % 2]));
}

#[test]
fn whitespace_keeps_a_member_together() {
    assert_runs(|n| (format!(r#"{{"a"{0}:{0}0}}"#, " ".repeat(n)), 2));
}

#[test]
fn a_long_string_after_a_colon_is_no_name() {
    assert_runs(|n| (format!(r#":{}"{}":0"#, " ".repeat(n), "a".repeat(n)), 2));
}

#[test]
fn every_leading_zero_is_a_number() {
    assert_runs(|n| (format!("[{}10]", "0".repeat(n)), n + 2));
    assert_runs(|n| (format!("[1{0}.0{0}e0{0}]", "0".repeat(n)), 2));
}

#[test]
fn nan_and_infinity_run_together() {
    assert_runs(|n| ("NaNInfinity-Infinity".repeat(n), 3 * n));
}

/// The step for them is skipped in between, and must leave nothing behind for its next turn.
#[test]
fn nan_and_infinity_far_apart() {
    assert_runs(|n| (format!("{0}Na{0} N{0}-{0} I{0} n", " ".repeat(n)), 5));
}

#[test]
fn the_last_bytes_of_a_chunk_count() {
    assert_runs(|n| ("n".repeat(n), n));
}

#[test]
fn the_best_back_end_is_the_last_that_can_run() {
    let best = Backend::best();
    assert_eq!(backends().last(), Some(best));
    assert_eq!(
        jsontally_scanner::Counter::new(Limits::NONE).backend(),
        best
    );
    for &backend in Backend::ALL {
        let counter = jsontally_scanner::Counter::with_backend(Limits::NONE, backend);
        let expected = backend.is_available().then_some(backend);
        assert_eq!(counter.map(|counter| counter.backend()), expected);
        if expected.is_none() {
            eprintln!("SKIP {backend}: this machine cannot run it");
        }
    }
    assert!(Backend::Scalar.is_available() && Backend::Portable.is_available());
    assert!(!(Backend::Avx2.is_available() && Backend::Neon.is_available()));
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    if cfg!(avx512_model) {
        assert_eq!(best, Backend::Avx512);
    } else {
        assert!(Backend::Avx2.is_available() || !is_x86_feature_detected!("avx2"));
    }
}
