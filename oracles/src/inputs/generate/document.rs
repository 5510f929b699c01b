//! Valid JSON that knows its own count.

use arbitrary::Unstructured;

use super::draw::Draw;
use super::placing::{gap_to_edge, run_length, spell};
use crate::laws::recogniser::RESERVED_NAME;

/// One valid document, or several with whitespace between them. No member has the reserved name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Document {
    /// The JSON.
    pub bytes: Vec<u8>,
    /// The values that were written, repeated members included.
    pub values: u64,
    /// The deepest nesting that was written.
    pub depth: u64,
}

/// Writes valid JSON with every number form, escape and kind of whitespace.
pub fn document(source: &mut Unstructured<'_>) -> Document {
    let mut writer = Writer {
        // Most decoders reject the rare forms, and would then never see the rest of a document.
        has_rare_forms: source.one_in(4),
        has_long_runs: source.one_in(3),
        room: 1 + source.below(60) as u64,
        source,
        out: Document {
            // Growing it from nothing would take as long as writing it.
            bytes: Vec::with_capacity(256),
            ..Document::default()
        },
    };
    if writer.has_rare_forms && writer.source.one_in(8) {
        writer.write("\u{feff}");
    }
    writer.value(0);
    while writer.source.one_in(8) && writer.out.values < writer.room {
        writer.write_one_of(&["\n", "\r\n", " ", "\t"]);
        writer.value(0);
    }
    writer.out
}

const NAMES: &[&str] = &[
    "v", "a", "v", "x", "", "\\u0076", "a:b", "[{", "\\\"", "\\\\",
];

#[rustfmt::skip]
const TEXT: &[&str] = &[
    "a", "text", " ", "true", "null", "-1", "0,0", "[", "]", "{", "}", ",", ":", "'", "/*", "//", "u", "\u{7f}",
    r#"\""#, r"\\", r"\/", r"\b", r"\f", r"\n", r"\r", r"\t", r#"\":"#, r#"\\\""#, r"\\u", r"\\usr",
    r"\u0000", r"\u0022", r"\u005C", r"\u00e9", r"\uFFFF", r"\ud83d\ude00",
    "é", "\u{800}", "∀", "\u{d7ff}", "\u{feff}", "\u{2028}", "😀", "\u{40000}", "\u{10ffff}",
];

struct Writer<'a, 'data> {
    source: &'a mut Unstructured<'data>,
    out: Document,
    /// Containers get no more contents once this many values are written.
    room: u64,
    has_rare_forms: bool,
    has_long_runs: bool,
}

impl Writer<'_, '_> {
    fn value(&mut self, depth: u64) {
        self.whitespace();
        self.out.values += 1;
        let kinds = if depth == 0 { 14 } else { 8 };
        match self.source.below(kinds) {
            0 | 1 => self.number(),
            2 => self.write_one_of(&["true", "false", "null"]),
            3 | 4 => self.string(),
            5 if self.source.one_in(16) => self.tower(depth),
            5 | 6 | 8..11 => self.container(depth, "[", "]"),
            _ => self.container(depth, "{", "}"),
        }
        self.whitespace();
    }

    fn container(&mut self, depth: u64, opener: &str, closer: &str) {
        self.out.depth = self.out.depth.max(depth + 1);
        self.write(opener);
        self.whitespace();
        for index in 0..self.source.below(7) {
            if self.out.values > self.room {
                break;
            }
            if index > 0 {
                self.write(",");
            }
            if opener == "{" {
                self.name();
            }
            self.value(depth + 1);
        }
        self.write(closer);
    }

    /// Nesting around the limits of the decoders and of the lenient dialect's stack.
    fn tower(&mut self, depth: u64) {
        let about = match self.has_rare_forms {
            true => self.source.pick(&[62, 126, 253, 1021]),
            false => self.source.pick(&[2, 62]),
        };
        let levels = about + self.source.below(4);
        let pattern = self.source.below(256);
        let is_object = |level: usize| pattern >> (level % 7) & 1 == 1;
        (0..levels).for_each(|it| self.write(if is_object(it) { "{\"\":" } else { "[" }));
        self.number();
        for level in (0..levels).rev() {
            self.write(if is_object(level) { "}" } else { "]" });
        }
        self.out.values += levels as u64;
        self.out.depth = self.out.depth.max(depth + levels as u64);
    }

    fn name(&mut self) {
        self.whitespace();
        self.write("\"");
        match self.source.below(16) {
            0..12 => self.write_one_of(NAMES),
            12..15 => self.text(),
            _ => {
                let near_miss = match self.source.below(3) {
                    0 => format!("{RESERVED_NAME}s"),
                    1 => format!("${RESERVED_NAME}"),
                    _ => RESERVED_NAME[..self.source.below(RESERVED_NAME.len())].into(),
                };
                spell(self.source, &near_miss, &mut self.out.bytes);
            }
        }
        self.write("\"");
        self.whitespace();
        self.write(":");
    }

    fn string(&mut self) {
        self.write("\"");
        match self.source.one_in(32) {
            true => spell(self.source, RESERVED_NAME, &mut self.out.bytes),
            false => self.text(),
        }
        self.write("\"");
    }

    fn text(&mut self) {
        for _ in 0..self.source.below(5) {
            self.write_one_of(TEXT);
            self.long_run(&[r"\\", "a", "0", "]", "é", r#"\""#]);
        }
        if self.has_rare_forms && self.source.one_in(8) {
            self.write_one_of(&[r"\ud800", r"\uDFFF"]);
        }
    }

    fn number(&mut self) {
        self.write_one_of(&["", "", "-"]);
        if self.source.one_in(3) {
            self.write("0");
        } else {
            self.write_one_of(&["1", "7", "10", "42", "900", "1002003", "9007199254740993"]);
            if self.has_rare_forms {
                self.write_one_of(&["", "8446744073709551616"]);
                self.long_run(&["0", "9"]);
            }
        }
        if self.source.one_in(3) {
            self.write_one_of(&[".5", ".0", ".00", ".001", ".250"]);
            self.long_run(&["0", "9"]);
        }
        if self.source.one_in(4) {
            self.write_one_of(&["e", "E", "e+", "e-", "E+", "E-"]);
            self.long_run(&["0"]);
            let huge = if self.has_rare_forms { "999" } else { "20" };
            self.write_one_of(&["0", "5", "00", "01", "10", huge]);
        }
    }

    fn whitespace(&mut self) {
        if self.source.one_in(4) {
            self.write_one_of(&[" ", "\n", "\t", "\r", "\r\n", "\n  "]);
            self.long_run(&[" ", "\n", "\t\r"]);
        }
    }

    /// A run that is long, or that ends so close to an edge that what follows lies across it.
    fn long_run(&mut self, units: &[&str]) {
        if self.has_long_runs && self.source.one_in(6) {
            let unit = self.source.pick(units);
            let length = match self.source.one_in(3) {
                true => run_length(self.source),
                false => gap_to_edge(self.source, self.out.bytes.len(), 6),
            };
            self.write(&unit.repeat(length / unit.len()));
        }
    }

    fn write_one_of(&mut self, choices: &[&str]) {
        let choice = self.source.pick(choices);
        self.write(choice);
    }

    fn write(&mut self, text: &str) {
        self.out.bytes.extend_from_slice(text.as_bytes());
    }
}
