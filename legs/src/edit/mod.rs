//! Turns a leg into the files to write, with the defect or with a harmless change.

mod anchor;
mod control;
pub(crate) mod patch;

use std::path::{Path, PathBuf};

use similar::{DiffTag, TextDiff};

pub(crate) use self::control::Control;
use crate::mirror::Planted;
use crate::plan::Leg;
use crate::source::{Entry, Source};

/// A defect that is ready to plant.
pub struct Edit {
    /// The first file with the defect, relative to the root.
    pub(crate) file: PathBuf,
    /// The line of the defect there, from 1.
    pub(crate) line: usize,
    /// The edit as a unified diff.
    pub diff: String,
    pub(crate) planted: Planted,
    pub(crate) control: Control,
}

/// An edit that can be made. It lacks the diff and the usual control, which cost far more to make.
pub(crate) struct Draft {
    pub(crate) planted: Planted,
    /// The file and the line of the first anchor.
    first: Option<(PathBuf, usize)>,
    /// That file with the leg's own `control`.
    harmless: Option<String>,
}

impl Draft {
    /// That of `leg`, or why its edit cannot be made.
    pub(crate) fn new(leg: &Leg, source: &Source) -> Result<Self, String> {
        let mut draft = match (&leg.reverted, leg.patch_file()) {
            (Some(reverted), _) => Self::of(reverted.planted.clone()?),
            (None, Some(patch)) => {
                let why = |error| format!("cannot apply {}: {error:#}", patch.display());
                Self::of(patch::apply(&patch, source).map_err(why)?)
            }
            (None, None) => Self::of_anchors(leg, source)?,
        };
        (draft.planted).retain(|file, entry| entry.as_ref() != source.entries.get(file));
        if draft.planted.is_empty() {
            return Err("the edit changes nothing".into());
        }
        if let (Some((file, _)), Some(find), Some(harmless)) =
            (&draft.first, &leg.find, &leg.control)
        {
            let text = anchor::replace(source.text(file).unwrap_or_default(), find, harmless, "");
            draft.harmless = Some(text.map_err(|_| "`control` equals `find`")?.1);
        }
        Ok(draft)
    }

    fn of(planted: Planted) -> Self {
        Self {
            planted,
            first: None,
            harmless: None,
        }
    }

    /// Each anchor is looked for in the text that the earlier edits have left.
    fn of_anchors(leg: &Leg, source: &Source) -> Result<Self, String> {
        let (mut planted, mut first) = (Planted::new(), None);
        for (named, find, replace) in leg.anchors() {
            let file = resolve(named, source)?;
            let edited = planted.get(&file).and_then(Option::as_ref);
            let entry = edited.or(source.entries.get(&file));
            let named = named.display().to_string();
            let (entry, text) = (entry.and_then(|it| Some((it, it.text()?))))
                .ok_or(format!("{named} is not UTF-8 text, or git ignores it"))?;
            let (line, text) = anchor::replace(text, find, replace, &named)?;
            planted.insert(file.clone(), Some(entry.with(text)));
            first.get_or_insert((file, line));
        }
        Ok(Self {
            first,
            ..Self::of(planted)
        })
    }
}

impl Edit {
    /// The edit of `leg`, or why it cannot be made.
    pub fn new(leg: &Leg, source: &Source) -> Result<Self, String> {
        let Draft {
            planted,
            first,
            harmless,
        } = Draft::new(leg, source)?;
        let diffs = planted.iter();
        let diffs = diffs.map(|(file, it)| diff(file, source.entries.get(file), it.as_ref()));
        let (lines, diffs): (Vec<_>, Vec<_>) = diffs.unzip();
        let (file, line) = first
            .or_else(|| planted.keys().cloned().zip(lines).next())
            .expect("a draft changes a file");
        let mut control = Control::of(&planted, source);
        if let Some(text) = harmless {
            let entry = source.entries[&file].with(text);
            control.planted.insert(file.clone(), Some(entry));
            control.is_unique = false;
        }
        Ok(Self {
            file,
            line,
            diff: diffs.concat(),
            planted,
            control,
        })
    }
}

/// Where `file` really is, relative to the root.
pub(crate) fn resolve(file: &Path, source: &Source) -> Result<PathBuf, String> {
    let (named, root) = (file.display(), source.root.display());
    let path = source.root.join(file).canonicalize().map_err(|error| {
        format!("cannot open {named} in {root}: {error}; --root names another folder")
    })?;
    let inside = path.strip_prefix(&source.root).map(PathBuf::from);
    inside.map_err(|_| format!("{named} is outside the root"))
}

/// The first line that differs, and the unified diff.
fn diff(file: &Path, clean: Option<&Entry>, edited: Option<&Entry>) -> (usize, String) {
    let name = |side, entry: Option<_>| {
        entry.map_or("/dev/null".into(), |_| format!("{side}/{}", file.display()))
    };
    let (from, to) = (name("a", clean), name("b", edited));
    let [Some(clean), Some(edited)] = [clean, edited].map(|it| it.map_or(Some(""), Entry::text))
    else {
        return (1, format!("Binary files {from} and {to} differ\n"));
    };
    let diff = TextDiff::from_lines(clean, edited);
    let first = diff.ops().iter().find(|it| it.tag() != DiffTag::Equal);
    let line = first.map_or(0, |it| it.old_range().start) + 1;
    (line, diff.unified_diff().header(&from, &to).to_string())
}
