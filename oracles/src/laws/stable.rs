//! The law `stable`.

use fastrand::Rng;
use jsontally_scanner::{Backend, Dialect, Limits};

use super::counters::{Answer, BACKENDS, Counting, counter};
use super::extent::{Extent, choices_for};
use crate::{Law, Violation};

/// Up to this length an input is also fed a byte at a time.
const SHORT: usize = 128;

/// Holds the back ends to [`Law::Stable`], whole and in chunks.
pub(super) fn judge(
    counting: &dyn Counting,
    input: &[u8],
    dialect: Dialect,
    extent: &mut Extent,
) -> Result<(), Violation> {
    let mut choices = choices_for(input);
    let unlimited = Limits::NONE.with_dialect(dialect);
    let whole = counting.check(unlimited, input);
    let count = whole.map_or(0, |tally| tally.values);
    let limited = unlimited.with_max_values(choices.u64(..=count));
    let short_tokens = unlimited
        .with_max_string_bytes(of_any_scale(&mut choices))
        .with_max_number_bytes(of_any_scale(&mut choices));
    let cases = [unlimited, limited, short_tokens].map(|limits| (limits, choices.u64(..)));
    // A byte at a time costs a scan per byte, which is as much as dozens of other experiments.
    let splits: &[Split] = match extent {
        Extent::Every if input.len() <= SHORT => {
            &[Split::None, Split::Once, Split::Mixed, Split::Bytes]
        }
        _ => &[Split::None, Split::Once, Split::Mixed],
    };
    for &(limits, seed) in extent.of(&cases) {
        let expected = if limits == unlimited {
            whole
        } else {
            counting.check(limits, input)
        };
        for split in extent.of(splits) {
            let chunks = split.chunks(input, Rng::with_seed(seed));
            let backends = extent.of(&BACKENDS);
            in_step(counting, backends, &chunks, limits, expected).map_err(|what| {
                let lengths: Vec<_> = chunks.iter().take(16).map(|chunk| chunk.len()).collect();
                let detail =
                    format!("{what}, with {limits:?} and first chunks of {lengths:?} bytes");
                Violation::new(Law::Stable, dialect, count, detail)
            })?;
        }
    }
    Ok(())
}

/// A length that is as likely to be within a few bytes as across several words.
fn of_any_scale(choices: &mut Rng) -> u64 {
    let scale = 1 << choices.u32(0..=10);
    choices.u64(..=scale)
}

/// Feeds `backends` the same chunks and compares them after each.
fn in_step(
    counting: &dyn Counting,
    backends: &[Backend],
    chunks: &[&[u8]],
    limits: Limits,
    expected: Answer,
) -> Result<(), String> {
    let (&one, others) = backends.split_first().expect("scalar runs everywhere");
    let mut first = counter(limits, one);
    let mut others: Vec<_> = others.iter().map(|&it| counter(limits, it)).collect();
    let mut answer = Ok(first.tally());
    for chunk in chunks {
        let before = first.tally().values;
        answer = counting.feed(&mut first, chunk);
        if first.tally().values < before {
            return Err(format!("more bytes lower the count of {one} from {before}"));
        }
        for other in &mut others {
            let differing = counting.feed(other, chunk);
            if differing != answer {
                let other = other.backend();
                return Err(format!("{one} gives {answer:?} and {other} {differing:?}"));
            }
        }
    }
    if answer == expected {
        return Ok(());
    }
    Err(format!(
        "{one} gives {answer:?} and one call on the whole {expected:?}"
    ))
}

enum Split {
    None,
    Once,
    /// Into chunks of every scale, empty ones included.
    Mixed,
    Bytes,
}

impl Split {
    fn chunks<'a>(&self, mut input: &'a [u8], mut choices: Rng) -> Vec<&'a [u8]> {
        match self {
            Self::None => vec![input],
            Self::Once => <[_; 2]>::from(input.split_at(choices.usize(..=input.len()))).into(),
            Self::Mixed => {
                let mut chunks = Vec::with_capacity(16);
                while !input.is_empty() {
                    let length = (of_any_scale(&mut choices) as usize).min(input.len());
                    chunks.extend(input.split_off(..length));
                }
                chunks
            }
            Self::Bytes => input.chunks(1).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_often_tiny_and_often_of_several_words() {
        let choices = &mut Rng::with_seed(0);
        let lengths = Vec::from_iter((0..1000).map(|_| of_any_scale(choices)));
        for scale in [0..4, 128..1025] {
            let within = lengths.iter().filter(|it| scale.contains(*it));
            assert!(within.count() > 100, "{scale:?}");
        }
    }

    #[test]
    fn a_split_loses_no_byte() {
        for split in [Split::None, Split::Once, Split::Mixed, Split::Bytes] {
            assert_eq!(split.chunks(b"[0,1]", Rng::with_seed(0)).concat(), b"[0,1]");
        }
    }
}
