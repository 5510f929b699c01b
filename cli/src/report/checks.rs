//! What the page and the Markdown show of `check` and `verify`.

use jsontally_report::check::{Check, Status};
use jsontally_report::verify::{RungStatus, Verify};
use minijinja::{Value, context};
use serde::Serialize;

use super::check_text::{IDLE, conclusion};
use super::render::Document;

/// One run of `check`, under the name of its step.
#[derive(Serialize)]
struct Section<'a> {
    step: &'a str,
    report: &'a Check,
    conclusion: String,
    notes: Vec<String>,
    /// The inputs that have no row in the matrix.
    left_out: u64,
    /// What the matrix can be filtered by: each decoder, and each of its ways if it has several.
    sides: Vec<Side<'a>>,
}

#[derive(Serialize)]
struct Side<'a> {
    name: &'a str,
    oracles: Vec<usize>,
}

pub fn of_check(check: &Check) -> Document {
    document(context! {
        status => check.status,
        skips => check.skipped.len(),
        causes => Vec::from_iter(causes(check)),
        command => check.command,
        date => check.date,
        checks => [section("check", check)],
    })
}

pub fn of_verify(verify: &Verify) -> Document {
    let steps = |status| verify.ladder.iter().filter(move |it| it.status == status);
    let checks = || verify.checks.iter();
    let failed_steps = steps(RungStatus::Fail).map(|it| {
        format!(
            "The step {} failed: {}",
            it.rung,
            it.detail.lines().next().unwrap_or_default()
        )
    });
    let failed_checks =
        checks().flat_map(|it| causes(&it.report).map(|cause| format!("{}: {cause}", it.rung)));
    let status = match checks()
        .map(|it| it.report.status)
        .find(|it| *it != Status::Pass)
    {
        _ if steps(RungStatus::Fail).next().is_some() => "FAIL",
        Some(status) => status.name(),
        None if steps(RungStatus::Pass).next().is_none() && verify.checks.is_empty() => "SKIP",
        None => "PASS",
    };
    document(context! {
        status,
        skips => steps(RungStatus::Skip).count(),
        causes => Vec::from_iter(failed_steps.chain(failed_checks)),
        command => verify.command,
        date => checks().next().map(|it| &it.report.date),
        hardware => verify.hardware,
        versions => verify.versions,
        ladder => verify.ladder,
        checks => Vec::from_iter(checks().map(|it| section(&it.rung, &it.report))),
        legs => verify.legs,
    })
}

fn document(content: Value) -> Document {
    Document {
        page: include_str!("check.html"),
        markdown: include_str!("check.md"),
        content,
    }
}

/// Why a run did not pass.
fn causes(check: &Check) -> impl Iterator<Item = String> {
    let broken = (check.broken > 0).then(|| format!("Inputs that break a law: {}.", check.broken));
    let idle = (check.idle.iter()).map(|name| format!("{name} {IDLE}."));
    broken
        .into_iter()
        .chain(idle)
        .chain(check.errors.iter().cloned())
}

fn section<'a>(step: &'a str, report: &'a Check) -> Section<'a> {
    let oracles: Vec<_> = report
        .oracles
        .iter()
        .map(|it| &it.oracle)
        .enumerate()
        .collect();
    let mut sides = Vec::new();
    for ways in oracles.chunk_by(|(_, a), (_, b)| a.decoder == b.decoder) {
        sides.extend((ways.len() > 1).then(|| Side {
            name: &ways[0].1.decoder,
            oracles: ways.iter().map(|(place, _)| *place).collect(),
        }));
        sides.extend(ways.iter().map(|&(place, oracle)| Side {
            name: &oracle.name,
            oracles: vec![place],
        }));
    }
    let inputs: u64 = report.matrix.inputs_by_kind.values().sum();
    Section {
        step,
        report,
        conclusion: conclusion(report),
        notes: super::fuzzing::notes(report.fuzzing.as_ref()),
        left_out: inputs.saturating_sub(report.matrix.rows.len() as u64),
        sides,
    }
}
