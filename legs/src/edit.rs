//! Turns a leg's anchor into the text to write, with the defect or with a harmless change.

use std::path::{Path, PathBuf};

use similar::TextDiff;

use crate::nearest;
use crate::plan::Leg;
use crate::source::{self, Source};

const ABSENT: &str = "`find` does not occur";
const NAMED_LINES: usize = 10;

/// A defect that is ready to plant.
pub struct Edit {
    /// The file with the defect, relative to the root.
    pub(crate) file: PathBuf,
    /// The line of the anchor, from 1.
    pub(crate) line: usize,
    /// The edit as a unified diff.
    pub diff: String,
    /// The whole file with the defect.
    pub(crate) text: String,
    pub(crate) control: Control,
}

/// A harmless edit to the file of a defect. A test that fails under it would catch any edit.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Control {
    pub(crate) file: PathBuf,
    pub(crate) text: String,
    /// No other file's control can cancel it, as it could for a test that compares two files.
    pub(crate) is_unique: bool,
}

impl Edit {
    /// The edit of `leg`, or why its anchor is bad.
    pub fn new(leg: &Leg, source: &Source) -> Result<Self, String> {
        let (named, root) = (leg.file.display(), source.root.display());
        let path = source
            .root
            .join(&leg.file)
            .canonicalize()
            .map_err(|error| {
                format!("cannot open {named} in {root}: {error}; --root names another folder")
            })?;
        let file = path.strip_prefix(&source.root);
        let file = file.map_err(|_| format!("{named} is outside the root"))?;
        let clean = source.text(file);
        let clean = clean.ok_or(format!("{named} is not UTF-8 text, or git ignores it"))?;
        let (at, text) = replace_once(clean, &leg.find, &leg.replace).map_err(|problem| {
            let hint = (problem == ABSENT).then(|| nearest::text(&leg.find, clean));
            format!("{problem} in {named}{}", hint.unwrap_or_default())
        })?;
        let control = match &leg.control {
            None => Control::at_the_end(file, clean),
            Some(harmless) => Control {
                file: file.into(),
                text: replace_once(clean, &leg.find, harmless)
                    .map_err(|_| "`control` equals `find`")?
                    .1,
                is_unique: false,
            },
        };

        let name = file.display();
        let diff = TextDiff::from_lines(clean, &text)
            .unified_diff()
            .header(&format!("a/{name}"), &format!("b/{name}"))
            .to_string();
        Ok(Self {
            file: file.into(),
            line: line_of(clean, at),
            diff,
            text,
            control,
        })
    }
}

impl Control {
    /// Adds a comment, or a line end to a file of unknown syntax. No line changes its number.
    fn at_the_end(file: &Path, clean: &str) -> Self {
        let end = if clean.contains("\r\n") { "\r\n" } else { "\n" };
        let mark = source::digest(file.as_os_str().as_encoded_bytes());
        let comment = comment_marks(file)
            .map(|(open, close)| format!("{open} A harmless edit, {}.{close}{end}", &mark[..8]));
        Self {
            file: file.into(),
            is_unique: comment.is_some(),
            text: format!("{clean}{end}{}", comment.unwrap_or_default()),
        }
    }
}

fn comment_marks(file: &Path) -> Option<(&'static str, &'static str)> {
    Some(match file.extension()?.to_str()? {
        "rs" | "go" | "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "java"
        | "kt" | "scala" | "swift" | "cs" | "dart" | "zig" | "proto" => ("//", ""),
        "c" | "h" | "cc" | "cpp" | "hpp" | "css" => ("/*", " */"),
        "py" | "rb" | "pl" | "sh" | "ex" | "exs" | "toml" | "yaml" | "yml" => ("#", ""),
        "sql" | "lua" | "hs" => ("--", ""),
        _ => return None,
    })
}

fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// The offset of `find`, and `text` with it replaced.
fn replace_once(text: &str, find: &str, replace: &str) -> Result<(usize, String), String> {
    if find.is_empty() {
        return Err("`find` is empty, so it matches everywhere".into());
    }
    let crlf = !text.contains(find) && text.contains("\r\n");
    let [find, replace] =
        [find, replace].map(|it| it.replace('\n', if crlf { "\r\n" } else { "\n" }));
    let at = text.find(&find).ok_or(ABSENT)?;
    // Searching from both ends also sees occurrences that overlap.
    if text.rfind(&find) != Some(at) {
        let starts = std::iter::successors(Some(at), |&at| {
            let next = text.ceil_char_boundary(at + 1);
            Some(next + text[next..].find(&find)?)
        });
        let lines = starts
            .take(NAMED_LINES + 1)
            .map(|at| line_of(text, at).to_string());
        let mut lines = Vec::from_iter(lines);
        lines
            .iter_mut()
            .skip(NAMED_LINES)
            .for_each(|it| *it = "and more".into());
        return Err(format!(
            "`find` occurs several times, at lines {},",
            lines.join(", ")
        ));
    }
    if find == replace {
        return Err("the edit changes nothing".into());
    }
    Ok((at, text.replacen(&find, &replace, 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_occurrences_are_several() {
        let several = replace_once("éééx\néé", "éé", "b").unwrap_err();
        assert!(several.contains("lines 1, 1, 2,"), "{several}");
        assert_eq!(replace_once("xaa", "aa", "b"), Ok((1, "xb".into())));
    }

    #[test]
    fn an_anchor_of_several_lines_fits_a_crlf_file() {
        let edited = replace_once("a\r\nb\r\n", "a\nb", "b\na");
        assert_eq!(edited, Ok((0, "b\r\na\r\n".into())));
    }
}
