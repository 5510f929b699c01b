//! The lines of an event stream, by "Interpreting an event stream" in the WHATWG HTML standard.

pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

const FIELDS: [(&[u8], Field); 5] = [
    (b"", Field::Comment),
    (b"data", Field::Data),
    (b"event", Field::Event),
    (b"id", Field::Id),
    (b"retry", Field::Retry),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Comment,
    Data,
    Event,
    Id,
    Retry,
    Unknown,
}

/// What one byte means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Nothing,
    /// The line turns out to be of this field.
    Begin(Field),
    Value(Field, u8),
    /// An empty line, which ends the event.
    Blank,
}

/// Reads a stream a byte at a time, in constant memory.
#[derive(Clone, Debug)]
pub(super) struct Fields {
    place: Place,
    /// The start of the line, while it can become a known name. It has room for a byte-order mark.
    name: [u8; 9],
    is_first_line: bool,
    after_cr: bool,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Name { length: usize },
    AfterColon(Field),
    Value(Field),
}

impl Fields {
    pub(super) const START: Self = Self {
        place: Place::Name { length: 0 },
        name: [0; 9],
        is_first_line: true,
        after_cr: false,
    };

    pub(super) fn read(&mut self, byte: u8) -> Step {
        if std::mem::replace(&mut self.after_cr, byte == b'\r') && byte == b'\n' {
            return Step::Nothing;
        }
        let (place, step) = match (self.place, byte) {
            (place, b'\r' | b'\n') => {
                let step = match place {
                    Place::Name { length } if self.name(length).is_empty() => Step::Blank,
                    Place::Name { length } => Step::Begin(self.field(length)),
                    _ => Step::Nothing,
                };
                self.is_first_line = false;
                (Place::Name { length: 0 }, step)
            }
            (Place::Name { length }, b':') => {
                let field = self.field(length);
                (Place::AfterColon(field), Step::Begin(field))
            }
            (Place::Name { length }, _) => {
                self.name[length] = byte;
                let length = length + 1;
                let is_mark =
                    self.is_first_line && BYTE_ORDER_MARK.starts_with(&self.name[..length]);
                let name = self.name(length);
                if is_mark || FIELDS.iter().any(|(known, _)| known.starts_with(name)) {
                    (Place::Name { length }, Step::Nothing)
                } else {
                    (Place::Value(Field::Unknown), Step::Begin(Field::Unknown))
                }
            }
            (Place::AfterColon(field), b' ') => (Place::Value(field), Step::Nothing),
            (Place::AfterColon(field) | Place::Value(field), _) => {
                (Place::Value(field), Step::Value(field, byte))
            }
        };
        self.place = place;
        step
    }

    /// The field whose value the next byte belongs to, unless that byte ends the line.
    pub(super) fn open_field(&self) -> Option<Field> {
        match self.place {
            Place::Value(field) => Some(field),
            _ => None,
        }
    }

    /// Whether a line has just ended, and no byte that follows can be a part of its ending.
    pub(super) fn is_between_lines(&self) -> bool {
        matches!(self.place, Place::Name { length: 0 }) && !self.is_first_line && !self.after_cr
    }

    /// The first byte of the latest line that has a name.
    pub(super) fn initial(&self) -> u8 {
        self.name[0]
    }

    fn name(&self, length: usize) -> &[u8] {
        let name = &self.name[..length];
        let unmarked = name.strip_prefix(BYTE_ORDER_MARK);
        unmarked.filter(|_| self.is_first_line).unwrap_or(name)
    }

    fn field(&self, length: usize) -> Field {
        let known = FIELDS.iter().find(|(name, _)| *name == self.name(length));
        known.map_or(Field::Unknown, |&(_, field)| field)
    }
}
