//! What the page and the Markdown show of `diff`: a grid of decoder against decoder.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jsontally_report::diff::{Diff, Example};
use minijinja::{Value, context};
use serde::Serialize;

use super::diff_text::{conclusion, notes};
use super::render::Document;

/// Two decoders that were compared, or the ways of one.
#[derive(Default, Serialize)]
struct Pair<'a> {
    /// Their places in the grid, the lower first.
    places: [usize; 2],
    /// The differences in which both accept, and the others.
    in_values: usize,
    in_acceptance: usize,
    differences: Vec<Entry<'a>>,
    /// They were compared on acceptance alone.
    has_no_values: bool,
}

/// A difference, as far as it concerns one pair of decoders.
#[derive(Serialize)]
struct Entry<'a> {
    /// Its place in the report.
    place: usize,
    new: bool,
    examples: Vec<Shown<'a>>,
}

#[derive(Serialize)]
struct Shown<'a> {
    after: &'a [String],
    excerpt: &'a str,
    readings: Vec<Side<'a>>,
}

#[derive(Serialize)]
struct Side<'a> {
    oracles: Vec<&'a str>,
    text: &'a str,
}

pub fn of(diff: &Diff) -> Document {
    let decoders = decoders(diff);
    let pairs = pairs(diff, &decoders);
    let cell = |row: usize, column: usize| {
        pairs
            .keys()
            .position(|it| *it == [row.min(column), row.max(column)])
    };
    let places = || 0..decoders.len();
    let examples = diff
        .differences
        .iter()
        .map(|it| Vec::from_iter(it.examples.iter().map(|it| shown(it, |_| true))));
    let content = context! {
        conclusion => conclusion(diff),
        notes => notes(diff),
        causes => diff.errors,
        skips => diff.skipped.len(),
        grid => Vec::from_iter(places().map(|row| Vec::from_iter(places().map(|column| cell(row, column))))),
        pairs => Vec::from_iter(pairs.values()),
        examples => Vec::from_iter(examples),
        decoders,
        ..Value::from_serialize(diff)
    };
    Document {
        page: include_str!("diff.html"),
        markdown: include_str!("diff.md"),
        content,
    }
}

fn decoders(diff: &Diff) -> Vec<&str> {
    let mut decoders: Vec<_> = diff.oracles.iter().map(|it| &*it.oracle.decoder).collect();
    decoders.dedup();
    decoders
}

fn pairs<'a>(diff: &'a Diff, decoders: &[&str]) -> BTreeMap<[usize; 2], Pair<'a>> {
    let oracles = diff.oracles.iter().map(|it| &it.oracle);
    let place = |decoder: &str| decoders.iter().position(|it| *it == decoder);
    let place_of: HashMap<_, _> = oracles
        .filter_map(|it| Some((&*it.name, place(&it.decoder)?)))
        .collect();
    let places_of = |first: &str, second: &str| {
        let (first, second) = (*place_of.get(first)?, *place_of.get(second)?);
        Some([first.min(second), first.max(second)])
    };

    let mut pairs = BTreeMap::<_, Pair>::new();
    let never_compared: BTreeSet<_> = diff
        .never_compared
        .iter()
        .map(|[first, second]| (first, second))
        .collect();
    for (place, first) in diff.oracles.iter().enumerate() {
        for second in &diff.oracles[place + 1..] {
            let (first, second) = (&first.oracle.name, &second.oracle.name);
            if let Some(places) =
                places_of(first, second).filter(|_| !never_compared.contains(&(first, second)))
            {
                let pair = pairs.entry(places).or_default();
                pair.places = places;
                pair.has_no_values = diff
                    .no_values
                    .iter()
                    .any(|it| *it == places.map(|it| decoders[it]));
            }
        }
    }
    for (place, difference) in diff.differences.iter().enumerate() {
        for example in &difference.examples {
            let mut parties = BTreeMap::<_, Vec<&String>>::new();
            for pair @ [first, second] in &example.pairs {
                parties
                    .entry(places_of(first, second))
                    .or_default()
                    .extend(pair);
            }
            for (places, oracles) in parties {
                let Some(pair) = places.and_then(|it| pairs.get_mut(&it)) else {
                    continue;
                };
                let entry = pair.entry(place, difference.kind == "acceptance");
                entry.new |= (example.new_pairs.iter())
                    .any(|[first, second]| places_of(first, second) == places);
                entry
                    .examples
                    .push(shown(example, |name| oracles.contains(&name)));
            }
        }
    }
    pairs
}

impl<'a> Pair<'a> {
    fn entry(&mut self, place: usize, is_about_acceptance: bool) -> &mut Entry<'a> {
        if self.differences.last().is_none_or(|it| it.place != place) {
            self.in_acceptance += usize::from(is_about_acceptance);
            self.in_values += usize::from(!is_about_acceptance);
            self.differences.push(Entry {
                place,
                new: false,
                examples: Vec::new(),
            });
        }
        self.differences.last_mut().expect("it has one now")
    }
}

fn shown(example: &Example, is_wanted: impl Fn(&String) -> bool) -> Shown<'_> {
    let readings = example.readings.iter().map(|reading| Side {
        oracles: reading
            .oracles
            .iter()
            .filter(|it| is_wanted(it))
            .map(String::as_str)
            .collect(),
        text: reading.text(),
    });
    Shown {
        after: &example.after,
        excerpt: &example.excerpt,
        readings: readings.filter(|it| !it.oracles.is_empty()).collect(),
    }
}
