//! The output folder, which is valid after every leg.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::plan::Leg;
use super::render;
use super::results::{LegResult, Results};
use super::verdict::{self, Evidence};
use crate::{text, workspace};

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
            workspace::write(&folder.join(".gitignore"), "*\n")?;
        }
        let lock = workspace::try_lock(&folder.join(".lock"))?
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
        workspace::write_json(&self.folder.join("plan.json"), &legs)
    }

    pub fn record(&mut self, result: LegResult, log: &str) -> Result<()> {
        workspace::write(&self.leg_file(&result.id, "diff"), &result.diff)?;
        let LegResult {
            id,
            verdict,
            detail,
            ..
        } = &result;
        let log = format!("{log}# {id}: {verdict}: {detail}\n");
        workspace::write(&self.leg_file(id, "log"), log)?;
        self.results.add([result]);
        self.save()
    }

    /// Replaces a verdict that later evidence contradicts.
    pub fn overturn(&mut self, id: &str, evidence: &Evidence, log: &str) -> Result<()> {
        let (verdict, detail) = verdict::judge(evidence);
        let path = self.leg_file(id, "log");
        let earlier = workspace::read_text(&path)?;
        workspace::write(
            &path,
            format!("{earlier}\n{log}# {id}: {verdict}: {detail}\n"),
        )?;
        if let Some(leg) = self.results.legs.iter_mut().find(|leg| leg.id == id) {
            (leg.verdict, leg.detail) = (verdict, detail);
        }
        self.save()
    }

    pub fn complete(&mut self) -> Result<()> {
        self.results.complete = true;
        self.save()
    }

    fn save(&self) -> Result<()> {
        workspace::write_json(&self.folder.join(RESULTS_FILE), &self.results)?;
        workspace::write(
            &self.folder.join("junit.xml"),
            render::junit(&self.results)?,
        )?;
        workspace::write(
            &self.folder.join("summary.md"),
            render::markdown(&self.results),
        )
    }

    fn leg_file(&self, id: &str, extension: &str) -> PathBuf {
        self.folder
            .join(format!("legs/{}.{extension}", text::file_name(id)))
    }
}
