//! Follows the grammar of one document, and asks each rule in its place.

use std::mem;

use crate::breach::{Cause, Fault};
use crate::escape::{self, Escape};
use crate::names::{Kin, Names};
use crate::number::{self, End, Part};
use crate::path::{self, SHOWN_BYTES, Step};
use crate::runs::{past_plain_text, past_whitespace};
use crate::{Rule, Rules, exactness, spelling};

/// Each open level takes memory, and a caller may have no limit on them.
const MOST_LEVELS: usize = 1 << 16;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What the next byte may be.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    /// A comma or a closer, or after the document whitespace.
    Separator,
    NameOrClose,
    Name,
    RestOfName,
    Colon,
    ValueOrClose,
    Value,
    RestOfString,
    RestOfNumber,
}

#[derive(Clone, Copy)]
struct Level {
    /// The byte that ends it. That of the document is none that UTF-8 has.
    closer: u8,
    /// Whether the latest member's name is whole.
    is_named: bool,
    commas: u64,
}

const DOCUMENT: Level = Level {
    closer: 0xFF,
    is_named: false,
    commas: 0,
};

pub(crate) struct Reader {
    pub(crate) rules: Rules,
    /// That of the next text.
    pub(crate) offset: u64,
    pub(crate) has_met_a_number: bool,
    expect: Expect,
    level: Level,
    outer: Vec<Level>,
    names: Names,
    /// The offset of the name or number that is being read.
    token_offset: u64,
    /// That token so far, if it has an escape or was cut.
    token: String,
    number_part: Part,
}

/// Why reading stops before the end of a token.
enum Stop {
    Cut,
    Fault(Fault),
}

pub(crate) fn not_json(offset: u64, why: &'static str) -> Fault {
    let cause = Cause::Rule(Rule::NotJson);
    Fault { cause, offset, why }
}

fn stop(cause: Cause, offset: u64, why: &'static str) -> Result<(), Stop> {
    Err(Stop::Fault(Fault { cause, offset, why }))
}

impl Reader {
    pub(crate) fn new(rules: Rules) -> Self {
        Self {
            rules,
            offset: 0,
            has_met_a_number: false,
            expect: Expect::Value,
            level: DOCUMENT,
            outer: Vec::new(),
            names: Names::default(),
            token_offset: 0,
            token: String::new(),
            number_part: Part::FirstDigit,
        }
    }

    pub(crate) fn restart(&mut self) {
        while !self.outer.is_empty() {
            self.close();
        }
        self.token.clear();
        (self.offset, self.has_met_a_number, self.expect) = (0, false, Expect::Value);
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.outer.is_empty() && self.expect == Expect::Separator
    }

    pub(crate) fn is_in_an_object(&self) -> bool {
        self.names.open_objects() > 0
    }

    pub(crate) fn path(&self) -> String {
        let mut objects = 0..;
        let levels = self.outer.iter().chain([&self.level]).skip(1);
        path::spell(levels.filter_map(|level| {
            match level.closer {
                b']' => Some(Step::Element(level.commas)),
                _ => (objects.next().filter(|_| level.is_named))
                    .map(|it| Step::Member(self.names.latest(it))),
            }
        }))
    }

    /// Returns how much of `text` it has read. The rest is a cut escape or literal, and has to come again.
    pub(crate) fn read(&mut self, text: &str, is_last: bool) -> Result<usize, Fault> {
        let (mut at, mut expect) = (0, self.expect);
        if self.offset == 0 && text.starts_with(BYTE_ORDER_MARK) {
            if self.rules.has(Rule::NotJson) {
                return Err(not_json(0, "it starts with a byte-order mark"));
            }
            at = BYTE_ORDER_MARK.len();
        }
        let stop = loop {
            if let Err(stop) = self.advance(text, &mut at, &mut expect, is_last) {
                break stop;
            }
        };
        (self.offset, self.expect) = (self.offset + at as u64, expect);
        match stop {
            Stop::Cut => Ok(at),
            Stop::Fault(fault) => Err(fault),
        }
    }

    /// Reads up to the end of a value, or past a bracket. Each step leads to the next without a jump
    /// that is hard to predict.
    #[inline(always)]
    fn advance(
        &mut self,
        text: &str,
        at: &mut usize,
        expect: &mut Expect,
        is_last: bool,
    ) -> Result<(), Stop> {
        use Expect::*;
        let bytes = text.as_bytes();
        let next = |at: &mut usize| match bytes.get(*at) {
            Some(&byte) if byte > b' ' => Ok(byte),
            _ => {
                *at = past_whitespace(bytes, *at);
                bytes.get(*at).copied().ok_or(Stop::Cut)
            }
        };
        while *expect == Separator {
            match next(at)? {
                b',' if self.level.closer == b']' => *expect = Value,
                b',' if self.level.closer == b'}' => (*expect, self.level.is_named) = (Name, false),
                byte if byte == self.level.closer => self.close(),
                _ => return self.unexpected(*at),
            }
            self.level.commas += u64::from(*expect != Separator);
            *at += 1;
        }
        if matches!(expect, NameOrClose | Name) {
            match next(at)? {
                b'"' => self.begin_name(*at)?,
                b'}' if *expect == NameOrClose => {
                    *expect = Separator;
                    return Ok(());
                }
                _ => return self.unexpected(*at),
            }
            (*expect, *at) = (RestOfName, *at + 1);
        }
        if *expect == RestOfName {
            self.name(text, at, is_last)?;
            *expect = Colon;
        }
        if *expect == Colon {
            if next(at)? != b':' {
                return self.unexpected(*at);
            }
            (*expect, *at) = (Value, *at + 1);
        }
        match *expect {
            RestOfString => self.string(bytes, at, is_last)?,
            RestOfNumber => self.number(text, *at, at, self.number_part, is_last)?,
            _ => match next(at)? {
                b'"' => {
                    (*expect, *at) = (RestOfString, *at + 1);
                    self.string(bytes, at, is_last)?;
                }
                first @ (b'-' | b'0'..=b'9') => {
                    let start = *at;
                    (self.token_offset, self.has_met_a_number) = (self.offset_of(start), true);
                    (*expect, *at) = (RestOfNumber, start + usize::from(first == b'-'));
                    self.number(text, start, at, Part::FirstDigit, is_last)?;
                }
                opener @ (b'[' | b'{') => {
                    self.open(opener, *at)?;
                    *expect = [ValueOrClose, NameOrClose][usize::from(opener == b'{')];
                    *at += 1;
                    return Ok(());
                }
                b']' if *expect == ValueOrClose => {}
                b't' => self.literal(b"true", bytes, at, is_last)?,
                b'f' => self.literal(b"false", bytes, at, is_last)?,
                b'n' => self.literal(b"null", bytes, at, is_last)?,
                _ => return self.unexpected(*at),
            },
        }
        *expect = Separator;
        Ok(())
    }

    #[inline(always)]
    fn offset_of(&self, at: usize) -> u64 {
        self.offset + at as u64
    }

    #[inline(always)]
    fn unexpected(&self, at: usize) -> Result<(), Stop> {
        let why = "a JSON document cannot go on like this";
        Err(Stop::Fault(not_json(self.offset_of(at), why)))
    }

    #[inline(always)]
    fn open(&mut self, opener: u8, at: usize) -> Result<(), Stop> {
        if self.outer.len() == MOST_LEVELS {
            let why = "the rules read no deeper";
            return stop(Cause::Depth(MOST_LEVELS as u64), self.offset_of(at), why);
        }
        let closer = opener + 2;
        let inner = Level { closer, ..DOCUMENT };
        self.outer.push(mem::replace(&mut self.level, inner));
        if opener == b'{' {
            self.names.open();
        }
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self) {
        if self.level.closer == b'}' {
            self.names.close();
        }
        self.level = self.outer.pop().unwrap_or(DOCUMENT);
    }

    #[inline(always)]
    fn literal(&self, word: &[u8], text: &[u8], at: &mut usize, is_last: bool) -> Result<(), Stop> {
        let rest = &text[*at..];
        if rest.starts_with(word) {
            *at += word.len();
            return Ok(());
        }
        if word.starts_with(rest) && !is_last {
            return Err(Stop::Cut);
        }
        self.unexpected(*at + (word.iter().zip(rest).take_while(|(a, b)| a == b)).count())
    }

    /// `start` is where the part of the number in this text begins.
    #[inline(always)]
    fn number(
        &mut self,
        text: &str,
        start: usize,
        at: &mut usize,
        part: Part,
        is_last: bool,
    ) -> Result<(), Stop> {
        let flaw = match number::read(text.as_bytes(), at, part, is_last) {
            End::Invalid => return self.unexpected(*at),
            End::Cut(part) => {
                self.number_part = part;
                self.keep(&text[start..], exactness::MOST_BYTES);
                return Err(Stop::Cut);
            }
            End::Whole { has_exponent } if !self.token.is_empty() => {
                self.keep(&text[start..*at], exactness::MOST_BYTES);
                exactness::flaw(&mem::take(&mut self.token), has_exponent)
            }
            End::Whole { .. } if !self.rules.has(Rule::InexactNumber) => None,
            End::Whole { has_exponent } => exactness::flaw(&text[start..*at], has_exponent),
        };
        match flaw {
            Some(why) if self.rules.has(Rule::InexactNumber) => {
                stop(Cause::Rule(Rule::InexactNumber), self.token_offset, why)
            }
            _ => Ok(()),
        }
    }

    /// Adds `text` to the token, until that is longer than `enough`.
    fn keep(&mut self, text: &str, enough: usize) {
        let room = enough.saturating_add(1).saturating_sub(self.token.len());
        self.token.push_str(&text[..text.ceil_char_boundary(room)]);
    }

    #[inline(always)]
    fn string(&self, text: &[u8], at: &mut usize, is_last: bool) -> Result<(), Stop> {
        loop {
            *at = past_plain_text(text, *at);
            if text.get(*at) == Some(&b'"') {
                *at += 1;
                return Ok(());
            }
            self.escape(text, at, is_last)?;
            while text.get(*at) == Some(&b'\\') {
                self.escape(text, at, is_last)?;
            }
        }
    }

    /// Reads what ends a run of plain text and is no quote. Returns its code point.
    #[inline(always)]
    fn escape(&self, text: &[u8], at: &mut usize, is_last: bool) -> Result<u32, Stop> {
        let offset = self.offset_of(*at);
        let invalid = |why| Err(Stop::Fault(not_json(offset, why)));
        let (point, length) = match text.get(*at) {
            None => return Err(Stop::Cut),
            Some(b'\\') => match escape::read(&text[*at..], is_last) {
                Escape::Whole(point, length) => (point, length),
                Escape::Cut => return Err(Stop::Cut),
                Escape::Invalid => return invalid("JSON has no such escape"),
            },
            Some(_) => return invalid("a control character in a string has to be escaped"),
        };
        if matches!(point, 0 | 0xD800..0xE000) && self.rules.has(Rule::OddString) {
            let why = ["this is a lone surrogate", "this is U+0000"][usize::from(point == 0)];
            stop(Cause::Rule(Rule::OddString), offset, why)?;
        }
        *at += length;
        Ok(point)
    }

    #[inline(always)]
    fn begin_name(&mut self, at: usize) -> Result<(), Stop> {
        self.token_offset = self.offset_of(at);
        match self.rules.max_members() {
            max if self.level.commas >= max => stop(Cause::Members(max), self.token_offset, ""),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn name(&mut self, text: &str, at: &mut usize, is_last: bool) -> Result<(), Stop> {
        let compares = self.rules.has(Rule::RepeatedName) || self.rules.has(Rule::SimilarName);
        let enough = if compares { usize::MAX } else { SHOWN_BYTES };
        loop {
            let start = mem::replace(at, past_plain_text(text.as_bytes(), *at));
            let (run, max) = (&text[start..*at], self.rules.max_name_bytes());
            if self.offset_of(*at) - (self.token_offset + 1) > max {
                return stop(Cause::NameBytes(max), self.token_offset, "");
            }
            let has_ended = text.as_bytes().get(*at) == Some(&b'"');
            if has_ended && self.token.is_empty() {
                *at += 1;
                return self.judge_name(run, compares);
            }
            self.keep(run, enough);
            if has_ended {
                *at += 1;
                return self.judge_kept_name(compares);
            }
            // Many decoders read every lone surrogate as this, and so see two such names as one.
            let point = self.escape(text.as_bytes(), at, is_last)?;
            let character = char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER);
            self.keep(character.encode_utf8(&mut [0; 4]), enough);
        }
    }

    #[inline(never)]
    fn judge_kept_name(&mut self, compares: bool) -> Result<(), Stop> {
        let mut name = mem::take(&mut self.token);
        let verdict = self.judge_name(&name, compares);
        name.clear();
        self.token = name;
        verdict
    }

    #[inline(always)]
    fn judge_name(&mut self, name: &str, compares: bool) -> Result<(), Stop> {
        let Self { rules, names, .. } = self;
        let broken = |rule, why| stop(Cause::Rule(rule), self.token_offset, why);
        self.level.is_named = true;
        if compares {
            let folds = rules.has(Rule::SimilarName);
            let hash = spelling::hash(name, folds);
            match names.add(name, hash, folds) {
                Kin::Repeated if rules.has(Rule::RepeatedName) => {
                    broken(Rule::RepeatedName, "its object already has this name")?;
                }
                Kin::Similar => {
                    let why = "its object already has this name in another case";
                    broken(Rule::SimilarName, why)?;
                }
                _ => {}
            }
            if (rules.known.as_ref()).is_some_and(|it| it.is_misspelt(name, hash)) {
                let why = "the service reads this name in another case";
                broken(Rule::SimilarName, why)?;
            }
        } else {
            names.replace(name);
        }
        let is_a_member = || self.outer.last().is_some_and(|it| it.closer == b'}');
        let owner = || is_a_member().then(|| names.latest(names.open_objects() - 2));
        if rules.has(Rule::SpecialName) && spelling::is_special(name, owner) {
            broken(Rule::SpecialName, "some runtimes act on this name")?;
        }
        Ok(())
    }
}
