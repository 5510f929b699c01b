//! Gives a finding's inputs to new processes, and says whether its fault is still there.

use std::collections::BTreeSet;

use jsontally_report::check::Status;
use jsontally_report::conform::Row as Reading;
use jsontally_report::diff::Example;
use jsontally_scanner::Dialect;

use super::{Case, Culprit, Fault, Finding, Store};
use crate::decoders::Needs;
use crate::diff::Readings;
use crate::laws::{Effort, Judgement, crashes, tally};
use crate::{
    Error, Law, OracleInfo, Outcome, Panel, Row, Selection, Settings, Target, Violation, agree,
    conform,
};

/// Finding where a subject goes wrong takes a question per byte.
const MAX_DIVERGENCE_BYTES: usize = 2048;

/// A larger file is no fuzzer's artifact, unless a target is named.
const MAX_ARTIFACT_BYTES: usize = 64 << 10;

/// What happens now.
pub struct Replay {
    /// The oracles that were there.
    pub panel: Panel,
    /// What they said.
    pub seen: Seen,
    /// Why they cannot clear the finding, if it no longer shows.
    pub doubts: BTreeSet<String>,
}

/// What a replay saw.
pub enum Seen {
    /// The laws, on one input.
    Laws(Box<Judged>),
    /// Each input with the pairs that both answered, and how many of those still differ.
    Differences(Vec<Example>, usize),
    /// What one oracle reads, and whether that is a fault.
    Reading(Reading, bool),
}

/// One input before every oracle.
pub struct Judged {
    /// The input.
    pub case: Case,
    /// The answers about it.
    pub row: Row,
    /// The laws that they break.
    pub judgement: Judgement,
    /// The first byte after which the subject's count differs from jsontally's.
    pub divergence: Option<usize>,
}

impl Replay {
    /// Replays raw bytes, and the inputs that fuzz targets make of them. If one breaks a law, it
    /// also returns the path of a new finding and the command that replays that.
    pub fn of_bytes(
        settings: &Settings,
        bytes: &[u8],
        target: Option<Target>,
    ) -> Result<(Self, Option<(String, String)>), Error> {
        let may_be_artifact =
            settings.selection.subject.is_none() && bytes.len() <= MAX_ARTIFACT_BYTES;
        let targets = match &target {
            None if may_be_artifact => Target::ALL,
            named => named.as_slice(),
        };
        let raw = target.is_none().then(|| bytes.to_vec());
        let inputs = raw
            .into_iter()
            .chain(targets.iter().flat_map(|it| it.inputs(bytes)));
        let mut panel = Panel::assemble(&settings.selection)?;
        let (mut all, fail_on_crash) = (Vec::new(), settings.fail_on_crash);
        for case in inputs.map(|it| Case::alone(it.into())) {
            all.push(Judged::new(&mut panel, case, fail_on_crash)?);
            if all.last().is_some_and(Judged::is_notable) {
                break;
            }
        }
        let mut shown = all.swap_remove(all.iter().position(Judged::is_notable).unwrap_or(0));
        let mut saved = None;
        if let Some(violation) = shown.judgement.violations.first()
            && let Some(finding) = Finding::of_violation(&mut panel, violation, &shown.case.input)?
        {
            saved = Some(Store::new(settings).save(&finding)?);
            panel.restart(&panel.everyone());
            let small = Judged::new(&mut panel, finding.case().clone(), fail_on_crash)?;
            if !small.judgement.violations.is_empty() {
                shown = small;
            }
        }
        let failed = crashes(&panel.oracles(), &shown.row).into_iter();
        let failed = failed.filter(|_| !fail_on_crash).filter_map(|it| it.oracle);
        let doubts = BTreeSet::from_iter(failed.map(|name| {
            format!("{name} crashed or hung, which hides what it built; --fail-on-crash makes that a finding")
        }));
        Ok((shown.into_replay(panel, doubts).doubting_the_idle()?, saved))
    }

    /// Replays a finding.
    pub fn of(settings: &Settings, finding: &Finding) -> Result<Self, Error> {
        Self::as_answered(settings, finding)?.doubting_the_idle()
    }

    /// A decoder that a change broke rejects everything, and so shows no fault either. A reading is judged
    /// against the input, so there such a rejection is a fault already.
    fn doubting_the_idle(mut self) -> Result<Self, Error> {
        if self.status() == Status::Pass && !matches!(self.seen, Seen::Reading(..)) {
            let oracles = self.panel.oracles();
            for (place, oracle) in oracles.iter().enumerate().filter(|it| it.1.is_added()) {
                if matches!(self.panel.built_from_plain_json(place)?, None | Some(0)) {
                    self.doubts.insert(format!(
                        "{} builds nothing even from plain JSON, so it clears nothing; run `jsontally check`",
                        oracle.name
                    ));
                }
            }
        }
        Ok(self)
    }

    fn as_answered(settings: &Settings, finding: &Finding) -> Result<Self, Error> {
        let mut selection = settings.selection.clone();
        let Fault::Law(violation, culprit) = &finding.fault else {
            selection.values = true;
            // Unless the user names oracles, those of the file are started; if one cannot be, all that can.
            let mut own = selection.clone();
            if own.oracles.is_empty() {
                own.oracles.extend(finding.parties.keys().cloned());
            }
            let fields = finding.parties.values().find_map(|it| it.fields.clone());
            let needs = Needs {
                fields: fields.map(Into::into),
                ..Needs::default()
            };
            let panel =
                Panel::for_needs(&own, &needs).or_else(|_| Panel::for_needs(&selection, &needs))?;
            return match &finding.fault {
                Fault::Reading(violation) => finding.reading_before(panel, &own, violation),
                _ => finding.differences_before(panel),
            };
        };
        if selection.subject.is_some() || selection.has_unnamed() {
            selection.dialect.get_or_insert(violation.dialect);
        }
        let (mut panel, mut doubts) = (Panel::assemble(&selection)?, BTreeSet::new());
        let fail_on_crash = settings.fail_on_crash || violation.law == Law::Crash;
        let party = (violation.oracle.as_ref())
            .and_then(|it| finding.place_of(it, &panel.oracles(), &mut doubts));
        if party.is_none()
            && panel.oracles().iter().any(OracleInfo::is_added)
            && finding.is_about_a_command()
        {
            // What another decoder does says nothing of this one.
            return Err(Error(String::from_iter(doubts)));
        }
        let judged = Judged::new(&mut panel, finding.case().clone(), fail_on_crash)?;
        if *culprit == Culprit::Subject && selection.subject.is_none() {
            doubts.insert("this finding is about another counter, and a finding holds no command: pass --subject CMD".into());
        }
        if let Some(place) = party {
            let doubt = match judged.row.answers[place].outcome {
                Outcome::Rejected(_) if violation.law == Law::Adapter => Some(
                    "now rejects the input, which shows nothing about its adapter; run `jsontally check`",
                ),
                Outcome::Accepted(_) | Outcome::Rejected(_) => None,
                _ => {
                    Some("neither accepted nor rejected the input, so it cannot clear this finding")
                }
            };
            doubts.extend(doubt.map(|it| format!("{} {it}", panel.oracles()[place].name)));
        }
        Ok(judged.into_replay(panel, doubts))
    }

    /// A pass means nothing unless every party to the finding was there.
    pub fn status(&self) -> Status {
        match &self.seen {
            Seen::Laws(judged) if !judged.judgement.violations.is_empty() => Status::Fail,
            Seen::Differences(_, 1..) | Seen::Reading(_, true) => Status::Fail,
            _ if self.doubts.is_empty() => Status::Pass,
            _ => Status::Error,
        }
    }
}

impl Judged {
    fn new(panel: &mut Panel, case: Case, fail_on_crash: bool) -> Result<Self, Error> {
        let row = panel.give(&case, &panel.everyone())?;
        let mut judgement = Judgement::of(&panel.oracles(), &case.input, &row, Effort::Full);
        judgement
            .violations
            .retain(|it| fail_on_crash || it.law != Law::Crash);
        let divergence = match row
            .subject
            .filter(|_| case.input.len() <= MAX_DIVERGENCE_BYTES)
        {
            Some((dialect, _)) => divergence(panel, &case.input, dialect)?,
            None => None,
        };
        Ok(Self {
            case,
            row,
            judgement,
            divergence,
        })
    }

    fn into_replay(self, panel: Panel, doubts: BTreeSet<String>) -> Replay {
        let seen = Seen::Laws(self.into());
        Replay {
            panel,
            seen,
            doubts,
        }
    }

    fn is_notable(&self) -> bool {
        !self.judgement.violations.is_empty()
            || self.row.outcomes().any(|it| it.failure().is_some())
    }
}

fn divergence(panel: &mut Panel, input: &[u8], dialect: Dialect) -> Result<Option<usize>, Error> {
    for last in 0..input.len() {
        let ours = (dialect, tally(&input[..=last], dialect).values);
        if panel.ask_one(&input[..=last], &[], false)?.subject != Some(ours) {
            return Ok(Some(last));
        }
    }
    Ok(None)
}

impl Finding {
    fn reading_before(
        &self,
        mut panel: Panel,
        selection: &Selection,
        violation: &Violation,
    ) -> Result<Replay, Error> {
        let (name, mut doubts) = (
            violation.oracle.as_deref().unwrap_or_default(),
            BTreeSet::new(),
        );
        let Some(place) = self.place_of(name, &panel.oracles(), &mut doubts) else {
            return Err(Error(String::from_iter(doubts)));
        };
        let seen = match violation.law {
            Law::Agree => agree::replay(panel.take(place), self.case()),
            law => conform::replay(panel.take(place), selection, law, self.case()),
        }?;
        let (reading, is_fault) = seen.ok_or_else(|| {
            Error(format!(
                "{name} gave no value, so it cannot clear this finding"
            ))
        })?;
        Ok(Replay {
            panel,
            seen: Seen::Reading(reading, is_fault),
            doubts,
        })
    }

    fn differences_before(&self, mut panel: Panel) -> Result<Replay, Error> {
        let (oracles, mut doubts) = (panel.oracles(), BTreeSet::new());
        let (mut examples, mut differing) = (Vec::new(), 0);
        let needs_values =
            !matches!(&self.fault, Fault::Difference { id, .. } if id.starts_with("acceptance/"));
        for (case, names) in &self.examples {
            let mut pairs = Vec::new();
            for names in names {
                match names
                    .each_ref()
                    .map(|it| self.place_of(it, &oracles, &mut doubts))
                {
                    [Some(first), Some(second)] if first != second => pairs.push([first, second]),
                    [Some(_), Some(_)] => drop(doubts.insert(self.missing(&names[1]))),
                    _ => {}
                }
            }
            let row = panel.replay(case, pairs.as_flattened())?;
            let readings = Readings::of(&oracles, &case.input, &row)?;
            let is_silent =
                |it: &usize| !readings.has(*it) || needs_values && readings.is_silent(*it);
            let silent = pairs.as_flattened().iter().copied().filter(is_silent);
            doubts
                .extend(silent.map(|it| format!("{} gave no answer to compare", oracles[it].name)));
            pairs.retain(|pair| !pair.iter().any(is_silent));
            differing += pairs
                .iter()
                .filter(|&&it| readings.split(it).is_some())
                .count();
            examples.extend(
                (!pairs.is_empty()).then(|| readings.example(&oracles, case, &row, &pairs)),
            );
        }
        let seen = Seen::Differences(examples, differing);
        Ok(Replay {
            panel,
            seen,
            doubts,
        })
    }
}
