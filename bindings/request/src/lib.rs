//! Judges a request as `jsontally::server` does, for guards that have no tower under them.
//! `tests/test_guards.py` holds their answers to that layer's.

use jsontally::framing::{BodyMeter, Error};
use jsontally::{Budget, Limit, Limits, Refusal, Rules, Tally};

/// Counts one request's body, as its headers say.
pub struct RequestMeter {
    body: BodyMeter,
    announced: Result<(), Refusal>,
}

impl RequestMeter {
    /// The names of `headers` are in lower case.
    pub fn new(headers: &[(&str, &[u8])], limits: Limits, rules: &Rules) -> Self {
        let header = |name| Some(headers.iter().find(|it| it.0 == name)?.1);
        let length = header("content-length").and_then(|it| str::from_utf8(it).ok()?.parse().ok());
        let max = limits.max_bytes();
        Self {
            body: BodyMeter::for_request(
                headers.iter().copied(),
                Budget::new(limits).refuse(rules),
            ),
            announced: match header("expect") {
                Some(_) if length > Some(max) => {
                    Err(Refusal::new(Limit::Bytes, max, Tally::default()))
                }
                _ => Ok(()),
            },
        }
    }

    /// Counts the next chunk. Feed an empty one before any is read, to turn away a client that
    /// asks before it sends too long a body.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Problem> {
        let verdict = self.announced.map_err(Error::from);
        let verdict = verdict.and_then(|()| self.body.feed(chunk));
        verdict.map_err(|error| Problem::of(&error))
    }

    /// Ends the body.
    pub fn finish(&mut self) -> Result<(), Problem> {
        self.body.finish().map_err(|error| Problem::of(&error))
    }
}

/// The RFC 9457 response to a refused request.
pub struct Problem {
    /// 400, 413 or 415.
    pub status: u16,
    /// Names and values.
    pub headers: Vec<[&'static str; 2]>,
    /// JSON, in ASCII.
    pub body: String,
}

impl Problem {
    fn of(error: &Error) -> Self {
        let status = error.status();
        let title = match status {
            400 => "Bad Request",
            413 => "Content Too Large",
            _ => "Unsupported Media Type",
        };
        // A message is printable ASCII, which Rust quotes as JSON does.
        let detail = error.to_string();
        let mut fields = format!(
            r#""type":"about:blank","title":"{title}","status":{status},"detail":{detail:?}"#
        );
        if let Some(refusal) = error.refusal() {
            fields += &format!(r#","limit":"{}","max":{}"#, refusal.limit(), refusal.max());
            if let Some(hazard) = refusal.tally().hazard {
                let (kind, offset) = (hazard.kind, hazard.offset);
                fields += &format!(r#","hazard":{{"kind":"{kind}","offset":{offset}}}"#);
            }
        }
        if let Some(breach) = error.breach() {
            let (name, offset, path) = (breach.name(), breach.offset(), breach.path());
            fields += &match breach.max() {
                Some(max) => format!(r#","limit":"{name}","max":{max}"#),
                None => format!(r#","rule":"{name}""#),
            };
            fields += &format!(r#","offset":{offset},"path":{path:?}"#);
        }
        let mut headers = vec![["content-type", "application/problem+json"]];
        match error.record() {
            Some(record) => fields += &format!(r#","record":{record}"#),
            None if error.is_content_encoding() => headers.push(["accept-encoding", "identity"]),
            None => {}
        }
        Self {
            status,
            headers,
            body: format!("{{{fields}}}"),
        }
    }
}
