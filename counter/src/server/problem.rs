//! Why a request is turned away, and the RFC 9457 answer that says so.

use std::error::Error;
use std::string::ToString;
use std::{fmt, iter};

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderValue};
use http::{Response, StatusCode};
use http_body_util::{Full, LengthLimitError};
use serde_json::json;

use crate::Refusal;
use crate::coding::Uncountable;

pub(super) enum Problem {
    Refused(Refusal),
    Uncountable(Uncountable),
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

    pub(super) fn refusal(&self) -> Option<Refusal> {
        match self {
            Self::Refused(refusal) => Some(*refusal),
            _ => None,
        }
    }

    pub(super) fn status(&self) -> StatusCode {
        match self {
            Self::Refused(_) | Self::OuterLimit => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Uncountable(_) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::Unreadable => StatusCode::BAD_REQUEST,
        }
    }

    pub(super) fn response(&self) -> Response<Full<Bytes>> {
        let status = self.status();
        let mut body = json!({
            "type": "about:blank",
            "title": status.canonical_reason(),
            "status": status.as_u16(),
            "detail": self.to_string(),
        });
        if let Some(refusal) = self.refusal() {
            body["limit"] = refusal.limit().name().into();
            body["max"] = refusal.max().into();
            if let Some(hazard) = refusal.tally().hazard {
                body["hazard"] = json!({ "kind": hazard.kind.name(), "offset": hazard.offset });
            }
        }

        let mut response = Response::new(Full::from(body.to_string()));
        *response.status_mut() = status;
        let headers = response.headers_mut();
        let content_type = HeaderValue::from_static("application/problem+json");
        headers.insert(CONTENT_TYPE, content_type);
        // RFC 9110 has this header tell a 415 for the encoding from one for the media type.
        if let Self::Uncountable(Uncountable::Encoding(_)) = self {
            headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        response
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(refusal) => refusal.fmt(f),
            Self::Uncountable(reason) => reason.fmt(f),
            Self::OuterLimit => f.write_str("the body passes the server's limit on its length"),
            Self::Unreadable => f.write_str("the body broke off or could not be decompressed"),
        }
    }
}
