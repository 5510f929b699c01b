//! Why the harness could not run.

/// A sentence on why nothing can be said, one way or the other.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);
