//! The output folder, which is valid after every leg.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::plan::Leg;
use crate::render;
use crate::results::{LegResult, Results};
use crate::support::{files, text};

pub const RESULTS_FILE: &str = "results.json";

/// Results on their way to disk.
pub struct Output {
    pub folder: PathBuf,
    pub results: Results,
    _lock: File,
}

impl Output {
    /// Claims `folder`, and replaces any earlier results in it with `results`.
    pub fn create(folder: &Path, results: Results) -> Result<Self> {
        if !folder.exists() {
            // One shard's output must not become part of the next shard's source.
            files::write(&folder.join(".gitignore"), "*\n")?;
        }
        let lock = files::try_lock(&folder.join(".lock"))?
            .with_context(|| format!("another run is writing to {}", folder.display()))?;
        let output = Self {
            folder: folder.into(),
            results,
            _lock: lock,
        };
        output.save()?;
        Ok(output)
    }

    /// Writes down what the run is about to do.
    pub fn record_plan(&self, legs: &[Leg]) -> Result<()> {
        files::write_json(&self.folder.join("plan.json"), &legs)
    }

    /// Returns this leg, and any earlier one whose verdict it changes.
    pub fn record(&mut self, result: LegResult, log: &str) -> Result<Vec<&LegResult>> {
        files::write(&self.leg_file(&result.id, "diff"), &result.diff)?;
        files::write(&self.leg_file(&result.id, "log"), log)?;
        let mut judged = vec![result.id.clone()];
        judged.extend(self.results.add([result]));
        self.save()?;
        let legs = Vec::from_iter(
            self.results
                .legs
                .iter()
                .filter(|it| judged.contains(&it.id)),
        );
        for LegResult {
            id,
            verdict,
            detail,
            ..
        } in &legs
        {
            let mut log = File::options()
                .append(true)
                .open(self.leg_file(id, "log"))?;
            writeln!(log, "# {id}: {verdict}: {detail}")?;
        }
        Ok(legs)
    }

    pub fn complete(&mut self) -> Result<()> {
        self.results.complete = true;
        self.save()
    }

    fn save(&self) -> Result<()> {
        files::write_json(&self.folder.join(RESULTS_FILE), &self.results)?;
        files::write(
            &self.folder.join("junit.xml"),
            render::junit(&self.results)?,
        )?;
        files::write(
            &self.folder.join("summary.md"),
            render::markdown(&self.results),
        )
    }

    fn leg_file(&self, id: &str, extension: &str) -> PathBuf {
        self.folder
            .join(format!("legs/{}.{extension}", text::file_name(id)))
    }
}
