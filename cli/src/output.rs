//! Results go to stdout and notes to stderr, coloured only for a terminal without `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use jsontally_report::check::Status as Verdict;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();

/// How a command ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Held = 0,
    /// A refusal or a broken law.
    Broken = 1,
    /// Usage or I/O.
    CouldNotRun = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Held,
            Verdict::Fail => Self::Broken,
            Verdict::Error => Self::CouldNotRun,
        }
    }
}

/// A line that starts with `PASS`, `FAIL` or `ERROR`.
pub fn verdict(out: &mut impl Write, verdict: Verdict, text: &str) -> io::Result<()> {
    let style = if verdict == Verdict::Pass { GOOD } else { BAD };
    writeln!(
        out,
        "{style}{}{style:#} {}",
        verdict.name(),
        printable(text)
    )
}

/// A line that starts with a word such as `SKIP`.
pub fn label(out: &mut impl Write, word: &str, text: &str) -> io::Result<()> {
    writeln!(out, "{NOTABLE}{word}{NOTABLE:#} {}", printable(text))
}

/// Standard output. When its reader leaves, the command still ends with the status of all its work.
pub fn stdout() -> impl Write {
    OutlivesReader(anstream::stdout().lock())
}

struct OutlivesReader<W>(W);

impl<W: Write> Write for OutlivesReader<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush())
    }
}

fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub fn error(message: impl Display) {
    to_stderr(BAD, "error", message);
}

pub fn note(label: &str, message: impl Display) {
    to_stderr(NOTABLE, label, message);
}

fn to_stderr(style: Style, label: &str, message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(printable).collect();
    // There is nowhere left to report a failure of stderr.
    let _ = writeln!(
        anstream::stderr(),
        "{style}{label}:{style:#} {}",
        lines.join("\n")
    );
}

/// A path on one line, unable to steer a terminal.
pub fn shown(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks
        .map(|chunk| {
            format!(
                "{}{}",
                printable(chunk.valid()),
                chunk.invalid().escape_ascii()
            )
        })
        .collect()
}

/// Escapes control characters and those that reorder text.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Columns as wide as their widest cell. The first `texts` are aligned left and the rest right.
pub fn table(out: &mut impl Write, texts: usize, rows: &[Vec<String>]) -> io::Result<()> {
    let rows: Vec<Vec<_>> = (rows.iter())
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let width = |column| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells
            .map(|cell: &String| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    for row in &rows {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, cell)| match width(column) {
                width if column < texts => format!("{cell:<width$}"),
                width => format!("{cell:>width$}"),
            });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// A row of a [`table`].
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// Words as one printable line that a shell reads back as those words.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(words.into_iter().map(shell_word)).join(" ")
}

/// The command line that started this run.
pub fn this_command() -> String {
    let arguments = std::env::args_os().skip(1);
    let arguments = Vec::from_iter(arguments.map(|it| it.to_string_lossy().into_owned()));
    command_line(
        ["jsontally"]
            .into_iter()
            .chain(arguments.iter().map(String::as_str)),
    )
}

fn shell_word(word: &str) -> String {
    let quoted = |text: &str| {
        let quoted = shlex::Quoter::new().allow_nul(true).quote(text);
        quoted.expect("only a NUL cannot be quoted").into_owned()
    };
    // A comma means something only between braces, and a list of rules is easier to read bare.
    if word.split(',').all(|it| quoted(it) == it) {
        return word.into();
    }
    if printable(word) == word {
        return quoted(word);
    }
    let for_printf = word.bytes().map(|byte| match byte {
        b' '..=b'~' if !b"\\%-'".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"$(printf '{}')\"", String::from_iter(for_printf))
}
