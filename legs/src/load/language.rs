//! The languages that can be asked whether a file loads.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Go,
    Python,
    JavaScript,
    /// Also JSX: what Node may need a compiler for.
    TypeScript,
    Json,
    Shell,
}

impl Language {
    /// By the extension of `file`, or else by the first line of its `text`.
    pub fn of(file: &Path, text: &str) -> Option<Self> {
        Some(match file.extension().and_then(|it| it.to_str()) {
            Some("rs") => Self::Rust,
            Some("go") => Self::Go,
            Some("py") => Self::Python,
            Some("js" | "mjs" | "cjs") => Self::JavaScript,
            Some("ts" | "mts" | "cts" | "tsx" | "jsx") => Self::TypeScript,
            Some("json") => Self::Json,
            Some("sh" | "bash") => Self::Shell,
            _ => match interpreter(text)? {
                it if it.starts_with("python") => Self::Python,
                "node" => Self::JavaScript,
                _ => shell(text).map(|_| Self::Shell)?,
            },
        })
    }
}

/// The shell that the first line of `text` names.
pub fn shell(text: &str) -> Option<&str> {
    interpreter(text).filter(|it| ["sh", "bash", "dash", "ksh", "zsh"].contains(it))
}

/// The program of a `#!` line, without its folder.
fn interpreter(text: &str) -> Option<&str> {
    let words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let mut names = words
        .filter(|it| !it.contains('='))
        .filter_map(|it| it.rsplit('/').next());
    names.find(|it| *it != "env" && !it.starts_with('-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_without_a_known_extension_is_known_by_its_first_line() {
        for (text, language) in [
            (
                "#!/usr/bin/env -S A=b/c python3.12 -u\n",
                Some(Language::Python),
            ),
            ("#! /bin/bash -e\r\n", Some(Language::Shell)),
            ("#!/usr/bin/perl\n", None),
            ("sh\n", None),
        ] {
            assert_eq!(Language::of(Path::new("tool.v2"), text), language, "{text}");
        }
    }
}
