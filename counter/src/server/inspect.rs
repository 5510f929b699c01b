//! Judges one request's body, the same way whether the verdict is enforced or only logged.

use http::header::{CONTENT_LENGTH, EXPECT};
use http::request::Parts;
use http::{Method, Uri};

use super::problem::Problem;
use super::settings::Settings;
use crate::framing::{self, BodyMeter};
use crate::{Breach, Budget, Limit, Limits, Refusal, Rule, Tally};

const TARGET: &str = "jsontally::server";

pub(super) struct Inspector {
    pub(super) max_bytes: u64,
    pub(super) request: RequestLine,
    meter: BodyMeter,
}

impl Inspector {
    pub(super) fn new(head: &Parts, settings: &Settings) -> Self {
        let bound = Budget::new(settings.limits).refuse(&settings.rules);
        Self {
            max_bytes: settings.limits.max_bytes(),
            request: RequestLine::of(head),
            meter: BodyMeter::for_request(framing::pairs(&head.headers), bound),
        }
    }

    pub(super) fn feed(&mut self, chunk: &[u8]) -> Result<(), Problem> {
        self.meter.feed(chunk).map_err(Problem::Refused)
    }

    pub(super) fn finish(&mut self) -> Result<(), Problem> {
        self.meter.finish().map_err(Problem::Refused)
    }
}

/// What the log calls a request.
pub(super) struct RequestLine {
    method: Method,
    uri: Uri,
}

impl RequestLine {
    pub(super) fn of(head: &Parts) -> Self {
        Self {
            method: head.method.clone(),
            uri: head.uri.clone(),
        }
    }

    /// Turns away a client that asks before it sends too long a body. hyper would say
    /// `100 Continue` as soon as the body is polled.
    pub(super) fn admit_announced(&self, head: &Parts, limits: Limits) -> Result<(), Problem> {
        let length = head.headers.get(CONTENT_LENGTH);
        let length = length.and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
        if !head.headers.contains_key(EXPECT) || length <= Some(limits.max_bytes()) {
            return Ok(());
        }
        let refusal = Refusal::new(Limit::Bytes, limits.max_bytes(), Tally::default());
        let problem = Problem::Refused(refusal.into());
        self.log(&problem, true);
        Err(problem)
    }

    /// The query is left out, as it may hold secrets.
    pub(super) fn log(&self, problem: &Problem, enforced: bool) {
        let limit = problem.limit();
        tracing::warn!(
            target: TARGET,
            enforced,
            method = self.method.as_str(),
            path = self.uri.path(),
            status = problem.status().as_u16(),
            limit = limit.map(|(name, _)| name),
            max = limit.map(|(_, max)| max),
            rule = problem.breach().and_then(Breach::rule).map(Rule::name),
            record = problem.record(),
            "{problem}",
        );
    }
}
