//! The rows of a report, and where their inputs came from.

use jsontally_report::conform::Row;

use crate::Answer;
use crate::diff::first_difference;
use crate::text::{excerpt, excerpt_around};

/// A sweep, or a file of the user's.
#[derive(Clone)]
pub(super) struct Origin {
    pub(super) axis: &'static str,
    pub(super) file: Option<String>,
}

impl Origin {
    pub(super) fn axis(axis: &'static str) -> Self {
        Self { axis, file: None }
    }

    pub(super) fn file(name: String) -> Self {
        Self {
            axis: "files",
            file: Some(name),
        }
    }

    /// Adds a file to those that each of `rows` explains.
    pub(super) fn note_in<'a>(&self, rows: impl IntoIterator<Item = &'a mut Row>) {
        let Some(file) = &self.file else { return };
        for row in rows.into_iter().filter(|it| it.files.last() != Some(file)) {
            row.files.push(file.clone());
        }
    }
}

pub(super) fn row(
    id: &str,
    detail: String,
    input: &[u8],
    answer: Option<&Answer>,
    origin: &Origin,
) -> Row {
    let value = answer.and_then(|it| it.value.as_deref());
    let around = |own, other| excerpt_around(own, first_difference(own, other).unwrap_or(0));
    Row {
        id: id.into(),
        detail,
        excerpt: value.map_or_else(|| excerpt(input), |it| around(input, it)),
        reading: value.map(|it| around(it, input)),
        from: origin.axis.into(),
        ..Row::default()
    }
}
