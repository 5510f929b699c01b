//! A tower layer for axum and hyper that counts request bodies before a handler sees them.
//!
//! Put it on routes, inside any request decompression, so that it counts what a decoder reads.
//!
//! ```
//! use axum::{Json, Router, routing::post};
//! use jsontally::Limits;
//! use jsontally::server::TallyLayer;
//!
//! let app: Router = Router::new()
//!     .route("/echo", post(|json: Json<serde_json::Value>| async { json }))
//!     .route_layer(TallyLayer::new(Limits::DEFAULT));
//! ```

mod body;
mod inspect;
mod problem;
mod records;
mod settings;

use std::boxed::Box;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, mem};

use bytes::Bytes;
use http::request::Parts;
use http::{Request, Response};
use http_body::Body;
use http_body_util::{Either, Full};
use tower_layer::Layer;
use tower_service::Service;

pub use body::RequestBody;
pub use records::{RecordBody, RecordLayer, RecordService};

use crate::{Framing, Limits, Rules};
use inspect::Inspector;
use problem::BoxError;
use settings::Settings;

/// Counts every request's body as it arrives, and holds it back until all of it has passed. At most
/// the byte limit is buffered. JSON counts under any content type, and in each record of a
/// [framed one](crate::framing::BodyMeter::for_request).
///
/// Otherwise the handler never runs, and the client gets an RFC 9457 problem: 413 past a limit,
/// 415 for a body that is still compressed or that parsers could read in different ways, and 400 for
/// one that breaks off or breaks a [rule](Self::refuse).
#[derive(Clone)]
#[must_use]
pub struct TallyLayer(Settings);

impl TallyLayer {
    /// Holds each request to `limits`.
    pub fn new(limits: Limits) -> Self {
        Self(Settings::new(limits))
    }

    /// Also holds each body that is not empty to `rules`, whatever its content type.
    pub fn refuse(mut self, rules: &Rules) -> Self {
        self.0.rules = rules.clone();
        self
    }

    /// Streams a request uncounted if `predicate`, or one given earlier, holds for it.
    ///
    /// Decide by method and path. A client chooses its headers, the content type included.
    /// Under axum's `Router::nest` the path lacks the prefix, and the extension `OriginalUri` has it.
    pub fn exempt(mut self, predicate: impl Fn(&Parts) -> bool + Send + Sync + 'static) -> Self {
        self.0.exempt(predicate);
        self
    }

    /// Refuses nothing and buffers nothing: a body streams to its handler, and one that would be
    /// refused is logged once as a `tracing` warning.
    pub fn report_only(mut self) -> Self {
        self.0.report_only = true;
        self
    }

    /// For routes whose handlers read a stream: the limits apply to each record, and each is handed
    /// on as it passes. Call it last.
    pub fn framing(self, framing: Framing) -> RecordLayer {
        RecordLayer::new(self.0, framing)
    }
}

impl fmt::Debug for TallyLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TallyLayer")
            .field("limits", &self.0.limits)
            .field("report_only", &self.0.report_only)
            .finish_non_exhaustive()
    }
}

impl<S> Layer<S> for TallyLayer {
    type Service = TallyService<S>;

    fn layer(&self, inner: S) -> Self::Service {
        let layer = self.clone();
        TallyService { inner, layer }
    }
}

/// The service that a [`TallyLayer`] makes.
#[derive(Clone, Debug)]
pub struct TallyService<S> {
    inner: S,
    layer: TallyLayer,
}

impl<S, B, R> Service<Request<B>> for TallyService<S>
where
    S: Service<Request<RequestBody<B>>, Response = Response<R>> + Clone + Send + 'static,
    S::Future: Send,
    B: Body<Data = Bytes> + Send + 'static,
    B::Error: Into<BoxError>,
{
    type Response = Response<Either<R, Full<Bytes>>>;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        // `poll_ready` readied this very service, and says nothing about a clone.
        let unready = self.inner.clone();
        let mut inner = mem::replace(&mut self.inner, unready);

        let (head, body) = request.into_parts();
        let Settings {
            limits,
            report_only,
            ..
        } = self.layer.0;
        let inspector =
            (!self.layer.0.is_exempt(&head)).then(|| Inspector::new(&head, &self.layer.0));
        Box::pin(async move {
            let body = match inspector {
                Some(inspector) if !report_only => {
                    let held = match inspector.request.admit_announced(&head, limits) {
                        Ok(()) => RequestBody::hold(body, inspector).await,
                        Err(problem) => Err(problem),
                    };
                    match held {
                        Ok(body) => body,
                        Err(problem) => return Ok(problem.response().map(Either::Right)),
                    }
                }
                inspector => RequestBody::stream(body, inspector),
            };
            let response = inner.call(Request::from_parts(head, body)).await?;
            Ok(response.map(Either::Left))
        })
    }
}
