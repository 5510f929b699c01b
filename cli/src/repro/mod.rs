//! `jsontally repro`: replays one finding or artifact and explains it.

mod account;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use jsontally_oracles::text::quantity;
use jsontally_oracles::{Culprit, Fault, Finding, Replay, Seen, Target};
use jsontally_report::check::Status as Verdict;

use crate::arguments::target;
use crate::harness;
use crate::output::{self, Status, label, printable, shown, verdict};
use crate::report::diff_text::print_example;

pub const EXAMPLES: &str = "\
Examples:
  jsontally repro jsontally-findings/sound-3fa1c07be2d4.json
  jsontally repro sound-3fa1c07be2d4.json --subject 'python3 my_counter.py'
  jsontally repro crash-5ba93c9d --target documents";

#[derive(clap::Args)]
#[command(mut_arg("sweep_all", |it| it.hide(true)))]
pub struct Args {
    /// A finding, or raw bytes. Raw bytes that break a law are shrunk and saved as a finding
    path: PathBuf,
    /// The fuzz target that left this artifact; without it, every target is tried on a file of up to 64 KiB
    #[arg(long, value_name = "NAME", value_parser = target())]
    target: Option<Target>,
    #[command(flatten)]
    harness: harness::Args,
}

pub fn run(
    Args {
        path,
        target,
        harness,
    }: &Args,
) -> Result<Status> {
    let (file, settings) = (harness.read_saved(path)?, harness.settings(false)?);
    let finding = match (Finding::read(path, &file), target) {
        (read, None) => read.with_context(|| shown(path))?,
        (Ok(Some(_)), _) => bail!(
            "{} is a finding, and --target is for a fuzzer's artifact",
            shown(path)
        ),
        _ => None,
    };
    let (out, mut dialect) = (&mut output::stdout(), harness.dialect.unwrap_or_default());
    let replay = match finding {
        Some(finding) => {
            finding
                .cases()
                .try_for_each(|it| harness.admit(path, &it.input))?;
            dialect = finding.violation().map_or(dialect, |it| it.dialect);
            let mut replay = Replay::of(&settings, &finding).with_context(|| shown(path))?;
            if finding.is_edited(path, &file) {
                replay.doubts.insert(format!(
                    "{} was edited: its name or its excerpt does not fit what it holds. \
                     Its input_hex was replayed, which cannot clear the finding that was saved",
                    shown(path)
                ));
            }
            print_finding(out, &finding).map(|()| replay)?
        }
        None => {
            harness.admit(path, &file)?;
            let (replay, saved) = Replay::of_bytes(&settings, &file, *target)?;
            writeln!(out, "artifact {}", shown(path))?;
            if let Some((path, command)) = saved {
                writeln!(out, "finding  {}\nreplay   {command}", printable(&path))?;
            }
            replay
        }
    };
    let (faults, all_is_well) = match &replay.seen {
        Seen::Laws(judged) => {
            account::print(out, &replay.panel, judged, dialect)?;
            let broken = judged.judgement.violations.iter().map(ToString::to_string);
            (broken.collect(), "every law holds on this input")
        }
        Seen::Reading(row, _) => {
            writeln!(out, "input    {}", row.excerpt)?;
            (row.reading.iter()).try_for_each(|it| writeln!(out, "reads    {it}"))?;
            (vec![row.detail.clone()], &*row.detail)
        }
        Seen::Differences(examples, differing) => {
            for example in examples {
                writeln!(out)?;
                print_example(out, example)?;
            }
            let pairs = quantity(
                examples.iter().map(|it| it.pairs.len()).sum::<usize>(),
                "pair",
            );
            let fault = format!("{differing} of {pairs} of oracles still differ");
            (vec![fault], "the oracles no longer differ")
        }
    };
    writeln!(out)?;
    match replay.status() {
        Verdict::Pass => verdict(out, Verdict::Pass, all_is_well)?,
        Verdict::Error => replay.doubts.iter().for_each(output::error),
        Verdict::Fail => {
            replay
                .doubts
                .iter()
                .try_for_each(|it| label(out, "NOTE", it))?;
            faults
                .iter()
                .try_for_each(|it| verdict(out, Verdict::Fail, it))?;
        }
    }
    Ok(replay.status().into())
}

fn print_finding(out: &mut impl Write, finding: &Finding) -> std::io::Result<()> {
    let (violation, whose) = match &finding.fault {
        Fault::Difference { id, cause } => {
            return writeln!(out, "{}", printable(&format!("difference {id}: {cause}")));
        }
        Fault::Reading(it) => (it, "an oracle"),
        Fault::Law(it, _) if !it.law.is_about_the_count() => (it, "an oracle"),
        Fault::Law(it, Culprit::Subject) => (it, "a subject's count"),
        Fault::Law(it, Culprit::WithoutHazards) => (it, "the count without hazards"),
        Fault::Law(it, Culprit::Jsontally) => (it, "jsontally's count"),
    };
    writeln!(out, "finding  {}, against {whose}", finding.name())?;
    writeln!(out, "then     {}", printable(&violation.to_string()))?;
    (finding.oracles()).try_for_each(|it| writeln!(out, "oracle   {}", printable(&it)))
}
