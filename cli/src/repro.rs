//! `jsontally repro`: replays one finding or artifact and explains it.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jsontally::Dialect;
use jsontally_oracles::{
    Culprit, Finding, Judgement, Outcome, Panel, Target, Violation, count_without_hazards, escape,
    recognise,
};

use crate::arguments::target;
use crate::harness;
use crate::output::{self, BAD, GOOD, NOTABLE, Status, printable, row, shown};

/// How many bytes are shown on each side of the marked one.
const CONTEXT_BYTES: usize = 60;

/// Finding where a subject goes wrong takes a question per byte.
const MAX_DIVERGENCE_BYTES: usize = 2048;

pub const EXAMPLES: &str = "\
Examples:
  jsontally repro jsontally-findings/sound-3fa1c07be2d4.json
  jsontally repro sound-3fa1c07be2d4.json --subject 'python3 my_counter.py'
  jsontally repro crash-5ba93c9d --target documents";

#[derive(clap::Args)]
pub struct Args {
    /// A finding, or raw bytes. Raw bytes that break a law are shrunk and saved as a finding
    path: PathBuf,
    /// The fuzz target that left this artifact; without it, every target is tried
    #[arg(long, value_name = "NAME", value_parser = target())]
    target: Option<Target>,
    #[command(flatten)]
    harness: harness::Args,
}

pub fn run(args: &Args) -> Result<Status> {
    let file = args.harness.read(&args.path)?;
    let out = &mut output::stdout();
    let violations = if args.target.is_none() && Finding::is_meant_by(&file) {
        let finding = Finding::parse(&file).with_context(|| shown(&args.path))?;
        replay_finding(out, args, &finding)?
    } else {
        replay_artifact(out, args, &file)?
    };
    if violations.is_empty() {
        writeln!(out, "\n{GOOD}PASS{GOOD:#} every law holds on this input")?;
        return Ok(Status::Held);
    }
    writeln!(out)?;
    for violation in violations {
        writeln!(out, "{BAD}FAIL{BAD:#} {violation}")?;
    }
    Ok(Status::Broken)
}

fn replay_finding(out: &mut impl Write, args: &Args, finding: &Finding) -> Result<Vec<Violation>> {
    let (harness, recorded) = (&args.harness, &finding.violation);
    let brings_commands = harness.subject.is_some() || !harness.oracle_commands.is_empty();
    let mut panel = harness.panel(
        harness
            .dialect
            .or(brings_commands.then_some(recorded.dialect)),
    )?;
    let whose = match finding.culprit {
        Culprit::Subject => "a subject's count",
        Culprit::WithoutHazards => "the count without hazards",
        _ => "jsontally's count",
    };
    writeln!(out, "finding  {}, against {whose}", finding.name())?;
    writeln!(out, "then     {}", printable(&recorded.to_string()))?;
    if let Some(oracle) = &recorded.oracle {
        let words = [oracle, &finding.oracle_version]
            .into_iter()
            .chain(&finding.oracle_features);
        writeln!(
            out,
            "oracle   {}",
            printable(&words.cloned().collect::<Vec<_>>().join(" "))
        )?;
    }
    let violations = explain(
        out,
        &mut panel,
        &finding.input,
        Some(recorded),
        recorded.dialect,
    )?;
    if violations.is_empty() {
        // A pass means nothing unless both parties to the finding were there.
        ensure!(
            finding.culprit != Culprit::Subject || harness.subject.is_some(),
            "this finding is about another counter, and a finding holds no command: pass --subject CMD"
        );
        if let Some(name) = &recorded.oracle {
            let remedy = match finding.needs_oracle_command() {
                true => "pass --oracle-cmd CMD",
                false => "see `jsontally oracles`",
            };
            let answered = panel
                .statistics()
                .any(|(info, done)| info.name == *name && done.accepted + done.rejected > 0);
            ensure!(
                answered,
                "this finding needs an answer from the oracle {name}: {remedy}"
            );
        }
    }
    Ok(violations)
}

fn replay_artifact(out: &mut impl Write, args: &Args, artifact: &[u8]) -> Result<Vec<Violation>> {
    let harness = &args.harness;
    let mut panel = harness.panel(harness.dialect)?;
    let targets = match &args.target {
        Some(target) => std::slice::from_ref(target),
        None if harness.subject.is_some() => &[],
        None => Target::ALL,
    };
    let mut inputs = Vec::from_iter(args.target.is_none().then(|| artifact.to_vec()));
    inputs.extend(targets.iter().flat_map(|target| target.inputs(artifact)));
    let (mut broken, mut notable) = (None, inputs.first().map_or(artifact, Vec::as_slice));
    for input in &inputs {
        let judgement = panel.judge(input)?;
        broken = judgement
            .violations
            .first()
            .map(|it| (input.clone(), it.clone()));
        let failed = |it: &Outcome| matches!(it, Outcome::Crashed(_) | Outcome::TimedOut);
        if broken.is_some() || judgement.outcomes.iter().any(failed) {
            notable = input;
            break;
        }
    }
    // A target may know a law that the panel does not ask about.
    let mut own_targets = targets.iter().filter(|_| harness.subject.is_none());
    let broken = broken.or_else(|| own_targets.find_map(|target| target.check(artifact).err()));
    writeln!(out, "artifact {}", shown(&args.path))?;
    let Some((input, violation)) = broken else {
        return explain(
            out,
            &mut panel,
            notable,
            None,
            harness.dialect.unwrap_or_default(),
        );
    };
    let finding = panel.shrink(&violation, &input);
    let path = finding.save(&harness.findings)?;
    writeln!(
        out,
        "finding  {}, shrunk from {} bytes",
        shown(&path),
        input.len()
    )?;
    writeln!(
        out,
        "replay   {}",
        printable(&harness.repro_finding(&path, &finding))
    )?;
    let violations = explain(
        out,
        &mut panel,
        &finding.input,
        Some(&violation),
        violation.dialect,
    )?;
    Ok(if violations.is_empty() {
        vec![finding.violation]
    } else {
        violations
    })
}

/// Prints the input, the counts and what each oracle built, and returns the laws that it breaks.
fn explain(
    out: &mut impl Write,
    panel: &mut Panel,
    input: &[u8],
    expected: Option<&Violation>,
    dialect: Dialect,
) -> Result<Vec<Violation>> {
    let mut judgement = panel.judge(input)?;
    if let (Some(expected), true) = (expected, judgement.violations.is_empty()) {
        judgement.violations.extend(panel.recheck(expected, input)?);
    }
    writeln!(out, "bytes    {}\n", input.len())?;
    let divergence = match input.len() <= MAX_DIVERGENCE_BYTES {
        true => panel.divergence(input)?,
        false => None,
    };
    let divergence = divergence.map(|at| {
        (
            at,
            format!("offset {at}: the subject's count parts from jsontally's"),
        )
    });
    print_bytes(
        out,
        input,
        divergence.or_else(|| offending_byte(input, &judgement, dialect)),
    )?;

    let has_hazard = judgement
        .tallies
        .iter()
        .any(|(_, tally)| tally.hazard.is_some());
    let plain = (has_hazard && judgement.subject.is_none()).then(|| count_without_hazards(input));
    let mut counts = Vec::from_iter(
        judgement
            .subject
            .map(|count| row!["the subject's count", count]),
    );
    counts.extend(
        judgement
            .tallies
            .iter()
            .map(|(dialect, tally)| row![format!("count, {dialect}"), tally.values]),
    );
    counts.extend(plain.map(|count| row!["count without hazards", count]));
    counts.extend(
        recognise(input)
            .ok()
            .map(|held| row!["values held", held.values]),
    );
    output::table(out, 1, &counts)?;
    writeln!(out)?;
    print_outcomes(out, panel, &judgement, plain)?;
    Ok(judgement.violations)
}

fn offending_byte(
    input: &[u8],
    judgement: &Judgement,
    dialect: Dialect,
) -> Option<(usize, String)> {
    let tally = judgement.tallies.iter().find(|(it, _)| *it == dialect);
    if let Some(hazard) = tally.and_then(|(_, tally)| tally.hazard) {
        return Some((hazard.offset as usize, hazard.to_string()));
    }
    let (at, what) = match recognise(input) {
        Err(invalid) if invalid.offset < input.len() => (invalid.offset, "it stops being JSON"),
        Err(_) => (input.len(), "the JSON is cut short"),
        Ok(_) if judgement.violations.is_empty() => return None,
        Ok(_) => (input.len().saturating_sub(1), "the law is broken by here"),
    };
    Some((at, format!("offset {at}: {what}")))
}

fn print_bytes(out: &mut impl Write, input: &[u8], mark: Option<(usize, String)>) -> Result<()> {
    let at = mark.as_ref().map_or(0, |(at, _)| *at);
    let (start, end) = (
        at.saturating_sub(CONTEXT_BYTES),
        input.len().min(at + CONTEXT_BYTES),
    );
    let dots = |cut: bool| if cut { "..." } else { "" };
    let line = format!("    {}{}", dots(start > 0), escape(&input[start..end]));
    writeln!(out, "{line}{}", dots(end < input.len()))?;
    if let Some((_, what)) = mark {
        let column = line.len() - escape(&input[at..end]).len();
        writeln!(out, "{:column$}{NOTABLE}^{NOTABLE:#} {what}", "")?;
    }
    Ok(writeln!(out)?)
}

fn print_outcomes(
    out: &mut impl Write,
    panel: &Panel,
    judgement: &Judgement,
    plain: Option<u64>,
) -> Result<()> {
    let mut rows = vec![row!["oracle", "version", "outcome", "built", "count"]];
    for ((info, _), outcome) in panel.statistics().zip(&judgement.outcomes) {
        let ours = judgement
            .tallies
            .iter()
            .find(|(dialect, _)| *dialect == info.dialect);
        let count = judgement.subject.or(ours.map(|(_, tally)| tally.values));
        let built = outcome.built();
        let passes = |count: Option<u64>| count.is_some() && built > count;
        let (word, remark) = match outcome {
            Outcome::Crashed(how) => ("crashed", &**how),
            Outcome::TimedOut => ("timed out", ""),
            Outcome::Unsupported(why) => ("unsupported", *why),
            Outcome::Accepted(_) => ("accepted", ""),
            _ => ("rejected", ""),
        };
        let remark = match (passes(count), passes(plain)) {
            (true, _) => "<- more than the count",
            (false, true) => "<- more than the count without hazards",
            (false, false) => remark,
        };
        let number = |number: Option<u64>| number.map_or("-".to_owned(), |it| it.to_string());
        rows.push(row![
            info.name,
            info.version,
            word,
            number(built),
            number(count),
            remark
        ]);
    }
    rows.extend(
        panel
            .skipped()
            .iter()
            .map(|it| row![it.oracle.name, "", "SKIP", "-", "-", it.reason]),
    );
    Ok(output::table(out, usize::MAX, &rows)?)
}
