//! How long the fuzzer took to find each defect.

use serde::Serialize;

use crate::machine::Provenance;
use crate::text;

#[derive(Serialize)]
pub struct Report {
    pub format: u32,
    #[serde(flatten)]
    pub provenance: Provenance,
    pub sanitizer: &'static str,
    pub targets: Vec<String>,
    pub seed: u32,
    pub limit_seconds: u32,
    pub legs: Vec<Hunt>,
    /// The legs that this machine cannot run.
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct Hunt {
    pub id: String,
    pub defect: String,
    pub found: Option<Found>,
}

#[derive(Clone, Serialize)]
pub struct Found {
    pub target: String,
    pub seconds: f64,
    /// Of all the targets together, until they were stopped.
    pub cpu_seconds: Option<f64>,
    pub executions: Option<u64>,
    pub cause: String,
    pub artifact_bytes: u64,
}

#[derive(Serialize)]
pub struct Skipped {
    pub id: String,
    pub reason: String,
}

impl Hunt {
    pub fn row(&self, limit: u32) -> [String; 5] {
        let (id, none) = (self.id.clone(), String::new);
        let Some(found) = &self.found else {
            return [
                id,
                format!("not found in {limit} s"),
                none(),
                none(),
                none(),
            ];
        };
        [
            id,
            format!("{:.1} s", found.seconds),
            found
                .cpu_seconds
                .map_or_else(none, |it| format!("{it:.1} s")),
            found.executions.map_or_else(none, |it| it.to_string()),
            found.target.clone(),
        ]
    }
}

impl Report {
    pub fn markdown(&self) -> String {
        let Self {
            sanitizer,
            seed,
            limit_seconds,
            ..
        } = self;
        let found = self.legs.iter().filter(|it| it.found.is_some()).count();
        let head = ["leg", "found after", "CPU time", "executions", "by target"];
        let mut page = format!(
            "## Time for the fuzzer to find a planted defect\n\n{}- Sanitizer: {sanitizer}\n\n\
             Found: {found} of {}. For each defect the targets ({}) start side by side from the dictionary, \
             with seed {seed} and no corpus, and share the cores for at most {limit_seconds} s. The time is \
             that to the first failure, in one trial, and the CPU time is that of all targets together. The \
             same input passes without the defect.\n\n{}",
            self.provenance.markdown(),
            self.legs.len(),
            self.targets.join(", "),
            text::markdown_table(head, self.legs.iter().map(|it| it.row(*limit_seconds))),
        );
        for Skipped { id, reason } in &self.skipped {
            page += &format!("\nSKIP {}\n", text::markdown(&format!("{id}: {reason}")));
        }
        page
    }
}
