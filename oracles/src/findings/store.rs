//! What a run saves: its findings, and the inputs on which an oracle crashed.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use jsontally_report::check::{Crash, Found};

use super::{Finding, breaks_again, keep_input, places_of, shrunk};
use crate::inputs::Input;
use crate::text::{excerpt, quantity};
use crate::{Case, Error, Law, Panel, Replayed, Settings, Violation, laws};

const KEPT_CRASHES_PER_ORACLE: usize = 10;

/// A law, a dialect, an oracle, whether it hung, and the input's hazard. One fault breaks the same
/// on thousands of inputs, so only one of each kind is shrunk.
pub(crate) type Kind = (Law, &'static str, Option<String>, bool, Hazard);
type Hazard = Option<&'static str>;

pub(crate) fn kind_of(it: &Violation, input: &[u8]) -> Kind {
    let (dialect, oracle) = (it.dialect.name(), it.oracle.clone());
    (it.law, dialect, oracle, it.is_hang(), hazard_in(it, input))
}

pub(crate) struct Store<'a> {
    settings: &'a Settings<'a>,
    saved: Vec<Finding>,
    /// The name of the finding that shows each kind, if one could be made.
    names: BTreeMap<Kind, Option<String>>,
    pub(crate) found: Vec<Found>,
    pub(crate) crashes: Vec<Crash>,
    /// How often each oracle crashed, and whether earlier inputs were sought for one of those.
    crashed: BTreeMap<String, (usize, bool)>,
    /// What was seen once, and in no new process.
    pub(crate) unconfirmed: Vec<String>,
}

impl<'a> Store<'a> {
    pub(crate) fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            saved: Vec::new(),
            names: BTreeMap::new(),
            found: Vec::new(),
            crashes: Vec::new(),
            crashed: BTreeMap::new(),
            unconfirmed: Vec::new(),
        }
    }

    /// Returns its path, and the command that replays it.
    pub(crate) fn save(&self, finding: &Finding) -> Result<(String, String), Error> {
        let path = finding.save(&self.settings.folder)?;
        let oracles = Vec::from_iter(finding.parties.keys().map(String::as_str));
        let replayed = match finding.violation() {
            Some(violation) if violation.law == Law::Crash => Replayed::Crash,
            _ => Replayed::Finding,
        };
        (self.settings.selection.progress.findings).fetch_add(1, Ordering::Relaxed);
        let command = (self.settings.replay_command)(&path, &oracles, replayed);
        Ok((path.to_string_lossy().into_owned(), command))
    }

    pub(crate) fn name_of(&self, kind: &Kind) -> Option<&String> {
        self.names.get(kind)?.as_ref()
    }

    pub(crate) fn keep_crash(
        &mut self,
        panel: &mut Panel,
        input: &Input,
        crash: &Violation,
    ) -> Result<(), Error> {
        let oracle = crash.oracle.as_deref().unwrap_or_default();
        let (seen, has_searched) = self.crashed.entry(oracle.into()).or_default();
        *seen += 1;
        if *seen > KEPT_CRASHES_PER_ORACLE {
            return Ok(());
        }
        let (places, mut finding) = (places_of(panel, crash), None);
        let mut detail = crash.detail.replacen(&format!("{oracle} "), "", 1);
        panel.restart(&places);
        if !breaks_again(panel, crash, &input.bytes)? {
            // A search can take half a minute, so one such crash stands for the others.
            if std::mem::replace(has_searched, true) {
                return Ok(());
            }
            finding = Finding::confirmed(panel, crash, [0, 1].map(|_| input.bytes.clone()))?;
            detail += &match finding.as_ref().map(|it| it.case().earlier.len()) {
                Some(0) => String::new(),
                Some(it) => format!(", but only after {}", quantity(it, "earlier input")),
                None => ", but not on this input alone, nor after the earlier ones that were \
                         remembered, so the replay may pass"
                    .into(),
            };
        }
        let finding = finding.or_else(|| match places[..] {
            // Raw bytes replay without values, where a decoder may take another path or stack.
            [place] if panel.has_values => {
                let case = Case::alone(input.bytes.clone());
                Some(Finding::of_reading(
                    &panel.oracles()[place],
                    crash.clone(),
                    case,
                ))
            }
            _ => None,
        });
        let path = match finding {
            Some(finding) => finding.save(&self.settings.folder)?,
            None => keep_input(&input.bytes, &self.settings.folder)?,
        };
        self.crashes.push(Crash {
            oracle: oracle.into(),
            detail,
            excerpt: excerpt(&input.bytes),
            command: (self.settings.replay_command)(&path, &[oracle], Replayed::Crash),
            path: path.to_string_lossy().into_owned(),
        });
        Ok(())
    }

    /// Notes that `what` happened on `input` and could not be made to happen again.
    pub(crate) fn keep_unconfirmed(&mut self, what: &str, input: &[u8]) -> Result<(), Error> {
        let path = keep_input(input, &self.settings.folder)?;
        self.unconfirmed.push(format!(
            "{what}, but not again in a new process, even after the earlier inputs that were remembered; the input {} is kept in {}",
            excerpt(input),
            path.display()
        ));
        Ok(())
    }

    /// Makes a finding of the shortest input of each kind that is new.
    pub(crate) fn show_each_kind(
        &mut self,
        panel: &mut Panel,
        broken: &[(&Input, Violation)],
    ) -> Result<(), Error> {
        let mut shortest = BTreeMap::<Kind, &(&Input, Violation)>::new();
        for this @ (input, violation) in broken {
            let kind = kind_of(violation, &input.bytes);
            let is_shorter = |(other, _): &&(&Input, _)| input.bytes.len() < other.bytes.len();
            if !self.names.contains_key(&kind) && shortest.get(&kind).is_none_or(is_shorter) {
                shortest.insert(kind, this);
            }
        }
        for (kind, (input, violation)) in shortest {
            let name = self.show(panel, input, violation)?;
            self.names.insert(kind, name);
        }
        Ok(())
    }

    /// The name of a finding that shows `violation`: an earlier one, or `input`, shrunk and saved.
    fn show(
        &mut self,
        panel: &mut Panel,
        input: &Input,
        violation: &Violation,
    ) -> Result<Option<String>, Error> {
        if let Some(name) = self.shown_by(panel, violation, &input.bytes)? {
            return Ok(Some(name));
        }
        let is_waived = |input: &[u8]| self.settings.selection.config.waives(violation, input);
        let small = shrunk(panel, violation, &input.bytes, is_waived);
        if let Some(name) = self.shown_by(panel, violation, &small)? {
            return Ok(Some(name));
        }
        let candidates = [small, input.bytes.clone()];
        let Some(finding) = Finding::confirmed(panel, violation, candidates)? else {
            self.keep_unconfirmed(&violation.to_string(), &input.bytes)?;
            return Ok(None);
        };
        let ((path, command), name, case) = (self.save(&finding)?, finding.name(), finding.case());
        let shown = finding.violation().unwrap_or(violation);
        self.found.push(Found {
            name: name.clone(),
            law: shown.law.to_string(),
            dialect: shown.dialect.to_string(),
            oracle: shown.oracle.clone(),
            detail: shown.detail.clone(),
            excerpt: excerpt(&case.input),
            after: case.after(),
            bytes: case.input.len(),
            shrunk_from: input.to_string(),
            command,
            path,
        });
        self.saved.push(finding);
        Ok(Some(name))
    }

    fn shown_by(
        &self,
        panel: &mut Panel,
        violation: &Violation,
        input: &[u8],
    ) -> Result<Option<String>, Error> {
        let (hazard, scope) = (hazard_in(violation, input), scope_of(panel, violation));
        for finding in &self.saved {
            let saved = &finding.case().input;
            let is_alike = finding.violation().map(|it| scope_of(panel, it)) == Some(scope)
                && (hazard.is_none() || hazard == hazard_in(violation, saved));
            if is_alike && breaks_again(panel, violation, saved)? {
                return Ok(Some(finding.name()));
            }
        }
        Ok(None)
    }
}

/// Whose findings can show `violation`. A fault of the count shows in any built-in oracle; an added
/// decoder, and a fault of an oracle, get findings of their own.
fn scope_of(panel: &Panel, violation: &Violation) -> Option<(usize, Law)> {
    let (place, law) = (*places_of(panel, violation).first()?, violation.law);
    (panel.oracles()[place].is_added() || !law.is_about_the_count()).then_some((place, law))
}

fn hazard_in(violation: &Violation, input: &[u8]) -> Hazard {
    let [(_, strict), _] =
        laws::tallies(&laws::Scanner, input).filter(|_| violation.law.is_about_the_count())?;
    strict.hazard.map(|hazard| hazard.kind.name())
}
