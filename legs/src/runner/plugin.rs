//! The lines of JSON that our plug-ins for pytest and vitest write.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::bench::Bench;
use super::gist;
use super::report::{Event, Report};
use crate::support::process::Finished;
use crate::test::{Outcome, Target, Test};

#[derive(Deserialize)]
struct Line {
    /// Empty for what holds for all tests that have no line.
    test: String,
    #[serde(default)]
    project: String,
    event: Kind,
    #[serde(default)]
    error: String,
    seconds: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Began,
    Passed,
    Failed,
    Skipped,
    Missing,
    Unbuilt,
    Unstarted,
}

/// Runs `tool`, whose plug-in writes to `report`.
pub fn run(
    bench: &mut Bench,
    tool: &mut Command,
    report: &std::path::Path,
    limit: Duration,
) -> Result<Report> {
    let finished = bench.run(tool, limit)?;
    Ok(read(
        &finished,
        &fs::read_to_string(report).unwrap_or_default(),
    ))
}

fn read(finished: &Finished, lines: &str) -> Report {
    let (mut events, mut others) = (Vec::new(), None);
    for line in lines.lines().filter_map(|it| serde_json::from_str(it).ok()) {
        let Line {
            test,
            project,
            event,
            error,
            seconds,
        } = line;
        let outcome = match event {
            Kind::Began => None,
            Kind::Passed => Some(Outcome::Passed),
            Kind::Failed => Some(Outcome::Failed),
            Kind::Skipped => Some(Outcome::Skipped),
            Kind::Missing => Some(Outcome::Missing),
            Kind::Unbuilt => Some(Outcome::Unbuilt(gist(&error))),
            Kind::Unstarted => Some(Outcome::Unstarted(gist(&error))),
        };
        if test.is_empty() {
            others = others.or(outcome);
            continue;
        }
        let target = (!project.is_empty()).then_some(Target {
            kind: "project",
            name: project,
        });
        let event = outcome.map_or(Event::Began, |outcome| Event::Ended { outcome, seconds });
        events.push((
            Test {
                target,
                ..Test::named(test)
            },
            event,
        ));
    }
    Report::new(finished, events, others)
}
