//! The body that a handler gets.

use std::boxed::Box;
use std::fmt;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::vec::Vec;

use bytes::Bytes;
use http::HeaderMap;
use http_body::{Body, Frame, SizeHint};
use http_body_util::BodyExt;

use super::inspect::Inspector;
use super::problem::{BoxError, Problem};
use crate::buffer;

/// A request's body behind a [`TallyLayer`](super::TallyLayer): the same bytes and trailers.
pub struct RequestBody<B>(State<B>);

enum State<B> {
    Held {
        data: Bytes,
        trailers: Option<HeaderMap>,
    },
    Streaming {
        body: Pin<Box<B>>,
        /// In report-only mode, until it has reported.
        inspector: Option<Box<Inspector>>,
    },
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>>> RequestBody<B> {
    pub(super) fn stream(body: B, inspector: Option<Inspector>) -> Self {
        Self(State::Streaming {
            body: Box::pin(body),
            inspector: inspector.map(Box::new),
        })
    }

    /// Copies the chunks into one buffer. A list of them would pin the connection's buffers and
    /// cost more than a byte per byte, and an extractor would then make the same copy.
    pub(super) async fn hold(body: B, mut inspector: Inspector) -> Result<Self, Problem> {
        let mut body = pin!(body);
        let announced = body.size_hint().upper().unwrap_or(u64::MAX);
        let max_bytes = inspector.max_bytes.min(announced);
        let (mut data, mut trailers) = (Vec::new(), None);
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|error| Problem::unreadable(&*error.into()))?;
            match frame.into_data() {
                Ok(chunk) => {
                    let verdict = inspector.feed(&chunk);
                    verdict.inspect_err(|problem| inspector.request.log(problem, true))?;
                    buffer::append(&mut data, &chunk, max_bytes);
                }
                Err(frame) => trailers = frame.into_trailers().ok(),
            }
        }
        (inspector.finish()).inspect_err(|problem| inspector.request.log(problem, true))?;
        let data = data.into();
        Ok(Self(State::Held { data, trailers }))
    }
}

impl<B: Body<Data = Bytes>> Body for RequestBody<B> {
    type Data = Bytes;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        Poll::Ready(match &mut self.get_mut().0 {
            State::Held { data, trailers } if data.is_empty() => {
                trailers.take().map(Frame::trailers).map(Ok)
            }
            State::Held { data, .. } => Some(Ok(Frame::data(std::mem::take(data)))),
            State::Streaming { body, inspector } => {
                #[expect(clippy::disallowed_methods, reason = "the inspector counts it")]
                let frame = ready!(body.as_mut().poll_frame(context));
                if let Some(watching) = inspector {
                    let chunk = frame.as_ref().and_then(|it| it.as_ref().ok()?.data_ref());
                    let mut verdict = chunk.map_or(Ok(()), |it| watching.feed(it));
                    // A reader that sees the end coming need not poll again.
                    if frame.is_none() || body.is_end_stream() {
                        verdict = verdict.and_then(|()| watching.finish());
                    }
                    if let Err(problem) = verdict {
                        watching.request.log(&problem, false);
                        *inspector = None;
                    }
                }
                frame
            }
        })
    }

    fn is_end_stream(&self) -> bool {
        match &self.0 {
            State::Held { data, trailers } => data.is_empty() && trailers.is_none(),
            State::Streaming { body, .. } => body.is_end_stream(),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.0 {
            State::Held { data, .. } => SizeHint::with_exact(data.len() as u64),
            State::Streaming { body, .. } => body.size_hint(),
        }
    }
}

impl<B> fmt::Debug for RequestBody<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RequestBody").finish_non_exhaustive()
    }
}
