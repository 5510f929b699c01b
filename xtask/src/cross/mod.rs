//! `cargo xtask cross`: the counter on aarch64, wasm32 and older x86 CPUs, and without std.

mod memory;
mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};

use self::toolchain::{Build, Missing, program};
use crate::exit::Exit;
use crate::ladder::{self, Ladder, Rung, Status};
use crate::process::Interrupted;
use crate::{machine, process, text, workspace};

const AARCH64: &str = "aarch64-unknown-linux-gnu";
const X86_64: &str = "x86_64-unknown-linux-gnu";
const WASM32: &str = "wasm32-unknown-unknown";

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
    let parts = [
        ("aarch64", job.aarch64()),
        ("wasm32", job.wasm32()),
        ("wasm32-memory", job.wasm32_memory(update_reports)),
        ("older-x86", job.older_x86()),
        ("no-std", job.no_std()),
    ];
    let mut rungs = Vec::new();
    for (part, outcome) in parts {
        let name = format!("cross/{part}");
        rungs.push(match outcome {
            Ok(detail) => Rung::ran(&name, true, detail),
            Err(error) if error.is::<Interrupted>() => return Err(error),
            Err(error) if error.is::<Missing>() => Rung::skip(&name, error.to_string()),
            Err(error) => Rung::ran(&name, false, format!("{error:#}")),
        });
    }
    let count = |status| rungs.iter().filter(|rung| rung.status == status).count();
    let detail = format!("{} of {} parts passed", count(Status::Pass), rungs.len());
    let whole = match (count(Status::Fail), count(Status::Skip)) {
        (0, 1..) => Rung::skip(
            "cross",
            detail + "; the lines below say what the others need",
        ),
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
        let mut generate = workspace::cargo();
        generate.args([
            "run",
            "--package",
            "jsontally-oracles",
            "--example",
            "cross_inputs",
        ]);
        process::run(generate.arg(&state))?;
        let mut lines = fs::read_to_string(state.join("generated.hex"))?;
        for case in workspace::list(&workspace::root().join("corpus/cases"))? {
            lines += &(hex::encode(fs::read(case)?) + "\n");
        }
        let inputs = state.join("inputs.hex");
        workspace::write(&inputs, lines)?;

        let probe = Build::new(&machine::host()?, &state)?.program()?;
        let expected = process::read(Command::new(probe).arg("scalar").arg(&inputs))?;
        Ok(Self {
            state,
            inputs,
            expected,
        })
    }

    /// Asks `probe` for the back end `asked`, and checks that `backend` gives the expected answers.
    fn compare(&self, mut probe: Command, asked: &str, backend: &str) -> Result<String> {
        let answers = process::read(probe.arg(asked).arg(&self.inputs))?;
        let cases = agreement(&self.expected, &answers, backend).map_err(|error| {
            error.context(format!(
                "on {}",
                workspace::relative(&self.inputs).display()
            ))
        })?;
        Ok(format!(
            "{backend} agrees on {cases} inputs, whole and in chunks"
        ))
    }

    fn aarch64(&self) -> Result<String> {
        let mut build = Build::new(AARCH64, &self.state)?;
        let linker = program(
            "aarch64-linux-gnu-gcc",
            "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross",
        )?;
        let mut qemu = program("qemu-aarch64", "qemu-user")?;
        // Linked statically, the probe needs no folder of aarch64 libraries.
        build
            .cargo
            .env("RUSTFLAGS", "-C target-feature=+crt-static");
        build.cargo.env(
            "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER",
            linker.get_program(),
        );
        qemu.arg(build.program()?);
        self.compare(qemu, "best", "neon")
    }

    fn wasm32_module(&self) -> Result<PathBuf> {
        let mut build = Build::new(WASM32, &self.state)?;
        build.cargo.env("RUSTFLAGS", "-C target-feature=+simd128");
        build.wasm_module()
    }

    fn wasm32(&self) -> Result<String> {
        let module = self.wasm32_module()?;
        let compare = |asked, backend| {
            let mut probe = node(&module)?;
            probe.arg("answer");
            self.compare(probe, asked, backend)
        };
        compare("portable", "portable")?;
        Ok(compare("best", "simd128")? + ", and so does portable")
    }

    fn wasm32_memory(&self, publish: bool) -> Result<String> {
        let module = self.wasm32_module()?;
        let (summary, report) = memory::measure(|| node(&module), &self.state.join("shapes"))?;
        let folder = if publish {
            workspace::root().join("reports")
        } else {
            self.state.clone()
        };
        workspace::write(&folder.join("wasm-memory.md"), report)?;
        Ok(summary)
    }

    fn older_x86(&self) -> Result<String> {
        let probe = Build::new(X86_64, &self.state)?.program()?;
        let mut details = Vec::new();
        for (cpu, backend) in [("Nehalem", "portable"), ("Haswell", "avx2")] {
            let mut qemu = program("qemu-x86_64", "qemu-user")?;
            qemu.args(["-cpu", cpu]).arg(&probe);
            self.compare(qemu, "best", backend)?;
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

fn node(module: &Path) -> Result<Command> {
    let mut node = program("node", "Node.js")?;
    node.arg(workspace::root().join("cross/run.mjs"))
        .arg(module);
    Ok(node)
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
