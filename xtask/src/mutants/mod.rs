//! `cargo xtask mutants`: the defects that nobody thought of, from cargo-mutants.

mod config;
mod ledger;
mod mutant;
mod report;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use self::config::{Config, Pass};
use self::ledger::Ledger;
use self::mutant::{Identity, Mutant, Trial};
use self::report::{Report, Tally};
use crate::exit::Exit;
use crate::legs::needs;
use crate::legs::scratch::Scratch;
use crate::legs::source::Source;
use crate::machine::Provenance;
use crate::shard::Shard;
use crate::tool::Tool;
use crate::{process, text, workspace};

const EXAMPLES: &str = "\
Examples:
  cargo xtask mutants --shard 1/8
  cargo xtask mutants counter/src/block/carry.rs --re 'replace \\| with \\^'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Mutate only these files and folders, named from the root of the checkout
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Test only mutants whose name, as cargo-mutants prints it, matches this
    #[arg(long, value_name = "REGEX")]
    re: Vec<String>,
    /// Run share K of N, with K from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Test only survivors and new mutants, and keep the other verdicts of earlier runs
    #[arg(long, conflicts_with = "shard")]
    resume: bool,
    /// Check that each listed equivalent is still a mutant, and build nothing
    #[arg(long)]
    check: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the report and each mutant's diff and log here [default: by the scratch copy]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the report to reports/ as well
    #[arg(long, conflicts_with_all = ["paths", "re", "shard", "check"])]
    update_reports: bool,
}

/// cargo-mutants, at work in a scratch copy whose builds are kept between runs.
struct Lab<'a> {
    args: &'a Args,
    source: &'a Source,
    config: &'a Config,
    tool: Tool,
    scratch: Scratch<'a>,
    ledger: Ledger,
}

pub fn run(args: &Args) -> Result<Exit> {
    let source = &Source::read(&workspace::root())?;
    let config = &Config::load(&source.root)?;
    let state = workspace::state_dir("mutants")?;
    let scratch = Scratch::open(source, &state, "mutants")?;
    let out = workspace::create_dir(&args.out.clone().unwrap_or(scratch.slot.join("out")))?;
    let lab = Lab {
        args,
        source,
        config,
        tool: Tool::get("mutants", "27.1.0")?,
        scratch,
        ledger: Ledger(state.join("ledger.jsonl")),
    };

    let all = lab.list(lab.command())?;
    for path in &args.paths {
        let holds_any = all.iter().any(|it| it.file.starts_with(path));
        ensure!(holds_any, "{} holds no mutant", path.display());
    }
    let identities = all
        .iter()
        .map(|it| it.identity(source))
        .collect::<Result<Vec<_>>>()?;
    let listed = config.equivalent.iter().map(|it| it.identity.clone());
    let mut report = Report {
        format: 1,
        provenance: Provenance::of_this_run()?,
        passes: Vec::new(),
        stale: listed.filter(|it| !identities.contains(it)).collect(),
    };
    report
        .provenance
        .versions
        .insert("cargo-mutants".into(), lab.tool.version.clone());
    let mut settled = HashMap::new();
    if args.resume {
        settled = lab.ledger.settled(|it| config.reason(it).is_some())?;
        // The ledger cannot tell twins apart.
        settled.retain(|it, _| identities.iter().filter(|&other| other == it).count() == 1);
    }
    for pass in &config.passes {
        let out = out.join(text::file_name(&pass.name));
        report
            .passes
            .push(lab.run_pass(pass, &all, &settled, &out)?);
    }
    let tested = report.passes.iter().any(|it| it.tested() > 0);
    ensure!(
        tested || args.check || args.shard.is_some(),
        "no mutant that this machine can test is selected"
    );

    let (page, survivors) = (report.markdown(), out.join("survivors.toml"));
    workspace::write_report(&out, "mutants", &report, &page, args.update_reports)?;
    workspace::write(&survivors, report.entries_to_paste())?;
    eprintln!(
        "entries for survivors that are equivalent: {}",
        survivors.display()
    );
    text::print(if args.json {
        serde_json::to_string(&report)?
    } else {
        page
    })?;
    Ok(Exit::held_if(report.faults().is_empty()))
}

impl Lab<'_> {
    fn run_pass(
        &self,
        pass: &Pass,
        all: &[Mutant],
        settled: &HashMap<Identity, Trial>,
        out: &Path,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        (tally.name, tally.skipped) = (pass.name.clone(), needs::unmet(&pass.needs));
        let mut files = BTreeSet::new();
        for Mutant { file, .. } in all {
            if self.config.pass_of(file)? == pass.name {
                tally.mutants += 1;
                files.insert(file.as_path());
            }
        }
        let paths = &self.args.paths;
        files.retain(|file| paths.is_empty() || paths.iter().any(|it| file.starts_with(it)));
        if self.args.check || tally.skipped.is_some() || files.is_empty() {
            return Ok(tally);
        }

        let selected = self.list(self.select(&files))?;
        let (mut trials, mut left_out) = (HashMap::new(), Vec::new());
        for mutant in &selected {
            if let Some(trial) = settled.get(&mutant.identity(self.source)?) {
                trials.insert(mutant.name.clone(), trial.clone());
                left_out.push(mutant.name.as_str());
            }
        }
        tally.resumed = left_out.len();
        if left_out.len() < selected.len() {
            trials.extend(self.test(pass, &files, &left_out, out)?);
        }
        for mutant in &selected {
            let trial = (trials.remove(&mutant.name))
                .with_context(|| format!("cargo-mutants did not test {}", mutant.name))?;
            let reason = self.config.reason(&trial.identity);
            tally.add(mutant.line(), trial, reason)?;
        }
        Ok(tally)
    }

    fn test(
        &self,
        pass: &Pass,
        files: &BTreeSet<&Path>,
        left_out: &[&str],
        out: &Path,
    ) -> Result<Vec<(String, Trial)>> {
        eprintln!("pass {}", pass.name);
        // `--iterate` leaves out the mutants that the last output folder lists as caught.
        let results = out.join("mutants.out");
        workspace::remove_dir(&results)?;
        workspace::write(&results.join("caught.txt"), left_out.join("\n"))?;
        let mut command = self.select(files);
        command.args([
            "--iterate",
            "--in-place",
            "--caught",
            "--unviable",
            "--annotations=none",
        ]);
        command.args([
            "--timeout-multiplier=5",
            "--minimum-test-timeout=20",
            "--build-timeout=1800",
        ]);
        command.args(pass.cargo.iter().map(|it| format!("--cargo-arg={it}")));
        command.arg("--output").arg(workspace::create_dir(out)?);
        // The first failure settles a mutant. libtest takes the flag for that as unstable.
        command
            .args(["--", "--", "-Zunstable-options", "--fail-fast"])
            .env("RUSTC_BOOTSTRAP", "1");
        let status = process::show(&mut command);
        // An interrupted run keeps what it has, too.
        let trials = mutant::trials(&results, self.source);
        self.ledger
            .record(trials.iter().flatten().map(|(_, trial)| trial))?;
        let status = status?;
        // 2 and 3 say that mutants survived or hung.
        ensure!(
            matches!(status.code(), Some(0 | 2 | 3)),
            "cargo-mutants could not run ({status})"
        );
        trials
    }

    fn command(&self) -> Command {
        let mut command = self.scratch.command(&self.tool.program);
        command.args([
            "mutants",
            "--no-config",
            "--no-shuffle",
            "--package",
            &self.config.package,
        ]);
        command
    }

    /// cargo-mutants, narrowed to `files` and by the command line.
    fn select(&self, files: &BTreeSet<&Path>) -> Command {
        let mut command = self.command();
        command.args(files.iter().flat_map(|&file| ["--file".as_ref(), file]));
        command.args(self.args.re.iter().map(|it| format!("--re={it}")));
        let Shard { number, count } = self.args.shard.unwrap_or(Shard::WHOLE);
        command.args([
            "--sharding=round-robin",
            &format!("--shard={}/{count}", number - 1),
        ]);
        command
    }

    fn list(&self, mut command: Command) -> Result<Vec<Mutant>> {
        let listed = process::read(command.args(["--list", "--json"]))?;
        serde_json::from_str(&listed).context("cannot read the list of cargo-mutants")
    }
}
