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
//!
//! # Streams
//!
//! - The byte limit also applies to a blank line, and includes a byte-order mark. Such a mark breaks
//!   the rule `not-json`.
//! - An event's type and id may each have as many bytes as its data may, or 1 KiB if that is more.
//! - A streaming decoder reads on past a line break. So in a [`Gate`], a line that leaves a string,
//!   array or object open is also counted together with the following lines, until that closes. A
//!   line with a hazard is counted together with all later lines.
//!
//! # Where parsers disagree
//!
//! Python's `splitlines` also ends a line at a lone CR, VT, FF, U+001C to U+001E, U+0085, U+2028 and
//! U+2029. So what follows one of these in a string, after a colon or anywhere in an event is counted
//! a second time, as far as a decoder could read it from there. In a sequence, the same goes for LF.
//!
//! In an event, every further byte counts as a value, and toward the limits on strings and numbers,
//! after any of the following. The refusal then says why the count was high.
//!
//! | the count rises after | because |
//! | --- | --- |
//! | a `data:` that follows one of those rare line breaks | clients join different sets of lines |
//! | a line of data that ends inside a string or after a colon | many clients decode each line separately |
//! | a lone CR inside a string, together with an LF, with an unknown field, or with other lines inside an open document | some clients split only at LF |
//! | an unknown field that starts with `d`, with `D` or not with a letter | some clients trim lines, ignore case, or decode a line that has no field name |
//!
//! # Headers
//!
//! - A `Content-Type` has to follow RFC 9110's grammar. An empty one counts as none, and
//!   `codecs=vp8,opus` may stand without quotes, as browsers send it.
//! - A part may not have two, even equal ones. `Content_Type` is one too, and may not stand alone.
//! - A body's type may not have `multipart` or `urlencoded` only in a parameter.
//! - Most charsets are refused because they could hide values. In Shift JIS, a backslash byte can be
//!   half of a character, so the scanner and a decoder would disagree on where a string ends.
//!
//! # Bodies that are not declared as JSON
//!
//! A server stops counting these where every strict decoder has failed. Some decoders skip a member
//! without checking it, so after a member's name an error ends the count only once its document has
//! closed. A backslash outside a string there, as in a comment, is a hazard.
//!
//! Where a request of no known type is also counted as a form, a field ends only at `&`, and its name
//! at the first `=`. The steps of a name count as at most 200 values, and as no levels. In the lenient
//! dialect, `&` or `=` in a string may get such a request refused.
//!
//! # Forms and multipart
//!
//! Each field or part is one value, or as many as its JSON has. JSON in a field's name counts too.
//!
//! | also counts | because |
//! | --- | --- |
//! | a value and a level for each step of a name: a `[`, or a key straight after `]`. In a part, that is each step in any header, escaped or not | qs, multer and PHP nest `a[b][c]`. Rack 2 also nests `a]b]c`, and may take a name from another header |
//! | a value for each header of a part besides `Content-Disposition` and `Content-Type` | parsers keep them |
//! | a value for each bare `;` and each further `=` in a URL-encoded field, and the JSON after that `=` | some parsers end a field at `;`, and qs ends a name at `]=` |
//! | a field with a bare quote as it was sent, if that counts higher | qs leaves a field escaped if one of its escapes is malformed |
//! | a URL-encoded form with bare bytes outside ASCII as Node reads it, if that counts higher | formidable drops their high bit, and `URLSearchParams` may keep only the low byte of a character |
//! | the text before the first part and after the last | Django reads it as two more parts |
//!
//! # Tests
//!
//! `tests/framing/laws.rs` compares each framing with another parser: `BufRead::lines` and
//! `serde_json`'s stream, `BufRead::split`, eventsource-stream, `form_urlencoded` and multer. However
//! the body is read, `serde_json` must not build more values or levels, or a longer string, than were
//! counted, and the count must not depend on the chunks.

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
