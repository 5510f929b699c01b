//! The program behind `cargo xtask prove`. The proof itself is in `../theorems`.

mod assignment;
mod decoders;
mod findings;
mod inputs;
mod summary;
mod theorems;

use std::io::{self, Write};
use std::path::PathBuf;
use std::thread;

use anyhow::Result;
use clap::Parser;
use jsontally_oracles::{Panel, Selection};
use jsontally_theorems::Model;

use crate::assignment::{Assignment, model_named};
use crate::findings::Findings;
use crate::summary::Summary;

#[derive(Parser)]
enum Job {
    /// Decide the theorems, hold the decoders to their models, and print a summary as JSON
    Prove(Args),
    /// Be a model, for `--oracle-cmd`
    Oracle {
        #[arg(value_parser = model_named)]
        model: &'static Model,
    },
    /// Count what a model builds, for `--subject`
    Subject {
        #[arg(value_parser = model_named)]
        model: &'static Model,
    },
    /// Write the inputs of `cargo xtask cross` into a folder
    CrossInputs { folder: PathBuf },
}

#[derive(clap::Args)]
struct Args {
    /// The project's corpus, with its folders `cases` and `findings`
    #[arg(long, value_name = "DIR")]
    project_corpus: PathBuf,
    /// A fuzzer's corpus, with a folder per target
    #[arg(long, value_name = "DIR")]
    fuzz_corpus: Option<PathBuf>,
    /// Save findings here
    #[arg(long, value_name = "DIR")]
    findings: PathBuf,
    /// Write the covering inputs here, for the back ends
    #[arg(long, value_name = "FILE")]
    cover: PathBuf,
    /// Run only this oracle or decoder
    #[arg(long, value_name = "NAME")]
    oracle: Vec<String>,
    /// Hold an oracle or a decoder to another model
    #[arg(long, value_name = "NAME=MODEL", value_parser = assignment::parse)]
    assign: Vec<Assignment>,
}

fn main() -> Result<()> {
    match Job::parse() {
        Job::Prove(args) => Ok(serde_json::to_writer(io::stdout(), &prove(&args)?)?),
        Job::Oracle { model } => {
            writeln!(io::stdout(), "model {}", model.name)?;
            answer(model, "rejected ")
        }
        Job::Subject { model } => answer(model, ""),
        Job::CrossInputs { folder } => inputs::write_for_cross(&folder),
    }
}

fn prove(args: &Args) -> Result<Summary> {
    let findings = Findings::new(&args.findings)?;
    let mut summary = Summary::default();
    let selection = Selection {
        oracles: args.oracle.clone(),
        ..Selection::default()
    };
    // Not scoped: a failure does not wait for the covering inputs of a wrong scanner.
    let cover = thread::spawn(jsontally_theorems::cover);
    if !theorems::decide(&findings, &mut summary)? {
        return Ok(summary);
    }
    let panel = Panel::assemble(&selection);
    let cover = cover
        .join()
        .expect("the search does not panic unless the scanner does");
    inputs::write_cover(&cover, &args.cover)?;
    let others = inputs::others(&args.project_corpus, args.fuzz_corpus.as_deref())?;
    let inputs = inputs::Inputs::new(cover, others);
    decoders::check(panel?, &args.assign, &inputs, &findings, &mut summary)?;
    Ok(summary)
}

/// Answers each line of hex with the values that `model` builds.
fn answer(model: &Model, prefix: &str) -> Result<()> {
    for line in io::stdin().lines() {
        let built = model.builds(&hex::decode(line?)?);
        writeln!(io::stdout(), "{prefix}{built}")?;
    }
    Ok(())
}
