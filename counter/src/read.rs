//! Bounded reading from [`Read`], and bounded decoding with serde_json.

use std::vec::Vec;
use std::{error, fmt, io, io::Read};

use crate::{Budget, Refusal, buffer};

const CHUNK_BYTES: usize = 16 << 10;

/// Why a bounded read gave no result.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReadError {
    /// The body passed a limit, or the budget had latched.
    Refused(Refusal),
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

/// Reads a whole body within `bound`, which is a [`Limits`](crate::Limits) or a [`&Budget`](Budget).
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
/// Stops at the first read that fails or passes a limit. A latched budget reads nothing.
pub fn read_to_end(mut reader: impl Read, bound: impl Into<Budget>) -> Result<Vec<u8>, ReadError> {
    let budget = bound.into();
    let mut meter = budget.meter();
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
        if chunk.is_empty() {
            return Ok(body);
        }
        buffer::append(&mut body, chunk, budget.limits().max_bytes());
    }
}

/// `serde_json::from_slice` within `bound`, which is a [`Limits`](crate::Limits) or a
/// [`&Budget`](Budget). A leading byte-order mark is skipped.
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
    bound: impl Into<Budget>,
) -> Result<T, ReadError> {
    bound.into().check(bytes)?;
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
    bound: impl Into<Budget>,
) -> Result<T, ReadError> {
    decode(&read_to_end(reader, bound)?)
}

#[cfg(feature = "serde_json")]
fn decode<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, ReadError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).map_err(ReadError::Decode)
}
