//! The Rust decoders, each run in every way that reads the bytes differently.

mod fields;
mod jiter;
mod json5;
mod serde_json;
mod simd_json;
mod sonic_rs;
mod text;
mod version;
mod visitor;

use std::any::Any;
use std::panic;
use std::sync::LazyLock;
use std::time::Duration;

use jsontally_scanner::Decoder;

use super::{Fields, Needs, Oracle, Reads};
use crate::{Answer, Bytes, Error, Meter, OracleInfo, Outcome};

static ALL: LazyLock<Vec<RustOracle>> = LazyLock::new(|| {
    let builds = [
        serde_json::build(),
        simd_json::build(),
        sonic_rs::build(),
        jiter::build(),
        json5::build(),
    ];
    builds.into_iter().flat_map(Build::oracles).collect()
});

/// One way of running a decoder that is compiled in. No answer depends on an earlier one.
pub struct RustOracle {
    /// Its name and its decoder.
    pub info: OracleInfo,
    /// It builds no more than another way, so it shows something new only in its values.
    pub(super) repeats_a_count: bool,
    way: Way,
    meter: Option<Meter>,
}

impl RustOracle {
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> + Clone {
        ALL.iter()
    }

    /// Those that each test a count in a way of their own.
    pub fn counting() -> impl Iterator<Item = &'static Self> + Clone {
        Self::all().filter(|it| !it.repeats_a_count)
    }

    /// The one called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|it| it.info.name == name)
    }

    /// How many values it builds from `input`, and with how much heap if there is a [`Meter`].
    pub fn decode(&self, input: &[u8]) -> Answer {
        unless_it_panics(|| {
            let count = || (self.way.count)(input);
            let (outcome, heap) = match self.meter.map(|it| it.peak(count)) {
                Some((outcome, peak)) => (outcome, Some(peak)),
                None => (count(), None),
            };
            Answer {
                heap,
                ..outcome.into()
            }
        })
    }

    /// The value that it builds from `input`, if it has a single one.
    pub fn read(&self, input: &[u8]) -> Answer {
        match self.way.write {
            Some(write) => unless_it_panics(|| write(input)),
            None => self.decode(input),
        }
    }

    pub(super) fn boxed(&'static self, values: bool, needs: &Needs) -> Box<dyn Oracle> {
        Box::new(Asked {
            oracle: self,
            info: self.info.clone().filling(&needs.fields),
            values,
        })
    }
}

/// An oracle, and what a run asks of it.
struct Asked {
    oracle: &'static RustOracle,
    info: OracleInfo,
    values: bool,
}

impl Oracle for Asked {
    fn info(&self) -> &OracleInfo {
        &self.info
    }

    fn answer(
        &mut self,
        inputs: &[Bytes],
        _: Duration,
        answers: &mut Vec<Answer>,
    ) -> Result<(), Error> {
        answers.extend(inputs.iter().map(|input| {
            match self.oracle.way.fill.zip(self.info.fields.as_deref()) {
                Some((fill, fields)) => unless_it_panics(|| fill(input, fields)),
                None if self.values => self.oracle.read(input),
                None => self.oracle.decode(input),
            }
        }));
        Ok(())
    }
}

/// A decoder as this build has it.
struct Build {
    decoder: Decoder,
    version: String,
    /// Each feature, and whether a probe found it on. Cargo unifies features across a build, so
    /// this crate's manifest does not tell.
    features: Vec<(String, bool)>,
    ways: Vec<Way>,
    /// Those that show something new only in their values: lookups by name, and typed fields.
    for_values: Vec<Way>,
}

#[derive(Clone, Copy)]
struct Way {
    name: &'static str,
    reads: Reads,
    count: fn(&[u8]) -> Outcome,
    write: Option<fn(&[u8]) -> Answer>,
    fill: Option<fn(&[u8], &Fields) -> Answer>,
}

fn way(name: &'static str, reads: Reads, count: fn(&[u8]) -> Outcome) -> Way {
    Way {
        name,
        reads,
        count,
        write: None,
        fill: None,
    }
}

impl Way {
    fn filling(mut self, fill: fn(&[u8], &Fields) -> Answer) -> Self {
        self.fill = Some(fill);
        self
    }

    fn writing(mut self, write: fn(&[u8]) -> Answer) -> Self {
        self.write = Some(write);
        self
    }
}

impl Build {
    fn oracles(self) -> Vec<RustOracle> {
        let found_on = self.features.iter().filter(|(_, on)| *on);
        let (decoder, dialect) = (self.decoder.name(), self.decoder.dialect());
        let oracle = |(place, &way): (usize, &Way)| RustOracle {
            info: OracleInfo {
                version: self.version.clone(),
                features: found_on.clone().map(|(name, _)| name.clone()).collect(),
                ..OracleInfo::built_in(decoder, way.name, dialect, way.reads)
            },
            repeats_a_count: place >= self.ways.len(),
            way,
            meter: Meter::new(),
        };
        self.ways
            .iter()
            .chain(&self.for_values)
            .enumerate()
            .map(oracle)
            .collect()
    }
}

fn unless_it_panics(decode: impl FnOnce() -> Answer + panic::UnwindSafe) -> Answer {
    panic::catch_unwind(decode).unwrap_or_else(|it| Outcome::Crashed(panic_message(&*it)).into())
}

fn panic_message(payload: &dyn Any) -> String {
    if payload.is::<text::OutOfStack>() {
        return "was stopped when its recursion had filled a stack of 8 MiB".into();
    }
    let literal = payload.downcast_ref::<&str>().copied();
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    format!(
        "panicked: {}",
        literal.or(formatted).unwrap_or("no message")
    )
}

fn outcome(accepted: bool, built: u64) -> Outcome {
    if accepted {
        Outcome::Accepted(built)
    } else {
        Outcome::Rejected(built)
    }
}

/// A finished tree shows nothing after an error, and may have dropped repeated members.
fn tree<T, E>(result: Result<T, E>, size: fn(&T) -> u64) -> Outcome {
    outcome(result.is_ok(), result.as_ref().map_or(0, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_that_decoders_outcome() {
        let brittle = RustOracle {
            info: OracleInfo::default(),
            repeats_a_count: false,
            way: way("first", Reads::Document, |it| {
                Outcome::Accepted(it[0].into())
            }),
            meter: None,
        };
        let crash = brittle.decode(b"").outcome;
        assert!(matches!(&crash, Outcome::Crashed(why) if why.contains("out of bounds")));
        assert_eq!(brittle.decode(&[7]).outcome, Outcome::Accepted(7));
    }
}
