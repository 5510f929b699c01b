//! The lines of the scanner that the fuzz corpus reaches.
//!
//! `cargo fuzz coverage` would be one more install, and stops at a profile for each target. Merging
//! those and reading the lines, which is most of this file, would remain.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::corpus::Corpus;
use super::libfuzzer::REPLAY;
use super::targets::Target;
use crate::machine::Provenance;
use crate::{process, text, workspace};

/// The parts of counter/scanner/src that read bytes, as against types, messages and the guards.
const SCANNER: [&str; 4] = ["arch", "block", "scalar", "counter.rs"];
/// Keeps a command line within every system's limit.
const INPUTS_PER_PROCESS: usize = 500;

#[derive(Serialize)]
pub struct Coverage {
    format: u32,
    #[serde(flatten)]
    provenance: Provenance,
    /// The size of each target's corpus, without the project's own cases.
    inputs: BTreeMap<String, usize>,
    files: Vec<FileCoverage>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize)]
struct FileCoverage {
    file: String,
    lines: usize,
    /// The numbers of the lines that no input reached.
    missed: Vec<u32>,
}

/// Runs every experiment on the corpus in instrumented targets, and leaves `lcov.info` in `out`.
pub fn measure(targets: &[Target], corpus: &Corpus, out: &Path) -> Result<Coverage> {
    let (mut profdata, mut cov) = (llvm_tool("llvm-profdata")?, llvm_tool("llvm-cov")?);
    let (root, state) = (workspace::root(), workspace::state_dir("fuzz")?);
    let build = state.join("build-coverage");
    let profiles = tempfile::tempdir_in(&state)?;
    let mut cargo = workspace::cargo();
    cargo.args([
        "build",
        "--bins",
        "--manifest-path",
        "fuzz/Cargo.toml",
        "--target",
        "host-tuple",
    ]);
    cargo.env(
        "RUSTFLAGS",
        "-C instrument-coverage -C opt-level=1 -C debuginfo=0 --cfg fuzzing",
    );
    process::run(cargo.arg("--target-dir").arg(&build))?;

    let cases = workspace::list(&root.join("corpus/cases"))?;
    let binaries = build.join(crate::machine::host()?).join("debug");
    let mut inputs = BTreeMap::new();
    cov.args(["export", "-format=lcov"]);
    for Target { name: target, .. } in targets {
        let grown = workspace::list(&corpus.of(target)?)?;
        eprintln!("replaying {} inputs of {target}", grown.len());
        inputs.insert(target.clone(), grown.len());
        for some in [grown.as_slice(), &cases]
            .concat()
            .chunks(INPUTS_PER_PROCESS)
        {
            let mut replay = Command::new(binaries.join(target));
            replay.env("LLVM_PROFILE_FILE", profiles.path().join("%m.profraw"));
            let run = process::capture(replay.envs([REPLAY]).args(some), None)?;
            let end = text::last_lines(&run.stderr, 20);
            ensure!(run.succeeded(), "{target} fails on its corpus:\n{end}");
        }
        cov.arg("-object").arg(binaries.join(target));
    }

    let merged = profiles.path().join("all.profdata");
    profdata
        .args(["merge", "-sparse"])
        .args(workspace::list(profiles.path())?);
    process::read(profdata.arg("-o").arg(&merged))
        .context("the LLVM tools must have the major version that `rustc -vV` prints")?;
    cov.arg("-instr-profile").arg(merged);
    let sources = SCANNER.map(|part| root.join("counter/scanner/src").join(part));
    if let Some(gone) = sources.iter().find(|path| !path.exists()) {
        bail!("the scanner has no {}", gone.display());
    }
    let lcov = process::read(cov.arg("-sources").args(sources))?;
    workspace::write(&out.join("lcov.info"), &lcov)?;
    let mut files = parse_lcov(&lcov);
    files.sort_by(|a, b| a.file.cmp(&b.file));
    ensure!(
        !files.is_empty(),
        "the fuzz targets hold no code of counter/scanner/src"
    );
    Ok(Coverage {
        format: 1,
        provenance: Provenance::of_this_run()?,
        inputs,
        files,
    })
}

impl Coverage {
    pub fn markdown(&self) -> String {
        let lines: usize = self.files.iter().map(|it| it.lines).sum();
        let reached = lines - self.files.iter().map(|it| it.missed.len()).sum::<usize>();
        let percent = 100.0 * reached as f64 / lines as f64;
        let inputs = self
            .inputs
            .iter()
            .map(|(target, count)| format!("{target} {count}"));
        let rows = self.files.iter().map(|it| {
            let reached = format!("{} of {}", it.lines - it.missed.len(), it.lines);
            [it.file.clone(), reached, ranges(&it.missed)]
        });
        format!(
            "## Coverage of the scanner under the fuzz corpus\n\n{}- Inputs besides corpus/cases: {}\n\n\
             The inputs reach {reached} of the {lines} lines that this machine compiles into the fuzz \
             targets ({percent:.1}%).\n\n{}",
            self.provenance.markdown(),
            Vec::from_iter(inputs).join(", "),
            text::markdown_table(["file", "lines reached", "lines not reached"], rows),
        )
    }
}

/// An LLVM tool: from its environment variable, the toolchain's component, or PATH.
fn llvm_tool(name: &str) -> Result<Command> {
    let variable = name.to_uppercase().replace('-', "_");
    let libraries = process::read(Command::new("rustc").args(["--print", "target-libdir"]))?;
    let component = Path::new(libraries.trim()).with_file_name("bin").join(name);
    let program = env::var_os(&variable).map(PathBuf::from);
    let program = program
        .or(component.exists().then_some(component))
        .unwrap_or(name.into());
    process::capture(Command::new(&program).arg("--version"), None).with_context(|| {
        format!("no {name}: run `rustup component add llvm-tools`, or set {variable}")
    })?;
    Ok(Command::new(program))
}

fn parse_lcov(lcov: &str) -> Vec<FileCoverage> {
    let parse = |record: &str| {
        let path = record.lines().find_map(|line| line.strip_prefix("SF:"))?;
        let mut file = FileCoverage {
            file: workspace::relative(path.as_ref()).display().to_string(),
            ..FileCoverage::default()
        };
        let counts = record
            .lines()
            .filter_map(|it| it.strip_prefix("DA:")?.split_once(','));
        for (line, count) in counts {
            file.lines += 1;
            file.missed
                .extend(line.parse::<u32>().ok().filter(|_| count == "0"));
        }
        Some(file)
    };
    lcov.split("end_of_record").filter_map(parse).collect()
}

/// Such as `3-5, 9`.
fn ranges(lines: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    Vec::from_iter(lines.chunk_by(|a, b| a + 1 == *b).map(range)).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missed_lines_are_read_and_shown_as_ranges() {
        let files =
            parse_lcov("SF:/a.rs\nFNDA:0,f\nDA:1,10\nDA:2,0\nDA:3,0\nDA:7,0\nend_of_record\n");
        let expected = FileCoverage {
            file: "/a.rs".into(),
            lines: 4,
            missed: vec![2, 3, 7],
        };
        assert_eq!(ranges(&expected.missed), "2-3, 7");
        assert_eq!(files, [expected]);
    }
}
