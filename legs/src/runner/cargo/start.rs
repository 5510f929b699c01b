//! Starts one test binary: by its [`Launch`] where cargo gives one, and otherwise through cargo.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::Artifact;

use super::{Binary, Cargo, Launch, MESSAGES, section, words};
use crate::runner::Bench;
use crate::shim;
use crate::support::process::Finished;

impl Cargo {
    /// `arguments` begin with `--`. With several `--target`s, the first run that fails speaks for all.
    pub(super) fn start(
        &self,
        bench: &mut Bench,
        binary: &Binary,
        arguments: &[String],
        limit: Duration,
    ) -> Result<(Command, Finished)> {
        let mut runs = Vec::new();
        for launch in self.launches(bench, binary)? {
            let mut test = launch.command(&arguments[1..]);
            let finished = bench.watch(&mut test, limit, false, || false)?;
            runs.push((test, finished));
        }
        if let Some(run) = runs.into_iter().min_by_key(|it| it.1.succeeded()) {
            return Ok(run);
        }
        let mut cargo = self.cargo_test(bench, words::flags([&binary.target]));
        cargo.args(["--no-fail-fast", MESSAGES]).args(arguments);
        let all = bench.watch(&mut cargo, limit, true, || false)?;
        let runs = section::runs(&all, |it| self.binary(it, bench).as_ref() == Some(binary));
        let run = runs.into_iter().min_by_key(Finished::succeeded);
        Ok((cargo, run.unwrap_or_else(|| section::as_text(all))))
    }

    /// Our `runner`, unless cargo is known not to start it.
    pub(super) fn recorder(&self, bench: &Bench) -> Option<PathBuf> {
        let may_start_it = self.command.is_plain() && self.gives_launches.get() != Some(&false);
        shim::link(&bench.scratch.slot, shim::RECORDER).filter(|_| may_start_it)
    }

    pub(super) fn keep_launches(&self, bench: &mut Bench, messages: &str) {
        let artifacts = Vec::from_iter(section::binaries(messages));
        for launch in Launch::all_in(messages) {
            let is_it = |it: &&Artifact| it.executable.iter().any(|it| *it == launch.program);
            let binary = (artifacts.iter().find(is_it)).and_then(|it| self.binary(it, bench));
            bench.launches.extend(binary.map(|it| (it, launch)));
        }
    }

    pub(super) fn binary(&self, artifact: &Artifact, bench: &Bench) -> Option<Binary> {
        self.workspace.get()?.binary(artifact, &bench.scratch.tree)
    }

    fn launches(&self, bench: &mut Bench, binary: &Binary) -> Result<Vec<Launch>> {
        let known = |bench: &Bench| {
            let own = bench.launches.iter().filter(|it| it.0 == *binary);
            Vec::from_iter(own.map(|it| it.1.clone()))
        };
        if let Some(recorder) = self.recorder(bench).filter(|_| known(bench).is_empty()) {
            let mut cargo = self.cargo_test(bench, words::flags([&binary.target]));
            Launch::ask(cargo.arg(MESSAGES), &recorder)?;
            let finished = bench.watch(&mut cargo, bench.suite_limit(), false, || false)?;
            self.keep_launches(bench, &finished.stdout);
            self.gives_launches.get_or_init(|| !known(bench).is_empty());
        }
        Ok(known(bench))
    }
}
