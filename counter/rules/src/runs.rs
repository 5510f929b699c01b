//! Finds the end of a run of like bytes, eight at a time.

const ONES: u64 = u64::MAX / 0xFF;
const HIGH_BITS: u64 = ONES * 0x80;

/// `stops` marks the bytes of a word that end the run, and a NUL has to be one. Only its lowest mark counts.
#[inline(always)]
fn end_of_run(text: &[u8], mut at: usize, stops: impl Fn(u64) -> u64) -> usize {
    loop {
        let word = match text[at..].first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => padded(&text[at..]),
        };
        match stops(word) {
            0 => at += 8,
            marks => return at + marks.trailing_zeros() as usize / 8,
        }
    }
}

#[cold]
fn padded(end: &[u8]) -> u64 {
    (end.iter().rev()).fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[inline(always)]
pub(crate) fn past_whitespace(text: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\t' | b'\n' | b'\r') = text.get(at) {
        at = end_of_run(text, at + 1, |word| word ^ (ONES * u64::from(b' ')));
    }
    at
}

#[inline(always)]
pub(crate) fn past_digits(text: &[u8], at: usize) -> usize {
    end_of_run(text, at, |word| {
        let values = word ^ (ONES * u64::from(b'0'));
        (values.wrapping_add(ONES * (0x80 - 10)) | values) & HIGH_BITS
    })
}

/// Up to a quote, a backslash or a control character.
#[inline(always)]
pub(crate) fn past_plain_text(text: &[u8], at: usize) -> usize {
    end_of_run(text, at, |word| {
        // With this bit flipped, the quote comes right after the control characters.
        let quotes_and_controls = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
        let backslashes = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        (quotes_and_controls | backslashes) & !word & HIGH_BITS
    })
}
