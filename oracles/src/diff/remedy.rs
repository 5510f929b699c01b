//! What closes a difference: the rules and limits that refuse every input on which it showed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jsontally_report::diff::Remedy;
use jsontally_rules::{Rule, Rules};

use super::feature::Feature;
use super::readings::Split;
use super::sizes::{Size, Sizes};
use super::value::WANTED;
use crate::{Error, Guard, OracleInfo, Panel};

/// A set has a bit for each rule, and then this one for the names that the service reads.
const NAMES: u8 = 1 << Rule::ALL.len();

/// What keeps one input from two decoders.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    AnyOf(u8),
    Limit(Size, u64),
    Unmet,
}

#[derive(Default)]
pub(super) struct Remedies {
    /// What a service reads, if it is like the structs of this run.
    names: Vec<String>,
    /// Each bit of a set, alone.
    singly: Vec<Rules>,
    sizes: Sizes,
    /// By the feature that was left in the inputs, or `None` for whole ones.
    needs: HashMap<(Split, Option<Feature>), BTreeSet<Need>>,
}

impl Remedies {
    pub(super) fn new(oracles: &[OracleInfo]) -> Self {
        let names = match oracles.iter().find_map(|it| it.fields.as_deref()) {
            Some(fields) => Vec::from_iter(BTreeSet::from_iter(fields.names())),
            None => vec![String::from_utf8_lossy(WANTED).into()],
        };
        let singly = Rule::ALL.iter().map(|&it| Rules::NONE.with(it));
        Self {
            singly: singly.chain([Rules::NONE.with_names(&names)]).collect(),
            names,
            ..Self::default()
        }
    }

    /// Notes that `splits` show on `input`, which has only `feature`.
    pub(super) fn add(
        &mut self,
        panel: &mut Panel,
        input: &[u8],
        feature: Option<Feature>,
        splits: &[Split],
    ) -> Result<(), Error> {
        let Some(refusing) = splits.first().map(|_| self.refusing(input)) else {
            return Ok(());
        };
        let limits = match refusing {
            0 => self.sizes.passed_by(panel, input, splits)?,
            _ => BTreeMap::new(),
        };
        for &split in splits {
            let limit = split.pair.iter().filter_map(|it| limits.get(it)).min();
            let need = match (refusing, limit) {
                (0, Some(&(size, most))) => Need::Limit(size, most),
                (0, None) => Need::Unmet,
                _ => Need::AnyOf(refusing),
            };
            self.needs.entry((split, feature)).or_default().insert(need);
        }
        Ok(())
    }

    fn refusing(&self, input: &[u8]) -> u8 {
        let breaches = self.singly.iter().map(|it| it.check(input).err());
        let bits = breaches
            .enumerate()
            .filter(|(_, it)| it.as_ref().is_some_and(|it| it.rule().is_some()));
        let set = bits.fold(0, |set, (bit, _)| set | 1 << bit);
        // Another rule refuses text that is not JSON only by the way.
        if set & bit(Rule::NotJson) == 0 {
            set
        } else {
            bit(Rule::NotJson)
        }
    }

    /// For these splits, as far as `feature` causes them.
    pub(super) fn of_cause(&self, feature: Feature, splits: impl Iterator<Item = Split>) -> Remedy {
        let needs = splits.filter_map(|it| self.needs.get(&(it, Some(feature))));
        self.smallest(needs.flatten().copied().collect(), &Guard::NONE)
    }

    /// For all that was seen of each group of pairs, on top of `guard`.
    pub(super) fn of_groups<K: Ord>(
        &self,
        guard: &Guard,
        group_of: impl Fn([usize; 2]) -> K,
    ) -> BTreeMap<K, Remedy> {
        let mut groups = BTreeMap::<K, BTreeSet<Need>>::new();
        for ((split, _), needs) in &self.needs {
            groups
                .entry(group_of(split.pair))
                .or_default()
                .extend(needs);
        }
        let remedy = |(group, needs)| (group, self.smallest(needs, guard));
        groups.into_iter().map(remedy).collect()
    }

    fn smallest(&self, needs: BTreeSet<Need>, guard: &Guard) -> Remedy {
        let given = Rule::ALL.iter().filter(|&&it| guard.rules.has(it));
        let given = given.fold(0, |set, &it| set | bit(it));
        let is_whole = |set: u8| {
            let has_its_rule = set & NAMES == 0 || set & bit(Rule::SimilarName) != 0;
            let is_met = |need: &Need| !matches!(need, Need::AnyOf(any) if any & set == 0);
            set & given == given && has_its_rule && needs.iter().all(is_met)
        };
        let sets = (0..2 * NAMES).filter(|&it| is_whole(it));
        let set = sets.min_by_key(|it| it.count_ones()).unwrap_or(!0);

        let mut limits = BTreeMap::from_iter(Size::ALL.iter().map(|&it| (it, it.limit_in(guard))));
        for need in &needs {
            if let &Need::Limit(size, most) = need {
                limits.entry(size).and_modify(|it| *it = most.min(*it));
            }
        }
        let rules = Rule::ALL.iter().filter(|&&it| set & bit(it) != 0);
        let rules = match Vec::from_iter(rules.map(|it| it.name())) {
            all if all.len() == Rule::ALL.len() => vec!["ambiguous"],
            some => some,
        };
        let names = self
            .names
            .iter()
            .map(String::as_str)
            .filter(|_| set & NAMES != 0);
        let names = Vec::from_iter(BTreeSet::from_iter(names.chain(guard.rules.names())));
        let lists = [("--refuse", rules), ("--names", names)].into_iter();
        let lists = lists
            .filter(|it| !it.1.is_empty())
            .map(|it| (it.0, it.1.join(",")));
        let limits = limits.into_iter().filter(|it| it.1 < u64::MAX);
        let flags = lists.chain(limits.map(|(size, most)| (size.flag(), most.to_string())));
        Remedy {
            flags: flags
                .flat_map(|(flag, value)| [flag.into(), value])
                .collect(),
            closes: !needs.contains(&Need::Unmet),
        }
    }
}

fn bit(rule: Rule) -> u8 {
    1 << rule as u8
}
