//! The rungs that `jsontally check` decides.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use jsontally_report::check::{Check, Skip};
use jsontally_report::verify::RungCheck;

use crate::ladder::Rung;
use crate::{process, text, workspace};

/// The `jsontally` of this checkout, and what it has reported so far.
pub struct Checker {
    program: PathBuf,
    findings: PathBuf,
    pub checks: Vec<RungCheck>,
}

impl Checker {
    pub fn build(findings: &Path) -> Result<Self> {
        eprintln!("== building jsontally");
        Ok(Self {
            program: workspace::program("jsontally")?,
            findings: workspace::relative(findings).into(),
            checks: Vec::new(),
        })
    }

    /// `jsontally`, run at the root of the checkout.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(workspace::root());
        command
    }

    /// Runs `jsontally check` with `arguments` as the rung `name`.
    pub fn check<A: Into<OsString>>(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = A>,
    ) -> Result<Rung> {
        let mut command = self.command();
        command
            .args(["check", "--json", "--findings"])
            .arg(&self.findings);
        let run = process::capture(command.args(arguments.into_iter().map(A::into)), None)?;
        eprint!("{}", run.stderr);
        let report: Check = serde_json::from_str(&run.stdout).with_context(|| {
            format!(
                "jsontally check gave no report ({}): {}",
                run.ending(),
                text::last_lines(&run.stderr, 1)
            )
        })?;
        let rung = match (report.errors.first(), report.broken) {
            (Some(error), 0) => Err(anyhow!("{error}")),
            _ => Ok(Rung::ran(name, run.succeeded(), detail(&report))),
        };
        self.checks.push(RungCheck {
            rung: name.into(),
            report,
        });
        rung
    }

    /// Whether the checks so far ran on a vector back end.
    pub fn backend(&self) -> Rung {
        let Some(RungCheck { report, .. }) = self.checks.last() else {
            return Rung::skip("backend", "no check ran");
        };
        let (best, all) = (&report.backend, &report.backends);
        match best.as_str() {
            "scalar" | "portable" => Rung::skip(
                "backend",
                format!("only {best}; a vector back end needs AVX2 or NEON"),
            ),
            _ => Rung::ran(
                "backend",
                true,
                format!("{best}; compared: {}", all.join(", ")),
            ),
        }
    }

    /// Whether the checks so far had every decoder, and a part for each tool that they lacked.
    pub fn oracles(&self) -> Vec<Rung> {
        let mut by_cause = BTreeMap::<_, (Vec<_>, _)>::new();
        for Skip { name, reason } in self.checks.iter().flat_map(|it| &it.report.skipped) {
            // What follows the cause is advice, which differs between decoders in one language.
            let cause = reason.split(';').next();
            let (decoders, _) = by_cause.entry(cause).or_insert((Vec::new(), reason));
            let decoder = name.split('/').next().unwrap_or(name);
            if !decoders.contains(&decoder) {
                decoders.push(decoder);
            }
        }
        let part = |(decoders, reason): (Vec<&str>, _)| {
            let detail = format!("{}: {reason}", decoders.join(", "));
            Rung::skip(&format!("oracles/{}", decoders[0]), detail)
        };
        if self.checks.is_empty() {
            vec![Rung::skip("oracles", "no check ran")]
        } else if by_cause.is_empty() {
            vec![Rung::ran("oracles", true, "every decoder took part")]
        } else {
            let whole = Rung::skip("oracles", "these decoders took no part:");
            Vec::from_iter([whole].into_iter().chain(by_cause.into_values().map(part)))
        }
    }
}

fn detail(report: &Check) -> String {
    let Check {
        inputs,
        valid,
        broken,
        ..
    } = report;
    let oracles = report.oracles.len();
    let mut parts = vec![format!(
        "{inputs} inputs ({valid} valid), {oracles} oracles, {broken} break a law"
    )];
    if !report.crashes.is_empty() {
        parts.push("a decoder crashed or hung: see the report".into());
    }
    parts.extend(
        report
            .idle
            .iter()
            .map(|name| format!("{name} built nothing")),
    );
    parts.extend(report.findings.first().map(|it| {
        let (detail, law, path) = (&it.detail, &it.law, text::shell_words([&it.path]));
        format!("{detail}; for the law {law}: cargo run -p jsontally-cli -- repro {path}")
    }));
    parts.join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ladder::Status;

    fn oracles_without(skips: &[(&str, &str)]) -> Vec<Rung> {
        let skip = |&(name, reason): &(&str, &str)| Skip {
            name: name.into(),
            reason: reason.into(),
        };
        let report = Check {
            skipped: skips.iter().map(skip).collect(),
            ..Check::default()
        };
        let checker = Checker {
            program: PathBuf::new(),
            findings: PathBuf::new(),
            checks: vec![RungCheck {
                rung: "corpus".into(),
                report,
            }],
        };
        checker.oracles()
    }

    #[test]
    fn a_missing_tool_skips_the_rung_and_takes_one_line() {
        assert_eq!(oracles_without(&[])[0].status, Status::Pass);
        let rungs = oracles_without(&[
            ("ruby/parse", "no ruby; install Ruby"),
            ("oj/load", "no ruby; install Ruby and Oj"),
            ("oj/stream", "no ruby; install Ruby and Oj"),
            ("php/decode", "no php"),
        ]);
        assert!(rungs.iter().all(|it| it.status == Status::Skip));
        let details = Vec::from_iter(rungs[1..].iter().map(|it| &it.detail));
        assert_eq!(details, ["php: no php", "ruby, oj: no ruby; install Ruby"]);
    }
}
