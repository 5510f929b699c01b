//! Defines "valid": an RFC 8259 recogniser that shares no code with the counter.
//!
//! No decoder can stand in for it. They reject `1e999`, lone surrogates or deep nesting, all of
//! which the grammar allows.

/// The member name after which `serde_json::Value` parses a string as JSON.
pub(crate) const RESERVED_NAME: &str = "$serde_json::private::RawValue";

/// What valid JSON holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Valid {
    /// The documents; RFC 8259 alone allows exactly one.
    pub documents: u64,
    /// The values in all of them, repeated members included.
    pub values: u64,
    /// The deepest nesting of arrays and objects.
    pub depth: u64,
    /// The most bytes between the quotes of a string or a member's name.
    pub longest_string: u64,
    /// The most bytes of a number.
    pub longest_number: u64,
    /// Whether a member has the name that `serde_json::Value` reserves.
    pub has_reserved_name: bool,
}

/// Where an input stops being JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invalid {
    /// The first byte that no valid input has here, or the input's length if it is only cut short.
    pub offset: usize,
}

/// Reads any number of whitespace-separated documents in UTF-8, after an optional byte-order mark.
pub fn recognise(input: &[u8]) -> Result<Valid, Invalid> {
    let mut reader = Reader {
        input,
        at: 0,
        held: Valid::default(),
    };
    match reader.documents() {
        Some(()) => Ok(reader.held),
        None => Err(Invalid { offset: reader.at }),
    }
}

/// Reads what RFC 8259 alone allows: one document, and no byte-order mark.
pub(crate) fn recognise_document(input: &[u8]) -> Option<Valid> {
    let held = recognise(input).ok()?;
    (held.documents == 1 && input[0] != 0xEF).then_some(held)
}

/// Whether the inside of a string spells the reserved name, each character as itself or as `\uXXXX`.
pub(crate) fn spells_reserved_name(text: &[u8]) -> bool {
    let rest = RESERVED_NAME.bytes().try_fold(text, |rest, wanted| {
        let Some(escaped) = rest.strip_prefix(b"\\u") else {
            return rest.strip_prefix(&[wanted]);
        };
        let (digits, rest) = escaped.split_at_checked(4)?;
        let digit = |code, &byte| Some(code << 4 | char::from(byte).to_digit(16)?);
        (digits.iter().try_fold(0, digit)? == u32::from(wanted)).then_some(rest)
    });
    rest.is_some_and(<[u8]>::is_empty)
}

/// Each method returns `None` with `at` on the byte that does not fit.
struct Reader<'a> {
    input: &'a [u8],
    at: usize,
    held: Valid,
}

impl Reader<'_> {
    fn documents(&mut self) -> Option<()> {
        if self.peek() == Some(0xEF) {
            self.word("\u{feff}")?;
            // A mark belongs to a document: alone, it is only the start of one.
            self.whitespace();
            self.peek()?;
        }
        self.whitespace();
        while self.peek().is_some() {
            self.document()?;
            self.held.documents += 1;
            if self.whitespace() == 0 && self.peek().is_some() {
                return None;
            }
        }
        Some(())
    }

    fn document(&mut self) -> Option<()> {
        let mut closers = Vec::new();
        loop {
            if closers.last() == Some(&b'}') {
                self.name()?;
            }
            self.whitespace();
            self.held.values += 1;
            if let Some(opener) = self.one_of(b"[{") {
                let closer = if opener == b'[' { b']' } else { b'}' };
                closers.push(closer);
                self.held.depth = self.held.depth.max(closers.len() as u64);
                self.whitespace();
                if self.peek() != Some(closer) {
                    continue;
                }
            } else {
                self.scalar()?;
            }
            loop {
                let Some(&closer) = closers.last() else {
                    return Some(());
                };
                self.whitespace();
                if self.one_of(&[b',', closer])? == b',' {
                    break;
                }
                closers.pop();
            }
        }
    }

    fn name(&mut self) -> Option<()> {
        self.whitespace();
        let start = self.at;
        self.string()?;
        self.held.has_reserved_name |= spells_reserved_name(&self.input[start + 1..self.at - 1]);
        self.whitespace();
        self.word(":")
    }

    fn scalar(&mut self) -> Option<()> {
        match self.peek()? {
            b'"' => self.string(),
            b't' => self.word("true"),
            b'f' => self.word("false"),
            b'n' => self.word("null"),
            _ => self.number(),
        }
    }

    fn number(&mut self) -> Option<()> {
        let start = self.at;
        self.one_of(b"-");
        if self.one_of(b"0").is_none() {
            self.digits()?;
        }
        if self.one_of(b".").is_some() {
            self.digits()?;
        }
        if self.one_of(b"eE").is_some() {
            self.one_of(b"+-");
            self.digits()?;
        }
        self.held.longest_number = self.held.longest_number.max((self.at - start) as u64);
        Some(())
    }

    fn string(&mut self) -> Option<()> {
        self.word("\"")?;
        let start = self.at;
        loop {
            match self.peek()? {
                b'"' => break,
                b'\\' => self.escape()?,
                0x00..0x20 => return None,
                0x20..0x80 => self.at += 1,
                0x80.. => self.wide_character()?,
            }
        }
        self.held.longest_string = self.held.longest_string.max((self.at - start) as u64);
        self.word("\"")
    }

    fn escape(&mut self) -> Option<()> {
        self.word("\\")?;
        if self.one_of(b"\"\\/bfnrtu")? == b'u' {
            for _ in 0..4 {
                self.one_of(b"0123456789abcdefABCDEF")?;
            }
        }
        Some(())
    }

    /// Takes bytes for as long as std calls them an incomplete character.
    fn wide_character(&mut self) -> Option<()> {
        let start = self.at;
        loop {
            let result = str::from_utf8(self.input.get(start..=self.at)?);
            if result.is_err_and(|error| error.error_len().is_some()) {
                return None;
            }
            self.at += 1;
            if result.is_ok() {
                return Some(());
            }
        }
    }

    fn digits(&mut self) -> Option<()> {
        (self.run_of(u8::is_ascii_digit) > 0).then_some(())
    }

    fn whitespace(&mut self) -> usize {
        self.run_of(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))
    }

    fn run_of(&mut self, wanted: impl Fn(&u8) -> bool) -> usize {
        let start = self.at;
        while self.input.get(self.at).is_some_and(&wanted) {
            self.at += 1;
        }
        self.at - start
    }

    fn word(&mut self, word: &str) -> Option<()> {
        word.bytes()
            .try_for_each(|byte| self.one_of(&[byte]).map(drop))
    }

    fn one_of(&mut self, set: &[u8]) -> Option<u8> {
        let byte = self.peek().filter(|byte| set.iter().any(|it| it == byte))?;
        self.at += 1;
        Some(byte)
    }

    fn peek(&self) -> Option<u8> {
        self.input.get(self.at).copied()
    }
}
