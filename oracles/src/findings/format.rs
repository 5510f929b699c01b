//! A finding's file. A broken law and a difference each have a layout, both of format 1.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use jsontally_scanner::Dialect;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{Case, Culprit, Fault, Finding, Party, input_name};
use crate::files::short_hash;
use crate::text::{contains, excerpt};
use crate::{Bytes, Error, Law, Violation};

const FORMAT: u64 = 1;

/// How the two layouts start, without their whitespace.
const HEADS: [&[u8]; 2] = [br#"{"format":1,"law""#, br#"{"difference""#];

/// The members by which a file is known.
#[derive(Deserialize)]
struct Head {
    format: Option<serde_json::Value>,
    law: Option<IgnoredAny>,
    difference: Option<IgnoredAny>,
    input_hex: Option<IgnoredAny>,
    examples: Option<IgnoredAny>,
}

#[derive(Serialize, Deserialize)]
struct BrokenLaw {
    format: u64,
    law: String,
    dialect: String,
    /// Null where the oracle was asked for its value.
    #[serde(deserialize_with = "Option::deserialize")]
    counter: Option<Culprit>,
    oracle: Option<Named>,
    count: u64,
    built: Option<u64>,
    detail: String,
    #[serde(flatten)]
    case: StoredCase,
}

#[derive(Serialize, Deserialize)]
struct Named {
    name: String,
    #[serde(flatten)]
    party: Party,
}

#[derive(Serialize, Deserialize)]
struct Difference {
    difference: String,
    format: u64,
    cause: String,
    oracles: BTreeMap<String, Party>,
    examples: Vec<Example>,
}

#[derive(Serialize, Deserialize)]
struct Example {
    #[serde(flatten)]
    case: StoredCase,
    /// Each oracle, and those after it that it differs from.
    differing: BTreeMap<String, Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct StoredCase {
    /// For a person who opens the file.
    #[serde(default)]
    excerpt: String,
    input_hex: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_hex: Vec<String>,
}

/// Those of either layout.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Excerpts {
    excerpt: Option<String>,
    examples: Vec<Self>,
}

impl Finding {
    /// Reads the file at `path`. `None` if it is a raw input, which a damaged finding must never
    /// pass for.
    pub fn read(path: &Path, file: &[u8]) -> Result<Option<Self>, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name == input_name(file) {
            return Ok(None);
        }
        let json = without_mark(file);
        let head = match serde_json::from_slice::<Head>(json) {
            Ok(head) if json.trim_ascii_start().starts_with(b"{") && head.is_of_a_finding() => head,
            Err(cause) if is_a_name_of_ours(&name) || is_part_of_a_finding(json) => {
                return Err(damaged(cause));
            }
            Ok(_) if is_a_name_of_ours(&name) => {
                return Err(damaged("it has no finding's members"));
            }
            _ => return Ok(None),
        };
        if let Some(format) = head.format.filter(|it| *it != FORMAT) {
            return Err(Error(format!(
                "this finding has format {format}, and this version of jsontally reads format {FORMAT}"
            )));
        }
        match head.difference {
            Some(_) => serde_json::from_slice(json).map(Self::of_difference),
            None => serde_json::from_slice(json).map(Self::of_broken_law),
        }
        .map_err(damaged)?
        .map(Some)
    }

    /// Whether the hash in the name of its file, or an excerpt there, is not that of what it holds.
    pub fn is_edited(&self, path: &Path, file: &[u8]) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Earlier releases hashed a law without its oracle, and a difference as they laid it out.
        let earlier_hash = || match self.violation() {
            Some(it) => short_hash(&[self.key_of(it).as_bytes(), &self.case().input].concat()),
            None => short_hash(file),
        };
        let has_its_name = !is_a_name_of_ours(&name)
            || name.starts_with(&self.name())
            || name.contains(&earlier_hash());
        let stored = serde_json::from_slice::<Excerpts>(without_mark(file)).unwrap_or_default();
        let stored = match self.violation() {
            Some(_) => vec![stored],
            None => stored.examples,
        };
        let differs = |(stored, case): (Excerpts, &Case)| {
            (stored.excerpt).is_some_and(|it| it != excerpt(&case.input))
        };
        !has_its_name || stored.into_iter().zip(self.cases()).any(differs)
    }

    fn of_broken_law(stored: BrokenLaw) -> Result<Self, Error> {
        let unknown =
            |what, name| Error(format!("this version of jsontally has no {what} {name:?}"));
        let law = Law::ALL.iter().find(|it| it.name() == stored.law);
        let law = *law.ok_or_else(|| unknown("law", &stored.law))?;
        let dialect = Dialect::ALL.iter().find(|it| it.name() == stored.dialect);
        let dialect = *dialect.ok_or_else(|| unknown("dialect", &stored.dialect))?;
        let violation = Violation {
            oracle: stored.oracle.as_ref().map(|it| it.name.clone()),
            built: stored.built,
            ..Violation::new(law, dialect, stored.count, stored.detail)
        };
        Ok(Self {
            fault: match stored.counter {
                Some(culprit) => Fault::Law(violation, culprit),
                None if stored.oracle.is_none() => {
                    return Err(damaged("it names no counter and no oracle"));
                }
                None => Fault::Reading(violation),
            },
            parties: stored
                .oracle
                .into_iter()
                .map(|it| (it.name, it.party))
                .collect(),
            examples: vec![(stored.case.read()?, Vec::new())],
        })
    }

    fn of_difference(stored: Difference) -> Result<Self, Error> {
        let mut examples = Vec::new();
        for Example { case, differing } in stored.examples {
            let pairs = (differing.into_iter())
                .flat_map(|(first, others)| others.into_iter().map(move |it| [first.clone(), it]));
            examples.push((case.read()?, Vec::from_iter(pairs)));
        }
        if examples.iter().all(|(_, pairs)| pairs.is_empty()) {
            return Err(damaged("it names no oracles that differ"));
        }
        Ok(Self {
            fault: Fault::Difference {
                id: stored.difference,
                cause: stored.cause,
            },
            parties: stored.oracles,
            examples,
        })
    }

    pub(super) fn to_json(&self) -> String {
        let example = |(case, pairs): &(Case, Vec<[String; 2]>)| {
            let mut differing = BTreeMap::<_, Vec<_>>::new();
            for [first, second] in pairs.iter().cloned() {
                differing.entry(first).or_default().push(second);
            }
            Example {
                case: case.into(),
                differing,
            }
        };
        let json = match self.fault.clone() {
            Fault::Law(violation, _) | Fault::Reading(violation) => {
                serde_json::to_string_pretty(&BrokenLaw {
                    format: FORMAT,
                    law: violation.law.to_string(),
                    dialect: violation.dialect.to_string(),
                    counter: self.culprit(),
                    oracle: (self.parties.clone().pop_first())
                        .map(|(name, party)| Named { name, party }),
                    count: violation.count,
                    built: violation.built,
                    detail: violation.detail,
                    case: self.case().into(),
                })
            }
            Fault::Difference { id, cause } => serde_json::to_string_pretty(&Difference {
                difference: id,
                format: FORMAT,
                cause,
                oracles: self.parties.clone(),
                examples: self.examples.iter().map(example).collect(),
            }),
        };
        json.expect("it has only strings and numbers") + "\n"
    }
}

impl Head {
    /// One member may be lost.
    fn is_of_a_finding(&self) -> bool {
        let fault = self.law.is_some() || self.difference.is_some();
        let inputs = self.input_hex.is_some() || self.examples.is_some();
        self.input_hex.is_some() || fault && (inputs || self.format.is_some())
    }
}

impl From<&Case> for StoredCase {
    fn from(case: &Case) -> Self {
        Self {
            excerpt: excerpt(&case.input),
            input_hex: hex::encode(&case.input),
            earlier_hex: case.earlier.iter().map(hex::encode).collect(),
        }
    }
}

impl StoredCase {
    fn read(&self) -> Result<Case, Error> {
        let bytes = |member, text| {
            hex::decode(text)
                .map(Bytes::from)
                .map_err(|it| damaged(format!("{member}: {it}")))
        };
        Ok(Case {
            earlier: (self.earlier_hex.iter().map(|it| bytes("earlier_hex", it)))
                .collect::<Result<_, _>>()?,
            input: bytes("input_hex", &self.input_hex)?,
        })
    }
}

fn without_mark(file: &[u8]) -> &[u8] {
    file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)
}

/// The name tells even when nothing is left of the contents.
fn is_a_name_of_ours(name: &str) -> bool {
    let (kind, rest) = name.split_once('-').unwrap_or_default();
    let is_hash = |it: &str| it.len() == 12 && hex::check_raw(it);
    (kind == "difference" || Law::ALL.iter().any(|it| it.name() == kind))
        && rest.strip_suffix(".json").is_some_and(is_hash)
}

/// Whether `file` is what is left of one that was cut short, emptied or saved as UTF-16.
fn is_part_of_a_finding(file: &[u8]) -> bool {
    let text = Vec::from_iter(file.iter().copied().filter(u8::is_ascii_graphic));
    let starts_so =
        |head: &&[u8]| text.starts_with(head) || text.len() > 2 && head.starts_with(&text);
    file.is_empty() || HEADS.iter().any(starts_so) || contains(&text, br#""input_hex""#)
}

fn damaged(cause: impl Display) -> Error {
    Error(format!(
        "this is not a whole finding in UTF-8 JSON: {cause}"
    ))
}
