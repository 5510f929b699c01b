//! Runs a model a byte at a time. It shares no code with the scanner, only the type of a step.
//!
//! The caller keeps the stack of open containers, so a [`Reader`] has finitely many states.

use jsontally_scanner::{Change, Step};

use crate::model::{Habit::*, Model};

const RESERVED_NAME: &[u8] = b"$serde_json::private::RawValue";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Container {
    Array,
    Object,
}

/// What a byte does to the nesting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Same,
    Open(Container),
    Close,
    /// A lookup passed over the byte. It builds only what it finds, and no level around that.
    Unbuilt,
}

/// What a byte does to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Progress {
    /// To the values built, the nesting, and the string or number that it is reading.
    pub(crate) step: Step,
    pub(crate) level: Level,
}

/// What comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    Start,
    /// The rest of a byte-order mark.
    Mark(&'static [u8]),
    Value,
    ValueOrClose,
    Name,
    NameOrClose,
    Colon,
    AfterValue,
    /// The rest of a word such as `true`.
    Word(&'static [u8]),
    Number(Part),
    Text,
    Escape,
    /// This many digits of a `\u` escape.
    Hex(u8),
    /// The rest of a character in UTF-8, as the range of each byte.
    Tail(&'static [(u8, u8)]),
    /// The most that a decoder can build: a value for each byte, a level that nothing closes for
    /// each bracket or escape of one, and a string and a number that never end.
    Anything,
    /// Nothing, after an error.
    Stopped,
}

impl Mode {
    fn is_in_string(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Escape | Self::Hex(_) | Self::Tail(_)
        )
    }

    /// What `byte`, which led from this mode to `next`, does to the lengths of a string and a number.
    fn lengths(self, next: Self, byte: u8, begins: bool) -> (Change, Change) {
        const GROWS: Change = Change::Add(1);
        const NONE: Change = Change::Set(0);
        match (self, next) {
            (_, Self::Anything) => (GROWS, GROWS),
            _ if self.is_in_string() && next.is_in_string() => (GROWS, NONE),
            (Self::Number(_), Self::Number(_)) if begins => (NONE, Change::Set(1)),
            // Of what has stopped being a JSON number, each run of digits is measured.
            (_, Self::Number(Part::Malformed)) if !byte.is_ascii_digit() => (NONE, NONE),
            (_, Self::Number(_)) => (NONE, GROWS),
            _ => (NONE, NONE),
        }
    }
}

/// The part of a number that was read last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Minus,
    Zero,
    Integer,
    Point,
    Fraction,
    E,
    Sign,
    Exponent,
    Malformed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reader {
    pub(crate) mode: Mode,
    /// A name or a byte-order mark has begun, and the value after it has not.
    pub(crate) awaits_value: bool,
    /// How many characters of the reserved name this name has, while it has no others.
    spelt: Option<u8>,
    /// The next value has been built already.
    is_ahead: bool,
}

/// The next mode, whether a value begins, and the nesting; or `None` for an error.
type Move = Option<(Mode, bool, Level)>;

const fn to(mode: Mode) -> Move {
    Some((mode, false, Level::Same))
}

impl Reader {
    pub(crate) const START: Self = Self {
        mode: Mode::Start,
        awaits_value: false,
        spelt: None,
        is_ahead: false,
    };

    /// Whether it is still following a grammar, and so has a use for the stack.
    pub(crate) fn is_parsing(&self) -> bool {
        !matches!(self.mode, Mode::Anything | Mode::Stopped)
    }

    /// Reads `byte` inside the container `top`.
    pub(crate) fn read(&mut self, model: &Model, byte: u8, top: Option<Container>) -> Progress {
        // Gson builds a word from a mark that is cut short, so the first value may come this early.
        let is_early = self.mode == Mode::Start && byte == 0xEF && model.has(Forgives);
        let is_wild = self.mode == Mode::Anything
            || self.mode != Mode::Stopped && byte == 0 && model.has(Transcodes);
        let parsed = (!is_wild).then(|| self.parse(model, byte, top)).flatten();
        let (mode, begins, level) = parsed.unwrap_or(match byte {
            _ if !is_wild && !model.has(Forgives) => (Mode::Stopped, false, Level::Same),
            b'[' | b'{' | b'\\' => (Mode::Anything, true, Level::Open(Container::Array)),
            _ => (Mode::Anything, true, Level::Same),
        });
        let builds = is_early || begins && !self.is_ahead;
        let (string, number) = self.mode.lengths(mode, byte, begins);
        self.mode = mode;
        self.is_ahead = is_early || self.is_ahead && !begins;
        self.awaits_value &= !begins && self.is_parsing();
        self.spelt = self.spelt.filter(|_| self.awaits_value);
        let levels = match level {
            Level::Open(_) => 1,
            Level::Close => -1,
            Level::Same | Level::Unbuilt => 0,
        };
        let step = Step {
            values: builds.into(),
            levels,
            string,
            number,
        };
        Progress { step, level }
    }

    fn parse(&mut self, model: &Model, byte: u8, top: Option<Container>) -> Move {
        use Mode::*;
        let is_space = b" \t\n\r".contains(&byte) || byte < b' ' && model.has(Lax);
        match (self.mode, byte) {
            (Start, 0xEF | 0xBB | 0xBF) if model.has(Lax) => to(Start),
            (Start, 0xEF) => self.mark(b"\xBB\xBF"),
            (Start, 0xFE) if model.has(Transcodes) => self.mark(b"\xFF"),
            (Start, 0xFF) if model.has(Transcodes) => self.mark(b"\xFE"),
            (Mark(&[last]), _) if byte == last => to(Value),
            (Word(&[last]), _) if byte == last => to(AfterValue),
            (Mark([next, rest @ ..]), _) if byte == *next => to(Mark(rest)),
            (Word([next, rest @ ..]), _) if byte == *next => to(Word(rest)),

            (Start, _) if is_space => to(Value),
            (Value | ValueOrClose | Name | NameOrClose | Colon, _) if is_space => to(self.mode),
            (ValueOrClose, b']') | (NameOrClose, b'}') => Some((AfterValue, false, Level::Close)),
            (Start | Value | ValueOrClose, _) => value(model, byte),
            (Name | NameOrClose, b'"') => {
                (self.awaits_value, self.spelt) = (true, model.has(Reparses).then_some(0));
                to(Text)
            }
            (NameOrClose, _) if model.has(LooksUp) => Some((NameOrClose, false, Level::Unbuilt)),
            (Colon, b':') if self.spelt.is_some() => to(Anything),
            (Colon, b':') => to(Value),
            (AfterValue, _) => after_value(model, byte, is_space, top),

            (Number(Part::Minus), b'I') if model.has(NonFinite) => to(Word(b"nfinity")),
            (Number(part), b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E')
                if model.has(Lax) && top.is_some() =>
            {
                to(Number(part.then(byte).unwrap_or(Part::Malformed)))
            }
            (Number(part), _) => match part.then(byte) {
                Some(next) => to(Number(next)),
                None if part.can_end() || model.has(Lax) && top.is_some() => {
                    after_value(model, byte, is_space, top)
                }
                None => None,
            },
            (Text | Escape | Hex(_) | Tail(_), _) => self.string(model, byte),
            (Mark(_) | Word(_) | Name | NameOrClose | Colon | Anything | Stopped, _) => None,
        }
    }

    fn mark(&mut self, rest: &'static [u8]) -> Move {
        self.awaits_value = true;
        to(Mode::Mark(rest))
    }

    fn string(&mut self, model: &Model, byte: u8) -> Move {
        use Mode::*;
        const ANY: (u8, u8) = (0x80, 0xBF);
        self.spell(byte);
        let is_lax = model.has(Lax);
        let fits_escape = byte.is_ascii_hexdigit() || model.has(JumpsEscape);
        to(match (self.mode, byte) {
            (Text, b'"') if self.awaits_value => Colon,
            (Text, b'"') => AfterValue,
            (Text, b'\\') => Escape,
            (Escape, b'u') if !is_lax || model.has(JumpsEscape) => Hex(4),
            (Text | Escape, _) if is_lax => Text,
            (Escape, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => Text,
            (Hex(1), _) if fits_escape => Text,
            (Hex(left), _) if fits_escape => Hex(left - 1),
            // RFC 3629, section 4.
            (Text, 0x20..=0x7F) => Text,
            (Text, 0xC2..=0xDF) => Tail(&[ANY]),
            (Text, 0xE0) => Tail(&[(0xA0, 0xBF), ANY]),
            (Text, 0xED) => Tail(&[(0x80, 0x9F), ANY]),
            (Text, 0xE1..=0xEF) => Tail(&[ANY, ANY]),
            (Text, 0xF0) => Tail(&[(0x90, 0xBF), ANY, ANY]),
            (Text, 0xF1..=0xF3) => Tail(&[ANY, ANY, ANY]),
            (Text, 0xF4) => Tail(&[(0x80, 0x8F), ANY, ANY]),
            (Tail(&[(min, max), ref rest @ ..]), _) if (min..=max).contains(&byte) => {
                if rest.is_empty() { Text } else { Tail(rest) }
            }
            _ => return None,
        })
    }

    /// Follows the reserved name through a string, each character as itself or as `\u00XX`.
    fn spell(&mut self, byte: u8) {
        let Some(spelt) = self.spelt else { return };
        self.spelt = match (self.mode, byte, RESERVED_NAME.get(usize::from(spelt))) {
            (Mode::Text, b'"', None) => Some(spelt),
            (Mode::Text, b'\\', Some(_)) | (Mode::Escape, b'u', _) => Some(spelt),
            (Mode::Text, _, Some(&wanted)) if byte == wanted => Some(spelt + 1),
            (Mode::Hex(left), _, Some(&wanted)) => {
                let digits = [wanted % 16, wanted / 16, 0, 0].map(u32::from);
                let is_right = char::from(byte).to_digit(16) == Some(digits[usize::from(left - 1)]);
                is_right.then_some(spelt + u8::from(left == 1))
            }
            _ => None,
        };
    }
}

fn value(model: &Model, byte: u8) -> Move {
    let mode = match byte {
        b'[' => return Some((Mode::ValueOrClose, true, Level::Open(Container::Array))),
        b'{' => return Some((Mode::NameOrClose, true, Level::Open(Container::Object))),
        b'"' => Mode::Text,
        b't' => Mode::Word(b"rue"),
        b'f' => Mode::Word(b"alse"),
        b'n' => Mode::Word(b"ull"),
        b'N' if model.has(NonFinite) => Mode::Word(b"aN"),
        b'I' if model.has(NonFinite) => Mode::Word(b"nfinity"),
        b'-' => Mode::Number(Part::Minus),
        _ => Mode::Number(Part::Minus.then(byte)?),
    };
    Some((mode, true, Level::Same))
}

fn after_value(model: &Model, byte: u8, is_space: bool, top: Option<Container>) -> Move {
    match (top, byte) {
        (None, _) if is_space => to(Mode::Value),
        (None, _) if model.has(Adjacent) => value(model, byte),
        (Some(_), _) if is_space => to(Mode::AfterValue),
        (Some(Container::Array), b',') => to(Mode::Value),
        (Some(Container::Object), b',') => to(Mode::Name),
        (Some(Container::Array), b']') | (Some(Container::Object), b'}') => {
            Some((Mode::AfterValue, false, Level::Close))
        }
        _ => None,
    }
}

impl Part {
    /// RFC 8259, section 6.
    fn then(self, byte: u8) -> Option<Self> {
        use Part::*;
        Some(match (self, byte) {
            (Minus, b'0') => Zero,
            (Minus | Integer, b'0'..=b'9') => Integer,
            (Zero | Integer, b'.') => Point,
            (Point | Fraction, b'0'..=b'9') => Fraction,
            (Zero | Integer | Fraction, b'e' | b'E') => E,
            (E, b'+' | b'-') => Sign,
            (E | Sign | Exponent, b'0'..=b'9') => Exponent,
            _ => return None,
        })
    }

    pub(crate) fn can_end(self) -> bool {
        !matches!(self, Self::Minus | Self::Point | Self::E | Self::Sign)
    }
}

/// What a model or the scanner has come to on one input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub(crate) values: i64,
    pub(crate) depth: i64,
    pub(crate) string: i64,
    pub(crate) number: i64,
}

impl Totals {
    pub(crate) fn add(&mut self, step: Step) {
        let changed = |length, change| match change {
            Change::Add(more) => length + more,
            Change::Set(length) => length,
        };
        self.values += step.values;
        self.depth = (self.depth + step.levels).max(0);
        self.string = changed(self.string, step.string);
        self.number = changed(self.number, step.number);
    }
}

/// A model on one input, with the whole stack.
pub(crate) struct Run<'a> {
    model: &'a Model,
    pub(crate) reader: Reader,
    pub(crate) stack: Vec<Container>,
    pub(crate) totals: Totals,
}

impl<'a> Run<'a> {
    pub(crate) fn new(model: &'a Model, input: &[u8]) -> Self {
        let mut run = Self {
            model,
            reader: Reader::START,
            stack: Vec::new(),
            totals: Totals::default(),
        };
        run.feed(input);
        run
    }

    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let top = self.stack.last().copied();
            let Progress { step, level } = self.reader.read(self.model, byte, top);
            self.totals.add(step);
            if level == Level::Unbuilt {
                self.totals.depth = 0;
            }
            match level {
                Level::Open(container) => self.stack.push(container),
                Level::Close => drop(self.stack.pop()),
                Level::Same | Level::Unbuilt => {}
            }
        }
    }
}

impl Model {
    /// The values that it builds from `input`.
    #[must_use]
    pub fn builds(&self, input: &[u8]) -> u64 {
        Run::new(self, input).totals.values.cast_unsigned()
    }
}
