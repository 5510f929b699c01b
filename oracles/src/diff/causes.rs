//! The causes found so far, each with the inputs that show it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::feature::{Feature, Features, Kind};
use super::readings::{Readings, Split};
use super::rewrite::{Survey, survey};
use crate::inputs::vary::Variation;
use crate::{Case, Row};

/// What a difference is known by, in every run. The most harmful come first.
pub(super) type Id = (Kind, Feature);

/// An input, and what the oracles said about it during the search.
#[derive(Clone)]
pub(super) struct Evidence {
    pub(super) case: Case,
    /// The name of the input before it was shrunk.
    pub(super) from: String,
    pub(super) is_unshrunk: bool,
    /// The offset of a change in a sample.
    pub(super) changed_at: usize,
    pub(super) readings: Readings,
}

/// What they said about it in new processes.
pub(super) struct Proof {
    pub(super) row: Row,
    pub(super) readings: Readings,
    pub(super) read_it_first: Vec<usize>,
}

pub(super) struct Example {
    pub(super) evidence: Evidence,
    features: Features,
    pub(super) splits: Vec<Split>,
    pub(super) proof: Option<Proof>,
}

impl Example {
    /// Whether it has a proof in which all of `oracles` had read no other example.
    pub(super) fn was_read_first_by<'a>(
        &self,
        mut oracles: impl Iterator<Item = &'a usize>,
    ) -> bool {
        (self.proof.as_ref())
            .is_some_and(|proof| oracles.all(|it| proof.read_it_first.contains(it)))
    }
}

/// Examples by their index, with some of their splits.
pub(super) type Visible = Vec<(usize, Vec<Split>)>;

/// Its size is bounded by the features, the pairs and the samples' paths, whatever the number of inputs.
#[derive(Default)]
pub(super) struct Causes {
    shown: BTreeMap<Id, Vec<Example>>,
    known: HashMap<Split, Features>,
    /// Where in the samples each showed.
    paths: BTreeMap<Id, BTreeSet<Arc<str>>>,
}

impl Causes {
    /// Whether another example of `feature`, with these `features` in all, would say nothing new.
    pub(super) fn explain(&self, split: Split, feature: Feature, features: Features) -> bool {
        self.knows(split, feature) || self.is_side_effect(split, feature, features)
    }

    pub(super) fn knows(&self, split: Split, feature: Feature) -> bool {
        self.known(split).has(feature)
    }

    fn known(&self, split: Split) -> Features {
        self.known.get(&split).copied().unwrap_or_default()
    }

    fn is_side_effect(&self, split: Split, feature: Feature, features: Features) -> bool {
        let known = self.known(split);
        known.overlaps(feature.broader())
            || feature == Feature::Combination && known.overlaps(features)
    }

    pub(super) fn add(&mut self, suspected: Feature, evidence: &Evidence, splits: &[Split]) {
        let survey = survey(&evidence.case.input);
        for &split in splits {
            let id = classify(suspected, survey, split, &evidence.readings);
            self.add_example(id, survey.features, evidence, split);
        }
    }

    pub(super) fn add_varied(
        &mut self,
        Variation { path, cause, .. }: &Variation,
        evidence: &Evidence,
        splits: &[Split],
    ) {
        for &split in splits {
            let kind = if split.is_about_acceptance {
                Kind::Acceptance
            } else {
                cause.kind()
            };
            self.paths
                .entry((kind, *cause))
                .or_default()
                .insert(path.clone());
            self.add_example((kind, *cause), Features::NONE, evidence, split);
        }
    }

    fn add_example(&mut self, id: Id, features: Features, evidence: &Evidence, split: Split) {
        let known = self.known.entry(split).or_default();
        *known = known.with(id.1);
        let examples = self.shown.entry(id).or_default();
        if examples.iter().any(|it| it.splits.contains(&split)) {
            return;
        }
        let is_same = |it: &&mut Example| {
            it.evidence.case == evidence.case && it.evidence.readings.show(split)
        };
        match examples.iter_mut().find(is_same) {
            Some(example) => {
                example.splits.push(split);
                example.proof = None;
            }
            None => examples.push(Example {
                evidence: evidence.clone(),
                features,
                splits: vec![split],
                proof: None,
            }),
        }
    }

    pub(super) fn paths(&self, id: Id) -> Vec<String> {
        Vec::from_iter(
            self.paths
                .get(&id)
                .into_iter()
                .flatten()
                .map(|it| it.to_string()),
        )
    }

    pub(super) fn example(&self, id: Id, at: usize) -> &Example {
        &self.shown[&id][at]
    }

    /// The oracles of the examples that have no proof.
    pub(super) fn unproved(&self) -> Vec<usize> {
        let examples = self
            .visible()
            .into_iter()
            .flat_map(|(id, all)| all.into_iter().map(move |(at, _)| self.example(id, at)));
        let splits = examples
            .filter(|it| it.proof.is_none())
            .flat_map(|it| &it.splits);
        BTreeSet::from_iter(splits.flat_map(|it| it.pair))
            .into_iter()
            .collect()
    }

    /// Takes from an example the splits that its `proof` does not show, and returns them.
    pub(super) fn prove(&mut self, id: Id, at: usize, proof: Proof) -> Vec<Split> {
        let example = &mut self.shown.get_mut(&id).expect("it has an example")[at];
        let lost = Vec::from_iter(
            example
                .splits
                .extract_if(.., |it| !proof.readings.show(*it)),
        );
        example.proof = Some(proof);
        for split in &lost {
            let shows =
                |(_, all): &(_, &Vec<Example>)| all.iter().any(|it| it.splits.contains(split));
            let features = self.shown.iter().filter(shows).map(|(id, _)| id.1);
            self.known
                .insert(*split, features.fold(Features::NONE, Features::with));
        }
        lost
    }

    /// For each cause, what is left once broader causes are taken out. One that a sample shows stays.
    pub(super) fn visible(&self) -> Vec<(Id, Visible)> {
        let visible = self.shown.iter().map(|(&id, examples)| {
            let own = examples.iter().map(|example| {
                let splits = example.splits.iter().copied();
                Vec::from_iter(splits.filter(|&it| {
                    self.paths.contains_key(&id) || !self.is_side_effect(it, id.1, example.features)
                }))
            });
            (
                id,
                own.enumerate().filter(|(_, it)| !it.is_empty()).collect(),
            )
        });
        visible.collect()
    }
}

/// The cause that a small input shows, which is not always the one that was suspected.
fn classify(suspected: Feature, input: Survey, split: Split, readings: &Readings) -> Id {
    let features: Vec<_> = input.features.iter().collect();
    let feature = match (suspected, &*features) {
        (Feature::Combination, []) => Feature::Plain,
        (Feature::Combination, [only]) => *only,
        _ => suspected,
    };
    if split.is_about_acceptance {
        return (Kind::Acceptance, feature);
    }
    let has_several_values = input.leaves > 1;
    match (feature, split.pair.map(|it| readings.digest(it))) {
        (Feature::Plain | Feature::EarlierInput, [Some(first), Some(second)]) => {
            (first.kind_of_difference(second), feature)
        }
        (Feature::Combination, _) if !has_several_values => (features[0].kind(), feature),
        // Each value alone is read alike, so it is about how they relate: two names that become
        // one, or the order of an array.
        _ if has_several_values
            && (feature == Feature::Combination || feature.lies_in_one_value()) =>
        {
            let kind = if input.most_members > 1 {
                Kind::RepeatedName
            } else {
                Kind::Structure
            };
            (kind, Feature::Combination)
        }
        _ => (feature.kind(), feature),
    }
}
