//! Sends reqwest's requests within a [`Call`], and counts every answer against its budget.
//!
//! The `reqwest::Client` is yours, with its TLS, compression, timeouts, redirects and retries.
//!
//! ```no_run
//! use jsontally::{Budget, Call, Limits, client};
//!
//! # async fn example(http: reqwest::Client) -> Result<(), client::Error> {
//! let call = Call::new(Some(Budget::new(Limits::DEFAULT)));
//! let answer = client::send(&call, http.get("https://api.example/campaigns")).await?;
//! println!("{}: {} bytes", answer.status(), answer.body().len());
//! # Ok(())
//! # }
//! ```

mod answer;
mod error;
mod request;

use std::future::poll_fn;
use std::pin::pin;
use std::string::ToString;
use std::task::Poll;
use std::vec::Vec;

pub use answer::Answer;
pub use error::Error;
#[cfg(feature = "tool")]
pub(crate) use error::Incident;
pub use request::Request;

use crate::{Budget, Call, Limits, buffer, coding};
use error::{Cause, Stage};
use request::Prepared;

/// Sends a request, a `reqwest::RequestBuilder` or a [`Request`], and reads its whole answer.
///
/// Any status is an [`Answer`]. One that is no success keeps its status even if its body is refused
/// or cut short, and then has [`Answer::unread`] in place of the body.
///
/// # Errors
///
/// - The budget had latched, so the request was not sent.
/// - It latched while the request was under way, so the request was abandoned.
/// - The body of a success passed the budget, was still compressed, or was declared in a charset
///   that could hide values.
/// - reqwest failed.
pub async fn send(call: &Call, request: impl Into<Request>) -> Result<Answer, Error> {
    let Prepared {
        client,
        request,
        name,
        is_write,
    } = request.into().prepare()?;
    if let Some(refusal) = call.refusal() {
        return Err(Error::new(name, Stage::NotSent, refusal.into()));
    }
    if is_write {
        call.record_write();
    }
    let mut response = match until_latch(call, client.execute(request)).await {
        Ok(response) => response,
        Err(cause) => return Err(Error::new(name, Stage::Unanswered { is_write }, cause)),
    };

    let status = response.status();
    let mut body = Vec::new();
    let (body, unread) = match read_body(&mut response, call.budget(), &mut body).await {
        Ok(()) => (body, None),
        Err(cause) if status.is_success() => {
            let stage = Stage::Answered { is_write, status };
            return Err(Error::new(name, stage, cause));
        }
        Err(cause) => (Vec::new(), Some(cause.to_string())),
    };
    Ok(Answer {
        status,
        headers: std::mem::take(response.headers_mut()),
        body,
        unread,
    })
}

/// Waits for the head of an answer, unless the budget latches first.
///
/// reqwest connects, follows redirects and retries only while its future is polled, so not polling
/// it stops all three under any policy. The price is the status of an answer that comes after the
/// latch: the poll that would fetch it is the one that could send again.
async fn until_latch<T>(
    call: &Call,
    exchange: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, Cause> {
    let mut exchange = pin!(exchange);
    poll_fn(|context| match call.refusal() {
        Some(refusal) => Poll::Ready(Err(refusal.into())),
        None => exchange.as_mut().poll(context).map_err(Cause::from),
    })
    .await
}

/// The one function that reads a body. reqwest has decompressed each chunk that it yields.
async fn read_body(
    response: &mut reqwest::Response,
    budget: Option<&Budget>,
    body: &mut Vec<u8>,
) -> Result<(), Cause> {
    let max_bytes = budget.map_or(Limits::NONE, Budget::limits).max_bytes();
    let mut meter = budget.map(Budget::meter);
    while let Some(chunk) = response.chunk().await? {
        if let Some(meter) = &mut meter {
            // Not before the first byte: the answer to a HEAD has such headers and hides nothing.
            if body.is_empty() && !chunk.is_empty() {
                coding::check(response.headers()).map_err(Cause::Uncountable)?;
            }
            meter.feed(&chunk)?;
        }
        buffer::append(body, &chunk, max_bytes);
    }
    // Another answer may have latched the budget since this one's last chunk.
    match budget.and_then(Budget::refusal) {
        Some(refusal) => Err(refusal.into()),
        None => Ok(()),
    }
}
