//! What was observed about a leg, and the one function that judges it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The judgement on a leg. The names are a contract.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Caught,
    Survived,
    BuildError,
    Timeout,
    BadAnchor,
    NoSuchTest,
    BaselineFailed,
    Skipped,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How one test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    Hung,
    /// Repeating it gave another outcome.
    Unsteady,
    /// A doctest, which is compiled as it runs, did not compile.
    Unbuilt,
}

/// How far a leg got, and what was seen there.
#[derive(Clone, Debug)]
pub enum Evidence {
    BadAnchor(String),
    Lacks(String),
    NoSuchTest(String),
    /// The named tests cannot be built from clean source.
    CleanBuildFailed(String),
    /// A named test did not pass on clean source, before planting or after the restore.
    NotGreen(String, Outcome),
    BuildFailed(String),
    BuildHung,
    /// Cargo found the tests fresh, so they cannot hold the defect.
    NotCompiledIn,
    /// Each named test with its outcome under the defect.
    Ran(Vec<(String, Outcome)>),
}

/// The verdict, and the reason for it in one line.
pub fn judge(evidence: &Evidence) -> (Verdict, String) {
    match evidence {
        Evidence::BadAnchor(why) => (Verdict::BadAnchor, why.clone()),
        Evidence::Lacks(why) => (Verdict::Skipped, why.clone()),
        Evidence::NoSuchTest(why) => (Verdict::NoSuchTest, why.clone()),
        Evidence::CleanBuildFailed(error) => (
            Verdict::BaselineFailed,
            format!("the tests do not build without the defect: {error}"),
        ),
        Evidence::NotGreen(test, outcome) => {
            let did = match outcome {
                Outcome::Hung => "hangs",
                Outcome::Unsteady => "fails now and then",
                Outcome::Unbuilt => "does not compile",
                Outcome::Passed | Outcome::Failed => "fails",
            };
            (
                Verdict::BaselineFailed,
                format!("{test} {did} without the defect"),
            )
        }
        Evidence::BuildFailed(error) => (Verdict::BuildError, error.clone()),
        Evidence::BuildHung => (Verdict::Timeout, "the build hung with the defect".into()),
        Evidence::NotCompiledIn => (
            Verdict::Survived,
            "the file is not compiled into the named tests; see `features` and `needs`".into(),
        ),
        Evidence::Ran(tests) => [
            (Outcome::Passed, Verdict::Survived, "passed with the defect"),
            (
                Outcome::Unsteady,
                Verdict::Survived,
                "passed now and then with the defect",
            ),
            (
                Outcome::Unbuilt,
                Verdict::BuildError,
                "does not compile with the defect",
            ),
            (Outcome::Hung, Verdict::Timeout, "hung with the defect"),
            (Outcome::Failed, Verdict::Caught, "failed with the defect"),
        ]
        .into_iter()
        .find_map(|(outcome, verdict, did)| {
            let matching = tests.iter().filter(|(_, seen)| *seen == outcome);
            let names: Vec<_> = matching.map(|(name, _)| name.as_str()).collect();
            (!names.is_empty()).then(|| (verdict, format!("{} {did}", names.join(", "))))
        })
        .unwrap_or((Verdict::NoSuchTest, "`caught_by` names no test".into())),
    }
}
