//! The exact reading of RFC 8259, as an oracle.

use std::time::Duration;

use super::Oracle;
use crate::laws::recognise_document;
use crate::{Answer, Bytes, Error, OracleInfo, Outcome};

/// It has no limit, rounds no number and keeps every member. So its value is the input itself.
pub(super) struct Reference(OracleInfo);

impl Reference {
    pub(super) fn new() -> Self {
        Self(OracleInfo {
            name: "reference".into(),
            decoder: "reference".into(),
            version: "RFC 8259".into(),
            ..OracleInfo::default()
        })
    }
}

impl Oracle for Reference {
    fn info(&self) -> &OracleInfo {
        &self.0
    }

    fn answer(
        &mut self,
        inputs: &[Bytes],
        _: Duration,
        answers: &mut Vec<Answer>,
    ) -> Result<(), Error> {
        answers.extend(inputs.iter().map(|input| match recognise_document(input) {
            Some(held) => Answer {
                value: Some((**input).into()),
                ..Outcome::Accepted(held.values).into()
            },
            None => Outcome::Rejected(0).into(),
        }));
        Ok(())
    }
}
