//! The hostile shapes: bodies that cost some decoder the most memory for their values or their bytes.

use jsontally_scanner::Limits;

use crate::laws::recogniser::RESERVED_NAME;

/// A body that is one unit repeated.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    name: &'static str,
    repeat: fn(usize) -> String,
}

impl Shape {
    /// Every shape.
    pub const ALL: &[Self] = &[
        Self::new("rows", |units| array(r#"{"a":0}"#, units)),
        Self::new("rows of empty objects", |units| array(r#"{"a":{}}"#, units)),
        Self::new("rows of one element", |units| array("[0]", units)),
        Self::new("zeros", |units| array("0", units)),
        Self::new("empty strings", |units| array(r#""""#, units)),
        Self::new("escaped strings", |units| array(r#""\n""#, units)),
        Self::new("arrays 100 deep", |units| array(&nested("[", "]"), units)),
        Self::new("objects 100 deep", |units| {
            array(&nested(r#"{"":"#, "}"), units)
        }),
        Self::new("objects of 40 members", |units| array(&object(40), units)),
        Self::new("one wide object", object),
        Self::new("one name repeated", |units| {
            format!("{{{}}}", list(r#""":0"#, units))
        }),
        Self::new("one long string", long_string),
        Self::new("colons", |units| ":".repeat(units)),
        Self::new("open brackets", |units| "[".repeat(units)),
        Self::new("rows under the reserved name", |units| {
            let rows = array(r#"{\"a\":0}"#, units);
            format!(r#"{{"{RESERVED_NAME}":"{rows}"}}"#)
        }),
    ];

    const fn new(name: &'static str, repeat: fn(usize) -> String) -> Self {
        Self { name, repeat }
    }

    /// Its name in reports.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The body with this many units.
    #[must_use]
    pub fn with_units(&self, units: usize) -> Vec<u8> {
        (self.repeat)(units).into_bytes()
    }

    /// The body with as many units as fit in `bytes`.
    #[must_use]
    pub fn filling(&self, bytes: usize) -> Vec<u8> {
        self.with_units(most_units(|units| self.with_units(units).len() <= bytes))
    }

    /// The costliest body of this shape that `limits` admit: as many units as they allow, after a long
    /// string that takes up the rest of the bytes. `None` if they admit none.
    ///
    /// # Panics
    ///
    /// If `limits` have no byte limit.
    #[must_use]
    pub fn at(&self, limits: Limits) -> Option<Vec<u8>> {
        let max_bytes = isize::try_from(limits.max_bytes()).expect("a byte limit") as usize;
        let padded = |padding, units| {
            format!("[{},{}]", long_string(padding), (self.repeat)(units)).into_bytes()
        };
        let units = most_units(|units| limits.check(&padded(0, units)).is_ok());
        let padding = max_bytes.checked_sub(padded(0, units).len())?;
        (units > 0).then(|| padded(padding, units))
    }
}

/// The largest number that `fits`, or 0.
fn most_units(fits: impl Fn(usize) -> bool) -> usize {
    let bits = (0..).take_while(|bit| fits(1 << bit)).count();
    let first = (1 << bits) >> 1;
    let lower_bits = (0..bits.saturating_sub(1)).rev();
    lower_bits.fold(first, |units, bit| match units | 1 << bit {
        more if fits(more) => more,
        _ => units,
    })
}

fn array(element: &str, length: usize) -> String {
    format!("[{}]", list(element, length))
}

fn list(item: &str, length: usize) -> String {
    let mut items = format!("{item},").repeat(length);
    items.pop();
    items
}

fn nested(opener: &str, closer: &str) -> String {
    format!("{}0{}", opener.repeat(100), closer.repeat(100))
}

/// Its members have distinct names that are as short as they can be.
fn object(members: usize) -> String {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    let mut text = String::from("{");
    for index in 0..members {
        text.push_str(if index == 0 { "\"" } else { ",\"" });
        for place in 0..=index.max(1).ilog2() / 6 {
            text.push(LETTERS[index >> (6 * place) & 63].into());
        }
        text.push_str("\":0");
    }
    text + "}"
}

/// The escape comes last, where it makes a decoder double a buffer that already holds the rest.
///
/// An error that quotes the string spells each DEL in six bytes. The letters ahead set the size from
/// which its message doubles, so that it does so once more near the end.
fn long_string(characters: usize) -> String {
    let letters = (characters / 175).saturating_sub(24);
    let unprintable = "\x7f".repeat(characters - letters);
    format!(r#""{}{unprintable}\n""#, "a".repeat(letters))
}
