//! Holds one answer to the exact reading of its input.
//!
//! A typed field may round a number to the nearest double before it converts it.

use std::borrow::Cow;
use std::ops::Range;

use super::number;
use crate::decoders::Reads;
use crate::diff::{WANTED, check_value};
use crate::tree::Tree;
use crate::{Answer, Error, Law, OracleInfo, Outcome};

/// How many values that a decoder keeps for one name are judged.
const MOST_REPEATS: usize = 16;

/// One place where an answer is not the exact reading. A rejection may still be a decoder's right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Deviation {
    pub(crate) law: Law,
    pub(super) part: Part,
    /// In the input, and in the text of the answer.
    pub(crate) written: Range<usize>,
    pub(super) read: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Document,
    Number,
    String,
    Name,
    Structure,
}

/// All of them, so that one which is excused hides no other. Where the input is not `valid`, only a
/// crash or a hang is one.
pub(crate) fn deviations(
    oracle: &OracleInfo,
    input: &[u8],
    is_valid: bool,
    answer: &Answer,
) -> Result<Vec<Deviation>, Error> {
    let whole = |law| Deviation {
        law,
        part: Part::Document,
        written: 0..input.len(),
        read: 0..0,
    };
    let value = match (&answer.outcome, &answer.value) {
        (Outcome::Crashed(_) | Outcome::TimedOut, _) => return Ok(vec![whole(Law::Crash)]),
        _ if !is_valid => return Ok(Vec::new()),
        (Outcome::Rejected(_), _) => return Ok(vec![whole(Law::Rejection)]),
        (_, Some(value)) if **value != *input || oracle.reads.is_one_member() => value,
        _ => return Ok(Vec::new()),
    };
    let mut comparison = Comparison {
        written: Tree::of(input),
        read: Tree::of(value),
        reads: oracle.reads,
        pending: vec![(0, 0)],
        found: Vec::new(),
    };
    if !comparison.read.is_whole() {
        check_value(oracle, input, value)?;
    }
    while let Some((written, read)) = comparison.pending.pop() {
        let before = comparison.pending.len();
        comparison.values(written, read);
        comparison.pending[before..].reverse();
    }
    // An adapter's bad text is not its decoder's fault.
    if comparison.found.iter().any(|it| it.law == Law::Misread) {
        check_value(oracle, input, value)?;
    }
    Ok(comparison.found)
}

struct Comparison<'a> {
    written: Tree<'a>,
    read: Tree<'a>,
    reads: Reads,
    /// Nodes of the two that should mean the same.
    pending: Vec<(usize, usize)>,
    found: Vec<Deviation>,
}

type Members<'a> = Vec<(Cow<'a, [u8]>, usize)>;

impl Comparison<'_> {
    fn values(&mut self, written: usize, read: usize) {
        match (self.written.text(written)[0], self.read.text(read)[0]) {
            (b'{', b'{') => self.objects(written, read),
            (b'[', b'[') if self.are_as_long(written, read) => {
                (self.pending).extend(self.written.children(written).zip(self.read.children(read)));
            }
            _ => {
                if let Some((law, part)) = self.fault(written, read) {
                    self.note(law, part, written, read);
                }
            }
        }
    }

    fn are_as_long(&self, written: usize, read: usize) -> bool {
        self.written.children(written).count() == self.read.children(read).count()
    }

    /// For two nodes that cannot be compared part by part.
    fn fault(&self, written: usize, read: usize) -> Option<(Law, Part)> {
        let (own, theirs) = (self.written.text(written), self.read.text(read));
        match (own[0], self.reads) {
            // What a typed field makes of another type is its choice.
            (b'-' | b'0'..=b'9', Reads::Integer) => {
                number::fault(own, theirs).map(|_| (Law::Misread, Part::Number))
            }
            (first, Reads::Integer | Reads::Text) if (first, self.reads) != (b'"', Reads::Text) => {
                None
            }
            (b'[' | b'{', _) => Some((Law::Misread, Part::Structure)),
            _ if own == theirs => None,
            (b'"', _) => {
                let content = self.written.content(written);
                let is_right = theirs[0] == b'"'
                    && (content == self.read.content(read) || has_lone_surrogate(&content));
                (!is_right).then_some((Law::Misread, Part::String))
            }
            (b't' | b'f' | b'n', _) => Some((Law::Misread, Part::Structure)),
            _ => number::fault(own, theirs).map(|law| (law, Part::Number)),
        }
    }

    /// Which value of a repeated name stays is open, and so is merging them. But a scalar has to be
    /// one of them, and so has an array or object that only one of them can have become.
    fn repeated(&mut self, written: &[usize], likeliest: usize, read: usize) {
        let first = self.read.text(read)[0];
        if matches!(first, b'[' | b'{') {
            let mut alike = written
                .iter()
                .filter(|&&it| self.written.text(it)[0] == first);
            if let (Some(&only), None) = (alike.next(), alike.next())
                && (first == b'{' || self.are_as_long(only, read))
            {
                self.pending.push((only, read));
            }
        } else if written
            .iter()
            .all(|&it| matches!(self.fault(it, read), Some((Law::Misread, _))))
        {
            self.pending.push((likeliest, read));
        }
    }

    fn objects(&mut self, written: usize, read: usize) {
        let (mut own, theirs) = (members(&self.written, written), members(&self.read, read));
        if written == 0 && self.reads.is_one_member() {
            own.retain(|(name, _)| **name == *WANTED);
        }
        let mut theirs = theirs.chunk_by(|a, b| a.0 == b.0).peekable();
        // A name with a lone surrogate may become any other, or none.
        if own.iter().any(|(name, _)| has_lone_surrogate(name)) {
            return;
        }
        let (before, mut has_extra, mut missing) = (self.pending.len(), false, None);
        for same in own.chunk_by(|a, b| a.0 == b.0) {
            let (name, node) = &same[0];
            while theirs.next_if(|it| it[0].0 < *name).is_some() {
                has_extra = true;
            }
            match (same, theirs.next_if(|it| it[0].0 == *name)) {
                ([_], Some([(_, found)])) => self.pending.push((node + 1, found + 1)),
                ([_, _, ..], Some(found)) => {
                    let values = Vec::from_iter(same.iter().map(|(_, name)| name + 1));
                    // Each is held against all, so a decoder that keeps thousands would take too long.
                    for (at, (_, name)) in found.iter().enumerate().take(MOST_REPEATS) {
                        let likeliest = values[(values.len() + at).saturating_sub(found.len())];
                        self.repeated(&values, likeliest, name + 1);
                    }
                }
                (_, Some(_)) => has_extra = true,
                (_, None) => missing = missing.or(Some(*node)),
            }
        }
        match missing {
            Some(name) => {
                // Its value may have gone to another name, which is no second fault.
                self.pending.truncate(before);
                self.note(Law::Misread, Part::Name, name, read);
            }
            None if has_extra || theirs.next().is_some() => {
                self.note(Law::Misread, Part::Structure, written, read)
            }
            None => {}
        }
    }

    fn note(&mut self, law: Law, part: Part, written: usize, read: usize) {
        let (written, read) = (self.written.span(written), self.read.span(read));
        self.found.push(Deviation {
            law,
            part,
            written,
            read,
        });
    }
}

/// The names of an object with their nodes, sorted.
pub(super) fn members<'a>(tree: &Tree<'a>, object: usize) -> Members<'a> {
    let mut members = Vec::from_iter(tree.names(object).map(|it| (tree.content(it), it)));
    members.sort_unstable();
    members
}

pub(super) fn has_lone_surrogate(content: &[u8]) -> bool {
    str::from_utf8(content).is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(reads: Reads, input: &str, value: &str) -> Result<Vec<(Law, Part)>, Error> {
        let answer = Answer {
            value: Some(value.as_bytes().into()),
            ..Outcome::Accepted(1).into()
        };
        let oracle = OracleInfo {
            reads,
            ..OracleInfo::default()
        };
        let found = deviations(&oracle, input.as_bytes(), true, &answer)?;
        Ok(found.iter().map(|it| (it.law, it.part)).collect())
    }

    #[test]
    fn only_a_change_of_meaning_is_a_deviation() {
        for (input, value, part) in [
            (
                r#"{"a":1,"b":["é\n"]}"#,
                r#" { "b":["\u00e9\u000a"], "\u0061":1.0 } "#,
                None,
            ),
            (r#"{"a":1,"a":2,"b":3}"#, r#"{"a":2,"b":3}"#, None),
            (r#"["\ud800",{"\udc00":1}]"#, r#"["?",{"":1}]"#, None),
            (
                r#"{"a":1,"a":2,"b":3}"#,
                r#"{"a":2,"b":4}"#,
                Some(Part::Number),
            ),
            (r#"{"a":1,"a":2}"#, "{}", Some(Part::Name)),
            (r#"{"a":1,"a":2}"#, r#"{"a":1}"#, None),
            (r#"{"a":1,"a":2}"#, r#"{"a":[1,2]}"#, None),
            (
                r#"{"a":{"b":1},"a":{"c":2}}"#,
                r#"{"a":{"b":1,"c":2}}"#,
                None,
            ),
            (r#"{"a":1,"a":2}"#, r#"{"a":3}"#, Some(Part::Number)),
            (
                r#"{"a":1,"a":{"b":2}}"#,
                r#"{"a":{"b":3}}"#,
                Some(Part::Number),
            ),
            (r#"["\ud800","ab"]"#, r#"["?","a"]"#, Some(Part::String)),
            (r#"{"ab":1}"#, r#"{"a":1}"#, Some(Part::Name)),
            (r#"{"b":1}"#, r#"{"a":1,"b":1}"#, Some(Part::Structure)),
            (r#"{"b":1}"#, r#"{"b":1,"c":1}"#, Some(Part::Structure)),
            (r#"{"b":1}"#, r#"{"b":1,"b":1}"#, Some(Part::Structure)),
            ("[1,2]", "[1]", Some(Part::Structure)),
            ("[[]]", "[{}]", Some(Part::Structure)),
            ("true", "1", Some(Part::Structure)),
            ("1", "true", Some(Part::Number)),
            (r#""1""#, "1", Some(Part::String)),
        ] {
            let expected = Vec::from_iter(part.map(|it| (Law::Misread, it)));
            assert_eq!(
                judged(Reads::Document, input, value).unwrap(),
                expected,
                "{input} as {value}"
            );
        }
    }

    #[test]
    fn a_rounded_number_hides_no_other_fault() {
        let found = judged(
            Reads::Document,
            r#"[0.3,"ab"]"#,
            r#"[0.30000000000000004,"a"]"#,
        );
        assert_eq!(
            found.unwrap(),
            [(Law::Rounding, Part::Number), (Law::Misread, Part::String)]
        );
    }

    #[test]
    fn a_struct_owes_only_its_field_and_may_convert_another_type() {
        for (reads, input, value, faults) in [
            (
                Reads::Struct,
                r#"{"x":1,"v":{"x":2}}"#,
                r#"{"v":{"x":2}}"#,
                0,
            ),
            (Reads::Struct, r#"{"v":{"x":2}}"#, r#"{"v":{}}"#, 1),
            (Reads::Struct, r#"{"V":1}"#, r#"{"v":1}"#, 1),
            (Reads::Integer, r#"{"v":"1"}"#, r#"{"v":1}"#, 0),
            (Reads::Integer, r#"{"v":1.9}"#, r#"{"v":1}"#, 1),
            (Reads::Text, r#"{"v":1}"#, r#"{"v":"1"}"#, 0),
        ] {
            assert_eq!(
                judged(reads, input, value).unwrap().len(),
                faults,
                "{input} as {value}"
            );
        }
    }

    #[test]
    fn text_that_is_not_json_is_the_adapters_error() {
        for value in ["", "[1", "[1]]", "[1] 2", "{'a':1}", "[x]", "\"a"] {
            assert!(judged(Reads::Document, "[1]", value).is_err(), "{value}");
        }
    }
}
