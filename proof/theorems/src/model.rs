//! The models: JSON as RFC 8259 has it, and the ways in which real decoders go beyond it.
//!
//! A model is an upper bound. It builds a value at the value's first byte, before any decoder can.

use jsontally_scanner::Dialect;

use Habit::*;

/// A way of reading on where RFC 8259 stops, or of building more than a document holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Habit {
    /// Documents need no whitespace between them: `00` and `truefalse` are two each.
    Adjacent,
    /// Strings hold any bytes and escapes, control bytes are whitespace, a number in a container is
    /// any run of a number's bytes, and any part of a byte-order mark is dropped.
    Lax,
    /// The four bytes after `\u` can be any, even a quote.
    JumpsEscape,
    /// After `{`, everything up to the next quote or `}` is passed over.
    LooksUp,
    /// Anything can follow the reserved name and its colon.
    Reparses,
    /// Anything can follow a NUL, which may come after the byte-order mark of UTF-16.
    Transcodes,
    /// `NaN`, `Infinity` and `-Infinity` are values.
    NonFinite,
    /// Anything can follow where the input stops being JSON.
    Forgives,
}

/// A decoder that builds at least as much as the real ones that are assigned to it.
#[derive(Debug, PartialEq, Eq)]
pub struct Model {
    /// Its name in reports.
    pub name: &'static str,
    /// What it reads.
    pub reads: &'static str,
    habits: &'static [Habit],
}

/// Valid JSON and nothing else.
pub const RFC_8259: Model = Model {
    name: "rfc8259",
    reads: "JSON documents in UTF-8 with whitespace between them, after an optional byte-order mark",
    habits: &[],
};
/// A streaming decoder.
pub const STREAM: Model = Model {
    name: "stream",
    reads: "as rfc8259, and documents with nothing between them",
    habits: &[Adjacent],
};
/// A decoder that checks less than it should.
pub const LAX: Model = Model {
    name: "lax",
    reads: "as stream, and any bytes and escapes in strings, control bytes as whitespace, malformed numbers and parts of a byte-order mark",
    habits: &[Adjacent, Lax],
};
/// What the hazard `broken-escape` covers.
pub const SKIPPING: Model = Model {
    name: "skipping",
    reads: "as lax, but jumps over the four bytes of a Unicode escape, whatever they are",
    habits: &[Adjacent, Lax, JumpsEscape],
};
/// What the hazard `stray-backslash` covers.
pub const LOOKUP: Model = Model {
    name: "lookup",
    reads: "as skipping, and passes over any bytes in front of an object's first name",
    habits: &[Adjacent, Lax, JumpsEscape, LooksUp],
};
/// What the hazard `reserved-name` covers.
pub const REPARSING: Model = Model {
    name: "reparsing",
    reads: "as rfc8259, and anything after the member name that serde_json reserves",
    habits: &[Reparses],
};
/// What the hazard `nul-byte` covers.
pub const TRANSCODING: Model = Model {
    name: "transcoding",
    reads: "as lax, and anything from a NUL on, as in UTF-16 and UTF-32",
    habits: &[Adjacent, Lax, Transcodes],
};
/// A decoder with an option for the numbers that JSON lacks.
pub const NON_FINITE: Model = Model {
    name: "non-finite",
    reads: "as rfc8259, and the values NaN, Infinity and -Infinity",
    habits: &[NonFinite],
};
/// No decoder's model: it is there to show that those numbers are counted exactly.
pub const NON_FINITE_REPARSING: Model = Model {
    name: "non-finite-reparsing",
    reads: "as non-finite, and anything after the member name that serde_json reserves",
    habits: &[NonFinite, Reparses],
};
/// Python's `json`, also where `raw_decode` reads one document after another.
pub const PYTHON: Model = Model {
    name: "python",
    reads: "as transcoding, and the values NaN, Infinity and -Infinity",
    habits: &[Adjacent, Lax, Transcodes, NonFinite],
};
/// What the hazards `not-json` and `too-deep` cover.
pub const FORGIVING: Model = Model {
    name: "forgiving",
    reads: "as reparsing, and anything from the first byte that is not JSON",
    habits: &[Reparses, Forgives],
};

impl Model {
    /// Every model.
    pub const ALL: &[&Self] = &[
        &RFC_8259,
        &STREAM,
        &LAX,
        &SKIPPING,
        &LOOKUP,
        &REPARSING,
        &TRANSCODING,
        &NON_FINITE,
        &NON_FINITE_REPARSING,
        &PYTHON,
        &FORGIVING,
    ];

    /// Whether a count in `dialect` claims to bound this model.
    #[must_use]
    pub fn is_bounded_by(&self, dialect: Dialect) -> bool {
        dialect == Dialect::Lenient || !self.has(Forgives)
    }

    pub(crate) fn has(&self, habit: Habit) -> bool {
        self.habits.contains(&habit)
    }
}
