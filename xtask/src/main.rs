//! `cargo xtask`: the jobs of the project.

mod bench;
mod cross;
mod fuzz;
mod ladder;
mod legs;
mod mutants;
mod prove;
mod tool;
mod verify;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use jsontally_support::{exit, machine, parallel, process, shard, text};

use crate::exit::Exit;

/// The jobs of jsontally.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    after_help = "Exit status: 0 all held; 1 something did not hold; 2 the job could not run or was interrupted."
)]
enum Job {
    /// Run every rung and write the reports
    Verify(verify::Args),
    /// Plant named defects and confirm that the named tests catch each
    #[command(after_help = legs::EXAMPLES)]
    Legs(Box<legs::Options>),
    /// Fuzz the counter, merge corpora, or measure their coverage
    Fuzz(fuzz::Args),
    /// Plant defects and time how long the fuzzer alone takes to find each
    Discover(fuzz::discover::Args),
    /// Prove that the count is never lower than what a model of a decoder builds
    Prove(prove::Args),
    /// Run cargo-mutants over the counter
    Mutants(mutants::Args),
    /// Time the counter beside the fastest decoders
    Bench(bench::Args),
    /// Run the counter on aarch64, wasm32, a model of AVX-512 and older x86 CPUs, and build it without std
    Cross(cross::Args),
}

impl Job {
    fn run(self) -> Result<Exit> {
        process::watch_signals()?;
        match self {
            Job::Verify(args) => verify::run(&args),
            Job::Legs(options) => legs::run(*options),
            Job::Fuzz(args) => fuzz::run(&args),
            Job::Discover(args) => fuzz::discover::run(&args),
            Job::Prove(args) => prove::run(&args),
            Job::Mutants(args) => mutants::run(&args),
            Job::Bench(args) => bench::run(&args),
            Job::Cross(args) => cross::run(&args),
        }
    }
}

fn main() -> ExitCode {
    jsontally_legs::serve_cargo().unwrap_or_else(|| Exit::status(Job::parse().run()))
}
