//! What `repro` prints about one input: its bytes, its counts and what each oracle built.

use std::io::Write;

use anyhow::Result;
use jsontally::Dialect;
use jsontally_oracles::laws::{Judgement, count_without_hazards, recognise};
use jsontally_oracles::text::escape;
use jsontally_oracles::{Judged, Outcome, Panel};

use crate::output::{self, NOTABLE, row};

/// How many bytes are shown on each side of the marked one.
const CONTEXT_BYTES: usize = 60;

pub fn print(out: &mut impl Write, panel: &Panel, judged: &Judged, dialect: Dialect) -> Result<()> {
    let (input, judgement, subject) = (&*judged.case.input, &judged.judgement, judged.row.subject);
    (judged.case.after().iter()).try_for_each(|it| writeln!(out, "after    {it}"))?;
    writeln!(out, "bytes    {}\n", input.len())?;
    let parting = |at| {
        (
            at,
            format!("offset {at}: the subject's count parts from jsontally's"),
        )
    };
    let mark = judged.divergence.map(parting);
    print_bytes(
        out,
        input,
        mark.or_else(|| offending_byte(input, judgement, dialect)),
    )?;

    let tallies = || judgement.tallies.iter().flatten();
    let has_hazard = tallies().any(|(_, tally)| tally.hazard.is_some());
    let plain = (has_hazard && subject.is_none()).then(|| count_without_hazards(input));
    let mut counts = Vec::from_iter(subject.map(|(_, count)| row!["the subject's count", count]));
    counts.extend(tallies().map(|(dialect, it)| row![format!("count, {dialect}"), it.values]));
    counts.extend(plain.map(|count| row!["count without hazards", count]));
    counts.extend(judgement.held.map(|held| row!["values held", held.values]));
    output::table(out, 1, &counts)?;
    writeln!(out)?;
    print_outcomes(out, panel, judged, plain)
}

fn offending_byte(
    input: &[u8],
    judgement: &Judgement,
    dialect: Dialect,
) -> Option<(usize, String)> {
    let tally = judgement
        .tallies
        .iter()
        .flatten()
        .find(|(it, _)| *it == dialect);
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
    judged: &Judged,
    plain: Option<u64>,
) -> Result<()> {
    let mut rows = vec![row!["oracle", "version", "outcome", "built", "count"]];
    for (info, outcome) in panel.oracles().iter().zip(judged.row.outcomes()) {
        let mut tallies = judged.judgement.tallies.iter().flatten();
        let ours = tallies
            .find(|it| it.0 == info.dialect)
            .map(|it| it.1.values);
        let count = judged.row.subject.map(|(_, count)| count).or(ours);
        let built = outcome.built();
        let passes = |count: Option<u64>| count.is_some() && built > count;
        let (word, remark) = match outcome {
            Outcome::Crashed(how) => ("crashed", &**how),
            Outcome::TimedOut => ("timed out", ""),
            Outcome::Unsupported(why) => ("unsupported", *why),
            Outcome::Accepted(_) => ("accepted", ""),
            Outcome::Rejected(_) => ("rejected", ""),
        };
        let remark = match (passes(count), passes(plain)) {
            (true, _) => "<- more than the count",
            (false, true) => "<- more than the count without hazards",
            (false, false) => remark,
        };
        let number = |number: Option<u64>| number.map_or("-".to_owned(), |it| it.to_string());
        let oracle = row![info.name, info.version, word];
        rows.push([oracle, row![number(built), number(count), remark]].concat());
    }
    let skipped = panel.skipped().iter();
    rows.extend(skipped.map(|it| row![it.oracle.name, "", "SKIP", "-", "-", it.reason]));
    Ok(output::table(out, usize::MAX, &rows)?)
}
