//! `cargo xtask prove`: the count is never lower, for inputs of any length.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::exit::Exit;
use crate::ladder::{self, Ladder, Rung, Status};
use crate::machine::Provenance;
use crate::{cross, process, text, workspace};

const EXAMPLES: &str = "\
Examples:
  cargo xtask prove
  cargo xtask prove --corpus target/xtask/fuzz/corpus --no-skips --update-reports
  cargo xtask prove --oracle sonic-rs --assign sonic-rs/get=skipping";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Hold the decoders to their models on this fuzz corpus as well
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Run only this oracle or decoder
    #[arg(long, value_name = "NAME", conflicts_with = "update_reports")]
    oracle: Vec<String>,
    /// Try another model for an oracle or a decoder
    #[arg(long, value_name = "NAME=MODEL", conflicts_with = "update_reports")]
    assign: Vec<String>,
    /// Fail if a decoder, a toolchain or an emulator is missing
    #[arg(long)]
    no_skips: bool,
    /// Write the report and any findings here [default: target/xtask/prove]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the report to reports/ as well, unless something fails
    #[arg(long)]
    update_reports: bool,
}

/// What `jsontally-proof prove` prints: its verdicts, and the rows of the report's tables.
#[derive(Deserialize)]
struct Summary {
    parts: Vec<Part>,
    models: Vec<[String; 2]>,
    claims: Vec<[String; 6]>,
    hazards: Vec<[String; 3]>,
    oracles: Vec<[String; 4]>,
}

#[derive(Deserialize)]
struct Part {
    name: String,
    held: Option<bool>,
    detail: String,
}

pub fn run(args: &Args) -> Result<Exit> {
    let required = args.no_skips || ladder::tools_are_required();
    let mut ladder = Ladder::new(Vec::from_iter(required.then(|| "prove".into())), Vec::new());
    ladder.climb("prove", || prove(args))?;
    text::print(ladder.terminal())?;
    Ok(ladder.exit())
}

/// The line of the rung `prove`, and one for each of its parts that ran on the model or did not pass.
pub fn rungs(corpus: &Path, out: &Path, update_reports: bool) -> Result<Vec<Rung>> {
    let mut rungs = prove(&Args {
        corpus: Some(corpus.into()),
        out: Some(out.into()),
        update_reports,
        ..Args::default()
    })?;
    rungs.retain(|it| {
        ["prove", "prove/edges/avx512"].contains(&&*it.rung) || it.status != Status::Pass
    });
    Ok(rungs)
}

fn prove(args: &Args) -> Result<Vec<Rung>> {
    let out = match &args.out {
        Some(out) => workspace::create_dir(out)?,
        None => workspace::state_dir("prove")?,
    };
    let (cover, findings) = (tempfile::NamedTempFile::new()?, out.join("findings"));
    let summary = run_proof(args, cover.path(), &findings)?;
    let line = |Part { name, held, detail }: &Part| match *held {
        Some(held) => {
            // An installed `jsontally` has another scanner, and would pass.
            let detail = detail.replace(
                "; jsontally repro ",
                "; cargo run -p jsontally-cli -- repro ",
            );
            Rung::ran(&format!("prove/{name}"), held, detail)
        }
        None => Rung::skip(&format!("prove/{name}"), detail),
    };
    let mut rungs = Vec::from_iter(summary.parts.iter().map(line));
    let theorems = rungs.iter().find(|it| it.is("prove/theorems"));
    let proved = theorems.filter(|it| it.status == Status::Pass);
    let detail = match proved.map(|it| it.detail.clone()) {
        Some(detail) => {
            rungs.extend(cross::edges::rungs(cover.path(), &findings)?);
            detail
        }
        None => "not proved, so no decoder or back end was tested".into(),
    };
    let failed = rungs.iter().filter(|it| it.status == Status::Fail).count();
    let held = failed == 0 && summary.parts.iter().any(|it| it.name == "theorems");
    let detail = match rungs.first().map(|it| it.status) {
        Some(Status::Pass) if !held => format!("{detail}, but {failed} of the other parts failed"),
        _ => detail,
    };
    rungs.insert(0, Rung::ran("prove", held, detail));

    let report = report(summary, &rungs)?;
    let published = (args.update_reports && held).then(|| workspace::root().join("reports"));
    for folder in [out].into_iter().chain(published) {
        let path = folder.join("proof.md");
        workspace::write(&path, &report)?;
        eprintln!("report: {}", workspace::relative(&path).display());
    }
    Ok(rungs)
}

fn run_proof(args: &Args, cover: &Path, findings: &Path) -> Result<Summary> {
    if let Some(corpus) = &args.corpus {
        ensure!(corpus.is_dir(), "{} is not a folder", corpus.display());
    }
    let mut proof = cross::proof_program()?;
    proof.args(["prove", "--project-corpus=corpus"]);
    proof.arg("--cover").arg(cover);
    proof.arg("--findings").arg(workspace::relative(findings));
    if let Some(corpus) = &args.corpus {
        proof.arg("--fuzz-corpus").arg(corpus.canonicalize()?);
    }
    proof.args(args.oracle.iter().map(|it| format!("--oracle={it}")));
    proof.args(args.assign.iter().map(|it| format!("--assign={it}")));
    Ok(serde_json::from_str(&process::read(&mut proof)?)?)
}

fn report(summary: Summary, rungs: &[Rung]) -> Result<String> {
    use text::markdown_table as table;
    let row = |it: &Rung| [it.rung.clone(), ladder::status(it), it.detail.clone()];
    let claims = [
        "dialect",
        "model",
        "nesting",
        "theorems",
        "states",
        "transitions",
    ];
    let oracles = [
        "oracle",
        "version",
        "model",
        "inputs from which it built a value",
    ];
    Ok(format!(
        include_str!("prove.md"),
        provenance = Provenance::of_this_run()?.markdown(),
        parts = table(["part", "result", "detail"], rungs.iter().map(row)),
        models = table(["model", "reads"], summary.models),
        claims = table(claims, summary.claims),
        hazards = table(["without", "model", "builds more from"], summary.hazards),
        oracles = table(oracles, summary.oracles),
    ))
}
