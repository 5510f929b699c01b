//! The laws by name, and what it is to break one.

use std::fmt;

use jsontally_scanner::Dialect;

use crate::OracleInfo;
use crate::decoders::HANGS;

macro_rules! laws {
    ($($law:ident $name:literal $meaning:literal)*) => {
        /// The name of a law.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Law { $(#[doc = $meaning] $law),* }

        impl Law {
            /// Every law.
            pub const ALL: &[Self] = &[$(Self::$law),*];

            /// The name used in reports and findings.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$law => $name),* }
            }

            /// When it holds, in one sentence or two.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$law => $meaning),* }
            }
        }
    };
}

laws! {
    Sound "sound" "On any bytes, the count is at least the values that an oracle builds."
    Exact "exact" "On valid JSON, the count, the depth and the lengths of strings and numbers are what it holds."
    Rule "rule" "On any bytes, the count and the hazard are those that the written rule gives."
    Stable "stable" "Every back end and every split into chunks agree, and more bytes never lower the count."
    Limit "limit" "Input within the limits is admitted, and any other is refused at its first byte over one."
    Memory "memory" "A decoder's peak heap is within its published line."
    Adapter "adapter" "An adapter accepts plain JSON, and reports no less than its decoder must have built."
    Crash "crash" "A decoder answers in time. Outside `conform` it is judged only on request."
    Misread "misread" "A decoder that accepts valid JSON reads the value that it holds."
    Rounding "rounding" "A number that is not read exactly is read as the nearest double."
    Rejection "rejection" "A decoder rejects valid JSON only for a limit, or for what RFC 8259 leaves open."
    Agree "agree" "On a body that passes the rules, a decoder accepts it and reads the value that it holds."
}

impl Law {
    /// Whether it is a counter that can break it, and not an oracle alone.
    pub const fn is_about_the_count(self) -> bool {
        !matches!(
            self,
            Self::Adapter
                | Self::Crash
                | Self::Misread
                | Self::Rounding
                | Self::Rejection
                | Self::Agree
        )
    }
}

impl fmt::Display for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A law that one input breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The law.
    pub law: Law,
    /// The dialect that the input was counted in.
    pub dialect: Dialect,
    /// The oracle's name, if the law has one.
    pub oracle: Option<String>,
    /// The count.
    pub count: u64,
    /// What the oracle built, or what the input holds, if the law compares the count with that.
    pub built: Option<u64>,
    /// A sentence that says what went wrong. It holds no bytes of the input.
    pub detail: String,
}

impl Violation {
    pub(crate) fn new(law: Law, dialect: Dialect, count: u64, detail: String) -> Self {
        Self {
            law,
            dialect,
            oracle: None,
            count,
            built: None,
            detail,
        }
    }

    /// Whether `other` breaks the same law in the same way, on this input or another.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (self.law, self.dialect, &self.oracle, self.is_hang())
            == (other.law, other.dialect, &other.oracle, other.is_hang())
    }

    pub(crate) fn is_hang(&self) -> bool {
        self.law == Law::Crash && self.detail.ends_with(HANGS)
    }

    /// A fault of an oracle, in which no count plays a part.
    pub(crate) fn by(oracle: &OracleInfo, law: Law, what: &str) -> Self {
        Self {
            oracle: Some(oracle.name.clone()),
            ..Self::new(law, oracle.dialect, 0, format!("{} {what}", oracle.name))
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (law, dialect) = (self.law, self.dialect);
        write!(f, "law {law} is broken ({dialect}): {}", self.detail)
    }
}
