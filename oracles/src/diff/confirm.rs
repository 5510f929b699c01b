//! Confirms the examples of each difference in new processes.
//!
//! A process for each example and decoder would take minutes. So one pair of each difference reads its
//! example first in new processes, as every added decoder does. The other built-in oracles share one new
//! process each for all examples, until one changes an answer. Jackson and Gson always start by sharing,
//! since their adapters make a new decoder for each input.

use std::collections::{BTreeSet, HashSet};

use super::causes::{Causes, Evidence, Id, Proof, Visible};
use super::feature::Feature;
use super::readings::{Readings, Split};
use crate::decoders::Start;
use crate::{Bytes, Error, OracleInfo, Panel};

#[derive(Default)]
pub(super) struct Confirmation {
    /// The oracles that have changed an answer.
    doubted: BTreeSet<usize>,
    searched: HashSet<(Split, Bytes)>,
    /// The pairs that came to differ even on plain JSON, which hides any other cause.
    pub(super) masked: HashSet<[usize; 2]>,
    /// What no new process showed.
    pub(super) lost: Vec<(Id, Split, Bytes)>,
}

impl Confirmation {
    /// A proof can bring new doubts and new examples, so it goes on until all are good enough.
    pub(super) fn settle(&mut self, causes: &mut Causes, panel: &mut Panel) -> Result<(), Error> {
        panel.renew(&causes.unproved())?;
        let mut has_asked = true;
        while std::mem::take(&mut has_asked) {
            for (id, examples) in causes.visible() {
                let lone = lone_pair(causes, &panel.oracles(), id, &examples);
                for (at, _) in examples {
                    let pair = lone.iter().filter(|it| it.0 == at).flat_map(|it| it.1);
                    has_asked |= self.confirm(causes, panel, (id, at), &Vec::from_iter(pair))?;
                }
            }
        }
        Ok(())
    }

    /// Asks about one example unless its proof is good enough, and says whether it did.
    fn confirm(
        &mut self,
        causes: &mut Causes,
        panel: &mut Panel,
        (id, at): (Id, usize),
        lone_pair: &[usize],
    ) -> Result<bool, Error> {
        let (oracles, example) = (panel.oracles(), causes.example(id, at));
        let places = BTreeSet::from_iter(example.splits.iter().flat_map(|it| it.pair));
        let mut places = Vec::from_iter(places);
        let mut first = places.clone();
        first.retain(|it| match oracles[*it].start {
            _ if id.1 == Feature::EarlierInput || self.doubted.contains(it) => true,
            Start::InProcess => true,
            Start::Jvm => false,
            _ => oracles[*it].is_added() || lone_pair.contains(it),
        });
        if example.was_read_first_by(first.iter()) {
            return Ok(false);
        }
        let evidence = example.evidence.clone();
        panel.restart(&first);
        let row = panel.give(&evidence.case, &places)?;
        let readings = Readings::of(&oracles, &evidence.case.input, &row)?;
        places.retain(|&it| !readings.agrees(&evidence.readings, it));
        self.doubted.extend(&places);
        if places.iter().all(|it| first.contains(it)) {
            let proof = Proof {
                row,
                readings,
                read_it_first: first,
            };
            let lost = causes.prove(id, at, proof);
            self.look_for_earlier_inputs(causes, panel, id, evidence, lost)?;
        }
        Ok(true)
    }

    /// The inputs that one pair needs are likely to serve the others, which are tried on them next.
    fn look_for_earlier_inputs(
        &mut self,
        causes: &mut Causes,
        panel: &mut Panel,
        id: Id,
        mut evidence: Evidence,
        mut lost: Vec<Split>,
    ) -> Result<(), Error> {
        if id.1 == Feature::Plain {
            self.masked.extend(lost.iter().map(|it| it.pair));
        }
        lost.retain(|&split| !causes.knows(split, Feature::EarlierInput));
        let (oracles, input) = (panel.oracles(), evidence.case.input.clone());
        let Some(&split) = lost.iter().min_by_key(|it| start_of(&oracles, it.pair)) else {
            return Ok(());
        };
        let shows = |row: &_| Readings::of(&oracles, &input, row).is_ok_and(|it| it.show(split));
        if self.searched.insert((split, input.clone()))
            && let Some((case, _)) = panel.confirm(&input, &split.pair, shows)?
        {
            let feature = case.earlier.first().map_or(id.1, |_| Feature::EarlierInput);
            evidence.case = case;
            causes.add(feature, &evidence, &lost);
        } else {
            (self.lost).extend(lost.into_iter().map(|it| (id, it, input.clone())));
        }
        Ok(())
    }
}

fn start_of(oracles: &[OracleInfo], [first, second]: [usize; 2]) -> Start {
    oracles[first].start.max(oracles[second].start)
}

/// The example and the pair of a difference that are the quickest to start, unless a pair has
/// already read one first.
fn lone_pair(
    causes: &Causes,
    oracles: &[OracleInfo],
    id: Id,
    examples: &Visible,
) -> Option<(usize, [usize; 2])> {
    let mut pairs = Vec::new();
    for (at, splits) in examples {
        pairs.extend(splits.iter().map(|it| (*at, it.pair)));
    }
    let is_lone = |(at, pair): &(usize, [usize; 2])| {
        let restarted = pair.iter().filter(|&&it| oracles[it].start != Start::Jvm);
        causes.example(id, *at).was_read_first_by(restarted)
    };
    let cheapest = pairs
        .iter()
        .copied()
        .min_by_key(|it| start_of(oracles, it.1));
    cheapest.filter(|_| !pairs.iter().any(is_lone))
}
