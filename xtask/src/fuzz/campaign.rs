//! Fuzzes one target in several processes that share a corpus.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::corpus::Corpus;
use super::libfuzzer::{self, Fuzzer};
use super::summary::TargetSummary;
use crate::shard::Shard;
use crate::{parallel, workspace};

/// libFuzzer's seed for each job of a shard. No two are alike, whatever `base` all shards share.
pub fn seeds(base: u64, shard: Shard, jobs: u16) -> Vec<u32> {
    let hash = Sha256::digest(base.to_le_bytes());
    let first = u64::from(u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]]));
    let place = |job| u64::from(shard.number - 1) << 16 | u64::from(job);
    // libFuzzer takes 0 to mean a seed of its own choice.
    let seed = |job| ((first + place(job)) % u64::from(u32::MAX)) as u32 + 1;
    (0..jobs).map(seed).collect()
}

/// Runs a process per seed, and leaves the log of each in `logs`.
pub fn fuzz(
    fuzzer: &Fuzzer,
    corpus: &Corpus,
    seeds: &[u32],
    seconds: u32,
    logs: &Path,
) -> Result<TargetSummary> {
    let target = &fuzzer.target;
    let inputs = corpus.of(target)?;
    let runs = parallel::map(seeds, |&seed| {
        let mut command = fuzzer.fuzz(&inputs, seed);
        // libFuzzer writes to its first folder only.
        command.arg(workspace::root().join("corpus/cases"));
        Fuzzer::run_for(command, Duration::from_secs(seconds.into()))
    })?;

    let mut summary = TargetSummary {
        target: target.clone(),
        seeds: seeds.into(),
        corpus: workspace::list(&inputs)?.len(),
        ..TargetSummary::default()
    };
    for (job, run) in (1..).zip(&runs) {
        workspace::write(&logs.join(format!("{target}-{job}.log")), &run.stderr)?;
        summary.findings.extend(fuzzer.findings(run)?);
        let executions = libfuzzer::executions(&run.stderr).filter(|&it| it > 0);
        summary.executions += executions
            .or((!run.succeeded()).then_some(0))
            .with_context(|| format!("the fuzzer for {target} ran no input"))?;
        summary.edges = summary
            .edges
            .max(libfuzzer::status(&run.stderr, "cov").unwrap_or(0));
        summary.seconds += run.elapsed.as_secs_f64();
    }
    summary.findings.sort();
    summary.findings.dedup_by(|a, b| a.artifact == b.artifact);
    Ok(summary)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_two_jobs_shards_or_runs_share_a_seed() {
        let mut all = BTreeSet::new();
        for (base, number) in (0..5).flat_map(|base| (1..=8).map(move |it| (base, it))) {
            all.extend(seeds(base, Shard { number, count: 8 }, 4));
        }
        assert_eq!(all.len(), 5 * 8 * 4);
    }
}
