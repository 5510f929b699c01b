//! `jsontally calibrate`: which limits to set, by measurement.

mod depth;
mod measure;
mod plan;
mod sample;
mod svg;
mod text;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jsontally::{Decoder, Dialect, Limits};
use jsontally_oracles::{Meter, RustOracle, write_whole};
use serde::Serialize;

use crate::arguments::byte_limit;
use crate::output::{self, Status};
use measure::{Candidate, Guarded};
use plan::{Bounds, Recommended, Workload};
use sample::Sample;

pub const EXAMPLES: &str = "\
Examples:
  jsontally calibrate answers/*.json
  jsontally calibrate --memory 64MiB --concurrent 4 --oracle serde_json answer.json
  jsontally calibrate --svg memory.svg --json

Exit status:
  0  it recommends limits
  1  the samples cannot fit the memory
  2  it could not run";

#[derive(clap::Args)]
pub struct Args {
    /// Samples of real answers as they arrive, or folders of them (`-` is standard input); generated API rows if there is none
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The most bytes to accept; a longer FILE raises it [default: 1MiB, or more if a sample needs it]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_bytes: Option<u64>,
    /// The heap that all calls together may take for their answers, such as 64MiB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// Calls at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    concurrent: u64,
    /// Times each answer is decoded
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    decodes: u64,
    /// The decoder that reads the answers, such as serde_json; without it the worst one decides
    #[arg(long = "oracle", value_name = "NAME", value_parser = decoder)]
    decoders: Vec<Decoder>,
    /// Draw memory against values into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    format: u32,
    architecture: &'static str,
    memory: Option<u64>,
    concurrent: u64,
    decodes: u64,
    decoders: Vec<Published>,
    samples: Vec<Sample>,
    /// The lowest round bound that no answer like the samples reaches within the byte limit.
    lowest: Bounds,
    candidates: Vec<Candidate>,
    /// The limits that guard `shapes`: the recommended ones, or else the lowest.
    guard: Bounds,
    shapes: Vec<Guarded>,
    recommended: Option<Recommended>,
    /// The most heap under the recommended limits or, if there are none, under the least that
    /// admit the samples.
    needs: u64,
    rust: Option<String>,
    /// A second line, which adds the limits on strings and numbers. The heap does not depend on them.
    rust_token_limits: Option<String>,
}

#[derive(Serialize)]
struct Published {
    name: &'static str,
    version: String,
    features: Vec<String>,
    per_value: u64,
    per_byte: u64,
    fixed: u64,
    /// The deepest nesting that it reads, if it sets a limit.
    max_depth: Option<u64>,
    /// The samples that are nested deeper than that.
    rejects: Vec<String>,
}

pub fn run(args: &Args) -> Result<Status> {
    let report = calibrate(args)?;
    let mut out = output::stdout();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        text::write(&mut out, &report)?;
    }
    if let Some(path) = &args.svg {
        write_whole(path, svg::draw(&report)?.as_bytes())?;
    }
    Ok(match report.recommended {
        Some(_) => Status::Held,
        None => Status::Broken,
    })
}

fn calibrate(args: &Args) -> Result<Report> {
    let meter = Meter::new().context("this build cannot measure its heap")?;
    // Only a decoder that the user chose asks for the lenient dialect.
    let mut dialects = args.decoders.iter().map(|it| it.dialect());
    let dialect = (dialects.find(|&it| it == Dialect::Lenient)).unwrap_or_default();
    let samples = Sample::read_all(&args.files, dialect)?;
    let largest = samples.iter().map(|it| it.bytes).max().unwrap_or(0);
    let roomy = Limits::DEFAULT.max_bytes().max(largest.next_power_of_two());
    // The generated rows stand for no real answer, so only their density is used.
    let max_bytes = if args.files.is_empty() {
        args.max_bytes.unwrap_or(roomy)
    } else {
        samples
            .iter()
            .for_each(|it| it.note_surprises(args.max_bytes));
        args.max_bytes.map_or(roomy, |asked| asked.max(largest))
    };

    let mut decoders = Decoder::ALL.to_vec();
    decoders.retain(|it| args.decoders.is_empty() || args.decoders.contains(it));
    let workload = Workload {
        dialect,
        decoders: &decoders,
        samples: &samples,
        concurrent: args.concurrent,
        decodes: args.decodes,
    };
    let lowest = workload.lowest(max_bytes);
    let recommended = match args.memory {
        Some(memory) => workload.within(memory, max_bytes),
        None => Some(lowest),
    };
    let guard = recommended.unwrap_or(lowest);
    let needs = workload.needs(recommended.unwrap_or(workload.least(max_bytes)));
    let (candidates, shapes) = measure::all(meter, &workload, lowest, guard);
    Ok(Report {
        format: 1,
        architecture: std::env::consts::ARCH,
        memory: args.memory,
        concurrent: args.concurrent,
        decodes: args.decodes,
        decoders: decoders.iter().map(|&it| published(it, &samples)).collect(),
        lowest,
        candidates,
        guard,
        shapes,
        recommended: recommended.map(|bounds| workload.recommend(bounds)),
        needs,
        rust: recommended.map(|bounds| workload.as_rust(bounds)),
        rust_token_limits: recommended.map(|_| workload.token_limits_as_rust()),
        samples,
    })
}

fn published(decoder: Decoder, samples: &[Sample]) -> Published {
    let (name, bound) = (decoder.name(), decoder.heap_bound());
    let info = RustOracle::tree_of(decoder).info.clone();
    let max_depth = depth::ceiling(decoder);
    let too_deep = (samples.iter()).filter(|it| max_depth.is_some_and(|most| it.depth > most));
    Published {
        name,
        version: info.version,
        features: info.features,
        per_value: bound.per_value,
        per_byte: bound.per_byte,
        fixed: bound.fixed,
        max_depth,
        rejects: too_deep.map(|it| it.name.clone()).collect(),
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    const MOST: u64 = 1 << 50;
    let bytes = byte_limit(text)
        .ok()
        .filter(|bytes| (1..=MOST).contains(bytes));
    bytes.ok_or("a size is from 1 byte to 1PiB, such as 65536, 512KiB or 64MiB")
}

/// Takes a decoder's name, or that of any of its oracles.
fn decoder(name: &str) -> Result<Decoder, String> {
    let name = RustOracle::named(name).map_or(name, |it| &it.info.decoder);
    let mut decoders = Decoder::ALL.iter().copied();
    decoders.find(|it| it.name() == name).ok_or_else(|| {
        let names: Vec<_> = Decoder::ALL.iter().map(|it| it.name()).collect();
        format!("memory is measured for {}", names.join(", "))
    })
}
