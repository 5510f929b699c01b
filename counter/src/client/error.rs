//! Why a request gave no answer, in words that say what became of it.

use std::boxed::Box;
use std::string::String;
use std::{error, fmt, iter};

use http::StatusCode;

use crate::Refusal;
use crate::coding::Uncountable;

/// Why a request gave no [`Answer`](super::Answer).
///
/// The message names the request by method and path, and says whether a write went through. The
/// URL's credentials, host and query are left out.
#[derive(Debug)]
pub struct Error(Box<Incident>);

/// The error's content, as a link of its own in the source chain. A transparent wrapper or an
/// `io::Error` hides the error that it holds and shows only that one's source.
#[derive(Debug)]
pub(crate) struct Incident {
    request: String,
    stage: Stage,
    cause: Cause,
}

/// How far the request got.
#[derive(Debug)]
pub(super) enum Stage {
    NotSent,
    Unanswered { is_write: bool },
    Answered { is_write: bool, status: StatusCode },
}

#[derive(Debug)]
pub(super) enum Cause {
    Refused(Refusal),
    Uncountable(Uncountable),
    Transport(reqwest::Error),
}

impl Error {
    pub(super) fn new(request: String, stage: Stage, cause: Cause) -> Self {
        Self(Box::new(Incident {
            request,
            stage,
            cause,
        }))
    }

    /// The budget's refusal, if that is the cause.
    #[must_use]
    pub fn refusal(&self) -> Option<Refusal> {
        match self.0.cause {
            Cause::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// reqwest's error, without its URL, if that is the cause.
    #[must_use]
    pub fn transport(&self) -> Option<&reqwest::Error> {
        match &self.0.cause {
            Cause::Transport(error) => Some(error),
            _ => None,
        }
    }

    /// The status of the success whose body was not handed on. For a write, it means accepted.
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

#[cfg(feature = "tool")]
impl Incident {
    pub(crate) fn category(&self) -> crate::tool::Category {
        use crate::tool::Category;
        match &self.cause {
            Cause::Refused(_) => Category::Validation,
            Cause::Uncountable(_) => Category::Server,
            Cause::Transport(error) if error.is_builder() => Category::Internal,
            Cause::Transport(_) => Category::Network,
        }
    }
}

impl fmt::Display for Incident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = &self.request;
        let (of_request, of_answer) = match self.cause {
            Cause::Transport(_) => ("failed", "could not be read"),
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
        }?;
        write!(f, ": {}", self.cause)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(refusal) => write!(f, "over this call's answers, {refusal}"),
            Self::Uncountable(reason) => reason.fmt(f),
            Self::Transport(error) => {
                // reqwest's own message is only a kind, such as "error sending request".
                let error: &dyn error::Error = error;
                let root = iter::successors(Some(error), |&error| error.source()).last();
                write!(f, "{}", root.unwrap_or(error))
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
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
            Cause::Refused(refusal) => refusal,
            Cause::Uncountable(reason) => reason,
            Cause::Transport(error) => error,
        })
    }
}

impl From<Refusal> for Cause {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<reqwest::Error> for Cause {
    fn from(error: reqwest::Error) -> Self {
        Self::Transport(error.without_url())
    }
}
