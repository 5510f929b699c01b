//! `cargo xtask`: the jobs of the project.

mod exit;
mod legs;
mod machine;
mod process;
mod shard;
mod text;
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
}

impl Job {
    fn run(self) -> Result<Exit> {
        process::watch_signals()?;
        match self {
            Job::Legs(args) => legs::run(&args),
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
