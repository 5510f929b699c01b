//! `cargo xtask cross`: the counter on aarch64, wasm32, AVX-512 and older x86 CPUs, and without std.

pub mod edges;
mod memory;
mod part;
mod toolchain;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use self::part::Part;
use self::toolchain::Probe;
pub use self::toolchain::proof_program;
use crate::exit::Exit;
use crate::ladder::{self, Ladder, Rung, Status};
use crate::{process, text, workspace};

const ON_THE_MODEL: &str = ", on a software model of its instructions";

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cargo xtask cross\n  cargo xtask cross --no-skips --update-reports"
)]
pub struct Args {
    /// Fail if a toolchain or an emulator is missing
    #[arg(long)]
    no_skips: bool,
    /// Write the table of wasm32 memory to reports/
    #[arg(long)]
    update_reports: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let required = args.no_skips || ladder::tools_are_required();
    let mut ladder = Ladder::new(Vec::from_iter(required.then(|| "cross".into())), Vec::new());
    ladder.climb("cross", || rungs(args.update_reports))?;
    text::print(ladder.terminal())?;
    Ok(ladder.exit())
}

/// The line of the rung `cross`, and one for each of its parts.
pub fn rungs(update_reports: bool) -> Result<Vec<Rung>> {
    let (state, _lock) = workspace::claim_slot(&workspace::state_dir("cross")?)?;
    let job = Job::prepare(state)?;
    let parts: [Part; 6] = [
        ("aarch64", &|| {
            job.compare(&Probe::aarch64()?, "best", "neon")
        }),
        ("wasm32", &|| job.wasm32()),
        ("wasm32-memory", &|| job.wasm32_memory(update_reports)),
        ("avx512", &|| {
            Ok(job.compare(&Probe::avx512_model()?, "best", "avx512")? + ON_THE_MODEL)
        }),
        ("older-x86", &|| job.older_x86()),
        ("no-std", &|| job.no_std()),
    ];
    let mut rungs = part::run_all("cross", &parts)?;
    let count = |status| rungs.iter().filter(|rung| rung.status == status).count();
    let detail = format!("{} of {} parts passed", count(Status::Pass), rungs.len());
    let whole = match (count(Status::Fail), count(Status::Skip)) {
        (0, 1..) => Rung::skip("cross", detail),
        (failed, _) => Rung::ran("cross", failed == 0, detail),
    };
    rungs.insert(0, whole);
    Ok(rungs)
}

struct Job {
    state: PathBuf,
    /// The corpus and seeded generated inputs, a line of hex each.
    inputs: PathBuf,
    /// What this machine's byte-at-a-time back end makes of them.
    expected: String,
}

impl Job {
    fn prepare(state: PathBuf) -> Result<Self> {
        workspace::remove_dir(&state.join("shapes"))?;
        process::run(proof_program()?.arg("cross-inputs").arg(&state))?;
        let mut lines = fs::read_to_string(state.join("generated.hex"))?;
        for case in workspace::list(&workspace::root().join("corpus/cases"))? {
            lines += &(hex::encode(fs::read(case)?) + "\n");
        }
        let inputs = state.join("inputs.hex");
        workspace::write(&inputs, lines)?;

        let expected = Probe::host()?.run("answer", &["scalar"], &inputs)?;
        Ok(Self {
            state,
            inputs,
            expected,
        })
    }

    /// Asks `probe` for the back end `asked`, and checks that `backend` gives the expected answers.
    fn compare(&self, probe: &Probe, asked: &str, backend: &str) -> Result<String> {
        let answers = probe.run("answer", &[asked], &self.inputs)?;
        let cases = agreement(&self.expected, &answers, backend)
            .with_context(|| format!("on {}", workspace::relative(&self.inputs).display()))?;
        Ok(format!(
            "{backend} agrees on {cases} inputs, whole and in chunks"
        ))
    }

    fn wasm32(&self) -> Result<String> {
        let probe = Probe::wasm32()?;
        self.compare(&probe, "portable", "portable")?;
        Ok(self.compare(&probe, "best", "simd128")? + ", and so does portable")
    }

    fn wasm32_memory(&self, publish: bool) -> Result<String> {
        let (summary, report) = memory::measure(&Probe::wasm32()?, &self.state.join("shapes"))?;
        let folder = if publish {
            workspace::root().join("reports")
        } else {
            self.state.clone()
        };
        workspace::write(&folder.join("wasm-memory.md"), report)?;
        Ok(summary)
    }

    fn older_x86(&self) -> Result<String> {
        let mut details = Vec::new();
        for (cpu, backend) in [("Nehalem", "portable"), ("Haswell", "avx2")] {
            self.compare(&Probe::x86(cpu)?, "best", backend)?;
            details.push(format!("{cpu} picks {backend}"));
        }
        Ok(details.join(", ") + ", and both agree")
    }

    fn no_std(&self) -> Result<String> {
        let mut cargo = workspace::cargo();
        cargo.args([
            "build",
            "--package",
            "jsontally",
            "--no-default-features",
            "--target-dir",
        ]);
        process::run(cargo.arg(self.state.join("no-std")))?;
        Ok("builds without std or alloc".into())
    }
}

/// The number of inputs on which two outputs of the probe agree, which has to be all of them.
fn agreement(expected: &str, answers: &str, backend: &str) -> Result<usize> {
    let (mut expected, mut answers) = (expected.lines().skip(1), answers.lines());
    let chosen = answers.next().unwrap_or("no back end");
    ensure!(chosen == backend, "{chosen} ran in place of {backend}");
    let mut line = 0;
    loop {
        match (expected.next(), answers.next()) {
            (None, None) if line > 0 => return Ok(line),
            (Some(expected), Some(answer)) if expected == answer => line += 1,
            (expected, answer) => bail!(
                "line {}: {backend} gives {answer:?}, not {expected:?}",
                line + 1
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::agreement;

    #[test]
    fn only_the_right_back_end_with_every_answer_right_agrees() {
        let expected = "scalar\n1\n2\n";
        assert_eq!(agreement(expected, "neon\n1\n2\n", "neon").unwrap(), 2);
        for answers in [
            "portable\n1\n2\n",
            "neon\n1\n3\n",
            "neon\n1\n",
            "neon\n1\n2\n3\n",
            "",
        ] {
            assert!(agreement(expected, answers, "neon").is_err(), "{answers}");
        }
        assert!(agreement("scalar\n", "neon\n", "neon").is_err());
    }
}
