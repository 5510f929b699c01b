//! What each line of a source file is.

pub mod rust;
mod script;

use std::path::Path;

use crate::load::Language;

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Blank, or only a comment.
    Idle,
    Test,
    Code,
}

/// With its line end.
pub type Line<'a> = (Kind, &'a str);

/// In an unknown language, and past what cannot be read, every line is code.
pub fn of<'a>(path: &Path, text: &'a str) -> Vec<Line<'a>> {
    let kinds = match Language::of(path, text) {
        Some(Language::Rust) => rust::kinds(text),
        Some(Language::Python) => script::kinds(text, &script::PYTHON),
        Some(Language::Go | Language::JavaScript | Language::TypeScript) => {
            script::kinds(text, &script::WITH_BRACES)
        }
        _ => Vec::new(),
    };
    let kinds = kinds.into_iter().chain(std::iter::repeat(Kind::Code));
    kinds.zip(text.split_inclusive('\n')).collect()
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line of `marked` begins with the initial of its kind.
    fn assert_kinds(name: &str, marked: &str) {
        let text = String::from_iter(marked.split_inclusive('\n').map(|it| &it[1..]));
        let mark = |(kind, line): Line| format!("{}{line}", &format!("{kind:?}")[..1]);
        let found = String::from_iter(of(Path::new(name), &text).into_iter().map(mark));
        assert_eq!(found, marked);
    }

    #[test]
    fn rust_has_tests_among_its_code() {
        assert_kinds(
            "a.rs",
            "I/// Doc.\nC#[cfg(not(test))]\nCconst A: &str = r#\"\nC// #[test]\nC\"#;\nI\n\
             T/// Doc.\nT#[ignore]\nT#[tokio::test]\nTfn a<A, B>() {\nT\nT}\n\
             Cstruct B {\nT #[cfg(all(test, unix))]\nT a: Map<u8, u8>,\nC b: u8,\nC}\n\
             C#[cfg(any(test, unix))]\nCmod c;\nT#[cfg(test)]\nTuse a::{b, c};\nT#[cfg(test)]\n\
             Tconst C: B = B {}\nT .c();\nCproptest! {\nT #[test] fn d() {}\nC}\n",
        );
        assert_kinds("a.rs", "T#![cfg(test)]\nTuse a;\n");
        assert_kinds("a.rs", "Cfn unclosed() {\nC\n");
    }

    #[test]
    fn a_comment_in_a_string_is_code() {
        assert_kinds(
            "a.py",
            "I# A.\nCdef a(b='#'):  # c\nI r'''Doc.\nI >>> a()\nI '''\nC t = (\nC \"\"\"\nC# Head\nC\n\
             C\"\"\")\nC u = {1:\nC '''v'''}\n",
        );
        assert_kinds(
            "a.go",
            "C//go:build linux\nI// A.\nI/* b\nI*/\nCconst a = `\nC// c\\\nC`\nCb := \"/*\"\nCc()\n",
        );
        assert_kinds(
            "a.ts",
            "Ca();\nTif (import.meta.vitest) {\nT  it('a', () => {\nT  });\nT}\nCb();\n",
        );
    }
}
