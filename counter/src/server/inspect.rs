//! Judges one request's body, the same way whether the verdict is enforced or only logged.

use http::request::Parts;
use http::{Method, Uri};

use super::problem::Problem;
use crate::coding::{self, Uncountable};
use crate::{Counter, Limits};

const TARGET: &str = "jsontally::server";

pub(super) struct Inspector {
    pub(super) limits: Limits,
    counter: Counter,
    /// Held until the first byte, since a request without a body hides nothing.
    uncountable: Option<Uncountable>,
    method: Method,
    uri: Uri,
}

impl Inspector {
    pub(super) fn new(head: &Parts, limits: Limits) -> Self {
        Self {
            limits,
            counter: Counter::new(limits),
            uncountable: coding::check(&head.headers).err(),
            method: head.method.clone(),
            uri: head.uri.clone(),
        }
    }

    pub(super) fn feed(&mut self, chunk: &[u8]) -> Result<(), Problem> {
        match self.uncountable.take_if(|_| !chunk.is_empty()) {
            Some(reason) => Err(Problem::Uncountable(reason)),
            None => self.counter.feed(chunk).map_err(Problem::Refused),
        }
    }

    /// The query is left out, as it may hold secrets.
    pub(super) fn log(&self, problem: &Problem, enforced: bool) {
        let refusal = problem.refusal();
        tracing::warn!(
            target: TARGET,
            enforced,
            method = self.method.as_str(),
            path = self.uri.path(),
            status = problem.status().as_u16(),
            limit = refusal.map(|refusal| refusal.limit().name()),
            max = refusal.map(|refusal| refusal.max()),
            "{problem}",
        );
    }
}
