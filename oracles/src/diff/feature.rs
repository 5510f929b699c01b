//! What an input can have that decoders are not agreed on.

/// What a difference is about, most harmful first. Where both decoders accept an input and see
/// different things, nobody gets an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    /// They choose differently among members whose names are the same, or nearly.
    RepeatedName,
    /// They read a number differently.
    Number,
    /// They read a string or a name differently.
    String,
    /// They build different trees for another reason.
    Structure,
    /// One accepts what the other rejects.
    Acceptance,
}

impl Kind {
    /// Such as `repeated-name`.
    pub(super) const fn name(self) -> &'static str {
        match self {
            Self::RepeatedName => "repeated-name",
            Self::Number => "number",
            Self::String => "string",
            Self::Structure => "structure",
            Self::Acceptance => "acceptance",
        }
    }
}

macro_rules! features {
    ($($feature:ident $name:literal $kind:ident $title:literal [$($broader:ident)*])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Feature { $($feature),* }

        impl Feature {
            pub(super) const ALL: &[Self] = &[$(Self::$feature),*];

            /// Baselines store it, so it never changes.
            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$feature => $name),* }
            }

            /// The kind of a difference that it causes between decoders that both accept it.
            pub(super) fn kind(self) -> Kind {
                match self { $(Self::$feature => Kind::$kind),* }
            }

            pub(crate) fn title(self) -> &'static str {
                match self { $(Self::$feature => $title),* }
            }

            /// Two decoders that differ on one of these are bound to differ on this too.
            pub(super) fn broader(self) -> Features {
                match self { $(Self::$feature => Features::NONE$(.with(Self::$broader))*),* }
            }
        }
    };
}

// Within a kind, the most harmful come first. The first and the last two are causes that no input has,
// and `FoldedName` is known only of a varied sample.
features! {
    Plain "plain-json" Structure "plain JSON" []
    RepeatedName "same-name" RepeatedName "a name that occurs twice" []
    CaseVariant "case-of-names" RepeatedName "names that differ only in case" [UpperCase]
    FoldedName "folded-name" RepeatedName "a name with U+017F or U+212A, which fold to s and k" []

    LargeInteger "large-integer" Number "a large integer" [Negative]
    OutOfRange "out-of-range" Number "a number too large or too small for a double" [Fraction Negative]
    LongFraction "rounding" Number "a number that is hard to round" [Fraction Negative]
    Fraction "fraction" Number "a fraction or an exponent" [Negative]
    Negative "negative" Number "a negative number" []
    NonFinite "nan" Number "NaN or Infinity" [BareWord]
    LeadingZero "leading-zero" Number "a number with a leading zero" [BareWord]
    PlusSign "plus-sign" Number "a number with a plus sign" [BareWord]
    BareDot "bare-point" Number "a decimal point with no digit on one side" [BareWord]
    Hexadecimal "hexadecimal" Number "a hexadecimal number" [BareWord]
    MalformedNumber "malformed-number" Number "a malformed number" [BareWord]

    Nul "nul" String "U+0000 in a string" [Control Escape]
    LoneSurrogate "lone-surrogate" String "a lone surrogate" [Astral NonAscii Escape]
    InvalidUtf8 "invalid-utf8" String "bytes that are not UTF-8" [NonAscii]
    RawSurrogate "raw-surrogate" String "a surrogate encoded as UTF-8" [InvalidUtf8 LoneSurrogate NonAscii]
    Special "special-character" String "a noncharacter or an invisible character" [NonAscii Astral Control]
    Astral "astral" String "a character above U+FFFF" [NonAscii]
    NonAsciiUpperCase "non-ascii-upper-case" String "an upper-case letter outside ASCII" [NonAscii UpperCase]
    NonAscii "non-ascii" String "a character outside ASCII" []
    Control "control-escape" String "an escaped control character" [Escape]
    Escape "escape" String "an escape" []
    UpperCase "upper-case" String "an upper-case letter" []
    Punctuation "punctuation" String "a space or punctuation in a string" []
    RawControl "raw-control" String "a control character that is not escaped" []
    RawNul "raw-nul" String "a zero byte in a string" [RawControl Nul]
    BadEscape "bad-escape" String "an escape that JSON does not have" []
    SingleQuotes "single-quotes" String "single quotes" []
    BareName "bare-name" String "a name without quotes" []
    WideEncoding "utf-16" String "UTF-16 or UTF-32" []

    ReservedName "reserved-name" Structure "a name that a decoder reserves" [Punctuation UpperCase]
    EmptyName "empty-name" Structure "an empty name" [EmptyString]
    EmptyString "empty-string" String "an empty string" []
    Literal "literal" Structure "true, false or null" []
    EmptyContainer "empty-container" Structure "an empty array or object" []
    Depth "depth" Structure "deep nesting" []
    TrailingData "trailing-data" Structure "bytes after the document" []
    CutShort "cut-short" Structure "a document that is cut short" []
    Comment "comment" Structure "a comment" []
    TrailingBlank "trailing-blank" Structure "a comment or odd whitespace after the document" [TrailingData Comment OddWhitespace]
    TrailingComma "trailing-comma" Structure "a trailing comma" []
    MissingValue "missing-value" Structure "a missing value" []
    Separator "separator" Structure "a missing or wrong comma or colon" []
    LiteralCase "literal-case" Structure "true, false or null in another case" [BareWord]
    BareWord "bare-word" Structure "a word without quotes" []
    Stray "stray-bytes" Structure "stray bytes between values" []
    ByteOrderMark "byte-order-mark" Structure "a byte-order mark" []
    OddWhitespace "odd-whitespace" Structure "whitespace that JSON does not have" []
    Whitespace "whitespace" Structure "a tab or a line break between values" []
    NoDocument "no-document" Structure "no document at all" [CutShort]
    TopLevelScalar "top-level-scalar" Structure "a document that is no array or object" []

    Combination "combination" Structure "several things together" [Plain RepeatedName TrailingData CutShort]
    EarlierInput "earlier-input" Structure "an input that was read before" []
}

impl Feature {
    /// Whether no valid JSON has it.
    pub(crate) fn is_beyond_json(self) -> bool {
        let ranges = [
            Self::NonFinite..=Self::MalformedNumber,
            Self::InvalidUtf8..=Self::RawSurrogate,
            Self::RawControl..=Self::WideEncoding,
            Self::TrailingData..=Self::OddWhitespace,
        ];
        self == Self::NoDocument || ranges.iter().any(|it| it.contains(&self))
    }

    /// Whether one value is enough to show it.
    pub(super) fn lies_in_one_value(self) -> bool {
        matches!(self.kind(), Kind::Number | Kind::String)
            || matches!(self, Self::Literal | Self::EmptyContainer)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Features(u64);

const _: () = assert!(Feature::ALL.len() <= u64::BITS as usize);

impl Features {
    pub(crate) const NONE: Self = Self(0);
    pub(super) const ALL: Self = Self(u64::MAX);

    pub(crate) fn only(feature: Feature) -> Self {
        Self(1 << feature as u32)
    }

    pub(super) fn with(self, feature: Feature) -> Self {
        Self(self.0 | Self::only(feature).0)
    }

    pub(super) fn has(self, feature: Feature) -> bool {
        self.overlaps(Self::only(feature))
    }

    /// The most harmful.
    pub(crate) fn first(self) -> Feature {
        self.iter().next().unwrap_or(Feature::Plain)
    }

    /// Whether each of `other` is among these, or is broader than one that is.
    pub(crate) fn includes(self, other: Self) -> bool {
        self.iter().fold(self.0, |all, it| all | it.broader().0) & other.0 == other.0
    }

    pub(crate) fn without(self, feature: Feature) -> Self {
        Self(self.0 & !Self::only(feature).0)
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |it| self.has(*it))
    }
}
