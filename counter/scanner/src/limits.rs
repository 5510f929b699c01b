//! What a body may hold.

use core::fmt;

use crate::{Limit, Refusal, Tally};

/// Which decoders the count has to bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Decoders that read only JSON, or also `NaN`, `Infinity` and `-Infinity`.
    #[default]
    Strict,
    /// Also decoders that accept more, such as comments or bare words. It validates as it counts.
    Lenient,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[Self::Strict, Self::Lenient];

    /// The name used on command lines and in reports.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Lenient => "lenient",
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The most values, levels and bytes to accept, the longest string and number, and the dialect to
/// count in.
///
/// A limit of 0 means zero. For no limit, start from [`Limits::NONE`] or pass [`Limits::UNLIMITED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    values: u64,
    depth: u64,
    bytes: u64,
    string: u64,
    number: u64,
    dialect: Dialect,
}

impl Limits {
    /// The value of a limit that nothing passes.
    pub const UNLIMITED: u64 = u64::MAX;

    /// Counts and never refuses.
    pub const NONE: Self = Self {
        values: Self::UNLIMITED,
        depth: Self::UNLIMITED,
        bytes: Self::UNLIMITED,
        string: Self::UNLIMITED,
        number: Self::UNLIMITED,
        dialect: Dialect::Strict,
    };

    /// For all that one call reads: 80,000 values, depth 128 and 1 MiB. Strings and numbers may
    /// have any length.
    pub const DEFAULT: Self = Self::NONE
        .with_max_values(80_000)
        .with_max_depth(128)
        .with_max_bytes(1 << 20);

    /// For a call's arguments: [`Limits::DEFAULT`] with 1,000 values.
    pub const ARGUMENTS: Self = Self::DEFAULT.with_max_values(1_000);

    /// Accepts at most this many values.
    #[must_use]
    pub const fn with_max_values(self, values: u64) -> Self {
        Self { values, ..self }
    }

    /// Accepts at most this many nested arrays and objects.
    #[must_use]
    pub const fn with_max_depth(self, depth: u64) -> Self {
        Self { depth, ..self }
    }

    /// Accepts at most this many bytes.
    #[must_use]
    pub const fn with_max_bytes(self, bytes: u64) -> Self {
        Self { bytes, ..self }
    }

    /// Accepts strings, member names among them, of at most this many bytes as written between the
    /// quotes.
    ///
    /// Past a [`Hazard`](crate::Hazard) any byte may belong to a string, so all of them count, on
    /// top of the string that the hazard is in.
    #[must_use]
    pub const fn with_max_string_bytes(self, string: u64) -> Self {
        Self { string, ..self }
    }

    /// Accepts numbers of at most this many bytes, with sign, point and exponent.
    ///
    /// Past a [`Hazard`](crate::Hazard) any byte may belong to a number, so all of them count, on
    /// top of the number that the hazard is in.
    #[must_use]
    pub const fn with_max_number_bytes(self, number: u64) -> Self {
        Self { number, ..self }
    }

    /// Counts in this dialect.
    #[must_use]
    pub const fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// The most values accepted.
    #[must_use]
    pub const fn max_values(&self) -> u64 {
        self.values
    }

    /// The deepest nesting accepted.
    #[must_use]
    pub const fn max_depth(&self) -> u64 {
        self.depth
    }

    /// The most bytes accepted.
    #[must_use]
    pub const fn max_bytes(&self) -> u64 {
        self.bytes
    }

    /// The longest string accepted.
    #[must_use]
    pub const fn max_string_bytes(&self) -> u64 {
        self.string
    }

    /// The longest number accepted.
    #[must_use]
    pub const fn max_number_bytes(&self) -> u64 {
        self.number
    }

    /// The dialect to count in.
    #[must_use]
    pub const fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The part of `chunk` to scan after `scanned` bytes. It includes the first byte past the byte
    /// limit, which may pass another limit as well.
    #[inline]
    pub(crate) fn within_reach<'a>(&self, scanned: u64, chunk: &'a [u8]) -> &'a [u8] {
        let room = usize::try_from(self.bytes - scanned).ok();
        room.and_then(|room| chunk.get(..=room)).unwrap_or(chunk)
    }

    /// Adds the byte limit to what a scanner found.
    #[inline]
    pub(crate) fn verdict(&self, scanned: Result<(), Limit>, tally: Tally) -> Result<(), Refusal> {
        let (limit, max) = match scanned {
            Ok(()) if tally.bytes <= self.bytes => return Ok(()),
            Ok(()) | Err(Limit::Bytes) => (Limit::Bytes, self.bytes),
            Err(Limit::Values) => (Limit::Values, self.values),
            Err(Limit::Depth) => (Limit::Depth, self.depth),
            Err(Limit::String) => (Limit::String, self.string),
            Err(Limit::Number) => (Limit::Number, self.number),
        };
        Err(Refusal { limit, max, tally })
    }

    #[inline]
    pub(crate) fn admit(&self, values: u64, depth: u64, lengths: Lengths) -> Result<(), Limit> {
        if values > self.values {
            Err(Limit::Values)
        } else if depth > self.depth {
            Err(Limit::Depth)
        } else if lengths.string > self.string {
            Err(Limit::String)
        } else if lengths.number > self.number {
            Err(Limit::Number)
        } else {
            Ok(())
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The bytes so far of the string and of the number that the last byte was in, or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Lengths {
    pub(crate) string: u64,
    pub(crate) number: u64,
}

impl Lengths {
    pub(crate) const ZERO: Self = Self {
        string: 0,
        number: 0,
    };

    /// After one more byte.
    pub(crate) fn step(&mut self, in_string: bool, in_number: bool) {
        self.string = if in_string { self.string + 1 } else { 0 };
        self.number = if in_number { self.number + 1 } else { 0 };
    }
}
