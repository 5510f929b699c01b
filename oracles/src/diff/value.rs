//! Reads the JSON text of a decoder's value, so that only its meaning is compared.
//!
//! The text may also hold `NaN`, `Infinity`, lone surrogates and bytes that are not UTF-8. Nothing
//! here recurses, since some decoders read any depth.

use std::hash::{BuildHasher, Hash, RandomState};
use std::ops::Range;
use std::sync::LazyLock;

use super::feature::Kind;
use crate::number::Number;
use crate::text::{excerpt, excerpt_around, push_character, tokens};
use crate::{Error, OracleInfo};

/// The member that a struct or a `get` reads.
pub(crate) const WANTED: &[u8] = b"v";

/// Hashes of a value. Spacing, escapes, the spelling of numbers and the order of members with
/// different names change none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Digest {
    pub(super) whole: u64,
    /// The value without the top-level members that are not [`WANTED`], unless none is left.
    pub(super) wanted: Option<u64>,
    /// How that member starts, with `0` for any number.
    pub(super) wanted_type: Option<u8>,
    /// These three are sums, so they do not depend on any order.
    shape: u64,
    numbers: u64,
    strings: u64,
}

enum Open {
    Array(u64),
    /// The last member may still wait for its value.
    Object(Vec<(u64, u64)>),
}

/// Keyed anew in each run, so that no input can be made to collide.
pub(super) fn hash(value: impl Hash) -> u64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one(value)
}

impl Digest {
    /// The error is the offset at which the text stops being JSON.
    pub(super) fn of(text: &[u8]) -> Result<Self, usize> {
        let mut reader = Reader {
            rest: text,
            digest: Self::default(),
        };
        match reader.document() {
            Some(()) => Ok(reader.digest),
            None => Err(text.len() - reader.rest.len()),
        }
    }

    /// What two unequal values differ in.
    pub(super) fn kind_of_difference(&self, other: &Self) -> Kind {
        match () {
            () if self.shape != other.shape => Kind::Structure,
            () if self.numbers != other.numbers => Kind::Number,
            () if self.strings != other.strings => Kind::String,
            () => Kind::Structure,
        }
    }
}

/// Whether two texts are JSON with the same meaning.
pub(crate) fn are_alike(text: &[u8], other: &[u8]) -> bool {
    Digest::of(text).is_ok_and(|it| Digest::of(other) == Ok(it))
}

/// The digest of the value that `oracle` read from `input`, or the error of its adapter.
pub(crate) fn check_value(oracle: &OracleInfo, input: &[u8], text: &[u8]) -> Result<Digest, Error> {
    Digest::of(text).map_err(|offset| {
        Error(format!(
            "the oracle {} gave a value that stops being JSON at offset {offset}\nvalue: {}\ninput: {}",
            oracle.name,
            excerpt_around(text, offset),
            excerpt(input)
        ))
    })
}

/// The offset in `text` from which it means something else than `other`. Members are taken in order.
pub(crate) fn first_difference(text: &[u8], other: &[u8]) -> Option<usize> {
    let (own, theirs) = (tokens(text), tokens(other));
    let (own, theirs) = own.zip(theirs).find(|(own, theirs)| {
        let (own, theirs) = (&text[own.clone()], &other[theirs.clone()]);
        own != theirs && Digest::of(own).map_or(true, |it| Ok(it) != Digest::of(theirs))
    })?;
    // Either may escape a character that the other does not.
    let unescaped = |text: &[u8], token: Range<usize>| {
        let (mut bytes, mut offsets, mut at) = (Vec::new(), Vec::new(), token.start);
        while at < token.end {
            let length = push_character(&mut bytes, &text[at..]).unwrap_or(token.end - at);
            offsets.resize(bytes.len(), at);
            at += length;
        }
        bytes.into_iter().zip(offsets)
    };
    let mut both = unescaped(text, own.clone()).zip(unescaped(other, theirs));
    Some(
        both.find(|(own, theirs)| own.0 != theirs.0)
            .map_or(own.end, |((_, at), _)| at),
    )
}

struct Reader<'a> {
    rest: &'a [u8],
    digest: Digest,
}

impl Reader<'_> {
    fn document(&mut self) -> Option<()> {
        let mut open = Vec::new();
        loop {
            let is_outermost = open.len() == 1;
            if let Some(Open::Object(members)) = open.last_mut() {
                let name = self.string()?;
                members.push((name, 0));
                self.eat(b':').then_some(())?;
                if is_outermost && name == hash_string(WANTED) {
                    let first = *self.rest.trim_ascii_start().first()?;
                    self.digest.wanted_type = Some(if b"\"[{tfn".contains(&first) {
                        first
                    } else {
                        b'0'
                    });
                }
            }
            let opener = [b'[', b'{'].into_iter().find(|&it| self.eat(it));
            add(&mut self.digest.shape, hash((open.len(), opener)));
            let mut value = match opener {
                None => self.scalar()?,
                Some(b'[') if self.eat(b']') => hash(b'['),
                Some(b'{') if self.eat(b'}') => hash_members(&[]),
                Some(bracket) => {
                    open.push(match bracket {
                        b'[' => Open::Array(hash(bracket)),
                        _ => Open::Object(Vec::new()),
                    });
                    continue;
                }
            };
            let mut wanted = (opener != Some(b'{')).then_some(value);
            loop {
                let is_outermost = open.len() == 1;
                match open.last_mut() {
                    None => {
                        (self.digest.whole, self.digest.wanted) = (value, wanted);
                        return self.rest.trim_ascii().is_empty().then_some(());
                    }
                    Some(Open::Array(so_far)) => {
                        *so_far = hash((*so_far, value));
                        if !self.eat(b']') {
                            break;
                        }
                        (value, wanted) = (*so_far, Some(*so_far));
                    }
                    Some(Open::Object(members)) => {
                        members.last_mut()?.1 = value;
                        if !self.eat(b'}') {
                            break;
                        }
                        // Stable, since the order of repeated names does mean something.
                        members.sort_by_key(|(name, _)| *name);
                        value = hash_members(members);
                        if is_outermost {
                            members.retain(|(name, _)| *name == hash_string(WANTED));
                            wanted = (!members.is_empty()).then(|| hash_members(members));
                        }
                    }
                }
                open.pop();
            }
            self.eat(b',').then_some(())?;
        }
    }

    fn scalar(&mut self) -> Option<u64> {
        if self.rest.starts_with(b"\"") {
            return self.string();
        }
        let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let (word, rest) = (self.rest).split_at(self.rest.iter().take_while(is_in_word).count());
        let value = match str::from_utf8(word).ok()? {
            literal @ ("true" | "false" | "null") => hash((b'l', literal)),
            number => add(
                &mut self.digest.numbers,
                hash((b'n', Number::parse(number)?)),
            ),
        };
        self.rest = rest;
        Some(value)
    }

    fn string(&mut self) -> Option<u64> {
        self.eat(b'"').then_some(())?;
        let mut bytes = Vec::new();
        while *self.rest.first()? != b'"' {
            self.rest = &self.rest[push_character(&mut bytes, self.rest)?..];
        }
        self.rest = &self.rest[1..];
        Some(add(&mut self.digest.strings, hash_string(&bytes)))
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let after = self.rest.strip_prefix(&[byte]);
        after.map(|after| self.rest = after).is_some()
    }
}

fn add(sum: &mut u64, hash: u64) -> u64 {
    *sum = sum.wrapping_add(hash);
    hash
}

fn hash_string(bytes: &[u8]) -> u64 {
    hash((b'"', bytes))
}

fn hash_members(members: &[(u64, u64)]) -> u64 {
    hash((b'{', members))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(text: &str) -> Digest {
        Digest::of(text.as_bytes()).unwrap()
    }

    #[test]
    fn values_are_equal_within_a_row_and_not_across_rows() {
        let rows: &[&[&str]] = &[
            &[
                r#"{"a":1,"b":[2,{}]}"#,
                " {\n\"b\" : [ 2.0 , { } ] , \"\\u0061\":1e0 } ",
            ],
            &[r#"{"a":1,"a":2}"#],
            &[r#"{"a":2,"a":1}"#],
            &[r#"{"a":2}"#],
            &[r#""é😀/\n""#, r#""\u00E9\ud83d\ude00\/\u000a""#],
            &[r#""\ud800""#, r#""\uD800""#],
            &[r#""\ud801""#],
            &[r#""\ufffd""#],
            &["[1,2]"],
            &["[2,1]"],
            &["[[1],2]"],
            &["[]"],
            &["[[]]"],
            &["{}"],
            &["1"],
            &[r#""1""#],
            &["null"],
            &[r#""null""#],
        ];
        let all =
            || (rows.iter().enumerate()).flat_map(|(row, it)| it.iter().map(move |it| (row, it)));
        for (row, text) in all() {
            for (other_row, other) in all() {
                let equal = digest(text).whole == digest(other).whole;
                assert_eq!(equal, row == other_row, "{text} and {other}");
            }
        }
    }

    #[test]
    fn the_wanted_member_is_taken_from_the_top_level_alone() {
        let nested = r#"{"v":{"x":1}}"#;
        assert_eq!(
            digest(r#"{"x":0,"v":{"x":1}}"#).wanted,
            Some(digest(nested).whole)
        );
        assert_eq!(digest(r#"{"x":{"v":1}}"#).wanted, None);
        assert_eq!(digest("{}").wanted, None);
    }

    #[test]
    fn other_text_is_refused_at_its_fault_and_any_depth_is_read() {
        for (text, offset) in [
            ("", 0),
            ("[1,]", 3),
            ("[1}", 2),
            ("1 2", 1),
            ("{'a':1}", 1),
            ("\"\\q\"", 1),
        ] {
            assert_eq!(Digest::of(text.as_bytes()), Err(offset), "{text}");
        }
        digest(&("[".repeat(200_000) + &"]".repeat(200_000)));
    }
}
