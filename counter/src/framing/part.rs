//! The headers of one part of a multipart body.

use std::mem;

use memchr::memchr;

use super::error::{Name, Uncountable};
use super::header::{self, Quoting, is};
use super::media::{self, Layout, Media};
use super::steps;

pub(super) const MALFORMED_HEADERS: Uncountable = Uncountable::Ambiguous(
    "the multipart body has a part without headers, or with one that is no `name: value` line of at most 16 KiB ending in CRLF",
);
const TWO_TYPES: Uncountable = Uncountable::Ambiguous("a part has two Content-Type headers");

/// What the headers so far say, and what a parser builds from them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Head {
    pub(super) layout: Layout,
    /// The levels of a name such as `a[b][c]`. Parsers disagree on where a name ends, and Rack falls
    /// back on the `Content-ID`, the file's name and the type, so these are the steps of every header.
    pub(super) brackets: u64,
    /// Those besides the type and the name.
    pub(super) other_headers: u64,
    has_type: bool,
    has_name: bool,
    /// Rack finds this header anywhere, and takes the next line if it is empty.
    mentions_id: bool,
}

impl Head {
    /// Reads one header, which has no CR or LF.
    pub(super) fn read(&mut self, line: &[u8]) -> Result<(), Uncountable> {
        let Some((name, [b':', value @ ..])) = header::token(line) else {
            return Err(MALFORMED_HEADERS);
        };
        let is_disposition = is(name, "content-disposition");
        self.count_brackets(line, is_disposition.then_some(value));
        if is_disposition {
            check_disposition(header::trim(value))?;
            self.other_headers += u64::from(mem::replace(&mut self.has_name, true));
        } else if is(name, "content-type") {
            self.layout = Media::parse(value)?.layout_of_part()?;
            if mem::replace(&mut self.has_type, true) {
                return Err(TWO_TYPES);
            }
        } else {
            if is(name, "content-transfer-encoding") {
                media::allow_only(&["7bit", "8bit", "binary"], value, false)?;
            }
            media::check_coding(name, value)?;
            if !value.iter().all(|&byte| header::is_text(byte)) {
                return Err(MALFORMED_HEADERS);
            }
            self.other_headers += 1;
        }
        Ok(())
    }

    fn count_brackets(&mut self, line: &[u8], disposition: Option<&[u8]>) {
        let text = disposition.unwrap_or(line);
        let has_colon = memchr(b':', text).is_some();
        let mentions = |word| has_colon && media::after(text, word).is_some();
        self.mentions_id |= mentions("content-id:");
        let is_quoted = disposition.is_some() && !self.mentions_id && !mentions("content-type:");
        self.brackets += steps::in_header(line, is_quoted);
    }
}

/// Go escapes a quote in a name with a backslash. Browsers write `%22`, and leave a backslash alone.
fn check_disposition(text: &[u8]) -> Result<(), Uncountable> {
    let parsed = header::token(text).and_then(|(_, rest)| {
        let parse = |quoting| header::parameters(rest, quoting, drop);
        parse(Quoting::Html).or_else(|| parse(Quoting::Http))
    });
    parsed.ok_or_else(|| Uncountable::Malformed("Content-Disposition", Name::new(text)))
}
