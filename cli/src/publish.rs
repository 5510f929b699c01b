//! The forms in which a run gives its report. A file among them is never left from an earlier run.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, bail, ensure};
use chrono::{SecondsFormat, Utc};
use jsontally_oracles::{is_stream, write_whole};
use jsontally_report::FORMAT;
use jsontally_report::check::{Check, Status as Verdict};
use jsontally_report::conform::Conform;
use jsontally_report::diff::Diff;
use serde::Serialize;

use crate::output::{self, Status, shown};
use crate::report::{check_text, checks, conformance, diff_text, grid, junit, sarif};

const UNFINISHED: &str =
    "this run has not ended: it is still going, was killed or ran out of memory";

#[derive(clap::Args)]
pub struct Outputs {
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Also write the report as a self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the report as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub enum Form {
    Page,
    Junit,
    Sarif,
}

/// The report of any judge. The default is an ERROR.
pub trait Report: Default + Serialize {
    /// Adds what only the command knows, and `error` if there is one.
    fn sign(&mut self, date: &str, seconds: f64, error: Option<String>);
    fn verdict(&self) -> (Verdict, &[String]);
    fn print(&self, out: &mut impl Write) -> io::Result<()>;
    fn as_file(&self, form: Form, path: &Path) -> Result<String>;
}

macro_rules! signed {
    () => {
        fn sign(&mut self, date: &str, seconds: f64, error: Option<String>) {
            (self.format, self.version) = (FORMAT, env!("CARGO_PKG_VERSION").into());
            (self.command, self.date, self.seconds) =
                (output::this_command(), date.into(), seconds);
            self.errors.extend(error);
        }

        fn verdict(&self) -> (Verdict, &[String]) {
            (self.status, &self.errors)
        }
    };
}

impl Report for Check {
    signed!();

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        check_text::print(out, self)
    }

    fn as_file(&self, form: Form, path: &Path) -> Result<String> {
        Ok(match form {
            Form::Page => checks::of_check(self).html()?,
            Form::Junit => junit::of(self, &check_text::conclusion(self)).to_string()?,
            Form::Sarif => format!("{:#}\n", sarif::of(self, &path.to_string_lossy())),
        })
    }
}

impl Report for Diff {
    signed!();

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        diff_text::print(out, self)
    }

    fn as_file(&self, form: Form, _: &Path) -> Result<String> {
        match form {
            Form::Page => grid::of(self).html(),
            _ => bail!("differences have no JUnit or SARIF report"),
        }
    }
}

impl Report for Conform {
    signed!();

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        conformance::print(out, self)
    }

    fn as_file(&self, form: Form, path: &Path) -> Result<String> {
        let check = conformance::as_check(self);
        match form {
            Form::Page => conformance::document(self).html(),
            Form::Junit => Ok(junit::of(&check, &conformance::conclusion(self)).to_string()?),
            Form::Sarif => check.as_file(form, path),
        }
    }
}

/// That of a run which could not start.
pub fn failed<R: Report>(error: &anyhow::Error) -> R {
    let mut report = R::default();
    report.sign(&now(), 0.0, Some(format!("{error:#}")));
    report
}

fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// Whether `path` holds a report of ours in some [`Form`], as against an input that only names us.
fn is_report(path: &Path) -> bool {
    let is_ours = |text: String| {
        if text.trim_start().starts_with('<') {
            let mut lines = text.lines();
            return lines.any(|it| {
                it.starts_with("<title>jsontally")
                    || it.starts_with(r#"<testsuites name="jsontally""#)
            });
        }
        let sarif = serde_json::from_str::<serde_json::Value>(&text);
        sarif.is_ok_and(|it| it["runs"][0]["tool"]["driver"]["name"] == "jsontally")
    };
    !is_stream(path) && fs::read_to_string(path).is_ok_and(is_ours)
}

/// No report may take the place of another or of an input. In a folder of inputs it may replace an earlier report.
pub fn ensure_apart<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    reports: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    let place = |path: &Path| fs::canonicalize(path).unwrap_or(path.into());
    let mut taken = HashSet::<_>::from_iter(inputs.into_iter().map(|it| place(it)));
    for path in reports.filter(|it| !is_stream(it)) {
        let place = place(path);
        let is_among_inputs = place.is_file() && place.ancestors().any(|it| taken.contains(it));
        ensure!(
            (!is_among_inputs || is_report(path)) && taken.insert(place),
            "{} is also an input or another report",
            shown(path)
        );
    }
    Ok(())
}

impl Outputs {
    /// Those of a command line that cannot be parsed, which have to be an earlier run's reports.
    pub fn named_in(arguments: &[String]) -> Self {
        let named = |flag: &str| {
            let at = arguments
                .iter()
                .position(|it| it.split('=').next() == Some(flag))?;
            let path = arguments[at]
                .split_once('=')
                .map(|it| it.1)
                .or(arguments.get(at + 1).map(|it| &**it));
            path.map(PathBuf::from).filter(|it| is_report(it))
        };
        Self {
            html: named("--html"),
            junit: named("--junit"),
            sarif: named("--sarif"),
            json: false,
        }
    }

    fn files(&self) -> impl Iterator<Item = (&Path, Form)> {
        let files = [&self.html, &self.junit, &self.sarif].into_iter().zip([
            Form::Page,
            Form::Junit,
            Form::Sarif,
        ]);
        files.filter_map(|(path, form)| Some((path.as_deref()?, form)))
    }

    /// A stream takes only the last report. A file that cannot be written is removed.
    pub fn write(&self, report: &impl Report, is_last: bool) -> Result<()> {
        let mut result = Ok(());
        for (path, form) in self.files().filter(|(it, _)| is_last || !is_stream(it)) {
            if let Err(error) = write_whole(path, report.as_file(form, path)?.as_bytes()) {
                drop((!is_stream(path)).then(|| fs::remove_file(path)));
                result = Err(error.into());
            }
        }
        result
    }

    /// Each file says ERROR while `run` goes on, so that nothing which ends it can leave a PASS.
    /// None may be one of the `inputs`.
    pub fn publish<'a, R: Report>(
        &'a self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        run: impl FnOnce() -> Result<R>,
    ) -> Result<Status> {
        let (date, started) = (now(), Instant::now());
        ensure_apart(inputs, self.files().map(|(path, _)| path))?;
        self.write(&failed::<R>(&anyhow!(UNFINISHED)), false)?;
        let mut report = run().inspect_err(|error| drop(self.write(&failed::<R>(error), true)))?;
        report.sign(&date, started.elapsed().as_millis() as f64 / 1000.0, None);
        let (verdict, errors) = report.verdict();
        errors.iter().for_each(output::error);
        let out = &mut output::stdout();
        match self.json {
            true => writeln!(out, "{}", serde_json::to_string(&report)?)?,
            false => report.print(out)?,
        }
        self.write(&report, true).map(|()| verdict.into())
    }
}
