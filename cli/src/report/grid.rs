//! What the page and the Markdown show of `diff`: a grid of decoder against decoder.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jsontally_report::diff::{Diff, Example, Remedy};
use minijinja::{Value, context};
use serde::Serialize;

use super::diff_text::{self, conclusion, notes};
use super::render::Document;

/// Two decoders that were compared, or the ways of one.
#[derive(Default, Serialize)]
struct Pair<'a> {
    /// Their places in the grid, the lower first.
    places: [usize; 2],
    /// Made of their names, so that a link holds in a report with other decoders.
    anchor: String,
    /// The differences in which both accept, and the others.
    in_values: usize,
    in_acceptance: usize,
    /// The former come first, as in the report.
    differences: Vec<Entry<'a>>,
    advice: Option<Advice>,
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
    remedy: Option<String>,
    command: &'a str,
}

/// A remedy for several differences.
#[derive(Serialize)]
struct Advice {
    lead: &'static str,
    flags: String,
}

#[derive(Serialize)]
struct Shown<'a> {
    after: &'a [String],
    excerpt: &'a str,
    origin: String,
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
        .map(|it| Vec::from_iter(it.examples.iter().map(|it| shown(it, None))));
    let remedies = diff
        .differences
        .iter()
        .map(|it| it.remedy.as_ref().map(diff_text::remedy));
    let content = context! {
        conclusion => conclusion(diff),
        notes => notes(diff),
        causes => diff.errors,
        skips => diff.skipped.len(),
        grid => Vec::from_iter(places().map(|row| Vec::from_iter(places().map(|column| cell(row, column))))),
        pairs => Vec::from_iter(pairs.values()),
        examples => Vec::from_iter(examples),
        remedies => Vec::from_iter(remedies),
        advice => diff.remedy.as_ref().map(advice),
        decoders,
        ..Value::from_serialize(diff)
    };
    Document {
        page: include_str!("diff.html"),
        markdown: include_str!("diff.md"),
        content,
    }
}

fn advice(remedy: &Remedy) -> Advice {
    Advice {
        lead: diff_text::lead(remedy),
        flags: diff_text::flags(remedy),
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

    let reported = HashMap::<_, _>::from_iter(
        diff.pairs
            .iter()
            .map(|it| (it.decoders.each_ref().map(String::as_str), it)),
    );
    let reported = |places: [usize; 2]| reported.get(&places.map(|it| decoders[it])).copied();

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
                let mut names = places.map(|it| decoders[it]);
                names.sort_unstable();
                (pair.places, pair.anchor) = (places, format!("pair:{}", names.join(",")));
                pair.advice = reported(places).map(|it| advice(&it.remedy));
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
                let share = reported(pair.places).and_then(|it| it.differences.get(&difference.id));
                let entry = pair.entry(place, difference.kind == "acceptance");
                entry.remedy = share.map(|it| diff_text::remedy(&it.remedy));
                entry.command = share.map_or(&difference.command, |it| &it.command);
                entry.new |= (example.new_pairs.iter())
                    .any(|[first, second]| places_of(first, second) == places);
                entry.examples.push(shown(example, Some(&oracles)));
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
                remedy: None,
                command: "",
            });
        }
        self.differences.last_mut().expect("it has one now")
    }
}

/// With only the oracles of one pair, each has its own spelling. Otherwise those that agree share one.
fn shown<'a>(example: &'a Example, of_pair: Option<&[&String]>) -> Shown<'a> {
    let mut readings = Vec::new();
    for reading in &example.readings {
        let mut sides = Vec::<Side>::new();
        let is_wanted = |name: &&String| of_pair.is_none_or(|it| it.contains(name));
        for oracle in reading.oracles.iter().filter(is_wanted) {
            let own = of_pair.and(reading.spellings.get(oracle));
            let text = own.map_or(reading.text(), String::as_str);
            match sides.iter_mut().find(|it| it.text == text) {
                Some(side) => side.oracles.push(oracle),
                None => sides.push(Side {
                    oracles: vec![oracle],
                    text,
                }),
            }
        }
        readings.append(&mut sides);
    }
    Shown {
        after: &example.after,
        excerpt: &example.excerpt,
        origin: diff_text::origin(example),
        readings,
    }
}
