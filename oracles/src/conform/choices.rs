//! What RFC 8259 leaves open, and what a decoder makes of it.

use super::exam::Exam;
use super::rows::{Origin, row};
use crate::decoders::Reads;
use crate::diff::are_alike;
use crate::text::excerpt;
use crate::{Error, Law, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Question {
    RepeatedName,
    LoneSurrogate,
    LargeInteger,
    Overflow,
    Underflow,
    /// For a typed field: any document but one with just that field, of just that type.
    OtherType,
}

impl Question {
    pub(super) fn name(self) -> &'static str {
        self.words().0
    }

    pub(super) fn title(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::RepeatedName => ("repeated-name", "a repeated name"),
            Self::LoneSurrogate => ("lone-surrogate", "a lone surrogate"),
            Self::LargeInteger => ("large-integer", "an integer past 2^53"),
            Self::Overflow => ("overflow", "a number too large for a double"),
            Self::Underflow => ("underflow", "a number too small for a double"),
            Self::OtherType => ("other-type", "what does not fit its field"),
        }
    }
}

/// What follows `{"v":`, and the words for the values that it is commonly read as.
type Asked = (
    Question,
    &'static str,
    &'static [(&'static str, &'static str)],
);

#[rustfmt::skip]
const ASKED: &[Asked] = &[
    (Question::RepeatedName, r#"1,"v":2"#, &[("1", "keeps the first"), ("2", "keeps the last"), (r#"1,"v":2"#, "keeps both")]),
    (Question::LoneSurrogate, r#""a\ud800bcdefgh""#, &[
        (r#""a\ud800bcdefgh""#, "keeps it"), (r#""a\ufffdbcdefgh""#, "reads U+FFFD"), (r#""abcdefgh""#, "drops it"),
    ]),
    (Question::LargeInteger, "9007199254740993", &[("9007199254740993", "reads it exactly"), ("9007199254740992", "reads the nearest double")]),
    (Question::Overflow, "1e400", &[("1e400", "reads it exactly"), ("Infinity", "reads Infinity"), ("null", "reads null")]),
    (Question::Underflow, "1e-400", &[("1e-400", "reads it exactly"), ("0", "reads 0")]),
];

const ASKED_OF_AN_INTEGER: Asked = (Question::OtherType, r#""1""#, &[("1", "converts it")]);
const ASKED_OF_A_STRING: Asked = (Question::OtherType, "1", &[(r#""1""#, "converts it")]);

impl Exam<'_> {
    pub(super) fn ask_open_questions(&mut self) -> Result<(), Error> {
        let asked = match self.oracle.reads {
            Reads::Integer => &[ASKED[0], ASKED_OF_AN_INTEGER],
            Reads::Text => &[ASKED[1], ASKED_OF_A_STRING],
            _ => ASKED,
        };
        let document = |value: &str| format!("{{\"v\":{value}}}").into_bytes();
        for &(question, value, readings) in asked {
            let input = document(value).into();
            let verdict = self.ask_one(&input)?;
            let origin = Origin::axis("choices");
            let is_read_as = |text: &str| {
                (verdict.answer.value.as_ref()).is_some_and(|it| are_alike(it, &document(text)))
            };
            let known = readings.iter().find(|(text, _)| is_read_as(text));
            let words = match (&verdict.answer.outcome, known) {
                (Outcome::Rejected(_), _) => {
                    self.rejects_for(question, &input, &origin);
                    continue;
                }
                _ if verdict.breaks(Law::Misread) || verdict.breaks(Law::Crash) => {
                    self.charge_all(&input, &verdict, &origin)?;
                    continue;
                }
                (_, Some(&(_, words))) => words,
                _ => &match &verdict.answer.value {
                    Some(value) => format!("reads {} as {}", excerpt(&input), excerpt(value)),
                    None => "accepts it".into(),
                },
            };
            let detail = format!("{}: {words}", question.title());
            (self.report.choices).push(row(
                question.name(),
                detail,
                &input,
                Some(&verdict.answer),
                &origin,
            ));
        }
        Ok(())
    }

    /// Notes that it rejects `input` for what is open in it.
    pub(super) fn rejects_for(&mut self, question: Question, input: &[u8], origin: &Origin) {
        let (id, choices) = (rejecting(question), &mut self.report.choices);
        if !choices.iter().any(|it| it.id == id) {
            let is_sometimes = choices.iter().any(|it| it.id == question.name());
            let words = if is_sometimes {
                "rejects some"
            } else {
                "rejects it"
            };
            choices.push(row(
                &id,
                format!("{}: {words}", question.title()),
                input,
                None,
                origin,
            ));
        }
        origin.note_in(choices.iter_mut().filter(|it| it.id == id));
    }

    pub(super) fn is_known_to_reject(&self, question: Question) -> bool {
        self.report
            .choices
            .iter()
            .any(|it| it.id == rejecting(question))
    }
}

fn rejecting(question: Question) -> String {
    format!("{}/rejected", question.name())
}
