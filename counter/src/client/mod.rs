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
mod exchange;
mod request;
mod stream;
mod upload;

pub use answer::Answer;
pub use error::Error;
#[cfg(feature = "tool")]
pub(crate) use error::{Cause, Incident};
pub use request::Request;
pub use stream::Stream;

use crate::framing::RecordCounter;
use crate::{Call, Framing, Limits};
use exchange::Exchange;

/// Sends a request, a `reqwest::RequestBuilder` or a [`Request`], and reads its whole answer.
///
/// A body whose declared type is framed is counted [by parts and whole](crate::framing::BodyMeter).
///
/// Any status is an [`Answer`]. One that is no success keeps its status even if its body is refused
/// or cut short, and then has [`Answer::unread`] in place of the body.
///
/// # Errors
///
/// - The budget had latched, so the request was not sent.
/// - It latched while the request was under way, so the request was abandoned.
/// - The body of a success passed the budget, broke a [rule](Call::refuse), was still compressed,
///   was declared in a charset that could hide values, or was multipart that parsers would split in different ways.
/// - reqwest failed.
pub async fn send(call: &Call, request: impl Into<Request>) -> Result<Answer, Error> {
    Exchange::start(call, request.into())
        .await?
        .read_whole()
        .await
}

/// Sends a request whose answer is a stream of any length, and hands on each record within `limits`.
///
/// A record is charged to the call's budget only if the call [keeps](crate::framing::Record::keep)
/// it. An answer that is no success is read as by [`send`], and has no records.
///
/// ```no_run
/// use jsontally::{Budget, Call, Framing, Limits, client};
///
/// # async fn example(http: reqwest::Client) -> Result<(), client::Error> {
/// let call = Call::new(Some(Budget::new(Limits::DEFAULT)));
/// let request = http.get("https://api.example/events");
/// let mut events = client::stream(&call, request, Framing::Sse, Limits::DEFAULT).await?;
/// while let Some(event) = events.next().await? {
///     println!("{} values", event.tally().values);
/// }
/// # Ok(())
/// # }
/// ```
///
/// # Errors
///
/// The request was not sent, was abandoned or failed, as for [`send`].
pub async fn stream(
    call: &Call,
    request: impl Into<Request>,
    framing: Framing,
    limits: Limits,
) -> Result<Stream, Error> {
    let exchange = Exchange::start(call, request.into()).await?;
    let counter = RecordCounter::new(framing, limits).refuse(call.rules());
    Stream::new(exchange, framing, counter).await
}
