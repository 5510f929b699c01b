//! Why a request is turned away, and the RFC 9457 answer that says so.

use std::boxed::Box;
use std::error::Error;
use std::string::ToString;
use std::{fmt, iter};

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderValue};
use http::{Response, StatusCode};
use http_body_util::{Full, LengthLimitError};
use serde_json::json;

use crate::{Breach, Refusal, framing};

pub(super) type BoxError = Box<dyn Error + Send + Sync>;

pub(super) enum Problem {
    /// The body passes a limit, breaks a rule, or cannot be counted.
    Refused(framing::Error),
    /// An outer layer's limit on the body's length, which keeps its 413.
    OuterLimit,
    Unreadable,
}

impl Problem {
    pub(super) fn unreadable(error: &(dyn Error + 'static)) -> Self {
        let mut chain = iter::successors(Some(error), |&error| error.source());
        if chain.any(<dyn Error>::is::<LengthLimitError>) {
            return Self::OuterLimit;
        }
        Self::Unreadable
    }

    fn refusal(&self) -> Option<Refusal> {
        match self {
            Self::Refused(error) => error.refusal(),
            _ => None,
        }
    }

    pub(super) fn breach(&self) -> Option<&Breach> {
        match self {
            Self::Refused(error) => error.breach(),
            _ => None,
        }
    }

    /// The name and the value of the limit that was passed.
    pub(super) fn limit(&self) -> Option<(&'static str, u64)> {
        let of_rules = self.breach().and_then(|it| Some((it.name(), it.max()?)));
        of_rules.or(self.refusal().map(|it| (it.limit().name(), it.max())))
    }

    pub(super) fn record(&self) -> Option<u64> {
        match self {
            Self::Refused(error) => error.record(),
            _ => None,
        }
    }

    pub(super) fn status(&self) -> StatusCode {
        match self {
            Self::Refused(error) => {
                StatusCode::from_u16(error.status()).unwrap_or(StatusCode::BAD_REQUEST)
            }
            Self::OuterLimit => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Unreadable => StatusCode::BAD_REQUEST,
        }
    }

    pub(super) fn response(&self) -> Response<Full<Bytes>> {
        let status = self.status();
        // RFC 9110 renamed 413, and `http` still has the old name.
        let renamed = (status == StatusCode::PAYLOAD_TOO_LARGE).then_some("Content Too Large");
        let mut body = json!({
            "type": "about:blank",
            "title": renamed.or(status.canonical_reason()),
            "status": status.as_u16(),
            "detail": self.to_string(),
        });
        if let Some(record) = self.record() {
            body["record"] = record.into();
        }
        if let Some((limit, max)) = self.limit() {
            (body["limit"], body["max"]) = (limit.into(), max.into());
        }
        if let Some(hazard) = self.refusal().and_then(|it| it.tally().hazard) {
            body["hazard"] = json!({ "kind": hazard.kind.name(), "offset": hazard.offset });
        }
        if let Some(breach) = self.breach() {
            (body["offset"], body["path"]) = (breach.offset().into(), breach.path().into());
            if let Some(rule) = breach.rule() {
                body["rule"] = rule.name().into();
            }
        }

        let mut response = Response::new(Full::from(body.to_string()));
        *response.status_mut() = status;
        let headers = response.headers_mut();
        let content_type = HeaderValue::from_static("application/problem+json");
        headers.insert(CONTENT_TYPE, content_type);
        // RFC 9110 has this header tell a 415 for the content coding from any other.
        if matches!(self, Self::Refused(error) if error.is_content_encoding() && error.record().is_none())
        {
            headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        response
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => error.fmt(f),
            Self::OuterLimit => f.write_str("the body passes the server's limit on its length"),
            Self::Unreadable => f.write_str("the body broke off or could not be decompressed"),
        }
    }
}
