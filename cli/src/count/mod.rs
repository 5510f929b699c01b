//! `jsontally count`: streams files through the counter.

mod flaws;
mod read;
mod scan;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jsontally::framing::{self, RecordCounter};
use jsontally::{Backend, Dialect, Framing, Limits};
use serde_json::{Value, json};

use crate::arguments::{backend, byte_limit, dialect, files_at, framing, limit};
use crate::output::{self, Status, shown};
use crate::refuse::RuleArgs;
use scan::{Method, Scan};

const STDIN: &str = "-";

pub const EXAMPLES: &str = "\
Examples:
  jsontally count answer.json
  jsontally count --max-values 80000 --max-depth 128 answers/
  jsontally count --max-string-bytes 64KiB --max-number-bytes 100 answer.json
  jsontally count --framing lines --max-values 1000 --max-bytes 64KiB log.jsonl
  jsontally count --refuse ambiguous --names method,params request.json
  gzip -dc answer.json.gz | jsontally count --json

A file that is compressed with gzip, zstd, xz or bzip2 gets no count, and the exit status is 2.";

#[derive(clap::Args)]
pub struct Args {
    /// Files to count, or folders of them; standard input if there is none, or for `-`
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Refuse a file with more values than this
    #[arg(long, value_name = "N", value_parser = limit, default_value = "none", allow_negative_numbers = true)]
    max_values: u64,
    /// Refuse a file nested deeper than this
    #[arg(long, value_name = "N", value_parser = limit, default_value = "none", allow_negative_numbers = true)]
    max_depth: u64,
    /// Refuse a file with more bytes than this, such as 65536 or 1MiB
    #[arg(long, value_name = "SIZE", value_parser = byte_limit, default_value = "none", allow_negative_numbers = true)]
    max_bytes: u64,
    /// Refuse a file with a longer string or member name than this, as written between the quotes
    #[arg(long, value_name = "SIZE", value_parser = byte_limit, default_value = "none", allow_negative_numbers = true)]
    max_string_bytes: u64,
    /// Refuse a file with a number of more bytes than this
    #[arg(long, value_name = "SIZE", value_parser = byte_limit, default_value = "none", allow_negative_numbers = true)]
    max_number_bytes: u64,
    #[command(flatten)]
    rules: RuleArgs,
    /// Count JSON lines or server-sent events, and apply the limits and rules above to each record
    #[arg(long, value_parser = framing())]
    framing: Option<Framing>,
    /// Refuse a file whose records together have more values than this
    #[arg(long, value_name = "N", value_parser = limit, requires = "framing", allow_negative_numbers = true)]
    max_total_values: Option<u64>,
    /// Refuse a file of records that has more bytes than this
    #[arg(long, value_name = "SIZE", value_parser = byte_limit, requires = "framing", allow_negative_numbers = true)]
    max_total_bytes: Option<u64>,
    /// Which decoders the count has to bound: those that read only JSON, `NaN` and `Infinity`, or also those that accept more
    #[arg(long, value_parser = dialect(), default_value_t)]
    dialect: Dialect,
    /// Scan on this back end, not on the fastest that this machine has
    #[arg(long, value_parser = backend())]
    backend: Option<Backend>,
    /// Print a line of JSON for each file: `path`, `values`, `bytes`, `backend`, `hazard` (null or `{kind, offset}`) and `refused` (null, `{limit, max}` or `{rule}`; the rules and their limits add `offset` and `path`). --framing adds `records`, `hazard.record`, `refused.record` and `refused.total`
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let method = Method {
        limits: Limits::NONE
            .with_max_values(args.max_values)
            .with_max_depth(args.max_depth)
            .with_max_bytes(args.max_bytes)
            .with_max_string_bytes(args.max_string_bytes)
            .with_max_number_bytes(args.max_number_bytes)
            .with_dialect(args.dialect),
        total: Limits::NONE
            .with_max_values(args.max_total_values.unwrap_or(Limits::UNLIMITED))
            .with_max_bytes(args.max_total_bytes.unwrap_or(Limits::UNLIMITED)),
        rules: args.rules.rules(),
        framing: args.framing,
        backend: args.backend.unwrap_or_else(Backend::best),
    };
    let stdin = [PathBuf::from(STDIN)];
    let paths = if args.files.is_empty() {
        &stdin[..]
    } else {
        &args.files
    };
    let mut out = output::stdout();
    let mut status = Status::Held;
    for path in paths.iter().flat_map(|path| files_at(path)) {
        let mut scan = Scan::new(&method).with_context(|| unavailable(method.backend))?;
        let read = path.and_then(|path| {
            let refusal = count(&path, &method, &mut scan);
            let refusal = refusal.with_context(|| format!("cannot read {}", shown(&path)))?;
            if let Some(compression) = scan.compression() {
                bail!("cannot count {}: {compression}", shown(&path));
            }
            Ok((path, refusal))
        });
        let (path, refusal) = match read {
            Ok(read) => read,
            Err(error) => {
                output::error(format_args!("{error:#}"));
                status = Status::CouldNotRun;
                continue;
            }
        };
        if args.json {
            writeln!(
                out,
                "{}",
                as_json(&path, &scan, method.backend, refusal.as_ref())
            )?;
        } else {
            writeln!(out, "{} {}", scan.tally().values, shown(&path))?;
        }
        if refusal.is_some() {
            status = status.max(Status::Broken);
        }
        write_notes(&shown(&path), &scan, refusal);
    }
    Ok(status)
}

fn write_notes(path: &str, scan: &Scan, refusal: Option<framing::Error>) {
    let note = |label: &str, text: String| output::note(label, format_args!("{path}: {text}"));
    match (refusal, scan.tally().hazard) {
        (Some(refusal), _) => note(
            "refused",
            flaws::refusal(&refusal, scan.validators_hazard()),
        ),
        (None, Some(hazard)) => {
            let record = scan.records().and_then(RecordCounter::record_with_hazard);
            let place = record
                .map(|it| format!("in record {it}, "))
                .unwrap_or_default();
            note(
                "hazard",
                format!("{place}{hazard}; from there on every byte counts as a value"),
            );
        }
        (None, None) => scan.flaw().into_iter().for_each(|flaw| note("note", flaw)),
    }
}

fn unavailable(backend: Backend) -> String {
    let available = Backend::ALL.iter().filter(|other| other.is_available());
    let names: Vec<_> = available.map(|other| other.name()).collect();
    let names = names.join(", ");
    format!("this machine cannot run the {backend} back end; it can run {names}")
}

fn count(path: &Path, method: &Method, scan: &mut Scan) -> io::Result<Option<framing::Error>> {
    let refusal = match path == Path::new(STDIN) {
        true => read::stream(io::stdin().lock(), scan),
        false => read::file(File::open(path)?, method, scan),
    };
    Ok(refusal?.or_else(|| scan.finish().err()))
}

fn as_json(path: &Path, scan: &Scan, backend: Backend, error: Option<&framing::Error>) -> Value {
    let (tally, refusal) = (scan.tally(), error.and_then(framing::Error::refusal));
    let mut line = json!({
        "path": path.to_string_lossy(),
        "values": tally.values,
        "bytes": tally.bytes,
        "backend": backend.name(),
        "hazard": tally.hazard.map(|hazard| json!({"kind": hazard.kind.name(), "offset": hazard.offset})),
        "refused": refusal.map(|refusal| json!({"limit": refusal.limit().name(), "max": refusal.max()})),
    });
    if let Some(breach) = error.and_then(framing::Error::breach) {
        line["refused"] = match breach.max() {
            Some(max) => json!({"limit": breach.name(), "max": max}),
            None => json!({"rule": breach.name()}),
        };
        line["refused"]["offset"] = breach.offset().into();
        line["refused"]["path"] = breach.path().into();
    }
    if let Some(records) = scan.records() {
        line["records"] = records.records().into();
        if let Some(record) = records.record_with_hazard() {
            line["hazard"]["record"] = record.into();
        }
        if let Some(error) = error {
            line["refused"]["record"] = error.record().into();
            line["refused"]["total"] = error.is_total().into();
        }
    }
    line
}
