//! Why a request gave no answer, in words that say what became of it.

use std::boxed::Box;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{error, fmt, io, iter};

use http::StatusCode;

use crate::{Breach, Limit, Refusal, framing};

/// Why a request gave no [`Answer`](super::Answer).
///
/// The message names the request by method and path, and says whether a write went through. The
/// URL's credentials, host and query are left out. The message has the cause, so print it without
/// its sources. Those hold the [`Refusal`] or reqwest's error, whose own sources may name the host.
pub struct Error(Box<Incident>);

/// The error's content, as a link of its own in the source chain. A transparent wrapper or an
/// `io::Error` hides the error that it holds and shows only that one's source.
pub(crate) struct Incident {
    request: String,
    stage: Stage,
    pub(crate) cause: Cause,
}

/// How far the request got.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    NotSent,
    Unanswered {
        is_write: bool,
    },
    Answered {
        is_write: bool,
        status: StatusCode,
    },
    /// A write whose answer comes from another URL.
    Redirected {
        status: StatusCode,
    },
}

pub(crate) enum Cause {
    /// By the call's budget or rules, or because the body cannot be counted.
    Refused(framing::Error),
    /// By the limits of one stream.
    Record(framing::Error),
    /// reqwest's error without its URL, and that URL's host, which no message may show.
    Transport(reqwest::Error, Option<String>),
}

impl Error {
    pub(super) fn new(request: String, stage: Stage, cause: Cause) -> Self {
        Self(Box::new(Incident {
            request,
            stage,
            cause,
        }))
    }

    /// The limit that was passed, if that is the cause.
    #[must_use]
    pub fn refusal(&self) -> Option<Refusal> {
        self.0.cause.counted()?.refusal()
    }

    /// What the answer did against the call's rules, if that is the cause.
    #[must_use]
    pub fn breach(&self) -> Option<&Breach> {
        self.0.cause.counted()?.breach()
    }

    /// The number of the line, event or part of a framed answer that is the cause.
    #[must_use]
    pub fn record(&self) -> Option<u64> {
        self.0.cause.counted()?.record()
    }

    /// reqwest's error, without its URL, if that is the cause. Its sources may name the host.
    #[must_use]
    pub fn transport(&self) -> Option<&reqwest::Error> {
        match &self.0.cause {
            Cause::Transport(error, _) => Some(error),
            _ => None,
        }
    }

    /// The status of the success whose body was not handed on. For a write, it means accepted,
    /// so a write that was redirected has none.
    #[must_use]
    pub fn status(&self) -> Option<StatusCode> {
        match self.0.stage {
            Stage::Answered { status, .. } => Some(status),
            _ => None,
        }
    }

    /// Whether the request may have reached the server.
    #[must_use]
    pub fn was_sent(&self) -> bool {
        !matches!(self.0.stage, Stage::NotSent)
    }
}

impl Incident {
    pub(crate) fn message(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let request = &self.request;
            let (of_request, of_answer) = match self.cause {
                Cause::Transport(..) => ("failed", "could not be read"),
                _ => ("was abandoned", "was refused"),
            };
            match self.stage {
                Stage::NotSent => write!(f, "{request} was not sent"),
                Stage::Unanswered { is_write: false } => write!(f, "{request} {of_request}"),
                Stage::Unanswered { is_write: true } => {
                    write!(f, "{request} {of_request}, and may have taken effect")
                }
                Stage::Answered { is_write, status } if is_write => write!(
                    f,
                    "the write {request} was accepted ({status}), but its answer {of_answer}"
                ),
                Stage::Answered { .. } => write!(f, "the answer to {request} {of_answer}"),
                Stage::Redirected { status } => write!(
                    f,
                    "the write {request} was redirected, and may have taken effect; \
                     the answer from there ({status}) {of_answer}"
                ),
            }?;
            write!(f, ": {}", self.cause)
        })
    }
}

impl Cause {
    pub(crate) fn counted(&self) -> Option<&framing::Error> {
        match self {
            Self::Refused(error) | Self::Record(error) => Some(error),
            Self::Transport(..) => None,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => match error.refusal().map(|refusal| refusal.limit()) {
                Some(Limit::String | Limit::Number) => {
                    write!(f, "in one of this call's answers, {error}")
                }
                Some(_) => write!(f, "over this call's answers, {error}"),
                None => error.fmt(f),
            },
            Self::Record(error) => error.fmt(f),
            Self::Transport(transport, host) => {
                // reqwest's own message is only a kind, such as "error sending request".
                let error: &dyn error::Error = transport;
                let root = iter::successors(Some(error), |&error| error.source()).last();
                let root = root.unwrap_or(error);
                let is_of_the_system = |error: &io::Error| error.raw_os_error().is_some();
                if transport.is_connect() && !root.downcast_ref().is_some_and(is_of_the_system) {
                    return f.write_str(&before_any_name(&root.to_string(), host.as_deref()));
                }
                write!(f, "{root}")
            }
        }
    }
}

/// The plain words at the start of a resolver's or a TLS library's message. Those go on to quote
/// the host, a redirect's host or the names in a certificate.
fn before_any_name(message: &str, host: Option<&str>) -> String {
    let is_plain = |word: &&str| {
        let word = word.trim_end_matches([':', ',', ';', '.']);
        word.chars().all(char::is_alphabetic) && Some(word) != host
    };
    let words: Vec<_> = message.split(' ').take_while(is_plain).collect();
    match words.join(" ").trim_end_matches([':', ',', ';']) {
        "" => "no connection could be made".into(),
        start => start.into(),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.message())
    }
}

/// Only the kind of cause, since whoever prints the sources has printed the message.
impl fmt::Display for Incident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.cause {
            Cause::Transport(..) => "a transport error",
            _ => "refused by jsontally",
        })
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Leaves out reqwest's error, whose sources may name the host.
impl fmt::Debug for Incident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = self.message().to_string();
        f.debug_tuple("Error").field(&message).finish()
    }
}

impl error::Error for Error {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        Some(&*self.0)
    }
}

impl error::Error for Incident {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        Some(match &self.cause {
            Cause::Refused(error) | Cause::Record(error) => error.innermost(),
            Cause::Transport(error, _) => error,
        })
    }
}

impl From<Refusal> for Cause {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.into())
    }
}

impl From<reqwest::Error> for Cause {
    fn from(error: reqwest::Error) -> Self {
        let host = error.url().and_then(|url| url.host_str()).map(String::from);
        Self::Transport(error.without_url(), host)
    }
}
