//! The rungs that `jsontally check` decides.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_metadata::Message;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ladder::Rung;
use crate::{process, text, workspace};

/// The `jsontally` of this checkout, and what it has reported so far.
pub struct Checker {
    program: PathBuf,
    findings: PathBuf,
    pub checks: Vec<Check>,
    /// The oracles that could not run, with the reasons.
    skipped: BTreeMap<String, String>,
    /// The back end that was held to the laws, and those compared with it.
    backends: Option<(String, Vec<String>)>,
}

#[derive(Serialize)]
pub struct Check {
    rung: String,
    report: Value,
}

/// The part of `check --json` that the ladder shows.
#[derive(Deserialize)]
struct Summary {
    backend: String,
    backends: Vec<String>,
    inputs: u64,
    valid: u64,
    broken: u64,
    oracles: Vec<Value>,
    skipped: Vec<Skipped>,
    idle: Vec<String>,
    errors: Vec<String>,
    findings: Vec<Finding>,
    crashes: Vec<Value>,
}

#[derive(Deserialize)]
struct Skipped {
    name: String,
    reason: String,
}

#[derive(Deserialize)]
struct Finding {
    law: String,
    detail: String,
    path: PathBuf,
}

impl Checker {
    pub fn build(findings: &Path) -> Result<Self> {
        eprintln!("== building jsontally");
        let mut cargo = workspace::cargo();
        cargo.args(["build", "--package", "jsontally-cli"]);
        process::run(&mut cargo)?;
        // The first build showed its progress; this one has nothing to do but name the binary.
        let messages = process::read(cargo.args(["--message-format", "json"]))?;
        let program =
            Message::parse_stream(messages.as_bytes()).find_map(|message| match message {
                Ok(Message::CompilerArtifact(it)) if it.target.is_bin() => it.executable,
                _ => None,
            });
        Ok(Self {
            program: program.context("jsontally-cli has no binary")?.into(),
            findings: workspace::relative(findings).into(),
            checks: Vec::new(),
            skipped: BTreeMap::new(),
            backends: None,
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
        let report: Value = serde_json::from_str(&run.stdout).with_context(|| {
            format!(
                "jsontally check gave no report ({}): {}",
                run.ending(),
                text::last_lines(&run.stderr, 1)
            )
        })?;
        let summary =
            Summary::deserialize(&report).context("cannot read the report of jsontally check")?;
        self.checks.push(Check {
            rung: name.into(),
            report,
        });
        if let (Some(error), 0) = (summary.errors.first(), summary.broken) {
            bail!("{error}");
        }
        let rung = Rung::ran(name, run.succeeded(), summary.detail());
        self.skipped
            .extend(summary.skipped.into_iter().map(|it| (it.name, it.reason)));
        self.backends = Some((summary.backend, summary.backends));
        Ok(rung)
    }

    /// Whether the checks so far ran on a vector back end.
    pub fn backend(&self) -> Rung {
        let Some((best, all)) = &self.backends else {
            return Rung::skip("backend", "no check ran");
        };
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

    /// Whether the checks so far had every oracle.
    pub fn oracles(&self) -> Rung {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for (name, reason) in &self.skipped {
            by_reason.entry(reason).or_default().push(name.as_str());
        }
        let missing = by_reason
            .iter()
            .map(|(why, names)| format!("{}: {why}", names.join(", ")));
        match (&self.backends, by_reason.is_empty()) {
            (None, _) => Rung::skip("oracles", "no check ran"),
            (_, true) => Rung::ran("oracles", true, "every decoder's runtime is here"),
            (_, false) => Rung::skip("oracles", Vec::from_iter(missing).join("; ")),
        }
    }
}

impl Summary {
    fn detail(&self) -> String {
        let Self {
            inputs,
            valid,
            broken,
            ..
        } = self;
        let oracles = self.oracles.len();
        let mut parts = vec![format!(
            "{inputs} inputs ({valid} valid), {oracles} oracles, {broken} break a law"
        )];
        if !self.crashes.is_empty() {
            parts.push("a decoder crashed or hung: see the report".into());
        }
        parts.extend(self.idle.iter().map(|name| format!("{name} built nothing")));
        parts.extend(self.findings.first().map(|Finding { law, detail, path }| {
            let path = text::shell_words([path]);
            format!("{detail}; for the law {law}: cargo run -p jsontally-cli -- repro {path}")
        }));
        parts.join("; ")
    }
}
