//! The body of each fuzz target. It knows no fuzzer, so a saved artifact replays anywhere.
//!
//! A target makes a few inputs of an artifact and has a list of experiments for each. A fuzzer's
//! execution runs one experiment on one input, and a replay runs them all.

use std::cell::LazyCell;
use std::sync::LazyLock;

use jsontally_scanner::Dialect;

use super::generate::recipes::{self, Recipe};
use crate::laws::{self, Counting, Extent, Scanner, WITHOUT_ORACLES};
use crate::{Law, RustOracle, Violation};

/// A fuzz target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Raw bytes, alone and around a large array, against every Rust oracle.
    Decoders,
    /// Generated documents, valid and damaged, against every law.
    Documents,
    /// Raw bytes and generated runs across word edges, on every back end, split and limit.
    Backends,
    /// Raw bytes in the lenient dialect, against the decoders that need it and on every back end.
    Lenient,
    /// Raw bytes, alone and repeated, against each decoder's published heap bound. It needs a
    /// [`Meter`](crate::Meter), and panics without one.
    Memory,
    /// Pairs of tokens and near misses of the reserved member name across word edges, and deep nests.
    Edges,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[
        Self::Decoders,
        Self::Documents,
        Self::Backends,
        Self::Lenient,
        Self::Memory,
        Self::Edges,
    ];

    /// Its name in `fuzz/Cargo.toml`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Decoders => "decoders",
            Self::Documents => "documents",
            Self::Backends => "backends",
            Self::Lenient => "lenient",
            Self::Memory => "memory",
            Self::Edges => "edges",
        }
    }

    /// The inputs that this target makes of a fuzzer's `artifact`.
    pub fn inputs(self, artifact: &[u8]) -> Vec<Vec<u8>> {
        self.recipes().iter().map(|make| make(artifact)).collect()
    }

    /// Every experiment on each of [`Target::inputs`], for a fuzzer that replays its corpus. It
    /// panics when a law is broken.
    #[inline(always)]
    pub fn run(self, artifact: &[u8]) {
        self.run_to(&mut Extent::Every, artifact);
    }

    /// One of those, for a fuzzer that searches. The artifact chooses the input, and the oracle or
    /// else the law with its back end, split and limits.
    #[inline(always)]
    pub fn run_one(self, artifact: &[u8]) {
        self.run_to(&mut Extent::one_for(artifact), artifact);
    }

    /// The path to here is inlined, so that a target without oracles links no decoder. A fuzzer
    /// clears and reads a counter for each edge of its program in every execution.
    #[inline(always)]
    fn run_to(self, extent: &mut Extent, artifact: &[u8]) {
        for make in extent.of(self.recipes()) {
            let input = make(artifact);
            if let Err(violation) = self.judge(&Scanner, &input, extent) {
                panic!("{violation}\ninput: {}", input.escape_ascii());
            }
        }
    }

    /// Each oracle is one experiment, and so is each law in each dialect.
    #[inline(always)]
    pub(crate) fn judge(
        self,
        counting: &dyn Counting,
        input: &[u8],
        extent: &mut Extent,
    ) -> Result<(), Violation> {
        const STRICT: &[Dialect] = &[Dialect::Strict];
        let (oracles, own, dialects): (&[&RustOracle], &[Law], &[Dialect]) = match self {
            Self::Decoders => (&EVERY_ORACLE, &[Law::Exact, Law::Rule], STRICT),
            Self::Documents => (&EVERY_ORACLE, &WITHOUT_ORACLES, Dialect::ALL),
            Self::Backends => (&[], &WITHOUT_ORACLES, STRICT),
            Self::Lenient => (&LENIENT_ORACLES, &WITHOUT_ORACLES, &[Dialect::Lenient]),
            Self::Memory => (&EVERY_ORACLE, &[], &[]),
            Self::Edges => (&[], &WITHOUT_ORACLES, Dialect::ALL),
        };
        assert!(self != Self::Memory || crate::Meter::new().is_some());
        let count = |it| (it, laws::tally_by(counting, input, it).values);
        let counts = LazyCell::new(|| [Dialect::Strict, Dialect::Lenient].map(count));
        for number in extent.among(oracles.len() + own.len() * dialects.len()) {
            if let Some(number) = number.checked_sub(oracles.len()) {
                let (dialect, law) = (dialects[number / own.len()], own[number % own.len()]);
                laws::judge(counting, law, input, dialect, extent)?;
                continue;
            }
            let (oracle, answer) = (&oracles[number].info, oracles[number].decode(input));
            // No count is below zero, so there is nothing to scan for.
            if answer.outcome.built() > Some(0) {
                laws::sound(&*counts, oracle, &answer.outcome)?;
            }
            (answer.heap).map_or(Ok(()), |it| laws::memory(&*counts, oracle, input, it))?;
        }
        Ok(())
    }

    const fn recipes(self) -> &'static [Recipe] {
        match self {
            Self::Decoders => recipes::DECODERS,
            Self::Documents => recipes::DOCUMENTS,
            Self::Backends => recipes::BACKENDS,
            Self::Lenient => recipes::LENIENT,
            Self::Memory => recipes::MEMORY,
            Self::Edges => recipes::EDGES,
        }
    }
}

static EVERY_ORACLE: LazyLock<Vec<&RustOracle>> =
    LazyLock::new(|| RustOracle::counting().collect());

static LENIENT_ORACLES: LazyLock<Vec<&RustOracle>> = LazyLock::new(|| {
    let needs_it = |it: &&RustOracle| it.info.dialect == Dialect::Lenient;
    RustOracle::counting().filter(needs_it).collect()
});
