//! Plumbing that `jsontally`, `legs` and `cargo xtask` share. It may change in any release.
//!
//! # Invariants
//!
//! - Nothing in a `Group` outlives the process that started it, even after SIGKILL.
//! - A file is written whole or not at all.

mod atomic;
#[cfg(unix)]
mod group;

#[cfg(feature = "jobs")]
pub mod exit;
#[cfg(feature = "jobs")]
pub mod files;
#[cfg(feature = "jobs")]
pub mod machine;
#[cfg(feature = "jobs")]
pub mod parallel;
#[cfg(feature = "jobs")]
pub mod process;
#[cfg(feature = "jobs")]
pub mod shard;
#[cfg(feature = "jobs")]
pub mod text;

pub use atomic::replace_file;
#[cfg(unix)]
pub use group::Group;
