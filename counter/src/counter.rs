//! The incremental counter.

use crate::arch::InstructionSet;
use crate::{Backend, Hazard, Limit, Limits, Refusal, block, scalar};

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

/// Counts one body that arrives in chunks. It never allocates and never looks ahead, so there is
/// nothing to finish: the tally is right after every chunk.
///
/// ```
/// use jsontally::{Counter, Limits};
///
/// let mut counter = Counter::new(Limits::DEFAULT);
/// counter.feed(b"[tr")?;
/// counter.feed(b"ue, 12")?;
/// assert_eq!(counter.tally().values, 3);
/// # Ok::<(), jsontally::Refusal>(())
/// ```
#[derive(Clone, Debug)]
pub struct Counter {
    limits: Limits,
    tally: Tally,
    passed: Option<Limit>,
    scanner: Scanner,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a counter never allocates")]
enum Scanner {
    Scalar(scalar::Scanner),
    Block(block::Scanner, InstructionSet),
}

impl Counter {
    /// A counter on the best back end of this machine.
    #[must_use]
    #[inline]
    pub fn new(limits: Limits) -> Self {
        let set = InstructionSet::best();
        Self::on(
            limits,
            Scanner::Block(block::Scanner::new(limits.dialect()), set),
        )
    }

    /// A counter on `backend`, or `None` if this machine cannot run it.
    #[must_use]
    pub fn with_backend(limits: Limits, backend: Backend) -> Option<Self> {
        let scanner = match backend {
            Backend::Scalar => Scanner::Scalar(scalar::Scanner::START),
            _ => Scanner::Block(
                block::Scanner::new(limits.dialect()),
                InstructionSet::new(backend)?,
            ),
        };
        Some(Self::on(limits, scanner))
    }

    #[inline]
    fn on(limits: Limits, scanner: Scanner) -> Self {
        Self {
            limits,
            tally: Tally::default(),
            passed: None,
            scanner,
        }
    }

    /// Counts the next chunk.
    ///
    /// # Errors
    ///
    /// Refuses at the first byte that passes a limit. Every later call gives the same refusal.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        if self.passed.is_none() {
            self.passed = self.scan(chunk).err();
        }
        let Some(limit) = self.passed else {
            return Ok(());
        };
        let max = match limit {
            Limit::Values => self.limits.max_values(),
            Limit::Depth => self.limits.max_depth(),
            Limit::Bytes => self.limits.max_bytes(),
        };
        let tally = self.tally;
        Err(Refusal { limit, max, tally })
    }

    fn scan(&mut self, chunk: &[u8]) -> Result<(), Limit> {
        // The first byte past the byte limit is scanned too: it may pass another limit as well.
        let room = self.limits.max_bytes() - self.tally.bytes;
        let within_reach = usize::try_from(room)
            .ok()
            .and_then(|room| chunk.get(..=room));
        let bytes = within_reach.unwrap_or(chunk);
        match &mut self.scanner {
            Scanner::Scalar(scanner) => scanner.scan(bytes, &self.limits, &mut self.tally)?,
            Scanner::Block(scanner, set) => {
                set.scan(scanner, bytes, &self.limits, &mut self.tally)?
            }
        }
        if self.tally.bytes > self.limits.max_bytes() {
            return Err(Limit::Bytes);
        }
        Ok(())
    }

    /// The count so far; after a refusal, up to and including the byte that passed the limit.
    #[must_use]
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The back end that this counter runs on.
    #[must_use]
    pub fn backend(&self) -> Backend {
        match self.scanner {
            Scanner::Scalar(_) => Backend::Scalar,
            Scanner::Block(_, set) => set.backend(),
        }
    }
}
