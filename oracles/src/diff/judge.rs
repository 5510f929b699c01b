//! The judge of `diff` and `fuzz --diff`: compares every two oracles, and adds it all up to a report.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use jsontally_report::diff::{Compared, Diff, Difference, Pair, Share};

use super::causes::Id;
use super::confirm::Confirmation;
use super::feature::Feature;
use super::grounds::Grounds;
use super::readings::{Ground, Readings, Split};
use super::search::Search;
use crate::findings::Party;
use crate::inputs::{Aim, Input};
use crate::run::{Judge, Run};
use crate::text::{excerpt, excerpt_around};
use crate::{Error, Fault, Finding, OracleInfo, Plan, Replayed, Row, Settings, laws};

/// Compares the oracles, which have to be asked for values, on the inputs of `plan`. The differences
/// of `baseline` are not new. Two decoders pass only if values were compared, unless
/// `acceptance_is_enough`.
pub fn diff(
    settings: &Settings,
    plan: Plan,
    baseline: Option<&Diff>,
    acceptance_is_enough: bool,
) -> Result<Diff, Error> {
    let mut run = Run::new(settings, &plan, plan.fields())?;
    let oracles = run.panel.oracles();
    if oracles.len() < 2 {
        let only = oracles.first().map_or("none", |it| &it.name);
        let problem =
            format!("it takes two oracles that read values to compare, and there is {only}");
        return Err(Error(problem));
    }
    let described = |it: &OracleInfo| Compared {
        oracle: it.described(),
        reads: it
            .fields
            .as_ref()
            .map_or(
                it.reads.description(),
                |_| "the samples' members, into a struct",
            )
            .into(),
        acceptance_only: true,
        ..Compared::default()
    };
    let mut comparison = Comparison {
        search: Search::new(&oracles),
        confirmation: Confirmation::default(),
        grounds: Grounds::new(oracles.len()),
        baseline: baseline.map(known_differences),
        report: Diff {
            oracles: oracles.iter().map(described).collect(),
            ..Diff::default()
        },
    };
    run.all(plan, &mut comparison);
    let enough = match acceptance_is_enough {
        true => Ground::Acceptance,
        false => Ground::Values,
    };
    let lacking = (comparison.grounds).report(&oracles, enough, &mut comparison.report);
    (run.so_far.errors).extend(lacking.filter(|_| !run.has_stopped));
    comparison.report(run)
}

struct Comparison {
    search: Search,
    confirmation: Confirmation,
    grounds: Grounds,
    baseline: Option<HashSet<Known>>,
    report: Diff,
}

/// A difference is known by its cause and its two oracles. Its input and their versions may change.
type Known = [String; 3];

impl Judge for Comparison {
    const AIM: Aim = Aim::Values;
    /// Each oracle answers with about as much.
    const BATCH_BYTES: usize = super::search::BATCH_BYTES;

    fn judge(&mut self, run: &mut Run, inputs: &[Input], rows: &[Row]) -> Result<(), Error> {
        let oracles = run.panel.oracles();
        let mut crashes = Vec::from_iter(rows.iter().map(|it| laws::crashes(&oracles, it)));
        run.charge(inputs, &mut crashes)?;
        let readings = run.panel.map(inputs, |at, it| {
            Readings::of(&oracles, &it.bytes, &rows[at])
        });
        let readings = readings.into_iter().collect::<Result<Vec<_>, _>>()?;
        for ((input, row), readings) in inputs.iter().zip(rows).zip(&readings) {
            self.record(input, row, readings);
        }
        super::varied::judge(&mut self.search, &mut run.panel, inputs, &readings)?;
        self.search.judge(&mut run.panel, inputs, rows, &readings)
    }

    fn settle(&mut self, run: &mut Run) -> Result<(), Error> {
        self.confirmation
            .settle(&mut self.search.causes, &mut run.panel)
    }

    fn has_found(&mut self, run: &mut Run) -> Result<bool, Error> {
        let oracles = run.panel.oracles();
        Ok(self.has_new_cause(&oracles)
            && self.settle(run).map(|()| self.has_new_cause(&oracles))?)
    }
}

impl Comparison {
    fn has_new_cause(&self, oracles: &[OracleInfo]) -> bool {
        self.search.causes.visible().iter().any(|(id, examples)| {
            let mut pairs = examples.iter().flat_map(|it| &it.1).map(|it| &it.pair);
            pairs.any(|pair| self.is_new(*id, pair, &pair.map(|it| oracles[it].name.clone())))
        })
    }

    fn record(&mut self, input: &Input, row: &Row, readings: &Readings) {
        self.report.compared += u64::from(self.grounds.add(readings));
        for (oracle, outcome) in self.report.oracles.iter_mut().zip(row.outcomes()) {
            if let Some(how) = outcome.failure() {
                oracle.failures += 1;
                (oracle.first_failure)
                    .get_or_insert_with(|| format!("{how}, on {}", excerpt(&input.bytes)));
            }
        }
    }

    fn report(mut self, mut run: Run) -> Result<Diff, Error> {
        let oracles = run.panel.oracles();
        let decoders = |pair: [usize; 2]| pair.map(|it| oracles[it].decoder.clone());
        let mut shares = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (id, examples) in self.search.causes.visible() {
            let mut by_decoders = BTreeMap::<_, Vec<Split>>::new();
            let mut difference = Difference {
                id: name_of(id),
                kind: id.0.name().into(),
                cause: id.1.title().into(),
                at: self.search.causes.paths(id),
                ..Difference::default()
            };
            let mut finding = Finding {
                fault: Fault::Difference {
                    id: name_of(id),
                    cause: id.1.title().into(),
                },
                parties: BTreeMap::new(),
                examples: Vec::new(),
            };
            for (at, splits) in examples {
                let shown = self.search.causes.example(id, at);
                // A run that was stopped may not have got to it.
                let Some(proof) = &shown.proof else { continue };
                let input = &shown.evidence.case.input;
                (self.search.remedies).add(&mut run.panel, input, Some(id.1), &splits)?;
                for &split in &splits {
                    by_decoders
                        .entry(decoders(split.pair))
                        .or_default()
                        .push(split);
                }
                let mut pairs = Vec::from_iter(splits.iter().map(|it| it.pair));
                pairs.sort_unstable();
                let mut example =
                    (proof.readings).example(&oracles, &shown.evidence.case, &proof.row, &pairs);
                example.excerpt =
                    excerpt_around(&shown.evidence.case.input, shown.evidence.changed_at);
                example.shrunk_from.clone_from(&shown.evidence.from);
                example.is_unshrunk = shown.evidence.is_unshrunk;
                let named = pairs.iter().zip(&example.pairs);
                let new = named.filter(|it| self.baseline.is_some() && self.is_new(id, it.0, it.1));
                example.new_pairs = new.map(|it| it.1.clone()).collect();
                let parties = pairs.as_flattened().iter();
                (finding.parties).extend(parties.map(|&it| Party::of(&oracles[it])));
                let case = shown.evidence.case.clone();
                finding.examples.push((case, example.pairs.clone()));
                difference.new |= self.baseline.is_none() || !example.new_pairs.is_empty();
                difference.examples.push(example);
            }
            if let Some(first) = difference.examples.first() {
                (difference.excerpt, difference.input_hex) =
                    (first.excerpt.clone(), first.input_hex.clone());
                (difference.path, difference.command) = run.store.save(&finding)?;
                let (remedies, all) = (&self.search.remedies, by_decoders.values().flatten());
                difference.remedy = Some(remedies.of_cause(id.1, all.copied()));
                for (decoders, splits) in by_decoders {
                    let places = BTreeSet::from_iter(splits.iter().flat_map(|it| it.pair));
                    let names = Vec::from_iter(places.into_iter().map(|it| &*oracles[it].name));
                    let share = Share {
                        remedy: remedies.of_cause(id.1, splits.into_iter()),
                        command: (run.settings.replay_command)(
                            Path::new(&difference.path),
                            &names,
                            Replayed::Part,
                        ),
                    };
                    shares
                        .entry(decoders)
                        .or_default()
                        .insert(name_of(id), share);
                }
                self.report.differences.push(difference);
            }
        }
        let (remedies, guard) = (&self.search.remedies, &run.settings.selection.guard);
        for (decoders, remedy) in remedies.of_groups(guard, decoders) {
            self.report
                .pairs
                .extend(shares.remove(&decoders).map(|differences| Pair {
                    decoders,
                    remedy,
                    differences,
                }));
        }
        let for_all = remedies.of_groups(guard, |_| ()).remove(&());
        self.report.remedy = for_all.filter(|_| !self.report.pairs.is_empty());
        let mut said = HashSet::new();
        for (id, split, input) in &self.confirmation.lost {
            let names @ [first, second] = &split.pair.map(|it| oracles[it].name.clone());
            if self.is_new(*id, &split.pair, names) && said.insert(id) {
                let what = format!("{first} and {second} differed ({})", name_of(*id));
                run.store.keep_unconfirmed(&what, input)?;
            }
        }
        // A file that was not read may hold any difference.
        run.has_stopped |= run.unread_files > 0;
        let seed = run.seed;
        let end = run.end(self.report.differences.iter().any(|it| it.new));
        Ok(Diff {
            status: end.status,
            seed,
            inputs: end.inputs,
            probes: end.probes,
            refused: end.refused,
            skipped: end.skipped,
            errors: end.errors,
            findings: end.findings,
            crashes: end.crashes,
            waivers: end.waivers,
            fuzzing: end.fuzzing,
            ..self.report
        })
    }

    fn is_new(&self, id: Id, pair: &[usize; 2], names: &[String; 2]) -> bool {
        let may_hide_others =
            id.1 == Feature::EarlierInput && self.confirmation.masked.contains(pair);
        may_hide_others
            || (self.baseline.as_ref()).is_none_or(|it| !it.contains(&known(&name_of(id), names)))
    }
}

fn name_of((kind, feature): Id) -> String {
    format!("{}/{}", kind.name(), feature.name())
}

fn known_differences(report: &Diff) -> HashSet<Known> {
    let known = report.differences.iter().flat_map(|difference| {
        let pairs = difference.examples.iter().flat_map(|it| &it.pairs);
        pairs.map(|pair| known(&difference.id, pair))
    });
    known.collect()
}

fn known(id: &str, [first, second]: &[String; 2]) -> Known {
    [id, first.min(second), first.max(second)].map(str::to_owned)
}
