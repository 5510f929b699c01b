//! The escapes of a string.

pub(crate) enum Escape {
    /// The code point, which may be a lone surrogate, and the length of the escape.
    Whole(u32, usize),
    /// More text is needed to tell.
    Cut,
    Invalid,
}

/// Reads the escape that `text` starts with. A surrogate pair is one escape.
#[inline]
pub(crate) fn read(text: &[u8], is_last: bool) -> Escape {
    let short = match text.get(1) {
        Some(&byte @ (b'"' | b'\\' | b'/')) => byte,
        Some(b'b') => 0x08,
        Some(b'f') => 0x0C,
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        _ => {
            return match unit(text) {
                None if text.len() < 6 && !is_last => Escape::Cut,
                None => Escape::Invalid,
                Some(high @ 0xD800..0xDC00) => match unit(&text[6..]) {
                    Some(low @ 0xDC00..0xE000) => {
                        Escape::Whole(0x10000 + ((high & 0x3FF) << 10 | low & 0x3FF), 12)
                    }
                    None if text.len() < 12 && !is_last => Escape::Cut,
                    _ => Escape::Whole(high, 6),
                },
                Some(unit) => Escape::Whole(unit, 6),
            };
        }
    };
    Escape::Whole(short.into(), 2)
}

#[inline]
fn unit(text: &[u8]) -> Option<u32> {
    let [b'\\', b'u', digits @ ..] = text.first_chunk::<6>()? else {
        return None;
    };
    // Any byte but a digit sets the bits above a unit.
    let value = |digit: &u8| HEX[usize::from(*digit)] as u32;
    let unit = digits.iter().fold(0, |unit, it| unit << 4 | value(it));
    (unit <= 0xFFFF).then_some(unit)
}

static HEX: [i8; 256] = {
    let (mut values, mut byte) = ([-1; 256], 0);
    while byte < 256 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as i8;
        }
        byte += 1;
    }
    values
};
