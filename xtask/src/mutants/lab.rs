//! cargo-mutants, at work in a scratch copy whose builds are kept between runs.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::config::{Config, Pass};
use super::ledger::Ledger;
use super::mutant::{self, Mutant, Trial};
use crate::legs::scratch::Scratch;
use crate::legs::source::Source;
use crate::shard::Shard;
use crate::tool::Tool;
use crate::{process, workspace};

pub struct Lab<'a> {
    pub source: &'a Source,
    pub tool: Tool,
    pub ledger: Ledger,
    /// Every mutant of the packages.
    pub mutants: Vec<Mutant>,
    packages: BTreeSet<&'a str>,
    scratch: Scratch<'a>,
}

impl<'a> Lab<'a> {
    pub fn open(source: &'a Source, config: &'a Config) -> Result<Self> {
        let state = workspace::state_dir("mutants")?;
        let mut lab = Self {
            source,
            tool: Tool::get("mutants", "27.1.0")?,
            ledger: Ledger(state.join("ledger.jsonl")),
            mutants: Vec::new(),
            packages: config
                .passes
                .iter()
                .map(|it| config.package_of(it))
                .collect(),
            scratch: Scratch::open(source, &state, "mutants")?,
        };
        lab.mutants = lab.select(&[], Shard::WHOLE)?;
        Ok(lab)
    }

    pub fn default_out(&self) -> PathBuf {
        self.scratch.slot.join("out")
    }

    /// The shard's share of the mutants whose names match a pattern, or of all if there is none.
    pub fn select(&self, patterns: &[String], shard: Shard) -> Result<Vec<Mutant>> {
        let mut command = self.command();
        command.args(self.packages.iter().map(|it| format!("--package={it}")));
        command.args(["--list", "--json", "--sharding=round-robin"]);
        command.arg(format!("--shard={}/{}", shard.number - 1, shard.count));
        command.args(patterns.iter().map(|it| format!("--re={it}")));
        let listed = process::read(&mut command)?;
        serde_json::from_str(&listed).context("cannot read the list of cargo-mutants")
    }

    /// Adds a trial, by the mutant's name, for each of `wanted` that `trials` lacks.
    pub fn test(
        &self,
        config: &Config,
        pass: &Pass,
        wanted: &[&Mutant],
        trials: &mut HashMap<String, Trial>,
        out: &Path,
    ) -> Result<()> {
        let quick = (!pass.quick.is_empty()).then_some(("quick", &pass.quick));
        for (stage, cargo) in quick.into_iter().chain([("full", &pass.cargo)]) {
            let is_due = |it: &Mutant| {
                !trials.contains_key(&it.name) && wanted.iter().any(|other| other.name == it.name)
            };
            let left_out = self.mutants.iter().filter(|it| !is_due(it));
            let left_out: Vec<_> = left_out.map(|it| it.name.as_str()).collect();
            if left_out.len() == self.mutants.len() {
                break;
            }
            eprintln!("pass {}, {stage} trial", pass.name);
            let out = out.join(stage);
            let ran = self.run(config.package_of(pass), cargo, &pass.tests, &left_out, &out);
            // An interrupted run keeps what it has, too.
            let mut new = mutant::trials(&out.join("mutants.out"), self.source);
            if let Ok(new) = &mut new {
                new.retain(|(_, trial)| stage == "full" || !config.is_survivor(trial));
                self.ledger.record(new.iter().map(|(_, trial)| trial))?;
            }
            trials.extend(ran.and(new)?);
        }
        Ok(())
    }

    fn run(
        &self,
        package: &str,
        cargo: &[String],
        tests: &[String],
        left_out: &[&str],
        out: &Path,
    ) -> Result<()> {
        // `--iterate` leaves out the mutants that the last output folder lists as caught.
        workspace::remove_dir(out)?;
        workspace::write(&out.join("mutants.out/caught.txt"), left_out.join("\n"))?;
        let mut command = self.command();
        command
            .args(["--package", package, "--iterate", "--output"])
            .arg(out);
        command.args(["--in-place", "--caught", "--unviable", "--annotations=none"]);
        command.args(["--timeout-multiplier=5", "--minimum-test-timeout=20"]);
        // With lints off, a `const fn` whose loop has lost its end compiles for ever.
        command.arg("--build-timeout=600");
        command.args(cargo.iter().map(|it| format!("--cargo-arg={it}")));
        // The first failure settles a mutant. libtest takes the flag for that as unstable.
        command.args(["--", "--", "-Zunstable-options", "--fail-fast"]);
        command.args(tests);
        let status = process::show(command.env("RUSTC_BOOTSTRAP", "1"))?;
        // 2 and 3 say that mutants survived or hung.
        let has_run = matches!(status.code(), Some(0 | 2 | 3));
        ensure!(has_run, "cargo-mutants could not run ({status})");
        Ok(())
    }

    fn command(&self) -> Command {
        let mut command = self.scratch.command(&self.tool.program);
        command.args(["mutants", "--no-config", "--no-shuffle"]);
        // Without forced inlining, a mutant of the scanner builds in about a second.
        command.env("RUSTFLAGS", "--cfg quick_build");
        command
    }
}
