//! A request's body that stops leaving when the budget latches.

use std::boxed::Box;
use std::error::Error;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};

use crate::Budget;

/// reqwest can send a body again, for a redirect or a retry, only if it gets it in one piece. Up to
/// this length that is worth more than being able to stop it.
const WHOLE_BYTES: usize = 1 << 20;
const SLICE_BYTES: usize = 16 << 10;

/// hyper writes out all that it has taken from a body, even after the request is dropped, so this
/// gives it a slice at a time.
struct Upload {
    body: reqwest::Body,
    rest: Bytes,
    budget: Budget,
}

/// Makes a long or streaming body stop at the latch. Returns the request as it was, if it could be
/// sent twice and now cannot.
pub(super) fn make_stoppable(
    request: &mut reqwest::Request,
    budget: &Budget,
) -> Option<reqwest::Request> {
    if (request.body()?.as_bytes()).is_some_and(|bytes| bytes.len() <= WHOLE_BYTES) {
        return None;
    }
    let original = request.try_clone();
    let upload = Upload {
        body: request.body_mut().take()?,
        rest: Bytes::new(),
        budget: budget.clone(),
    };
    *request.body_mut() = Some(reqwest::Body::wrap(upload));
    original
}

impl Body for Upload {
    type Data = Bytes;
    type Error = Box<dyn Error + Send + Sync>;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        if let Some(refusal) = self.budget.refusal() {
            return Poll::Ready(Some(Err(refusal.into())));
        }
        if self.rest.is_empty() {
            #[expect(clippy::disallowed_methods, reason = "this body is a request's")]
            match ready!(Pin::new(&mut self.body).poll_frame(context)?).map(Frame::into_data) {
                Some(Ok(data)) => self.rest = data,
                Some(Err(trailers)) => return Poll::Ready(Some(Ok(trailers))),
                None => return Poll::Ready(None),
            }
        }
        let length = self.rest.len().min(SLICE_BYTES);
        Poll::Ready(Some(Ok(Frame::data(self.rest.split_to(length)))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        let exact = self.body.size_hint().exact();
        exact.map_or_else(SizeHint::new, |length| {
            SizeHint::with_exact(length + self.rest.len() as u64)
        })
    }
}
