//! One binary's share of all that `cargo test` printed, for a project with a `runner` of its own.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use cargo_metadata::{Artifact, Message};

use crate::support::process::Finished;

/// The test binaries among cargo's messages.
pub fn binaries(output: &str) -> impl Iterator<Item = Artifact> {
    Message::parse_stream(output.as_bytes()).filter_map(|it| match it {
        Ok(Message::CompilerArtifact(it)) if it.profile.test && it.executable.is_some() => Some(it),
        _ => None,
    })
}

/// `cargo` without its messages in JSON.
pub fn as_text(cargo: Finished) -> Finished {
    let lines = cargo.stdout.split_inclusive('\n');
    let stdout = lines
        .filter(|it| !it.starts_with(r#"{"reason":"#))
        .collect();
    Finished { stdout, ..cargo }
}

/// The run of each binary that `is_wanted`. Cargo's two streams must be merged.
pub fn runs(cargo: &Finished, is_wanted: impl Fn(&Artifact) -> bool) -> Vec<Finished> {
    let binaries = Vec::from_iter(binaries(&cargo.stdout));
    let mut sections = Vec::<(&Artifact, String)>::new();
    for line in cargo.stdout.split_inclusive('\n') {
        let is_named = |it: &&Artifact| {
            let name = it.executable.as_ref().and_then(|it| it.file_name());
            line.contains("     Running ") && name.is_some_and(|it| line.contains(it))
        };
        match (binaries.iter().find(is_named), sections.last_mut()) {
            (Some(binary), _) => sections.push((binary, String::new())),
            (None, Some((_, text))) => *text += line,
            (None, None) => {}
        }
    }
    let count = sections.len();
    let wanted = (sections.into_iter().enumerate()).filter(|(_, (binary, _))| is_wanted(binary));
    let run = |(index, (_, text)): (usize, (_, String))| {
        // Cargo sums up the failures after the last binary.
        let text = text.split(" failed:\n    `").next().unwrap_or_default();
        let failure = text.rsplit_once("error: test failed, to rerun pass");
        let status = match failure.filter(|_| !cargo.succeeded()) {
            Some((_, cause)) => Some(ExitStatus::from_raw(signal(cause).unwrap_or(101 << 8))),
            None if index + 1 == count && cargo.limit.is_some() => None,
            None => Some(ExitStatus::default()),
        };
        Finished {
            status,
            limit: cargo.limit.filter(|_| status.is_none()),
            stdout: text.into(),
            stderr: String::new(),
            elapsed: cargo.elapsed,
        }
    };
    wanted.map(run).collect()
}

fn signal(cause: &str) -> Option<i32> {
    cause
        .split_once("(signal: ")?
        .1
        .split_once(',')?
        .0
        .parse()
        .ok()
}
