//! A report as JUnit XML: a test case for the run, for each oracle and for each finding.

use std::time::Duration;

use jsontally_report::check::{Check, Status};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::check_text as text;
use crate::output::printable;

pub fn of(check: &Check, conclusion: &str) -> Report {
    let ending = match check.status {
        Status::Pass => TestCaseStatus::success(),
        Status::Fail => failure(),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let notes = (check.errors.iter().cloned()).chain(check.waivers.iter().map(text::use_of));
    let mut cases = vec![case("run", "laws", ending, conclusion, notes)];
    cases.extend(check.oracles.iter().map(|it| {
        let name = &it.oracle.name;
        let (status, message) = match it.broken {
            0 if check.idle.contains(name) => (failure(), text::IDLE.to_owned()),
            0 => (TestCaseStatus::success(), String::new()),
            1 => (failure(), "1 input breaks a law".to_owned()),
            inputs => (failure(), format!("{inputs} inputs break a law")),
        };
        case("oracle", name, status, &message, [])
    }));
    cases.extend((check.skipped.iter()).map(|it| {
        case(
            "skipped",
            &it.name,
            TestCaseStatus::skipped(),
            &it.reason,
            [],
        )
    }));
    cases.extend(check.findings.iter().map(|it| {
        let lines = [
            format!("input: {}", it.excerpt),
            format!("replay: {}", it.command),
        ];
        case("finding", &it.name, failure(), &it.detail, lines)
    }));
    let mut suite = TestSuite::new("jsontally");
    suite.add_test_cases(cases);
    let mut report = Report::new("jsontally");
    report
        .set_time(Duration::from_secs_f64(check.seconds))
        .add_test_suite(suite);
    report.timestamp = check.date.parse().ok();
    report
}

fn failure() -> TestCaseStatus {
    TestCaseStatus::non_success(NonSuccessKind::Failure)
}

fn case(
    class: &str,
    name: &str,
    mut status: TestCaseStatus,
    message: &str,
    lines: impl IntoIterator<Item = String>,
) -> TestCase {
    let lines = Vec::from_iter(lines.into_iter().map(|it| printable(&it)));
    status.set_message(printable(message));
    let mut case = TestCase::new(name, status);
    case.set_classname(format!("jsontally.{class}"));
    if !lines.is_empty() {
        case.set_system_out(lines.join("\n"));
    }
    case
}
