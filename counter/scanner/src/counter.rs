//! The incremental counter.

use crate::arch::InstructionSet;
use crate::{Backend, Hazard, Limits, Refusal, chunks, scalar};

/// What has been counted so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tally {
    /// The values.
    pub values: u64,
    /// The bytes that they were counted in.
    pub bytes: u64,
    /// The first hazard, after which every byte counted as a value.
    pub hazard: Option<Hazard>,
}

impl Tally {
    /// For jsontally's guards, which add up several counters.
    #[doc(hidden)]
    #[must_use]
    pub const fn new(values: u64, bytes: u64, hazard: Option<Hazard>) -> Self {
        Self {
            values,
            bytes,
            hazard,
        }
    }
}

/// Where the scanner stands before a hazard. For jsontally's guards, and no part of the API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The open arrays and objects. It is followed only if there is a limit on it.
    pub depth: u64,
    /// Whether a string is open.
    pub in_string: bool,
    /// Whether a backslash escapes the next byte.
    pub is_escaped: bool,
}

/// Counts one body that arrives in chunks. It never allocates and never looks ahead, so there is
/// nothing to finish: the tally is right after every chunk.
///
/// ```
/// # use jsontally_scanner::{Counter, Limits};
/// let mut counter = Counter::new(Limits::DEFAULT);
/// counter.feed(b"[tr")?;
/// counter.feed(b"ue, 12")?;
/// assert_eq!(counter.tally().values, 3);
/// # Ok::<(), jsontally_scanner::Refusal>(())
/// ```
#[derive(Clone, Debug)]
pub struct Counter {
    limits: Limits,
    tally: Tally,
    verdict: Result<(), Refusal>,
    scanner: Scanner,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a counter never allocates")]
enum Scanner {
    Scalar(scalar::Scanner),
    Block(chunks::Scanner),
}

impl Counter {
    /// A counter on the best back end of this machine.
    #[must_use]
    #[inline]
    pub fn new(limits: Limits) -> Self {
        let scanner = chunks::Scanner::new(InstructionSet::best());
        Self::on(limits, Scanner::Block(scanner))
    }

    /// A counter on `backend`, or `None` if this machine cannot run it.
    #[must_use]
    pub fn with_backend(limits: Limits, backend: Backend) -> Option<Self> {
        let scanner = match backend {
            Backend::Scalar => Scanner::Scalar(scalar::Scanner::START),
            _ => Scanner::Block(chunks::Scanner::new(InstructionSet::new(backend)?)),
        };
        Some(Self::on(limits, scanner))
    }

    #[inline]
    fn on(limits: Limits, scanner: Scanner) -> Self {
        Self {
            limits,
            tally: Tally::default(),
            verdict: Ok(()),
            scanner,
        }
    }

    /// Counts the next chunk.
    ///
    /// # Errors
    ///
    /// Refuses at the first byte that passes a limit. Every later call gives the same refusal.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        if self.verdict.is_ok() {
            let Self { limits, tally, .. } = self;
            let bytes = limits.within_reach(tally.bytes, chunk);
            let scanned = match &mut self.scanner {
                Scanner::Scalar(scanner) => scanner.scan(bytes, limits, tally),
                Scanner::Block(scanner) => scanner.scan(bytes, limits, tally),
            };
            self.verdict = limits.verdict(scanned, *tally);
        }
        self.verdict
    }

    /// The count so far; after a refusal, up to and including the byte that passed the limit.
    #[must_use]
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The position after the last whole word, and the bytes since. The scalar back end has none.
    #[doc(hidden)]
    #[must_use]
    pub fn position(&self) -> Option<(Position, &[u8])> {
        match &self.scanner {
            Scanner::Scalar(_) => None,
            Scanner::Block(scanner) => Some(scanner.position()),
        }
    }

    /// The back end that this counter runs on.
    #[must_use]
    pub fn backend(&self) -> Backend {
        match &self.scanner {
            Scanner::Scalar(_) => Backend::Scalar,
            Scanner::Block(scanner) => scanner.backend(),
        }
    }
}

impl Limits {
    /// Counts a whole body.
    ///
    /// # Errors
    ///
    /// Refuses at the first byte that passes a limit.
    pub fn check(&self, bytes: &[u8]) -> Result<Tally, Refusal> {
        let mut tally = Tally::default();
        let scanned = chunks::scan_once(self.within_reach(0, bytes), self, &mut tally);
        self.verdict(scanned, tally).map(|()| tally)
    }
}
