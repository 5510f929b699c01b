//! What `check` reports, as JSON and for a terminal.

use std::io::{self, Write};
use std::time::Duration;

use jsontally::{Backend, Dialect};
use jsontally_oracles::{Law, OracleInfo, Skipped, Statistics};
use serde::Serialize;

use super::Args;
use super::matrix::Matrix;
use crate::oracles::Described;
use crate::output::{self, BAD, GOOD, NOTABLE, Status, printable, row};
use crate::report::FORMAT;

#[derive(Default, Serialize)]
pub struct Summary {
    format: u64,
    /// `PASS`, `FAIL`, or `ERROR` if some file went unchecked.
    status: &'static str,
    command: String,
    version: &'static str,
    /// The back end that was held to every law.
    backend: &'static str,
    /// The back ends that were compared with it.
    backends: Vec<&'static str>,
    subject: Option<String>,
    dialect: Option<&'static str>,
    laws: Vec<&'static str>,
    /// Set if the inputs were generated.
    seed: Option<u64>,
    seconds: f64,
    pub inputs: u64,
    pub bytes: u64,
    /// Inputs that the law exact applies to.
    pub valid: u64,
    /// Inputs that break a law.
    pub broken: u64,
    pub oracles: Vec<OracleSummary>,
    skipped: Vec<Skip>,
    /// Oracles that build nothing, against which any count would pass.
    pub idle: Vec<String>,
    pub errors: Vec<String>,
    pub findings: Vec<Found>,
    pub crashes: Vec<Crash>,
    pub matrix: Matrix,
}

#[derive(Serialize)]
pub struct OracleSummary {
    #[serde(flatten)]
    oracle: Described,
    accepted: u64,
    rejected: u64,
    built_before_error: u64,
    unsupported: u64,
    crashed: u64,
    timed_out: u64,
    values: u64,
}

#[derive(Serialize)]
struct Skip {
    name: String,
    reason: String,
}

#[derive(Serialize)]
pub struct Found {
    pub name: String,
    pub law: &'static str,
    pub dialect: &'static str,
    pub oracle: Option<String>,
    pub detail: String,
    pub excerpt: String,
    pub bytes: usize,
    pub shrunk_from: String,
    pub path: String,
    pub command: String,
}

#[derive(Serialize)]
pub struct Crash {
    pub oracle: String,
    pub detail: String,
    pub excerpt: String,
    pub path: String,
    pub command: String,
}

impl OracleSummary {
    pub fn new(info: &OracleInfo, done: Statistics) -> Self {
        Self {
            oracle: info.into(),
            accepted: done.accepted,
            rejected: done.rejected,
            built_before_error: done.built_before_error,
            unsupported: done.unsupported,
            crashed: done.crashed,
            timed_out: done.timed_out,
            values: done.values,
        }
    }
}

impl Summary {
    pub fn new(args: &Args, skipped: &[Skipped]) -> Self {
        let words: Vec<_> = std::env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned())
            .collect();
        let subject = args.harness.subject.clone();
        let laws: &[Law] = match subject {
            Some(_) => &[Law::Sound, Law::Exact],
            None => Law::ALL,
        };
        let backends = Backend::ALL.iter().filter(|backend| backend.is_available());
        let skip = |it: &Skipped| Skip {
            name: it.oracle.name.clone(),
            reason: it.reason.clone(),
        };
        Self {
            format: FORMAT,
            command: output::command_line(
                ["jsontally"]
                    .into_iter()
                    .chain(words.iter().map(String::as_str)),
            ),
            version: env!("CARGO_PKG_VERSION"),
            backend: Backend::best().name(),
            backends: backends.map(|backend| backend.name()).collect(),
            dialect: (args
                .harness
                .dialect
                .or(subject.as_ref().map(|_| Dialect::default())))
            .map(Dialect::name),
            subject,
            laws: laws.iter().map(|law| law.name()).collect(),
            seed: args.paths.is_empty().then_some(args.seed),
            skipped: skipped.iter().map(skip).collect(),
            ..Self::default()
        }
    }

    pub fn concluded(self, elapsed: Duration) -> Self {
        let status = match self.exit_status() {
            Status::Held => "PASS",
            Status::Broken => "FAIL",
            Status::CouldNotRun => "ERROR",
        };
        Self {
            status,
            seconds: elapsed.as_millis() as f64 / 1000.0,
            ..self
        }
    }

    pub fn exit_status(&self) -> Status {
        if self.broken > 0 || !self.idle.is_empty() {
            Status::Broken
        } else if !self.errors.is_empty() {
            Status::CouldNotRun
        } else {
            Status::Held
        }
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let mut rows = vec![row![
            "oracle",
            "version",
            "dialect",
            "accepted",
            "rejected",
            "yet built",
            "unsupported",
            "crashed",
            "timed out"
        ]];
        rows.extend(self.oracles.iter().map(|it| {
            let Described {
                name,
                version,
                dialect,
                ..
            } = &it.oracle;
            row![
                name,
                version,
                dialect,
                it.accepted,
                it.rejected,
                it.built_before_error,
                it.unsupported,
                it.crashed,
                it.timed_out
            ]
        }));
        output::table(out, 3, &rows)?;
        for Skip { name, reason } in &self.skipped {
            writeln!(
                out,
                "{NOTABLE}SKIP{NOTABLE:#} {name}: {}",
                printable(reason)
            )?;
        }
        for crash in &self.crashes {
            writeln!(
                out,
                "\n{NOTABLE}{}{NOTABLE:#} {}",
                crash.oracle,
                printable(&crash.detail)
            )?;
            print_input(out, &crash.excerpt, &crash.command)?;
        }
        for found in &self.findings {
            let Found {
                law,
                dialect,
                detail,
                ..
            } = found;
            writeln!(
                out,
                "\n{BAD}law {law} is broken{BAD:#} ({dialect}): {detail}"
            )?;
            writeln!(out, "  from:   {}", found.shrunk_from)?;
            print_input(out, &found.excerpt, &found.command)?;
        }
        for name in &self.idle {
            writeln!(
                out,
                "\n{BAD}{name} built nothing{BAD:#}, so any count would pass against it"
            )?;
        }
        let style = if self.exit_status() == Status::Held {
            GOOD
        } else {
            BAD
        };
        writeln!(
            out,
            "\n{style}{}{style:#} {}",
            self.status,
            self.conclusion()
        )
    }

    fn conclusion(&self) -> String {
        let Self {
            inputs,
            valid,
            broken,
            seconds,
            ..
        } = self;
        let mut decoders: Vec<_> = self.oracles.iter().map(|it| &it.oracle.decoder).collect();
        decoders.dedup();
        let counter = match self.subject {
            Some(_) => "the subject".to_owned(),
            None => format!("the {} back end", self.backend),
        };
        let mut parts = vec![
            format!(
                "{broken} of {inputs} inputs ({valid} valid) break a law ({})",
                self.laws.join(", ")
            ),
            format!(
                "{counter} against {} oracles of {} decoders",
                self.oracles.len(),
                decoders.len()
            ),
        ];
        parts.extend(self.seed.map(|seed| format!("seed {seed}")));
        let crashes: u64 = self
            .oracles
            .iter()
            .map(|it| it.crashed + it.timed_out)
            .sum();
        let caveats = [
            (self.skipped.len() as u64, "oracles skipped"),
            (crashes, "crashes or timeouts of an oracle"),
            (self.errors.len() as u64, "paths not checked"),
        ];
        parts.extend(
            caveats
                .iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, what)| format!("{what}: {number}")),
        );
        format!("{}; {seconds:.1} s", parts.join("; "))
    }
}

fn print_input(out: &mut impl Write, excerpt: &str, command: &str) -> io::Result<()> {
    writeln!(out, "  input:  {excerpt}\n  replay: {}", printable(command))
}
