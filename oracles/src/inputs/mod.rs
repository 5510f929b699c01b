//! Where inputs come from. Any source feeds any judge.

pub mod generate;
pub(crate) mod probes;
pub mod shapes;
pub(crate) mod sweeps;
mod target;
pub(crate) mod vary;

use std::fmt;
use std::sync::Arc;

use crate::{Error, Panel, Row};
use probes::Purpose;
pub use target::Target;
use vary::Variation;

/// An input's bytes, which every oracle and its history share.
pub type Bytes = Arc<[u8]>;

/// Bytes for the oracles, and where they came from. It displays as the latter.
pub struct Input {
    pub(crate) bytes: Bytes,
    origin: Origin,
}

enum Origin {
    File(String),
    Case(u64),
    Probe(u64, Purpose),
    Varied(String, Variation),
}

impl Input {
    /// The bytes of the file `name`, or an input that was made of them.
    pub fn file(name: String, bytes: Vec<u8>) -> Self {
        Self::new(Origin::File(name), bytes)
    }

    pub(crate) fn case(number: u64, bytes: Vec<u8>) -> Self {
        Self::new(Origin::Case(number), bytes)
    }

    pub(crate) fn is_a_file(&self) -> bool {
        matches!(self.origin, Origin::File(_))
    }

    pub(crate) fn variation(&self) -> Option<&Variation> {
        match &self.origin {
            Origin::Varied(_, variation) => Some(variation),
            _ => None,
        }
    }

    fn new(origin: Origin, bytes: Vec<u8>) -> Self {
        let bytes = bytes.into();
        Self { bytes, origin }
    }

    /// What it is for, if it is a probe.
    pub(crate) fn purpose(&self) -> Option<&Purpose> {
        match &self.origin {
            Origin::Probe(_, purpose) => Some(purpose),
            _ => None,
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Origin::File(name) => f.write_str(name),
            Origin::Case(number) => write!(f, "case {number}"),
            Origin::Probe(number, _) => write!(f, "probe {number}"),
            Origin::Varied(file, it) => write!(f, "{file}, changed at {}", it.path),
        }
    }
}

/// An input, or why one could not be read.
pub type Drawn = Result<Input, String>;

/// Inputs that the caller reads.
pub type Files<'a> = Box<dyn Iterator<Item = Drawn> + 'a>;

/// Inputs, which may depend on the answers so far.
pub(crate) trait Source {
    /// How many are drawn before the oracles answer.
    const BATCH: usize = 2048;

    /// Whether the oracles that can report coverage are to do so.
    const IS_TRACED: bool = false;

    fn draw(&mut self) -> Option<Drawn>;

    fn learn(&mut self, _: &[Input], _: &[Row], _: &mut Panel) -> Result<(), Error> {
        Ok(())
    }
}

impl<I: Iterator<Item = Drawn>> Source for I {
    fn draw(&mut self) -> Option<Drawn> {
        self.next()
    }
}

/// What random inputs aim at. A seed gives the same ones in every release.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// Where a count can go wrong.
    Counts,
    /// Where a value can be read in two ways.
    Values,
}

impl Aim {
    pub(crate) fn stream(self, seed: u64) -> Box<dyn Iterator<Item = Vec<u8>>> {
        match self {
            Self::Counts => Box::new(generate::seeded(seed)),
            Self::Values => Box::new(generate::of_values(seed)),
        }
    }

    pub(crate) fn cases(self, seed: u64, cases: u64) -> impl Source {
        let numbered = (1..=cases).zip(self.stream(seed));
        numbered.map(|(number, bytes)| Ok(Input::case(number, bytes)))
    }
}
