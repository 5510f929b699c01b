//! From inputs on which oracles differ to the causes.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::time::{Duration, Instant};

use super::causes::{Causes, Evidence};
use super::feature::{Feature, Features};
use super::readings::{Readings, Split, pairs};
use super::remedy::Remedies;
use super::rewrite::{keeping, parts, survey};
use super::value::hash;
use crate::findings::shrink::shrink;
use crate::inputs::Input;
use crate::inputs::probes::Role;
use crate::{Bytes, Case, Error, OracleInfo, Panel, Row};

pub(super) const BATCH_BYTES: usize = 256 << 10;

/// An example that stays large may be given the wrong cause, so this is generous.
const SHRINKING_TIME: Duration = Duration::from_secs(60);

/// How often one pair is shrunk for one suspected cause. Without a limit, each input would be shrunk
/// whenever the suspicion keeps ending in another cause.
const ATTEMPTS: u8 = 4;

/// Where a part of an input can stand alone: as a value, in a member that a struct builds or skips,
/// or as a name.
const SETTINGS: [[&[u8]; 2]; 4] = [
    [b"", b""],
    [br#"{"v":"#, b"}"],
    [br#"{"x":"#, b"}"],
    [b"{", b":1}"],
];

pub(super) struct Search {
    pub(super) causes: Causes,
    pub(super) remedies: Remedies,
    attempts: HashMap<(Split, Feature), u8>,
}

/// An input on which some oracles differ.
struct Suspect<'a> {
    input: &'a Input,
    features: Features,
    readings: &'a Readings,
    splits: Vec<Split>,
    /// The input without any feature, and then with each alone.
    experiments: Vec<Bytes>,
    /// The oracles that did not fail on it, and so are not likely to fail on those.
    places: Vec<usize>,
}

impl<'a> Suspect<'a> {
    fn new(input: &'a Input, row: &Row, readings: &'a Readings) -> Option<Self> {
        input.variation().is_none().then_some(())?;
        let splits = Vec::from_iter(pairs(row.answers.len()).filter_map(|it| readings.split(it)));
        let features = survey(splits.first().map(|_| &input.bytes)?).features;
        let kept = iter::once(Features::NONE).chain(features.iter().map(Features::only));
        let sound = row
            .outcomes()
            .enumerate()
            .filter(|(_, it)| it.failure().is_none());
        Some(Self {
            input,
            features,
            readings,
            splits,
            experiments: kept.map(|it| keeping(&input.bytes, it).into()).collect(),
            places: sound.map(|(place, _)| place).collect(),
        })
    }
}

impl Search {
    pub(super) fn new(oracles: &[OracleInfo]) -> Self {
        Self {
            causes: Causes::default(),
            remedies: Remedies::new(oracles),
            attempts: HashMap::new(),
        }
    }

    /// Finds the cause wherever two oracles differ.
    pub(super) fn judge(
        &mut self,
        panel: &mut Panel,
        inputs: &[Input],
        rows: &[Row],
        readings: &[Readings],
    ) -> Result<(), Error> {
        let (oracles, mut results) = (panel.oracles(), HashMap::new());
        let suspects = panel.map(inputs, |at, input| {
            Suspect::new(input, &rows[at], &readings[at])
        });
        let suspects = Vec::from_iter(suspects.into_iter().flatten());
        for group in suspects.chunk_by(|a, b| a.places == b.places) {
            // Many inputs have the same plain form, and an input with one feature is its own experiment.
            results.clear();
            results.extend(
                group
                    .iter()
                    .map(|it| (&it.input.bytes, it.readings.clone())),
            );
            let mut seen = HashSet::<_>::from_iter(results.keys().copied());
            let mut new = group
                .iter()
                .flat_map(|it| &it.experiments)
                .filter(|it| seen.insert(it))
                .peekable();
            while new.peek().is_some() {
                let mut bytes = 0;
                let batch = iter::from_fn(|| {
                    new.next_if(|_| bytes < BATCH_BYTES)
                        .inspect(|it| bytes += it.len() + 32)
                });
                let batch = Vec::from_iter(batch);
                let rows = panel.ask(
                    &Vec::from_iter(batch.iter().copied().cloned()),
                    &group[0].places,
                )?;
                let readings = panel.map(&batch, |at, it| Readings::of(&oracles, it, &rows[at]));
                for (experiment, readings) in batch.into_iter().zip(readings) {
                    results.insert(experiment, readings?);
                }
            }
            for suspect in group {
                let own = Vec::from_iter(suspect.experiments.iter().map(|it| &results[it]));
                self.find_causes(panel, suspect, own[0], &own[1..])?;
            }
        }
        Ok(())
    }

    /// `plain` answers about the input without any feature, and `singly` about it with each alone.
    fn find_causes(
        &mut self,
        panel: &mut Panel,
        suspect: &Suspect,
        plain: &Readings,
        singly: &[&Readings],
    ) -> Result<(), Error> {
        let (general, mut special): (Vec<Split>, Vec<_>) =
            suspect.splits.iter().partition(|&&it| plain.show(it));
        let (whole, experiments) = (&suspect.input.bytes, &suspect.experiments);
        self.remedies.add(panel, whole, None, &suspect.splits)?;
        self.follow_up(
            panel,
            suspect,
            Feature::Plain,
            (&experiments[0], plain),
            general,
        )?;
        for (feature, tried) in suspect
            .features
            .iter()
            .zip(experiments[1..].iter().zip(singly.iter().copied()))
        {
            let caused = special.iter().copied().filter(|&it| tried.1.show(it));
            self.follow_up(panel, suspect, feature, tried, caused.collect())?;
        }
        special.retain(|&split| !singly.iter().any(|readings| readings.show(split)));
        let tried = (whole, suspect.readings);
        self.follow_up(panel, suspect, Feature::Combination, tried, special)
    }

    /// Gives an example to each of `splits` that is not yet known to have this cause. `input` shows them.
    fn follow_up(
        &mut self,
        panel: &mut Panel,
        suspect: &Suspect,
        feature: Feature,
        (input, readings): (&Bytes, &Readings),
        mut splits: Vec<Split>,
    ) -> Result<(), Error> {
        self.remedies.add(panel, input, Some(feature), &splits)?;
        let is_shown_as_it_is = match suspect.input.purpose().map(|it| it.role) {
            Some(Role::Example) => !is_general(feature),
            role => role == Some(Role::Size),
        };
        splits.retain(|&split| {
            // Plain JSON can show a difference of any kind, so one does not stand for the others.
            if feature != Feature::Plain && self.causes.explain(split, feature, suspect.features) {
                return false;
            }
            let attempts = self.attempts.entry((split, feature)).or_default();
            *attempts = attempts.saturating_add((!is_shown_as_it_is).into());
            is_shown_as_it_is || *attempts <= ATTEMPTS
        });
        if splits.is_empty() {
            return Ok(());
        }
        let evidence = |input: &Bytes, readings: &Readings| Evidence {
            case: Case::alone(input.clone()),
            from: suspect.input.to_string(),
            is_unshrunk: *input == suspect.input.bytes,
            changed_at: 0,
            readings: readings.clone(),
        };
        while let Some(&first) = splits.first().filter(|_| !is_shown_as_it_is) {
            let small: Bytes = shrunk(panel, input, feature, first)?.into();
            let asked = [small.clone(), keeping(&small, Features::NONE).into()];
            let (oracles, rows) = (panel.oracles(), panel.ask(&asked, &suspect.places)?);
            let [with, without] = [0, 1].map(|at| Readings::of(&oracles, &asked[at], &rows[at]));
            let (with, without) = (with?, without?);
            let shows = |split| with.show(split) && (is_general(feature) || !without.show(split));
            // A decoder need not give the same answer twice.
            if !shows(first) {
                break;
            }
            let shown: Vec<_> = splits.extract_if(.., |split| shows(*split)).collect();
            self.causes.add(feature, &evidence(&small, &with), &shown);
        }
        self.causes
            .add(feature, &evidence(input, readings), &splits);
        Ok(())
    }
}

/// Each cut is mended before the oracles see it, so it brings in no other cause.
fn shrunk(
    panel: &mut Panel,
    input: &[u8],
    feature: Feature,
    split: Split,
) -> Result<Vec<u8>, Error> {
    let kept = match feature {
        Feature::Combination => survey(input).features,
        _ => Features::only(feature),
    };
    let began = Instant::now();
    let (mut best, mut failure, mut tried) = (input.to_vec(), None, HashMap::new());
    let mut try_out = |cut: &[u8]| {
        if failure.is_some() {
            return None;
        }
        let mended = keeping(cut, kept);
        if mended.len() > best.len() {
            return Some(false);
        }
        let key = hash(&mended);
        let shows = match tried.get(&key) {
            Some(&shows) => shows,
            None => shows(panel, &mended, feature, split)
                .map_err(|error| failure = Some(error))
                .ok()?,
        };
        tried.insert(key, shows);
        if shows {
            best = mended;
        }
        Some(shows)
    };
    // One value or name is nearly always enough, and blind cuts are slow to find it in a large input.
    let parts = parts(input, Some(feature).filter(|&it| !is_general(it)));
    let mut seen = HashSet::new();
    let alone = (parts.into_iter().filter(|part| seen.insert(*part)))
        .flat_map(|part| SETTINGS.map(|[before, after]| [before, part, after].concat()))
        .take_while(|_| began.elapsed() < SHRINKING_TIME)
        .find(|alone| try_out(alone) != Some(false));
    shrink(
        alone.as_deref().unwrap_or(input),
        SHRINKING_TIME.saturating_sub(began.elapsed()),
        try_out,
    );
    failure.map_or(Ok(best), Err)
}

fn shows(panel: &mut Panel, input: &[u8], feature: Feature, split: Split) -> Result<bool, Error> {
    let mut differ = |input: &[u8]| {
        let row = panel.ask_one(input, &split.pair, false)?;
        Ok(Readings::of(&panel.oracles(), input, &row)?.show(split))
    };
    if is_general(feature) {
        return differ(input);
    }
    Ok(survey(input).features.has(feature)
        && differ(input)?
        && !differ(&keeping(input, Features::NONE))?)
}

/// Whether it is no one thing that could be taken out of an input.
fn is_general(feature: Feature) -> bool {
    matches!(feature, Feature::Plain | Feature::Combination)
}
