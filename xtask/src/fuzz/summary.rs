//! What a campaign did, per target.

use serde::{Deserialize, Serialize};

use super::libfuzzer::Finding;
use crate::machine::Provenance;
use crate::text;

pub const FORMAT: u32 = 1;

/// One campaign, or those of several shards added up.
#[derive(Debug, Deserialize, Serialize)]
pub struct Summary {
    pub format: u32,
    #[serde(flatten)]
    pub provenance: Provenance,
    pub sanitizer: String,
    /// False if a signal ended it before the last target.
    pub complete: bool,
    pub targets: Vec<TargetSummary>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct TargetSummary {
    pub target: String,
    /// libFuzzer's seed in each process.
    pub seeds: Vec<u32>,
    /// Added up over the processes.
    pub seconds: f64,
    pub executions: u64,
    /// Edges of the control-flow graph that the corpus reaches, the decoders' included.
    pub edges: u64,
    /// Inputs in the corpus.
    pub corpus: usize,
    pub findings: Vec<Finding>,
}

impl TargetSummary {
    /// Executions per second of one process.
    fn speed(&self) -> u64 {
        (self.executions as f64 / self.seconds) as u64
    }

    pub fn line(&self) -> String {
        let Self {
            target,
            executions,
            edges,
            corpus,
            ..
        } = self;
        let (speed, findings) = (self.speed(), self.findings.len());
        format!(
            "{target:10} {executions} executions, {speed}/s, {edges} edges, {corpus} inputs, {findings} findings"
        )
    }
}

impl Summary {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.targets.iter().flat_map(|it| &it.findings)
    }

    pub fn terminal(&self) -> String {
        let failure = |it: &Finding| {
            format!(
                "FAIL {}\n  reproduce with: {}",
                text::line(&it.cause),
                text::line(&it.reproduce)
            )
        };
        let lines = self.targets.iter().map(TargetSummary::line);
        Vec::from_iter(lines.chain(self.findings().map(failure))).join("\n")
    }

    pub fn markdown(&self) -> String {
        let head = [
            "target",
            "process seconds",
            "executions",
            "per second",
            "edges",
            "corpus",
            "findings",
        ];
        let rows = self.targets.iter().map(|it| {
            [
                it.target.clone(),
                format!("{:.0}", it.seconds),
                it.executions.to_string(),
                it.speed().to_string(),
                it.edges.to_string(),
                it.corpus.to_string(),
                it.findings.len().to_string(),
            ]
        });
        let mut page = format!(
            "## Fuzz campaign\n\n{}- Sanitizer: {}\n\n{}",
            self.provenance.markdown(),
            text::markdown(&self.sanitizer),
            text::markdown_table(head, rows)
        );
        if self.findings().next().is_some() {
            let rows = self
                .findings()
                .map(|it| [it.cause.clone(), it.reproduce.clone()]);
            page += &format!(
                "\n{}",
                text::markdown_table(["finding", "reproduce with"], rows)
            );
        }
        if !self.complete {
            page += "\nThe campaign did not finish.\n";
        }
        page
    }
}
