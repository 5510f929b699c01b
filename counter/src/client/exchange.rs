//! One request under way. Nothing else in the crate touches a `reqwest::Response`: the field is
//! private, and `clippy.toml` forbids the ways to another.

use std::future::poll_fn;
use std::pin::pin;
use std::string::{String, ToString};
use std::task::Poll;
use std::vec::Vec;

use bytes::Bytes;
use http::StatusCode;

use super::answer::Answer;
use super::error::{Cause, Error, Stage};
use super::request::{Prepared, Request};
use super::upload;
use crate::framing::{self, BodyMeter};
use crate::{Budget, Call, Limits, Rules, buffer};

/// A request whose answer has begun.
pub(super) struct Exchange {
    pub(super) call: Call,
    /// The status and the headers.
    pub(super) answer: Answer,
    #[expect(clippy::disallowed_types, reason = "the one place that holds it")]
    response: reqwest::Response,
    name: String,
    is_write: bool,
}

impl Exchange {
    pub(super) async fn start(call: &Call, request: Request) -> Result<Self, Error> {
        let Prepared {
            client,
            request,
            name,
            is_write,
        } = request.prepare()?;
        if let Some(refusal) = call.refusal() {
            return Err(Error::new(name, Stage::NotSent, refusal.into()));
        }
        let mut url = request.url().clone();
        url.set_fragment(None);

        let mut stage = Stage::NotSent;
        let head = {
            let mut head = pin!(fetch_head(&client, request, call.budget()));
            let head = poll_fn(|context| {
                let poll = head.as_mut().poll(context);
                // reqwest turns down a URL that it cannot use, such as ftp://, in the first poll.
                if !matches!(&poll, Poll::Ready(Err(error)) if error.is_builder()) {
                    stage = Stage::Unanswered { is_write };
                    if is_write {
                        call.record_write();
                    }
                }
                poll
            });
            until_latch(call, head).await
        };
        let mut response = match head {
            Ok(response) => response,
            Err(cause) => return Err(Error::new(name, stage, cause)),
        };
        let mut last_url = response.url().clone();
        last_url.set_fragment(None);
        let answer = Answer {
            status: response.status(),
            headers: std::mem::take(response.headers_mut()),
            body: Vec::new(),
            unread: None,
            was_redirected: last_url != url,
        };
        Ok(Self {
            call: call.clone(),
            answer,
            response,
            name,
            is_write,
        })
    }

    pub(super) async fn read_whole(mut self) -> Result<Answer, Error> {
        let mut body = Vec::new();
        let (body, unread) = match self.read_body(&mut body).await {
            Ok(()) => (body, None),
            Err(cause) if self.answer.status.is_success() => return Err(self.error(cause)),
            Err(cause) => (Vec::new(), Some(cause.to_string())),
        };
        Ok(Answer {
            body,
            unread,
            ..self.answer
        })
    }

    async fn read_body(&mut self, body: &mut Vec<u8>) -> Result<(), Cause> {
        let budget = self.call.budget();
        let max_bytes = budget.map_or(Limits::NONE, Budget::limits).max_bytes();
        let rules = self.call.rules();
        let unlimited = || (*rules != Rules::NONE).then(|| Budget::new(Limits::NONE));
        let mut meter = (budget.cloned().or_else(unlimited))
            .map(|it| BodyMeter::new(framing::pairs(&self.answer.headers), it.refuse(rules)));
        #[expect(clippy::disallowed_methods, reason = "the meter counts each chunk")]
        while let Some(chunk) = self.uncounted_chunk().await? {
            if let Some(meter) = &mut meter {
                meter.feed(&chunk).map_err(Cause::Refused)?;
            }
            buffer::append(body, &chunk, max_bytes);
        }
        meter.map_or(Ok(()), |mut it| it.finish().map_err(Cause::Refused))
    }

    /// The one function that reads a body. reqwest has decompressed each chunk that it yields.
    pub(super) async fn uncounted_chunk(&mut self) -> Result<Option<Bytes>, Cause> {
        #[expect(clippy::disallowed_methods, reason = "its callers count")]
        until_latch(&self.call, self.response.chunk()).await
    }

    /// The error of a success whose body is not handed on.
    pub(super) fn error(&self, cause: Cause) -> Error {
        let (is_write, status) = (self.is_write, self.answer.status);
        let stage = if is_write && self.answer.was_redirected {
            Stage::Redirected { status }
        } else {
            Stage::Answered { is_write, status }
        };
        Error::new(self.name.clone(), stage, cause)
    }
}

#[expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the one function that sends"
)]
async fn fetch_head(
    client: &reqwest::Client,
    mut request: reqwest::Request,
    budget: Option<&Budget>,
) -> reqwest::Result<reqwest::Response> {
    let original = budget.and_then(|budget| upload::make_stoppable(&mut request, budget));
    let response = client.execute(request).await?;
    // These say that nothing was done, and reqwest can follow them only with the body in one piece.
    let repeats = [
        StatusCode::TEMPORARY_REDIRECT,
        StatusCode::PERMANENT_REDIRECT,
    ];
    match original.filter(|_| repeats.contains(&response.status())) {
        Some(original) => client.execute(original).await,
        None => Ok(response),
    }
}

/// Waits for `work`, unless the budget latches first.
///
/// reqwest connects, follows redirects and retries only while its future is polled, so not polling
/// it stops all three under any policy. The price is the status of an answer that comes after the
/// latch: the poll that would fetch it is the one that could send again.
async fn until_latch<T>(
    call: &Call,
    work: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, Cause> {
    let Some(budget) = call.budget() else {
        return Ok(work.await?);
    };
    let (mut work, mut latch) = (pin!(work), pin!(budget.latched()));
    poll_fn(|context| match latch.as_mut().poll(context) {
        Poll::Ready(refusal) => Poll::Ready(Err(refusal.into())),
        Poll::Pending => work.as_mut().poll(context).map_err(Cause::from),
    })
    .await
}
