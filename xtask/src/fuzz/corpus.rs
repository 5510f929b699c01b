//! The corpus that persists between campaigns: a folder of inputs per target.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::libfuzzer::{self, Fuzzer};
use super::summary::{FORMAT, Summary, TargetSummary};
use super::targets::Target;
use crate::{process, workspace};

/// Travels with a shard's corpus, so that a merge can add up the campaign.
const LAST_CAMPAIGN: &str = "last-campaign.json";

pub struct Corpus {
    pub folder: PathBuf,
    lock: File,
}

impl Corpus {
    /// Opens `folder`, by default one under the target folder. Campaigns can share it.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let folder = match folder {
            Some(folder) => workspace::create_dir(folder)?,
            None => workspace::create_dir(&workspace::state_dir("fuzz")?.join("corpus"))?,
        };
        let lock = File::create(folder.join(".lock"))?;
        lock.lock_shared()?;
        Ok(Self { folder, lock })
    }

    /// The folder of one target's inputs.
    pub fn of(&self, target: &str) -> Result<PathBuf> {
        workspace::create_dir(&self.folder.join(target))
    }

    pub fn record(&self, campaign: &Summary) -> Result<()> {
        workspace::write_json(&self.folder.join(LAST_CAMPAIGN), campaign)
    }

    /// Takes in the inputs of `shards`, then keeps a small set that reaches all that they reached.
    ///
    /// libFuzzer chooses the set. `cargo fuzz cmin` only wraps that, in one more install and build.
    pub fn merge(&self, fuzzer: &Fuzzer, shards: &[Shard]) -> Result<TargetSummary> {
        let busy = || format!("another run is using {}", self.folder.display());
        self.lock.try_lock().with_context(busy)?;
        let target = &fuzzer.target.name;
        let own = self.of(target)?;
        let kept = tempfile::tempdir_in(&self.folder)?;
        let mut merge = fuzzer.command();
        merge.arg("-merge=1").args([kept.path(), &own]);
        merge.args(
            shards
                .iter()
                .map(|it| it.folder.join(target))
                .filter(|it| it.is_dir()),
        );
        let run = process::capture(&mut merge, None)?;
        let mut summary = TargetSummary {
            target: target.clone(),
            edges: libfuzzer::figure(&run.stderr, " new features added;").unwrap_or(0),
            findings: fuzzer.findings(&run)?,
            ..TargetSummary::default()
        };
        // An input that fails may hide coverage, so nothing is dropped until it is fixed.
        let may_drop = summary.findings.is_empty() && run.succeeded();

        // Adding comes before dropping, so that a merge that is killed loses nothing.
        let mut needed = Vec::new();
        for input in workspace::list(kept.path())? {
            let path = own.join(input.strip_prefix(kept.path())?);
            fs::rename(&input, &path)?;
            needed.push(path);
        }
        for input in workspace::list(&own)? {
            if may_drop && input.is_file() && needed.binary_search(&input).is_err() {
                fs::remove_file(input)?;
            }
        }
        summary.corpus = workspace::list(&own)?.len();

        let campaigns = shards.iter().filter_map(|shard| shard.campaign.as_ref());
        for part in campaigns
            .flat_map(|it| &it.targets)
            .filter(|it| it.target == *target)
        {
            summary.add(part);
        }
        Ok(summary)
    }
}

/// Another corpus, with the campaign that last grew it.
pub struct Shard {
    pub folder: PathBuf,
    pub campaign: Option<Summary>,
}

impl Shard {
    pub fn load(folder: &Path, targets: &[Target]) -> Result<Self> {
        let (name, record) = (folder.display(), folder.join(LAST_CAMPAIGN));
        let is_corpus = targets.iter().any(|it| folder.join(&it.name).is_dir());
        ensure!(
            is_corpus,
            "{name} is not a corpus: it has no folder named after a fuzz target"
        );
        let mut campaign = None;
        if record.exists() {
            let summary: Summary = serde_json::from_str(&workspace::read_text(&record)?)
                .with_context(|| format!("cannot read {}", record.display()))?;
            let format = summary.format;
            ensure!(
                format == FORMAT,
                "{name} has format {format}; this version reads {FORMAT}"
            );
            campaign = Some(summary);
        }
        Ok(Self {
            folder: folder.canonicalize()?,
            campaign,
        })
    }
}
