//! `jsontally count`: streams files through the counter.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsontally::{Backend, Counter, Dialect, Hazard, HazardKind, Limits, Refusal, Tally};
use serde_json::json;

use crate::arguments::{backend, dialect, limit};
use crate::output::{self, Status, shown};

const STDIN: &str = "-";
const CHUNK_BYTES: usize = 128 << 10;

/// The strict dialect does not validate, so a lenient counter reads along to say what is not JSON.
const VALIDATING: Limits = Limits::NONE.with_dialect(Dialect::Lenient);

pub const EXAMPLES: &str = "\
Examples:
  jsontally count answer.json
  jsontally count --max-values 80000 --max-depth 128 answers/*.json
  gzip -dc answer.json.gz | jsontally count --json";

#[derive(clap::Args)]
pub struct Args {
    /// Files to count; standard input if there is none, or for `-`
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Refuse a file with more values than this
    #[arg(long, value_name = "N", value_parser = limit, default_value = "none", allow_negative_numbers = true)]
    max_values: u64,
    /// Refuse a file nested deeper than this
    #[arg(long, value_name = "N", value_parser = limit, default_value = "none", allow_negative_numbers = true)]
    max_depth: u64,
    /// Refuse a file with more bytes than this
    #[arg(long, value_name = "N", value_parser = limit, default_value = "none", allow_negative_numbers = true)]
    max_bytes: u64,
    /// Which decoders the count has to bound: those that read only JSON, or also those that accept more
    #[arg(long, value_parser = dialect(), default_value_t)]
    dialect: Dialect,
    /// Scan on this back end, not on the fastest that this machine has
    #[arg(long, value_parser = backend())]
    backend: Option<Backend>,
    /// Print a line of JSON for each file: `path`, `values`, `bytes`, `backend`, `hazard` (null or `{kind, offset}`) and `refused` (null or `{limit, max}`)
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let limits = Limits::NONE
        .with_max_values(args.max_values)
        .with_max_depth(args.max_depth)
        .with_max_bytes(args.max_bytes)
        .with_dialect(args.dialect);
    let backend = args.backend.unwrap_or_else(Backend::best);
    let fresh = Counter::with_backend(limits, backend).with_context(|| unavailable(backend))?;

    let stdin = [PathBuf::from(STDIN)];
    let paths = if args.files.is_empty() {
        &stdin[..]
    } else {
        &args.files
    };
    let mut chunk = vec![0; CHUNK_BYTES];
    let mut out = output::stdout();
    let mut status = Status::Held;
    for path in paths {
        let mut counter = fresh.clone();
        let mut validator = Counter::new(VALIDATING);
        let scan = |bytes: &[u8]| {
            validator.feed(bytes)?;
            counter.feed(bytes)
        };
        let refusal = match open(path).and_then(|file| feed(file, &mut chunk, scan)) {
            Ok(refusal) => refusal,
            Err(error) => {
                output::error(format_args!("cannot read {}: {error}", shown(path)));
                status = Status::CouldNotRun;
                continue;
            }
        };
        let tally = counter.tally();
        if args.json {
            writeln!(out, "{}", as_json(path, tally, backend, refusal))?;
        } else {
            writeln!(out, "{} {}", tally.values, shown(path))?;
        }
        if let Some(refusal) = refusal {
            output::note("refused", format_args!("{}: {refusal}", shown(path)));
            status = status.max(Status::Broken);
        } else if let Some(hazard) = tally.hazard {
            let path = shown(path);
            let effect = "from there on every byte counts as a value";
            output::note("hazard", format_args!("{path}: {hazard}; {effect}"));
        } else if let Some(flaw) = flaw(validator) {
            output::note("note", format_args!("{}: {flaw}", shown(path)));
        }
    }
    Ok(status)
}

/// Why the file that `validator` has read is not whole JSON.
fn flaw(mut validator: Counter) -> Option<String> {
    let not_json = |tally: Tally| tally.hazard.filter(|it| it.kind == HazardKind::NotJson);
    let tally = validator.tally();
    if let Some(Hazard { offset, .. }) = not_json(tally) {
        return Some(format!(
            "this is not JSON in UTF-8 at offset {offset}; a decoder that accepts it may build more, \
             so count with --dialect lenient"
        ));
    }
    if tally.values == 0 {
        return Some("it is empty: it holds no JSON value".into());
    }
    // Two more documents can follow a whole one, and nothing that is still open.
    validator.feed(b"\n0 0").ok()?;
    not_json(validator.tally()).map(|_| "this is not whole JSON: it is cut short".into())
}

fn unavailable(backend: Backend) -> String {
    let available = Backend::ALL.iter().filter(|other| other.is_available());
    let names: Vec<_> = available.map(|other| other.name()).collect();
    let names = names.join(", ");
    format!("this machine cannot run the {backend} back end; it can run {names}")
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if path == Path::new(STDIN) {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path)?))
}

/// Reads to the end, or to the first refusal.
fn feed(
    mut file: impl Read,
    chunk: &mut [u8],
    mut scan: impl FnMut(&[u8]) -> Result<(), Refusal>,
) -> io::Result<Option<Refusal>> {
    loop {
        let length = match file.read(chunk) {
            Ok(0) => return Ok(None),
            Ok(length) => length,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        if let Err(refusal) = scan(&chunk[..length]) {
            return Ok(Some(refusal));
        }
    }
}

fn as_json(
    path: &Path,
    tally: Tally,
    backend: Backend,
    refusal: Option<Refusal>,
) -> serde_json::Value {
    json!({
        "path": path.to_string_lossy(),
        "values": tally.values,
        "bytes": tally.bytes,
        "backend": backend.name(),
        "hazard": tally.hazard.map(|hazard| json!({"kind": hazard.kind.name(), "offset": hazard.offset})),
        "refused": refusal.map(|refusal| json!({"limit": refusal.limit().name(), "max": refusal.max()})),
    })
}
