//! Results for a terminal, a pull request and a CI system.

use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::results::{LegResult, Results};
use crate::support::text;
use crate::verdict::Verdict;

const NAMED_FILES: usize = 20;

/// A line per leg, the reason under each that was not caught, and the totals.
pub fn terminal(results: &Results) -> String {
    let width = results
        .legs
        .iter()
        .map(|leg| leg.id.len())
        .max()
        .unwrap_or(0);
    let mut lines = Vec::from_iter(files(results).map(|it| text::line(&it)));
    for leg in &results.legs {
        let (verdict, id) = (leg.verdict.to_string(), text::line(&leg.id));
        lines.push(format!(
            "{verdict:15} {id:width$}  {}",
            text::line(&leg.defect)
        ));
        let is_plain = leg.verdict == Verdict::Caught
            && !leg.found
            && leg.tests.iter().all(|it| it.remark.is_none());
        let reason = (!is_plain).then(|| leg.detail.clone());
        let notes = reason.into_iter().chain(red_tests(leg));
        lines.extend(notes.map(|note| format!("{:18}{}", "", text::line(&note))));
    }
    lines.push(results.summary());
    lines.join("\n")
}

/// A table for a pull request, with the legs that need attention first.
pub fn markdown(results: &Results) -> String {
    let mut legs: Vec<_> = results.legs.iter().collect();
    legs.sort_by_key(|leg| !leg.is_fault());
    let rows = legs.into_iter().map(|leg| {
        let verdict = leg.verdict.to_string();
        [
            leg.id.clone(),
            leg.suite.clone(),
            verdict,
            leg.defect.clone(),
            reason(leg),
        ]
    });
    let table = text::markdown_table(["leg", "suite", "verdict", "defect", "why"], rows);
    let left_out = match results.left_out.len() {
        0 => String::new(),
        count => format!(" Left out as unchanged: {count}."),
    };
    let (summary, provenance) = (results.summary(), results.provenance.markdown());
    let files = String::from_iter(files(results).map(|it| format!("{}\n\n", text::markdown(&it))));
    let table = if results.legs.is_empty() { "" } else { &table };
    format!("## Legs\n\n{summary}.{left_out}\n\n{files}{table}\n{provenance}")
}

/// What became of the files of a reverted change.
fn files(results: &Results) -> impl Iterator<Item = String> {
    let lists = results
        .change
        .iter()
        .flat_map(|it| [("taken out", &it.taken_out), ("kept", &it.kept)]);
    lists.filter(|it| !it.1.is_empty()).map(|(what, files)| {
        let (named, more) = files.split_at(files.len().min(NAMED_FILES));
        let more = (!more.is_empty()).then(|| format!(", and {} more", more.len()));
        format!("{what}: {}{}", named.join(", "), more.unwrap_or_default())
    })
}

/// JUnit XML with a test suite per suite and a test case per leg.
pub fn junit(results: &Results) -> Result<String> {
    let mut report = Report::new("legs");
    for legs in results.legs.chunk_by(|a, b| a.suite == b.suite) {
        let mut suite = TestSuite::new(&legs[0].suite);
        suite.add_test_cases(legs.iter().map(test_case));
        report.add_test_suite(suite);
    }
    if !results.complete {
        // A dashboard must not show the first half of a run as a pass.
        let status = TestCaseStatus::non_success(NonSuccessKind::Error);
        let mut suite = TestSuite::new("run");
        suite.add_test_case(TestCase::new("the run finished", status));
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

/// A GitHub annotation at the anchor of each leg that needs attention.
pub fn annotations(results: &Results) -> impl Iterator<Item = String> {
    results.legs.iter().filter(|leg| leg.is_fault()).map(|leg| {
        let title = format!("leg {}: {}", leg.id, leg.verdict);
        let message = format!("{}\n{}", leg.defect, reason(leg));
        text::annotation(&leg.file, leg.line.unwrap_or(1), &title, &message)
    })
}

fn test_case(leg: &LegResult) -> TestCase {
    let mut status = match leg.verdict {
        Verdict::Caught => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::Survived => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status
        .set_type(leg.verdict.to_string())
        .set_message(reason(leg))
        .set_description(format!("{}\n\n{}", leg.defect, leg.diff));
    let mut case = TestCase::new(&leg.id, status);
    case.set_classname(&leg.suite)
        .set_time(Duration::try_from_secs_f64(leg.seconds).unwrap_or_default());
    case
}

fn reason(leg: &LegResult) -> String {
    red_tests(leg).map_or(leg.detail.clone(), |red| format!("{}; {red}", leg.detail))
}

fn red_tests(leg: &LegResult) -> Option<String> {
    Some(match leg.red.as_deref()? {
        [] => "no test of the package goes red".into(),
        red => format!("red: {}", red.join(", ")),
    })
}
