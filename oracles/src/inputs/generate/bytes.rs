//! Bytes that several generators use.

/// The bytes that mean something to a JSON decoder or to the counter, one of each kind.
pub const SIGNIFICANT: &[u8] = b"\"\\:,[]{} 01-.etu";

/// `front` followed by a large array. A decoder that reads one byte of `front` differently from
/// the counter then builds the array while the counter is inside a string.
pub(crate) fn before_large_array(front: &[u8]) -> Vec<u8> {
    [front, b"[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]"].concat()
}
