//! The count of one file, as one body or record by record.

use jsontally::framing::{self, RecordCounter};
use jsontally::{Backend, Checker, Counter, Dialect, Framing, Hazard, Limits, Rule, Rules, Tally};
use memchr::memchr;

use super::flaws::{self, VALIDATING};
use crate::compression::MAGIC_BYTES;

/// How files are counted.
pub struct Method {
    pub limits: Limits,
    pub total: Limits,
    pub rules: Rules,
    pub framing: Option<Framing>,
    pub backend: Backend,
}

pub struct Scan {
    counter: Counting,
    /// That of a whole file. A counter of records has its own.
    checker: Checker,
    /// An event stream is no JSON, so it has none. Nor has a scan whose counter or rules validate.
    validator: Option<Counter>,
    /// The bytes that the validator was spared, all before its hazard.
    spared: u64,
    start: Vec<u8>,
}

#[allow(clippy::large_enum_variant, reason = "both hold a counter")]
enum Counting {
    Whole(Counter),
    Records(RecordCounter),
}

impl Scan {
    /// It is `None` if this machine cannot run the back end.
    pub fn new(method: &Method) -> Option<Self> {
        let Method {
            limits,
            total,
            ref rules,
            framing,
            backend,
        } = *method;
        let counter = match framing {
            None => Counting::Whole(Counter::with_backend(limits, backend)?),
            Some(framing) => Counting::Records(
                RecordCounter::new(framing, limits)
                    .with_total(total)
                    .refuse(rules)
                    .with_backend(backend)?,
            ),
        };
        let needs_validating = match framing {
            None => !rules.has(Rule::NotJson),
            Some(framing) => framing != Framing::Sse,
        };
        Some(Self {
            counter,
            checker: framing.map_or(rules, |_| &Rules::NONE).checker(),
            validator: needs_validating.then(|| Counter::new(VALIDATING)),
            spared: 0,
            start: Vec::new(),
        })
    }

    /// One pass that both counts and validates, since up to its first hazard the lenient count is the
    /// strict one. Its result holds only if it [is conclusive](Self::is_conclusive).
    pub fn in_one_pass(method: &Method) -> Option<Self> {
        let limits = method.limits.with_dialect(Dialect::Lenient);
        Some(Self {
            counter: Counting::Whole(Counter::with_backend(limits, method.backend)?),
            checker: Rules::NONE.checker(),
            validator: None,
            spared: 0,
            start: Vec::new(),
        })
    }

    /// Whether a scan [in one pass](Self::in_one_pass) that has ended says all that two would.
    pub fn is_conclusive(&self, is_refused: bool) -> bool {
        let Counting::Whole(counter) = &self.counter else {
            return false;
        };
        let Tally { values, hazard, .. } = counter.tally();
        // The lenient dialect charges the first value early, at a byte-order mark.
        let may_be_early = self.start.first() == Some(&0xEF) && values == 1;
        hazard.is_none() && !may_be_early && (is_refused || flaws::can_tell(counter.clone()))
    }

    /// Takes over the hazard that a scan in one pass has found, and so need not validate again.
    pub fn learn_from(&mut self, one_pass: Self) {
        if let Counting::Whole(counter) = one_pass.counter
            && counter.tally().hazard.is_some()
        {
            self.validator = Some(counter);
        }
    }

    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), framing::Error> {
        self.start
            .extend(chunk.iter().take(MAGIC_BYTES - self.start.len()));
        let (Some(_), Counting::Records(_)) = (&self.validator, &self.counter) else {
            return self.validate_and_count(chunk);
        };
        let (first_line, rest) = chunk.split_at(memchr(b'\n', chunk).map_or(0, |at| at + 1));
        self.validate_and_count(first_line)?;
        let valid = self.count_valid_lines(rest);
        self.validate_and_count(&rest[valid..])
    }

    /// Spares the validator the lines that their count shows to be valid, and returns their length.
    fn count_valid_lines(&mut self, text: &[u8]) -> usize {
        match (&self.validator, &mut self.counter) {
            (Some(validator), Counting::Records(counter)) if flaws::is_whole(validator.clone()) => {
                let length = counter.feed_valid(text);
                self.spared += length as u64;
                length
            }
            _ => 0,
        }
    }

    fn validate_and_count(&mut self, chunk: &[u8]) -> Result<(), framing::Error> {
        if let Some(validator) = &mut self.validator
            && validator.tally().hazard.is_none()
        {
            validator.feed(chunk)?;
        }
        match &mut self.counter {
            Counting::Whole(counter) => {
                // The count stops at a breach, so that a limit is named only if it comes first.
                let verdict = self.checker.feed(chunk);
                let end = verdict
                    .as_ref()
                    .err()
                    .map_or(u64::MAX, |it| it.offset() + 1);
                let length = end
                    .saturating_sub(counter.tally().bytes)
                    .min(chunk.len() as u64);
                counter.feed(&chunk[..length as usize])?;
                Ok(verdict?)
            }
            Counting::Records(counter) => counter.feed(chunk),
        }
    }

    /// Ends a file that has not been refused.
    pub fn finish(&mut self) -> Result<(), framing::Error> {
        match &mut self.counter {
            Counting::Whole(_) => Ok(self.checker.finish()?),
            Counting::Records(counter) => counter.finish(),
        }
    }

    pub fn tally(&self) -> Tally {
        match &self.counter {
            Counting::Whole(counter) => counter.tally(),
            Counting::Records(counter) => counter.tally(),
        }
    }

    pub fn records(&self) -> Option<&RecordCounter> {
        match &self.counter {
            Counting::Whole(_) => None,
            Counting::Records(counter) => Some(counter),
        }
    }

    pub fn compression(&self) -> Option<String> {
        flaws::compression(&self.start)
    }

    /// The validator's hazard, if it is among the counted bytes. How far the validator has read
    /// beyond a refusal depends on how the bytes came.
    pub fn validators_hazard(&self) -> Option<Hazard> {
        let mut hazard = self.validator.as_ref()?.tally().hazard?;
        hazard.offset += self.spared;
        (hazard.offset < self.tally().bytes).then_some(hazard)
    }

    /// Why the file, which has been read to its end, is not what it was counted as.
    pub fn flaw(&self) -> Option<String> {
        let events = match (&self.validator, &self.counter) {
            (None, Counting::Whole(_)) if self.checker.is_active() => return None,
            (Some(validator), _) | (None, Counting::Whole(validator)) => {
                return flaws::not_whole_json(validator.clone(), self.spared);
            }
            (None, Counting::Records(events)) => events,
        };
        if events.records() == 0 {
            return Some("it holds no event: no line in UTF-8 starts with `data:`".into());
        }
        let cut = "it is cut short: no empty line ends its last event, which a client would drop";
        events.is_inside_record().then(|| cut.into())
    }
}
