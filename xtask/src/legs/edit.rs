//! Turns a leg's anchor into the exact files to write.

use std::path::{Component, Path, PathBuf};

use similar::TextDiff;

use super::plan::Leg;
use super::source::{self, Source};

/// Ends the name of the clean copy that `include_str!` reads while a defect is planted.
const CLEAN_SUFFIX: &str = ".without-defect";

/// A defect that is ready to plant.
pub struct Edit {
    /// The file with the defect, relative to the root.
    pub file: PathBuf,
    /// The line of the anchor, from 1.
    pub line: usize,
    pub diff: String,
    /// Every file to write, with its new text.
    pub writes: Vec<(PathBuf, String)>,
}

impl Edit {
    /// The edit of `leg`, or why its anchor is bad.
    pub fn new(leg: &Leg, source: &Source) -> Result<Self, String> {
        let named = leg.file.display();
        let path = source.root.join(&leg.file).canonicalize();
        let path = path.map_err(|error| format!("cannot open {named}: {error}"))?;
        let file = path.strip_prefix(&source.root);
        let file = file.map_err(|_| format!("{named} is outside the root"))?;
        let clean = source.text(file);
        let clean = clean.ok_or(format!("{named} is not UTF-8 text, or git ignores it"))?;
        let (at, planted) = replace_once(clean, &leg.find, &leg.replace)
            .map_err(|problem| format!("{problem} in {named}"))?;

        let name = file.display();
        let diff = TextDiff::from_lines(clean, &planted)
            .unified_diff()
            .header(&format!("a/{name}"), &format!("b/{name}"))
            .to_string();
        Ok(Self {
            file: file.into(),
            line: clean[..at].matches('\n').count() + 1,
            diff,
            writes: writes(source, file, clean, planted),
        })
    }
}

/// The offset of `find`, and `text` with it replaced.
fn replace_once(text: &str, find: &str, replace: &str) -> Result<(usize, String), &'static str> {
    if find.is_empty() {
        return Err("`find` is empty, so it matches everywhere");
    }
    let crlf = !text.contains(find) && text.contains("\r\n");
    let [find, replace] =
        [find, replace].map(|it| it.replace('\n', if crlf { "\r\n" } else { "\n" }));
    let at = text.find(&find).ok_or("`find` does not occur")?;
    // Searching from both ends also sees occurrences that overlap.
    if text.rfind(&find) != Some(at) {
        return Err("`find` occurs several times");
    }
    if find == replace {
        return Err("the edit changes nothing");
    }
    Ok((at, text.replacen(&find, &replace, 1)))
}

/// The planted file, and what it takes to keep its text from tests that embed it.
///
/// A test that looks at the text of Rust source would catch any edit to it.
fn writes(source: &Source, file: &Path, clean: &str, planted: String) -> Vec<(PathBuf, String)> {
    if !source::is_rust(file) {
        return vec![(file.into(), planted)];
    }
    let mut writes = Vec::new();
    for (path, text) in source.rust_files() {
        let text = if path == file { &planted } else { text };
        writes.extend(redirect_includes(path, text, file).map(|text| (path.into(), text)));
    }
    if !writes.is_empty() {
        let mut copy = file.as_os_str().to_owned();
        copy.push(CLEAN_SUFFIX);
        writes.push((copy.into(), clean.into()));
    }
    if writes.iter().all(|(path, _)| path != file) {
        writes.push((file.into(), planted));
    }
    writes
}

/// `text` of the file `path` with each textual include of `file` pointed at its clean copy.
fn redirect_includes(path: &Path, text: &str, file: &Path) -> Option<String> {
    let calls = ["include_str!", "include_bytes!"].map(|it| text.match_indices(it));
    let literal_end = |(start, _)| {
        let call = text[start..].split(';').next()?;
        let end = call.find(".rs\"")? + ".rs".len();
        let literal = call[..end].rsplit('"').next()?;
        let names_file = match literal.strip_prefix('/') {
            // The end of `concat!(env!("CARGO_MANIFEST_DIR"), "/src/lib.rs")`.
            Some(rest) => path.ancestors().any(|it| normalise(&it.join(rest)) == file),
            None => normalise(&path.with_file_name(literal)) == file,
        };
        names_file.then_some(start + end)
    };
    let mut ends: Vec<_> = calls
        .into_iter()
        .flatten()
        .filter_map(literal_end)
        .collect();
    ends.sort_unstable();
    ends.dedup();
    (!ends.is_empty()).then(|| {
        let mut text = text.to_owned();
        for &end in ends.iter().rev() {
            text.insert_str(end, CLEAN_SUFFIX);
        }
        text
    })
}

fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_occurrences_are_several() {
        assert!(replace_once("aaa", "aa", "b").is_err());
        assert_eq!(replace_once("xaa", "aa", "b"), Ok((1, "xb".into())));
    }

    #[test]
    fn an_anchor_of_several_lines_fits_a_crlf_file() {
        let edited = replace_once("a\r\nb\r\n", "a\nb", "b\na");
        assert_eq!(edited, Ok((0, "b\r\na\r\n".into())));
    }

    #[test]
    fn only_includes_of_the_planted_file_are_redirected() {
        let redirect =
            |text| redirect_includes("p/tests/t.rs".as_ref(), text, "p/src/a.rs".as_ref());
        assert_eq!(redirect(r#"include_str!("a.rs");"#), None);
        for text in [
            r#"include_str!("../src/a.rs");"#,
            r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/a.rs"));"#,
        ] {
            let expected = text.replace("a.rs", "a.rs.without-defect");
            assert_eq!(redirect(text), Some(expected));
        }
    }
}
