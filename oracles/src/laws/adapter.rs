//! The law `adapter`. An adapter that reports too little would let any count pass.

use std::cell::OnceCell;

use super::Valid;
use crate::decoders::Reads;
use crate::inputs::probes::PLAIN;
use crate::text::{quantity, tokens};
use crate::{Law, OracleInfo, Outcome, Violation};

/// What any decoder that accepts one input must have built.
pub(super) struct Owed<'a> {
    input: &'a [u8],
    held: Option<Valid>,
    least: OnceCell<u64>,
}

impl<'a> Owed<'a> {
    pub(super) fn of(input: &'a [u8], held: Option<Valid>) -> Self {
        let least = OnceCell::new();
        Self { input, held, least }
    }

    /// A struct leaves out the members that it has no field for.
    pub(super) fn is_owed_by(oracle: &OracleInfo) -> bool {
        oracle.has_adapter() && oracle.reads != Reads::Struct
    }

    pub(super) fn judge(&self, oracle: &OracleInfo, outcome: &Outcome) -> Result<(), Violation> {
        let most = self.held.map_or(1, |held| held.values);
        let what = match *outcome {
            Outcome::Accepted(built) if built < most && built < self.least() => format!(
                "accepted the input and reported {}, but must have built at least {}",
                quantity(built, "value"),
                self.least()
            ),
            Outcome::Rejected(_) if PLAIN.contains(&self.input) => {
                "rejected plain JSON, so its other rejections show nothing".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Violation {
            built: outcome.built(),
            ..Violation::by(oracle, Law::Adapter, &what)
        })
    }

    fn least(&self) -> u64 {
        *self.least.get_or_init(|| match self.held {
            // Under the reserved name a decoder may build a string's content in the place of its object.
            Some(held) if !held.has_reserved_name => smallest_tree(self.input),
            _ => matches!(self.input.trim_ascii_start(), [b'[' | b'{', ..]).into(),
        })
    }
}

/// An array or object that is still open, or the documents around them.
#[derive(Default)]
struct Open<'a> {
    /// The size of each value in it.
    sizes: Vec<u64>,
    names: Vec<&'a [u8]>,
}

impl Open<'_> {
    fn smallest(&self) -> u64 {
        self.sizes.iter().copied().min().unwrap_or(0)
    }

    /// Of members whose names may be equal a decoder may keep any one. Names can become equal by
    /// unescaping, by repair of their encoding or by folding case.
    fn size(&self) -> u64 {
        let mut names: Vec<_> = self
            .names
            .iter()
            .map(|it| it.to_ascii_lowercase())
            .collect();
        names.sort_unstable();
        let is_plain = |name: &Vec<u8>| name.is_ascii() && !name.contains(&b'\\');
        let are_distinct = names.iter().all(is_plain) && names.windows(2).all(|it| it[0] != it[1]);
        1 + match are_distinct {
            true => self.sizes.iter().sum(),
            false => self.smallest(),
        }
    }
}

/// The fewest values in a tree that is built from `valid` JSON, or from any one of its documents.
fn smallest_tree(valid: &[u8]) -> u64 {
    let (mut inner, mut outer) = (Open::default(), Vec::new());
    let valid = valid.strip_prefix("\u{feff}".as_bytes()).unwrap_or(valid);
    for range in tokens(valid) {
        let (token, rest) = (&valid[range.clone()], &valid[range.end..]);
        match token[0] {
            b'[' | b'{' => outer.push(std::mem::take(&mut inner)),
            b']' | b'}' => {
                let size = inner.size();
                inner = outer.pop().expect("valid JSON is balanced");
                inner.sizes.push(size);
            }
            b',' | b':' => {}
            _ if rest.trim_ascii_start().starts_with(b":") => inner.names.push(token),
            _ => inner.sizes.push(1),
        }
    }
    inner.smallest()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RustOracle;
    use crate::decoders::Start;
    use crate::inputs::generate;
    use crate::laws::recognise;

    #[test]
    fn only_members_that_may_collide_can_be_lost() {
        for (json, least) in [
            ("", 0),
            (r#" [1,"a\"",[null],{}] "#, 6),
            (r#"{"a":[1,2],"b" :3}"#, 5),
            (r#"[{"a":[1,2],"a":3},4]"#, 4),
            (r#"{"a":[1,2],"A":3}"#, 2),
            (r#"{"a":[1,2],"\u0061":3}"#, 2),
            ("[1,2] [3]", 2),
            (r#"["\\","a,b",true,-1.5]"#, 5),
        ] {
            assert_eq!(smallest_tree(json.as_bytes()), least, "{json}");
        }
    }

    #[test]
    fn a_real_tree_is_never_smaller() {
        let tree = RustOracle::named("serde_json/value").unwrap();
        for input in generate::seeded(3).take(3000) {
            let outcome = tree.decode(&input).outcome;
            let owed = Owed::of(&input, recognise(&input).ok());
            assert_eq!(owed.judge(&tree.info, &outcome), Ok(()));
        }
    }

    #[test]
    fn an_adapter_owes_the_least_that_its_decoder_can_have_built() {
        let oracle = OracleInfo::default();
        for (json, least) in [
            ("[1,2]", 3),
            (r#"{"a":[1,2],"a":3}"#, 2),
            (r#"{"$serde_json::private::RawValue":"0"}"#, 1),
            (" [1,NaN]", 1),
            ("// only a comment", 0),
        ] {
            let owed = Owed::of(json.as_bytes(), recognise(json.as_bytes()).ok());
            for built in 0..6 {
                let judged = owed.judge(&oracle, &Outcome::Accepted(built));
                let expected = (built < least).then_some((Law::Adapter, Some(built)));
                let found = judged.err().map(|it| (it.law, it.built));
                assert_eq!(found, expected, "{json}");
            }
        }
    }

    #[test]
    fn an_adapter_may_reject_anything_but_plain_json() {
        let oracle = OracleInfo::default();
        let may_reject = |it| Owed::of(it, None).judge(&oracle, &Outcome::Rejected(0));
        assert!(may_reject(b"[0]").is_ok());
        assert!(PLAIN.iter().all(|it| may_reject(it).is_err()));
    }

    #[test]
    fn of_the_adapters_only_a_struct_owes_nothing() {
        let owes = |start, reads| {
            Owed::is_owed_by(&OracleInfo {
                start,
                reads,
                ..OracleInfo::default()
            })
        };
        assert!(owes(Start::Program, Reads::Document));
        assert!(!owes(Start::Program, Reads::Struct) && !owes(Start::InProcess, Reads::Document));
    }
}
