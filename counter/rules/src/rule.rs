//! The rules by name.

use std::fmt;

/// One kind of body that decoders read in different ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// Anything but one whole RFC 8259 document in UTF-8, with no byte-order mark.
    NotJson,
    /// Two members of one object whose names are equal once unescaped.
    RepeatedName,
    /// Two different names in one object that are equal under Unicode's simple case folding.
    SimilarName,
    /// A lone surrogate or `\u0000`, in a string or a name.
    OddString,
    /// An integer past ±(2^53 − 1), overflow, underflow, or a very long number.
    InexactNumber,
    /// A name that a runtime acts on, such as `__proto__`.
    SpecialName,
}

impl Rule {
    /// Every rule.
    pub const ALL: &[Self] = &[
        Self::NotJson,
        Self::RepeatedName,
        Self::SimilarName,
        Self::OddString,
        Self::InexactNumber,
        Self::SpecialName,
    ];

    /// The name used on command lines and in refusals.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::NotJson => "not-json",
            Self::RepeatedName => "repeated-name",
            Self::SimilarName => "similar-name",
            Self::OddString => "odd-string",
            Self::InexactNumber => "inexact-number",
            Self::SpecialName => "special-name",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
