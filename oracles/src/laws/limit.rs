//! The law `limit`. What it expects comes from the independent reading of the rule, never from a counter.

use fastrand::Rng;
use jsontally_scanner::{Counter, Dialect, HazardKind, Limit, Limits, Tally};

use super::counters::{BACKENDS, Counting, counter};
use super::extent::{Extent, choices_for};
use crate::laws::reference::Reading;
use crate::{Law, Violation};

/// Holds the back ends to [`Law::Limit`]: at each limit's boundary, within the input, and with several
/// limits passed at one byte.
pub(super) fn judge(
    counting: &dyn Counting,
    input: &[u8],
    dialect: Dialect,
    reading: &Reading,
    extent: &mut Extent,
) -> Result<(), Violation> {
    if let Some(&open) = reading.optional.first() {
        // From here on the rule allows several counts. The law `stable` covers the rest.
        let settled = &input[..open];
        return judge(
            counting,
            settled,
            dialect,
            &Reading::of(settled, dialect),
            extent,
        );
    }
    let mut choices = choices_for(input);
    let cases = telling_limits(reading, input.len(), &mut choices).map(|limits| {
        let cut = choices.bool().then(|| choices.usize(..=input.len()));
        (limits.with_dialect(dialect), cut.unwrap_or(0))
    });
    for &(limits, cut) in extent.of(&cases) {
        let expected = Answer::expected(reading, input.len(), limits);
        for &backend in extent.of(&BACKENDS) {
            let chunks = input.split_at(cut).into();
            let answer = Answer::given(counting, &mut counter(limits, backend), chunks);
            if answer != expected {
                let detail = format!(
                    "with {limits:?} and a cut at {cut}, {backend} gives {answer:?} and the rule {expected:?}"
                );
                let count = reading.values.len() as u64;
                return Err(Violation::new(Law::Limit, dialect, count, detail));
            }
        }
    }
    Ok(())
}

fn telling_limits(reading: &Reading, length: usize, choices: &mut Rng) -> [Limits; 10] {
    let values = reading.values.len() as u64;
    let depth = reading.levels.len() as u64;
    let just_enough = Limits::NONE
        .with_max_values(values)
        .with_max_depth(depth)
        .with_max_bytes(length as u64);
    // Limits that the input has reached just before one byte, so that this byte may pass them all.
    let reached_before = |offset: usize| {
        Limits::NONE
            .with_max_values(count_before(&reading.values, offset))
            .with_max_depth(count_before(&reading.levels, offset))
            .with_max_bytes(offset as u64)
    };
    // A scanner may take another path when no token is limited, so only some cases limit one.
    let with_tokens_before = |offset: usize| {
        reached_before(offset)
            .with_max_string_bytes(reading.strings.longest_before(offset))
            .with_max_number_bytes(reading.numbers.longest_before(offset))
    };
    let all_five = with_tokens_before(length);
    let (string, number) = (all_five.max_string_bytes(), all_five.max_number_bytes());
    let opener = choices.choice(&reading.levels).copied().unwrap_or(0);
    [
        if choices.bool() {
            all_five
        } else {
            just_enough
        },
        just_enough.with_max_values(values.saturating_sub(1)),
        just_enough.with_max_depth(depth.saturating_sub(1)),
        just_enough.with_max_bytes((length as u64).saturating_sub(1)),
        all_five.with_max_string_bytes(string.saturating_sub(1)),
        all_five.with_max_number_bytes(number.saturating_sub(1)),
        match choices.usize(..=length) {
            offset if choices.bool() => with_tokens_before(offset),
            offset => reached_before(offset),
        },
        reached_before(opener).with_max_values(choices.u64(..=values)),
        Limits::NONE.with_max_values(choices.u64(..=values)),
        if choices.bool() {
            Limits::NONE.with_max_string_bytes(choices.u64(..=string))
        } else {
            Limits::NONE.with_max_number_bytes(choices.u64(..=number))
        },
    ]
}

fn count_before(offsets: &[usize], end: usize) -> u64 {
    offsets.partition_point(|&offset| offset < end) as u64
}

#[derive(Debug, PartialEq)]
struct Answer {
    refused: Option<(Limit, u64)>,
    values: u64,
    bytes: u64,
    hazard: Option<(HazardKind, usize)>,
}

impl Answer {
    fn expected(reading: &Reading, length: usize, limits: Limits) -> Self {
        let index = |max: u64| usize::try_from(max).unwrap_or(usize::MAX);
        let nth = |offsets: &[usize], max| offsets.get(index(max)).copied();
        let (values, depth, bytes) = (limits.max_values(), limits.max_depth(), limits.max_bytes());
        let (string, number) = (limits.max_string_bytes(), limits.max_number_bytes());
        // Of equal offsets, `min_by_key` keeps the first.
        let earliest = [
            (Limit::Values, values, nth(&reading.values, values)),
            (Limit::Depth, depth, nth(&reading.levels, depth)),
            (
                Limit::String,
                string,
                reading.strings.first_over(index(string)),
            ),
            (
                Limit::Number,
                number,
                reading.numbers.first_over(index(number)),
            ),
            (Limit::Bytes, bytes, Some(index(bytes))),
        ]
        .into_iter()
        .filter_map(|(limit, max, offset)| Some((limit, max, offset.filter(|&it| it < length)?)))
        .min_by_key(|&(.., offset)| offset);
        let end = earliest.map_or(length, |(.., offset)| offset + 1);
        Self {
            refused: earliest.map(|(limit, max, _)| (limit, max)),
            values: count_before(&reading.values, end),
            bytes: end as u64,
            hazard: reading.hazard.filter(|&(_, offset)| offset < end),
        }
    }

    /// Feeds on after a refusal, which has to stand.
    fn given(counting: &dyn Counting, counter: &mut Counter, [head, tail]: [&[u8]; 2]) -> Self {
        let _ = counter.feed(head);
        match counting.feed(counter, tail) {
            Ok(tally) => Self::new(None, tally),
            Err(refusal) => Self::new(Some((refusal.limit(), refusal.max())), refusal.tally()),
        }
    }

    fn new(refused: Option<(Limit, u64)>, tally: Tally) -> Self {
        Self {
            refused,
            values: tally.values,
            bytes: tally.bytes,
            hazard: tally.hazard.map(|it| (it.kind, it.offset as usize)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_within_the_input_come_with_and_without_those_on_tokens() {
        let input = br#"["abc",123,["defg",4567]]"#;
        let reading = Reading::strict(input);
        let cases = (0..200)
            .flat_map(|seed| telling_limits(&reading, input.len(), &mut Rng::with_seed(seed)));
        let within = Vec::from_iter(cases.filter(|it| (7..10).contains(&it.max_bytes())));
        for string in [3, Limits::NONE.max_string_bytes()] {
            let mut limits = within.iter().map(Limits::max_string_bytes);
            assert!(limits.any(|it| it == string), "{string}");
        }
    }
}
