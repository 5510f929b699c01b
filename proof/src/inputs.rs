//! The inputs on which real code is tested.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use jsontally_oracles::inputs::generate;
use jsontally_oracles::shapes::Shape;
use jsontally_oracles::{Finding, Target};
use jsontally_scanner::Limits;
use jsontally_theorems::Example;

/// Enough to hold every kind of generated input.
const GENERATED: usize = 1000;
const GENERATED_FOR_CROSS: usize = 20_000;

/// What the decoders are given.
pub struct Inputs {
    /// No two are the same, and the shortest come first.
    pub all: Vec<Arc<[u8]>>,
    /// Where they come from, in words.
    pub sources: String,
}

pub struct Others {
    project: Vec<Vec<u8>>,
    fuzzed: Vec<Vec<u8>>,
}

impl Inputs {
    pub fn new(cover: Vec<Example>, Others { project, fuzzed }: Others) -> Self {
        let mut all = BTreeSet::new();
        let mut add = |inputs: Vec<Vec<u8>>| {
            let before = all.len();
            all.extend(inputs.into_iter().map(|input| (input.len(), input)));
            all.len() - before
        };
        let sources = format!(
            "{} covering inputs, {} generated or from corpus/, and {} from a fuzz corpus",
            add(cover.into_iter().map(|it| it.input).collect()),
            add(project),
            add(fuzzed),
        );
        let all = all.into_iter().map(|(_, input)| input.into()).collect();
        Self { all, sources }
    }
}

/// The inputs besides the cover, which holds no word such as `undefined` that only a decoder knows.
pub fn others(project_corpus: &Path, fuzz_corpus: Option<&Path>) -> Result<Others> {
    let mut project = files_in(&project_corpus.join("cases"))?;
    for file in files_in(&project_corpus.join("findings"))? {
        let finding = Finding::read(project_corpus, &file)?.context("a file is no finding")?;
        project.push(finding.case().input.to_vec());
    }
    project.extend(generate::seeded(0).take(GENERATED));
    let mut fuzzed = Vec::new();
    for target in Target::ALL {
        let folder = fuzz_corpus.map(|it| it.join(target.name()));
        if let Some(folder) = folder.filter(|it| it.is_dir()) {
            let files = files_in(&folder)?;
            fuzzed.extend(files.iter().flat_map(|file| target.inputs(file)));
        }
    }
    Ok(Others { project, fuzzed })
}

fn files_in(folder: &Path) -> Result<Vec<Vec<u8>>> {
    let read = |entries: fs::ReadDir| entries.map(|entry| fs::read(entry?.path())).collect();
    (fs::read_dir(folder).and_then(read))
        .with_context(|| format!("cannot read the files in {}", folder.display()))
}

/// A line for each example: the offset of its transition, a space and its bytes in hex.
pub fn write_cover(cover: &[Example], path: &Path) -> Result<()> {
    let line = |Example { input, at }: &Example| format!("{at} {}\n", hex::encode(input));
    write(path, String::from_iter(cover.iter().map(line)))
}

/// Seeded inputs as lines of hex in `generated.hex`, and the hostile shapes in `shapes/`.
pub fn write_for_cross(folder: &Path) -> Result<()> {
    let inputs = generate::seeded(0).take(GENERATED_FOR_CROSS);
    let lines = inputs.map(|input| hex::encode(input) + "\n");
    write(&folder.join("generated.hex"), String::from_iter(lines))?;

    let shapes = folder.join("shapes");
    fs::create_dir_all(&shapes)?;
    for shape in Shape::ALL {
        write(&shapes.join(shape.name()), shape.filling(1 << 20))?;
        if let Some(admitted) = shape.at(Limits::DEFAULT) {
            let name = format!("{}, just within the limits", shape.name());
            write(&shapes.join(name), admitted)?;
        }
    }
    Ok(())
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}
