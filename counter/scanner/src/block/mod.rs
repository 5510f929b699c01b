//! The counting rule on many bytes at once, written once for every instruction set.
//!
//! Each question about the input is answered by a stream with one bit per byte. Here a dot is a
//! zero, and the first byte is the lowest bit, so a carry runs to the right.
//!
//! ```text
//! input        {"a\":":  [1,-20], "b": true}
//! escaped      ....1........................   shift the backslashes by one
//! quotes       .1....1............1.1.......   the quotes that are not escaped
//! content      ..1111..............1........   prefix parity of the quotes, less the quotes
//! starts       11........11.1.....1....1....   opening quotes, and first bytes outside strings
//! colons       .......1..............1......   outside strings
//! spaces       ........11........1....1.....
//! after colon  ..........1.............1....   colons + (colons | spaces), less the spaces
//! counted      11.........1.1.....1.........   starts, less those after a colon
//! ```
//!
//! A member is counted at its name, so what follows its colon is free. Finding that byte takes no
//! loop: adding a colon's bit to the run of ones that begins there carries it past all the spaces.
//! The population count of the last row is 5: the object, its two members and the two numbers.
//!
//! A back end transposes a word of 64 to 512 bytes into eight bit planes, from which `bytes` makes
//! the stream of any character. `carry` continues shifts, additions and parities into the next word.
//! `reader` applies all the rules to one word, `totals` adds the result up, and `progress` loops.
//!
//! Every step is inlined into a loop that has its back end's CPU features. That makes a few huge
//! functions, which are compiled anew after any edit. The leg plans set `--cfg quick_build`, which
//! leaves inlining to the compiler.
//!
//! # Why no input is slow
//!
//! Most words take one straight path. The others take a step whose cost does not depend on how many
//! tokens they hold.
//!
//! | when a word has | it also takes |
//! | --- | --- |
//! | a backslash | escapes, by one addition |
//! | a capital from `H` to `O` outside strings | the letters of `NaN` and `Infinity`, by one shift each |
//! | a string that begins `$se` | the reserved name's 30 characters, for all candidates at once |
//! | enough brackets to reach depth zero or the limit | the deepest and highest point of each 64 bytes |
//! | a string or number near its limit | the longest run in each 64 bytes |
//! | the byte that passes a limit | a walk to that byte, once |
//!
//! There are two exceptions. The lenient dialect visits each bracket to keep its stack, so documents
//! that are mostly brackets are its slowest. And with a depth limit under 64, a word with closers at
//! depth zero can be walked byte by byte.
//!
//! The lengths of strings and numbers are skipped when both limits are off. A limit below the width of
//! a word costs more than a high one.

mod bytes;
mod carry;
mod depth;
mod lengths;
mod lenient;
mod marks;
mod pace;
mod progress;
mod reader;
mod reserved;
mod strings;
mod tokens;
mod totals;
pub(crate) mod word;

pub(crate) use progress::Progress;

#[cfg(test)]
mod tests {
    use std::string::String;

    use super::bytes::Bytes;
    use super::carry::Carry;
    use super::pace::Thorough;
    use super::strings::StringCarries;
    use super::tokens::TokenCarries;

    fn row(name: &str) -> &'static str {
        let label = std::format!("//! {name:13}");
        let mut lines = include_str!("mod.rs").lines();
        lines.find_map(|line| line.strip_prefix(&label)).unwrap()
    }

    #[test]
    fn the_worked_example_shows_the_real_streams() {
        let input = row("input");
        let bytes = Bytes::<u64>::new(std::format!("{input:64}").as_bytes());
        let strings = StringCarries::default().find(&bytes);
        let tokens = TokenCarries::default().find(&bytes, &strings, &mut Thorough);
        let (colons, spaces) = (bytes.are(b':') & strings.outside, bytes.whitespace());
        let after_colon = Carry::default().next(colons, spaces);
        for (name, stream) in [
            ("escaped", strings.escapes.escaped),
            ("quotes", strings.opening | strings.closing),
            ("content", strings.content),
            ("starts", tokens.counted | after_colon),
            ("colons", colons),
            ("spaces", spaces),
            ("after colon", after_colon),
            ("counted", tokens.counted),
        ] {
            let bit = |index| if stream >> index & 1 == 1 { '1' } else { '.' };
            let shown: String = (0..input.len()).map(bit).collect();
            assert_eq!(row(name)[..input.len()], shown, "{name}");
        }
        assert_eq!(crate::count(input.as_bytes()), 5);
    }
}
