//! What an adapter tells a fuzzer about its decoder's code.

use crate::Bytes;

/// An adapter may say nothing of a longer input, and the fuzzer neither keeps nor makes one.
pub(crate) const TRACED_BYTES: usize = 4096;

/// Of one input. The rest are dropped.
const MOST_COMPARISONS: usize = 4096;
const LONGEST_OPERAND: usize = 256;

/// What the code did with one input.
pub(crate) struct Trace {
    pub(crate) input: Bytes,
    pub(crate) is_accepted: bool,
    pub(crate) notes: Notes,
}

/// The lines that came before a reply.
#[derive(Default)]
pub(crate) struct Notes {
    /// What the code reached. Those that the process has reported before may be missing.
    pub(crate) points: Vec<u64>,
    /// The most promising first.
    pub(crate) comparisons: Vec<Comparison>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comparison {
    pub(crate) wanted: Operand,
    /// Empty bytes for a constant, and where the input had ended.
    pub(crate) seen: Operand,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Bytes(Vec<u8>),
    Number(i128),
}

impl Notes {
    /// Whether `line` is one of these. `None` if it only starts like one.
    pub(super) fn take(&mut self, line: &[u8]) -> Option<bool> {
        if !line.starts_with(b"co") {
            return Some(false);
        }
        let mut words = str::from_utf8(line).ok()?.split_ascii_whitespace();
        match words.next()? {
            "cover" => words.try_for_each(|it| it.parse().ok().map(|it| self.points.push(it)))?,
            "compare" => {
                let wanted = operand(words.next()?)?;
                let seen = operand(words.next().unwrap_or_default())?;
                words.next().is_none().then_some(())?;
                if self.comparisons.len() < MOST_COMPARISONS {
                    self.comparisons.push(Comparison { wanted, seen });
                }
            }
            _ => return Some(false),
        }
        Some(true)
    }
}

fn operand(word: &str) -> Option<Operand> {
    if let Some(number) = word.strip_prefix('#') {
        return number.parse().ok().map(Operand::Number);
    }
    let mut bytes = hex::decode(word).ok()?;
    bytes.truncate(LONGEST_OPERAND);
    Some(Operand::Bytes(bytes))
}
