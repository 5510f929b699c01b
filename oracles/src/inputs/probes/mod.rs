//! Inputs that each try one thing. They are the same on every run, and for every judge.
//!
//! Most put a token into one role, in a way that makes the strict count too low if a decoder agrees.
//! So a leniency shows as a broken law where it matters, and in the decoder's profile either way.

mod known;
mod role;
mod sweep;
pub(crate) mod values;

use std::ops::RangeBounds;

use super::{Drawn, Input, Origin, sweeps};
pub(crate) use known::{PLAIN, YAML};
use role::Probe;
pub(crate) use role::{Purpose, Role};

/// Those that every oracle gets. The most readable come first, so that they show what they can.
pub(crate) fn for_all() -> impl Iterator<Item = Drawn> {
    let sizes = sweeps::some_sizes().map(|it| Probe::new(Role::Size, b"", it, 0));
    let probes = small_probes()
        .chain(sizes)
        .chain(sweeps::some_items().map(Probe::plain));
    numbered(probes, 0)
}

/// Some of those.
pub(crate) fn of_length(bytes: impl RangeBounds<usize>) -> impl Iterator<Item = Drawn> {
    for_all().filter(move |it| it.as_ref().is_ok_and(|it| bytes.contains(&it.bytes.len())))
}

/// All, without what is taken from the sweeps.
pub(crate) fn small() -> impl Iterator<Item = Vec<u8>> {
    small_probes().map(|it| it.input)
}

fn small_probes() -> impl Iterator<Item = Probe> {
    let examples = values::examples().map(|it| Probe::new(Role::Example, b"", it, 0));
    (examples.chain(known::extensions()).chain(sweep::bytes()))
        .chain(known::adapter_tests())
        .chain(sweep::run_together())
        .chain(sweeps::documents().map(Probe::plain))
}

/// Every document of the sweeps, which is some 280 MB.
pub(crate) fn whole_sweeps(after: u64) -> impl Iterator<Item = Drawn> {
    numbered(
        sweeps::all().map(|it| Probe::new(Role::Size, b"", it, 0)),
        after,
    )
}

/// Each pair of bytes in each role, which is a hundred times the work.
pub(crate) fn pairs(after: u64) -> impl Iterator<Item = Drawn> {
    numbered(sweep::pairs(), after)
}

fn numbered(probes: impl Iterator<Item = Probe>, after: u64) -> impl Iterator<Item = Drawn> {
    let numbered = (after + 1..).zip(probes);
    numbered.map(|(number, it)| Ok(Input::new(Origin::Probe(number, it.purpose), it.input)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decoder_that_takes_a_token_for_a_quote_or_a_comment_passes_the_strict_count() {
        for Probe { purpose, input } in known::extensions()
            .chain(sweep::bytes())
            .chain(sweep::pairs())
        {
            // An even number of quotes hides nothing, and a hazard is counted high.
            let quotes = input.iter().filter(|&&byte| byte == b'"').count();
            let is_hidden = quotes % 2 == 1 && !input.iter().any(|it| b"\\\0".contains(it));
            if matches!(purpose.role, Role::Quote | Role::Comment) && is_hidden {
                let count = jsontally_scanner::count(&input);
                assert!(count < purpose.builds, "{}", input.escape_ascii());
            }
        }
    }
}
