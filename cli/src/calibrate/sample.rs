//! Samples of the answers that the limits have to admit.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jsontally::{Dialect, Hazard, Limits};
use jsontally_oracles::laws::{self, recognise};
use jsontally_oracles::text::tokens;
use serde::Serialize;

use super::depth;
use crate::arguments::{files_at, open, refuse_binary};
use crate::output::{self, shown};

const MIB: u64 = 1 << 20;
const MOST_MIB: u64 = 256;

#[derive(Serialize)]
pub struct Sample {
    pub name: String,
    pub values: u64,
    pub bytes: u64,
    pub depth: u64,
    pub longest_string: u64,
    pub longest_number: u64,
    pub values_per_mib: u64,
    #[serde(skip)]
    pub counted_depth: u64,
    #[serde(skip)]
    pub counted_string: u64,
    #[serde(skip)]
    pub counted_number: u64,
    #[serde(skip)]
    whitespace: u64,
    #[serde(skip)]
    hazard: Option<Hazard>,
}

impl Sample {
    pub fn read_all(paths: &[PathBuf], dialect: Dialect) -> Result<Vec<Self>> {
        if paths.is_empty() {
            let sample = Self::new("generated API rows".into(), api_rows().as_bytes(), dialect)?;
            return Ok(vec![sample]);
        }
        let read_one = |path: Result<PathBuf>| {
            let path = &path?;
            let body = read(path).with_context(|| format!("cannot read {}", shown(path)))?;
            Self::new(shown(path), &body, dialect)
        };
        let files = paths.iter().flat_map(|path| files_at(path));
        files.map(read_one).collect()
    }

    fn new(name: String, body: &[u8], dialect: Dialect) -> Result<Self> {
        let held = match recognise(body) {
            Ok(held) => held,
            Err(at) if at.offset == body.len() => bail!("{name} is not JSON: it is cut short"),
            Err(at) => bail!("{name} is not JSON in UTF-8 from offset {}", at.offset),
        };
        ensure!(held.values > 0, "{name} is empty: it holds no JSON value");
        let tally = laws::tally(body, dialect);
        // After a hazard the scanner finds more than the sample holds.
        let counted = |held, with_max: fn(Limits, u64) -> Limits| {
            (tally.hazard).map_or(held, |_| depth::counted(body, dialect, with_max))
        };
        Ok(Self {
            name,
            values: tally.values,
            bytes: tally.bytes,
            depth: held.depth,
            longest_string: held.longest_string,
            longest_number: held.longest_number,
            counted_depth: counted(held.depth, Limits::with_max_depth),
            counted_string: counted(held.longest_string, Limits::with_max_string_bytes),
            counted_number: counted(held.longest_number, Limits::with_max_number_bytes),
            values_per_mib: tally.values * MIB / tally.bytes,
            whitespace: whitespace_outside_strings(body),
            hazard: tally.hazard,
        })
    }

    /// The values in `bytes` of an answer as dense as this one.
    pub fn values_in(&self, bytes: u64) -> u64 {
        (u128::from(self.values) * u128::from(bytes) / u128::from(self.bytes)) as u64
    }

    /// Says what makes this sample a poor guide.
    pub fn note_surprises(&self, max_bytes: Option<u64>) {
        let note = |what: String| output::note("note", format_args!("{}: {what}", self.name));
        if max_bytes.is_some_and(|max| self.bytes > max) {
            note(
                "it is longer than --max-bytes, so the limit on bytes is raised to admit it".into(),
            );
        }
        if self.whitespace * 5 > self.bytes {
            let compact = self.values * MIB / (self.bytes - self.whitespace);
            note(format!(
                "over a fifth of it is whitespace; if answers arrive compact, they have {compact} values per MiB"
            ));
        }
        if let Some(hazard) = self.hazard {
            note(format!("every byte counts as a value after {hazard}"));
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let file = open(path)?;
    let mut body = Vec::new();
    let length = file.take(MOST_MIB * MIB + 1).read_to_end(&mut body)? as u64;
    ensure!(
        length <= MOST_MIB * MIB,
        "a sample is at most {MOST_MIB} MiB"
    );
    refuse_binary(&body)?;
    Ok(body)
}

fn whitespace_outside_strings(json: &[u8]) -> u64 {
    (json.len() - tokens(json).map(|it| it.len()).sum::<usize>()) as u64
}

/// One compact page of a reporting API.
fn api_rows() -> String {
    let row = |index: u64| {
        let (id, day) = (100_000 + index, index % 28 + 1);
        let (clicks, leads) = (index * 37 % 500, index % 9);
        format!(
            r#"{{"id":{id},"date":"2025-03-{day:02}","campaign":"spring-{index}","clicks":{clicks},"leads":{leads},"cost":{leads}.25,"active":true}}"#
        )
    };
    let rows: Vec<_> = (0..200).map(row).collect();
    format!(r#"{{"page":1,"rows":[{}]}}"#, rows.join(","))
}
