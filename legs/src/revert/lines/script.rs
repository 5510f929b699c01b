//! Python, Go and JavaScript, read just far enough to tell a comment from a string.

use super::{Kind, indentation};

pub struct Syntax {
    comment: &'static str,
    /// What opens and closes text that may take several lines, and whether a backslash escapes in it.
    long: &'static [(&'static str, &'static str, bool)],
}

pub const PYTHON: Syntax = Syntax {
    comment: "#",
    long: &[("\"\"\"", "\"\"\"", true), ("'''", "'''", true)],
};

pub const WITH_BRACES: Syntax = Syntax {
    comment: "//",
    long: &[("/*", "*/", false), ("`", "`", false)],
};

/// Comments that a tool acts on.
const DIRECTIVES: [&str; 4] = ["#!", "//go:", "//export ", "// +build"];

pub fn kinds(text: &str, syntax: &Syntax) -> Vec<Kind> {
    let mut reader = Reader {
        syntax,
        open: None,
        brackets: 0,
        awaits_a_docstring: true,
    };
    let mut kinds = Vec::from_iter(text.lines().map(|it| reader.line(it)));
    // A C program in a comment is compiled.
    if text.contains("import \"C\"") {
        kinds.clear();
    }
    let mut block = None;
    for (kind, line) in kinds.iter_mut().zip(text.lines()) {
        if line.trim_start().starts_with("if (import.meta.vitest) {") && line.ends_with('{') {
            block = Some(indentation(line));
        }
        if let Some(depth) = block {
            *kind = Kind::Test;
            block.take_if(|_| indentation(line) == depth && line.trim() == "}");
        }
    }
    kinds
}

struct Reader<'a> {
    syntax: &'a Syntax,
    /// What closes the text that is open, whether it has escapes, and what its lines are.
    open: Option<(&'static str, bool, Kind)>,
    brackets: usize,
    awaits_a_docstring: bool,
}

impl Reader<'_> {
    fn line(&mut self, line: &str) -> Kind {
        let mut kind = self.open.map_or(Kind::Idle, |it| it.2);
        let mut rest = line.trim().as_bytes();
        let starts = |rest: &[u8], text: &str| rest.starts_with(text.as_bytes());
        if DIRECTIVES.iter().any(|it| starts(rest, it)) {
            return Kind::Code;
        }
        while let [byte, after @ ..] = rest {
            let unprefixed = if b"rRuU".contains(byte) { after } else { rest };
            let long = self.syntax.long.iter().find(|it| starts(unprefixed, it.0));
            let long = long.filter(|it| it.2 || unprefixed == rest);
            rest = match (self.open, long) {
                (Some((_, true, _)), _) if *byte == b'\\' => after.get(1..).unwrap_or_default(),
                (Some((close, ..)), _) if starts(rest, close) => {
                    self.open = None;
                    &rest[close.len()..]
                }
                (Some(_), _) => after,
                _ if starts(rest, self.syntax.comment) => break,
                (None, Some(&(open, close, escapes))) => {
                    let is_idle = open == "/*" || (escapes && self.awaits_a_docstring);
                    let own = if is_idle { Kind::Idle } else { Kind::Code };
                    (self.open, self.awaits_a_docstring) = (Some((close, escapes, own)), false);
                    kind = kind.max(own);
                    &unprefixed[open.len()..]
                }
                _ if byte.is_ascii_whitespace() => after,
                _ => {
                    kind = Kind::Code;
                    self.code(*byte);
                    after
                }
            };
        }
        self.open.take_if(|it| ["\"", "'"].contains(&it.0));
        kind
    }

    fn code(&mut self, byte: u8) {
        match byte {
            b'"' => self.open = Some(("\"", true, Kind::Code)),
            b'\'' => self.open = Some(("'", true, Kind::Code)),
            b'(' | b'[' | b'{' => self.brackets += 1,
            b')' | b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        self.awaits_a_docstring = byte == b':' && self.brackets == 0;
    }
}
