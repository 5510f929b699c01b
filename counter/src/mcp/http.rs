//! MCP over streamable HTTP.

use std::boxed::Box;
use std::pin::{Pin, pin};
use std::string::ToString;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use http::{Request, Response, StatusCode};
use http_body::{Body, Frame};
use http_body_util::{BodyExt, Either, Full};
use rmcp::ErrorData;
use rmcp::model::{ProtocolVersion, ServerJsonRpcMessage};
use tower_service::Service;

use super::guard::Guard;

/// How far past a refusal to look for the id of a message, whose body may never end.
const SEARCHED_BYTES: usize = 16 << 20;

/// What rmcp reads in place of a refused message, since it looks a session up only once it has one.
/// It drops an error without an id before any handler runs.
const STAND_IN: &[u8] = br#"{"jsonrpc":"2.0","error":{"code":-32600,"message":"refused"}}"#;

struct Answer {
    status: StatusCode,
    message: ServerJsonRpcMessage,
    is_past_limit: bool,
}

/// The service that [`Guard::http`] makes.
#[derive(Clone, Debug)]
pub struct GuardedService<S> {
    guard: Guard,
    inner: S,
}

impl Guard {
    /// Wraps rmcp's `StreamableHttpService`.
    ///
    /// A body is read only when rmcp asks for it, so its checks of `Host`, `Origin`, `Accept` and
    /// `Content-Type` come first. A refusal without an id in the next 16 MiB is a 413, and one on
    /// a session that has ended is rmcp's 404.
    pub fn http<S>(self, service: S) -> GuardedService<S> {
        GuardedService {
            guard: self,
            inner: service,
        }
    }
}

impl<S, B, R> Service<Request<B>> for GuardedService<S>
where
    S: Service<Request<GuardedBody>, Response = Response<R>>,
    S::Future: Send + 'static,
    B: Body<Data = Bytes> + Send + 'static,
{
    type Response = Response<Either<R, Full<Bytes>>>;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (guard, version) = (self.guard, Version::of(request.headers()));
        let has_session = request.headers().contains_key("mcp-session-id");
        let answer = Arc::new(OnceLock::new());
        let slot = answer.clone();
        let response = self.inner.call(request.map(|body| {
            GuardedBody(Some(Box::pin(async move {
                match screen(guard, version, body).await {
                    Ok(bytes) => Some(bytes),
                    Err(answer) => {
                        let answer = slot.get_or_init(|| *answer);
                        (has_session && answer.is_past_limit).then(|| STAND_IN.into())
                    }
                }
            })))
        }));
        Box::pin(async move {
            let response = response.await;
            let is_gone = matches!(&response, Ok(it) if it.status() == StatusCode::NOT_FOUND);
            let Some(answer) = answer.get().filter(|_| !is_gone) else {
                return Ok(response?.map(Either::Left));
            };
            let body = Full::from(serde_json::json!(answer.message).to_string());
            let mut response = Response::new(Either::Right(body));
            *response.status_mut() = answer.status;
            let json = HeaderValue::from_static("application/json");
            response.headers_mut().insert(CONTENT_TYPE, json);
            Ok(response)
        })
    }
}

/// The `MCP-Protocol-Version` header, which rmcp checks only after it has read the body.
#[derive(Clone, Copy, PartialEq)]
enum Version {
    /// One with the `initialize` handshake, as is assumed without the header.
    Legacy,
    Current,
    /// A date after the latest known. rmcp answers with the versions that the server has.
    Later,
    Unknown,
}

impl Version {
    fn of(headers: &HeaderMap) -> Self {
        let Some(version) = headers.get("mcp-protocol-version") else {
            return Self::Legacy;
        };
        let known = || ProtocolVersion::KNOWN_VERSIONS.iter();
        let shape = version
            .as_bytes()
            .iter()
            .map(|&it| if it.is_ascii_digit() { b'0' } else { it });
        if let Some(known) = known().find(|known| version == known.as_str()) {
            if known.has_initialize() {
                Self::Legacy
            } else {
                Self::Current
            }
        } else if shape.eq(*b"0000-00-00")
            && known().all(|known| version.as_bytes() > known.as_str().as_bytes())
        {
            Self::Later
        } else {
            Self::Unknown
        }
    }
}

async fn screen(
    guard: Guard,
    version: Version,
    body: impl Body<Data = Bytes>,
) -> Result<Bytes, Box<Answer>> {
    let bad_request = |message: &'static str| {
        let error = ServerJsonRpcMessage::error(ErrorData::invalid_request(message, None), None);
        Box::new(Answer {
            status: StatusCode::BAD_REQUEST,
            message: error,
            is_past_limit: false,
        })
    };
    let unsupported = || bad_request("the MCP-Protocol-Version is not supported");
    if version == Version::Unknown {
        return Err(unsupported());
    }
    let (mut body, mut incoming, mut searched) = (pin!(body), guard.begin(), 0);
    while searched <= SEARCHED_BYTES
        && let Some(frame) = body.frame().await
    {
        let frame = frame.map_err(|_| bad_request("the body was cut short"))?;
        let chunk = frame.into_data().unwrap_or_default();
        incoming.feed(&chunk);
        if incoming.is_refused() {
            if version == Version::Later {
                return Err(unsupported());
            }
            searched += chunk.len();
        }
    }
    let (_, bytes) = incoming.finish().map_err(|mut reply| {
        if version == Version::Legacy {
            reply.shape_for_legacy_peer();
        }
        let status = match (reply.is_past_limit, reply.has_id) {
            (true, true) => StatusCode::OK,
            (true, false) => StatusCode::PAYLOAD_TOO_LARGE,
            (false, _) => StatusCode::BAD_REQUEST,
        };
        Box::new(Answer {
            status,
            message: reply.message,
            is_past_limit: reply.is_past_limit,
        })
    })?;
    Ok(bytes.into())
}

/// A request's body behind a [`GuardedService`]: all of it once it has passed, and none of it otherwise.
pub struct GuardedBody(Option<Pin<Box<dyn Future<Output = Option<Bytes>> + Send>>>);

impl Body for GuardedBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let Some(screening) = &mut self.0 else {
            return Poll::Ready(None);
        };
        let bytes = ready!(screening.as_mut().poll(context));
        self.0 = None;
        let refused = || io::Error::other("the message was refused");
        Poll::Ready(Some(bytes.map(Frame::data).ok_or_else(refused)))
    }
}

impl fmt::Debug for GuardedBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GuardedBody").finish_non_exhaustive()
    }
}
