//! Holds a body back until all of it has been counted.

use std::vec::Vec;

/// Appends `chunk`, which was counted first. `body` grows by doubling, but never past `max_bytes`.
pub(crate) fn append(body: &mut Vec<u8>, chunk: &[u8], max_bytes: u64) {
    let needed = body.len() + chunk.len();
    if needed > body.capacity() {
        let most = usize::try_from(max_bytes).unwrap_or(usize::MAX);
        let capacity = body.capacity().saturating_mul(2).min(most).max(needed);
        body.reserve_exact(capacity - body.len());
    }
    body.extend_from_slice(chunk);
}
