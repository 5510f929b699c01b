//! The version of a decoder that was compiled in.
//!
//! No lock file is within a dependency's reach after `cargo install`. But a decoder calls back into
//! this crate, and the caller's location is a path such as `serde_json-1.0.157/src/de.rs`.

use std::panic::Location;

use serde::de::{Deserialize, Deserializer, IgnoredAny};

/// The source file that asked for this to be deserialised.
pub(super) struct Caller(&'static str);

impl<'de> Deserialize<'de> for Caller {
    #[track_caller]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let file = Location::caller().file();
        IgnoredAny::deserialize(deserializer).map(|_| Self(file))
    }
}

/// `unknown` when the source folder has no version in its name, as with a path dependency.
pub(super) fn of<E>(package: &str, caller: Result<Caller, E>) -> String {
    let file = caller.map_or("", |Caller(file)| file);
    let version = file
        .rsplit(['/', '\\'])
        .find_map(|folder| folder.strip_prefix(package)?.strip_prefix('-'));
    version.unwrap_or("unknown").into()
}
