//! Which theorems are claimed, in which dialect, for which model and for what nesting.

use jsontally_scanner::{Dialect, HazardKind};

use crate::model::{self, Model};
use crate::product::{Nesting, Product};
use crate::reader::{Run, Totals};
use crate::scanner::Scanner;
use crate::search::{Theorem, counterexample};

/// The lenient scanner has a stack of its own, which no model can guess for it. These are its first
/// levels, the first edge between two of its words, and its end.
const SHALLOW: Nesting = between(0, 3);
const WORD_EDGE: Nesting = between(63, 65);
const STACK_END: Nesting = between(1023, 1025);

/// The most containers that a model remembers in the search for a counterexample with no guess.
const MAX_REMEMBERED: usize = 5;

pub(crate) const fn between(floor: usize, ceiling: usize) -> Nesting {
    Nesting::Between { floor, ceiling }
}

/// Theorems about the scalar scanner and one model, for inputs of any length.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// What the scanner counts in.
    pub dialect: Dialect,
    /// What it is held to.
    pub model: &'static Model,
    /// Which inputs are meant.
    pub nesting: Nesting,
    /// What is said of them.
    pub theorems: &'static [Theorem],
}

/// The size of the product on which a claim holds.
#[derive(Clone, Copy, Debug)]
pub struct Proof {
    /// Each was stepped over all 256 bytes.
    pub states: usize,
    /// Bytes that do the same in a state are one transition.
    pub transitions: usize,
}

/// Why a claim has no proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// No shorter input breaks any of its theorems.
    Counterexample(Theorem, Vec<u8>),
    /// The product is too large, or each path that breaks a theorem rests on a guess.
    Undecided,
}

impl Claim {
    /// Every claim.
    #[must_use]
    pub fn all() -> Vec<Self> {
        use Theorem::*;
        const BOUNDS: &[Theorem] = &[Sound, Deep, String, Number];
        // For the models that follow a grammar just while the input is JSON with no reserved name,
        // or would be but for `NaN` and `Infinity`.
        const EQUALS: &[Theorem] = &[
            Sound,
            Deep,
            String,
            Number,
            Exact,
            ExactDepth,
            ExactString,
            ExactNumber,
        ];
        let strict_models = Model::ALL
            .iter()
            .filter(|it| it.is_bounded_by(Dialect::Strict));
        let strict = strict_models.map(|&model| Self {
            dialect: Dialect::Strict,
            model,
            nesting: Nesting::Any(1),
            theorems: if [model::REPARSING, model::NON_FINITE_REPARSING].contains(model) {
                EQUALS
            } else {
                BOUNDS
            },
        });
        // No other model builds more than this one: it has every habit's worst case.
        let lenient = [SHALLOW, WORD_EDGE, STACK_END].map(|nesting| Self {
            dialect: Dialect::Lenient,
            model: &model::FORGIVING,
            nesting,
            theorems: EQUALS,
        });
        strict.chain(lenient).collect()
    }

    /// Explores the product and decides each theorem on it.
    ///
    /// # Errors
    ///
    /// A theorem is false, or could not be decided.
    pub fn prove(&self) -> Result<Proof, Failure> {
        self.prove_of(&Scanner::new(self.dialect, None))
    }

    /// The scanner's and the model's figure for `theorem` at the end of `input`, in words.
    #[must_use]
    pub fn figures(&self, theorem: Theorem, input: &[u8]) -> String {
        let (mut scanner, mut totals) = (Scanner::new(self.dialect, None), Totals::default());
        input.iter().for_each(|&it| totals.add(scanner.step(it)));
        let (ours, what) = theorem.total(totals);
        let (models, _) = theorem.total(Run::new(self.model, input).totals);
        let hazard = if scanner.has_hazard() {
            ", past a hazard,"
        } else {
            ""
        };
        format!("the scanner's {what}{hazard} is {ours} and the model's is {models}")
    }

    fn prove_of(&self, scanner: &Scanner) -> Result<Proof, Failure> {
        let product = Product::explore(scanner.clone(), self.model, self.nesting);
        let broken = (self.theorems.iter())
            .filter_map(|&theorem| Some((theorem, counterexample(&product, theorem)?)))
            .min_by_key(|(_, path)| path.input.len());
        match (broken, self.nesting) {
            (None, _) if product.is_whole() => Ok(Proof {
                states: product.states.len(),
                transitions: product.transitions.iter().map(Vec::len).sum(),
            }),
            (Some((theorem, path)), _) if !path.has_guess => {
                Err(Failure::Counterexample(theorem, path.input))
            }
            (Some(_), Nesting::Any(kept)) if kept < MAX_REMEMBERED => {
                let nesting = Nesting::Any(kept + 1);
                Self { nesting, ..*self }.prove_of(scanner)
            }
            _ => Err(Failure::Undecided),
        }
    }
}

/// A model that builds more than the scanner would count without `hazard`, and the shortest input on
/// which it does. `None` if the hazard is not shown to be needed.
#[must_use]
pub fn need_for(hazard: HazardKind) -> Option<(&'static Model, Vec<u8>)> {
    let strict = |model| (Dialect::Strict, model, Nesting::Any(1));
    let (dialect, model, nesting) = match hazard {
        HazardKind::BrokenEscape => strict(&model::SKIPPING),
        HazardKind::StrayBackslash => strict(&model::LOOKUP),
        HazardKind::ReservedName => strict(&model::REPARSING),
        HazardKind::NulByte => strict(&model::TRANSCODING),
        HazardKind::NotJson => (Dialect::Lenient, &model::FORGIVING, between(0, 1)),
        HazardKind::TooDeep => (Dialect::Lenient, &model::FORGIVING, between(1024, 1025)),
        _ => return None,
    };
    let claim = Claim {
        dialect,
        model,
        nesting,
        theorems: &[Theorem::Sound],
    };
    match claim.prove_of(&Scanner::new(dialect, Some(hazard))) {
        Err(Failure::Counterexample(_, input)) => Some((model, input)),
        _ => None,
    }
}
