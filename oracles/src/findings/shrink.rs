//! Makes a failing input small enough to read.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::text::tokens;

/// How long one search usually has.
pub(crate) const TIME: Duration = Duration::from_secs(10);

/// Up to this length, trying every range and every pair of bytes is affordable.
const THOROUGH_BYTES: usize = 160;

/// What a byte is replaced by where it does not matter, best first.
const PLAIN_BYTES: &[u8] = b"0a";

/// Returns an input on which `fails` still holds: one that no step below improves, or the best
/// found before `time` is up or `fails` cannot tell.
pub(crate) fn shrink(
    input: &[u8],
    time: Duration,
    fails: impl FnMut(&[u8]) -> Option<bool>,
) -> Vec<u8> {
    let mut search = Search::new(input, time, fails);
    search.run();
    search.best
}

/// Tries `fails` on ever fewer of `items`.
pub(crate) fn fewer<T: Clone>(items: &[T], fails: impl FnMut(&[T]) -> Option<bool>) {
    Search::new(items, TIME, fails).drop_chunks();
}

/// Each step returns `None` when the search has to stop.
struct Search<T, F> {
    best: Vec<T>,
    deadline: Instant,
    fails: F,
}

impl<T: Clone, F: FnMut(&[T]) -> Option<bool>> Search<T, F> {
    fn new(items: &[T], time: Duration, fails: F) -> Self {
        let (best, deadline) = (items.to_vec(), Instant::now() + time);
        Self {
            best,
            deadline,
            fails,
        }
    }

    fn adopt_if_failing(&mut self, candidate: Vec<T>) -> Option<bool> {
        if Instant::now() >= self.deadline {
            return None;
        }
        let failing = (self.fails)(&candidate)?;
        if failing {
            self.best = candidate;
        }
        Some(failing)
    }

    fn try_without(&mut self, range: Range<usize>) -> Option<bool> {
        let rest = self.best.get(range.end..).unwrap_or_default();
        self.adopt_if_failing([&self.best[..range.start], rest].concat())
    }

    /// Halves, then quarters, down to single bytes.
    fn drop_chunks(&mut self) -> Option<()> {
        let mut size = self.best.len().next_power_of_two();
        // In a long input, small chunks wait until the larger ones have made it short.
        while size > 0 && self.best.len() / size <= 4 * THOROUGH_BYTES {
            let mut start = 0;
            while start < self.best.len() {
                if !self.try_without(start..start + size)? {
                    start += size;
                }
            }
            size /= 2;
        }
        Some(())
    }
}

impl<F: FnMut(&[u8]) -> Option<bool>> Search<u8, F> {
    fn run(&mut self) -> Option<()> {
        loop {
            let before = self.best.clone();
            self.drop_chunks()?;
            self.take_out_a_value()?;
            if self.best.len() <= THOROUGH_BYTES {
                self.drop_any_range()?;
                self.drop_pairs()?;
                self.make_a_value_zero()?;
                self.make_bytes_plain()?;
            }
            if self.best == before {
                return Some(());
            }
        }
    }

    /// A law about valid JSON stops failing at almost any blind cut, so this cuts along the
    /// grammar: it keeps one inner value alone, shortest first.
    fn take_out_a_value(&mut self) -> Option<()> {
        let mut values = strings_and_containers(&self.best);
        values.retain(|value| value.len() < self.best.len());
        values.sort_by_key(Range::len);
        for value in values {
            if self.adopt_if_failing(self.best[value].to_vec())? {
                break;
            }
        }
        Some(())
    }

    fn drop_any_range(&mut self) -> Option<()> {
        for size in (2..self.best.len()).rev() {
            let mut start = 0;
            while start + size <= self.best.len() {
                if !self.try_without(start..start + size)? {
                    start += 1;
                }
            }
        }
        Some(())
    }

    /// Brackets and quotes leave only in twos.
    fn drop_pairs(&mut self) -> Option<()> {
        for second in 0..self.best.len() {
            for first in 0..second {
                if matches!(
                    &[self.best[first], self.best[second]],
                    b"[]" | b"{}" | b"\"\""
                ) {
                    let mut candidate = self.best.clone();
                    candidate.remove(second);
                    candidate.remove(first);
                    if self.adopt_if_failing(candidate)? {
                        return Some(());
                    }
                }
            }
        }
        Some(())
    }

    /// Where any value will do, none is shorter.
    fn make_a_value_zero(&mut self) -> Option<()> {
        for value in strings_and_containers(&self.best) {
            let candidate = [&self.best[..value.start], b"0", &self.best[value.end..]].concat();
            if self.adopt_if_failing(candidate)? {
                break;
            }
        }
        Some(())
    }

    /// Lets inputs that differ only in what does not matter become one finding.
    fn make_bytes_plain(&mut self) -> Option<()> {
        for at in 0..self.best.len() {
            let byte = self.best[at];
            for &plain in PLAIN_BYTES.iter().take_while(|&&plain| plain != byte) {
                let mut candidate = self.best.clone();
                candidate[at] = plain;
                if self.adopt_if_failing(candidate)? {
                    break;
                }
            }
        }
        Some(())
    }
}

/// Guesses where they lie. A wrong guess on malformed input costs one attempt.
fn strings_and_containers(input: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for token in tokens(input) {
        match input[token.clone()] {
            [b'"', .., b'"'] => found.push(token),
            [b'[' | b'{'] => open.push(token.start),
            [b']' | b'}'] => found.extend(open.pop().map(|start| start..token.end)),
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shrunk(input: &str, fails: impl Fn(&str) -> bool) -> String {
        let fails = |bytes: &[u8]| Some(str::from_utf8(bytes).is_ok_and(&fails));
        String::from_utf8(shrink(input.as_bytes(), 60 * TIME, fails)).unwrap()
    }

    #[test]
    fn only_what_matters_is_left_of_a_long_input() {
        let noise = "[1,2,3],".repeat(10_000);
        assert_eq!(
            shrunk(&format!("{noise}x{noise}y{noise}"), |text| text
                .contains('x')
                && text.contains('y')),
            "xy"
        );
    }

    #[test]
    fn a_failure_that_needs_valid_json_shrinks_too() {
        let rows = r#"{"id":12,"tags":["x","y"]},"#.repeat(500);
        let input = format!(r#"{{"rows":[{rows}{{"text":["say \"hi\""]}},{rows}null]}}"#);
        let valid = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        assert_eq!(
            shrunk(&input, |text| valid(text) && text.contains("\\\"")),
            r#""\"""#
        );
        assert_eq!(
            shrunk("[[[[7,8,9]],5]]", |text| valid(text) && text.contains(',')),
            "[0,0]"
        );
    }

    #[test]
    fn the_deadline_or_a_failed_child_ends_the_search() {
        assert_eq!(shrink(b"abc", Duration::ZERO, |_| Some(true)), b"abc");
        assert_eq!(shrink(b"abc", 60 * TIME, |_| None), b"abc");
    }
}
