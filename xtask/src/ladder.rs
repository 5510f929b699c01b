//! The closing lines of a job: `PASS`, `FAIL` or `SKIP` for each rung.

use std::time::Instant;

use anyhow::Result;
pub use jsontally_report::verify::{Rung, RungStatus as Status};

use crate::exit::Exit;
use crate::process::Interrupted;
use crate::text;

pub fn status(rung: &Rung) -> String {
    format!("{:?}", rung.status).to_uppercase()
}

fn line(rung: &Rung, width: usize) -> String {
    let status = status(rung);
    let (name, detail) = (text::line(&rung.rung), text::line(&rung.detail));
    format!("{status} {name:width$} {:4.0} s  {detail}", rung.seconds)
}

/// Whether JSONTALLY_REQUIRE_ALL=1 says that a missing tool is a failure, as it is in CI.
pub fn tools_are_required() -> bool {
    std::env::var_os("JSONTALLY_REQUIRE_ALL").is_some_and(|it| it == "1")
}

#[derive(Default)]
pub struct Ladder {
    pub rungs: Vec<Rung>,
    /// Rungs whose skip is a failure.
    required: Vec<String>,
    /// Rungs that the user does not want run.
    unwanted: Vec<String>,
    /// How many of the failures are rungs that could not run.
    errors: usize,
}

impl Ladder {
    pub fn new(required: Vec<String>, unwanted: Vec<String>) -> Self {
        Self {
            required,
            unwanted,
            ..Self::default()
        }
    }

    /// Runs the rung `name`, whose `work` gives its line and those of its parts.
    ///
    /// An error fails this rung and lets the others run; only a signal is passed on.
    pub fn climb(&mut self, name: &str, work: impl FnOnce() -> Result<Vec<Rung>>) -> Result<()> {
        let start = Instant::now();
        let outcome = if self.unwanted.iter().any(|it| it == name) {
            Ok(vec![Rung::skip(name, format!("left out by --skip {name}"))])
        } else {
            eprintln!("== {name}");
            work()
        };
        let mut rungs = match outcome {
            Ok(rungs) => rungs,
            Err(error) if error.is::<Interrupted>() => return Err(error),
            Err(error) => {
                eprintln!("error: {error:#}");
                self.errors += 1;
                let cause = format!("{error:#}");
                let cause = cause.lines().next().unwrap_or_default();
                vec![Rung::ran(name, false, format!("could not run: {cause}"))]
            }
        };
        if let Some(first) = rungs.first_mut() {
            first.seconds = start.elapsed().as_millis() as f64 / 1000.0;
        }
        for mut rung in rungs {
            if rung.status == Status::Skip && self.required.iter().any(|it| rung.is(it)) {
                (rung.status, rung.detail) = (Status::Fail, format!("required: {}", rung.detail));
            }
            self.rungs.push(rung);
        }
        if let Some(rung) = self.rungs.iter().rfind(|it| it.rung == name) {
            eprintln!("{}", line(rung, 0));
        }
        Ok(())
    }

    /// A line per rung. The parts that one missing tool keeps from running share theirs.
    pub fn terminal(&self) -> String {
        let mut shown = Vec::<(Rung, &str)>::new();
        for rung in &self.rungs {
            let is_alike = |(it, detail): &&mut (Rung, &str)| {
                [it.status, rung.status] == [Status::Skip; 2] && *detail == rung.detail
            };
            match shown.iter_mut().find(is_alike) {
                Some((first, detail)) => {
                    let is_second = first.detail == *detail;
                    first.detail += if is_second { "; also skipped: " } else { ", " };
                    first.detail += &rung.rung;
                }
                None => shown.push((rung.clone(), &rung.detail)),
            }
        }
        let width = shown.iter().map(|(it, _)| it.rung.len()).max().unwrap_or(0);
        Vec::from_iter(shown.iter().map(|(it, _)| line(it, width))).join("\n")
    }

    /// A row per rung.
    pub fn markdown(&self) -> String {
        let row = |it: &Rung| {
            let seconds = format!("{:.0}", it.seconds);
            [it.rung.clone(), status(it), it.detail.clone(), seconds]
        };
        let columns = ["step", "status", "detail", "seconds"];
        text::markdown_table(columns, self.rungs.iter().map(row))
    }

    pub fn exit(&self) -> Exit {
        let count = |status| self.rungs.iter().filter(|it| it.status == status).count();
        if count(Status::Fail) > self.errors {
            Exit::Broken
        } else if self.errors > 0 || count(Status::Pass) == 0 {
            Exit::CouldNotRun
        } else {
            Exit::Held
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    fn climb(required: &[&str], unwanted: &[&str]) -> Ladder {
        let owned = |names: &[&str]| names.iter().map(|it| it.to_string()).collect();
        let mut ladder = Ladder::new(owned(required), owned(unwanted));
        let parts = vec![
            Rung::ran("legs", true, ""),
            Rung::skip("legs/neon", "no CPU"),
        ];
        ladder.climb("error", || bail!("no disk")).unwrap();
        ladder
            .climb("law", || Ok(vec![Rung::ran("law", false, "")]))
            .unwrap();
        ladder.climb("legs", || Ok(parts)).unwrap();
        ladder
    }

    #[test]
    fn a_failure_or_an_error_stops_no_other_rung_and_decides_the_exit() {
        let statuses = Vec::from_iter(climb(&[], &[]).rungs.iter().map(|it| it.status));
        assert_eq!(
            statuses,
            [Status::Fail, Status::Fail, Status::Pass, Status::Skip]
        );
        assert_eq!(climb(&[], &[]).exit(), Exit::Broken);
        assert_eq!(climb(&[], &["law"]).exit(), Exit::CouldNotRun);
        assert_eq!(climb(&[], &["law", "error"]).exit(), Exit::Held);
    }

    #[test]
    fn parts_that_lack_the_same_tool_share_a_line() {
        let mut ladder = Ladder::default();
        let skips = [
            ("a/wasm", "no Node"),
            ("a/arm", "no QEMU"),
            ("b/wasm", "no Node"),
            ("c/wasm", "no Node"),
        ];
        ladder.rungs = skips.map(|(name, why)| Rung::skip(name, why)).into();
        let lines = "SKIP a/wasm    0 s  no Node; also skipped: b/wasm, c/wasm\nSKIP a/arm     0 s  no QEMU";
        assert_eq!(ladder.terminal(), lines);
    }

    #[test]
    fn what_did_not_run_is_never_a_pass() {
        assert_eq!(climb(&["legs"], &["law", "error"]).exit(), Exit::Broken);
        assert_eq!(climb(&["law"], &["law", "error"]).exit(), Exit::Broken);
        assert_eq!(climb(&["leg"], &["law", "error"]).exit(), Exit::Held);
        assert_eq!(
            climb(&[], &["law", "error", "legs"]).exit(),
            Exit::CouldNotRun
        );
    }
}
