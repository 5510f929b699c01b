//! A harmless edit to the files of a defect. A test that fails under it would catch any edit.

use std::path::Path;

use crate::mirror::Planted;
use crate::source::{self, Source};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Control {
    pub(crate) planted: Planted,
    /// No other file's control can cancel it, as it could for a test that compares two files.
    pub(crate) is_unique: bool,
}

impl Control {
    /// For each text file that `defect` edits or removes.
    pub(super) fn of(defect: &Planted, source: &Source) -> Self {
        let harmless = |file: &Path| {
            let entry = source.entries.get(file)?;
            let edited = entry.with(marked_at_the_end(file, entry.text()?));
            Some((file.into(), Some(edited)))
        };
        let planted = Planted::from_iter(defect.keys().filter_map(|it| harmless(it)));
        Self {
            is_unique: planted.keys().all(|it| comment_marks(it).is_some()),
            planted,
        }
    }

    /// What to call its phase in a log.
    pub(crate) fn title(planted: &Planted) -> String {
        let files = Vec::from_iter(planted.keys().map(|it| it.display().to_string()));
        format!("With a harmless edit to {}", files.join(", "))
    }
}

/// Adds a comment, or a line end to a file of unknown syntax. No line changes its number.
fn marked_at_the_end(file: &Path, clean: &str) -> String {
    let end = if clean.contains("\r\n") { "\r\n" } else { "\n" };
    let mark = source::digest(file.as_os_str().as_encoded_bytes());
    let comment = comment_marks(file)
        .map(|(open, close)| format!("{open} A harmless edit, {}.{close}{end}", &mark[..8]));
    format!("{clean}{end}{}", comment.unwrap_or_default())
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
