//! The rules as docs/rules.md words them, on a whole body and with no regard for speed.
//!
//! It shares no code with `jsontally-rules`, and takes its case folding from another library.

use std::collections::BTreeSet;

use jsontally_rules::Rule::{self, *};
use jsontally_rules::Rules;

use crate::number::Decimal;
use crate::text::unescape;

/// The name of a rule or limit, and the offset.
pub(super) type Refused = (&'static str, usize);

pub(super) fn check(rules: &Rules, body: &[u8]) -> Result<(), Refused> {
    let text = body.utf8_chunks().next().map_or("", |it| it.valid());
    let skips_a_mark = text.starts_with('\u{feff}') && !rules.has(NotJson);
    let mut reader = Reader {
        rules,
        text,
        at: if skips_a_mark { 3 } else { 0 },
        open: Vec::new(),
        has_met_a_number: false,
    };
    let verdict = match reader.document() {
        _ if *rules == Rules::NONE => Ok(()),
        Ok(()) if reader.at < body.len() => reader.not_json(),
        verdict => verdict,
    };
    match verdict {
        Err(("not-json", offset)) if !rules.has(NotJson) => {
            let has_an_object = reader.open.iter().any(Option::is_some);
            let before = [(has_an_object, b'{'), (reader.has_met_a_number, b'0')];
            let before = before.into_iter().filter(|it| it.0).map(|it| it.1);
            let mut signs = before.chain(body[offset..].iter().copied());
            (signs.find_map(|it| at_risk(rules, it))).map_or(Ok(()), |it| Err((it, offset)))
        }
        verdict => verdict,
    }
}

fn at_risk(rules: &Rules, byte: u8) -> Option<&'static str> {
    let rule = |rule: Rule, bytes: &[u8]| (rule.name(), rules.has(rule) && bytes.contains(&byte));
    let all = [
        rule(RepeatedName, b"{"),
        rule(SimilarName, b"{"),
        rule(SpecialName, b"{"),
        ("members", rules.max_members() != u64::MAX && byte == b'{'),
        ("name", rules.max_name_bytes() != u64::MAX && byte == b'{'),
        rule(OddString, b"\\\0\xED"),
        rule(InexactNumber, b"0123456789"),
    ];
    all.into_iter().find(|it| it.1).map(|it| it.0)
}

struct Reader<'a> {
    rules: &'a Rules,
    text: &'a str,
    at: usize,
    /// `None` is an array.
    open: Vec<Option<Object>>,
    has_met_a_number: bool,
}

#[derive(Default)]
struct Object {
    members: u64,
    latest: String,
    names: BTreeSet<String>,
    folded: BTreeSet<String>,
}

impl Reader<'_> {
    fn document(&mut self) -> Result<(), Refused> {
        loop {
            self.skip_whitespace();
            let opener = self.at;
            if self.eat("[{") {
                if self.open.len() == 65_536 {
                    return Err(("depth", opener));
                }
                let is_object = self.text[opener..].starts_with('{');
                self.open.push(is_object.then(Object::default));
                self.skip_whitespace();
                if !self.text[self.at..].starts_with(self.closer()) {
                    self.name_if_due()?;
                    continue;
                }
            } else {
                self.scalar()?;
            }
            loop {
                self.skip_whitespace();
                if self.open.is_empty() {
                    return Ok(());
                } else if self.eat(self.closer()) {
                    self.open.pop();
                } else if self.eat(",") {
                    break self.name_if_due()?;
                } else {
                    return self.not_json();
                }
            }
        }
    }

    fn closer(&self) -> &'static str {
        match self.open.last() {
            Some(Some(_)) => "}",
            _ => "]",
        }
    }

    fn name_if_due(&mut self) -> Result<(), Refused> {
        let Some(Some(Object { members, .. })) = self.open.last() else {
            return Ok(());
        };
        let (rules, is_full) = (self.rules, *members == self.rules.max_members());
        self.skip_whitespace();
        let start = self.at;
        self.expect("\"")?;
        if is_full {
            return Err(("members", start));
        }
        let name = self.rest_of_string(rules.max_name_bytes())?;
        let owner = self.open.iter().nth_back(1).and_then(Option::as_ref);
        let is_special = ["__proto__", "json_class"].contains(&&*name)
            || name.starts_with("$serde_json::private::")
            || name == "prototype" && owner.is_some_and(|it| it.latest == "constructor");
        let is_misspelt =
            rules.names().any(|it| fold(it) == fold(&name)) && rules.names().all(|it| it != name);

        let object = self.open.last_mut().and_then(Option::as_mut);
        let object = object.expect("a name is due");
        let is_repeated = !object.names.insert(name.clone());
        let is_similar = !object.folded.insert(fold(&name)) && !is_repeated;
        (object.members, object.latest) = (object.members + 1, name);
        self.refuse(RepeatedName, is_repeated, start)?;
        self.refuse(SimilarName, is_similar || is_misspelt, start)?;
        self.refuse(SpecialName, is_special, start)?;
        self.skip_whitespace();
        self.expect(":")
    }

    fn scalar(&mut self) -> Result<(), Refused> {
        let word = match self.text[self.at..].chars().next() {
            Some('"') => {
                self.at += 1;
                return self.rest_of_string(u64::MAX).map(drop);
            }
            Some('-' | '0'..='9') => return self.number(),
            Some('t') => "true",
            Some('f') => "false",
            _ => "null",
        };
        (0..word.len()).try_for_each(|it| self.expect(&word[it..=it]))
    }

    fn rest_of_string(&mut self, most_bytes: u64) -> Result<String, Refused> {
        let (start, mut content) = (self.at, String::new());
        loop {
            if (self.at - start) as u64 > most_bytes {
                return Err(("name", start - 1));
            }
            let rest = &self.text[self.at..];
            let (point, length) = match rest.chars().next() {
                Some('"') => return self.expect("\"").map(|()| content),
                Some('\\') => unescape(rest.as_bytes()).ok_or(("not-json", self.at))?,
                Some(character @ ' '..) => (character.into(), character.len_utf8()),
                _ => return Err(("not-json", self.at)),
            };
            let character = char::from_u32(point);
            self.refuse(OddString, matches!(character, None | Some('\0')), self.at)?;
            content.push(character.unwrap_or('\u{fffd}'));
            self.at += length;
        }
    }

    fn number(&mut self) -> Result<(), Refused> {
        let start = self.at;
        self.has_met_a_number = true;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("eE") {
            self.eat("+-");
            self.digits()?;
        }
        self.refuse(InexactNumber, is_inexact(&self.text[start..self.at]), start)
    }

    fn digits(&mut self) -> Result<(), Refused> {
        self.expect("0123456789")?;
        while self.eat("0123456789") {}
        Ok(())
    }

    fn skip_whitespace(&mut self) {
        while self.eat(" \t\r\n") {}
    }

    fn eat(&mut self, any_of: &str) -> bool {
        let is_there = self.text[self.at..].starts_with(|it| any_of.contains(it));
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, any_of: &str) -> Result<(), Refused> {
        if self.eat(any_of) {
            Ok(())
        } else {
            self.not_json()
        }
    }

    fn not_json(&self) -> Result<(), Refused> {
        Err(("not-json", self.at))
    }

    fn refuse(&self, rule: Rule, is_broken: bool, offset: usize) -> Result<(), Refused> {
        match is_broken && self.rules.has(rule) {
            true => Err((rule.name(), offset)),
            false => Ok(()),
        }
    }
}

fn fold(name: &str) -> String {
    let folded = |it| unicode_case_mapping::case_folded(it).and_then(|it| char::from_u32(it.get()));
    name.chars().map(|it| folded(it).unwrap_or(it)).collect()
}

fn is_inexact(number: &str) -> bool {
    if number.len() > 50 {
        return true;
    }
    let double = number.parse::<f64>().expect("it is a number").abs();
    let is_past_safe = double >= 2_f64.powi(53);
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let digits = mantissa.replace(['-', '.'], "");
    let digits = digits.trim_start_matches('0');
    let is_past_largest = double == f64::MAX && digits > &format!("{:.0}", f64::MAX)[..];
    let is_held = || {
        Decimal::parse(number.trim_start_matches('-')) == Decimal::parse(&format!("{double:.0}"))
    };
    digits.len() > 17
        || exponent.parse::<f64>().is_ok_and(|it| it > 308.0)
        || double.is_infinite()
        || is_past_largest
        || double == 0.0 && !digits.is_empty()
        || is_past_safe && !number.contains(['.', 'e', 'E'])
        || is_past_safe && double <= 2_f64.powi(64) && !is_held()
}
