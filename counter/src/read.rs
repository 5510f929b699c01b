//! Bounded reading from [`Read`], and bounded decoding with serde_json.

use std::io::{self, BufRead, BufReader, Read};
use std::vec::Vec;
use std::{error, fmt};

use crate::framing::{self, Framing, Record, RecordCounter, Splitter};
use crate::{Bound, Breach, Limits, Refusal, buffer};

const CHUNK_BYTES: usize = 16 << 10;

/// Why a bounded read gave no result.
///
/// It displays as its cause, so print it without its sources. The first of those is that cause.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReadError {
    /// The body passed a limit, or the budget had latched.
    Refused(Refusal),
    /// The body broke a rule.
    Breach(Breach),
    /// A record passed a limit, or broke a rule.
    Record(framing::Error),
    /// The reader failed.
    Io(io::Error),
    /// The body was within the limits, and serde_json rejected it.
    #[cfg(feature = "serde_json")]
    Decode(serde_json::Error),
}

impl ReadError {
    fn cause(&self) -> &(dyn error::Error + 'static) {
        match self {
            Self::Refused(refusal) => refusal,
            Self::Breach(breach) => breach,
            Self::Record(error) => error,
            Self::Io(error) => error,
            #[cfg(feature = "serde_json")]
            Self::Decode(error) => error,
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.cause(), f)
    }
}

impl error::Error for ReadError {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        Some(self.cause())
    }
}

impl From<Refusal> for ReadError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Breach> for ReadError {
    fn from(breach: Breach) -> Self {
        Self::Breach(breach)
    }
}

/// Reads a whole body within `bound`: a [`Limits`], a [`&Budget`](crate::Budget) or a [`Bound`].
///
/// This is a function and no `Read` adapter, because an adapter would hand a decoder the start of
/// a body that is refused later.
///
/// ```
/// use jsontally::{Limits, ReadError};
///
/// let endless = std::io::repeat(b' ');
/// let result = jsontally::read_to_end(endless, Limits::DEFAULT);
/// assert!(matches!(result, Err(ReadError::Refused(_))));
/// ```
///
/// # Errors
///
/// Stops at the first read that fails, passes a limit or breaks a rule. A latched budget reads nothing.
pub fn read_to_end(mut reader: impl Read, bound: impl Into<Bound>) -> Result<Vec<u8>, ReadError> {
    let Bound { budget, rules } = bound.into();
    let (mut meter, mut checker) = (budget.meter(), rules.checker());
    meter.feed(&[])?;
    let mut body = Vec::new();
    let mut chunk = [0; CHUNK_BYTES];
    loop {
        let chunk = match reader.read(&mut chunk) {
            Ok(length) => &chunk[..length],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(ReadError::Io(error)),
        };
        meter.feed(chunk)?;
        checker.feed(chunk)?;
        if chunk.is_empty() {
            checker.finish()?;
            return Ok(body);
        }
        buffer::append(&mut body, chunk, budget.limits().max_bytes());
    }
}

/// Reads a stream of any length record by record, each within `limits`, and holds one at a time.
///
/// ```
/// use jsontally::{Framing, Limits, ReadError};
///
/// let lines = &b"[1]\n[2,3]\n[4]\n"[..];
/// let mut records = jsontally::read_records(lines, Framing::Lines, Limits::DEFAULT.with_max_values(2));
/// assert_eq!(records.next().unwrap()?.data(), b"[1]");
/// assert!(matches!(records.next(), Some(Err(ReadError::Record(it))) if it.record() == Some(2)));
/// assert!(records.next().is_none());
/// # Ok::<(), ReadError>(())
/// ```
pub fn read_records<R: Read>(reader: R, framing: Framing, limits: Limits) -> Records<R> {
    Records::new(reader, RecordCounter::new(framing, limits))
}

/// The records of a reader. The first error is the last item.
#[derive(Debug)]
pub struct Records<R> {
    reader: BufReader<R>,
    /// Until the end or an error.
    splitter: Option<Splitter>,
}

impl<R: Read> Records<R> {
    /// As [`read_records`], with a counter that may also have [a total](RecordCounter::with_total)
    /// or [rules](RecordCounter::refuse).
    pub fn new(reader: R, counter: RecordCounter) -> Self {
        Self {
            reader: BufReader::with_capacity(CHUNK_BYTES, reader),
            splitter: Some(Splitter::new(counter)),
        }
    }

    fn read(&mut self) -> Result<Option<Record>, ReadError> {
        while let Some(splitter) = &mut self.splitter {
            let mut chunk = match self.reader.fill_buf() {
                Ok([]) => {
                    let last = splitter.finish();
                    self.splitter = None;
                    return last.map_err(ReadError::Record);
                }
                Ok(chunk) => chunk,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(ReadError::Io(error)),
            };
            let available = chunk.len();
            let record = splitter.split_off(&mut chunk).map_err(ReadError::Record)?;
            let used = available - chunk.len();
            self.reader.consume(used);
            if record.is_some() {
                return Ok(record);
            }
        }
        Ok(None)
    }
}

impl<R: Read> Iterator for Records<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let record = self.read().inspect_err(|_| self.splitter = None);
        record.transpose()
    }
}

/// `serde_json::from_slice` within `bound`, which is as for [`read_to_end`]. A leading byte-order
/// mark is skipped.
///
/// ```
/// let ids: Vec<u32> = jsontally::from_slice(b"[1,2,3]", jsontally::Limits::DEFAULT)?;
/// # Ok::<(), jsontally::ReadError>(())
/// ```
///
/// # Errors
///
/// Refuses before anything is decoded, or passes on serde_json's error.
#[cfg(feature = "serde_json")]
pub fn from_slice<'a, T: serde::Deserialize<'a>>(
    bytes: &'a [u8],
    bound: impl Into<Bound>,
) -> Result<T, ReadError> {
    let Bound { budget, rules } = bound.into();
    budget.check(bytes)?;
    rules.check(bytes)?;
    decode(bytes)
}

/// `serde_json::from_reader` within `bound`: [`read_to_end`], then the decoding of [`from_slice`].
///
/// # Errors
///
/// As those two.
#[cfg(feature = "serde_json")]
pub fn from_reader<T: serde::de::DeserializeOwned>(
    reader: impl Read,
    bound: impl Into<Bound>,
) -> Result<T, ReadError> {
    decode(&read_to_end(reader, bound)?)
}

#[cfg(feature = "serde_json")]
fn decode<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, ReadError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).map_err(ReadError::Decode)
}
