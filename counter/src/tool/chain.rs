//! Finds what is worth reporting in an error's source chain.

use std::error::Error;
use std::string::ToString;
use std::{io, iter};

use super::{Category, Failure};
use crate::Refusal;

type Link<'a> = &'a (dyn Error + 'static);

/// `error` and all its sources, outermost first.
fn links(error: Link<'_>) -> impl Iterator<Item = Link<'_>> {
    iter::successors(Some(error), |&link| {
        match link.downcast_ref::<io::Error>() {
            // Its `source` skips the error that it holds.
            Some(wrapper) => wrapper.get_ref().map(|held| held as Link<'_>),
            None => link.source(),
        }
    })
}

/// The refusal, in the client's words if it came from there, since those name the request.
pub(super) fn refusal(error: Link<'_>) -> Option<Failure> {
    let refusal = links(error).find_map(|link| link.downcast_ref::<Refusal>())?;
    let message = match links(error).find_map(from_client) {
        Some(failure) => failure.to_string(),
        None => refusal.to_string(),
    };
    Some(Failure::new(Category::Validation, message))
}

/// A bulk tool's own account of what it did.
pub(super) fn partial(error: Link<'_>) -> Option<Failure> {
    let mut failures = links(error).filter_map(|link| link.downcast_ref::<Failure>());
    failures.find(|failure| failure.is_partial()).cloned()
}

/// The outermost error that has a category, or else `error` as an internal one.
pub(super) fn failure(error: Link<'_>) -> Failure {
    let known = |link: Link<'_>| link.downcast_ref().cloned().or_else(|| from_client(link));
    let unknown = || Failure::new(Category::Internal, error.to_string());
    links(error).find_map(known).unwrap_or_else(unknown)
}

#[cfg_attr(not(feature = "reqwest"), expect(unused_variables))]
fn from_client(link: Link<'_>) -> Option<Failure> {
    #[cfg(feature = "reqwest")]
    if let Some(incident) = link.downcast_ref::<crate::client::Incident>() {
        return Some(Failure::new(incident.category(), incident.to_string()));
    }
    None
}
