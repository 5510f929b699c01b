//! What cargo-mutants says about a mutant, and a name for it that outlasts edits elsewhere.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::legs::source::Source;
use crate::workspace;

#[derive(Deserialize)]
pub struct Mutant {
    /// Such as `src/lib.rs:3:9: replace + with - in add`.
    pub name: String,
    pub file: PathBuf,
    span: Span,
}

#[derive(Deserialize)]
struct Span {
    start: Position,
}

/// Both count from 1.
#[derive(Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

/// A mutant by its text, not its line number: it changes only when the mutated line does.
#[derive(Clone, Debug, Default, Deserialize, Hash, PartialEq, Eq, Serialize)]
pub struct Identity {
    pub file: PathBuf,
    pub mutant: String,
    /// The line, trimmed, with `»` in front of what is replaced.
    pub code: String,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {} at `{}`",
            self.file.display(),
            self.mutant,
            self.code
        )
    }
}

impl Mutant {
    pub fn line(&self) -> usize {
        self.span.start.line
    }

    pub fn identity(&self, source: &Source) -> Result<Identity> {
        let Position { line, column } = self.span.start;
        let text = source
            .text(&self.file)
            .and_then(|text| text.lines().nth(line - 1));
        let mut rest = text
            .with_context(|| format!("{} is not in the source", self.name))?
            .chars();
        let before: String = rest.by_ref().take(column - 1).collect();
        let place = format!("{}:{line}:{column}: ", self.file.display());
        Ok(Identity {
            file: self.file.clone(),
            mutant: self.name.trim_start_matches(&place).into(),
            code: format!("{before}»{}", rest.as_str()).trim().into(),
        })
    }
}

/// cargo-mutants' word for how a mutant, or the unmutated tree, fared.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub enum Outcome {
    CaughtMutant,
    MissedMutant,
    Unviable,
    Timeout,
    Success,
    Failure,
}

/// One mutant, built and tested.
#[derive(Clone, Deserialize, Serialize)]
pub struct Trial {
    pub identity: Identity,
    pub outcome: Outcome,
    pub seconds: f64,
}

/// The trials in a `mutants.out` folder, each with its mutant's name.
pub fn trials(folder: &Path, source: &Source) -> Result<Vec<(String, Trial)>> {
    #[derive(Deserialize)]
    struct Lab {
        outcomes: Vec<Run>,
    }
    #[derive(Deserialize)]
    struct Run {
        scenario: Scenario,
        summary: Outcome,
        phase_results: Vec<Phase>,
    }
    #[derive(Deserialize)]
    enum Scenario {
        Baseline,
        Mutant(Mutant),
    }
    #[derive(Deserialize)]
    struct Phase {
        duration: f64,
    }
    let path = folder.join("outcomes.json");
    let lab: Lab = serde_json::from_str(&workspace::read_text(&path)?)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let mut trials = Vec::new();
    for run in lab.outcomes {
        if let Scenario::Mutant(mutant) = run.scenario {
            let trial = Trial {
                identity: mutant.identity(source)?,
                outcome: run.summary,
                seconds: run.phase_results.iter().map(|it| it.duration).sum(),
            };
            trials.push((mutant.name, trial));
        }
    }
    Ok(trials)
}
