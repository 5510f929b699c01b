//! `cargo xtask`: the jobs of the project.

mod exit;
mod fuzz;
mod legs;
mod machine;
mod process;
mod shard;
mod text;
mod tool;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::exit::Exit;

/// The jobs of jsontally.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    after_help = "Exit status: 0 all held; 1 something did not hold; 2 the job could not run or was interrupted."
)]
enum Job {
    /// Plant named defects and confirm that the named tests catch each
    Legs(legs::Args),
    /// Fuzz the counter, merge corpora, or measure their coverage
    Fuzz(fuzz::Args),
    /// Plant defects and time how long the fuzzer alone takes to find each
    Discover(fuzz::discover::Args),
}

impl Job {
    fn run(self) -> Result<Exit> {
        process::watch_signals()?;
        match self {
            Job::Legs(args) => legs::run(&args),
            Job::Fuzz(args) => fuzz::run(&args),
            Job::Discover(args) => fuzz::discover::run(&args),
        }
    }
}

fn main() -> ExitCode {
    let exit = Job::parse().run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        Exit::CouldNotRun
    });
    ExitCode::from(exit as u8)
}
