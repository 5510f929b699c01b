//! Judges a body chunk by chunk.

use std::{fmt, mem};

use crate::breach::{Breach, Cause, Fault};
use crate::reader::{Reader, not_json};
use crate::{Rule, Rules};

/// UTF-8 is validated this far ahead of the reader, which then finds the bytes in the cache.
const PIECE_BYTES: usize = 16 << 10;

/// More than a chunk can leave unread: a cut pair of escapes, and then a cut character.
const REACH: usize = 16;

const UNREADABLE: &str = "it stops being JSON there, so it cannot be shown to keep to that";

/// Holds one body that arrives in chunks to its [`Rules`]. Decode it only after [`finish`](Self::finish).
///
/// ```
/// # use jsontally_rules::Rules;
/// let mut checker = Rules::AMBIGUOUS.checker();
/// checker.feed(b"[900719925")?;
/// checker.feed(b"4740993")?;
/// assert_eq!(checker.finish().unwrap_err().name(), "inexact-number");
/// # Ok::<(), jsontally_rules::Breach>(())
/// ```
pub struct Checker(Option<Box<Active>>);

struct Active {
    reader: Reader,
    /// The start of a token or a character whose end has not come.
    unread: Vec<u8>,
    /// Where the body stopped being JSON, if that is no breach in itself.
    unreadable_from: Option<u64>,
    verdict: Result<(), Breach>,
}

impl Checker {
    #[inline]
    pub(crate) fn new(rules: &Rules) -> Self {
        Self((*rules != Rules::NONE).then(|| Active::new(rules)))
    }

    /// Whether it has anything to refuse.
    #[must_use]
    #[inline]
    pub fn is_active(&self) -> bool {
        self.0.is_some()
    }

    /// Reads the next chunk.
    ///
    /// # Errors
    ///
    /// The first breach. Every later call gives the same.
    #[inline]
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Breach> {
        self.0.as_mut().map_or(Ok(()), |it| it.feed(chunk))
    }

    /// Ends the body.
    ///
    /// # Errors
    ///
    /// As [`feed`](Self::feed). The end can show that the body is cut short, or what its last number is.
    #[inline]
    pub fn finish(&mut self) -> Result<(), Breach> {
        self.0.as_mut().map_or(Ok(()), |it| it.finish())
    }

    /// Starts on another body, and keeps its buffers for that.
    #[inline]
    pub fn restart(&mut self) {
        if let Some(active) = &mut self.0 {
            active.reader.restart();
            active.unread.clear();
            (active.unreadable_from, active.verdict) = (None, Ok(()));
        }
    }
}

/// Leaves out the names that it holds.
impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker").finish_non_exhaustive()
    }
}

impl Active {
    fn new(rules: &Rules) -> Box<Self> {
        Box::new(Self {
            reader: Reader::new(rules.clone()),
            unread: Vec::new(),
            unreadable_from: None,
            verdict: Ok(()),
        })
    }

    fn feed(&mut self, mut chunk: &[u8]) -> Result<(), Breach> {
        while !chunk.is_empty() && self.verdict.is_ok() {
            let mut unread = mem::take(&mut self.unread);
            let mut taken = chunk.len().min(PIECE_BYTES);
            if unread.is_empty() {
                let read = self.read(&chunk[..taken], false);
                unread.extend_from_slice(&chunk[read..taken]);
            } else {
                taken = taken.min(REACH);
                unread.extend_from_slice(&chunk[..taken]);
                unread.drain(..self.read(&unread, false));
                // What is still unread lies in this chunk, and is read with the rest of it.
                if unread.len() < taken {
                    taken -= unread.len();
                    unread.clear();
                }
            }
            (self.unread, chunk) = (unread, &chunk[taken..]);
        }
        self.verdict.clone()
    }

    fn finish(&mut self) -> Result<(), Breach> {
        if self.verdict.is_ok() {
            let unread = mem::take(&mut self.unread);
            self.read(&unread, true);
        }
        self.verdict.clone()
    }

    /// Returns how many of `bytes` it has read.
    fn read(&mut self, bytes: &[u8], is_last: bool) -> usize {
        let start = self.reader.offset;
        let fault = match self.unreadable_from {
            Some(offset) => self.at_risk_in(bytes).map(|it| unreadable(it, offset)),
            None => match self.read_json(bytes, is_last) {
                Ok(read) => return read,
                Err(Fault { cause, offset, .. })
                    if cause == Cause::Rule(Rule::NotJson)
                        && !self.reader.rules.has(Rule::NotJson) =>
                {
                    self.unreadable_from = Some(offset);
                    let rest = &bytes[(offset - start) as usize..];
                    let cause = self.at_risk_before().or_else(|| self.at_risk_in(rest));
                    cause.map(|it| unreadable(it, offset))
                }
                Err(fault) => Some(fault),
            },
        };
        self.verdict = fault.map_or(Ok(()), |it| Err(Breach::new(it, self.reader.path())));
        bytes.len()
    }

    fn read_json(&mut self, bytes: &[u8], is_last: bool) -> Result<usize, Fault> {
        let (text, is_broken) = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => (text, false),
            Err(error) => (
                simdutf8::basic::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default(),
                is_last || error.error_len().is_some(),
            ),
        };
        let end = self.reader.offset + text.len() as u64;
        let read = self.reader.read(text, is_last || is_broken)?;
        if is_broken {
            Err(not_json(end, "this is not UTF-8"))
        } else if is_last && !self.reader.is_whole() {
            Err(not_json(end, "it ends before a whole document"))
        } else {
            Ok(read)
        }
    }

    /// Past an error each decoder reads on in its own way, and may add to what is open.
    fn at_risk_before(&self) -> Option<Cause> {
        let object = self.reader.is_in_an_object().then_some(b'{');
        let number = self.reader.has_met_a_number.then_some(b'0');
        self.at_risk_in(&Vec::from_iter(object.into_iter().chain(number)))
    }

    /// The first rule or limit that some decoder could see broken in bytes that are not JSON.
    fn at_risk_in(&self, bytes: &[u8]) -> Option<Cause> {
        let rules = &self.reader.rules;
        let on = |rule| rules.has(rule).then_some(Cause::Rule(rule));
        let limit = |max, cause: fn(u64) -> Cause| (max < u64::MAX).then(|| cause(max));
        let of_names = [Rule::RepeatedName, Rule::SimilarName, Rule::SpecialName];
        let of_names = (of_names.into_iter().find_map(on))
            .or(limit(rules.max_members(), Cause::Members))
            .or(limit(rules.max_name_bytes(), Cause::NameBytes));
        bytes.iter().find_map(|byte| match byte {
            b'{' => of_names,
            // The last begins a surrogate that is encoded like a character.
            b'\\' | 0x00 | 0xED => on(Rule::OddString),
            b'0'..=b'9' => on(Rule::InexactNumber),
            _ => None,
        })
    }
}

fn unreadable(cause: Cause, offset: u64) -> Fault {
    let why = UNREADABLE;
    Fault { cause, offset, why }
}
