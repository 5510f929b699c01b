//! Every code point, raw and escaped, in strings and in names.

use std::ops::Range;

use super::Packing;

const SURROGATES: Range<usize> = 0xD800..0xE000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    String,
    Name,
}

#[derive(Clone, Copy)]
pub(crate) struct Characters {
    pub(crate) place: Place,
    /// Otherwise only those are escaped that have to be.
    pub(crate) is_escaped: bool,
    /// Each is a whole string, as a decoder that trims would show. That is too slow past U+FFFF.
    pub(super) is_alone: bool,
}

impl Characters {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        [true, false].into_iter().flat_map(|is_alone| {
            [Place::String, Place::Name]
                .into_iter()
                .flat_map(move |place| {
                    [false, true].map(|is_escaped| Self {
                        place,
                        is_escaped,
                        is_alone,
                    })
                })
        })
    }

    pub(super) fn name(self) -> &'static str {
        match (self.is_escaped, self.place) {
            (false, Place::String) => "raw-strings",
            (true, Place::String) => "escaped-strings",
            (false, Place::Name) => "raw-names",
            (true, Place::Name) => "escaped-names",
        }
    }

    pub(super) fn len(self) -> usize {
        (if self.is_alone { 0x1_0000 } else { 0x11_0000 }) - SURROGATES.len()
    }

    pub(super) fn in_a_string(self, packing: Packing) -> usize {
        if self.is_alone { 1 } else { packing.characters }
    }

    pub(crate) fn at(index: usize) -> char {
        let skipped = if index < SURROGATES.start {
            0
        } else {
            SURROGATES.len()
        };
        char::from_u32((index + skipped) as u32).expect("it is no surrogate")
    }

    /// A document with a character at both ends of a longer string. PHP limits only how a name starts.
    pub(crate) fn in_company(self, index: usize) -> Vec<u8> {
        let text = serde_json::json!(format!("{0}a{0}", Self::at(index)));
        match self.place {
            Place::String => format!(r#"{{"v":[{text}]}}"#).into(),
            Place::Name => format!(r#"{{"v":[{{{text}:true}}]}}"#).into(),
        }
    }

    pub(super) fn values(self, items: Range<usize>, packing: Packing) -> Vec<u8> {
        // Hex digits may have either case.
        let (open, close, digits): (&[u8], &[u8], _) = match self.place {
            Place::String => (b"\"", b"\",", b"0123456789abcdef"),
            Place::Name => (b"{\"", b"\":true},", b"0123456789ABCDEF"),
        };
        let (step, mut text) = (self.in_a_string(packing), Vec::new());
        for start in items.clone().step_by(step) {
            text.extend(open);
            for character in (start..items.end.min(start + step)).map(Self::at) {
                if self.is_escaped || matches!(character, ..' ' | '"' | '\\') {
                    for &mut unit in character.encode_utf16(&mut [0; 2]) {
                        text.extend(b"\\u");
                        text.extend([12, 8, 4, 0].map(|it| digits[usize::from(unit >> it & 15)]));
                    }
                } else {
                    text.extend(character.encode_utf8(&mut [0; 4]).bytes());
                }
            }
            text.extend(close);
        }
        text.pop();
        text
    }
}
