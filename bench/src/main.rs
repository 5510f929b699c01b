//! Times the counter beside the fastest decoders: `bench OUT_DIR [FILE]...`. `cargo xtask bench`
//! builds it with the right flags and turns its OUT_DIR/timings.json into a report.

mod passes;
mod shapes;
#[cfg(simdjson)]
mod stage1;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result};
use criterion::{Criterion, SamplingMode};
use jsontally::Limits;
use serde::Serialize;
use serde_json::json;

use passes::Pass;
use shapes::Input;

const MIB: usize = 1 << 20;

/// A shared machine is slow for seconds at a time. Short rounds over everything give each pass the
/// same chances of a quiet moment.
const ROUNDS: usize = 20;

#[derive(Serialize)]
struct Row {
    input: String,
    group: &'static str,
    bytes: usize,
    timings: Vec<Timing>,
}

#[derive(Serialize)]
struct Timing {
    pass: String,
    role: &'static str,
    /// Of the fastest sample; `None` if the pass rejects the input.
    seconds: Option<f64>,
}

fn main() -> Result<()> {
    let mut arguments = env::args_os().skip(1).map(PathBuf::from);
    let out = arguments.next().context("usage: bench OUT_DIR [FILE]...")?;
    let mut files = Vec::new();
    for path in arguments {
        files.extend(read(&path)?);
    }
    let rows_of = |name, len| shapes::array(name, len, &[shapes::API_ROW]);
    let sizes = vec![
        rows_of("1 MiB", MIB),
        rows_of("10 MiB", 10 * MIB),
        rows_of("100 MiB", 100 * MIB),
    ];
    let small = vec![rows_of("one API row", 2)];
    let for_rules = [&files, &small, &shapes::ordinary(MIB), &shapes::names(MIB)];
    let for_rules = for_rules.into_iter().flatten().cloned().collect();
    let mut groups = [
        ("file", files, passes::all()),
        ("ordinary", shapes::ordinary(MIB), passes::all()),
        ("hostile", shapes::hostile(MIB), passes::all()),
        (
            "small",
            small,
            vec![passes::one_call(), passes::serde_json_skip()],
        ),
        ("rules", for_rules, passes::of_rules()),
        ("size", sizes, vec![passes::one_call()]),
    ];

    let mut criterion = Criterion::default()
        .output_directory(&out.join("criterion"))
        .warm_up_time(Duration::from_millis(3))
        .measurement_time(Duration::from_millis(20))
        .sample_size(10)
        .nresamples(1001);
    let mut rows: Vec<Row> = Vec::new();
    for round in 0..ROUNDS {
        eprintln!("round {} of {ROUNDS}", round + 1);
        let mut index = 0;
        for (group, inputs, passes) in &mut groups {
            for input in inputs {
                if round == 0 {
                    rows.push(Row::new(group, input, passes));
                }
                rows[index].measure(&mut criterion, input, passes);
                index += 1;
            }
        }
    }
    let timings = json!({
        "rounds": ROUNDS,
        "rows": rows,
        "refusal": refuse_a_gibibyte(),
        "simdjson": option_env!("SIMDJSON_VERSION"),
    });
    Ok(fs::write(out.join("timings.json"), timings.to_string())?)
}

/// A file with its count according to simd-json, or `None` if it is not one JSON document.
fn read(path: &Path) -> Result<Option<Input>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let bytes = bytes
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(&bytes)
        .to_vec();
    let name = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let mut copy = bytes.clone();
    let Ok(tape) = simd_json::to_tape(&mut copy) else {
        eprintln!("SKIP {path:?}: the peers take one JSON document, and this is not one");
        return Ok(None);
    };
    let names = tape.0.iter().map(|node| match node {
        simd_json::Node::Object { len, .. } => *len,
        _ => 0,
    });
    let values = (tape.0.len() - names.sum::<usize>()) as u64;
    Ok(Some(Input {
        name,
        bytes,
        values,
    }))
}

impl Row {
    fn new(group: &'static str, input: &Input, passes: &[Pass]) -> Self {
        let untimed = |pass: &Pass| Timing {
            pass: pass.name.clone(),
            role: pass.role,
            seconds: None,
        };
        Self {
            input: input.name.clone(),
            group,
            bytes: input.bytes.len(),
            timings: passes.iter().map(untimed).collect(),
        }
    }

    fn measure(&mut self, criterion: &mut Criterion, input: &Input, passes: &mut [Pass]) {
        let mut group = criterion.benchmark_group(format!("{} {}", self.group, input.name));
        group.sampling_mode(SamplingMode::Flat);
        for (pass, timing) in passes.iter_mut().zip(&mut self.timings) {
            if (pass.run)(input, 1).is_none() {
                continue;
            }
            group.bench_function(&pass.name, |bencher| {
                bencher.iter_custom(|times| {
                    let elapsed = (pass.run)(input, times).expect("it accepted this input before");
                    let seconds = elapsed.as_secs_f64() / times as f64;
                    // Criterion warms up with runs too short for the clock.
                    if elapsed >= Duration::from_millis(1) {
                        timing.seconds = Some(seconds.min(timing.seconds.unwrap_or(seconds)));
                    }
                    elapsed
                });
            });
        }
    }
}

fn refuse_a_gibibyte() -> serde_json::Value {
    let mut zeros = b"0,".repeat(512 * MIB);
    zeros.insert(0, b'[');
    let limits = Limits::DEFAULT.with_max_bytes(Limits::UNLIMITED);
    let start = Instant::now();
    let refusal = limits.check(&zeros).expect_err("it holds 512 Mi values");
    json!({ "scanned": refusal.tally().bytes, "seconds": start.elapsed().as_secs_f64() })
}
