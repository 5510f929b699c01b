//! Parsers for the values that several commands take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jsontally::{Backend, Dialect, Limits};
use jsontally_oracles::Target;

pub fn dialect() -> impl TypedValueParser<Value = Dialect> {
    one_of(Dialect::ALL, Dialect::name)
}

pub fn backend() -> impl TypedValueParser<Value = Backend> {
    one_of(Backend::ALL, Backend::name)
}

pub fn target() -> impl TypedValueParser<Value = Target> {
    one_of(Target::ALL, Target::name)
}

/// For the libraries' enums, which know nothing of clap.
fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(move |chosen| {
        let mut all = all.iter().copied();
        all.find(|&value| name(value) == chosen)
            .ok_or("no such value")
    })
}

pub fn limit(text: &str) -> Result<u64, String> {
    match text {
        "none" => Ok(Limits::UNLIMITED),
        number => number.parse().map_err(|error| {
            format!("{error}; a limit is a whole number such as 80000, or `none`")
        }),
    }
}
