//! The layer for routes that read a stream.

use std::boxed::Box;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, ready};
use std::vec::Vec;
use std::{fmt, mem};

use bytes::Bytes;
use http::{Request, Response};
use http_body::{Body, Frame, SizeHint};
use http_body_util::{Either, Full};
use tower_layer::Layer;
use tower_service::Service;

use super::inspect::RequestLine;
use super::problem::{BoxError, Problem};
use super::settings::Settings;
use crate::framing::{self, Gate};
use crate::{Framing, Limits};

/// Hands a request's body on record by record, each once it has passed, and holds one at a time.
/// [`TallyLayer::framing`](super::TallyLayer::framing) makes it.
///
/// The handler runs from the start. At a refusal its body yields a [`framing::Error`], and its
/// response, unless it has returned one already, gives way to the RFC 9457 problem.
#[derive(Clone)]
#[must_use]
pub struct RecordLayer {
    settings: Settings,
    framing: Framing,
    total: Limits,
}

impl RecordLayer {
    pub(super) fn new(settings: Settings, framing: Framing) -> Self {
        Self {
            settings,
            framing,
            total: Limits::NONE,
        }
    }

    /// Also holds the values of all of a request's records, and its bytes, to `total`. Set it if
    /// the handler keeps its records.
    pub fn with_total(self, total: Limits) -> Self {
        Self { total, ..self }
    }
}

impl fmt::Debug for RecordLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordLayer")
            .field("framing", &self.framing)
            .field("limits", &self.settings.limits)
            .field("total", &self.total)
            .finish_non_exhaustive()
    }
}

impl<S> Layer<S> for RecordLayer {
    type Service = RecordService<S>;

    fn layer(&self, inner: S) -> Self::Service {
        let layer = self.clone();
        RecordService { inner, layer }
    }
}

/// The service that a [`RecordLayer`] makes.
#[derive(Clone, Debug)]
pub struct RecordService<S> {
    inner: S,
    layer: RecordLayer,
}

impl<S, B, R> Service<Request<B>> for RecordService<S>
where
    S: Service<Request<RecordBody<B>>, Response = Response<R>>,
    S::Future: Send + 'static,
{
    type Response = Response<Either<R, Full<Bytes>>>;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let RecordLayer {
            settings,
            framing,
            total,
        } = &self.layer;
        let (head, body) = request.into_parts();
        let refused = Arc::new(OnceLock::new());
        let watch = (!settings.is_exempt(&head)).then(|| {
            Box::new(Watch {
                gate: Gate::new(*framing, settings.limits)
                    .with_total(*total)
                    .refuse(&settings.rules),
                uncountable: framing::check_for(&head.headers, *framing)
                    .err()
                    .map(Into::into),
                request: RequestLine::of(&head),
                enforced: !settings.report_only,
                refused: refused.clone(),
            })
        });
        if let Some(watch) = watch.as_ref().filter(|watch| watch.enforced)
            && let Err(problem) = watch.request.admit_announced(&head, *total)
        {
            return Box::pin(async move { Ok(problem.response().map(Either::Right)) });
        }
        let body = RecordBody {
            body: Some(Box::pin(body)),
            watch,
            last: None,
        };
        let response = self.inner.call(Request::from_parts(head, body));
        Box::pin(async move {
            let response = response.await;
            match refused.get() {
                Some(problem) => Ok(problem.response().map(Either::Right)),
                None => Ok(response?.map(Either::Left)),
            }
        })
    }
}

/// A request's body behind a [`RecordLayer`]: the same bytes and trailers, up to a refused record.
pub struct RecordBody<B> {
    /// Until its end or a refusal.
    body: Option<Pin<Box<B>>>,
    watch: Option<Box<Watch>>,
    /// The trailers or the refusal, which come after the records that have passed.
    last: Option<Result<Frame<Bytes>, BoxError>>,
}

struct Watch {
    gate: Gate,
    /// Held until the first byte, since a request without a body hides nothing.
    uncountable: Option<framing::Error>,
    request: RequestLine,
    enforced: bool,
    refused: Arc<OnceLock<Problem>>,
}

impl Watch {
    /// Counts a chunk, or the body's end. Returns the bytes that have passed, and the verdict.
    fn pass(&mut self, chunk: Option<&Bytes>) -> (Vec<u8>, Result<(), framing::Error>) {
        let mut passed = Vec::new();
        let verdict = match chunk {
            Some(chunk) => match self.uncountable.take_if(|_| !chunk.is_empty()) {
                Some(reason) => Err(reason),
                None => self.gate.feed(chunk, &mut passed),
            },
            None => self.gate.finish(&mut passed),
        };
        if let Err(error) = &verdict {
            let problem = Problem::Refused(error.clone());
            self.request.log(&problem, self.enforced);
            if self.enforced {
                self.refused.get_or_init(|| problem);
            }
        }
        (passed, verdict)
    }
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>>> Body for RecordBody<B> {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let this = self.get_mut();
        while let Some(body) = &mut this.body {
            #[expect(clippy::disallowed_methods, reason = "the watch counts it")]
            let frame = ready!(body.as_mut().poll_frame(context)).transpose();
            let frame = frame
                .map_err(Into::into)
                .inspect_err(|_| this.body = None)?;
            let Some(watch) = &mut this.watch else {
                return Poll::Ready(frame.map(Ok));
            };
            let chunk = frame.as_ref().and_then(Frame::data_ref);
            let (passed, verdict) = watch.pass(chunk);
            let is_over = verdict.is_err() || chunk.is_none();
            if !watch.enforced {
                this.watch.take_if(|_| is_over);
                return Poll::Ready(frame.map(Ok));
            }
            if is_over {
                this.body = None;
                this.last = verdict.map(|()| frame).map_err(Into::into).transpose();
            }
            if !passed.is_empty() {
                return Poll::Ready(Some(Ok(Frame::data(passed.into()))));
            }
        }
        Poll::Ready(mem::take(&mut this.last))
    }

    fn size_hint(&self) -> SizeHint {
        match (&self.body, &self.watch) {
            (Some(body), None) => body.size_hint(),
            _ => SizeHint::new(),
        }
    }
}

impl<B> fmt::Debug for RecordBody<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordBody").finish_non_exhaustive()
    }
}
