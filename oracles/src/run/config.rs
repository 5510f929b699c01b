//! The file behind `--config`: decoders by name, and waivers.

use std::path::Path;

use jsontally_report::check::Waiver as Reported;
use jsontally_scanner::Dialect;
use serde::Deserialize;

use crate::decoders::{AddedDecoder, Launch};
use crate::text::contains;
use crate::{Error, Function, Law, Runtime, Violation};

/// The laws in which a decoder has a part.
const WAIVABLE: [Law; 8] = [
    Law::Sound,
    Law::Memory,
    Law::Adapter,
    Law::Crash,
    Law::Misread,
    Law::Rounding,
    Law::Rejection,
    Law::Agree,
];

/// A user's decoders and waivers.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) decoders: Vec<AddedDecoder>,
    pub(crate) waivers: Vec<Waiver>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    decoder: Vec<Decoder>,
    #[serde(default)]
    waiver: Vec<Waiver>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Decoder {
    name: String,
    command: Option<String>,
    python: Option<String>,
    node: Option<String>,
    interpreter: Option<String>,
    dialect: Option<String>,
}

/// Excuses one decoder from one law.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Waiver {
    decoder: String,
    law: String,
    contains: Option<String>,
    reason: String,
}

impl Config {
    /// Reads the file's text. Its commands will run in `folder`, or else in the current one.
    pub fn parse(text: &str, folder: Option<&Path>) -> Result<Self, Error> {
        let file: File = toml::from_str(text).map_err(|it| Error(it.to_string()))?;
        (file.waiver.iter().try_for_each(Waiver::check)).map_err(Error)?;
        let decoders = file.decoder.into_iter().map(|it| it.added(folder));
        Ok(Self {
            decoders: decoders.collect::<Result<_, _>>().map_err(Error)?,
            waivers: file.waiver,
        })
    }

    pub(crate) fn waives(&self, violation: &Violation, input: &[u8]) -> bool {
        self.waivers.iter().any(|it| it.covers(violation, input))
    }

    /// Whether it adds a decoder called `name`.
    pub fn has(&self, name: &str) -> bool {
        self.decoders.iter().any(|it| it.name == name)
    }
}

impl Decoder {
    fn added(self, folder: Option<&Path>) -> Result<AddedDecoder, String> {
        let name = &self.name;
        let is_plain = |it: char| it.is_alphanumeric() || "-_.+".contains(it);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            return Err(format!(
                "the name {name:?} has to start with a letter or digit, and may go on with - _ . or +"
            ));
        }
        let known = |dialect: String| {
            let known = Dialect::ALL.iter().copied().find(|it| it.name() == dialect);
            known.ok_or(format!(
                "{name} has the dialect {dialect:?}; there are strict and lenient"
            ))
        };
        let function = |runtime, text: String| {
            let interpreter = String::from_iter(self.interpreter.iter().map(|it| format!("@{it}")));
            let function = Function::parse(runtime, &(text + &interpreter));
            function
                .map(Launch::Function)
                .map_err(|it| format!("{name}: {it}"))
        };
        let launch = match (self.command, self.python, self.node) {
            (Some(command), None, None) if self.interpreter.is_none() => Launch::Command(command),
            (None, Some(text), None) => function(Runtime::Python, text)?,
            (None, None, Some(text)) => function(Runtime::Node, text)?,
            _ => {
                return Err(format!(
                    "{name} needs one of `command`, `python` and `node`, and only the last two take an `interpreter`"
                ));
            }
        };
        Ok(AddedDecoder {
            dialect: self.dialect.map(known).transpose()?,
            name: self.name,
            launch,
            folder: folder.map(Path::to_owned),
        })
    }
}

impl Waiver {
    fn check(&self) -> Result<(), String> {
        let (law, laws) = (&self.law, WAIVABLE.map(Law::name));
        let mistake = if !laws.contains(&&**law) {
            &format!("the law {law:?}; it can be {}", laws.join(", "))
        } else if self.reason.trim().is_empty() {
            "an empty reason"
        } else if self.contains.as_deref() == Some("") {
            "an empty `contains`; leave it out to cover any input"
        } else {
            return Ok(());
        };
        Err(format!("the waiver for {:?} has {mistake}", self.decoder))
    }

    pub(crate) fn covers(&self, violation: &Violation, input: &[u8]) -> bool {
        let oracle = violation.oracle.as_deref().unwrap_or_default();
        [Some(oracle), oracle.split('/').next()].contains(&Some(&self.decoder))
            && violation.law.name() == self.law
            && (self.contains.as_ref()).is_none_or(|text| contains(input, text.as_bytes()))
    }

    /// As a report has it before the first input.
    pub(super) fn unused(&self) -> Reported {
        let inputs = match &self.contains {
            Some(text) => format!("inputs that contain {text:?}"),
            None => "any input".to_owned(),
        };
        Reported {
            covers: format!("the law {} for {} on {inputs}", self.law, self.decoder),
            reason: self.reason.clone(),
            matched: 0,
        }
    }
}
