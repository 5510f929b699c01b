//! What the oracles' answers about one input mean, and which two of them differ.

use jsontally_report::diff::{Example, Reading as Side};

use super::value::{Digest, check_value, first_difference};
use crate::decoders::Reads;
use crate::text::{excerpt, excerpt_around};
use crate::{Case, Error, OracleInfo, Outcome, Row};

/// Two oracles, by their places, that differ in one of the two ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Split {
    pub(super) pair: [usize; 2],
    pub(super) is_about_acceptance: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Reading {
    reads: Reads,
    accepted: bool,
    value: Option<Digest>,
    /// Whether it is a struct with the samples' fields.
    has_fields: bool,
    /// What such a struct would hold of the value, if anything.
    filled: Option<u64>,
}

/// On what two oracles can be compared, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ground {
    Nothing,
    Acceptance,
    Values,
}

/// One for each oracle that answered about an input which it reads.
#[derive(Clone)]
pub(crate) struct Readings(Vec<Option<Reading>>);

impl Readings {
    pub(crate) fn of(oracles: &[OracleInfo], input: &[u8], row: &Row) -> Result<Self, Error> {
        // Most oracles write the same text, and it is read only once.
        let mut digests = Vec::<(&[u8], (Digest, Option<u64>))>::new();
        let fields = oracles.iter().find_map(|it| it.fields.as_deref());
        let fits = fields.is_none_or(|it| it.fit(input));
        let mut readings = vec![None; oracles.len()];
        for ((oracle, answer), reading) in oracles.iter().zip(&row.answers).zip(&mut readings) {
            let has_fields = oracle.fields.is_some();
            if answer.outcome.built().is_none()
                || !oracle.reads.covers(input)
                || has_fields && !fits
            {
                continue;
            }
            let value = answer.value.as_deref().map(|text| {
                if let Some(&(_, digest)) = digests.iter().find(|(it, _)| *it == text) {
                    return Ok(digest);
                }
                let digest = check_value(oracle, input, text)?;
                let filled = fields
                    .map(|it| it.filled_from(text))
                    .filter(|it| it != b"{}");
                let filled = filled.and_then(|it| Some(Digest::of(&it).ok()?.whole));
                digests.push((text, (digest, filled)));
                Ok::<_, Error>((digest, filled))
            });
            let (value, filled) = value.transpose()?.unzip();
            *reading = Some(Reading {
                reads: oracle.reads,
                accepted: matches!(answer.outcome, Outcome::Accepted(_)),
                value,
                has_fields,
                filled: filled.flatten(),
            });
        }
        Ok(Self(readings))
    }

    pub(crate) fn has(&self, place: usize) -> bool {
        self.0[place].is_some()
    }

    /// Whether the oracle at `place` accepted the input and gave no value.
    pub(crate) fn is_silent(&self, place: usize) -> bool {
        self.0[place].is_some_and(|it| it.accepted && it.value.is_none())
    }

    pub(super) fn digest(&self, place: usize) -> Option<&Digest> {
        self.0[place].as_ref()?.value.as_ref()
    }

    /// Whether the oracle at `place` reads the same here as in `other`.
    pub(super) fn agrees(&self, other: &Self, place: usize) -> bool {
        self.0[place] == other.0[place]
    }

    /// On what the two are compared, and whether they differ in that.
    fn compare(&self, pair: [usize; 2]) -> (Ground, bool) {
        let (Some(first), Some(second)) = (&self.0[pair[0]], &self.0[pair[1]]) else {
            return (Ground::Nothing, false);
        };
        let (reads, both_or_neither) = (
            [first.reads, second.reads],
            first.accepted == second.accepted,
        );
        let is_one_typed = reads[0] != reads[1] && reads.iter().any(|it| it.is_typed());
        let are_unlike = is_one_typed || reads.contains(&Reads::Get);
        let are_one_member = [first, second].map(|it| it.reads.is_one_member() && !it.has_fields);
        match (&first.value, &second.value) {
            _ if (first.has_fields || second.has_fields) && are_one_member.contains(&true) => {
                (Ground::Nothing, false)
            }
            (Some(_), Some(_)) if first.has_fields || second.has_fields => {
                match first.filled.or(second.filled) {
                    Some(_) => (Ground::Values, first.filled != second.filled),
                    None => (Ground::Acceptance, false),
                }
            }
            // That a field converts another type would be a difference from every other oracle.
            (Some(first), Some(second))
                if is_one_typed
                    && first
                        .wanted_type
                        .zip(second.wanted_type)
                        .is_some_and(|(a, b)| a != b) =>
            {
                (Ground::Nothing, false)
            }
            (Some(first), Some(second)) if !reads.iter().any(|it| it.is_one_member()) => {
                (Ground::Values, first.whole != second.whole)
            }
            (Some(first), Some(second)) if first.wanted.or(second.wanted).is_some() => {
                (Ground::Values, first.wanted != second.wanted)
            }
            _ if !both_or_neither && are_unlike => (Ground::Nothing, false),
            _ => (Ground::Acceptance, !both_or_neither),
        }
    }

    pub(super) fn ground(&self, pair: [usize; 2]) -> Ground {
        self.compare(pair).0
    }

    pub(crate) fn split(&self, pair: [usize; 2]) -> Option<Split> {
        let (ground, differ) = self.compare(pair);
        let is_about_acceptance = ground == Ground::Acceptance;
        differ.then_some(Split {
            pair,
            is_about_acceptance,
        })
    }

    pub(super) fn show(&self, split: Split) -> bool {
        self.split(split.pair) == Some(split)
    }

    /// As a report has it, with the oracles of `pairs` grouped by what they read. `row` is what these
    /// readings were made of.
    pub(crate) fn example(
        &self,
        oracles: &[OracleInfo],
        case: &Case,
        row: &Row,
        pairs: &[[usize; 2]],
    ) -> Example {
        let key =
            |place: usize| self.0[place].map(|it| (!it.accepted, it.value.map(|it| it.whole)));
        let mut sides = Vec::<Vec<usize>>::new();
        for place in (0..oracles.len()).filter(|it| pairs.as_flattened().contains(it)) {
            match sides.iter_mut().find(|side| key(side[0]) == key(place)) {
                Some(side) => side.push(place),
                None => sides.push(vec![place]),
            }
        }
        sides.sort_by_key(|side| key(side[0]).map(|(rejected, value)| (rejected, value.is_none())));
        let text = |side: &[usize]| row.answers[side[0]].value.as_deref();
        let name = |place: usize| oracles[place].name.clone();
        // Where it parts from the value that is most like it.
        let spelled = |place: usize| {
            let own = text(&[place])?;
            let others = sides.iter().filter_map(|it| text(it));
            let parting = others.filter_map(|it| first_difference(own, it)).max();
            Some(excerpt_around(own, parting.unwrap_or(0)))
        };
        let side = |side: &Vec<usize>| {
            let otherwise = side.iter().filter(|&&it| text(&[it]) != text(side));
            Side {
                oracles: side.iter().copied().map(name).collect(),
                accepted: matches!(row.answers[side[0]].outcome, Outcome::Accepted(_)),
                value: spelled(side[0]),
                spellings: otherwise
                    .filter_map(|&it| Some((name(it), spelled(it)?)))
                    .collect(),
            }
        };
        Example {
            excerpt: excerpt(&case.input),
            input_hex: hex::encode(&case.input),
            after: case.after(),
            readings: sides.iter().map(side).collect(),
            pairs: pairs.iter().map(|pair| pair.map(name)).collect(),
            ..Example::default()
        }
    }
}

/// Every two of so many oracles.
pub(super) fn pairs(oracles: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..oracles).flat_map(move |first| (first + 1..oracles).map(move |second| [first, second]))
}
