//! Finds the parts of a multipart body (RFC 2046), and refuses one that parsers would split in
//! different ways.

use std::mem;
use std::sync::Arc;
use std::vec::Vec;

use memchr::memmem::Finder;
use memchr::{memchr, memchr2};

use super::error::Uncountable;
use super::part::{Head, MALFORMED_HEADERS};

const HEADER_BYTES: usize = 16 << 10;
const CRLF: &[u8] = b"\r\n";

const STRAY_BOUNDARY: Uncountable = Uncountable::Ambiguous(
    "the multipart body has its boundary elsewhere than on a CRLF line of its own before a part or at the end",
);
const STRAY_HEADER: Uncountable = Uncountable::Ambiguous(
    "the multipart body has a colon outside its parts, which some parsers take for a header",
);

/// What a body is made of, in order.
pub(super) enum Piece<'a> {
    /// More of the current part, or of the text before the first or after the last.
    Text(&'a [u8]),
    /// The same, where a delimiter follows.
    LastText(&'a [u8]),
    /// The text of a part begins.
    Part(Head),
    /// The text after the last part begins.
    Epilogue,
}

/// Reads a body in chunks, and holds no more than a header line.
#[derive(Clone, Debug)]
pub(super) struct Multipart {
    /// Two hyphens and the boundary.
    delimiter: Arc<Finder<'static>>,
    place: Place,
    /// What may be the start of a delimiter, or else the line so far.
    held: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    /// Nothing has come but what may be the first delimiter, which needs no line break before it.
    Start,
    Preamble,
    AfterDelimiter,
    Headers {
        head: Head,
        bytes: usize,
    },
    Content,
    Epilogue,
}

impl Multipart {
    pub(super) fn new(boundary: &[u8]) -> Self {
        Self {
            delimiter: Finder::new(&[b"--", boundary].concat()).into_owned().into(),
            place: Place::Start,
            held: Vec::new(),
        }
    }

    /// Whether the headers of a part are being read, so that an error belongs to that part.
    pub(super) fn is_in_headers(&self) -> bool {
        matches!(self.place, Place::Headers { .. })
    }

    /// Hands `take` all that `chunk` completes.
    pub(super) fn feed(
        &mut self,
        chunk: &[u8],
        mut take: impl FnMut(Piece<'_>),
    ) -> Result<(), Uncountable> {
        if self.held.is_empty() {
            let used = self.read(chunk, &mut take)?;
            self.held.extend_from_slice(&chunk[used..]);
        } else {
            let mut text = mem::take(&mut self.held);
            text.extend_from_slice(chunk);
            text.drain(..self.read(&text, &mut take)?);
            self.held = text;
        }
        Ok(())
    }

    /// Returns how many bytes of `text` it has used.
    fn read(
        &mut self,
        text: &[u8],
        take: &mut impl FnMut(Piece<'_>),
    ) -> Result<usize, Uncountable> {
        let (mut at, mut next) = (0, self.delimiter.find(text));
        loop {
            let rest = &text[at..];
            if next.is_some_and(|next| next < at) {
                next = self.delimiter.find(rest).map(|it| at + it);
            }
            let delimiter = next.map(|next| next - at);
            let used = match self.place {
                Place::AfterDelimiter => self.end_delimiter(rest, take)?,
                Place::Headers { head, bytes } => {
                    self.header(rest, delimiter, head, bytes, take)?
                }
                _ => self.text(rest, delimiter, take)?,
            };
            if used == 0 {
                return Ok(at);
            }
            at += used;
        }
    }

    fn text(
        &mut self,
        rest: &[u8],
        delimiter: Option<usize>,
        take: &mut impl FnMut(Piece<'_>),
    ) -> Result<usize, Uncountable> {
        let before = &rest[..delimiter.unwrap_or_else(|| self.start_of_cut_delimiter(rest))];
        let begins_line = before.ends_with(CRLF);
        let text = &before[..before.len() - usize::from(begins_line) * CRLF.len()];
        let is_first = matches!(self.place, Place::Start) && before.is_empty();
        if matches!(self.place, Place::Start) && !text.is_empty() {
            self.place = Place::Preamble;
        }
        // Django reads the text around the parts as two more, if it has a header.
        if !matches!(self.place, Place::Content)
            && let Some(colon) = memchr(b':', text)
        {
            take(Piece::Text(&text[..colon]));
            return Err(STRAY_HEADER);
        }
        if delimiter.is_none() {
            take(Piece::Text(text));
            return Ok(text.len());
        }
        take(Piece::LastText(text));
        // Parsers differ on a boundary after a bare LF, inside a line, or after the last part.
        if !(begins_line || is_first) || matches!(self.place, Place::Epilogue) {
            return Err(STRAY_BOUNDARY);
        }
        self.place = Place::AfterDelimiter;
        Ok(before.len() + self.delimiter.needle().len())
    }

    /// Where `text` ends in what may become a delimiter or the CRLF before one, or else its length.
    fn start_of_cut_delimiter(&self, text: &[u8]) -> usize {
        let delimiter = self.delimiter.needle();
        let mut starts = text.len().saturating_sub(delimiter.len())..text.len();
        let is_cut = |&at: &usize| text[at] == b'-' && delimiter.starts_with(&text[at..]);
        (starts.find(is_cut)).unwrap_or(text.len() - usize::from(text.ends_with(b"\r")))
    }

    fn end_delimiter(
        &mut self,
        rest: &[u8],
        take: &mut impl FnMut(Piece<'_>),
    ) -> Result<usize, Uncountable> {
        match rest {
            [b'\r', b'\n', ..] => {
                let (head, bytes) = Default::default();
                self.place = Place::Headers { head, bytes };
            }
            [b'-', b'-', b'\r' | b'\n', ..] => {
                take(Piece::Epilogue);
                self.place = Place::Epilogue;
            }
            b"" | b"\r" | b"-" | b"--" => return Ok(0),
            _ => return Err(STRAY_BOUNDARY),
        }
        Ok(2)
    }

    /// A line is judged at its first CR or LF, since some parsers end it at either.
    fn header(
        &mut self,
        rest: &[u8],
        delimiter: Option<usize>,
        mut head: Head,
        earlier_bytes: usize,
        take: &mut impl FnMut(Piece<'_>),
    ) -> Result<usize, Uncountable> {
        let (line, ending) = rest.split_at(memchr2(b'\r', b'\n', rest).unwrap_or(rest.len()));
        let bytes = earlier_bytes + line.len() + CRLF.len();
        match ending {
            _ if bytes > HEADER_BYTES => return Err(MALFORMED_HEADERS),
            b"" | b"\r" => return Ok(0),
            [b'\r', b'\n', ..] => {}
            _ => return Err(MALFORMED_HEADERS),
        }
        if delimiter.is_some_and(|at| at < line.len()) {
            return Err(STRAY_BOUNDARY);
        }
        // With no headers, some parsers look for the empty line in the content.
        self.place = if line.is_empty() && earlier_bytes > 0 {
            take(Piece::Part(head));
            Place::Content
        } else {
            head.read(line)?;
            Place::Headers { head, bytes }
        };
        Ok(line.len() + CRLF.len())
    }
}
