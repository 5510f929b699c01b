//! Documents of one shape, at the sizes where a buffer, a counter or a type may end.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::iter::successors;

use crate::decoders::Reads;

/// Every size up to this one is tried.
const SMALL: u128 = 130;

/// What a limit can be set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Bytes,
    Whitespace,
    Depth,
    /// The same, without the arrays.
    ObjectDepth,
    Elements,
    Members,
    StringBytes,
    NameBytes,
    NumberBytes,
    /// Significant digits.
    Precision,
    Positive,
    Negative,
    /// The power of ten that a number reaches or is written with.
    Large,
    Small,
}

pub(crate) struct Scale {
    /// Baselines store it.
    pub(crate) name: &'static str,
    pub(crate) measure: Measure,
    /// In words, with `{}` for the size.
    what: &'static str,
    sizes: Sizes,
    make: fn(u128) -> String,
}

#[derive(Clone, Copy)]
enum Sizes {
    /// From the first to the second.
    Full(u128, u128),
    /// The same, but past 2^16 only the size after each power, which takes a third of the time.
    Thinned(u128, u128),
    /// Up to this number, which costs only its digits.
    Number(u128),
}

const MIB: u128 = 1 << 20;

macro_rules! scales {
    ($($name:literal $measure:ident $what:literal $sizes:expr, $make:expr;)*) => {
        &[$(Scale { name: $name, measure: Measure::$measure, what: $what, sizes: $sizes, make: $make }),*]
    };
}

use Sizes::{Full, Number, Thinned};

/// A limit on one can show on a later one, so the most general come first. Their strings have only
/// letters and digits, which no limit on characters touches.
pub(crate) const SCALES: &[Scale] = scales! {
    "whitespace" Whitespace "{} spaces between two tokens" Full(1, MIB), |n| v(cycle(" ", n) + "true");
    "string" StringBytes "a string of {} bytes" Full(0, MIB), |n| v(quoted(letters(n)));
    "whitespace-before" Whitespace "{} spaces before the document" Thinned(1, MIB), |n| cycle(" ", n) + &v("true");
    "whitespace-after" Whitespace "{} line feeds after the document" Thinned(1, MIB), |n| v("true") + &cycle("\n", n);
    "name" NameBytes "a name of {} bytes" Full(0, MIB), |n| named(letters(n));
    "elements" Elements "an array of {} elements" Thinned(0, MIB / 2), |n| v(format!("[{}]", elements(n)));
    "members" Members "an object of {} members" Thinned(0, MIB / 8), |n| v(format!("{{{}}}", members(n)));
    "nested-arrays" Depth "{} levels of nested arrays" Thinned(1, 1_000_000), |n| cycle("[", n) + "true" + &cycle("]", n);
    "nested-objects" ObjectDepth "{} levels of nested objects" Thinned(1, 1_000_000), |n| v(objects(n - 1));
    "fraction" Precision "a fraction of {} digits" Thinned(1, MIB), |n| v(format!("0.{}", cycle("123456789", n)));
    "integer" Positive "the integer {}" Number(1 << 127), v;
    "negative-integer" Negative "the integer -{}" Number(1 << 127), |n| v(format!("-{n}"));
    "exponent" Large "the number 1e{}" Number(1 << 64), |n| v(format!("1e{n}"));
    "negative-exponent" Small "the number 1e-{}" Number(1 << 64), |n| v(format!("1e-{n}"));
    "digits" NumberBytes "an integer of {} digits" Thinned(1, MIB), |n| v(cycle("123456789", n));
    "zeros-before-exponent" NumberBytes "10...0e-{} with {} zeros" Thinned(0, MIB), |n| v(format!("1{}e-{n}", zeros(n)));
    "zeros-after-point" NumberBytes "0.0...01e{} with {} zeros after the point" Thinned(0, MIB), |n| v(format!("0.{}1e{n}", zeros(n)));
    "zeros-in-exponent" NumberBytes "an exponent with {} leading zeros" Thinned(0, MIB), |n| v(format!("1e{}1", zeros(n)));
    "zeros-past-halfway" NumberBytes "9007199254740993.0...01 with {} zeros after the point" Thinned(0, MIB), |n| v(format!("9007199254740993.{}1", zeros(n)));
};

/// Other shapes of the same measures. They set no limit: one of [`SCALES`] has to explain a rejection.
pub(crate) const VARIANTS: &[Scale] = scales! {
    "wide-string" StringBytes "a string of {} characters of 3 bytes" Thinned(1, MIB / 2), |n| v(quoted("\u{4e2d}".repeat(n as usize)));
    "escapes" StringBytes "a string of {} escapes" Thinned(1, MIB / 2), |n| v(quoted(cycle(r#"\\\""#, 2 * n)));
    "escaped-name" NameBytes "a name of {} escapes" Thinned(1, MIB / 8), |n| named(cycle(r"\u0061\u0062", 6 * n));
    "mixed-string" StringBytes "a string of {} characters of all kinds" Thinned(1, MIB / 16), |n| v(quoted(taken(&CHARACTERS, n).concat()));
    "mixed-elements" Elements "an array of {} values of all kinds" Thinned(1, MIB / 16), |n| v(format!("[{}]", taken(&ELEMENTS, n).join(",")));
    "mixed-nesting" Depth "{} levels of arrays and objects with neighbours" Thinned(1, MIB / 256), |n| v(branches(n - 1));
};

const CHARACTERS: [&str; 11] = [
    r"\/",
    "é",
    r"\r",
    r"\n",
    "a",
    r"\u00e9",
    r#"\""#,
    "😀",
    r"\\",
    r"\ud83d\ude00",
    " ",
];
const ELEMENTS: [&str; 7] = [
    r#"{"id":1}"#,
    "[]",
    r#"{"id":2}"#,
    "{}",
    r#""a""#,
    "1.5",
    "null",
];

impl Scale {
    pub(crate) fn document(&self, size: u128) -> Vec<u8> {
        (self.make)(size).into_bytes()
    }

    pub(crate) fn what(&self, size: u128) -> String {
        self.what.replace("{}", &size.to_string())
    }

    /// Whether an oracle that `reads` so can take its documents.
    pub(crate) fn suits(&self, reads: Reads) -> bool {
        match reads {
            Reads::Integer => matches!(self.measure, Measure::Positive | Measure::Negative),
            Reads::Text => self.measure == Measure::StringBytes,
            _ => reads.covers(&self.document(1)),
        }
    }

    /// Smallest first.
    pub(crate) fn sizes(&self) -> Vec<u128> {
        let (least, most, thinned_from) = match self.sizes {
            Full(least, most) => (least, most, most),
            Thinned(least, most) => (least, most, 1 << 16),
            Number(most) => (0, most, most),
        };
        let powers = [2, 10].into_iter().flat_map(|base| powers(base, most));
        let around =
            powers.flat_map(|it| (if it > thinned_from { it + 1 } else { it - 1 })..=it + 1);
        let sizes = BTreeSet::from_iter((0..=SMALL).chain(around));
        sizes.range(least..).copied().collect()
    }

    /// Enough to pass most ends, and quick.
    pub(super) fn few_sizes(&self) -> impl Iterator<Item = u128> {
        let most = match self.sizes {
            Number(_) => 0,
            // A longer one is out of range too, and would show one quirk under two causes.
            _ if self.name == "digits" => 1 << 8,
            _ if matches!(self.name, "string" | "name") => 1 << 16,
            _ => 1 << 10,
        };
        powers(2, most).skip(4).map(|it| it + 1)
    }
}

fn powers(base: u128, most: u128) -> impl Iterator<Item = u128> {
    successors(Some(1_u128), move |it| it.checked_mul(base)).take_while(move |it| *it <= most)
}

fn v(value: impl std::fmt::Display) -> String {
    format!("{{\"v\":{value}}}")
}

fn quoted(text: String) -> String {
    format!("\"{text}\"")
}

fn named(name: String) -> String {
    v(format!("{{\"{name}\":true}}"))
}

fn cycle(ascii: &str, length: u128) -> String {
    let mut text = ascii.repeat(length as usize / ascii.len() + 1);
    text.truncate(length as usize);
    text
}

fn letters(length: u128) -> String {
    cycle("abcdefghijklmnopqrstuvw", length)
}

fn zeros(length: u128) -> String {
    cycle("0", length)
}

fn elements(count: u128) -> String {
    cycle("1,2,3,4,5,6,7,", (2 * count).saturating_sub(1))
}

/// Their names are in the order that a decoder which sorts them gives.
fn members(count: u128) -> String {
    let (mut text, width) = (String::new(), format!("{count:x}").len());
    for at in 0..count as u32 {
        write!(text, "\"k{at:0width$x}\":{},", at % 7).expect("a String takes any text");
    }
    text.pop();
    text
}

fn taken(parts: &[&'static str], count: u128) -> Vec<&'static str> {
    parts.iter().copied().cycle().take(count as usize).collect()
}

/// Their names differ, so that a quirk of equal ones does not pass for a limit on depth.
fn objects(levels: u128) -> String {
    let names = String::from_iter(('a'..='u').map(|it| format!("{{\"{it}\":")));
    cycle(&names, 5 * levels) + "true" + &cycle("}", levels)
}

fn branches(levels: u128) -> String {
    let opens = taken(&["[1,", r#"{"a":2,"v":"#, "[3,"], levels).concat();
    let closes = taken(&[",4]", r#","b":5}"#, ",6]"], levels);
    opens + "true" + &String::from_iter(closes.into_iter().rev())
}
