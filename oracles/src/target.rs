//! The body of each fuzz target. It knows no fuzzer, so a saved artifact replays anywhere.

use std::cell::RefCell;

use arbitrary::Unstructured;
use jsontally::Dialect;

use crate::generate::{self, Draw, before_large_array};
use crate::{Claim, Harness, Violation, laws, rust_oracles};

/// A fuzz target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Raw bytes, alone and around a large array, against every Rust oracle.
    Decoders,
    /// Generated documents, valid and damaged, against every law.
    Documents,
    /// Raw bytes and generated runs across word edges, on every back end, split and limit.
    Backends,
    /// Raw bytes in the lenient dialect, against the decoders that need it and on every back end.
    Lenient,
}

thread_local! {
    static EVERY_ORACLE: RefCell<Harness> = Harness::new(rust_oracles()).into();
    static LENIENT_ORACLES: RefCell<Harness> = {
        let mut oracles = rust_oracles();
        oracles.retain(|oracle| !oracle.info().is_bounded_by(Dialect::Strict));
        Harness::new(oracles).into()
    };
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[
        Self::Decoders,
        Self::Documents,
        Self::Backends,
        Self::Lenient,
    ];

    /// Its name in `fuzz/Cargo.toml`.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Decoders => "decoders",
            Self::Documents => "documents",
            Self::Backends => "backends",
            Self::Lenient => "lenient",
        }
    }

    /// The inputs that this target makes of a fuzzer's `artifact`.
    #[must_use]
    pub fn inputs(self, artifact: &[u8]) -> Vec<Vec<u8>> {
        let source = &mut Unstructured::new(artifact);
        let raw = artifact.to_vec();
        match self {
            Self::Decoders => vec![
                raw,
                before_large_array(artifact),
                before_large_array(&[b"{\"x\":", artifact, b",\"v\":"].concat()),
                [b"{", artifact, b"\"", &before_large_array(b""), b"\"}"].concat(),
            ],
            Self::Documents => vec![generate::mixed(source)],
            Self::Backends => vec![
                raw,
                across_widest_edge(artifact),
                generate::across_edges(source),
            ],
            Self::Lenient => vec![
                raw,
                before_large_array(&[b"[", artifact, b","].concat()),
                across_widest_edge(artifact),
            ],
        }
    }

    /// Holds each of [`Target::inputs`] to this target's laws.
    ///
    /// # Errors
    ///
    /// The first input that breaks a law, and how.
    pub fn check(self, artifact: &[u8]) -> Result<(), (Vec<u8>, Violation)> {
        let mut inputs = self.inputs(artifact).into_iter();
        inputs.try_for_each(|input| self.check_input(&input).map_err(|broken| (input, broken)))
    }

    /// What a fuzzer calls.
    ///
    /// # Panics
    ///
    /// When a law is broken.
    pub fn run(self, artifact: &[u8]) {
        if let Err((input, violation)) = self.check(artifact) {
            panic!("{violation}\ninput: {}", input.escape_ascii());
        }
    }

    fn check_input(self, input: &[u8]) -> Result<(), Violation> {
        let sound = |harness: &mut Harness| {
            let verdict = harness.judge_soundness(input, Claim::Ours);
            verdict.violations.into_iter().next().map_or(Ok(()), Err)
        };
        match self {
            Self::Decoders => {
                EVERY_ORACLE.with_borrow_mut(sound)?;
                let tally = laws::tally(input, Dialect::Strict);
                laws::exact(input, Dialect::Strict, tally.values)?;
                laws::rule(input, Dialect::Strict, tally)
            }
            Self::Documents => {
                EVERY_ORACLE.with_borrow_mut(sound)?;
                let mut dialects = Dialect::ALL.iter();
                dialects.try_for_each(|&dialect| laws::without_oracles(input, dialect))
            }
            Self::Backends => laws::without_oracles(input, Dialect::Strict),
            Self::Lenient => {
                LENIENT_ORACLES.with_borrow_mut(sound)?;
                laws::without_oracles(input, Dialect::Lenient)
            }
        }
    }
}

/// `artifact` in whitespace, across offset 512: an edge of every back end's word. Its last byte
/// says where, so that a fuzzer can move it.
fn across_widest_edge(artifact: &[u8]) -> Vec<u8> {
    let (bytes, place) = artifact.split_at(artifact.len().saturating_sub(1));
    let before_edge = Unstructured::new(place).below(bytes.len().min(255) + 1);
    let mut input = vec![b' '; 512 - before_edge];
    input.extend(bytes);
    input.resize(input.len().next_multiple_of(512), b' ');
    input
}
