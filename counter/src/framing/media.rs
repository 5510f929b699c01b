//! What the headers of a body or a part say about how a decoder will get its bytes.
//!
//! Parsers repair a malformed header in different ways, so only what all read alike is allowed.

use std::vec::Vec;

use super::error::{Name, Uncountable};
use super::header::{self, Parameter, Quoting, is};
use super::kind::Framing;

/// Charsets in which a byte below 0x80 is always that ASCII character and no other byte is one, in
/// lower case without `-` and `_`.
#[rustfmt::skip]
const ASCII_SAFE: &[&str] = &[
    "utf8", "ascii", "usascii", "ansix3.41968", "latin1", "l1", "binary", "koi8r", "koi8u",
    "iso88591", "iso88592", "iso88593", "iso88594", "iso88595", "iso88596", "iso88597", "iso88598",
    "iso88599", "iso885910", "iso885913", "iso885914", "iso885915", "iso885916",
    "windows1250", "windows1251", "windows1252", "windows1253", "windows1254", "windows1255",
    "windows1256", "windows1257", "windows1258", "cp1250", "cp1251", "cp1252",
];

/// What a framed media type has in its name. A whole name would not do: JSON lines have many in
/// use, formidable chooses its parser by such a word, and Django REST framework takes `*` for any.
const FRAMED: &[(&str, Layout)] = &[
    ("multipart", Layout::Multipart),
    ("urlencoded", Layout::Form),
    ("url-encoded", Layout::Form),
    ("*", Layout::Form),
    ("text/event-stream", Layout::Events),
    ("json-seq", Layout::Sequence),
    ("ndjson", Layout::Lines),
    ("ldjson", Layout::Lines),
    ("jsonl", Layout::Lines),
    ("json-lines", Layout::Lines),
    ("json-stream", Layout::Lines),
    ("stream+json", Layout::Lines),
];

/// What formidable and Mojolicious look for in the whole header, parameters included.
const SOUGHT: &[&str] = &["multipart", "urlencoded"];

/// How the types begin and end that are known to be no form. A request of any other may be one.
#[rustfmt::skip]
const NO_FORM_STARTS: &[&str] = &[
    "text/", "image/", "audio/", "video/", "font/", "model/", "message/", "application/vnd.",
    "application/grpc",
];
#[rustfmt::skip]
const NO_FORM_ENDS: &[&str] = &[
    "octet-stream", "pdf", "zip", "zstd", "tar", "compressed", "xml", "yaml", "cbor", "msgpack",
    "protobuf", "wasm",
];

/// RFC 2046 allows 70 bytes, and some clients send more.
const BOUNDARY_BYTES: usize = 256;

const TWO_TYPES: Uncountable = Uncountable::Ambiguous("the body has two Content-Type headers");
const STRAY_TYPE: Uncountable =
    Uncountable::Ambiguous("the body has a Content_Type header and no Content-Type");
const TWO_FRAMINGS: Uncountable = Uncountable::Ambiguous("the body declares two framings");
const TWO_CHARSETS: Uncountable =
    Uncountable::Ambiguous("the body does not declare one plain charset");
const NO_BOUNDARY: Uncountable =
    Uncountable::Ambiguous("the multipart body does not declare one plain boundary");

/// How a media type lays out its documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Layout {
    /// No type, or one that says nothing of JSON.
    #[default]
    Other,
    Json,
    Lines,
    Sequence,
    Events,
    Form,
    /// A request that may be a form without saying so. Rack and WebOb take one with no type for that.
    Undeclared,
    Multipart,
}

impl From<Framing> for Layout {
    fn from(framing: Framing) -> Self {
        match framing {
            Framing::Lines => Self::Lines,
            Framing::Sse => Self::Events,
        }
    }
}

/// A content type, with a charset that hides nothing.
#[derive(Default)]
pub(super) struct Media<'a> {
    name: &'a [u8],
    pub(super) layout: Layout,
    parameters: Vec<Parameter<'a>>,
}

impl<'a> Media<'a> {
    /// The type of a body with these headers, if a count of its bytes bounds anything.
    pub(super) fn of(
        headers: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Self, Uncountable> {
        let (mut content_type, mut is_seen_by_all) = (None, false);
        for (name, value) in headers {
            check_coding(name.as_bytes(), value)?;
            // CGI spells both alike, and Django REST framework falls back on the second.
            if is(name.as_bytes(), "content-type") || is(name.as_bytes(), "content_type") {
                is_seen_by_all |= !name.contains('_');
                let earlier = content_type.replace(value);
                if earlier.is_some_and(|earlier| earlier != value) {
                    return Err(TWO_TYPES);
                }
            }
        }
        if content_type.is_some() && !is_seen_by_all {
            return Err(STRAY_TYPE);
        }
        let text = content_type.unwrap_or_default();
        let media = Self::parse(text)?;
        let is_stray =
            |word: &&str| after(text, word).is_some() && after(media.name, word).is_none();
        if SOUGHT.iter().any(is_stray) {
            return Err(TWO_FRAMINGS);
        }
        Ok(media)
    }

    /// The type as a server's framework may take it.
    pub(super) fn in_request(mut self) -> Self {
        let name = self.name;
        let starts = |word: &&str| name.get(..word.len()).is_some_and(|it| is(it, word));
        let ends = |word: &&str| is(&name[name.len().saturating_sub(word.len())..], word);
        if self.layout == Layout::Other
            && !(NO_FORM_STARTS.iter().any(starts) || NO_FORM_ENDS.iter().any(ends))
        {
            self.layout = Layout::Undeclared;
        }
        self
    }

    /// An empty header declares nothing.
    pub(super) fn parse(content_type: &'a [u8]) -> Result<Self, Uncountable> {
        let (text, mut media) = (header::trim(content_type), Self::default());
        if text.is_empty() {
            return Ok(media);
        }
        let malformed = || Uncountable::Malformed("Content-Type", Name::new(text));
        let (name, rest) = header::media_type(text).ok_or_else(malformed)?;
        let parsed = header::parameters(rest, Quoting::Http, |it| media.parameters.push(it));
        parsed.ok_or_else(malformed)?;
        match media.parameter("charset", TWO_CHARSETS)? {
            Some(charset) if !is_ascii_safe(charset) => {
                return Err(Uncountable::Charset(Name::new(charset)));
            }
            _ => {}
        }
        (media.name, media.layout) = (name, layout_of(name)?);
        Ok(media)
    }

    /// The charset, if it gives bytes outside ASCII another meaning than UTF-8 does.
    pub(super) fn other_charset(&self) -> Option<Name> {
        let charset = self.parameter("charset", TWO_CHARSETS).ok()??;
        (!is(charset, "utf-8") && !is(charset, "utf8")).then(|| Name::new(charset))
    }

    /// The layout of a part of this type.
    pub(super) fn layout_of_part(&self) -> Result<Layout, Uncountable> {
        // A browser sends a saved page as `multipart/related`, with no boundary to split it by.
        let has_parts =
            self.layout == Layout::Multipart && self.parameter("boundary", NO_BOUNDARY) != Ok(None);
        if has_parts || is(self.name, "application/http") || is(self.name, "message/http") {
            return Err(Uncountable::Nested(Name::new(self.name)));
        }
        Ok(self.layout)
    }

    /// The multipart boundary, if every parser would find the same one.
    pub(super) fn boundary(&self) -> Result<&'a [u8], Uncountable> {
        // RFC 2046's characters and a token's, but no escape: Werkzeug reads `%22` as a quote.
        let is_plain = |byte: &u8| match byte {
            b'%' => false,
            _ => header::is_token(*byte) || b"(),/:=? ".contains(byte),
        };
        let boundary = self.parameter("boundary", NO_BOUNDARY)?;
        let boundary = boundary.filter(|it| (1..=BOUNDARY_BYTES).contains(&it.len()));
        let boundary = boundary.filter(|it| it.iter().all(is_plain) && header::trim(it) == *it);
        boundary.ok_or(NO_BOUNDARY)
    }

    /// The value of the parameter `word`, unless a parser could find another. Some know forms such
    /// as `word*0=`, and some search the header for `word=`, quoted or not.
    fn parameter(&self, word: &str, error: Uncountable) -> Result<Option<&'a [u8]>, Uncountable> {
        let sets = |value| after(value, word).is_some_and(|rest| rest.contains(&b'='));
        let mentions =
            |&&(name, value): &&Parameter<'a>| after(name, word).is_some() || sets(value);
        let mut mentions = self.parameters.iter().filter(mentions);
        match (mentions.next(), mentions.next()) {
            (None, _) => Ok(None),
            (Some(&(name, value)), None) if is(name, word) => Ok(Some(value)),
            _ => Err(error),
        }
    }
}

fn layout_of(name: &[u8]) -> Result<Layout, Uncountable> {
    let framed = FRAMED
        .iter()
        .filter(|(word, _)| after(name, word).is_some());
    let mut layouts = framed.map(|&(_, layout)| layout);
    match layouts.next() {
        Some(first) if layouts.any(|other| other != first) => Err(TWO_FRAMINGS),
        Some(layout) => Ok(layout),
        None if after(name, "json").is_some() => Ok(Layout::Json),
        None => Ok(Layout::Other),
    }
}

/// Refuses a header that names a coding which nothing has undone.
pub(super) fn check_coding(name: &[u8], value: &[u8]) -> Result<(), Uncountable> {
    // Decompression removes Content-Encoding. Of the transfer codings, hyper undoes only `chunked`.
    if is(name, "content-encoding") {
        allow_only(&["identity"], value, true)
    } else if is(name, "transfer-encoding") {
        allow_only(&["identity", "chunked"], value, false)
    } else {
        Ok(())
    }
}

/// Refuses a list of codings that has any but the `plain` ones.
pub(super) fn allow_only(plain: &[&str], list: &[u8], of_content: bool) -> Result<(), Uncountable> {
    let mut codings = list.split(|&byte| byte == b',').map(header::trim);
    let coding = codings.find(|it| !it.is_empty() && !plain.iter().any(|plain| is(it, plain)));
    let reason = coding.map(Name::new);
    reason.map_or(Ok(()), |name| {
        Err(Uncountable::Encoding { name, of_content })
    })
}

/// The names and values of `headers`.
#[cfg(any(feature = "reqwest", feature = "tower"))]
pub(crate) fn pairs(headers: &http::HeaderMap) -> impl Iterator<Item = (&str, &[u8])> {
    (headers.iter()).map(|(name, value)| (name.as_str(), value.as_bytes()))
}

/// Whether a body with these headers can be counted by `framing`.
#[cfg(any(feature = "reqwest", feature = "tower"))]
pub(crate) fn check_for(headers: &http::HeaderMap, framing: Framing) -> Result<(), Uncountable> {
    match Media::of(pairs(headers))?.layout {
        // curl calls every body a form, unless it is told otherwise.
        Layout::Other | Layout::Json | Layout::Form => Ok(()),
        declared if declared == framing.into() => Ok(()),
        _ => Err(Uncountable::Ambiguous(
            "the body declares another framing than the one that it is read by",
        )),
    }
}

fn is_ascii_safe(charset: &[u8]) -> bool {
    let letters = charset.iter().filter(|byte| !matches!(byte, b'-' | b'_'));
    let letters = letters.map(u8::to_ascii_lowercase);
    let mut safe = ASCII_SAFE.iter();
    safe.any(|name| letters.clone().eq(name.bytes()))
}

/// What follows the first `word` in `text`, in any case.
pub(super) fn after<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let start = text.windows(word.len()).position(|it| is(it, word))?;
    Some(&text[start + word.len()..])
}
