//! The counting rule once more, a token at a time and free to look ahead.
//!
//! Decoders stop at their first error, so they say nothing of the bytes after it, and back ends that
//! share a mistake agree with each other. This reading shares no code with the counter.

use std::ffi::CStr;
use std::ops::Range;

use jsontally_scanner::{Dialect, HazardKind};

use crate::laws::recogniser::{Invalid, Valid, recognise, spells_reserved_name};

/// The nesting that the lenient dialect can validate.
pub(crate) const LENIENT_LEVELS: usize = 1024;

/// What the rule makes of one input.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    /// The offset at which each value is counted.
    pub(crate) values: Vec<usize>,
    /// Those of `values` that the rule leaves open: they follow a misplaced `.` or exponent.
    pub(crate) optional: Vec<usize>,
    /// The offset at which each level is first reached.
    pub(crate) levels: Vec<usize>,
    pub(crate) strings: Runs,
    pub(crate) numbers: Runs,
    pub(crate) hazard: Option<(HazardKind, usize)>,
    depth: usize,
    ignores_hazards: bool,
}

/// The count as it would be if the rule had no hazards. As in a vector scanner, a backslash escapes
/// a quote whether or not it stands in a string.
///
/// It is too low on some inputs, which is its use: it shows a reviewer what each hazard prevents.
pub fn count_without_hazards(input: &[u8]) -> u64 {
    let mut reading = Reading {
        ignores_hazards: true,
        ..Reading::default()
    };
    reading.tokens(input).expect("only a hazard stops it");
    reading.values.len() as u64
}

/// The runs of bytes that are measured as one string, or as one number.
#[derive(Debug, Default)]
pub(crate) struct Runs {
    /// Each is longer than all before it. No other run can be the first over a limit.
    longest_yet: Vec<Range<usize>>,
    latest: Range<usize>,
}

impl Runs {
    /// The length of the longest run in the bytes before `end`.
    pub(crate) fn longest_before(&self, end: usize) -> u64 {
        let cut = |run: &Range<usize>| (run.start..run.end.min(end)).len();
        self.longest_yet.iter().map(cut).max().unwrap_or(0) as u64
    }

    /// The offset of the first byte that makes a run longer than `max`.
    pub(crate) fn first_over(&self, max: usize) -> Option<usize> {
        (self.longest_yet.iter()).find_map(|run| run.clone().nth(max))
    }

    /// Bytes that touch the latest run belong to it.
    fn add(&mut self, mut run: Range<usize>) {
        if run.start == self.latest.end {
            run.start = self.latest.start;
        }
        if run.len() > self.longest_yet.last().map_or(0, Range::len) {
            self.longest_yet.push(run.clone());
        }
        self.latest = run;
    }
}

/// The last token, as far as a member is concerned.
#[derive(Clone, Copy, PartialEq)]
enum Behind {
    Name { reserved: bool },
    MemberColon,
    OtherColon,
    Other,
}

impl Reading {
    pub(crate) fn of(input: &[u8], dialect: Dialect) -> Self {
        let strict = Self::strict(input);
        match dialect {
            Dialect::Lenient => strict.into_lenient(input, recognise(input)),
            _ => strict,
        }
    }

    pub(crate) fn strict(input: &[u8]) -> Self {
        let mut reading = Self::up_to_strict_hazard(input);
        reading.distrust_the_rest(input);
        reading
    }

    /// Turns the strict reading of `input` into the lenient one.
    pub(crate) fn into_lenient(mut self, input: &[u8], recognised: Result<Valid, Invalid>) -> Self {
        if let Some((kind, offset)) = self.lenient_hazard(input, recognised.err()) {
            self = Self::up_to_strict_hazard(&input[..offset]);
            self.hazard = Some((kind, offset));
            self.distrust_the_rest(input);
        }
        // A byte-order mark, whole or not, pays for the first value.
        if input.first() == Some(&0xEF) {
            self.values.splice(..self.values.len().min(1), [0]);
        }
        self
    }

    /// From a hazard on, every byte is a value and part of a string and of a number, and nothing closes.
    fn distrust_the_rest(&mut self, input: &[u8]) {
        let trusted = self.hazard.map_or(input.len(), |(_, offset)| offset);
        self.values.extend(trusted..input.len());
        self.strings.add(trusted..input.len());
        self.numbers.add(trusted..input.len());
        for (offset, byte) in (trusted..).zip(&input[trusted..]) {
            if matches!(byte, b'[' | b'{' | b'\\') {
                self.descend(offset);
            }
        }
    }

    /// A hazard of the lenient dialect alone, if one comes before any strict hazard.
    fn lenient_hazard(
        &self,
        input: &[u8],
        invalid: Option<Invalid>,
    ) -> Option<(HazardKind, usize)> {
        let not_json = invalid.map(|invalid| invalid.offset);
        let too_deep = self.levels.get(LENIENT_LEVELS).copied();
        let trusted = self.hazard.map_or(input.len(), |(_, offset)| offset);
        [
            (HazardKind::NotJson, not_json),
            (HazardKind::TooDeep, too_deep),
        ]
        .into_iter()
        .filter_map(|(kind, offset)| Some((kind, offset?)))
        .min_by_key(|&(_, offset)| offset)
        .filter(|&(_, offset)| offset < trusted)
    }

    fn up_to_strict_hazard(input: &[u8]) -> Self {
        let nul = CStr::from_bytes_until_nul(input)
            .ok()
            .map(CStr::count_bytes);
        // Room for most inputs, since growing takes longer than reading them.
        let mut reading = Self {
            values: Vec::with_capacity(64),
            levels: Vec::with_capacity(16),
            ..Self::default()
        };
        let hazard = reading.tokens(&input[..nul.unwrap_or(input.len())]).err();
        reading.hazard = hazard.or(nul.map(|offset| (HazardKind::NulByte, offset)));
        reading
    }

    fn tokens(&mut self, input: &[u8]) -> Result<(), (HazardKind, usize)> {
        let mut behind = Behind::Other;
        let mut optional_until = 0;
        let mut at = 0;
        while let Some(&byte) = input.get(at) {
            if matches!(byte, b' ' | b'\t' | b'\n' | b'\r') {
                at += 1;
                continue;
            }
            let starts_token = match byte {
                b'{' | b'[' | b'"' | b't' | b'f' | b'n' | b'N' | b'-' | b'0'..=b'9' => true,
                b'I' => !input[..at].ends_with(b"-"),
                _ => false,
            };
            if starts_token && behind != Behind::MemberColon {
                self.values.push(at);
                self.optional.extend((at < optional_until).then_some(at));
            }
            let mut end = at + 1;
            match byte {
                b'\\' if self.ignores_hazards => {
                    end += usize::from(matches!(input.get(end), Some(b'"' | b'\\')))
                }
                b'\\' => return Err((HazardKind::StrayBackslash, at)),
                b'[' | b'{' => self.descend(at),
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                b'N' => end += 2 * input[end..].chunks(2).take_while(|it| it == b"aN").count(),
                b'I' => {
                    let letters = input[end..].iter().zip(b"nfinity");
                    end += letters.take_while(|(byte, wanted)| byte == wanted).count();
                }
                b'"' => {
                    let closing = closing_quote(input, at, self.ignores_hazards);
                    self.strings
                        .add(at + 1..closing.unwrap_or_else(|(_, offset)| offset));
                    end = closing? + 1;
                }
                b'-' | b'0'..=b'9' => {
                    end = number_end(input, at);
                    if at >= self.numbers.latest.end {
                        self.numbers.add(at..touching_numbers_end(input, end));
                    }
                    if end >= optional_until && matches!(input.get(end), Some(b'.' | b'e' | b'E')) {
                        optional_until = skip(input, end, |it| b"0123456789.eE+-".contains(it));
                    }
                }
                _ => {}
            }
            behind = match (byte, behind) {
                (b':', Behind::Name { reserved: true }) if !self.ignores_hazards => {
                    return Err((HazardKind::ReservedName, at));
                }
                (b':', Behind::Name { .. }) => Behind::MemberColon,
                (b':', _) => Behind::OtherColon,
                (b'"', Behind::Name { .. } | Behind::Other) => Behind::Name {
                    reserved: spells_reserved_name(&input[at + 1..end - 1]),
                },
                _ => Behind::Other,
            };
            at = end;
        }
        Ok(())
    }

    fn descend(&mut self, offset: usize) {
        self.depth += 1;
        if self.depth > self.levels.len() {
            self.levels.push(offset);
        }
    }
}

/// The input's length if the string is never closed.
fn closing_quote(
    input: &[u8],
    opening_quote: usize,
    ignores_hazards: bool,
) -> Result<usize, (HazardKind, usize)> {
    let mut at = opening_quote + 1;
    loop {
        at += match input.get(at..).unwrap_or_default() {
            [] | [b'"', ..] => return Ok(at.min(input.len())),
            [b'\\', b'u', rest @ ..] if !ignores_hazards => {
                let mut digits = rest.iter().take(4);
                if let Some(bad) = digits.position(|byte| matches!(byte, b'"' | b'\\')) {
                    return Err((HazardKind::BrokenEscape, at + 2 + bad));
                }
                6
            }
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// The end of the longest run from `start` that can still become a JSON number.
fn number_end(input: &[u8], start: usize) -> usize {
    let digits = |at| skip(input, at, u8::is_ascii_digit);
    let integer = start + usize::from(input[start] == b'-');
    let mut at = match input.get(integer) {
        Some(b'0') => integer + 1,
        Some(b'1'..=b'9') => digits(integer),
        _ => return integer,
    };
    if input.get(at) == Some(&b'.') {
        let fraction = at + 1;
        at = digits(fraction);
        if at == fraction {
            return at;
        }
    }
    match input[at..] {
        [b'e' | b'E', b'+' | b'-', ..] => digits(at + 2),
        [b'e' | b'E', ..] => digits(at + 1),
        _ => at,
    }
}

/// From the end of a number, the end of all that is measured with it: further numbers that touch it,
/// and a `.` or an exponent after any digit.
fn touching_numbers_end(input: &[u8], end: usize) -> usize {
    let continues = |pair: &&[u8]| {
        matches!(
            pair,
            [_, b'0'..=b'9' | b'-'] | [b'0'..=b'9', b'.' | b'e' | b'E'] | [b'e' | b'E', b'+']
        )
    };
    end + input[end - 1..].windows(2).take_while(continues).count()
}

/// The offset of the first byte from `at` on that is not `wanted`.
fn skip(input: &[u8], at: usize, wanted: impl Fn(&u8) -> bool) -> usize {
    at + input[at..].iter().take_while(|byte| wanted(byte)).count()
}
