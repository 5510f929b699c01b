//! What a judge found, as a file that replays anywhere. It is data alone, and holds no command.

mod format;
mod party;
mod replay;
pub(crate) mod shrink;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{short_hash, write_in};
use crate::laws::{Effort, Judgement, WITHOUT_ORACLES};
use crate::text::excerpt;
use crate::{Bytes, Error, Law, OracleInfo, Panel, Row, Violation};
pub(crate) use party::Party;
pub use replay::{Judged, Replay, Seen};
pub(crate) use store::{Kind, Store, kind_of};

/// How many earlier inputs a report quotes.
const QUOTED_EARLIER_INPUTS: usize = 3;

/// A fault, and inputs that showed it in new processes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What was wrong.
    pub fault: Fault,
    /// The oracles that had a part in it, by name.
    pub(crate) parties: BTreeMap<String, Party>,
    /// A broken law has one. A difference has the pairs of oracles that differ on each.
    pub(crate) examples: Vec<(Case, Vec<[String; 2]>)>,
}

/// What a finding shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A broken law, and whose count was on trial.
    Law(Violation, Culprit),
    /// A law that an oracle broke while it was asked for its value.
    Reading(Violation),
    /// Oracles that read the same bytes differently.
    Difference {
        /// Such as `number/large-integer`.
        id: String,
        /// What its inputs have, in words.
        cause: String,
    },
}

/// Whose count broke a law.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Culprit {
    /// jsontally's.
    Jsontally,
    /// That of a command, which a replay has to be given again.
    Subject,
    /// [`count_without_hazards`](crate::laws::count_without_hazards): the finding shows why a hazard exists.
    WithoutHazards,
}

/// An input, and what a new process has to read before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// Empty, unless a decoder carries something over from one input to the next.
    pub earlier: Vec<Bytes>,
    /// The bytes.
    pub input: Bytes,
}

impl Case {
    pub(crate) fn alone(input: Bytes) -> Self {
        let earlier = Vec::new();
        Self { earlier, input }
    }

    /// The earlier inputs, for a report.
    pub fn after(&self) -> Vec<String> {
        let quoted = self.earlier.iter().take(QUOTED_EARLIER_INPUTS);
        let more = self.earlier.len().saturating_sub(QUOTED_EARLIER_INPUTS);
        let more = (more > 0).then(|| format!("and {more} more"));
        quoted.map(|it| excerpt(it)).chain(more).collect()
    }
}

impl Finding {
    /// Shrinks `input` and confirms the result. `None` if no new process breaks that law again.
    pub fn of_violation(
        panel: &mut Panel,
        violation: &Violation,
        input: &Bytes,
    ) -> Result<Option<Self>, Error> {
        let small = shrunk(panel, violation, input, |_| false);
        Self::confirmed(panel, violation, [small, input.clone()])
    }

    /// Of the first of `candidates` on which new processes show `violation`.
    fn confirmed(
        panel: &mut Panel,
        violation: &Violation,
        candidates: [Bytes; 2],
    ) -> Result<Option<Self>, Error> {
        let (oracles, places) = (panel.oracles(), places_of(panel, violation));
        for input in &candidates[usize::from(candidates[0] == candidates[1])..] {
            let again = |row: &Row| broken_again(&oracles, violation, input, row);
            if let Some((case, row)) = panel.confirm(input, &places, |it| again(it).is_some())? {
                let culprit = match row.subject.is_some() && violation.law.is_about_the_count() {
                    true => Culprit::Subject,
                    false => Culprit::Jsontally,
                };
                return Ok(Some(Self {
                    fault: match (again(&row).unwrap_or(violation.clone()), panel.has_values) {
                        (violation, true) => Fault::Reading(violation),
                        (violation, false) => Fault::Law(violation, culprit),
                    },
                    parties: places.iter().map(|&it| Party::of(&oracles[it])).collect(),
                    examples: vec![(case, Vec::new())],
                }));
            }
        }
        Ok(None)
    }

    pub(crate) fn of_reading(oracle: &OracleInfo, violation: Violation, case: Case) -> Self {
        Self {
            fault: Fault::Reading(violation),
            parties: [Party::of(oracle)].into(),
            examples: vec![(case, Vec::new())],
        }
    }

    /// The law that it shows to be broken, unless it is a difference.
    pub fn violation(&self) -> Option<&Violation> {
        match &self.fault {
            Fault::Law(violation, _) | Fault::Reading(violation) => Some(violation),
            Fault::Difference { .. } => None,
        }
    }

    /// Whose count was on trial, if that of any.
    fn culprit(&self) -> Option<Culprit> {
        match self.fault {
            Fault::Law(_, culprit) => Some(culprit),
            _ => None,
        }
    }

    /// Its inputs. There is at least one.
    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.examples.iter().map(|(case, _)| case)
    }

    /// The first of them, which for a broken law is the only one.
    pub fn case(&self) -> &Case {
        &self.examples[0].0
    }

    /// Each of its oracles as it was: the name, the version and the features.
    pub fn oracles(&self) -> impl Iterator<Item = String> {
        self.parties.iter().map(|(name, it)| {
            let words = [name, &it.version].into_iter().chain(&it.features);
            Vec::from_iter(words.cloned()).join(" ")
        })
    }

    /// The law or `difference`, and a hash, such as `sound-3fa1c07be2d4`. One input that breaks one
    /// law against several built-in oracles is one finding; each added decoder has its own.
    pub fn name(&self) -> String {
        let Some(violation @ Violation { law, .. }) = self.violation() else {
            return format!("difference-{}", short_hash(self.to_json().as_bytes()));
        };
        let mut key = self.key_of(violation);
        for (name, Party { command_hash, .. }) in &self.parties {
            if command_hash.is_some() || !law.is_about_the_count() {
                key.extend(
                    [name]
                        .into_iter()
                        .chain(command_hash)
                        .map(|it| format!("{it} ")),
                );
            }
        }
        key.extend(self.case().earlier.iter().map(hex::encode));
        format!(
            "{law}-{}",
            short_hash(&[key.as_bytes(), &self.case().input].concat())
        )
    }

    fn key_of(&self, Violation { law, dialect, .. }: &Violation) -> String {
        format!("{law} {dialect} {} ", serde_json::json!(self.culprit()))
    }

    /// Writes it to `folder` under its name, and returns the path.
    pub fn save(&self, folder: &Path) -> Result<PathBuf, Error> {
        write_in(
            folder,
            &format!("{}.json", self.name()),
            self.to_json().as_bytes(),
        )
    }
}

/// Keeps raw bytes that are no finding, and returns the path.
pub fn keep_input(input: &[u8], folder: &Path) -> Result<PathBuf, Error> {
    write_in(folder, &input_name(input), input)
}

fn input_name(input: &[u8]) -> String {
    format!("input-{}", short_hash(input))
}

/// That of its oracle, if it has one.
fn places_of(panel: &Panel, violation: &Violation) -> Vec<usize> {
    let is_named = |it: &OracleInfo| Some(&it.name) == violation.oracle.as_ref();
    Vec::from_iter(panel.oracles().iter().position(is_named))
}

/// Cuts `input` down for as long as it breaks the same law and is not waived.
fn shrunk(
    panel: &mut Panel,
    violation: &Violation,
    input: &[u8],
    is_waived: impl Fn(&[u8]) -> bool,
) -> Bytes {
    let fails = |it: &[u8]| Some(!is_waived(it) && breaks_again(panel, violation, it).ok()?);
    shrink::shrink(input, shrink::TIME, fails).into()
}

/// Whether `input` breaks the same law before the processes that are running.
fn breaks_again(panel: &mut Panel, violation: &Violation, input: &[u8]) -> Result<bool, Error> {
    let row = panel.ask_one(input, &places_of(panel, violation), violation.is_hang())?;
    Ok(broken_again(&panel.oracles(), violation, input, &row).is_some())
}

fn broken_again(
    oracles: &[OracleInfo],
    violation: &Violation,
    input: &[u8],
    row: &Row,
) -> Option<Violation> {
    let effort = match violation.law {
        Law::Agree => Effort::Agreement,
        law if WITHOUT_ORACLES.contains(&law) => Effort::Full,
        _ => Effort::OraclesOnly,
    };
    let mut broken = Judgement::of(oracles, input, row, effort)
        .violations
        .into_iter();
    broken.find(|it| it.is_like(violation))
}
