//! The features of strings and names.

use super::Rewriter;
use super::token::word_length;
use crate::diff::feature::Feature::{self, *};
use crate::diff::value::{WANTED, hash};
use crate::inputs::probes::values::RESERVED_NAMES;
use crate::text::{push_code_point, unescape};

impl Rewriter<'_> {
    pub(super) fn string(&mut self) {
        let quote = self.opening_quote();
        if self.rest.first() == Some(&quote) {
            self.feature(EmptyString, 0, b"a");
        }
        self.characters(quote, false);
        self.closing_quote(quote);
    }

    pub(super) fn name(&mut self) {
        if !matches!(self.rest, [b'"' | b'\'', ..]) {
            let length = word_length(self.rest);
            let name = &self.rest[..length];
            let plain = name.iter().flat_map(|&byte| match is_plain(byte) {
                true => vec![byte],
                false => stand_in(byte.into()),
            });
            self.feature(BareName, 0, b"\"");
            self.feature(BareName, length, &plain.collect::<Vec<_>>());
            self.note_name(name);
            return self.feature(BareName, 0, b"\"");
        }
        let quote = self.opening_quote();
        let is_next =
            |name: &[u8]| self.rest.strip_prefix(name).and_then(<[u8]>::first) == Some(&quote);
        let name = match RESERVED_NAMES
            .iter()
            .map(|it| it.as_bytes())
            .find(|it| is_next(it))
        {
            Some(reserved) => {
                self.feature(ReservedName, reserved.len(), &vec![b'r'; reserved.len()]);
                reserved.to_vec()
            }
            None if is_next(b"") => {
                self.feature(EmptyName, 0, b"empty");
                Vec::new()
            }
            None => self.characters(quote, true),
        };
        self.note_name(&name);
        self.closing_quote(quote);
    }

    /// A name that is like an earlier one is made unlike it by a suffix.
    fn note_name(&mut self, name: &[u8]) {
        let is_outermost = self.open.len() == 1;
        let object = self.open.last_mut().expect("a name is in an object");
        object.members += 1;
        self.survey.most_members = self.survey.most_members.max(object.members);
        let suffix = stand_in(object.members as u32);
        let folded = str::from_utf8(name)
            .map_or(name.to_vec(), |it| it.to_uppercase().to_lowercase().into());
        let is_new = object.names.insert(hash(("exact", name)));
        let is_new_in_any_case = object.names.insert(hash(("folded", &folded)));
        // A struct has a name of its own, which an input's name can resemble.
        let resembles_the_field = is_outermost && folded == WANTED && name != WANTED;
        if !is_new {
            self.feature(RepeatedName, 0, &suffix);
        }
        if is_new && !is_new_in_any_case || resembles_the_field {
            self.feature(CaseVariant, 0, &suffix);
        }
    }

    fn opening_quote(&mut self) -> u8 {
        let quote = self.rest[0];
        self.closing_quote(quote);
        quote
    }

    fn closing_quote(&mut self, quote: u8) {
        let stays_single = quote == b'\'' && self.kept.has(SingleQuotes);
        match self.rest.first() {
            None => self.feature(CutShort, 0, if stays_single { b"'" } else { b"\"" }),
            Some(b'"') => self.copy(1),
            Some(_) => self.feature(SingleQuotes, 1, b"\""),
        }
    }

    /// Up to the closing quote. Returns what they mean.
    fn characters(&mut self, quote: u8, is_name: bool) -> Vec<u8> {
        let mut meaning = Vec::new();
        while let Some(&byte) = self.rest.first().filter(|&&byte| byte != quote) {
            let (feature, length) = match (self.rest, decode(self.rest)) {
                ([b'"', ..], _) => (SingleQuotes, 1),
                ([b'\\', b'\'', ..], _) if quote == b'\'' => (SingleQuotes, 2),
                (_, Some((point, length))) => {
                    push_code_point(&mut meaning, point);
                    self.character(point, length, is_name);
                    continue;
                }
                ([b'\\', ..], None) => (BadEscape, self.bad_escape_length()),
                ([0xED, 0xA0..0xC0, 0x80..0xC0, ..], None) => (RawSurrogate, 3),
                (_, None) => (InvalidUtf8, 1),
            };
            meaning.extend(&self.rest[..length]);
            self.feature(feature, length, &stand_in(byte.into()));
        }
        meaning
    }

    /// With the letter, so that a stand-in for it does not make the escape a good one.
    fn bad_escape_length(&self) -> usize {
        1 + usize::from(self.rest.get(1).is_some_and(u8::is_ascii))
    }

    fn character(&mut self, point: u32, length: usize, is_name: bool) {
        let is_escaped = self.rest[0] == b'\\';
        let feature = match (point, is_escaped) {
            (0, false) => RawNul,
            (1..0x20, false) => RawControl,
            (0, true) => Nul,
            (1..0x20, true) => Control,
            (0x22 | 0x5C, _) => Escape,
            (0xD800..0xE000, _) => LoneSurrogate,
            _ => return self.free_character(point, length, is_name),
        };
        self.feature(feature, length, &stand_in(point));
    }

    /// One that may stand as it is or be escaped. What it is and how it is spelled are two features.
    fn free_character(&mut self, point: u32, length: usize, is_name: bool) {
        let original = self.take(length);
        let stays_escaped = original[0] == b'\\' && self.keeps(Escape);
        let stays = match character_feature(point) {
            Some(UpperCase) => self.keeps(UpperCase) || is_name && self.kept.has(CaseVariant),
            Some(feature) => self.keeps(feature),
            None => true,
        };
        match (stays, stays_escaped) {
            (true, true) => self.out.extend(original),
            (true, false) => push_code_point(&mut self.out, point),
            (false, true) => self
                .out
                .extend(br"\u0071".iter().chain(&stand_in(point)[1..])),
            (false, false) => self.out.extend(stand_in(point)),
        }
    }
}

/// The code point at the start of `text`, escaped or not, and its length.
fn decode(text: &[u8]) -> Option<(u32, usize)> {
    if text[0] == b'\\' {
        return unescape(text);
    }
    let start = text[..text.len().min(4)].utf8_chunks().next()?;
    let character = start.valid().chars().next()?;
    Some((character.into(), character.len_utf8()))
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

fn character_feature(point: u32) -> Option<Feature> {
    Some(match point {
        ..0x7F if is_plain(point as u8) => return None,
        0x41..=0x5A => UpperCase,
        ..0x7F => Punctuation,
        0x7F..0xA0 | 0x200B..=0x200F | 0x2028..=0x202E | 0xFDD0..=0xFDEF | 0xFEFF | 0xFFFD => {
            Special
        }
        _ if point & 0xFFFE == 0xFFFE => Special,
        _ if char::from_u32(point).is_some_and(char::is_uppercase) => NonAsciiUpperCase,
        0x10000.. => Astral,
        _ => NonAscii,
    })
}

/// A `q` and letters that spell `number`, so that names which were equal stay so, and others do not
/// become so.
pub(super) fn stand_in(number: u32) -> Vec<u8> {
    let digits = std::iter::successors(Some(number), |rest| Some(rest / 26).filter(|&it| it > 0));
    let letters = digits.map(|rest| b'a' + (rest % 26) as u8);
    std::iter::once(b'q').chain(letters).collect()
}
