//! The counting rule, a byte at a time. Every other back end has to agree with this one.

mod grammar;
mod nesting;
mod tokens;

use crate::{Dialect, Hazard, Limit, Limits, Tally};
use grammar::Grammar;
use tokens::{Event, Tokens};

#[derive(Clone, Debug)]
pub(crate) struct Scanner {
    tokens: Tokens,
    grammar: Grammar,
    depth: u64,
}

impl Scanner {
    pub(crate) const START: Self = Self {
        tokens: Tokens::START,
        grammar: Grammar::START,
        depth: 0,
    };

    /// Counts `bytes` into `tally`, up to the first byte that passes the value or depth limit.
    pub(crate) fn scan(
        &mut self,
        bytes: &[u8],
        limits: &Limits,
        tally: &mut Tally,
    ) -> Result<(), Limit> {
        for &byte in bytes {
            self.count(byte, limits.dialect(), tally);
            tally.bytes += 1;
            limits.admit(tally.values, self.depth)?;
        }
        Ok(())
    }

    fn count(&mut self, byte: u8, dialect: Dialect, tally: &mut Tally) {
        if tally.hazard.is_none() {
            match self.read(byte, dialect) {
                Ok(Event { counts, nests }) => {
                    tally.values += u64::from(counts);
                    self.depth = self.depth.saturating_add_signed(nests);
                    return;
                }
                Err(kind) => {
                    let offset = tally.bytes;
                    tally.hazard = Some(Hazard { kind, offset });
                }
            }
        }
        tally.values += 1;
        self.depth += u64::from(matches!(byte, b'[' | b'{' | b'\\'));
    }

    fn read(&mut self, byte: u8, dialect: Dialect) -> Result<Event, crate::HazardKind> {
        let event = self.tokens.read(byte)?;
        if dialect == Dialect::Lenient {
            self.grammar.read(byte)?;
        }
        Ok(event)
    }
}

const fn is_whitespace(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}
