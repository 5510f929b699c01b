//! `jsontally report`: a JSON report as one self-contained page, or as Markdown.

pub mod check_text;
pub mod checks;
pub mod conformance;
pub mod diff_text;
mod fuzzing;
pub mod grid;
pub mod junit;
mod render;
pub mod sarif;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jsontally_oracles::write_whole;
use jsontally_report::FORMAT;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::output::{self, Status, shown};
use crate::publish::{ensure_apart, failed};
use render::Document;

pub const EXAMPLES: &str = "\
Examples:
  jsontally check --json > check.json
  jsontally report check.json --html check.html --markdown check.md
  jsontally diff --json > diff.json
  jsontally report diff.json > differences.md";

#[derive(clap::Args)]
pub struct Args {
    /// The JSON report
    file: PathBuf,
    /// Write a self-contained page here
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write Markdown here; with neither option it goes to standard output
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

/// The fields that tell the reports apart.
#[derive(Deserialize)]
struct Head {
    format: Option<u64>,
    ladder: Option<IgnoredAny>,
    differences: Option<IgnoredAny>,
    faults: Option<IgnoredAny>,
    oracles: Option<Vec<IgnoredAny>>,
}

pub fn run(args: &Args) -> Result<Status> {
    let pages = args.html.iter().chain(&args.markdown);
    ensure_apart([&args.file], pages.map(PathBuf::as_path))?;
    let read = read(&args.file).with_context(|| {
        format!(
            "cannot read {} as a report in UTF-8 JSON",
            shown(&args.file)
        )
    });
    // No page of an earlier run is left in its place.
    let (document, result) = match read {
        Ok(document) => (document, Ok(Status::Held)),
        Err(error) => (checks::of_check(&failed(&error)), Err(error)),
    };
    if let Some(path) = &args.html {
        write_whole(path, document.html()?.as_bytes())?;
    }
    match (&args.markdown, &args.html, &result) {
        (Some(path), ..) => write_whole(path, document.markdown()?.as_bytes())?,
        (None, None, Ok(_)) => output::stdout().write_all(document.markdown()?.as_bytes())?,
        _ => {}
    }
    result
}

/// An earlier report of `command`, if there is a path.
pub fn baseline<R: DeserializeOwned>(path: Option<&Path>, command: &str) -> Result<Option<R>> {
    let Some(path) = path else { return Ok(None) };
    let read = || anyhow::Ok(serde_json::from_str(&text_of(path)?.1)?);
    read().map(Some).with_context(|| {
        format!(
            "cannot read the baseline {} as the UTF-8 output of `jsontally {command} --json`",
            shown(path)
        )
    })
}

fn read(path: &Path) -> Result<Document> {
    let (head, json) = &text_of(path)?;
    Ok(match (head.ladder, head.differences, head.faults) {
        (Some(_), ..) => checks::of_verify(&serde_json::from_str(json)?),
        (.., Some(_)) => conformance::document(&serde_json::from_str(json)?),
        (_, Some(_), _) => grid::of(&serde_json::from_str(json)?),
        _ => checks::of_check(&serde_json::from_str(json)?),
    })
}

fn text_of(path: &Path) -> Result<(Head, String)> {
    let json = fs::read_to_string(path)?
        .trim_start_matches('\u{feff}')
        .to_owned();
    let head: Head = serde_json::from_str(&json)?;
    let (Some(format), true) = (head.format, head.ladder.is_some() || head.oracles.is_some())
    else {
        bail!(
            "it comes from neither `jsontally check --json`, `diff --json`, `conform --json` nor `cargo xtask verify`"
        );
    };
    ensure!(
        format == FORMAT,
        "it has format {format}, and this version of jsontally reads format {FORMAT}"
    );
    Ok((head, json))
}
