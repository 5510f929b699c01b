//! The containers that a parser builds from the name of a field, such as `a[b][c]`.
//!
//! qs, multer and PHP build at most one for each `[`. Rack 2 takes any run of brackets for a
//! separator, so it builds another wherever a key follows `]`, as in `a]b` and `a[]b`.

use memchr::memchr3_iter;

use super::find::find;

/// Rack gives up on a name after this many keys.
const RACK_KEYS: u64 = 100;

/// The most that Rack builds from a name: a hash and an array for each key.
const RACK_CONTAINERS: u64 = 2 * RACK_KEYS;

/// Follows the name of a URL-encoded field, once it is unescaped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steps {
    pub(super) count: u64,
    most: u64,
    /// Those of the current name. Counting more than Rack builds would double JSON such as `[[],[]]`.
    keys_after_close: u64,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    /// Rack passes over the brackets here.
    BeforeFirstKey,
    Inside,
    AfterClose,
    Outside,
}

impl Steps {
    /// Only Rack nests the names of a form that is not declared.
    pub(super) fn new(is_declared: bool) -> Self {
        let (most, place) = match is_declared {
            true => (u64::MAX, Place::Inside),
            false => (RACK_CONTAINERS, Place::BeforeFirstKey),
        };
        Self {
            count: 0,
            most,
            keys_after_close: 0,
            place,
        }
    }

    /// Whether further bytes can count.
    pub(super) fn is_reading(&self) -> bool {
        self.place != Place::Outside && self.count < self.most
    }

    /// Some parsers begin another name here, and others go on with the last.
    pub(super) fn begin_name(&mut self) {
        self.keys_after_close = 0;
        if self.place == Place::Outside {
            self.place = Place::Inside;
        }
    }

    pub(super) fn end_name(&mut self) {
        self.place = Place::Outside;
    }

    pub(super) fn read(&mut self, mut text: &[u8]) {
        while self.is_reading()
            && let Some(&byte) = text.split_off_first()
        {
            match (self.place, byte) {
                (Place::BeforeFirstKey, b'[' | b']') => {}
                (_, b'[') => (self.count, self.place) = (self.count + 1, Place::Inside),
                (_, b']') => self.place = Place::AfterClose,
                (place, _) => {
                    if place == Place::AfterClose && self.keys_after_close < RACK_KEYS {
                        self.keys_after_close += 1;
                        self.count += 1;
                    }
                    self.place = Place::Inside;
                    text = &text[find(text, |it| matches!(it, b'[' | b']'))..];
                }
            }
        }
    }
}

/// The steps of any name in a part's header, whether its escapes are undone or not. A name may go on
/// in the next line. If it `is_quoted`, a quote after `]` ends it.
pub(super) fn in_header(text: &[u8], is_quoted: bool) -> u64 {
    let is_step = |&at: &usize| match &text[at..] {
        [b'[', ..] | [b'%', b'5', b'B' | b'b', ..] => true,
        [b']', rest @ ..] | [b'%', b'5', b'D' | b'd', rest @ ..] => match rest {
            [b'[' | b']', ..] => false,
            [b'"', ..] => !is_quoted,
            _ => true,
        },
        _ => false,
    };
    memchr3_iter(b'[', b']', b'%', text).filter(is_step).count() as u64
}
