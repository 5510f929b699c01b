//! Why the harness could not run.

use std::io;
use std::path::PathBuf;

/// A reason that nothing can be said about a law, one way or the other.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An oracle that was asked for is unknown, absent, or not bounded by the chosen dialect.
    #[error("{0}")]
    Selection(String),
    /// A subject or an oracle does not keep to the line protocol.
    #[error("{0}")]
    Child(String),
    /// A finding is damaged, or has a format that this version does not know.
    #[error("{0}")]
    Finding(String),
    /// A file could not be written.
    #[error("cannot write {}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}
