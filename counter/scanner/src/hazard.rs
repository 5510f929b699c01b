//! The byte sequences at which a known decoder and the scanner can part ways.

use core::fmt;

/// The member name after which `serde_json::Value` parses a string as JSON.
pub(crate) const RESERVED_NAME: &[u8; 30] = b"$serde_json::private::RawValue";

/// The levels that the lenient dialect can validate.
pub(crate) const STACK_LEVELS: usize = 1024;

/// The first place in an input after which the scanner stops trusting its own reading.
///
/// Starting there, the scanner assumes the most that a decoder could build: a value for each byte,
/// and a level for each `[`, `{` or backslash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Hazard {
    /// What was found.
    pub kind: HazardKind,
    /// The offset of the byte that completes it.
    pub offset: u64,
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, offset } = self;
        write!(f, "{kind} at offset {offset}: {}", kind.explanation())
    }
}

/// The kinds of [`Hazard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HazardKind {
    /// A `\u` escape with a quote or a backslash among its four bytes.
    BrokenEscape,
    /// A backslash outside a string.
    StrayBackslash,
    /// The member name `$serde_json::private::RawValue`, however escaped.
    ReservedName,
    /// A NUL anywhere.
    NulByte,
    /// Lenient only: the input stops being JSON documents with whitespace between them.
    NotJson,
    /// Lenient only: nesting past 1,024 levels.
    TooDeep,
}

impl HazardKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::BrokenEscape,
        Self::StrayBackslash,
        Self::ReservedName,
        Self::NulByte,
        Self::NotJson,
        Self::TooDeep,
    ];

    /// The name used in reports, such as `broken-escape`.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::BrokenEscape => "broken-escape",
            Self::StrayBackslash => "stray-backslash",
            Self::ReservedName => "reserved-name",
            Self::NulByte => "nul-byte",
            Self::NotJson => "not-json",
            Self::TooDeep => "too-deep",
        }
    }

    /// Whether an input that has it cannot be JSON. The others occur in valid documents too.
    #[must_use]
    pub const fn rules_out_json(self) -> bool {
        match self {
            Self::BrokenEscape | Self::StrayBackslash | Self::NulByte | Self::NotJson => true,
            Self::ReservedName | Self::TooDeep => false,
        }
    }

    const fn explanation(self) -> &'static str {
        match self {
            Self::BrokenEscape => "a \\u escape has a quote or a backslash among its four digits",
            Self::StrayBackslash => "a backslash stands outside any string",
            Self::ReservedName => "serde_json parses the string after this member name as JSON",
            Self::NulByte => "this looks like UTF-16, UTF-32 or binary, and JSON must be UTF-8",
            Self::NotJson => "this byte cannot continue a JSON document in UTF-8",
            Self::TooDeep => "the lenient dialect cannot validate past 1024 levels",
        }
    }
}

impl fmt::Display for HazardKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
