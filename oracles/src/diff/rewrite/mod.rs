//! Finds the features of any bytes, and takes them out one by one.
//!
//! One forgiving parser does both. Wherever it meets a feature, it writes either the bytes as they
//! were or a plain stand-in: `[1.5,/*c*/2,]` becomes `[1, 2,]` if only trailing commas are kept. With
//! nothing kept the result is plain JSON: arrays, objects, small integers, and strings of digits and
//! lower-case letters.

mod string;
mod token;

use std::collections::HashSet;
use std::ops::Range;

use super::feature::Feature::{self, *};
use super::feature::Features;
use token::{blank, word_feature, word_length};

/// Below the limit of every decoder that is known to have one.
const PLAIN_DEPTH: usize = 20;

/// Enough for every input that has been tried; a limit keeps the time linear for all others.
const PASSES: usize = 4;

/// What an input has.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Survey {
    pub(crate) features: Features,
    /// The values that hold no other.
    pub(super) leaves: usize,
    /// The members of its largest object.
    pub(super) most_members: usize,
}

pub(crate) fn survey(input: &[u8]) -> Survey {
    Rewriter::new(input, Features::ALL).run().survey
}

/// `input` with every feature but those in `kept` made plain.
pub(crate) fn keeping(input: &[u8], kept: Features) -> Vec<u8> {
    let mut bytes = input.to_vec();
    // Taking out one feature can leave another, as `[,]` leaves an empty array.
    for _ in 0..PASSES {
        let Rewriter { out, survey, .. } = Rewriter::new(&bytes, kept).run();
        bytes = out;
        if survey.features.iter().all(|it| kept.has(it)) {
            break;
        }
    }
    bytes
}

/// The values and names in `input` that have `feature`, or all if none is given. Shortest first.
pub(super) fn parts(input: &[u8], feature: Option<Feature>) -> Vec<&[u8]> {
    let mut rewriter = Rewriter::new(input, Features::ALL);
    rewriter.parts = Some(Parts {
        feature,
        last_seen: None,
        found: Vec::new(),
    });
    let found = rewriter.run().parts.map_or(Vec::new(), |it| it.found);
    // With everything kept, a place in the output is that place in the input.
    let mut parts: Vec<_> = found.into_iter().map(|range| &input[range]).collect();
    parts.sort_by_key(|part| part.len());
    parts
}

struct Parts {
    feature: Option<Feature>,
    last_seen: Option<usize>,
    found: Vec<Range<usize>>,
}

/// What the grammar wants next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Value,
    Name,
    Colon,
    CommaOrCloser,
}

struct Container {
    closer: u8,
    /// Where it starts in the output.
    start: usize,
    members: usize,
    /// Hashes of its names, as they are and with their case folded.
    names: HashSet<u64>,
}

struct Rewriter<'a> {
    rest: &'a [u8],
    kept: Features,
    out: Vec<u8>,
    survey: Survey,
    open: Vec<Container>,
    parts: Option<Parts>,
}

impl<'a> Rewriter<'a> {
    fn new(input: &'a [u8], kept: Features) -> Self {
        Self {
            rest: input,
            kept,
            out: Vec::with_capacity(input.len()),
            survey: Survey::default(),
            open: Vec::new(),
            parts: None,
        }
    }

    fn run(mut self) -> Self {
        self.input();
        self
    }

    /// Notes that the input has `feature`, and says whether it stays.
    fn keeps(&mut self, feature: Feature) -> bool {
        self.survey.features = self.survey.features.with(feature);
        if let Some(parts) = self.parts.as_mut().filter(|it| it.feature == Some(feature)) {
            parts.last_seen = Some(self.out.len());
        }
        self.kept.has(feature)
    }

    fn end_part(&mut self, start: usize) {
        if let Some(parts) = &mut self.parts
            && (parts.feature.is_none() || parts.last_seen >= Some(start))
        {
            parts.found.push(start..self.out.len());
        }
    }

    /// The next `length` bytes are `feature`, and `plain` can stand in for them.
    fn feature(&mut self, feature: Feature, length: usize, plain: &[u8]) {
        let original = self.take(length);
        let chosen = if self.keeps(feature) { original } else { plain };
        self.out.extend(chosen);
    }

    fn copy(&mut self, length: usize) {
        let bytes = self.take(length);
        self.out.extend(bytes);
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn input(&mut self) {
        if let Some(narrow) = token::narrowed(self.rest) {
            return self.feature(
                WideEncoding,
                self.rest.len(),
                &keeping(&narrow, Features::NONE),
            );
        }
        if self.rest.starts_with("\u{feff}".as_bytes()) {
            self.feature(ByteOrderMark, 3, b"");
        }
        self.blanks();
        while let [b']' | b'}' | b',' | b':' | b';' | b'=', ..] = self.rest {
            self.feature(Stray, 1, b"");
            self.blanks();
        }
        match self.rest.first() {
            None => self.feature(NoDocument, 0, b"[1]"),
            Some(b'[' | b'{') => self.containers(),
            Some(_) => {
                self.feature(TopLevelScalar, 0, b"[");
                self.scalar();
                self.feature(TopLevelScalar, 0, b"]");
            }
        }
        match self.byte_after_blanks(0) {
            None if self.rest.iter().all(|it| b" \t\n\r".contains(it)) => self.blanks(),
            // A decoder may accept it as a blank, or because it stops reading.
            None => self.feature(TrailingBlank, self.rest.len(), b""),
            Some(_) => self.feature(TrailingData, self.rest.len(), b""),
        }
    }

    fn containers(&mut self) {
        let mut next = self.open();
        while let Some(closer) = self.open.last().map(|it| it.closer) {
            self.blanks();
            let item = if closer == b'}' {
                Next::Name
            } else {
                Next::Value
            };
            let start = self.out.len();
            next = match (next, self.rest.first()) {
                (_, None | Some(b']' | b'}')) => self.close(next, closer),
                (Next::CommaOrCloser, Some(b',' | b';' | b':' | b'=')) => self.comma(next, item),
                (Next::Colon, Some(b':')) => {
                    self.copy(1);
                    Next::Value
                }
                (Next::Colon, Some(b',' | b';' | b'=')) => {
                    let length = if self.rest.starts_with(b"=>") { 2 } else { 1 };
                    self.feature(Separator, length, b":");
                    Next::Value
                }
                (Next::CommaOrCloser | Next::Colon, _) if self.stray_word() => next,
                (Next::CommaOrCloser, _) => {
                    self.feature(Separator, 0, b",");
                    item
                }
                (Next::Colon, _) => {
                    self.feature(Separator, 0, b":");
                    Next::Value
                }
                (Next::Value, Some(b',')) if closer == b'}' => {
                    self.feature(MissingValue, 0, b"1");
                    Next::CommaOrCloser
                }
                (_, Some(b',')) => self.comma(next, item),
                (_, Some(b':' | b';' | b'=')) => {
                    self.feature(Stray, 1, b"");
                    next
                }
                (Next::Name, Some(b'[' | b'{')) => {
                    let name = string::stand_in(start as u32);
                    self.feature(Stray, 0, &[b"\"", &*name, b"\":"].concat());
                    Next::Value
                }
                (Next::Name, _) => {
                    self.name();
                    self.end_part(start);
                    Next::Colon
                }
                (Next::Value, Some(b'[' | b'{')) => self.open(),
                (Next::Value, _) => {
                    self.scalar();
                    self.end_part(start);
                    Next::CommaOrCloser
                }
            };
        }
    }

    fn open(&mut self) -> Next {
        let (closer, next, filling): (_, _, &[u8]) = match self.rest[0] {
            b'[' => (b']', Next::Value, b"1"),
            _ => (b'}', Next::Name, b"\"a\":1"),
        };
        self.open.push(Container {
            closer,
            start: self.out.len(),
            members: 0,
            names: HashSet::new(),
        });
        self.copy(1);
        if self.byte_after_blanks(0) != Some(closer) {
            return next;
        }
        self.survey.leaves += 1;
        self.feature(EmptyContainer, 0, filling);
        Next::CommaOrCloser
    }

    /// At a closing bracket, which may be the wrong one, or at the end of the input.
    fn close(&mut self, next: Next, closer: u8) -> Next {
        let fault = if self.rest.is_empty() {
            CutShort
        } else {
            MissingValue
        };
        match (next, closer) {
            (Next::Colon, _) => self.feature(fault, 0, b":1"),
            (Next::Value, b'}') => self.feature(fault, 0, b"1"),
            _ => {}
        }
        match self.rest.first() {
            None => self.feature(CutShort, 0, &[closer]),
            Some(&byte) if byte == closer => self.copy(1),
            Some(_) => self.feature(Stray, 1, &[closer]),
        }
        let start = self.open.pop().map_or(0, |it| it.start);
        self.end_part(start);
        if self.open.len() == PLAIN_DEPTH && !self.keeps(Depth) {
            self.out.truncate(start);
            self.out.push(b'1');
        }
        Next::CommaOrCloser
    }

    /// At a comma, or at what stands in its place. If `next` is no comma, nothing precedes it.
    fn comma(&mut self, next: Next, item: Next) -> Next {
        let is_comma = self.rest[0] == b',';
        let needless = match self.byte_after_blanks(1) {
            None => CutShort,
            Some(b']' | b'}') if is_comma => TrailingComma,
            Some(b',') if is_comma => MissingValue,
            Some(b']' | b'}' | b',' | b';' | b':' | b'=') => Stray,
            Some(_) if next != Next::CommaOrCloser => MissingValue,
            Some(_) => {
                match is_comma {
                    true => self.copy(1),
                    false => self.feature(Separator, 1, b","),
                }
                return item;
            }
        };
        self.feature(needless, 1, b"");
        next
    }

    fn scalar(&mut self) {
        self.survey.leaves += 1;
        if let [b'"' | b'\'', ..] = self.rest {
            return self.string();
        }
        let length = word_length(self.rest);
        match word_feature(&self.rest[..length]) {
            Some(feature) => self.feature(feature, length, b"1"),
            None => self.copy(length),
        }
    }

    /// Passes over a word that is no value, if one is next.
    fn stray_word(&mut self) -> bool {
        let length = word_length(self.rest);
        let is_stray = length > 0 && word_feature(&self.rest[..length]) == Some(BareWord);
        if is_stray {
            self.feature(Stray, length, b"");
        }
        is_stray
    }

    fn blanks(&mut self) {
        while let Some((length, feature)) = blank(self.rest) {
            // One space keeps two words apart as well as any number.
            let space: &[u8] = if self.out.ends_with(b" ") { b"" } else { b" " };
            match feature {
                Some(feature) => self.feature(feature, length, space),
                None => self.copy(length),
            }
        }
    }

    fn byte_after_blanks(&self, skipped: usize) -> Option<u8> {
        let mut rest = &self.rest[skipped..];
        while let Some((length, _)) = blank(rest) {
            rest = &rest[length..];
        }
        rest.first().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inputs::generate;
    use crate::inputs::probes::values::examples;
    use crate::laws::recognise;

    #[test]
    fn only_the_kept_feature_is_left() {
        for (input, feature, expected) in [
            ("[1.5,/*c*/2,]", TrailingComma, "[1, 2,]"),
            ("[1.5,/*c*/2,]", Comment, "[1,/*c*/2]"),
            ("[1.5,/*c*/2,]", Fraction, "[1.5, 2]"),
            (r#"{"a":null,"\u0061":2}"#, RepeatedName, r#"{"a":1,"a":2}"#),
            (
                r#"{"a":null,"\u0061":2}"#,
                Escape,
                r#"{"a":1,"\u0061qc":2}"#,
            ),
            (r#"{"A":1,"a":2.5}"#, CaseVariant, r#"{"A":1,"a":1}"#),
            (r#"{a:'\u0000é"#, Nul, r#"{"a":"\u0000qzi"}"#),
            (r#"{a:'b'"#, CutShort, r#"{"a":"b""#),
            ("01 x", LeadingZero, "[01]"),
        ] {
            let kept = keeping(input.as_bytes(), Features::only(feature));
            assert_eq!(String::from_utf8(kept).unwrap(), expected, "{input}");
        }
    }

    #[test]
    fn any_bytes_become_plain_json_and_nothing_changes_if_all_is_kept() {
        let own = examples().chain(generate::of_values(0).take(2000));
        let others = generate::seeded(0)
            .take(3000)
            .chain(generate::short_strings(3));
        for input in own.chain(others) {
            let shown = input.escape_ascii();
            assert_eq!(keeping(&input, Features::ALL), input, "{shown}");
            let plain = keeping(&input, Features::NONE);
            let left: Vec<_> = survey(&plain).features.iter().collect();
            assert_eq!(left, [], "{shown} became {}", plain.escape_ascii());
            assert_eq!(recognise(&plain).map(|it| it.documents), Ok(1), "{shown}");
        }
    }

    #[test]
    fn every_feature_has_a_probe() {
        let probes = Vec::from_iter(examples());
        for &feature in Feature::ALL
            .iter()
            .filter(|it| !matches!(it, Plain | FoldedName | Combination | EarlierInput))
        {
            assert!(
                probes.iter().any(|it| survey(it).features.has(feature)),
                "{feature:?}"
            );
        }
    }
}
