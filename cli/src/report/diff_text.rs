//! Differences for a terminal.

use std::io::{self, Write};

use jsontally_oracles::text::quantity;
use jsontally_report::check::Status;
use jsontally_report::diff::{Diff, Difference, Example, Remedy};

use super::check_text::{caveats, print_faults, print_notes, refused, tried};
use crate::output::{self, BAD, label, printable};

/// Longer readings are not lined up.
const READING_COLUMN: usize = 40;

/// The page and the JSON name them all.
const NAMED_PATHS: usize = 8;

pub fn print(out: &mut impl Write, report: &Diff) -> io::Result<()> {
    for difference in report.differences.iter().filter(|it| it.new) {
        print_difference(out, difference, report.baseline.is_some())?;
    }
    print_faults(out, &report.crashes, &report.findings)?;
    (notes(report).iter()).try_for_each(|it| label(out, "NOTE", it))?;
    print_notes(out, &report.skipped, &report.waivers)?;
    if let Some(remedy) = &report.remedy {
        writeln!(out, "{}\n", advice(remedy))?;
    }
    let summary = format!("{}; {:.1} s", conclusion(report), report.seconds);
    output::verdict(out, report.status, &summary)
}

/// The flags, as a shell takes them.
pub fn flags(remedy: &Remedy) -> String {
    printable(&output::command_line(
        remedy.flags.iter().map(String::as_str),
    ))
}

/// For one difference.
pub fn remedy(remedy: &Remedy) -> String {
    match (remedy.closes, flags(remedy)) {
        (_, flags) if flags.is_empty() => "no rule or limit closes it".into(),
        (true, flags) => flags,
        (false, flags) => format!("{flags} closes only a part of it, and nothing the rest"),
    }
}

/// For all the differences. The flags stand on a line of their own.
fn advice(remedy: &Remedy) -> String {
    match flags(remedy) {
        flags if flags.is_empty() => lead(remedy).into(),
        flags => format!("{}\n  {flags}", lead(remedy)),
    }
}

/// What is said before the flags for several differences.
pub fn lead(remedy: &Remedy) -> &'static str {
    match (remedy.flags.is_empty(), remedy.closes) {
        (true, _) => "No rule or limit closes these differences.",
        (_, true) => "The smallest guard that refuses every input on which they differed:",
        (_, false) => {
            "No rule or limit refuses some inputs on which they differed. The smallest guard for the others:"
        }
    }
}

/// Where an example comes from.
pub fn origin(example: &Example) -> String {
    let shrunk = if example.is_unshrunk { "" } else { ", shrunk" };
    format!("{}{shrunk}", example.shrunk_from)
}

/// What was not compared, and what steered a fuzzer.
pub fn notes(report: &Diff) -> Vec<String> {
    let silent = report.oracles.iter().filter(|it| it.acceptance_only);
    let silent = Vec::from_iter(silent.map(|it| &*it.oracle.name)).join(", ");
    let mut notes =
        Vec::from_iter((!silent.is_empty()).then(|| format!("no value was compared for {silent}")));
    for oracle in &report.oracles {
        let (name, inputs) = (&oracle.oracle.name, quantity(oracle.failures, "input"));
        let failed = |first| {
            format!(
                "{name} crashed or hung on {inputs}, and was not compared there; first it {first}"
            )
        };
        notes.extend(oracle.first_failure.as_ref().map(failed));
    }
    if let [[first, second], others @ ..] = &*report.never_compared {
        let others = quantity(others.len(), "other pair");
        notes.push(format!(
            "{first} and {second}, and {others}, read no input in common"
        ));
    }
    notes.extend(super::fuzzing::notes(report.fuzzing.as_ref()));
    notes
}

/// What was found, and apart from that what was tried.
pub fn conclusion(diff: &Diff) -> String {
    let mut parts = vec![match diff.differences.len() {
        0 if diff.status != Status::Pass => "it did not pass".to_owned(),
        0 => "no difference".to_owned(),
        some => quantity(some, "difference"),
    }];
    let new = diff.differences.iter().filter(|it| it.new).count();
    parts.extend((diff.baseline.iter()).map(|path| format!("new since {path}: {new}")));
    let decoders = Vec::from_iter(diff.oracles.iter().map(|it| &it.oracle.decoder));
    let inputs = quantity(diff.inputs, "input");
    parts.push(tried(&inputs, diff.probes, decoders));
    // A report with no date is of a release that did not count them.
    if !diff.date.is_empty() {
        parts.push(format!("compared values on {} of them", diff.compared));
    }
    parts.extend(refused(diff.refused));
    parts.extend(diff.seed.map(|seed| format!("seed {seed}")));
    let failures = diff.oracles.iter().map(|it| it.failures).sum();
    parts.join("; ") + &caveats(&diff.skipped, failures, &diff.waivers, &diff.errors)
}

/// With one example, since many decoders need many. The page and the JSON have them all.
fn print_difference(
    out: &mut impl Write,
    difference: &Difference,
    has_baseline: bool,
) -> io::Result<()> {
    let (kind, cause, examples) = (&difference.kind, &difference.cause, &difference.examples);
    let is_news = |it: &&Example| !has_baseline || !it.new_pairs.is_empty();
    writeln!(out, "{BAD}{kind}{BAD:#}: {cause}")?;
    if let Some(example) = examples.iter().find(is_news) {
        print_example(out, example)?;
        writeln!(out, "  from:   {}", printable(&origin(example)))?;
        for [first, second] in &example.new_pairs {
            let pair = printable(&format!("{first} against {second}"));
            writeln!(out, "  new:    {pair}")?;
        }
    }
    if !difference.at.is_empty() {
        let (named, more) = difference.at.split_at(difference.at.len().min(NAMED_PATHS));
        let more = (!more.is_empty()).then(|| format!(" and {} more", more.len()));
        writeln!(
            out,
            "  at:     {}{}",
            printable(&named.join(", ")),
            more.unwrap_or_default()
        )?;
    }
    if let more @ 1.. = examples.len() - 1 {
        writeln!(
            out,
            "  more:   other pairs differ on other inputs ({more}), which the replay shows"
        )?;
    }
    (difference.remedy.iter()).try_for_each(|it| writeln!(out, "  remedy: {}", remedy(it)))?;
    writeln!(out, "  replay: {}\n", printable(&difference.command))
}

pub fn print_example(out: &mut impl Write, example: &Example) -> io::Result<()> {
    example
        .after
        .iter()
        .try_for_each(|it| writeln!(out, "  after:  {it}"))?;
    writeln!(out, "  input:  {}", example.excerpt)?;
    let readings = &example.readings;
    let widths = readings.iter().map(|it| it.text().len());
    let width = widths.filter(|&it| it <= READING_COLUMN).max().unwrap_or(0);
    for reading in readings {
        let oracles = printable(&reading.oracles.join(", "));
        writeln!(out, "  reads:  {:width$}  {oracles}", reading.text())?;
    }
    Ok(())
}
