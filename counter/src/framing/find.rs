//! Where to cut a chunk.

/// The offset of the first byte that `is_wanted`, or else the length. memchr finds at most three.
#[inline]
pub(super) fn find(bytes: &[u8], is_wanted: impl Fn(u8) -> bool) -> usize {
    // With no early exit inside a block, the compiler compares all its bytes at once.
    let lacks = |block: &&[u8; 32]| block.iter().fold(true, |all, &it| all & !is_wanted(it));
    let start = 32 * bytes.as_chunks().0.iter().take_while(lacks).count();
    let within = bytes[start..].iter().position(|&byte| is_wanted(byte));
    within.map_or(bytes.len(), |at| start + at)
}

/// At most the first `length` bytes.
pub(super) fn first(length: u64, bytes: &[u8]) -> &[u8] {
    &bytes[..length.min(bytes.len() as u64) as usize]
}
