//! The command `legs`.

use std::process::ExitCode;

use clap::Parser;
use jsontally_legs::{Args, Exit};

const AFTER_HELP: &str = "\
Examples:
  legs                          run legs.toml on the current folder
  legs one-too-many --matrix    one leg, with every test that it turns red
  legs --revert main...HEAD     whether a branch's tests fail without its source; needs no plan
  legs --since origin/main      the legs that a branch touched
  legs --shard 1/2 --out one
  legs --merge one two

Exit status: 0 every leg was caught; 1 some leg was not; 2 the run failed or was interrupted.";

/// Plants named defects and confirms that named tests catch each.
#[derive(Parser)]
#[command(name = "legs", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(flatten)]
    args: Args,
}

fn main() -> ExitCode {
    jsontally_legs::serve_cargo().unwrap_or_else(|| {
        let Cli { args } = Cli::parse();
        Exit::status(jsontally_legs::watch_signals().and_then(|()| jsontally_legs::run(&args)))
    })
}
