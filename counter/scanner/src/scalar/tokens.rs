//! The strict dialect: which bytes start a token, which tokens are free, and its four hazards.

use super::is_whitespace;
use crate::HazardKind;
use crate::hazard::RESERVED_NAME;

/// What one byte does to the count, the depth and the lengths.
#[derive(Default)]
pub(super) struct Event {
    pub(super) counts: bool,
    pub(super) nests: i64,
    /// It stands between a string's quotes.
    pub(super) in_string: bool,
    pub(super) in_number: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tokens {
    string: Option<Text>,
    number: Number,
    letters: Letters,
    member: Member,
}

/// How much of `"name" :` lies just behind, whitespace aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Member {
    None,
    Name { reserved: bool },
    NameAndColon,
    ColonAlone,
}

/// The last byte's part in a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Number {
    None,
    Minus,
    LeadingZero,
    Digit,
    Exponent,
    /// A `.` or an exponent's sign.
    BeforeDigits,
}

/// The last byte's part in `NaN` or `Infinity`, inside which stand letters that begin other tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Letters {
    None,
    Minus,
    N,
    Na,
    /// An `I`, or one of the `n`, `f`, `i` and `t` that run on from it.
    Infinity,
}

/// The inside of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Text {
    is_name: bool,
    escape: Escape,
    /// What is left of the reserved name, while the string is a prefix of it.
    reserved_rest: Option<&'static [u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Escape {
    None,
    Backslash,
    Unicode { left: u8 },
}

impl Tokens {
    pub(super) const START: Self = Self {
        string: None,
        number: Number::None,
        letters: Letters::None,
        member: Member::None,
    };

    pub(super) fn read(&mut self, byte: u8) -> Result<Event, HazardKind> {
        if byte == 0 {
            return Err(HazardKind::NulByte);
        }
        let Some(text) = &mut self.string else {
            return self.read_outside_strings(byte);
        };
        if let Some(member) = text.read(byte)? {
            self.member = member;
            self.string = None;
        }
        Ok(Event {
            in_string: self.string.is_some(),
            ..Event::default()
        })
    }

    fn read_outside_strings(&mut self, byte: u8) -> Result<Event, HazardKind> {
        let starts_number = self.number.read(byte);
        let starts_literal = self.letters.read(byte);
        if is_whitespace(byte) {
            return Ok(Event::default());
        }
        let behind = self.member;
        self.member = match (byte, behind) {
            (b'\\', _) => return Err(HazardKind::StrayBackslash),
            (b':', Member::Name { reserved: true }) => return Err(HazardKind::ReservedName),
            (b':', Member::Name { .. }) => Member::NameAndColon,
            (b':', _) => Member::ColonAlone,
            _ => Member::None,
        };
        if byte == b'"' {
            self.string = Some(Text {
                is_name: !matches!(behind, Member::NameAndColon | Member::ColonAlone),
                escape: Escape::None,
                reserved_rest: Some(RESERVED_NAME),
            });
        }
        let starts_token = starts_number || starts_literal || matches!(byte, b'{' | b'[' | b'"');
        Ok(Event {
            // A member was charged at its name.
            counts: starts_token && behind != Member::NameAndColon,
            nests: match byte {
                b'[' | b'{' => 1,
                b']' | b'}' => -1,
                _ => 0,
            },
            in_string: false,
            in_number: self.number != Number::None,
        })
    }
}

impl Number {
    /// Whether `byte` starts a number.
    ///
    /// A second `.` or exponent continues the number, since every decoder stops there anyway.
    fn read(&mut self, byte: u8) -> bool {
        let (next, starts) = match (*self, byte) {
            (Self::Exponent, b'+' | b'-') => (Self::BeforeDigits, false),
            (Self::LeadingZero | Self::Digit, b'.') => (Self::BeforeDigits, false),
            (Self::LeadingZero | Self::Digit, b'e' | b'E') => (Self::Exponent, false),
            (_, b'-') => (Self::Minus, true),
            (Self::Minus, b'0') => (Self::LeadingZero, false),
            (Self::None | Self::LeadingZero, b'0') => (Self::LeadingZero, true),
            (Self::None | Self::LeadingZero, b'1'..=b'9') => (Self::Digit, true),
            (_, b'0'..=b'9') => (Self::Digit, false),
            _ => (Self::None, false),
        };
        *self = next;
        starts
    }
}

impl Letters {
    /// Whether `byte` starts `true`, `false`, `null`, `NaN` or `Infinity`.
    fn read(&mut self, byte: u8) -> bool {
        let (next, starts) = match (*self, byte) {
            (Self::Infinity, b'n' | b'f' | b'i' | b't') => (Self::Infinity, false),
            (_, b't' | b'f' | b'n') => (Self::None, true),
            (_, b'-') => (Self::Minus, false),
            // `-Infinity` was counted at its sign.
            (behind, b'I') => (Self::Infinity, behind != Self::Minus),
            (behind, b'N') => (Self::N, behind != Self::Na),
            (Self::N, b'a') => (Self::Na, false),
            _ => (Self::None, false),
        };
        *self = next;
        starts
    }
}

impl Text {
    /// At the closing quote, returns what the string is to a member.
    fn read(&mut self, byte: u8) -> Result<Option<Member>, HazardKind> {
        match (self.escape, byte) {
            (Escape::None, b'"') if self.is_name => {
                let reserved = self.reserved_rest.is_some_and(<[u8]>::is_empty);
                return Ok(Some(Member::Name { reserved }));
            }
            (Escape::None, b'"') => return Ok(Some(Member::None)),
            (Escape::None, b'\\') => self.escape = Escape::Backslash,
            (Escape::None, _) => self.end_character(self.wanted() == Some(byte)),
            (Escape::Backslash, b'u') => self.escape = Escape::Unicode { left: 4 },
            // The reserved name has no character with a short escape.
            (Escape::Backslash, _) => self.end_character(false),
            (Escape::Unicode { .. }, b'"' | b'\\') => return Err(HazardKind::BrokenEscape),
            // Comparing digit by digit leaves no code to remember, and so few states to prove.
            (Escape::Unicode { left }, _) => {
                let left = left - 1;
                let digit = char::from(byte).to_digit(16);
                let wanted = self.wanted().map(|it| u32::from(it) >> (4 * left) & 0xF);
                self.reserved_rest = self.reserved_rest.filter(|_| digit == wanted);
                match left {
                    0 => self.end_character(true),
                    _ => self.escape = Escape::Unicode { left },
                }
            }
        }
        Ok(None)
    }

    /// The reserved name's next character.
    fn wanted(&self) -> Option<u8> {
        self.reserved_rest?.first().copied()
    }

    fn end_character(&mut self, is_wanted: bool) {
        self.escape = Escape::None;
        self.reserved_rest = match self.reserved_rest {
            Some([_, rest @ ..]) if is_wanted => Some(rest),
            _ => None,
        };
    }
}
