//! The rungs that follow from the fuzzer's work.

use std::path::Path;
use std::thread;

use anyhow::Result;

use super::checker::Checker;
use crate::fuzz::engine::{Engine, INSTALL_NIGHTLY, Profile};
use crate::fuzz::summary::Summary;
use crate::fuzz::targets::Target;
use crate::ladder::{Rung, Status};
use crate::{process, workspace};

/// Starts the build of the fuzz targets, whose last steps leave cores idle, beside the earlier rungs.
///
/// The rung `fuzz` builds them again, which waits for this build and shows any error.
pub fn build_meanwhile(want_asan: bool, profile: Profile) {
    thread::spawn(move || {
        let mut cargo = workspace::cargo();
        let state = workspace::state_dir("fuzz")?;
        Engine::find(want_asan)?.prepare(&mut cargo, &state, profile, "");
        process::capture(&mut cargo, None)
    });
}

pub fn fuzz_rung(campaign: &Summary) -> Rung {
    let executions: u64 = campaign.targets.iter().map(|it| it.effort.executions).sum();
    let (targets, findings) = (campaign.targets.len(), campaign.findings().count());
    let mut detail = format!("{targets} targets, {executions} executions, {findings} findings");
    detail.extend(
        campaign
            .findings()
            .next()
            .map(|it| format!("; {}", it.reproduce)),
    );
    Rung::ran("fuzz", findings == 0, detail)
}

pub fn asan_rung(campaign: Option<&Summary>) -> Rung {
    match campaign {
        None => Rung::skip("asan", "the rung fuzz did not run"),
        Some(it) if it.sanitizer == "none" => {
            Rung::skip("asan", format!("no nightly toolchain; {INSTALL_NIGHTLY}"))
        }
        Some(it) => match it.findings().find(|it| it.cause.contains("Sanitizer")) {
            Some(finding) => Rung::ran("asan", false, &finding.cause),
            None => Rung::ran("asan", true, "the fuzz targets ran under AddressSanitizer"),
        },
    }
}

/// Puts what the fuzzer grew before all oracles, of which it can reach only those in Rust.
pub fn replay(
    checker: &mut Checker,
    campaign: Option<&Summary>,
    corpus: &Path,
) -> Result<Vec<Rung>> {
    let Some(campaign) = campaign else {
        return Ok(vec![Rung::skip("replay", "the rung fuzz did not run")]);
    };
    // The campaign itself has replayed the others.
    let targets = Target::chosen(&[])?;
    let is_checked = |name: &str| targets.iter().any(|it| it.is_checked && it.name == name);
    let checked = Vec::from_iter(campaign.targets.iter().filter(|it| is_checked(&it.target)));
    let mut parts = Vec::new();
    for summary in &checked {
        let (target, name) = (&summary.target, format!("replay/{}", summary.target));
        let folder = corpus.join(target);
        parts.push(match summary.corpus {
            0 => Rung::skip(&name, "the fuzzer added no input; raise --runs"),
            _ => checker.check(
                &name,
                [
                    "--target".as_ref(),
                    target.as_ref(),
                    workspace::relative(&folder),
                ],
            )?,
        });
    }
    let files: usize = checked.iter().map(|it| it.corpus).sum();
    let held = parts.iter().all(|it| it.status != Status::Fail);
    parts.retain(|it| it.status != Status::Pass);
    if files > 0 {
        parts.insert(
            0,
            Rung::ran(
                "replay",
                held,
                format!("{files} inputs that the fuzzer grew, against the oracles"),
            ),
        );
    }
    Ok(parts)
}
