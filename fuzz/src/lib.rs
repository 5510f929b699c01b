//! What the entry points of the fuzz targets share.

use std::env;
use std::sync::LazyLock;

use jsontally_framing_laws::Laws;
use jsontally_oracles::Target;

/// Whether this process replays inputs. `cargo xtask fuzz` then sets the variable.
pub fn is_replay() -> bool {
    static IS_SET: LazyLock<bool> = LazyLock::new(|| env::var_os("JSONTALLY_REPLAY").is_some());
    *IS_SET
}

/// One execution: a single experiment while fuzzing, and every experiment in a replay.
#[inline(always)]
pub fn execute(target: Target, artifact: &[u8]) {
    if is_replay() {
        target.run(artifact);
    } else {
        target.run_one(artifact);
    }
}

/// [`execute`] for a framing.
#[inline(always)]
pub fn execute_framing(laws: &Laws, artifact: &[u8]) {
    if is_replay() {
        laws.check(artifact);
    } else {
        laws.check_one(artifact);
    }
}
