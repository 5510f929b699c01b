//! The `jsontally` command: arguments and printing.

mod arguments;
mod calibrate;
mod check;
mod compression;
mod conform;
mod count;
mod diff;
mod explain;
#[cfg(feature = "fuzzer")]
mod fuzz;
mod harness;
#[cfg(test)]
mod manual;
mod oracles;
mod output;
mod progress;
mod promote;
mod publish;
mod refuse;
mod report;
mod repro;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use jsontally_oracles::CountingAllocator;
use jsontally_report::check::Check;

use output::Status;

/// For `calibrate` and the law memory.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const EXAMPLES: &str = "\
Examples:
  jsontally count --max-values 80000 answer.json
  jsontally check answers/
  jsontally check --subject 'python3 my_counter.py'
  jsontally calibrate --memory 64MiB answers/*.json

Exit status:
  0  all held
  1  a refusal or a broken law
  2  it could not run";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(jsontally completions bash)
  jsontally completions fish > ~/.config/fish/completions/jsontally.fish";

/// Counts the values in JSON before a decoder builds them, and checks that count against real decoders
#[derive(Parser)]
#[command(name = "jsontally", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print `COUNT FILE` for each file, and refuse those that pass a limit
    #[command(after_help = count::EXAMPLES)]
    Count(count::Args),
    /// Show which paths of a file hold its values, heaviest first
    #[command(after_help = explain::EXAMPLES)]
    Explain(explain::Args),
    /// Hold the counter to its laws against real decoders, on files or on generated inputs
    #[command(after_help = check::EXAMPLES)]
    Check(check::Args),
    /// Like `check`, for a time, with inputs that grow from those on which a decoder did something new
    #[cfg(feature = "fuzzer")]
    #[command(after_help = fuzz::EXAMPLES)]
    Fuzz(fuzz::Args),
    /// Find inputs that two decoders read differently
    #[command(after_help = diff::EXAMPLES)]
    Diff(diff::Args),
    /// Judge each decoder against RFC 8259: its faults, limits, choices and extensions
    #[command(after_help = conform::EXAMPLES)]
    Conform(conform::Args),
    /// List the oracles: the version, features and dialect of each, and which are available
    #[command(after_help = oracles::EXAMPLES)]
    Oracles(oracles::Args),
    /// Replay one finding or raw fuzzer artifact and explain it; exit 1 while it breaks a law
    #[command(after_help = repro::EXAMPLES)]
    Repro(repro::Args),
    /// Add a finding to the corpus, where the tests replay it
    #[command(after_help = promote::EXAMPLES)]
    Promote(promote::Args),
    /// Render the JSON of `check`, `fuzz`, `diff`, `conform` or `cargo xtask verify` as a page or as Markdown
    #[command(after_help = report::EXAMPLES)]
    Report(report::Args),
    /// Measure what decoders allocate, and recommend limits for answers like the samples
    #[command(after_help = calibrate::EXAMPLES)]
    Calibrate(calibrate::Args),
    /// Print a completion script for a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell that will load the script
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    CountingAllocator::on_exhaustion(out_of_memory);
    let result = match Cli::try_parse().unwrap_or_else(|it| refuse(&it)).command {
        Command::Count(args) => count::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Conform(args) => conform::run(&args),
        Command::Check(args) => check::run(&args),
        #[cfg(feature = "fuzzer")]
        Command::Fuzz(args) => fuzz::run(&args),
        Command::Oracles(args) => oracles::run(&args),
        Command::Repro(args) => repro::run(&args),
        Command::Promote(args) => promote::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Calibrate(args) => calibrate::run(&args),
        Command::Completions { shell } => print_completions(shell),
    };
    let status = result.unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        Status::CouldNotRun
    });
    status.into()
}

/// No report of an earlier run stands for one that has a mistake in its command line.
fn refuse(error: &clap::Error) -> ! {
    let arguments = Vec::from_iter(std::env::args_os().map(|it| it.to_string_lossy().into_owned()));
    if error.use_stderr() {
        let report = publish::failed::<Check>(&anyhow::anyhow!("{error}"));
        drop(publish::Outputs::named_in(&arguments).write(&report, false));
    }
    error.exit()
}

fn out_of_memory() -> ! {
    let message = b"error: out of memory; give it more, or smaller files\n";
    let _ = std::io::stderr().write_all(message);
    std::process::exit(Status::CouldNotRun as i32)
}

fn print_completions(shell: clap_complete::Shell) -> Result<Status> {
    // The generator panics if its writer fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "jsontally", &mut script);
    output::stdout().write_all(&script)?;
    Ok(Status::Held)
}
