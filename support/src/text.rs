//! Keeps text from plans, tests and file names plain wherever it is shown.

use std::ffi::OsStr;
use std::io::{self, Write};

/// Prints a result on stdout. A reader that has left is not an error.
pub fn print(text: impl AsRef<str>) -> io::Result<()> {
    match writeln!(io::stdout(), "{}", text.as_ref()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// One line for a terminal, with control characters spelled out.
pub fn line(text: &str) -> String {
    let spell = |c: char| match c {
        '\n' | '\t' => " ".into(),
        c if c.is_control() => c.escape_default().to_string(),
        c => c.to_string(),
    };
    text.trim().chars().map(spell).collect()
}

/// The last `count` lines of `text`.
pub fn last_lines(text: &str, count: usize) -> &str {
    let text = text.trim_end();
    let start = text.rmatch_indices('\n').nth(count.saturating_sub(1));
    &text[start.map_or(0, |(at, _)| at + 1)..]
}

/// A Markdown table whose cells cannot become markup.
pub fn markdown_table<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = format!("| {} |\n|{}\n", head.join(" | "), " --- |".repeat(N));
    for row in rows {
        table += &format!("| {} |\n", row.map(|cell| markdown(&cell)).join(" | "));
    }
    table
}

/// One line of Markdown that shows exactly `text`.
pub fn markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => format!("\\{c}"),
        c => c.to_string(),
    };
    let escaped: String = line(text).chars().map(escape).collect();
    // GitHub makes links of these with no markup around them.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

/// Words that a POSIX shell reads back unchanged.
pub fn shell_words<W: AsRef<OsStr>>(words: impl IntoIterator<Item = W>) -> String {
    let quote = |word: W| {
        let word = word.as_ref().to_string_lossy();
        shlex::try_quote(&word).map_or_else(|_| line(&word), String::from)
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// A file name that stands for `text` and for no other.
pub fn file_name(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}

/// A GitHub Actions error annotation on one line of a file.
pub fn annotation(file: &str, line: usize, title: &str, message: &str) -> String {
    let data = |text: &str| {
        let text = text.replace('%', "%25");
        self::line(&text.replace('\r', "%0D").replace('\n', "%0A"))
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let (file, title, message) = (property(file), property(title), data(message));
    format!("::error file={file},line={line},title={title}::{message}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_become_markup_a_command_or_a_path() {
        assert_eq!(line("a\n\x1b[2J"), "a \\u{1b}[2J");
        assert_eq!(markdown("<b>|[x]\n`"), "&lt;b&gt;\\|\\[x\\] \\`");
        assert_eq!(markdown("http://www.a #1"), r"http\://www\.a \#1");
        assert_eq!(shell_words(["a b", "$(c)", "d"]), "'a b' '$(c)' d");
        assert_eq!(file_name("../a b"), "%2E%2E%2Fa%20b");
        assert_eq!(
            annotation("a,b", 3, "c::d", "5%\n::stop"),
            "::error file=a%2Cb,line=3,title=c%3A%3Ad::5%25%0A::stop"
        );
    }

    #[test]
    fn last_lines_keeps_the_end() {
        assert_eq!(last_lines("a\nb\nc\n", 2), "b\nc");
        assert_eq!(last_lines("a\nb", 5), "a\nb");
    }
}
