//! A command as the project's people type it, to which a runner has to add flags.

use std::path::Path;

/// A command, split where the tool's own flags end.
pub struct Words {
    pub head: Vec<String>,
    /// What the tool passes on, from the separator.
    pub tail: Vec<String>,
}

impl Words {
    /// The plan's `own` words, or else the `usual` ones.
    ///
    /// A separator before the word `tool` belongs to another program, as in `uv run -- pytest`.
    pub fn new(own: &[String], usual: &[&str], tool: &str, separators: &[&str]) -> Self {
        let mut head = match own {
            [] => usual.iter().map(|&it| it.into()).collect(),
            own => own.to_vec(),
        };
        let is_tool = |word: &String| Path::new(word).file_stem().is_some_and(|it| it == tool);
        let start = head.iter().position(is_tool).unwrap_or(head.len());
        let separator = (start..head.len()).find(|&at| separators.contains(&&*head[at]));
        let tail = head.split_off(separator.unwrap_or(head.len()));
        Self { head, tail }
    }

    /// The command with `flags` for the tool.
    pub fn with<S: AsRef<str>>(&self, flags: impl IntoIterator<Item = S>) -> Vec<String> {
        let flags = flags.into_iter().map(|it| it.as_ref().into());
        let head = self.head.iter().cloned();
        head.chain(flags).chain(self.tail.iter().cloned()).collect()
    }

    /// Removes the `switches`, and the `options` with their values. Returns what it removed.
    pub fn take(words: &mut Vec<String>, switches: &[&str], options: &[&str]) -> Vec<String> {
        let mut is_value = false;
        let is_taken = |word: &mut String| {
            let was_value = is_value;
            is_value = !was_value && options.contains(&word.as_str());
            let has_value = word
                .split_once('=')
                .is_some_and(|it| options.contains(&it.0));
            was_value || is_value || has_value || switches.contains(&word.as_str())
        };
        words.extract_if(.., is_taken).collect()
    }

    /// The `options` among `words`, with their values.
    pub fn options(words: &[String], options: &[&str]) -> Vec<String> {
        Self::take(&mut words.into(), &[], options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn flags_go_before_the_tools_own_separator() {
        for (own, with_flag) in [
            ("uv run -- bin/pytest -- a", "uv run -- bin/pytest -x -- a"),
            ("tox --", "tox -- -x"),
        ] {
            let words = Words::new(&split(own), &[], "pytest", &["--"]);
            assert_eq!(words.with(["-x"]), split(with_flag));
        }
    }

    #[test]
    fn an_option_is_taken_with_its_value_in_either_spelling() {
        let mut words = split("test --bin a --lib --bins --bin=b c");
        let taken = Words::take(&mut words, &["--lib"], &["--bin"]);
        assert_eq!(taken, split("--bin a --lib --bin=b"));
        assert_eq!(words, split("test --bins c"));
    }
}
