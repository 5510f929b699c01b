//! Counts a body that is handed on whole, in every way that its headers let a service read it.

use std::boxed::Box;
use std::fmt;

use super::document::Reach;
use super::error::{Error, Name, Uncountable};
use super::media::{Layout, Media};
use super::parts::Parts;
use super::readings::{Readings, higher};
use crate::budget::Count;
use crate::{Bound, Budget, Checker, Limit, Limits, Meter, Refusal, Tally};

/// A framed body is counted in pieces of this size, so that little is read past a limit.
const PIECE_BYTES: usize = 16 << 10;

/// Counts one HTTP body against a [`Budget`], as its headers say.
///
/// A service may read a framed body by parts or whole, so it is counted both ways and charged the
/// higher count. [`new`](Self::new) counts any other body as a [`Meter`] does.
///
/// [Rules](Budget::refuse) apply to all of a body, whatever type its sender gives it, unless it is empty.
///
/// ```
/// use jsontally::Limits;
/// use jsontally::framing::BodyMeter;
///
/// let headers = [("content-type", &b"application/x-ndjson"[..])];
/// let mut meter = BodyMeter::new(headers, Limits::DEFAULT.with_max_values(4));
/// assert_eq!(meter.feed(b"\"cut\n[0,0,0]").unwrap_err().record(), Some(2));
/// ```
pub struct BodyMeter {
    state: State,
    checker: Checker,
    /// The rules read UTF-8, so in a body that is declared otherwise they can judge only ASCII.
    other_charset: Option<Name>,
    is_empty: bool,
}

#[allow(
    clippy::large_enum_variant,
    reason = "the common case allocates nothing"
)]
enum State {
    Plain(Meter),
    Framed(Budget, Box<Framed>),
    /// Refused at its first byte, since an empty body hides nothing.
    Uncountable(Uncountable),
    Refused(Error),
}

impl BodyMeter {
    /// Starts on a body with these names and values for headers, within `bound`, which is a
    /// [`Limits`], a [`&Budget`](Budget) or a [`Bound`].
    pub fn new<'a>(
        headers: impl IntoIterator<Item = (&'a str, &'a [u8])>,
        bound: impl Into<Bound>,
    ) -> Self {
        Self::start(Media::of(headers), bound.into(), false)
    }

    /// As [`new`](Self::new), for a server. In the strict dialect, a body that is not declared as
    /// JSON is counted only as far as a decoder could read it, so that a picture or a log passes.
    /// One with no type, or an unknown one, is also counted as a form.
    pub fn for_request<'a>(
        headers: impl IntoIterator<Item = (&'a str, &'a [u8])>,
        bound: impl Into<Bound>,
    ) -> Self {
        Self::start(
            Media::of(headers).map(Media::in_request),
            bound.into(),
            true,
        )
    }

    fn start(media: Result<Media<'_>, Uncountable>, bound: Bound, is_request: bool) -> Self {
        let Bound { budget, rules } = bound;
        let (limits, checker) = (budget.limits(), rules.checker());
        let judged = media.as_ref().ok().filter(|_| checker.is_active());
        let other_charset = judged.and_then(Media::other_charset);
        let state = media.and_then(|media| {
            let reach = match media.layout {
                Layout::Json => Reach::End,
                Layout::Other | Layout::Form if !is_request => Reach::End,
                _ => Reach::of(limits),
            };
            Ok(match (media.layout, reach) {
                (Layout::Json | Layout::Other, Reach::End) => State::Plain(budget.meter()),
                _ => State::Framed(budget, Box::new(Framed::new(&media, limits, reach)?)),
            })
        });
        Self {
            state: state.unwrap_or_else(State::Uncountable),
            checker,
            other_charset,
            is_empty: true,
        }
    }

    /// Counts the next chunk and charges it.
    ///
    /// # Errors
    ///
    /// As [`Meter::feed`]; or the body breaks a rule or cannot be counted, which does not latch the budget.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Error> {
        let verdict = match &mut self.state {
            State::Plain(meter) => meter.feed(chunk).map_err(Error::from),
            State::Framed(budget, framed) => framed.charge(budget, chunk),
            State::Uncountable(_) if chunk.is_empty() => Ok(()),
            State::Uncountable(reason) => Err(reason.clone().into()),
            State::Refused(error) => Err(error.clone()),
        };
        let verdict = verdict.and_then(|()| self.judge(chunk));
        verdict.inspect_err(|error| self.state = State::Refused(error.clone()))
    }

    /// Ends the body. Only rules need this.
    ///
    /// # Errors
    ///
    /// The body was refused, or its end shows a breach.
    pub fn finish(&mut self) -> Result<(), Error> {
        match &self.state {
            State::Refused(error) => Err(error.clone()),
            _ if self.is_empty => Ok(()),
            _ => Ok(self.checker.finish()?),
        }
    }

    fn judge(&mut self, chunk: &[u8]) -> Result<(), Error> {
        self.is_empty &= chunk.is_empty();
        match &self.other_charset {
            Some(name) if !chunk.is_ascii() => Err(Uncountable::Charset(name.clone()).into()),
            _ => Ok(self.checker.feed(chunk)?),
        }
    }
}

/// Leaves out the bytes that it holds.
impl fmt::Debug for BodyMeter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyMeter").finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Framed {
    readings: Readings,
    parts: Option<Parts>,
    bytes: u64,
}

impl Framed {
    fn new(media: &Media<'_>, limits: Limits, reach: Reach) -> Result<Self, Uncountable> {
        let boundary = (media.layout == Layout::Multipart).then(|| media.boundary());
        Ok(Self {
            readings: Readings::new(media.layout, limits, reach),
            parts: (boundary.transpose()?).map(|boundary| Parts::new(boundary, limits)),
            bytes: 0,
        })
    }

    fn charge(&mut self, budget: &Budget, chunk: &[u8]) -> Result<(), Error> {
        for piece in chunk
            .chunks(PIECE_BYTES)
            .chain(chunk.is_empty().then_some(chunk))
        {
            let was_latched = budget.refusal().is_some();
            let verdict = budget.charge(self, piece);
            match (verdict, self.parts.as_ref().and_then(Parts::error)) {
                (Err(refusal), _) if was_latched => return Err(refusal.into()),
                (_, Some(uncountable)) => return Err(uncountable),
                (Err(refusal), _) => return Err(self.error(refusal)),
                (Ok(()), None) => {}
            }
        }
        Ok(())
    }

    /// Adds the record in which a limit was passed.
    fn error(&self, refusal: Refusal) -> Error {
        let is_total = refusal.limit() == Limit::Values;
        let place = match &self.parts {
            Some(parts) => parts.place(is_total),
            None => self.readings.place(is_total),
        };
        let place = place.filter(|_| refusal.limit() != Limit::Bytes);
        let is_not_json = place.is_none() && self.readings.whole.is_over();
        Error::new(Ok(refusal), place).not_json_if(is_not_json)
    }
}

impl Count for Framed {
    fn feed(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        self.bytes += chunk.len() as u64;
        let by_parts = self.parts.as_mut().map_or(Ok(()), |it| it.feed(chunk));
        self.readings.feed(chunk, false);
        self.readings.verdict().and(by_parts)
    }

    fn tally(&self) -> Tally {
        let by_parts = self.parts.as_ref().map(Parts::tally);
        let whole = self.readings.tally();
        let tally = by_parts.map_or(whole, |by_parts| higher(whole, by_parts));
        Tally::new(tally.values, self.bytes, tally.hazard)
    }
}
