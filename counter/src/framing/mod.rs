//! Bodies that hold many documents: JSON lines, event streams, JSON text sequences and forms.
//!
//! One stray quote in such a body hides the later documents from a count of the whole, so each
//! document is counted from a fresh state. Which type does that depends on who splits the body.
//!
//! | who splits it | limits apply to | type |
//! | --- | --- | --- |
//! | nobody: it is only counted | each record | [`RecordCounter`] |
//! | jsontally, which hands on the records | each record | [`Splitter`], behind [`read_records`](crate::read_records) |
//! | another parser, as the bytes pass | each record | [`Gate`] |
//! | another parser or none, once all of it has passed | all the records together | [`BodyMeter`] |
//!
//! Parsers disagree on where a record ends, so the last two allow for each way of reading it.

// Headers:       `header` is the grammar, `media` a body's type, and `part` a part's headers.
// One text:      `scan` counts it. `document` stops where `syntax` and `wide` say that decoders fail.
// Many records:  `tallies` adds them up, `bulk` takes many at once, and `echoes` counts a second split.
// Splitting:     `counter` and `events` by the rules, `wary` for any parser, `form`, `forms`, `multipart`.
// Field names:   `steps` counts the containers that a parser builds from one.
// A whole body:  `body` charges the higher of its `readings` and its `parts`.

mod body;
mod bulk;
mod counter;
mod document;
mod echoes;
mod error;
mod escapes;
mod events;
mod find;
mod form;
mod forms;
mod gate;
mod header;
mod kind;
mod media;
mod multipart;
mod nesting;
mod part;
mod parts;
mod readings;
mod record;
mod scan;
mod steps;
mod syntax;
mod tallies;
mod wary;
mod wide;

pub use body::BodyMeter;
pub use counter::{RecordCounter, Splitter};
pub use error::Error;
pub use gate::Gate;
pub use kind::Framing;
#[cfg(any(feature = "reqwest", feature = "tower"))]
pub(crate) use media::{check_for, pairs};
pub use record::Record;
